"""Polls the feed for live scores while games are in progress.

The poller runs in its own thread, so it never waits for a forecast. Any number of pollers may share
a database, and the feed still receives one request per interval.
"""

import datetime as dt
import logging
import time
from collections.abc import Sequence
from threading import Event

from pennant.clock import Clock, to_baseball_day
from pennant.errors import PennantError
from pennant.league.games import Status
from pennant.league.scoreboard import Scoreboard, ScoreboardEntry, iter_live_games
from pennant.league.scoreboard_consistency import reconcile_entries
from pennant.league.season import Season
from pennant.services.ingestion.feeds import get_active_feed
from pennant.services.ingestion.fetch_policy import has_active_games
from pennant.services.scoreboard import read_scoreboard, write_scoreboard
from pennant.services.season_cache import SeasonCache, has_remote_source
from pennant.sources.feed import Feed
from pennant.store.database import Database
from pennant.store.scoreboard import claim_poll

log = logging.getLogger(__name__)

POLL_INTERVAL_SECONDS = 30
# Slightly below the interval, so that a poller that wakes early does not skip a poll.
_MIN_POLL_INTERVAL = dt.timedelta(seconds=POLL_INTERVAL_SECONDS - 1)


class ScoreboardPoller:
    """Fetches and stores the scoreboard every `POLL_INTERVAL_SECONDS` during games."""

    def __init__(
        self, database: Database, clock: Clock, feeds: Sequence[Feed], seasons: SeasonCache
    ) -> None:
        self._database, self._clock, self._feeds, self._seasons = database, clock, feeds, seasons
        self._is_failing = False

    def run(self, stop_event: Event) -> None:
        """Call `poll_if_due` every `POLL_INTERVAL_SECONDS` until `stop_event` is set."""
        while not stop_event.is_set():
            start_time = time.monotonic()
            self.poll_if_due()
            stop_event.wait(start_time + POLL_INTERVAL_SECONDS - time.monotonic())

    def poll_if_due(self) -> None:
        """Fetch the scoreboard if games are in progress and a poll is due.

        Exceptions are not raised. Only the first of consecutive failures is logged.
        """
        try:
            self._poll_scoreboard(self._clock())
        except Exception as error:
            if not self._is_failing:
                is_unexpected = not isinstance(error, PennantError)
                log.warning("Live scores could not be fetched: %s", error, exc_info=is_unexpected)
            self._is_failing = True

    def _poll_scoreboard(self, now: dt.datetime) -> None:
        database, today = self._database, to_baseball_day(now)
        if not (self._feeds and has_remote_source(database.rules_provider, now)):
            return
        if today.year not in self._seasons.list_years():
            return
        season = self._seasons.get_season(today.year)
        scoreboard = read_scoreboard(database)
        scoreboard = scoreboard if scoreboard and scoreboard.date == today else None
        if not _should_poll(season, scoreboard, now):
            return
        with database.write(invalidate_caches=False) as connection:
            has_claimed_poll = claim_poll(connection, now, _MIN_POLL_INTERVAL)
        if has_claimed_poll:
            entries = fetch_scoreboard_entries(
                get_active_feed(database, self._feeds), season, today
            )
            entries = reconcile_entries(season, scoreboard.entries if scoreboard else {}, entries)
            write_scoreboard(database, Scoreboard(today, now, entries))
            self._is_failing = False


def _should_poll(season: Season, scoreboard: Scoreboard | None, now: dt.datetime) -> bool:
    """Return whether today's `scoreboard` has a game in progress, or a stored game is due by `now`.

    A game that `scoreboard` has as final is not due. One that it has as called off is, until a
    schedule fetch confirms that.
    """
    entries = scoreboard.entries if scoreboard else {}
    final_ids = {game_id for game_id, entry in entries.items() if entry.status is Status.FINAL}
    games = (live_game.game for live_game in iter_live_games(season, to_baseball_day(now), None))
    return bool(scoreboard and scoreboard.has_games_in_progress) or has_active_games(
        (game for game in games if game.id not in final_ids), now
    )


def fetch_scoreboard_entries(
    feed: Feed, season: Season, date: dt.date
) -> dict[str, ScoreboardEntry]:
    """Fetch the scoreboard entries of `date` in one request, keyed by stored game id.

    A game that is not in `season` is omitted until a schedule fetch stores it.
    """
    stored_games = {key: game for game in season.games if (key := feed.get_game_key(game))}
    return {
        game.id: ScoreboardEntry.from_live_game(live_game)
        for live_game in feed.fetch_live_games(date)
        if (game := stored_games.get(feed.get_game_key(live_game.game) or ""))
        and (game.away, game.home) == (live_game.game.away, live_game.game.home)
    }
