"""The commands that load games and correct mistakes: import, download, imports, undo and remove."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer
lazy from rich.console import Console

from pennant.cli.options import DefaultYearOption, RulesFileOption, SeasonsArgument, parse_seasons
from pennant.errors import BadInputError
from pennant.league.rules import FIRST_SEASON, LAST_SEASON
from pennant.text import format_year_ranges, pluralize, quote_untrusted
lazy from pennant.cli.context import open_context
lazy from pennant.cli.output import print_message
lazy from pennant.clock import read_system_clock
lazy from pennant.league.games import Game
lazy from pennant.services.ingestion.download import download_seasons
lazy from pennant.services.ingestion.imports import (
    import_files,
    preview_import,
    remove_games,
    undo_import,
)
lazy from pennant.services.ingestion.season_writer import SeasonChange
lazy from pennant.sources.files.import_report import format_import_report
lazy from pennant.sources.files.reader import GameFileLoader
lazy from pennant.sources.http_client import HttpClient
lazy from pennant.store.imports import ImportRecord, list_imports

_MAX_LISTED_GAMES = 10


def run_import(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", help="Files or directories.")],
    season: DefaultYearOption = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=HEADER",
            help="Read a column, such as away_score, from this header. With no header, ignore the "
            "column. Repeatable.",
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Report what would change, and store nothing.")
    ] = False,
    rules: RulesFileOption = None,
) -> None:
    """Load games from CSV or Excel tables, Retrosheet files or saved feed responses.

    Files may be zipped or gzipped. Games merge with those already stored. If any file is invalid,
    nothing changes.
    """
    columns = dict(map(_parse_column_option, column or ()))
    with open_context(rules) as context, Console(stderr=True).status("Importing"):
        file_loader = GameFileLoader(
            context.database.rules_provider, season=season, columns=columns
        )
        for path in paths:
            file_loader.add_path(path)
        process_files = preview_import if dry_run else import_files
        changes = process_files(context.database, file_loader.files, read_system_clock())
    for reason in file_loader.skip_reasons:
        print_message(f"Skipped {reason}")
    for line in format_import_report(file_loader.files):
        print_message(line)
    _print_season_changes(changes)
    if not changes:
        print_message("Found no regular-season or postseason games.")
    if dry_run:
        print_message("This was a dry run, so nothing was stored.")


def run_download(seasons: SeasonsArgument, rules: RulesFileOption = None) -> None:
    """Fetch past seasons from Retrosheet and import them."""
    years = parse_seasons(seasons)
    with (
        open_context(rules) as context,
        HttpClient(
            context.settings.retrosheet_url, contact_url=context.settings.public_url
        ) as retrosheet,
    ):
        _print_season_changes(
            download_seasons(context.database, retrosheet, years, read_system_clock)
        )


def run_list_imports(rules: RulesFileOption = None) -> None:
    """List the imports, downloads and removals, each with the number that `undo` takes."""
    with open_context(rules) as context, context.database.read() as connection:
        import_records = list_imports(connection)
    for import_record in import_records:
        print(_format_import(import_record, number_width=len(str(import_records[-1].number))))
    if not import_records:
        print_message("Nothing has been imported.")


def run_undo(
    number: Annotated[
        int | None, typer.Argument(metavar="N", help="From `pennant imports`; else the last.")
    ] = None,
    rules: RulesFileOption = None,
) -> None:
    """Revert an import, a download or a removal, as if it had never been made."""
    with open_context(rules) as context:
        import_record, changes = undo_import(context.database, number)
    print_message(f"Took back number {import_record.number}: {import_record.description}")
    _print_season_changes(changes)


def run_remove(
    ids: Annotated[list[str], typer.Argument(metavar="GAME_ID", help="As the API gives them.")],
    season: Annotated[
        int | None,
        typer.Option(min=FIRST_SEASON, max=LAST_SEASON, help="If the id is in several seasons."),
    ] = None,
    rules: RulesFileOption = None,
) -> None:
    """Remove games. Each stays removed until a source reports a change to it, or this is undone."""
    with open_context(rules) as context:
        _print_season_changes(remove_games(context.database, ids, read_system_clock(), season))


def _format_import(import_record: ImportRecord, number_width: int) -> str:
    timestamp = (
        f"{import_record.imported_at:%Y-%m-%d %H:%M} UTC"
        if import_record.imported_at
        else "at an unknown time"
    )
    years = import_record.years or import_record.evidence_counts
    count = import_record.changed_game_count + sum(import_record.evidence_counts.values())
    count_text = pluralize(count, import_record.evidence_kind or "game")
    undone_suffix = " (undone)" if import_record.is_undone else ""
    return (
        f"{import_record.number:>{number_width}}  {timestamp}  {import_record.description}: "
        f"{count_text} of {format_year_ranges(years)}{undone_suffix}"
    )


def _parse_column_option(option: str) -> tuple[str, str]:
    name, separator, header = option.partition("=")
    if not separator:
        raise BadInputError(
            f"--column takes NAME=HEADER, such as date=Day, not {quote_untrusted(option)}."
        )
    return name, header


def _print_season_changes(changes: Iterable[SeasonChange]) -> None:
    """Print each season's change counts, and the first few corrected or dropped games."""
    for change in changes:
        print_message(
            f"Games of {change.year}: {change.game_count:,} stored, {change.changed_count:,} new "
            "or changed."
        )
        _print_truncated_list(
            "Corrected",
            [
                f"{new_game.date}: {_format_result(old_game)} is now {_format_result(new_game)}"
                for old_game, new_game in change.corrections
            ],
        )
        _print_truncated_list(
            "Dropped",
            [
                f"{game.id}: {game.away} at {game.home} on {game.date}"
                for game in change.dropped_games
            ],
        )


def _print_truncated_list(verb: str, items: list[str]) -> None:
    for item in items[:_MAX_LISTED_GAMES]:
        print_message(f"  {verb} {item}.")
    if (omitted_count := len(items) - _MAX_LISTED_GAMES) > 0:
        print_message(f"  {verb} {omitted_count:,} more.")


def _format_result(game: Game) -> str:
    outcome = f"{game.winner} won" if game.winner else "no winner"
    return f"{game.away} {game.away_score} at {game.home} {game.home_score} ({outcome})"
