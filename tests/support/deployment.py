"""A test deployment: two schedulers and a web app on one database, with a fake clock."""

import datetime as dt
import hashlib
import multiprocessing
import os
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from threading import Event
from unittest.mock import patch

import sqlalchemy as sa
from fastapi.testclient import TestClient

from pennant.clock import EASTERN, ONE_DAY, to_baseball_day
from pennant.league.mlb import get_mlb_rules
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.services.ingestion.fetcher import BoxScoreFetcher
from pennant.services.ingestion.imports import import_files
from pennant.services.queries.archive_reader import ArchiveReader
from pennant.services.scheduling.scheduler import Scheduler
from pennant.services.scheduling.scoreboard_poller import ScoreboardPoller
from pennant.services.scheduling.update import open_updater
from pennant.services.season_cache import SeasonCache
from pennant.settings import Settings
from pennant.sources.files.reader import GameFileLoader
from pennant.sources.http_client import HttpClient
from pennant.store.database import Database
from pennant.store.tables import documents, editions
from tests.support.feed_server import FeedFault
lazy from pennant.web.app import create_app  # A spawned worker does not need it.


def parse_eastern_time(text):
    """Parse `text` as an ISO time in the Eastern time zone, and return it in UTC."""
    return dt.datetime.fromisoformat(text).replace(tzinfo=EASTERN).astimezone(dt.UTC)


@contextmanager
def open_test_updater(settings, clock, rules_provider=get_mlb_rules):
    """Yield an updater that neither retries requests nor pauses between them."""
    with (
        Database(settings.database_url, rules_provider=rules_provider) as database,
        patch("pennant.services.ingestion.roster_fetcher.REQUEST_DELAY_SECONDS", 0),
        open_updater(settings, database, clock, partial(HttpClient, attempts=1)) as updater,
    ):
        updater.fetcher.box_score_fetcher = BoxScoreFetcher(database, clock, delay_seconds=0)
        yield updater


class Deployment(ExitStack):
    """Two schedulers, two scoreboard pollers and a web app that share a database and a mock feed.

    Times are passed as ISO strings in the Eastern time zone.

    Attributes:
        now: The fake clock's time.
        clock_skew: An offset added to `now` for the schedulers and pollers, but not the web app.
        client: A test client for the web app.
    """

    def __init__(
        self,
        database_url,
        feed,
        start_time,
        simulations=100,
        rules_provider=get_mlb_rules,
        worker_count=2,
        **url_settings,
    ):
        super().__init__()
        # On a busy machine, the cache would otherwise time out and serve a stale response.
        self.enter_context(
            patch.multiple(
                "pennant.web.middleware.response_cache",
                POLL_INTERVAL_SECONDS=0,
                POLL_TIMEOUT_SECONDS=60,
                REFRESH_TIMEOUT_SECONDS=60,
            )
        )
        self.now, self.feed = parse_eastern_time(start_time), feed
        self.clock_skew = dt.timedelta()
        feed.clock = lambda: self.now
        self.settings = Settings(
            database_url=database_url,
            **{"feed_url": feed.feed_url, "backup_feed_url": ""} | url_settings,
            retrosheet_url=feed.retrosheet_url,
            simulations=simulations,
            backfill_simulations=simulations,
            on_request_simulations=simulations,
        )
        self.database = self.enter_context(Database(database_url, rules_provider=rules_provider))
        self.archive, self.season_cache = ArchiveReader(self.database), SeasonCache(self.database)
        self.client = TestClient(create_app(self.settings, self.database, lambda: self.now))
        self._frozen_fingerprints = {}
        self._worker_count, self._worker_stack = worker_count, self.enter_context(ExitStack())
        self.restart_workers()

    def restart_workers(self):
        """Replace the schedulers and pollers with new ones, which share no memory with the old."""
        self._worker_stack.close()
        self._updaters = [
            self._worker_stack.enter_context(
                open_test_updater(
                    self.settings, lambda: self.now + self.clock_skew, self.database.rules_provider
                )
            )
            for _ in range(self._worker_count)
        ]
        self._schedulers = [Scheduler(updater, Event()) for updater in self._updaters]
        self._pollers = [
            ScoreboardPoller(
                updater.database, updater.clock, updater.fetcher.feeds, updater.seasons
            )
            for updater in self._updaters
        ]

    def run_schedulers(self, eastern_time=None):
        """Set the clock to `eastern_time` if given, and run both schedulers concurrently."""
        self.now = parse_eastern_time(eastern_time) if eastern_time else self.now
        # Only `TIMEOUT` faults get a short timeout, so that a busy machine fails no other request.
        timeout = 0.1 if self.feed.fault is FeedFault.TIMEOUT else 20
        for updater in self._updaters:
            for http_client in (
                updater.fetcher.retrosheet,
                *(feed.http_client for feed in updater.fetcher.feeds),
            ):
                http_client._timeout = timeout
        with ThreadPoolExecutor() as pool:
            list(pool.map(Scheduler.run_pending, self._schedulers))

    def poll_scoreboard(self, seconds=30):
        """Advance the clock by `seconds`, and run both scoreboard pollers once, concurrently."""
        self.now += dt.timedelta(seconds=seconds)
        with ThreadPoolExecutor() as pool:
            list(pool.map(ScoreboardPoller.poll_if_due, self._pollers))

    def run_update(self, date=None, **options):
        """Run the equivalent of `pennant update`."""
        self._updaters[0].run_update(date, **options)

    def fetch_current_season(self):
        """Fetch and store the current season's games, and publish nothing."""
        self._updaters[0].fetcher.fetch_current_season(to_baseball_day(self.now))

    def set_time(self, eastern_time):
        """Set the clock to `eastern_time`."""
        self.now = parse_eastern_time(eastern_time)

    def run_update_at(self, eastern_time):
        """Fetch and publish at `eastern_time`, with no backfill; return the latest forecast."""
        self.set_time(eastern_time)
        self.run_update(to_baseball_day(self.now))
        return self.fetch_latest_forecast()

    def import_csv(self, text):
        """Run the equivalent of `pennant import` on a CSV file that contains `text`."""
        loader = GameFileLoader(self.database.rules_provider)
        loader.add_bytes("games.csv", text.encode())
        return import_files(self.database, loader.files, self.now)

    def run_until(self, end_time, step):
        """Run the schedulers every `step` until `end_time`, asserting that a forecast is served."""
        while self.now < parse_eastern_time(end_time):
            self.now = min(self.now + step, parse_eastern_time(end_time))
            self.run_schedulers()
            self.record_frozen_publications()
            assert self.client.get("/api/v1/forecasts/latest").status_code == 200

    def fetch_latest_forecast(self):
        """Return the JSON of `/api/v1/forecasts/latest`, without the note that it is stale."""
        forecast = self.client.get("/api/v1/forecasts/latest").raise_for_status().json()
        return forecast | {"notes": [note for note in forecast["notes"] if note["kind"] != "stale"]}

    def fetch_status_error(self):
        """Return the body of `/api/v1/status` if it reports a failure, or else None."""
        response = self.client.get("/api/v1/status")
        return None if response.is_success else response.text

    def kill_worker_in_transaction(self, eastern_time, sql_prefix):
        """Run a scheduler in a subprocess, and SIGKILL it before SQL with `sql_prefix`."""
        self.now = parse_eastern_time(eastern_time)
        arguments = (self.settings, self.now, sql_prefix)
        process = multiprocessing.get_context("spawn").Process(
            target=_run_scheduler_until_killed, args=arguments
        )
        process.start()
        process.join()
        assert process.exitcode == -signal.SIGKILL
        self.assert_no_partial_publications()

    def record_frozen_publications(self):
        """Record the fingerprint of each newly frozen publication, for `assert_archive_matches`."""
        with self.database.read() as connection:
            frozen_query = sa.select(editions.c.date, editions.c.revision).where(editions.c.frozen)
            for key in set(map(tuple, connection.execute(frozen_query))) - set(
                self._frozen_fingerprints
            ):
                self._frozen_fingerprints[key] = _compute_fingerprint(connection, *key)

    def assert_no_partial_publications(self):
        """Assert that every publication has all its documents, and that no revision is skipped."""
        with self.database.read() as connection:
            publication_counts, document_counts = (
                Counter(map(tuple, connection.execute(sa.select(table.c.date, table.c.revision))))
                for table in (editions, documents)
            )
        assert document_counts == dict.fromkeys(publication_counts, 1 + 3 * len(BUILT_IN_MODELS))
        assert all(
            (date, revision - 1) in publication_counts
            for date, revision in publication_counts
            if revision
        )

    def assert_archive_matches(self, expected_game_counts, disrupted_dates):
        """Assert that every day is archived with the expected games, and no frozen day has changed.

        Args:
            expected_game_counts: The number of games finished on each day.
            disrupted_dates: The days on which the original publication may be missing games.
        """
        self.assert_no_partial_publications()
        with self.database.read() as connection:
            assert self._frozen_fingerprints == {
                key: _compute_fingerprint(connection, *key) for key in self._frozen_fingerprints
            }
        date = min(expected_game_counts) - ONE_DAY
        last_date = max(expected_game_counts)
        played_count = 0
        days = {day.date: day for day in self.archive.build_index(date.year).days}
        assert max(days) == last_date
        while date <= last_date:
            played_count += expected_game_counts[date]
            assert (date, 0) in self._frozen_fingerprints
            assert (
                self.archive.load_standings(date, days[date].last_revision).games_played
                == played_count
            )
            if date not in disrupted_dates:
                original = self.archive.load_forecast(date, "calibrated", revision=0)
                assert (date, original.games_played, original.recomputed) == (
                    date,
                    played_count,
                    False,
                )
            date += ONE_DAY


def _compute_fingerprint(connection, date, revision):
    # `proof_digest` records the last verification, and is not part of what was published.
    columns = (column for column in editions.c if column is not editions.c.proof_digest)
    publication = connection.execute(
        sa.select(*columns).filter_by(date=date, revision=revision)
    ).one()
    bodies = sa.select(documents.c.body).filter_by(date=date, revision=revision)
    return publication, hashlib.sha256(b"".join(sorted(connection.scalars(bodies)))).digest()


def _run_scheduler_until_killed(settings, now, sql_prefix):
    @sa.event.listens_for(sa.Engine, "before_cursor_execute")
    def kill_on_matching_statement(_connection, _cursor, statement, *_):
        if statement.startswith(sql_prefix):
            os.kill(os.getpid(), signal.SIGKILL)

    with open_test_updater(settings, lambda: now) as updater:
        Scheduler(updater, Event()).run_pending()
