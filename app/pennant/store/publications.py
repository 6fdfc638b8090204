"""Storage of the archive: each day's publications and their documents."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import NamedTuple, Self

import sqlalchemy as sa

from pennant.reports.base import Report
from pennant.reports.conditional_counts import ConditionalCounts
from pennant.store.conditional_counts import encode_conditional_counts
from pennant.store.serialization import compress, decompress
from pennant.store.tables import documents, editions, model_runs, seasons


class DocumentKind(StrEnum):
    """The type of a document in a publication."""

    FORECAST = "forecast"
    RATINGS = "ratings"
    STANDINGS = "standings"
    SUMMARY = "summary"
    CONDITIONAL_COUNTS = "conditional_counts"  # only for the default model's large forecasts
    RULES = "rules"  # rules-file TOML; absent under the built-in rules


class WithheldContent(IntEnum):
    """What a publication omits due to missing or unconfirmed games. Higher values omit more."""

    NOTHING = 0
    SOME_CLINCH_STATUSES = 1
    ODDS = 2


@dataclass(frozen=True, kw_only=True)
class Publication:
    """The metadata of one revision of one archived day.

    Attributes:
        revision: 0 for the original, and one more for each later publication of a frozen day.
        digest: Hash of every input.
        results_digest: Hash that excludes inputs whose change does not invalidate the publication,
            such as the date of an unplayed game.
        prior_digest: Hash of the results of the prior seasons that the models used.
        simulation_count: Seasons simulated for each model.
        is_frozen: Whether it is immutable, so that a correction must add a revision.
        is_recomputed: Whether it was computed after its day had ended or been frozen. Adding late
            results to an unfrozen one does not count until a later game has begun.
        schedule_digest: Hash of the matchups that remained. Empty if an earlier release stored it.
        proof_digest: Hash of the inputs from which its clinch statuses were last proven. It is
            updated, even if `is_frozen`, when other inputs prove the same statuses.
        is_awaiting_results: Whether it lacks the result of a game that was due on `date`. Such a
            publication is replaced instead of frozen.
        evidence_digest: Hash of the evidence that it used. Empty if there was none.
    """

    date: dt.date
    revision: int
    season: int
    digest: str
    results_digest: str
    prior_digest: str
    withheld_content: int  # a `WithheldContent` value
    simulation_count: int
    is_frozen: bool
    is_recomputed: bool
    computed_at: dt.datetime
    schedule_digest: str = ""
    proof_digest: str = ""
    is_awaiting_results: bool = False
    evidence_digest: str = ""

    @property
    def has_games_in_doubt(self) -> bool:
        """Whether it may hold back a clinch or elimination that the stored results give."""
        return self.withheld_content == WithheldContent.SOME_CLINCH_STATUSES


class StoredDocument(NamedTuple):
    """One archived document. `body` is compressed JSON, except for the rules and the counts."""

    kind: DocumentKind
    model: str
    body: bytes

    @classmethod
    def from_content(cls, kind: DocumentKind, model: str, content: Report | str) -> Self:
        """Serialize and compress `content`. `model` is empty if it applies to all models."""
        if isinstance(content, ConditionalCounts):
            return cls(kind, model, compress(encode_conditional_counts(content)))
        text = content if isinstance(content, str) else content.model_dump_json()
        return cls(kind, model, compress(text.encode()))


def save_publication(
    connection: sa.Connection, publication: Publication, stored_documents: Iterable[StoredDocument]
) -> None:
    """Insert `publication` and its documents, replacing any unfrozen one with the same key."""
    key = {"date": publication.date, "revision": publication.revision}
    connection.execute(documents.delete().filter_by(**key))
    connection.execute(editions.delete().filter_by(**key, frozen=False))
    connection.execute(editions.insert(), _to_row(publication))
    _insert_documents(connection, publication, stored_documents)


def save_documents(
    connection: sa.Connection, publication: Publication, stored_documents: Sequence[StoredDocument]
) -> None:
    """Add `stored_documents` to the stored `publication`, replacing any of the same models."""
    models = {document.model for document in stored_documents}
    delete = documents.delete().filter_by(date=publication.date, revision=publication.revision)
    connection.execute(delete.where(documents.c.model.in_(models)))
    _insert_documents(connection, publication, stored_documents)


def _insert_documents(
    connection: sa.Connection, publication: Publication, stored_documents: Iterable[StoredDocument]
) -> None:
    key = {"date": publication.date, "revision": publication.revision}
    rows = [
        key | {"kind": document.kind, "model": document.model, "body": document.body}
        for document in stored_documents
    ]
    if rows:
        connection.execute(documents.insert(), rows)


def freeze_publications_through(connection: sa.Connection, date: dt.date) -> None:
    """Freeze every publication dated on or before `date`, except those awaiting results."""
    update = editions.update().where(
        editions.c.date <= date, ~editions.c.frozen, ~editions.c.awaiting_results
    )
    connection.execute(update.values(frozen=True))


def save_proof_digest(connection: sa.Connection, publication: Publication, digest: str) -> None:
    """Record that the inputs with the proof digest `digest` prove `publication`'s statuses."""
    update = editions.update().filter_by(
        date=publication.date, revision=publication.revision, digest=publication.digest
    )
    connection.execute(update.values(proof_digest=digest))


class SeasonArchiveState(NamedTuple):
    """What changes whenever a season is published, and the last digest saved for its archive."""

    publication_count: int
    last_computed_at: dt.datetime
    archive_digest: str | None


def load_archive_states(connection: sa.Connection) -> dict[int, SeasonArchiveState]:
    """Return the state of each season that has a publication, by year."""
    query = sa.select(
        seasons.c.year,
        sa.func.count(),
        sa.func.max(editions.c.computed_at),
        seasons.c.archive_digest,
    )
    rows = connection.execute(query.join_from(seasons, editions).group_by(seasons.c.year))
    return {row.year: SeasonArchiveState(*row[1:]) for row in rows}


def save_archive_digest(connection: sa.Connection, year: int, digest: str) -> None:
    """Record that the publications of `year` are up to date in the state that `digest` hashes."""
    connection.execute(seasons.update().filter_by(year=year).values(archive_digest=digest))


def delete_publications_after(
    connection: sa.Connection, date: dt.date, *, keep_published: bool
) -> None:
    """Delete every publication dated after `date`, with its documents.

    If `keep_published` is true, keep each day that has a frozen publication that was not
    recomputed.
    """
    is_published_on_time = editions.c.frozen & ~editions.c.recomputed
    retained_dates = sa.select(editions.c.date).where(
        is_published_on_time if keep_published else sa.false()
    )
    for table in (model_runs, documents, editions):
        connection.execute(
            table.delete().where(table.c.date > date, table.c.date.not_in(retained_dates))
        )


def list_season_publications(connection: sa.Connection, year: int) -> list[Publication]:
    """Return the publications of season `year`, ordered by date and revision."""
    query = editions.select().filter_by(season=year).where(_HAS_GAMES)
    rows = connection.execute(query.order_by(editions.c.date, editions.c.revision)).mappings()
    return [_from_row(row) for row in rows]


def load_latest_publication(
    connection: sa.Connection, date: dt.date | None = None
) -> Publication | None:
    """Return the last revision of `date` (default: the latest day), or None if there is none."""
    query = editions.select().where(editions.c.date == (date or _LATEST_DATE), _HAS_GAMES)
    row = connection.execute(query.order_by(editions.c.revision.desc())).mappings().first()
    return _from_row(row) if row else None


def load_last_publication_of_season(connection: sa.Connection, year: int) -> Publication | None:
    """Return the last revision of the last archived date of `year`, or None if there is none."""
    query = editions.select().filter_by(season=year)
    query = query.order_by(editions.c.date.desc(), editions.c.revision.desc()).limit(1)
    row = connection.execute(query).mappings().first()
    return _from_row(row) if row else None


def list_date_publications(connection: sa.Connection, date: dt.date | None) -> list[Publication]:
    """Return the publications of `date` (None for the latest day), ordered by revision."""
    query = editions.select().where(editions.c.date == (date or _LATEST_DATE), _HAS_GAMES)
    rows = connection.execute(query.order_by(editions.c.revision)).mappings()
    return [_from_row(row) for row in rows]


def find_replaced_date(connection: sa.Connection, date: dt.date) -> dt.date | None:
    """Return the last earlier date that was in the archive when `date` was added to it, or None."""
    added_at = sa.select(editions.c.computed_at).filter_by(date=date, revision=0).correlate(None)
    query = sa.select(editions.c.date).where(
        editions.c.date.between(dt.date(date.year, 1, 1), date - dt.timedelta(days=1)),
        editions.c.computed_at < added_at.scalar_subquery(),
    )
    replaced_date: dt.date | None = connection.scalar(
        query.order_by(editions.c.date.desc()).limit(1)
    )
    return replaced_date


def list_archived_date_ranges(connection: sa.Connection) -> list[tuple[int, dt.date, dt.date]]:
    """Return `(year, first_date, last_date)` for each archived season, ordered by year."""
    first_date, last_date = (
        sa.select(aggregate(editions.c.date))
        .where(editions.c.season == seasons.c.year)
        .scalar_subquery()
        for aggregate in (sa.func.min, sa.func.max)
    )
    rows = connection.execute(
        sa.select(seasons.c.year, first_date, last_date)
        .where(seasons.c.size > 0)
        .order_by(seasons.c.year)
    )
    return [(year, first_date, last_date) for year, first_date, last_date in rows if first_date]


def list_years_published_on_time(connection: sa.Connection) -> list[int]:
    """Return the sorted years that have a publication made on its own day, not recomputed later."""
    query = sa.select(editions.c.season).where(~editions.c.recomputed, _HAS_GAMES).distinct()
    return sorted(connection.scalars(query))


def load_document(
    connection: sa.Connection, kind: DocumentKind, model: str | None, date: dt.date, revision: int
) -> bytes | None:
    """Return the decompressed body of an archived document, or None if there is none.

    `model` None selects any one model's document.
    """
    query = sa.select(documents.c.body).filter_by(kind=kind.value, date=date, revision=revision)
    if model is not None:
        query = query.filter_by(model=model)
    body = connection.scalar(query.order_by(documents.c.model).limit(1))
    return decompress(body) if body else None


def list_archived_models(connection: sa.Connection, year: int) -> list[str]:
    """Return the names of the models that have a forecast of `year`, in alphabetical order."""
    query = sa.select(documents.c.model).filter_by(kind=DocumentKind.FORECAST.value)
    query = query.where(documents.c.date.between(dt.date(year, 1, 1), dt.date(year, 12, 31)))
    return sorted(connection.scalars(query.distinct()))


def find_last_model_date(connection: sa.Connection, model: str) -> dt.date | None:
    """Return the last date on which any revision has `model`, or None."""
    query = sa.select(sa.func.max(documents.c.date))
    last_date: dt.date | None = connection.scalar(
        query.filter_by(kind=DocumentKind.RATINGS.value, model=model)
    )
    return last_date


def load_documents(
    connection: sa.Connection, kind: DocumentKind, model: str, revisions: Mapping[dt.date, int]
) -> list[bytes]:
    """Return the body of each date's document in its entry of `revisions`, by date, if any."""
    if not revisions:
        return []
    query = _build_body_query(kind, model).add_columns(documents.c.date, documents.c.revision)
    query = query.where(documents.c.date.between(min(revisions), max(revisions)))
    rows = connection.execute(query.order_by(documents.c.date))
    return [decompress(body) for body, date, revision in rows if revisions.get(date) == revision]


def load_original_documents(
    connection: sa.Connection, kind: DocumentKind, model: str, year: int
) -> list[bytes]:
    """Return the bodies of `year`'s documents by date, each from the first revision that has it."""
    query = _build_body_query(kind, model).add_columns(documents.c.date)
    query = query.where(documents.c.date.between(dt.date(year, 1, 1), dt.date(year, 12, 31)))
    rows = connection.execute(query.order_by(documents.c.date, documents.c.revision.desc()))
    return [decompress(body) for body in {date: body for body, date in rows}.values()]


def _to_row(publication: Publication) -> dict[str, object]:
    return {
        "date": publication.date,
        "revision": publication.revision,
        "season": publication.season,
        "digest": publication.digest,
        "results_digest": publication.results_digest,
        "prior_digest": publication.prior_digest,
        "withheld": publication.withheld_content,
        "simulations": publication.simulation_count,
        "frozen": publication.is_frozen,
        "recomputed": publication.is_recomputed,
        "computed_at": publication.computed_at,
        "schedule_digest": publication.schedule_digest,
        "proof_digest": publication.proof_digest,
        "awaiting_results": publication.is_awaiting_results,
        "evidence_digest": publication.evidence_digest,
    }


def _from_row(row: sa.RowMapping) -> Publication:
    return Publication(
        date=row["date"],
        revision=row["revision"],
        season=row["season"],
        digest=row["digest"],
        results_digest=row["results_digest"],
        prior_digest=row["prior_digest"],
        withheld_content=row["withheld"],
        simulation_count=row["simulations"],
        is_frozen=row["frozen"],
        is_recomputed=row["recomputed"],
        computed_at=row["computed_at"],
        schedule_digest=row["schedule_digest"],
        proof_digest=row["proof_digest"],
        is_awaiting_results=row["awaiting_results"],
        evidence_digest=row["evidence_digest"],
    )


def _build_body_query(kind: DocumentKind, model: str) -> sa.Select[bytes]:
    return sa.select(documents.c.body).filter_by(kind=kind.value, model=model)


# If every game of a season is undone, its publications are hidden until it has games again. They
# are not deleted, because an original cannot be recreated.
_HAS_GAMES = editions.c.season.in_(
    sa.select(seasons.c.year).where(seasons.c.size > 0).correlate(None)
)
_LATEST_DATE = (
    sa.select(editions.c.date)
    .where(_HAS_GAMES)
    .order_by(editions.c.date.desc())
    .limit(1)
    .correlate(None)
    .scalar_subquery()
)
