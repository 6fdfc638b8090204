"""Reads a table with a row for each team, such as ratings, projections or adjustments."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from pennant.errors import BadInputError, UnknownTeamError
from pennant.league.rules import Rules
from pennant.league.teams import normalize_name
from pennant.sources.tabular.headers import HeaderAliases, check_unique_headers, find_columns
from pennant.sources.tabular.rows import (
    MAX_HEADER_SEARCH_ROWS,
    TableRow,
    normalize_cell,
    read_table,
)
from pennant.text import join_with_and, quote_untrusted

TEAM_HEADERS = ("team", "club", "team code", "team name", "tm", "code", "name")

# Wins are never in the thousands, so a comma can only be a decimal mark.
_NUMBER_PATTERN = re.compile(r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_NUMBER_TRANSLATION = str.maketrans({"−": "-", "–": "-", "½": ".5", ",": "."})
_SUMMARY_ROW_NAMES = {"total", "totals", "grandtotal", "sum", "average", "avg", "mean"}


class TeamRow(NamedTuple):
    """A row's one-based line number, and its normalized cells by column name."""

    line_number: int
    cells: dict[str, str]

    def parse_number(self, column: str) -> float:
        """Return the number in `column`, such as 93.5, 93,5 or 93½, or raise `BadInputError`."""
        if (number := _parse_number(self.cells[column])) is None:
            raise BadInputError(
                f"`{column}` is {quote_untrusted(self.cells[column])}, not a number such as 93.5"
            )
        return number


def read_team_rows(
    path: Path, header_aliases: HeaderAliases, required_columns: Collection[str], rules: Rules
) -> list[TeamRow]:
    """Return the rows of the CSV file or workbook `path`, except headings, totals and footnotes.

    Args:
        path: The file. If it has only the columns `team` and `wins`, it may omit the header.
        header_aliases: The accepted headers of each column, including `team` and `wins`.
        required_columns: The columns that the header must name.
        rules: Identifies teams, so that a team without values is not skipped as a heading.

    Raises:
        BadInputError: The header is missing or ambiguous, or a row has more cells than it.
    """
    header, rows = _split_header(read_table(path), header_aliases, required_columns)
    check_unique_headers(header, column_indexes := find_columns(header, header_aliases, {}))
    team_rows = []
    for line_number, raw_cells in rows:
        padded_cells = [*raw_cells, *[""] * len(header)]
        cells = list(map(normalize_cell, padded_cells))
        row = TeamRow(line_number, {name: cells[index] for name, index in column_indexes.items()})
        # An error should quote a required cell such as NaN, which `normalize_cell` blanks.
        for name in required_columns:
            row.cells[name] = " ".join(padded_cells[column_indexes[name]].split())
        is_header = row.cells["wins"] == normalize_cell(header[column_indexes["wins"]])
        is_summary = normalize_name(row.cells["team"]) in _SUMMARY_ROW_NAMES
        if is_header or is_summary or _is_heading(cells, rules):
            continue
        if any(cells[len(header) :]):
            raise BadInputError(
                f"line {line_number}: it has {len(raw_cells)} cells and the header has "
                f"{len(header)}; write decimals as 93.5, and quote text that has a comma"
            )
        team_rows.append(row)
    return team_rows


def _split_header(
    rows: list[TableRow], header_aliases: HeaderAliases, required_columns: Collection[str]
) -> tuple[list[str], list[TableRow]]:
    """Return `(header, body_rows)`."""
    for row_index, (_, cells) in enumerate(rows[:MAX_HEADER_SEARCH_ROWS]):
        if find_columns(cells, header_aliases, {}).keys() >= set(required_columns):
            return cells, rows[row_index + 1 :]
    first_cells = rows[0].cells if rows else []
    has_two_columns = len(first_cells) == len(required_columns) == 2
    if has_two_columns and _parse_number(first_cells[1].strip()) is not None:
        return ["team", "wins"], rows
    column_names = join_with_and([f"`{column}`" for column in required_columns])
    raise BadInputError(f"no header names the columns {column_names}")


def _is_heading(cells: list[str], rules: Rules) -> bool:
    """Return whether `cells` has one text at most, which does not start with a team."""
    texts = [cell for cell in cells if cell]
    if len(texts) != 1:
        return not texts
    try:
        rules.get_team(re.split(r"[,;|]|\s+[-+]?[0-9]", texts[0])[0])
    except UnknownTeamError:
        return _parse_number(texts[0]) is None
    return False


def _parse_number(text: str) -> float | None:
    text = re.sub(r"^\((.*)\)$", r"-\1", text)  # A spreadsheet's accounting format.
    text = text.translate(_NUMBER_TRANSLATION).replace(" .", ".")
    return float(text) if _NUMBER_PATTERN.fullmatch(text) else None
