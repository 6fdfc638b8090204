"""Imports a host's projections and adjustments as evidence. `undo_import` reverts either."""

import datetime as dt
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from pennant.errors import BadInputError, NotFoundError
from pennant.league.evidence import Evidence, EvidenceKind
from pennant.league.games import Round
from pennant.services.season_cache import SeasonCache
from pennant.sources.files.adjustments import read_adjustments
from pennant.sources.files.projections import count_total_wins, read_projections
from pennant.store.database import Database
from pennant.store.evidence import load_evidence, save_imported_evidence
from pennant.store.imports import create_import
from pennant.text import quote_untrusted, replace_unprintable

_MAX_SOURCE_LENGTH = 80
# The (month, day) assumed to end a regular season that is not stored.
_DEFAULT_REGULAR_SEASON_END = (10, 1)
_MAX_POSTSEASON_LENGTH = dt.timedelta(days=40)


class EvidenceImport(NamedTuple):
    """The result of importing one file of evidence.

    Attributes:
        number: The import's number, or None if all its evidence was already stored.
        items_by_year: The file's evidence, by the season that it applies to.
        replaced_count: The number of items of earlier imports that it replaced.
        total_wins: For projections of every team, the sum to which they are scaled.
    """

    number: int | None
    items_by_year: Mapping[int, Sequence[Evidence]]
    replaced_count: int
    total_wins: float | None = None


def import_projections(
    database: Database,
    path: Path,
    date: dt.date,
    source: str | None,
    weight: float,
    imported_at: dt.datetime,
) -> EvidenceImport:
    """Import the win totals in `path`, for the first regular season that ends after `date`.

    Args:
        database: The database to write to.
        path: A file that `read_projections` accepts.
        date: The first date whose forecast uses the totals.
        source: The name by which pages cite them, or None for the file's name.
        weight: The fraction of the gap to the model's own projection to close on `date`.
        imported_at: The current time.

    Raises:
        BadInputError: An argument or the file is invalid.
        NotFoundError: The season's schedule is not stored.
    """
    if not 0 <= weight <= 1:
        raise BadInputError(f"--weight is {weight:g}; it must be from 0 to 1.")
    source, seasons = (
        _validate_source(source) or replace_unprintable(path.name),
        SeasonCache(database),
    )
    year = date.year + (date > _find_regular_season_end(seasons, date.year))
    if year not in seasons.list_years() or not seasons.get_season(year).has_schedule:
        raise NotFoundError(
            f"Totals dated {date} are for {year}, whose schedule is not stored in full. Get it "
            "with `pennant update` or `pennant import`, or give another --date."
        )
    snapshot = seasons.get_season(year).build_snapshot(date)
    items = [
        Evidence(EvidenceKind.PROJECTION, team_code, date, wins, source, weight=weight)
        for team_code, wins in sorted(read_projections(path, snapshot).items())
    ]
    description = f"{replace_unprintable(path.name)} ({source}, dated {date}, weight {weight:g})"
    result = _save_import(database, {year: items}, description, imported_at)
    is_complete = len(items) == len(snapshot.teams)
    return result._replace(total_wins=count_total_wins(snapshot) if is_complete else None)


def import_adjustments(
    database: Database, path: Path, today: dt.date, year: int | None, imported_at: dt.datetime
) -> EvidenceImport:
    """Import the adjustments in `path`, for each season that has games in their spans.

    One without an end applies only to the first season that ends on or after its start.
    `read_adjustments` describes `today`, `year` and the errors.
    """
    find_season_end = cache(partial(_find_season_end, SeasonCache(database)))

    def find_first_year(date: dt.date) -> int:
        return date.year + (date > find_season_end(date.year))

    items_by_year: dict[int, list[Evidence]] = {}
    for item in read_adjustments(
        path, lambda date: database.rules_provider(find_first_year(date)), today, year
    ):
        first_year = find_first_year(item.date)
        for season_year in range(first_year, max(first_year, (item.end or item.date).year) + 1):
            items_by_year.setdefault(season_year, []).append(item)
    return _save_import(database, items_by_year, replace_unprintable(path.name), imported_at)


def _save_import(
    database: Database,
    items_by_year: Mapping[int, Sequence[Evidence]],
    description: str,
    imported_at: dt.datetime,
) -> EvidenceImport:
    """Store `items_by_year` as one import, unless it would only replace equal evidence."""
    replaced_items, has_changes = set[Evidence](), False
    with database.write() as connection:
        for year, items in items_by_year.items():
            keys = {item.key for item in items}
            stored_items = [item for item in load_evidence(connection, year) if item.key in keys]
            has_changes |= Counter(stored_items) != Counter(items)
            replaced_items.update(stored_items)
        if not has_changes:
            return EvidenceImport(None, items_by_year, 0)
        number = create_import(connection, imported_at, description)
        for year, items in items_by_year.items():
            save_imported_evidence(connection, year, items, number)
    return EvidenceImport(number, items_by_year, len(replaced_items))


def _validate_source(source: str | None) -> str | None:
    """Return `source` as one printable line, after checking its length. None stays None."""
    if source is None:
        return None
    if not 0 < len(text := " ".join(source.split())) <= _MAX_SOURCE_LENGTH:
        raise BadInputError(
            f"--source is {quote_untrusted(source)}; it must have from 1 to {_MAX_SOURCE_LENGTH} "
            "characters."
        )
    return replace_unprintable(text)


def _find_regular_season_end(seasons: SeasonCache, year: int) -> dt.date:
    """Return the date of the last regular-season game of `year`, or an estimate of it."""
    if year in seasons.list_years() and (season := seasons.get_season(year)).has_schedule:
        return max(game.date for game in season.games if game.round is Round.REGULAR)
    return dt.date(year, *_DEFAULT_REGULAR_SEASON_END)


def _find_season_end(seasons: SeasonCache, year: int) -> dt.date:
    """Return the date of the last postseason game of `year`, or the latest that is plausible."""
    games = seasons.get_season(year).games if year in seasons.list_years() else ()
    if games and games[-1].round is Round.WORLD_SERIES:
        return games[-1].date
    return _find_regular_season_end(seasons, year) + _MAX_POSTSEASON_LENGTH
