"""The command that writes the site as static files."""

from pathlib import Path
from typing import Annotated

import typer

from pennant.cli import options
from pennant.errors import PennantError
from pennant.text import pluralize
lazy from pennant.cli.context import open_context
lazy from pennant.cli.output import create_progress_bars, print_message
lazy from pennant.clock import read_system_clock
lazy from pennant.web.export.exporter import export_site

_MAX_LISTED_FILES = 10


def run_export(
    directory: Annotated[
        Path, typer.Argument(metavar="DIRECTORY", help="Where to write, or update, the site.")
    ],
    seasons: Annotated[
        str | None,
        typer.Option(
            "--seasons",
            metavar="SEASONS",
            help="Whose archived days to include, such as 2024-2026. By default, every season's.",
        ),
    ] = None,
    rules: options.RulesFileOption = None,
) -> None:
    """Write the site as static files. Run it again to update those that have changed."""
    years = None if seasons is None else options.parse_seasons(seasons)
    with open_context(rules) as context, create_progress_bars() as progress_bars:
        task = progress_bars.add_task("Exporting", total=None)
        try:
            summary = export_site(
                context.settings,
                context.database,
                read_system_clock,
                directory,
                years,
                lambda done_count, total: progress_bars.update(
                    task, completed=done_count, total=total
                ),
            )
        except KeyboardInterrupt:
            raise PennantError("Interrupted. Run the same command to finish the export.") from None
    if kept_names := sorted(summary.kept_names):
        print_message(
            f"Did not overwrite {pluralize(len(kept_names), 'file')} that something else wrote or "
            f"edited: {', '.join(kept_names[:_MAX_LISTED_FILES])}"
            f"{' and others' if kept_names[_MAX_LISTED_FILES:] else ''}. Delete a file to have it "
            "exported."
        )
    print_message(
        f"Exported to {directory}: {pluralize(summary.written_count, 'file')} written, "
        f"{summary.unchanged_count:,} unchanged and {summary.deleted_count:,} deleted."
    )
