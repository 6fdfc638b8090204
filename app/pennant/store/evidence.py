"""Storage of each season's evidence, from imports and from automatic sources."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from pennant.league.evidence import Evidence
from pennant.store.tables import evidence, imports, seasons, state


def load_evidence(connection: sa.Connection, year: int) -> list[Evidence]:
    """Return the evidence of season `year`, in the order it was stored.

    It excludes undone imports, and each item for whose `key` a later import has another.
    """
    query = (
        sa.select(evidence)
        .outerjoin(imports)
        .where(evidence.c.season == year, imports.c.undone.is_not(True))
        .order_by(evidence.c.id)
    )
    entries = [(row.import_number, _from_row(row)) for row in connection.execute(query)]
    last_import_numbers = {item.key: import_number for import_number, item in entries}
    return [item for number, item in entries if number == last_import_numbers[item.key]]


def save_imported_evidence(
    connection: sa.Connection, year: int, items: Sequence[Evidence], import_number: int
) -> None:
    """Add `items`, which is not empty, to season `year` as part of import `import_number`."""
    _insert_rows(connection, year, items, import_number)


def save_automatic_evidence(
    connection: sa.Connection, year: int, items: Iterable[Evidence]
) -> bool:
    """Add `items` to season `year`, whose games need not be stored yet. They cannot be undone.

    An item replaces any stored one with the same `key`. Returns whether anything changed.
    """
    query = evidence.select().filter_by(season=year, import_number=None)
    ids_by_item = {_from_row(row): row.id for row in connection.execute(query)}
    new_items = {item.key: item for item in items if item not in ids_by_item}
    if new_items:
        replaced_ids = [row_id for item, row_id in ids_by_item.items() if item.key in new_items]
        connection.execute(evidence.delete().where(evidence.c.id.in_(replaced_ids)))
        _insert_rows(connection, year, new_items.values(), None)
    return bool(new_items)


def advance_season_version(connection: sa.Connection, year: int) -> None:
    """Invalidate every cached copy of season `year`, after a change to its evidence."""
    data_version = sa.select(state.c.writes).scalar_subquery()
    connection.execute(seasons.update().filter_by(year=year).values(version=data_version))


def _insert_rows(
    connection: sa.Connection, year: int, items: Iterable[Evidence], import_number: int | None
) -> None:
    first_id = (connection.scalar(sa.select(sa.func.max(evidence.c.id))) or 0) + 1
    rows = [
        {
            "id": row_id,
            "season": year,
            "import_number": import_number,
            "kind": item.kind,
            "team": item.team,
            "date": item.date,
            "wins": float(item.wins),
            "source": item.source,
            "label": item.label,
            "end_date": item.end,
            "weight": item.weight,
        }
        for row_id, item in enumerate(items, first_id)
    ]
    connection.execute(evidence.insert(), rows)
    advance_season_version(connection, year)


def _from_row(row: sa.Row[tuple[object, ...]]) -> Evidence:
    return Evidence(
        row.kind, row.team, row.date, row.wins, row.source, row.label, row.end_date, row.weight
    )
