"""Storage of what has been announced: the event log, and the statuses that currently stand."""

import datetime as dt
from collections.abc import Set
from typing import NamedTuple

import sqlalchemy as sa

from pennant.forecasting.clinching.retractions import ProvenStatus
from pennant.league.stages import ClinchStatus, Stage
from pennant.reports.events import Event, EventKind
from pennant.store.tables import announced_statuses, events


class LoggedEvent(NamedTuple):
    """An event as it was first recorded.

    Attributes:
        sequence: Its position in the log of all seasons, from 1.
        base_id: Its id without the suffix that distinguishes a repeated claim or retraction.
        status: The status that it claims or retracts, or None for a change in odds.
        is_history: Whether it may have happened before its date, because earlier days were not
            published as they came.
    """

    sequence: int
    base_id: str
    status: ClinchStatus | None
    is_history: bool
    event: Event


def append_event(
    connection: sa.Connection,
    season: int,
    event: Event,
    status: ClinchStatus | None,
    *,
    is_history: bool,
) -> int | None:
    """Log `event`, and return its sequence number, or None for a change in odds that is logged.

    A claim or retraction that was logged before gets the id suffix "-2", "-3" and so on.
    """
    earlier_count = connection.scalar(
        sa.select(sa.func.count()).select_from(events).filter_by(base_id=event.id)
    )
    if earlier_count and status is None:
        return None
    sequence: int = (connection.scalar(sa.select(sa.func.max(events.c.sequence))) or 0) + 1
    row = {
        "sequence": sequence,
        "season": season,
        "id": f"{event.id}-{earlier_count + 1}" if earlier_count else event.id,
        "base_id": event.id,
        "date": event.date,
        "team": event.team,
        "kind": event.kind.value,
        "stage": event.stage.value,
        "status": status and status.value,
        "text": event.text,
        "history": is_history and not earlier_count,
    }
    connection.execute(events.insert(), row)
    return sequence


def delete_events_after(connection: sa.Connection, date: dt.date) -> None:
    """Delete the events and announced statuses dated after `date`. None may have a delivery."""
    for table in (events, announced_statuses):
        connection.execute(table.delete().where(table.c.date > date))


def list_logged_events(connection: sa.Connection, season: int) -> list[LoggedEvent]:
    """Return the events of `season`, in the order in which they were logged."""
    query = events.select().filter_by(season=season).order_by(events.c.sequence)
    return [to_logged_event(row) for row in connection.execute(query).mappings()]


def list_logged_retractions(connection: sa.Connection, date: dt.date) -> list[ProvenStatus]:
    """Return the statuses whose retraction was logged on `date`."""
    query = sa.select(events.c.team, events.c.stage, events.c.status).filter_by(
        season=date.year, date=date, kind=EventKind.RETRACTED.value
    )
    return [_to_proven_status(*row) for row in connection.execute(query)]


def to_logged_event(row: sa.RowMapping) -> LoggedEvent:
    """Convert a row that has the columns of the `events` table."""
    event = Event(
        id=row["id"],
        date=row["date"],
        team=row["team"],
        kind=row["kind"],
        stage=row["stage"],
        text=row["text"],
    )
    status = ClinchStatus(row["status"]) if row["status"] else None
    return LoggedEvent(row["sequence"], row["base_id"], status, row["history"], event)


def load_announced_statuses(connection: sa.Connection, season: int) -> dict[ProvenStatus, dt.date]:
    """Return each published status of `season` that is not retracted, with its first date."""
    columns = announced_statuses.c["team", "stage", "status", "date"]
    rows = connection.execute(sa.select(*columns).filter_by(season=season))
    return {_to_proven_status(team, stage, status): date for team, stage, status, date in rows}


def save_announced_statuses(
    connection: sa.Connection, season: int, statuses: Set[ProvenStatus], date: dt.date
) -> None:
    """Replace the announced statuses of `season`. Those that are new are dated `date`."""
    first_dates = load_announced_statuses(connection, season)
    if first_dates.keys() == statuses:
        return
    connection.execute(announced_statuses.delete().filter_by(season=season))
    rows = [
        {
            "season": season,
            "team": proven.team,
            "stage": proven.stage.value,
            "status": proven.status.value,
            "date": first_dates.get(proven, date),
        }
        for proven in statuses
    ]
    if rows:
        connection.execute(announced_statuses.insert(), rows)


def _to_proven_status(team_code: str, stage: str, status: str) -> ProvenStatus:
    return ProvenStatus(team_code, Stage(stage), ClinchStatus(status))
