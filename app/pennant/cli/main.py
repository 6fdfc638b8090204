"""The entry point. Commands import their heavy dependencies lazily, so that --help is fast."""

import sys
from typing import Any, override

import typer
from typer.core import TyperGroup

from pennant.cli.commands import (
    evaluation,
    evidence,
    export,
    forecast,
    imports,
    operations,
    record_book,
    study,
)
from pennant.cli.process_setup import tune_process
from pennant.errors import PennantError

_MODEL_COMMANDS = ("matchups", "fit", "fit-rosters", "backtest-live", "fit-live")


class _SectionedGroup(TyperGroup):
    """Lists the commands for model development under their own heading in --help.

    Typer's `rich_help_panel` needs Rich, which slows --help and boxes every usage error.
    """

    @override
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for name, command in self.commands.items():
            heading = "Model development" if name in _MODEL_COMMANDS else "Commands"
            summary = command.get_short_help_str(limit=200)
            sections.setdefault(heading, []).append((name, summary))
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)


cli = typer.Typer(
    cls=_SectionedGroup,
    help="Baseball playoff odds for any day since 1901.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
cli.command("serve")(operations.run_serve)
cli.command("worker")(operations.run_worker)
cli.command("update")(operations.run_update)
cli.command("import")(imports.run_import)
cli.command("import-projections")(evidence.run_import_projections)
cli.command("import-adjustments")(evidence.run_import_adjustments)
cli.command("download")(imports.run_download)
cli.command("imports")(imports.run_list_imports)
cli.command("undo")(imports.run_undo)
cli.command("remove")(imports.run_remove)
cli.command("backfill")(operations.run_backfill)
cli.command("export")(export.run_export)
cli.command("status")(operations.run_status)
cli.command("forecast")(forecast.run_forecast)
cli.command("standings")(forecast.run_standings)
cli.command("rooting-guide")(forecast.run_rooting_guide)
cli.command("ratings")(forecast.run_ratings)
cli.command("rules")(forecast.run_rules)
cli.command("study")(study.run_study)
cli.command("records")(record_book.run_records)
cli.command("backtest")(evaluation.run_backtest)
cli.command("matchups")(evaluation.run_matchups)
cli.command("fit")(evaluation.run_fit)
cli.command("fit-rosters")(evaluation.run_fit_rosters)
cli.command("backtest-live")(evaluation.run_backtest_live)
cli.command("fit-live")(evaluation.run_fit_live)


def main() -> None:
    """Run the command line. A `PennantError` prints one line and exits with status 1."""
    tune_process()
    try:
        cli()
    except PennantError as error:
        sys.exit(f"pennant: {error}")
