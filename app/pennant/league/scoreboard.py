"""The latest live scores of one day's games."""

import datetime as dt
from collections.abc import Iterator
from copy import replace
from dataclasses import dataclass
from typing import Self

from pennant.clock import to_baseball_day
from pennant.league.game_state import GameState, LiveGame
from pennant.league.games import PENDING_STATUSES, Game, Status
from pennant.league.season import Season

# Age at which a scoreboard is stale: four consecutive polls have failed, or no poller is running.
SCOREBOARD_STALE_AFTER = dt.timedelta(minutes=2)


@dataclass(frozen=True, slots=True)
class ScoreboardEntry:
    """One game's live status. See `LiveGame` for the fields that they share.

    The scores are those of a game that has no `state`. `rejection_count` is the number of
    consecutive responses that have contradicted this entry, and were ignored.
    """

    status: Status
    state: GameState | None = None
    away_score: int | None = None
    home_score: int | None = None
    winner: str | None = None
    delay_reason: str | None = None
    last_inning: int | None = None
    rescheduled_to: dt.date | None = None
    rejection_count: int = 0

    @classmethod
    def from_live_game(cls, live_game: LiveGame) -> Self:
        """Return the entry for `live_game`."""
        game, state, delay_reason, last_inning, rescheduled_to = live_game
        if state:
            return cls(game.status, state, delay_reason=delay_reason)
        result = game.away_score, game.home_score, game.winner
        return cls(game.status, None, *result, delay_reason, last_inning, rescheduled_to)

    @property
    def score(self) -> tuple[int | None, int | None]:
        """The away and home scores, from `state` if it is set."""
        source = self.state or self
        return source.away_score, source.home_score

    def apply_to_game(self, game: Game) -> LiveGame:
        """Return the stored `game` with this entry's status, score and state."""
        away_score, home_score = self.score
        updated_game = replace(
            game,
            status=self.status,
            away_score=away_score,
            home_score=home_score,
            winner=self.winner,
        )
        return LiveGame(
            updated_game, self.state, self.delay_reason, self.last_inning, self.rescheduled_to
        )


@dataclass(frozen=True)
class Scoreboard:
    """One feed response about a day's games. No season, forecast or proof is derived from it.

    Attributes:
        date: The baseball day.
        as_of: The time at which the response was received.
        entries: Each game's entry, by stored game id.
        last_result_at: The time of the latest response in which a game ended or was called off, or
            a final was corrected. None if there was none.
        restarted_at: When the demo last started these games again, or None.
    """

    date: dt.date
    as_of: dt.datetime
    entries: dict[str, ScoreboardEntry]
    last_result_at: dt.datetime | None = None
    restarted_at: dt.datetime | None = None

    def with_last_result_time(self, previous: Scoreboard | None) -> Scoreboard:
        """Return a copy with `last_result_at` set by comparison with the `previous` scoreboard."""
        if self._outcomes - (previous._outcomes if previous else set()):
            return replace(self, last_result_at=self.as_of)
        return replace(self, last_result_at=previous.last_result_at if previous else None)

    def is_stale(self, now: dt.datetime) -> bool:
        """Return whether `as_of` differs from `now` by `SCOREBOARD_STALE_AFTER` or more."""
        return abs(now - self.as_of) >= SCOREBOARD_STALE_AFTER

    @property
    def has_games_in_progress(self) -> bool:
        """Whether any game is in progress."""
        return any(entry.status is Status.LIVE for entry in self.entries.values())

    @property
    def _outcomes(self) -> set[tuple[object, ...]]:
        return {
            (game_id, entry.status, entry.score, entry.winner, entry.rescheduled_to)
            for game_id, entry in self.entries.items()
            if entry.status not in PENDING_STATUSES
        }


def iter_live_games(
    season: Season, day: dt.date, scoreboard: Scoreboard | None
) -> Iterator[LiveGame]:
    """Yield the games of `season` that were to start or resume on `day`, updated from `scoreboard`.

    A stored result or postponement takes precedence. A scoreboard of another day is ignored.
    """
    entries = scoreboard.entries if scoreboard and scoreboard.date == day else {}
    for game in season.games:
        entry = entries.get(game.id)
        if entry and entry.status is Status.SCHEDULED and game.date > day:
            entry = None  # The game has been moved since the last poll.
        if game.moved_from == day < game.date:
            live_game = LiveGame(game.to_unplayed(Status.POSTPONED))
        elif entry and game.status in (*PENDING_STATUSES, Status.SUSPENDED):
            live_game = entry.apply_to_game(game)
        elif day in (game.date, game.finished, game.start and to_baseball_day(game.start)):
            live_game = LiveGame(
                game,
                last_inning=entry.last_inning if entry else None,
                rescheduled_to=entry.rescheduled_to if entry else None,
            )
        else:
            continue
        is_postponed = live_game.game.status is Status.POSTPONED
        yield (
            to_postponed_game(live_game.game, day, live_game.rescheduled_to)
            if is_postponed
            else live_game
        )


def to_postponed_game(game: Game, day: dt.date, rescheduled_to: dt.date | None = None) -> LiveGame:
    """Return `game` as postponed on `day`, with no start time.

    Its makeup date is its own date if that is later, or else `rescheduled_to` or its `moved_to`.
    """
    return LiveGame(
        replace(game.to_unplayed(Status.POSTPONED), date=day, start=None),
        rescheduled_to=game.date if game.date > day else rescheduled_to or game.moved_to,
    )
