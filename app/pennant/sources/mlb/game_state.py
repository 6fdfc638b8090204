"""Parses a game's live status and state from MLB's schedule row and its linescore.

The state is only displayed, so an invalid one gives None instead of an error.
"""

import datetime as dt
from contextlib import suppress
from copy import replace
from typing import Annotated, Any, Literal

from pydantic import AliasPath, Field

from pennant.errors import BadInputError
from pennant.league.game_state import REGULATION_INNINGS, Bases, GameState, LiveGame
from pennant.league.games import Game, Status
from pennant.league.scoreboard import to_postponed_game
from pennant.sources.feed_responses import (
    FeedResponsePart,
    InningCount,
    OutCount,
    StatCount,
    parse_delay_reason,
    parse_inning_phase,
    validate_response_part,
)


class _Linescore(FeedResponsePart):
    current_inning: Annotated[StatCount, Field(ge=1)]
    inning_state: Literal["Top", "Middle", "Bottom", "End"]
    outs: OutCount = 0
    scheduled_innings: InningCount = REGULATION_INNINGS
    offense: dict[str, Any] = {}
    away_score: StatCount | None = Field(None, validation_alias=AliasPath("teams", "away", "runs"))
    home_score: StatCount | None = Field(None, validation_alias=AliasPath("teams", "home", "runs"))


class _LiveRow(FeedResponsePart):
    detailed_state: str = Field("", validation_alias=AliasPath("status", "detailedState"))
    reason: str | None = Field(None, validation_alias=AliasPath("status", "reason"))
    away_score: StatCount | None = Field(None, validation_alias=AliasPath("teams", "away", "score"))
    home_score: StatCount | None = Field(None, validation_alias=AliasPath("teams", "home", "score"))
    inning: StatCount | None = Field(None, validation_alias=AliasPath("linescore", "currentInning"))

    @property
    def delay_reason(self) -> str | None:
        """The reason of "Delayed: Rain" or "Delayed Start: Rain", or None for any other status."""
        status_name, _, reason = self.detailed_state.partition(":")
        is_delayed = status_name.lower().startswith("delayed")
        return parse_delay_reason(self.reason or reason) if is_delayed else None


def parse_mlb_live_game(game: Game, row: dict[str, Any], day: dt.date) -> LiveGame:
    """Return `game`, which was parsed from `row` of the schedule of `day`, with its live status."""
    # A postponed game that has a makeup date is parsed as scheduled on that date.
    if game.status is Status.POSTPONED or game.moved_to:
        return to_postponed_game(game, day)
    live_row = _parse_live_row(row)
    if game.status is Status.FINAL:
        return LiveGame(game, last_inning=live_row.inning)
    if game.status not in (Status.LIVE, Status.SUSPENDED):
        return LiveGame(game, delay_reason=live_row.delay_reason)
    return LiveGame(
        replace(game, away_score=live_row.away_score, home_score=live_row.home_score),
        parse_mlb_game_state(row),
        live_row.delay_reason,
        live_row.inning,
    )


def parse_mlb_game_state(row: dict[str, Any]) -> GameState | None:
    """Return the state in `row`, from a schedule with `hydrate=linescore(runners)`, or None."""
    with suppress(BadInputError):
        linescore = validate_response_part(_Linescore, row.get("linescore"))
        live_row = _parse_live_row(row)
        return replace(
            parse_inning_phase(linescore.inning_state, linescore.outs),
            inning=linescore.current_inning,
            bases=Bases(*(bool(linescore.offense.get(base)) for base in Bases._fields)),
            away_score=linescore.away_score or live_row.away_score or 0,
            home_score=linescore.home_score or live_row.home_score or 0,
            innings=linescore.scheduled_innings,
        )
    return None


def _parse_live_row(row: dict[str, Any]) -> _LiveRow:
    """Return the live fields of `row`, all empty if any is invalid."""
    with suppress(BadInputError):
        return validate_response_part(_LiveRow, row)
    return _LiveRow.model_validate({})
