"""Parses a game's live status and state from an ESPN scoreboard.

The state is only displayed, so an invalid one gives None instead of an error.
"""

import re
from contextlib import suppress
from copy import replace
from typing import Any

from pydantic import AliasPath, Field

from pennant.errors import BadInputError
from pennant.league.game_state import REGULATION_INNINGS, Bases, GameState, LiveGame
from pennant.league.games import Game, Status
from pennant.league.scoreboard import to_postponed_game
from pennant.sources.espn.events import EspnEvent
from pennant.sources.feed_responses import (
    FeedResponsePart,
    InningCount,
    OutCount,
    StatCount,
    parse_delay_reason,
    parse_inning_phase,
    validate_response_part,
)

# Matches "Bottom 7th" and "Rain Delay, Top 1st".
_INNING_PATTERN = re.compile(r"\b(top|mid|bot|end)\D*([1-9]\d?)", re.IGNORECASE)
# Matches "STATUS_RAIN_DELAY" and "STATUS_DELAYED".
_DELAY_PATTERN = re.compile(r"STATUS_(\w*?)_?DELAY(?:ED)?")


class _Situation(FeedResponsePart):
    outs: OutCount = 0
    on_first: bool = False
    on_second: bool = False
    on_third: bool = False


class _LiveStatus(FeedResponsePart):
    detail: str = Field(validation_alias=AliasPath("status", "type", "detail"))
    period: StatCount | None = Field(None, validation_alias=AliasPath("status", "period"))
    innings: InningCount = Field(
        REGULATION_INNINGS, validation_alias=AliasPath("format", "regulation", "periods")
    )
    situation: _Situation = Field(default_factory=_Situation)


def parse_espn_live_game(game: Game, event: dict[str, Any]) -> LiveGame:
    """Return `game`, which was parsed from the valid `event`, with its live status."""
    if game.status is Status.POSTPONED:
        return to_postponed_game(game, game.date)
    competition = validate_response_part(EspnEvent, event).competition
    delay_match = _DELAY_PATTERN.fullmatch(competition.status_name)
    delay_reason = (
        parse_delay_reason(delay_match[1].replace("_", " ").title()) if delay_match else None
    )
    inning = None
    with suppress(BadInputError):
        inning = validate_response_part(_LiveStatus, event["competitions"][0]).period
    if game.status is Status.FINAL:
        return LiveGame(game, last_inning=inning)
    if game.status not in (Status.LIVE, Status.SUSPENDED):
        return LiveGame(game, delay_reason=delay_reason)
    away, home = competition.sides
    return LiveGame(
        replace(game, away_score=away.score, home_score=home.score),
        parse_espn_game_state(event),
        delay_reason,
        inning,
    )


def parse_espn_game_state(event: dict[str, Any]) -> GameState | None:
    """Return the state in `event`, a live game on an ESPN scoreboard, or None."""
    with suppress(BadInputError):
        away, home = validate_response_part(EspnEvent, event).competition.sides
        live_status = validate_response_part(_LiveStatus, event["competitions"][0])
        if inning_match := _INNING_PATTERN.search(live_status.detail):
            situation = live_status.situation
            return replace(
                parse_inning_phase(inning_match[1], situation.outs),
                inning=int(inning_match[2]),
                bases=Bases(situation.on_first, situation.on_second, situation.on_third),
                away_score=away.score or 0,
                home_score=home.score or 0,
                innings=live_status.innings,
            )
    return None
