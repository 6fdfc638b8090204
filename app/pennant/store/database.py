"""The database handle, with its transactions and cross-process locks."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from typing import NamedTuple, Self

import sqlalchemy as sa

from pennant.errors import PennantError
from pennant.league.mlb import get_mlb_rules
from pennant.league.rules import RulesProvider
from pennant.model.ratings.registry import BUILT_IN_MODELS, ModelRegistry
from pennant.store import engines, schema_upgrade
from pennant.store.batches import BatchLog
from pennant.store.read_transaction import ReadTransaction, active_read_transaction
from pennant.store.tables import state

_BATCH_LOG_CACHE_SIZE = 2
# Restoring a backup resets the data version. With random increments, later writes do not repeat a
# version under which a running process has cached other data.
_MAX_VERSION_INCREMENT = 2**30


class DatabaseError(PennantError):
    """The database was unreachable, or rejected a SQL statement."""

    public_message = "The database is not answering. Try again soon."


class ChangeCounters(NamedTuple):
    """Counters that caches poll to detect changes made by any process.

    Attributes:
        data_version: Increased by each write that invalidates caches, but not by a scoreboard.
        poll_count: Live scoreboards saved.
    """

    data_version: int
    poll_count: int


class Database:
    """An open database. Opening it applies any pending schema migrations.

    Attributes:
        rules_provider: Returns the rules of each stored season.
        models: The models that this process can run on the stored games.
        is_demo: Whether the games are synthetic.
        get_batch_log: Returns this process's cached `BatchLog` for a year.
        location: The SQLite path or the Postgres URL, without any password.
    """

    def __init__(
        self,
        url: str,
        *,
        rules_provider: RulesProvider = get_mlb_rules,
        models: ModelRegistry = BUILT_IN_MODELS,
        is_demo: bool = False,
    ) -> None:
        self.rules_provider, self.models, self.is_demo = rules_provider, models, is_demo
        # Batches are immutable, so a writer reads only those that this process has not cached.
        self.get_batch_log = lru_cache(_BATCH_LOG_CACHE_SIZE)(BatchLog)
        self._engine = engines.create_engine(url)
        self.location = engines.format_location(self._engine)
        with self.lock("schema", wait=True), self._engine.begin() as connection:
            engines.begin_migration(connection)
            schema_upgrade.upgrade_schema(connection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.dispose()

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """Yield a read connection, which never commits and never blocks on a writer.

        If a `ReadTransaction` of this database is active, the connection is that transaction's.
        """
        transaction = active_read_transaction.get()
        with self._translate_errors():
            if transaction and transaction.engine is self._engine:
                yield transaction.connect()
            else:
                with self._engine.connect() as connection:
                    yield connection

    def create_read_transaction(self) -> ReadTransaction:
        """Return a transaction for calls of `read` to share. It does no I/O until the first."""
        return ReadTransaction(self._engine)

    @contextmanager
    def share_read_transaction(self) -> Iterator[None]:
        """Make every call of `read` within the block see the same state of the database."""
        with closing(self.create_read_transaction()) as transaction, transaction.activate():
            yield

    @contextmanager
    def write(self, *, invalidate_caches: bool = True) -> Iterator[sa.Connection]:
        """Yield a connection in a write transaction, which commits unless the block raises.

        Writers are serialized across processes. `load_version` increases unless `invalidate_caches`
        is false.
        """
        increment = 1 + secrets.randbelow(_MAX_VERSION_INCREMENT) if invalidate_caches else 0
        with self._translate_errors(), self._engine.begin() as connection:
            connection.execute(state.update().values(writes=state.c.writes + increment))
            yield connection

    @contextmanager
    def lock(self, name: str, *, wait: bool) -> Iterator[bool]:
        """Hold the cross-process lock `name`, and yield whether it was acquired.

        If another holder has it, block when `wait` is true, and otherwise yield False.
        """
        with (
            self._translate_errors(),
            engines.hold_lock(self._engine, name, wait=wait) as is_acquired,
        ):
            yield is_acquired

    def load_version(self) -> int:
        """Return the data version, a cache key that a write by any process increases."""
        return self.load_change_counters().data_version

    def load_change_counters(self) -> ChangeCounters:
        """Return the current data version and poll count."""
        with self.read() as connection:
            return ChangeCounters(
                *connection.execute(sa.select(state.c.writes, state.c.ticks)).one()
            )

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        """Convert driver exceptions into a one-line `DatabaseError`."""
        try:
            yield
        except (
            sa.exc.DBAPIError,
            sa.exc.TimeoutError,
            sa.exc.PendingRollbackError,
            sqlite3.Error,
        ) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise DatabaseError(f"The database at {self.location} failed: {cause}") from None
