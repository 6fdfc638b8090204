"""Database fixtures: `database` is a new SQLite database, and `any_database` adds Postgres.

`demo_database` is shared by all tests, which must not write to it.
"""

import datetime as dt
import os
import uuid
from contextlib import contextmanager

import psycopg
import pytest
import sqlalchemy as sa

from pennant.clock import get_day_end
from pennant.reconciliation.batches import BatchKind, SourceBatch
from pennant.services import demo
from pennant.services.ingestion.season_writer import SeasonWriter
from pennant.services.publishing.publisher import publish_day
from pennant.services.season_cache import SeasonCache
from pennant.store.database import Database


@contextmanager
def create_temporary_database(server_url=None):
    """Yield the URL of an empty database on `server_url`, by default PENNANT_TEST_POSTGRES."""
    server_url = server_url or os.environ.get("PENNANT_TEST_POSTGRES")
    if not server_url:
        pytest.skip("PENNANT_TEST_POSTGRES is not set")
    database_name = f"pennant_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as admin_connection:
        admin_connection.execute(f"CREATE DATABASE {database_name}")
    try:
        yield (
            sa.make_url(server_url)
            .set(database=database_name)
            .render_as_string(hide_password=False)
        )
    finally:
        with psycopg.connect(server_url, autocommit=True) as admin_connection:
            admin_connection.execute(f"DROP DATABASE {database_name} WITH (FORCE)")


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'pennant.db'}"


@pytest.fixture
def postgres_url():
    with create_temporary_database() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def any_database_url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def database(sqlite_url):
    with Database(sqlite_url) as database:
        yield database


@pytest.fixture
def any_database(any_database_url):
    with Database(any_database_url) as database:
        yield database


@pytest.fixture(scope="session")
def demo_database():
    """The demo database. Its preseason date, last nine days and one day per month are archived."""
    with demo.open_demo_database() as database:
        days = demo.populate_demo_database(database)
        for day in [*days[:9], *days[30:-1:30], days[-1]]:
            demo.publish_demo_day(database, day, 2_000)
        yield database


def publish_days(database, dates, simulations=2_000, on_time=False):
    """Publish `dates` from the stored seasons: 400 days late, or on each night if `on_time`."""
    season_cache = SeasonCache(database)
    for date in dates:
        now = (
            get_day_end(date) - dt.timedelta(hours=1)
            if on_time
            else get_day_end(date + dt.timedelta(400))
        )
        inputs = season_cache.build_publication_inputs(date, "calibrated")
        publish_day(database, inputs, simulations, now)


def store_seasons(database, *seasons):
    """Replace the stored games of each year with those of `seasons`, without merging."""
    with database.write() as connection:
        for season in seasons:
            writer = SeasonWriter(database, connection, season.year)
            old_games = tuple(game for batch in writer.batches for game in batch.games)
            batches = [
                SourceBatch(kind=BatchKind.REMOVAL, source="", received_at=None, games=old_games),
                SourceBatch(
                    kind=BatchKind.FILE, source="test", received_at=None, games=season.games
                ),
            ]
            writer.save_season(season, batches[not old_games :])
