"""Reads adjustments to teams' strengths, each with a start, an optional end and a reason."""

import datetime as dt
from collections.abc import Callable
from pathlib import Path

from pennant.errors import BadInputError
from pennant.forecasting.what_if.assumptions import MAX_ADJUSTMENT
from pennant.league.evidence import Evidence, EvidenceKind
from pennant.league.rules import FIRST_SEASON, LAST_SEASON, Rules
from pennant.model.strengths import REFERENCE_GAME_COUNT
from pennant.sources.errors import add_error_context
from pennant.sources.tabular.dates import DateParser
from pennant.sources.tabular.headers import HeaderAliases
from pennant.sources.tabular.team_tables import TEAM_HEADERS, TeamRow, read_team_rows
from pennant.text import quote_untrusted, replace_unprintable

_HEADER_ALIASES: HeaderAliases = {
    "team": TEAM_HEADERS,
    "wins": (f"wins per {REFERENCE_GAME_COUNT}", "wins", "w", "change", "adjustment", "delta"),
    "start": ("start", "start date", "starts", "from", "from date", "begin", "first day", "date"),
    "end": ("end", "end date", "ends", "to", "to date", "until", "through", "thru", "last day"),
    "reason": ("reason", "description", "note", "notes", "comment", "why", "player"),
}
_MAX_REASON_LENGTH = 200
_MAX_SPAN_YEARS = 2


def read_adjustments(
    path: Path, get_rules: Callable[[dt.date], Rules], today: dt.date, year: int | None = None
) -> list[Evidence]:
    """Return the adjustments in the CSV file or workbook `path`, with its name as their source.

    Args:
        path: The file.
        get_rules: Returns the rules of the season that an adjustment from a date applies to.
        today: Determines the century of a two-digit year.
        year: The year of a date that has none, or None.

    Raises:
        BadInputError: The file is invalid.
    """
    with add_error_context(str(path)):
        rows = read_team_rows(path, _HEADER_ALIASES, ("team", "wins", "start"), get_rules(today))
        if not rows:
            raise BadInputError("it has a header but no adjustments")
        date_texts = [row.cells.get(column) for row in rows for column in ("start", "end")]
        date_parser = DateParser(filter(None, date_texts), today.year)
        adjustments = []
        for row in rows:
            with add_error_context(f"line {row.line_number}"):
                start, end = _parse_span(row, date_parser, year)
                adjustment = Evidence(
                    EvidenceKind.ADJUSTMENT,
                    get_rules(start).get_team(row.cells["team"]).code,
                    start,
                    _parse_wins(row),
                    replace_unprintable(path.name),
                    _parse_reason(row.cells.get("reason", "")),
                    end,
                )
            adjustments.append(adjustment)
    return adjustments


def _parse_span(
    row: TeamRow, date_parser: DateParser, year: int | None
) -> tuple[dt.date, dt.date | None]:
    with add_error_context("`start`"):
        start = date_parser.parse_date(row.cells["start"], year)
    if not FIRST_SEASON <= start.year <= LAST_SEASON:
        raise BadInputError(
            f"`start` is {start}; its year must be from {FIRST_SEASON} to {LAST_SEASON}"
        )
    if not row.cells.get("end"):
        return start, None
    with add_error_context("`end`"):
        end = date_parser.parse_date(row.cells["end"], year)
    last_end = dt.date(min(start.year + _MAX_SPAN_YEARS, LAST_SEASON), 12, 31)
    if not start <= end <= last_end:
        raise BadInputError(
            f"`end` is {end}; it must be from `start`, {start}, to {last_end}, or empty for the "
            "rest of the season"
        )
    return start, end


def _parse_wins(row: TeamRow) -> float:
    if abs(wins := row.parse_number("wins")) > MAX_ADJUSTMENT:
        raise BadInputError(
            f"`wins` is {wins:g}; expected a change in strength per {REFERENCE_GAME_COUNT} games, "
            f"from -{MAX_ADJUSTMENT} to {MAX_ADJUSTMENT}"
        )
    return wins


def _parse_reason(text: str) -> str:
    if len(text) > _MAX_REASON_LENGTH:
        raise BadInputError(
            f"`reason` is {quote_untrusted(text)}, of {len(text):,} characters; the limit is "
            f"{_MAX_REASON_LENGTH}"
        )
    return replace_unprintable(text)
