"""The `pennant records` command."""

from collections.abc import Iterator
from typing import Annotated

lazy from rich.console import RenderableType

from pennant.cli import options
from pennant.cli.options import OutputFormat, parse_seasons
from pennant.limits import PAST_DAY_SIMULATIONS
lazy from pennant.cli.context import open_context
lazy from pennant.cli.output import (
    build_terminal_table,
    create_progress_bars,
    print_report,
    validate_table_option,
)
lazy from pennant.reports.record_book import RecordBook
lazy from pennant.services.analysis.record_book import build_record_book

RecordBookTableOption = Annotated[
    str | None, options.build_table_option("collapses (the default) or comebacks")
]


def run_records(
    seasons: options.SeasonsArgument,
    model: options.ModelOption = None,
    simulations: options.SimulationsOption = PAST_DAY_SIMULATIONS,
    output: options.FormatOption = OutputFormat.TABLE,
    table: RecordBookTableOption = None,
    rules: options.RulesFileOption = None,
) -> None:
    """Rank the greatest collapses and comebacks of these seasons."""
    years = parse_seasons(seasons)
    validate_table_option(RecordBook, output, table)
    with open_context(rules) as context, create_progress_bars() as progress_bars:
        record_book = build_record_book(
            context.seasons,
            years,
            model or context.settings.default_model,
            simulations,
            lambda dates, title: progress_bars.track(dates, description=title),
        )
    print_report(record_book, output, lambda: _render_record_book(record_book), table)


def _render_record_book(record_book: RecordBook) -> Iterator[RenderableType]:
    for title, entries in (
        ("Collapses", record_book.collapses),
        ("Comebacks", record_book.comebacks),
    ):
        rows = (
            (entry.name, entry.date, f"{entry.wins}-{entry.losses}", f"{entry.odds:.3%}")
            for entry in entries
        )
        yield build_terminal_table([title, "Day", "Record", "Playoff odds"], rows)
