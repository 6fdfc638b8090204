"""Plays the demo's evening of games, on the day after its latest forecast, again and again.

Like a real evening's, each state is stored as a scoreboard, and each final is stored in the season
and published. So records, ratings, proofs and scenarios all follow.
"""

import datetime as dt
import logging
from collections.abc import Iterator
from copy import replace
from itertools import count
from random import Random
from threading import Event

from pennant.clock import Clock
from pennant.league.game_state import GameState
from pennant.league.games import Game, Status
from pennant.league.scoreboard import Scoreboard, ScoreboardEntry
from pennant.model.innings.game_simulation import simulate_game_states
from pennant.services.demo import DEMO_SIMULATIONS, get_demo_publication_time
from pennant.services.ingestion.imports import import_games, undo_import
from pennant.services.publishing.inputs import PublicationInputs
from pennant.services.publishing.publisher import publish_day
from pennant.services.scoreboard import write_scoreboard
from pennant.services.season_cache import SeasonCache
from pennant.store.database import Database
from pennant.store.events import delete_events_after
from pennant.store.publications import delete_publications_after

log = logging.getLogger(__name__)

# Much faster than real games, so that a new user soon sees the odds change.
SECONDS_PER_PLAY = 8
SECONDS_BEFORE_RESTART = 60
# A game has about 90 plays and breaks, so the earliest games are final from the start.
_MAX_SKIPPED_PLAYS = 110


class DemoEvening:
    """The games that follow `latest_inputs`, published with `simulations` seasons."""

    def __init__(
        self,
        database: Database,
        latest_inputs: PublicationInputs,
        clock: Clock,
        simulations: int = DEMO_SIMULATIONS,
    ) -> None:
        self._database, self._clock, self._simulations = database, clock, simulations
        self._seasons, self._rules = SeasonCache(database), latest_inputs.season.rules
        self._previous_date = latest_inputs.date
        self._games = latest_inputs.forecaster.snapshot.next_games
        self._stored_ids: set[str] = set()
        self._import_count = 0
        self._restarted_at: dt.datetime | None = None

    def run(self, stop_event: Event) -> None:
        """Store a play every `SECONDS_PER_PLAY`, and restart at the end, until `stop_event`."""
        for seed in count():
            for entries in self.iter_entries(Random(seed)):
                self.store_entries(entries)
                if stop_event.wait(SECONDS_PER_PLAY):
                    return
            if stop_event.wait(SECONDS_BEFORE_RESTART):
                return
            self.restart()

    def iter_entries(self, rng: Random) -> Iterator[dict[str, ScoreboardEntry]]:
        """Yield the entries by game id after each play, from when all games have begun."""
        games, entries_by_game_id = self._games, {}
        for game_index, game in enumerate(games):
            states = [*simulate_game_states(rng, self._rules.has_runner_in_extras(game))]
            entries = [
                *(ScoreboardEntry(Status.LIVE, state) for state in states),
                _build_final_entry(game, states[-1]),
            ]
            skipped_count = _MAX_SKIPPED_PLAYS * (len(games) - game_index) // (len(games) + 1)
            entries_by_game_id[game.id] = entries[min(skipped_count, len(states)) :]
        for play_index in range(max(map(len, entries_by_game_id.values()))):
            yield {
                game_id: entries[min(play_index, len(entries) - 1)]
                for game_id, entries in entries_by_game_id.items()
            }

    def store_entries(self, entries: dict[str, ScoreboardEntry]) -> None:
        """Store `entries` as the scoreboard, then store and publish any new finals."""
        date = self._games[0].date
        self._write_scoreboard(entries)
        results = [
            replace(entries[game.id].apply_to_game(game).game, finished=date)
            for game in self._games
            if entries[game.id].status is Status.FINAL and game.id not in self._stored_ids
        ]
        if results:
            import_games(self._database, [results])
            self._import_count += 1
            self._stored_ids.update(game.id for game in results)
            publish_day(
                self._database,
                self._seasons.build_publication_inputs(date),
                self._simulations,
                get_demo_publication_time(date),
                is_latest=True,
            )

    def restart(self) -> None:
        """Delete the evening's publication, events, results and scores."""
        log.info("The demo's games have ended, and start again.")
        with self._database.write() as connection:
            delete_publications_after(connection, self._previous_date, keep_published=False)
            # Otherwise the next publication would retract the evening's clinches.
            delete_events_after(connection, self._previous_date)
        for _ in range(self._import_count):
            undo_import(self._database)
        self._import_count, self._stored_ids, self._restarted_at = 0, set(), self._clock()
        self._write_scoreboard({})

    def _write_scoreboard(self, entries: dict[str, ScoreboardEntry]) -> None:
        scoreboard = Scoreboard(
            self._games[0].date, self._clock(), entries, restarted_at=self._restarted_at
        )
        write_scoreboard(self._database, scoreboard)


def _build_final_entry(game: Game, last_state: GameState) -> ScoreboardEntry:
    scores = last_state.away_score, last_state.home_score
    winner = game.home if last_state.home_score > last_state.away_score else game.away
    return ScoreboardEntry(Status.FINAL, None, *scores, winner, last_inning=last_state.inning)
