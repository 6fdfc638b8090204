"""The state of a game in progress, and the inning-by-inning score of a finished game."""

import datetime as dt
from collections.abc import Iterator
from copy import replace
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import zip_longest
from typing import NamedTuple

from pennant.league.games import Game

REGULATION_INNINGS = 9
OUTS_PER_HALF_INNING = 3
UNKNOWN_DELAY_REASON = "Unknown"


class Half(StrEnum):
    """The top or bottom half of an inning."""

    TOP = "top"
    BOTTOM = "bottom"


class Bases(NamedTuple):
    """Which bases have a runner."""

    first: bool = False
    second: bool = False
    third: bool = False


BASES_EMPTY = Bases()


@dataclass(frozen=True, slots=True, kw_only=True)
class GameState:
    """The inning, outs, runners and score at one point in a game. The default is the first pitch.

    `outs` is 3 during the break after a half-inning. `innings` is the game's scheduled length.
    `may_have_stale_outs` is true if a feed gave three outs without saying that the half-inning has
    ended. It is not stored.
    """

    inning: int = 1
    half: Half = Half.TOP
    outs: int = 0
    bases: Bases = BASES_EMPTY
    away_score: int = 0
    home_score: int = 0
    innings: int = REGULATION_INNINGS
    may_have_stale_outs: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        if self.outs == OUTS_PER_HALF_INNING:
            # Feeds keep showing the runners who were left on base.
            object.__setattr__(self, "bases", BASES_EMPTY)

    @property
    def half_index(self) -> int:
        """The number of half-innings before this one."""
        return 2 * (self.inning - 1) + (self.half is Half.BOTTOM)

    def advance_half_inning(self, runner_in_extras: bool) -> GameState:
        """Return the state at the start of the next half-inning.

        If `runner_in_extras` is true, an extra inning starts with a runner on second.
        """
        inning = self.inning + (self.half is Half.BOTTOM)
        return replace(
            self,
            inning=inning,
            half=Half.BOTTOM if self.half is Half.TOP else Half.TOP,
            outs=0,
            bases=Bases(second=runner_in_extras and inning > self.innings),
        )


class LiveGame(NamedTuple):
    """A game as a feed currently lists it.

    Attributes:
        game: The game. Unlike a stored one, it also has a score while in progress or suspended.
        state: None unless the game is in progress or suspended, and the feed gives its state.
        delay_reason: Such as "Rain", or `UNKNOWN_DELAY_REASON`. None unless the game is delayed.
        last_inning: The last inning that a game without a `state` reached, if known.
        rescheduled_to: The makeup date of a postponed game, if known.
    """

    game: Game
    state: GameState | None = None
    delay_reason: str | None = None
    last_inning: int | None = None
    rescheduled_to: dt.date | None = None


class OffenseTotals(NamedTuple):
    """Both teams' combined batting totals in one game. `walks` includes hit batters."""

    plate_appearances: int
    strikeouts: int
    walks: int
    singles: int
    doubles: int
    triples: int
    home_runs: int
    double_plays: int
    outs: int


class LineScore(NamedTuple):
    """A finished game's runs in each half-inning that was started, and its batting totals."""

    date: dt.date
    home: str
    away_runs_by_inning: tuple[int, ...]
    home_runs_by_inning: tuple[int, ...]
    offense: OffenseTotals

    def iter_half_innings(self, runner_in_extras: bool) -> Iterator[tuple[GameState, int]]:
        """Yield the state at the start of each half-inning, and the runs scored in it."""
        state = GameState()
        for top_runs, bottom_runs in zip_longest(
            self.away_runs_by_inning, self.home_runs_by_inning
        ):
            yield state, top_runs
            state = replace(state, away_score=state.away_score + top_runs).advance_half_inning(
                runner_in_extras
            )
            if bottom_runs is not None:
                yield state, bottom_runs
                state = replace(state, home_score=state.home_score + bottom_runs)
                state = state.advance_half_inning(runner_in_extras)
