"""Keeps the forecast and the archive up to date in the background.

Any number of schedulers may share a database. A lock lets one work at a time, and the time of the
next fetch is stored in the database.
"""

import datetime as dt
import logging
from collections.abc import Iterator
from threading import Event

from pennant.clock import ONE_DAY
from pennant.errors import PennantError
from pennant.services.ingestion.fetch_policy import (
    compute_next_run_time,
    should_fetch_early,
    should_retry_fetch,
)
from pennant.services.publishing.publisher import freeze_publications
from pennant.services.run_status import HEARTBEAT_INTERVAL, read_run_status, record_heartbeat
from pennant.services.scheduling.update import Updater
from pennant.services.scoreboard import read_scoreboard
from pennant.store.database import DatabaseError

log = logging.getLogger(__name__)

POLL_INTERVAL_SECONDS = 10
FAILURE_BACKOFF = dt.timedelta(minutes=2)

# Yields after each step, so that the scheduler can stop or switch to more urgent work.
_StepIterator = Iterator[None]


class Scheduler:
    """Fetches, publishes and backfills whenever each is due, until `stop_event` is set."""

    def __init__(self, updater: Updater, stop_event: Event) -> None:
        self._updater, self._database, self._clock = updater, updater.database, updater.clock
        self._stop_event = stop_event
        self._started_at = updater.clock()
        self._failed_at = dt.datetime.min.replace(tzinfo=dt.UTC)
        self._last_input_key: object = None
        self._retry_count = 0  # Early retries since the last successful fetch.
        self._fetch_steps: _StepIterator = iter(())
        self._publish_steps: _StepIterator = iter(())

    def run(self) -> None:
        """Call `run_pending` every `POLL_INTERVAL_SECONDS` until the stop event is set."""
        while not self._stop_event.is_set():
            self.run_pending()
            self._stop_event.wait(POLL_INTERVAL_SECONDS)

    def run_pending(self) -> None:
        """Run all due work, unless another scheduler holds the lock.

        Exceptions are logged, not raised, and suspend work for `FAILURE_BACKOFF`.
        """
        if abs(self._clock() - self._failed_at) < FAILURE_BACKOFF:
            return
        try:
            with self._database.lock("scheduler", wait=False) as has_lock:
                has_work = has_lock
                while has_work and not self._stop_event.is_set():
                    self._send_heartbeat()
                    has_work = self._run_next_step()
        except Exception as error:
            log.error("The run failed: %s", error, exc_info=not isinstance(error, PennantError))
            self._failed_at = self._clock()
            if isinstance(error, DatabaseError):
                self._last_input_key = None

    def _send_heartbeat(self) -> None:
        """Record a heartbeat in the run status if one is due. Only the lock holder calls this."""
        now, last_heartbeat = self._clock(), read_run_status(self._database).scheduler_at
        if last_heartbeat is None or abs(now - last_heartbeat) >= HEARTBEAT_INTERVAL:
            record_heartbeat(self._database, now)

    def _run_next_step(self) -> bool:
        """Run the highest-priority pending step, and return whether there was one."""
        now, today = self._clock(), self._updater.get_today()
        freeze_publications(self._database, today - ONE_DAY)
        if self._is_fetch_due(now):
            self._fetch_steps = self._iter_fetch_steps(today)
        if _advance_steps(self._fetch_steps):
            return True
        if self._last_input_key != (input_key := self._build_input_key(today)):
            # Set first, so that a failure is retried after the next fetch, not at every poll.
            self._last_input_key = input_key
            self._publish_steps = self._iter_publish_steps(today)
        return _advance_steps(self._publish_steps)

    def _is_fetch_due(self, now: dt.datetime) -> bool:
        run_status = read_run_status(self._database)
        self._started_at = min(self._started_at, now)  # The clock may have been set back.
        if run_status.ran_at is None or not self._started_at <= run_status.ran_at <= now:
            return True
        scoreboard = read_scoreboard(self._database)
        if not run_status.fetch_failure:
            self._retry_count = 0
        if scoreboard and should_fetch_early(scoreboard, run_status.ran_at, now):
            return True
        if scoreboard and should_retry_fetch(scoreboard, run_status, self._retry_count, now):
            self._retry_count += 1
            return True
        return now >= (compute_next_run_time(run_status) or now)

    def _iter_fetch_steps(self, today: dt.date) -> _StepIterator:
        """Fetch the games in one step, then each batch of box scores in another."""
        outcome = self._updater.fetch_games(today)
        if outcome.error:
            log.error("The fetch failed: %s", outcome.error)
        if outcome.can_fetch_box_scores:
            yield
            while self._updater.fetcher.fetch_box_scores(today):
                yield

    def _iter_publish_steps(self, today: dt.date) -> _StepIterator:
        """Publish the latest date in one step, then each missing or outdated date in another."""
        updater = self._updater
        latest_date = updater.publish_and_freeze(today, fetched_today=updater.was_fetched_on(today))
        if latest_date:
            yield
            for date in updater.iter_pending_dates(latest_date):
                updater.publish_date(date)
                yield

    def _build_input_key(self, today: dt.date) -> object:
        """Return a value that changes with `today`, the stored games and each fetch attempt."""
        return today, self._updater.seasons.load_versions(), read_run_status(self._database).ran_at


def _advance_steps(steps: _StepIterator) -> bool:
    """Run the next of `steps`, and return whether there was one."""
    return any(True for _ in steps)
