"""Storage of each custom model's state on each archived date: its version, or its failure."""

import datetime as dt
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import sqlalchemy as sa

from pennant.store.tables import editions, model_runs


@dataclass(frozen=True)
class ModelRun:
    """The last attempt to publish one custom model on one date.

    Attributes:
        version: The version of its documents in the date's newest revision, or None if it has none.
        failure: Why the attempt failed, in words that are safe to publish, or None.
    """

    date: dt.date
    model: str
    version: int | None
    failure: str | None
    ran_at: dt.datetime


def load_model_runs(connection: sa.Connection, date: dt.date) -> dict[str, ModelRun]:
    """Return the runs of `date`, by model name."""
    rows = connection.execute(model_runs.select().filter_by(date=date)).mappings()
    return {row["model"]: _from_row(row) for row in rows}


def save_model_runs(connection: sa.Connection, date: dt.date, runs: Iterable[ModelRun]) -> None:
    """Replace the runs of `date` with `runs`."""
    connection.execute(model_runs.delete().filter_by(date=date))
    if rows := [_to_row(run) for run in runs]:
        connection.execute(model_runs.insert(), rows)


def list_last_failures(connection: sa.Connection) -> list[tuple[ModelRun, int]]:
    """Return each failing model's failure with the latest date, and its count of failed dates."""
    totals = (
        sa.select(
            model_runs.c.model,
            sa.func.max(model_runs.c.date).label("last_date"),
            sa.func.count().label("date_count"),
        )
        .where(model_runs.c.failure.is_not(None))
        .group_by(model_runs.c.model)
        .subquery()
    )
    query = sa.select(model_runs, totals.c.date_count).join(
        totals, (model_runs.c.model == totals.c.model) & (model_runs.c.date == totals.c.last_date)
    )
    rows = connection.execute(query.order_by(model_runs.c.model)).mappings()
    return [(_from_row(row), row["date_count"]) for row in rows]


def clear_failures(connection: sa.Connection, models: Collection[str]) -> None:
    """Forget every failure of `models`."""
    connection.execute(
        model_runs.update().where(model_runs.c.model.in_(models)).values(failure=None)
    )


def list_pending_model_dates(
    connection: sa.Connection, model: str, version: int, retry_before: dt.datetime
) -> list[dt.date]:
    """Return the archived dates that lack `version` of `model`, or on which it failed.

    A date on which it failed at `retry_before` or later is omitted.
    """
    has_failed = model_runs.c.failure.is_not(None)
    settled_dates = sa.select(model_runs.c.date).where(
        model_runs.c.model == model,
        (~has_failed & (model_runs.c.version == version))
        | (has_failed & (model_runs.c.ran_at >= retry_before)),
    )
    query = sa.select(editions.c.date).where(editions.c.date.not_in(settled_dates))
    return list(connection.scalars(query.distinct()))


def _to_row(run: ModelRun) -> dict[str, object]:
    return {
        "date": run.date,
        "model": run.model,
        "version": run.version,
        "failure": run.failure,
        "ran_at": run.ran_at,
    }


def _from_row(row: sa.RowMapping) -> ModelRun:
    return ModelRun(row["date"], row["model"], row["version"], row["failure"], row["ran_at"])
