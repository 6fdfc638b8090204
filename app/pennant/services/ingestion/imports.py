"""Manual changes to the stored games: importing files, removing games, and undoing either."""

import datetime as dt
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, repeat

import sqlalchemy as sa

from pennant.errors import BadInputError, NotFoundError
from pennant.league.games import Game, Round
from pennant.league.season import Season
from pennant.reconciliation.batches import BatchKind, SourceBatch
from pennant.reconciliation.derivation import SeasonDerivation, derive_season
from pennant.reconciliation.import_validation import derive_season_with_files
from pennant.reconciliation.round_inference import infer_game_rounds, split_files_by_season
from pennant.reconciliation.year_boundary import validate_year_boundaries
from pennant.services.ingestion.season_writer import SeasonChange, SeasonWriter
from pennant.sources.files.parsed_file import GameFile
from pennant.store.database import Database
from pennant.store.evidence import advance_season_version
from pennant.store.imports import ImportRecord, create_import, list_imports, update_import
from pennant.store.seasons import load_season, load_season_versions
from pennant.text import join_with_and, pluralize, quote_untrusted, replace_unprintable
lazy from pennant.forecasting.postseason.series_rounds import infer_rounds_from_bracket

_MAX_LISTED_NAMES = 3
_DEFAULT_FILE_NAME = "A file"


def import_games(
    database: Database,
    game_lists: Iterable[Iterable[Game]],
    file_names: Sequence[str] = (),
    imported_at: dt.datetime | None = None,
) -> list[SeasonChange]:
    """Import lists of games whose rounds are known, as one import.

    Each of `game_lists` is treated as a file, named by the matching item of `file_names` if there
    is one. See `import_files` for `imported_at`.
    """
    named_lists = zip(chain(file_names, repeat(_DEFAULT_FILE_NAME)), game_lists, strict=False)
    return import_files(
        database, [GameFile(name, "", list(games)) for name, games in named_lists], imported_at
    )


def import_files(
    database: Database, files: Sequence[GameFile], imported_at: dt.datetime | None
) -> list[SeasonChange]:
    """Import `files` in one transaction, and return the change to each season.

    If any file is rejected, nothing is stored. A result later than `imported_at` is rejected; None
    disables that check.
    """
    changes, import_number = [], 0
    description = _summarize_names(dict.fromkeys(file.name for file in files), "file")
    with database.write() as connection:
        for writer, batches, season in _iter_derived_seasons(
            database, connection, files, imported_at
        ):
            if writer.has_changes(season) or not _is_duplicate_import(batches, writer.batches):
                import_number = import_number or create_import(connection, imported_at, description)
                changes.append(writer.save_season(season, batches, import_number))
            else:
                changes.append(SeasonChange(season.year, len(season.games), 0))
        _save_change_count(connection, import_number, changes)
    return changes


def preview_import(
    database: Database, files: Sequence[GameFile], imported_at: dt.datetime
) -> list[SeasonChange]:
    """Return the changes that `import_files` would make, or raise its error. Nothing is stored."""
    with database.read() as connection:
        derived_seasons = _iter_derived_seasons(database, connection, files, imported_at)
        return [
            SeasonChange.from_seasons(writer.season, season)
            for writer, _, season in derived_seasons
        ]


def _iter_derived_seasons(
    database: Database,
    connection: sa.Connection,
    files: Sequence[GameFile],
    imported_at: dt.datetime | None,
) -> Iterator[tuple[SeasonWriter, list[SourceBatch], Season]]:
    """Yield `(writer, new_batches, resulting_season)` for each season in `files`."""
    parts_by_year = split_files_by_season(files)

    def load_stored_games(year: int) -> Sequence[Game]:
        is_stored = year in load_season_versions(connection)
        return load_season(connection, database.rules_provider(year)).games if is_stored else ()

    validate_year_boundaries(parts_by_year, database.rules_provider, load_stored_games)
    for year, parts in parts_by_year.items():
        writer = SeasonWriter(database, connection, year)
        batches = infer_game_rounds(
            parts, writer.season, writer.batches, imported_at, _match_bracket
        )
        if batches:
            yield writer, batches, derive_season_with_files(writer.rules, writer.batches, batches)


def _match_bracket(season: Season, games: Iterable[Game]) -> dict[Game, Round]:
    """Call `infer_rounds_from_bracket`. Passing that itself would always load the simulator."""
    return infer_rounds_from_bracket(season, games)


def remove_games(
    database: Database, game_ids: Collection[str], removed_at: dt.datetime, year: int | None = None
) -> list[SeasonChange]:
    """Remove the games with `game_ids`, recorded as one import that can be undone.

    `year` is required if an id occurs in more than one season.
    """
    with database.write() as connection:
        year_by_game_id = _find_game_years(database, connection, game_ids, year)
        import_number = create_import(
            connection, removed_at, f"Removed {_summarize_names(game_ids, 'game')}"
        )
        changes = []
        for season_year in sorted(set(year_by_game_id.values())):
            writer = SeasonWriter(database, connection, season_year)
            histories = SeasonDerivation(writer.rules, writer.batches).histories
            removed_games = (
                observation.game
                for history in histories
                if year_by_game_id.get(history.game.id) == season_year
                for observation in history.observations
            )
            removal = SourceBatch(
                kind=BatchKind.REMOVAL,
                source="",
                received_at=removed_at,
                games=tuple(removed_games),
            )
            season = derive_season(writer.rules, [*writer.batches, removal])
            changes.append(writer.save_season(season, [removal], import_number))
        _save_change_count(connection, import_number, changes)
    return changes


def undo_import(
    database: Database, import_number: int | None = None
) -> tuple[ImportRecord, list[SeasonChange]]:
    """Undo an import or removal, and return it with the change to each season.

    `import_number` None selects the most recent import that has not been undone.
    """
    with database.write() as connection:
        target_import = _find_import_to_undo(list_imports(connection), import_number)
        writers = [SeasonWriter(database, connection, year) for year in target_import.years]
        update_import(connection, target_import.number, undone=True)
        for year in target_import.evidence_counts:
            advance_season_version(connection, year)
        return target_import, [writer.revert_import(target_import.number) for writer in writers]


def _find_import_to_undo(imports: list[ImportRecord], import_number: int | None) -> ImportRecord:
    active_imports = {entry.number: entry for entry in imports if not entry.is_undone}
    if import_number is None and not active_imports:
        raise NotFoundError("There is no import to undo.")
    if import_number is None or import_number in active_imports:
        return active_imports[import_number or max(active_imports)]
    if any(entry.number == import_number for entry in imports):
        raise BadInputError(f"Import {import_number} is already undone.")
    raise NotFoundError(f"There is no import {import_number}. `pennant imports` lists them.")


def _find_game_years(
    database: Database, connection: sa.Connection, game_ids: Collection[str], year: int | None
) -> dict[str, int]:
    """Return the year of each of `game_ids`. Raise an error if an id is unknown or ambiguous."""
    years_by_game_id: dict[str, list[int]] = {game_id: [] for game_id in game_ids}
    for season_year in [year] if year else load_season_versions(connection):
        for game in load_season(connection, database.rules_provider(season_year)).games:
            years_by_game_id.get(game.id, []).append(season_year)
    for game_id, matching_years in years_by_game_id.items():
        if not matching_years:
            raise NotFoundError(
                f"No stored game has the id {quote_untrusted(game_id)}; nothing was removed."
            )
        if len(matching_years) > 1:
            years_text = join_with_and([str(season_year) for season_year in matching_years])
            raise BadInputError(
                f"{years_text} each have a game {quote_untrusted(game_id)}; choose with --season."
            )
    return {game_id: matching_years[0] for game_id, matching_years in years_by_game_id.items()}


def _is_duplicate_import(
    new_batches: list[SourceBatch], existing_batches: list[SourceBatch]
) -> bool:
    """Return whether each of `new_batches` has the same games as an earlier non-fetch batch."""
    imported_game_lists = [
        batch.games for batch in existing_batches if batch.kind is not BatchKind.FETCH
    ]
    return all(batch.games in imported_game_lists for batch in new_batches)


def _save_change_count(
    connection: sa.Connection, import_number: int, changes: list[SeasonChange]
) -> None:
    """Save on import `import_number` the number of games that it changed or dropped."""
    changed_count = sum(change.changed_count + len(change.dropped_games) for change in changes)
    update_import(connection, import_number, changed=changed_count)


def _summarize_names(names: Collection[str], noun: str) -> str:
    first, *others = map(replace_unprintable, names or [_DEFAULT_FILE_NAME])
    if len(names) <= _MAX_LISTED_NAMES:
        return join_with_and([first, *others])
    return f"{first} and {pluralize(len(others), f'other {noun}')}"
