"""Storage of the numbered import history. Each import or removal can be undone."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from pennant.league.evidence import EvidenceKind
from pennant.store.tables import evidence, imports, statements


@dataclass(frozen=True)
class ImportRecord:
    """One import, download or removal.

    Attributes:
        description: The names of the files, or the ids of the removed games.
        changed_game_count: How many games it added, changed or dropped.
        years: The seasons to which it added a batch.
        evidence_kind: The kind of evidence that it added in place of games, or None.
        evidence_counts: How many items of evidence it added, by season.
    """

    number: int
    imported_at: dt.datetime | None
    description: str
    changed_game_count: int
    is_undone: bool
    years: tuple[int, ...]
    evidence_kind: EvidenceKind | None = None
    evidence_counts: Mapping[int, int] = frozendict()


def create_import(
    connection: sa.Connection, imported_at: dt.datetime | None, description: str
) -> int:
    """Insert an import with no changed games, and return its number."""
    number: int = (connection.scalar(sa.select(sa.func.max(imports.c.number))) or 0) + 1
    connection.execute(
        imports.insert(),
        {"number": number, "at": imported_at, "what": description, "changed": 0, "undone": False},
    )
    return number


def update_import(connection: sa.Connection, number: int, **column_values: int) -> None:
    """Update import `number`. The keywords are column names: `changed` or `undone`."""
    connection.execute(imports.update().filter_by(number=number).values(column_values))


def list_imports(connection: sa.Connection) -> list[ImportRecord]:
    """Return every import, including those undone, oldest first."""
    years_query = sa.select(statements.c.import_number, statements.c.season).distinct()
    years_by_number: dict[int, list[int]] = {}
    for number, year in connection.execute(years_query.order_by(statements.c.season)):
        years_by_number.setdefault(number, []).append(year)
    group_columns = evidence.c.import_number, evidence.c.kind, evidence.c.season
    counts_query = sa.select(*group_columns, sa.func.count()).group_by(*group_columns)
    kinds_by_number: dict[int, EvidenceKind] = {}
    counts_by_number: dict[int, dict[int, int]] = {}
    for number, kind, year, count in connection.execute(counts_query):
        kinds_by_number[number] = kind
        counts_by_number.setdefault(number, {})[year] = count
    rows = connection.execute(imports.select().order_by(imports.c.number)).mappings()
    return [
        ImportRecord(
            number=row["number"],
            imported_at=row["at"],
            description=row["what"],
            changed_game_count=row["changed"],
            is_undone=row["undone"],
            years=tuple(years_by_number.get(row["number"], ())),
            evidence_kind=kinds_by_number.get(row["number"]),
            evidence_counts=frozendict(counts_by_number.get(row["number"], {})),
        )
        for row in rows
    ]
