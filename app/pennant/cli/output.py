"""Terminal output: results go to standard output, progress and notes to standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from rich import box
from rich.console import Console, RenderableType
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from pennant.cli.options import OutputFormat, ReaderFormat
from pennant.errors import BadInputError
from pennant.league.rules import Rules
from pennant.presentation.markdown import render_markdown
from pennant.presentation.text_tables import Heading, ReaderReport, TextTable, iter_text_blocks
from pennant.reports.base import Report
from pennant.reports.flattening import list_table_names, render_table_csv

_UNLIMITED_WIDTH = 1000


def print_report(
    report: Report,
    output_format: OutputFormat,
    render: Callable[[], Iterable[RenderableType]],
    csv_table: str | None = None,
) -> None:
    """Print `report` to standard output, and then its notes to standard error.

    Args:
        report: The document to print.
        output_format: JSON, CSV or terminal tables.
        render: Returns the text and tables to print. Called only for `OutputFormat.TABLE`.
        csv_table: The name of the table to print as CSV, or None for the main table.
    """
    if output_format is OutputFormat.JSON:
        print(report.model_dump_json())
    elif output_format is OutputFormat.CSV:
        sys.stdout.write(render_table_csv(report, csv_table))
    else:
        # A narrow terminal should wrap lines; Rich would otherwise truncate the numbers.
        console = Console(markup=False, highlight=False, emoji=False, width=_UNLIMITED_WIDTH)
        for renderable in render():
            console.print(renderable)
    for note in getattr(report, "notes", ()):
        print_message(f"Note: {note.text}")


def print_reader_report(report: ReaderReport, rules: Rules, output_format: ReaderFormat) -> None:
    """Print `report`, which was computed under `rules`, as Markdown or as `print_report` does.

    The terminal gets the same tables as Markdown.
    """
    if output_format is ReaderFormat.MARKDOWN:
        # The text is for a website, so it is UTF-8 regardless of the terminal's encoding.
        sys.stdout.buffer.write(render_markdown(report, rules).encode())
    else:
        render = partial(_render_text_blocks, report, rules)
        print_report(report, OutputFormat(output_format), render)


def _render_text_blocks(report: ReaderReport, rules: Rules) -> Iterator[RenderableType]:
    blocks = list(iter_text_blocks(report, rules, use_short_headings=True))
    tables = [block for block in blocks if isinstance(block, TextTable)]
    name_width = max(
        (len(row[0]) for table in tables for row in (table.headings, *table.rows)), default=0
    )
    for block in blocks:
        if isinstance(block, TextTable):
            title, *headings = block.headings
            yield build_terminal_table([title.ljust(name_width), *headings], block.rows)
        else:
            yield block.text if isinstance(block, Heading) else block


def validate_table_option(
    report_type: type[Report], output_format: OutputFormat, table_name: str | None
) -> None:
    """Validate --table before any slow work starts. `table_name` is None if it was not given.

    Raises:
        BadInputError: If `output_format` is not CSV, or `report_type` has no such table.
    """
    valid_names = list_table_names(report_type)
    if table_name is not None and (
        output_format is not OutputFormat.CSV or table_name not in valid_names
    ):
        raise BadInputError(
            f"--table is {table_name!r}; it requires --format csv and must be one of "
            f"{', '.join(valid_names)}."
        )


def build_terminal_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """Return a table whose first column is left-aligned and whose others are right-aligned."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for column_index, heading in enumerate(headings):
        table.add_column(heading, justify="right" if column_index else "left")
    for row in rows:
        table.add_row(*map(str, row))
    return table


def create_progress_bars() -> Progress:
    """Return progress bars on standard error, as a context manager."""
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        redirect_stdout=False,
    )


def print_message(message: str) -> None:
    """Print `message` to standard error."""
    print(message, file=sys.stderr)
