"""Types and JSON validation shared by the feed response parsers."""

import re
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel
from pydantic_core import from_json

from pennant.errors import BadInputError
from pennant.league.game_state import (
    OUTS_PER_HALF_INNING,
    REGULATION_INNINGS,
    UNKNOWN_DELAY_REASON,
    GameState,
    Half,
)
from pennant.league.games import Game
from pennant.league.series_listings import SeriesListing
from pennant.reconciliation.batches import InvalidRow
from pennant.sources.game_validation import MAX_RUNS

StatCount = Annotated[int, Field(ge=0, le=MAX_RUNS)]
OutCount = Annotated[int, Field(ge=0, le=OUTS_PER_HALF_INNING)]
InningCount = Annotated[int, Field(ge=1, le=REGULATION_INNINGS)]

# Maps the inning phase prefixes, which both feeds share, to `(half, is_over)`.
_INNING_PHASES = {
    "top": (Half.TOP, False),
    "mid": (Half.TOP, True),
    "bot": (Half.BOTTOM, False),
    "end": (Half.BOTTOM, True),
}
# Limit on the characters { [ , and : in a response, as an estimate of its value count. A season
# from MLB has about 400,000, and a month from ESPN about 2,500,000.
_MAX_JSON_DELIMITERS = 4_000_000


class FeedResponse(NamedTuple):
    """The games, the invalid rows and the series listings of a schedule response.

    A game with an inconsistent status may be in both lists. In `games` it is marked as unplayed.
    """

    games: list[Game]
    invalid_rows: list[InvalidRow]
    series_listings: tuple[SeriesListing, ...] = ()


class FeedResponsePart(BaseModel):
    """Base model for a JSON object in a feed response. Undeclared fields are ignored."""

    model_config = ConfigDict(alias_generator=to_camel, defer_build=True)


def parse_json(text: str | bytes) -> Any:
    """Parse `text` as JSON.

    Raises:
        BadInputError: `text` is invalid, or has so many values that it would use too much memory.
    """
    data = text.encode() if isinstance(text, str) else text
    if sum(map(data.count, b"{[,:")) > _MAX_JSON_DELIMITERS:
        raise BadInputError(
            f"the JSON has more than the limit of {_MAX_JSON_DELIMITERS:,} delimiters"
        )
    try:
        return from_json(data)
    except ValueError as error:
        raise BadInputError(f"invalid or truncated JSON ({error})") from None


def validate_response_part[P: FeedResponsePart](model: type[P], value: Any) -> P:
    """Validate `value` as `model`, or raise `BadInputError` naming the first invalid field."""
    try:
        return model.model_validate(value)
    except ValidationError as error:
        first_error = error.errors()[0]
        location = ".".join(map(str, first_error["loc"])) or "the response"
        cause = "should be an object" if first_error["type"] == "model_type" else first_error["msg"]
        raise BadInputError(f"{location}: {cause}") from None


def parse_inning_phase(phase: str, out_count: int) -> GameState:
    """Return a state with the half and outs of `phase`, such as "Top" or "Middle".

    A break between half-innings has three outs, whatever `out_count` the feed reports.
    """
    half, is_over = _INNING_PHASES[phase[:3].lower()]
    return GameState(
        half=half,
        outs=OUTS_PER_HALF_INNING if is_over else out_count,
        may_have_stale_outs=not is_over and out_count == OUTS_PER_HALF_INNING,
    )


def parse_delay_reason(text: str) -> str:
    """Return `text` if it is a short phrase such as "Rain", or else `UNKNOWN_DELAY_REASON`."""
    reason = text.strip()
    return reason if re.fullmatch(r"[A-Za-z][\w -]{0,39}", reason) else UNKNOWN_DELAY_REASON
