"""Reads and writes the run status, which is stored so that every process can report it."""

import datetime as dt
import re
from collections.abc import Iterator
from contextlib import contextmanager

from pennant.errors import ModelError, PennantError
from pennant.store.database import Database, DatabaseError
from pennant.store.model_runs import clear_failures, list_last_failures
from pennant.store.run_status import RunStatus, load_run_status, save_run_status

# How often a running scheduler records a heartbeat.
HEARTBEAT_INTERVAL = dt.timedelta(minutes=1)

_MAX_MESSAGE_LENGTH = 500


def read_run_status(database: Database) -> RunStatus:
    """Load the run status in its own transaction."""
    with database.read() as connection:
        return load_run_status(connection)


def update_run_status(database: Database, **fields: dt.datetime | str | None) -> None:
    """Set the given `fields` of the stored `RunStatus`."""
    with database.write() as connection:
        save_run_status(connection, **fields)


def record_heartbeat(database: Database, scheduler_at: dt.datetime | None) -> None:
    """Store the scheduler's heartbeat time, or clear it if `scheduler_at` is None.

    No page shows it, so no cached response is invalidated.
    """
    with database.write(invalidate_caches=False) as connection:
        save_run_status(connection, scheduler_at=scheduler_at)


def clear_removed_model_failures(database: Database) -> None:
    """Forget the failures of custom models that are no longer in `database.models`."""
    with database.read() as connection:
        failed_models = {run.model for run, _ in list_last_failures(connection)}
    if removed_models := failed_models - database.models.keys():
        with database.write() as connection:
            clear_failures(connection, removed_models)


@contextmanager
def record_failure(
    database: Database, field_name: str, **extra_fields: dt.datetime
) -> Iterator[None]:
    """Store the message of any exception in the `RunStatus` field `field_name`, and re-raise it.

    `extra_fields` are set in the same write. A `DatabaseError` is re-raised without being stored.
    """
    try:
        yield
    except DatabaseError:
        raise
    except Exception as error:
        update_run_status(database, **{field_name: format_public_error(error)}, **extra_fields)
        raise


def format_public_error(error: Exception, source_name: str = "A source") -> str:
    """Return a message for `error` that is safe to show publicly.

    URLs are replaced with `source_name`. For anything but a `PennantError`, only the type is named.
    """
    if not isinstance(error, PennantError):
        return f"An unexpected {type(error).__name__}; the log has the details."
    message = error.public_message if isinstance(error, ModelError) else str(error)
    redacted_message = re.sub(r"https?://\S*[^\s:]", source_name, message)
    printable_message = "".join(filter(str.isprintable, redacted_message))
    return f"{printable_message[:_MAX_MESSAGE_LENGTH].rstrip('.')}."
