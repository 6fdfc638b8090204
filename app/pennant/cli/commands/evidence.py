"""The commands that import a host's projections and adjustments."""

from pathlib import Path
from typing import Annotated
lazy import datetime as dt

import typer

from pennant.cli.options import DefaultYearOption, RulesFileOption, build_date_option
from pennant.text import format_year_ranges, pluralize
lazy from pennant.cli.context import open_context
lazy from pennant.cli.output import print_message
lazy from pennant.clock import read_system_clock
lazy from pennant.services.ingestion.evidence_imports import (
    EvidenceImport,
    import_adjustments,
    import_projections,
)

# Set by judgment and not fitted, because no archive of published projections was available.
_DEFAULT_WEIGHT = 0.7

FileArgument = Annotated[Path, typer.Argument(metavar="FILE", help="A CSV file or workbook.")]


def run_import_projections(
    path: FileArgument,
    date: Annotated[
        dt.date | None, build_date_option("The first day that uses them. The default is today.")
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The name that pages cite; else the file's name."),
    ] = None,
    weight: Annotated[
        float | None,
        typer.Option(
            metavar="FRACTION",
            help="How much of the gap between the model's projection and the file's to close, "
            f"from 0 to 1. The default, {_DEFAULT_WEIGHT}, is set and not fitted.",
        ),
    ] = None,
    rules: RulesFileOption = None,
) -> None:
    """Use win totals from elsewhere in the published odds.

    The file has the columns team and wins: the final wins expected against the real schedule. It
    may list only some teams.
    """
    with open_context(rules) as context:
        result = import_projections(
            context.database,
            path,
            date or context.today,
            source,
            _DEFAULT_WEIGHT if weight is None else weight,
            read_system_clock(),
        )
    _print_result(result)
    [items] = result.items_by_year.values()
    if result.total_wins and round(given_wins := sum(item.wins for item in items), 1) != (
        result.total_wins
    ):
        print_message(
            f"The totals add up to {given_wins:,g} wins, and are scaled to {result.total_wins:,g}."
        )
    if weight is None:
        print_message(
            f"The weight is {_DEFAULT_WEIGHT}, a default that is set and not fitted. "
            "With --weight 1 the odds follow the file alone."
        )


def run_import_adjustments(
    path: FileArgument,
    season: DefaultYearOption = None,
    rules: RulesFileOption = None,
) -> None:
    """Use trades and injuries in the published odds.

    The file has the columns team, wins (the change in strength per 162 games) and start, and
    optionally end and reason.
    """
    with open_context(rules) as context:
        result = import_adjustments(
            context.database, path, context.today, season, read_system_clock()
        )
        missing_years = result.items_by_year.keys() - context.seasons.list_years()
    _print_result(result)
    items = {item for items in result.items_by_year.values() for item in items}
    if open_count := sum(item.end is None for item in items):
        print_message(
            f"With no `end`, and so through the postseason: {pluralize(open_count, 'adjustment')}."
        )
    if missing_years:
        print_message(f"No games of {format_year_ranges(missing_years)} are stored yet.")


def _print_result(result: EvidenceImport) -> None:
    if result.number is None:
        print_message("The file is already imported, so nothing changed.")
        return
    for year, items in sorted(result.items_by_year.items()):
        print_message(
            f"Import {result.number}: {pluralize(len(items), items[0].kind)} for {year}, used "
            f"from {min(item.date for item in items)} on."
        )
    if result.replaced_count:
        print_message(
            f"This replaces {pluralize(result.replaced_count, 'row')} of earlier imports."
        )
