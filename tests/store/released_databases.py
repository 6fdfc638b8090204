"""Loading a database that an earlier release wrote, without running that release's code."""

import gzip
from copy import replace

import sqlalchemy as sa

from pennant.forecasting.digest import compute_results_digest
from pennant.services.publishing.inputs import serialize_custom_rules
from pennant.services.season_cache import SeasonCache
from pennant.store import engines, schema_upgrade

RELEASED_MODEL_VERSIONS = {"calibrated": 1, "classic": 1, "coinflip": 1}


def extract_database(compressed_path, directory):
    """Decompress a SQLite database into `directory`, and return its URL."""
    path = directory / "released.db"
    path.write_bytes(gzip.decompress(compressed_path.read_bytes()))
    return f"sqlite:///{path}"


def load_raw_rows(url):
    """Return the rows of each table by table name, without migrating the database."""
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        return {
            table.name: connection.execute(table.select()).mappings().all()
            for table in reflect_tables(connection)
        }


def copy_to_postgres(raw_rows, postgres_url):
    """Create the schema revision of `raw_rows` in Postgres, insert them, and return the URL."""
    engine = engines.create_engine(postgres_url)
    with engine.begin() as connection:
        schema_upgrade.migrate_to_revision(
            connection, raw_rows["alembic_version"][0]["version_num"]
        )
        for table in reflect_tables(connection):
            connection.execute(table.delete())
            connection.execute(table.insert(), raw_rows[table.name])
    engine.dispose()
    return postgres_url


def reflect_tables(connection):
    """Return the database's tables in foreign key order."""
    metadata = sa.MetaData()
    metadata.reflect(connection)
    return metadata.sorted_tables


def assert_only_model_versions_changed(database, publication):
    """Assert that `publication` needs a revision, and would need none with the released models."""
    inputs = SeasonCache(database).build_publication_inputs(publication.date)
    assert inputs.should_replace(publication)
    assert publication.results_digest == compute_results_digest(
        inputs.season,
        inputs.date,
        inputs.prior_seasons,
        RELEASED_MODEL_VERSIONS,
        serialize_custom_rules(inputs.season.rules),
    )
    assert not inputs.should_replace(replace(publication, results_digest=inputs.results_digest))


def is_superset(actual, expected):
    """Return whether JSON value `actual` contains `expected`. A later release may add keys."""
    if isinstance(expected, dict):
        return all(key in actual and is_superset(actual[key], expected[key]) for key in expected)
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(map(is_superset, actual, expected, strict=True))
    return actual == expected
