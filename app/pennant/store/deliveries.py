"""The outbox of notifications: a row for each logged event and receiver."""

import datetime as dt
from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa

from pennant.forecasting.clinching.retractions import ProvenStatus
from pennant.reports.events import Event, EventKind
from pennant.store.events import to_logged_event
from pennant.store.tables import deliveries, events


class Delivery(NamedTuple):
    """An event that a receiver has not yet acknowledged.

    Attributes:
        receiver_id: A hash of the receiver's URL, which is a secret and is never stored.
        sequence: The event's position in the log.
        attempt_count: The number of attempts that have ended.
        due_at: The earliest time of the next attempt.
    """

    receiver_id: str
    sequence: int
    attempt_count: int
    due_at: dt.datetime
    event: Event


def enqueue_deliveries(
    connection: sa.Connection, sequence: int, receiver_ids: Iterable[str], due_at: dt.datetime
) -> None:
    """Queue the event with the number `sequence` for each of `receiver_ids`."""
    for receiver_id in receiver_ids:
        row = {"receiver": receiver_id, "sequence": sequence, "attempts": 0, "due_at": due_at}
        connection.execute(deliveries.insert(), row)


def list_claim_receivers(connection: sa.Connection, season: int, claim: ProvenStatus) -> list[str]:
    """Return the receivers that were told, or are to be told, a status like `claim`.

    The stage is ignored, because a claim and its retraction may name different stages.
    """
    query = sa.select(deliveries.c.receiver).distinct().join_from(deliveries, events)
    query = query.filter_by(season=season, team=claim.team, status=claim.status.value)
    return [*connection.scalars(query.where(events.c.kind != EventKind.RETRACTED.value))]


def load_next_delivery(connection: sa.Connection, receiver_id: str) -> Delivery | None:
    """Return the oldest unsent delivery for `receiver_id`, due or not, or None if there is none."""
    query = (
        sa.select(events, deliveries.c.attempts, deliveries.c.due_at)
        .join_from(deliveries, events)
        .where(deliveries.c.receiver == receiver_id, deliveries.c.due_at.is_not(None))
    )
    row = connection.execute(query.order_by(events.c.sequence).limit(1)).mappings().first()
    if row is None:
        return None
    event = to_logged_event(row).event
    return Delivery(receiver_id, row["sequence"], row["attempts"], row["due_at"], event)


def reschedule_delivery(
    connection: sa.Connection, delivery: Delivery, due_at: dt.datetime | None, attempt_count: int
) -> None:
    """Set `due_at` and `attempt_count` of `delivery` unless it is sent. None marks it as sent."""
    update = deliveries.update().filter_by(
        receiver=delivery.receiver_id, sequence=delivery.sequence
    )
    connection.execute(
        update.where(deliveries.c.due_at.is_not(None)).values(attempts=attempt_count, due_at=due_at)
    )


def count_delayed_deliveries(connection: sa.Connection, receiver_ids: Iterable[str]) -> int:
    """Count the unsent deliveries of those `receiver_ids` for which an attempt has failed."""
    is_unsent = deliveries.c.due_at.is_not(None) & deliveries.c.receiver.in_(receiver_ids)
    failing_ids = sa.select(deliveries.c.receiver).where(is_unsent, deliveries.c.attempts > 0)
    query = sa.select(sa.func.count()).where(
        is_unsent, deliveries.c.receiver.in_(failing_ids.correlate(None))
    )
    return connection.scalar(query) or 0
