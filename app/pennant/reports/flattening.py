"""Flattens a report into rows, for CSV and data frames.

A report's tables are its fields that are lists of other reports. The main table is `teams`, or else
the first one. A class can override that with `main_table: ClassVar[str]`, which may also name a
property that returns reports or dictionaries.
"""

import csv
import datetime as dt
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import count
from typing import Any, get_args, get_origin

from pydantic_core import to_jsonable_python

from pennant.errors import BadInputError
from pennant.reports.base import FORMAT_MISMATCH_KIND, STALE_KIND, Report
from pennant.reports.forecast import Forecast

TableRow = dict[str, Any]

# Document fields that are copied into every row, so that each row is self-contained.
_CONTEXT_FIELDS = {"season", "date", "model", "team", "demo"}
# Every daily report has this table, so lists of one report's tables omit it.
_EVIDENCE_TABLE = "evidence"
_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")


def _build_win_total_rows(forecast: Forecast) -> list[TableRow]:
    return [
        {"team": team.team, "wins": wins, "odds": odds, "playoffs": playoffs}
        for team in forecast.teams
        for wins, odds, playoffs in zip(
            count(team.win_totals.fewest), team.win_totals.odds, team.win_totals.playoffs
        )
    ]


# Tables that are nested too deeply in a document to be one of its fields.
_NESTED_TABLE_BUILDERS: dict[type[Report], dict[str, Callable[[Any], list[TableRow]]]] = {
    Forecast: {"win_totals": _build_win_total_rows}
}


def list_table_names(report_type: type[Report]) -> list[str]:
    """Return the names of `report_type`'s tables, the main one first."""
    list_fields = [
        name
        for name in report_type.model_fields
        if name not in ("notes", _EVIDENCE_TABLE) and _get_row_type(report_type, name)
    ]
    main_table = getattr(report_type, "main_table", None) or (
        "teams" if "teams" in list_fields else list_fields[0]
    )
    return list(
        dict.fromkeys([main_table, *list_fields, *_NESTED_TABLE_BUILDERS.get(report_type, ())])
    )


def build_table_rows(report: Report, table_name: str | None = None) -> list[TableRow]:
    """Return a table of `report`, with nested values in columns such as `odds_bye` and `seeds_1`.

    Args:
        report: The document to flatten.
        table_name: The table to return, or None for the main one.

    Raises:
        BadInputError: If `report` has no table named `table_name`.
    """
    name = _resolve_table_name(report, table_name)
    build_nested_rows = _NESTED_TABLE_BUILDERS.get(type(report), {}).get(name)
    items = to_jsonable_python(
        build_nested_rows(report) if build_nested_rows else getattr(report, name)
    )
    context = _build_context_columns(report)
    return [context | dict(_flatten_values(item.items())) for item in items]


def render_table_csv(report: Report, table_name: str | None = None) -> str:
    """Return the table `table_name` (None for the main one) as CSV. An empty table has a header."""
    if table_rows := build_table_rows(report, table_name):
        return to_csv(table_rows)
    return ",".join(list_empty_table_columns(report, table_name)) + "\r\n"


def list_empty_table_columns(report: Report, table_name: str | None = None) -> list[str]:
    """Return the column names to use when the table `table_name` has no rows."""
    row_type = _get_row_type(type(report), _resolve_table_name(report, table_name))
    return [*_build_context_columns(report) | (row_type.model_fields if row_type else {})]


def find_date_columns(report: Report, table_name: str | None = None) -> dict[str, bool]:
    """Map each possible date column of the table `table_name` to whether it has a time of day."""
    row_type = _get_row_type(type(report), _resolve_table_name(report, table_name))
    # A name such as `start` is a date in one table and a time in another.
    return _find_date_fields(type(report)) | (_find_date_fields(row_type) if row_type else {})


@cache
def _find_date_fields(report_type: type[Report]) -> dict[str, bool]:
    """Map each date field of `report_type`, at any depth, to whether it has a time of day."""
    # A table that a property builds has no row type, and names its date "date".
    date_fields = {"date": False}
    annotations = [(name, field.annotation) for name, field in report_type.model_fields.items()]
    for name, annotation in annotations:
        annotations += ((name, argument) for argument in get_args(annotation))
        if annotation in (dt.date, dt.datetime):
            date_fields[name] = annotation is dt.datetime
        elif isinstance(annotation, type) and issubclass(annotation, Report):
            date_fields |= _find_date_fields(annotation)
    return date_fields


def to_csv(table_rows: Sequence[TableRow]) -> str:
    """Return `table_rows` as CSV, with a column for every key. Formula-like text is escaped."""
    buffer = io.StringIO()
    columns = dict.fromkeys(column for row in table_rows for column in row)
    writer = csv.writer(buffer)
    writer.writerow(columns)
    writer.writerows([escape_formula(row.get(column)) for column in columns] for row in table_rows)
    return buffer.getvalue()


def escape_formula(cell: object) -> object:
    """Prefix `cell` with an apostrophe if a spreadsheet would otherwise run it as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_PREFIXES) else cell


def _resolve_table_name(report: Report, table_name: str | None) -> str:
    valid_names = list_table_names(type(report))
    if table_name == _EVIDENCE_TABLE and _get_row_type(type(report), table_name):
        return table_name
    if table_name is not None and table_name not in valid_names:
        raise BadInputError(
            f"There is no table {table_name!r}; choose from {', '.join(valid_names)}."
        )
    return table_name or valid_names[0]


def _build_context_columns(report: Report) -> TableRow:
    adjusted_column = {"adjusted": True} if getattr(report, "adjustments", None) else {}
    note_texts = {note.kind: note.text for note in getattr(report, "notes", ())}
    text = " ".join(filter(None, map(note_texts.get, (FORMAT_MISMATCH_KIND, STALE_KIND))))
    note_column = {"note": text} if text else {}
    sources = getattr(report, "evidence_sources", ())
    evidence_column = {"evidence": "; ".join(sources)} if sources else {}
    fields = report.model_dump(mode="json", include=_CONTEXT_FIELDS)
    return fields | adjusted_column | evidence_column | note_column


def _get_row_type(report_type: type[Report], field_name: str) -> type[Report] | None:
    """Return R if the field `field_name` is a `list[R]` of reports, and otherwise None."""
    annotation = (
        report_type.model_fields[field_name].annotation
        if field_name in report_type.model_fields
        else None
    )
    item_type = get_args(annotation)[0] if get_origin(annotation) is list else None
    return item_type if isinstance(item_type, type) and issubclass(item_type, Report) else None


def _flatten_values(
    values: Iterable[tuple[object, Any]], prefix: str = ""
) -> Iterator[tuple[str, Any]]:
    for name, value in values:
        if isinstance(value, list):
            yield from _flatten_values(enumerate(value, start=1), f"{prefix}{name}_")
        elif not isinstance(value, dict):
            yield f"{prefix}{name}", value
        elif not any(isinstance(part, list) for part in value.values()):
            # An object that contains lists, such as a distribution, is a separate table.
            yield from _flatten_values(value.items(), f"{prefix}{name}_")
