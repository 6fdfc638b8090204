"""Upgrading a database written by the first release."""

import datetime as dt
import json
import zlib

import pytest
import sqlalchemy as sa

from pennant.services.ingestion.imports import remove_games
from pennant.services.queries.archive_reader import ArchiveReader
from pennant.services.season_cache import SeasonCache
from pennant.store.database import Database
from tests.store.first_release import BATTING, DATABASE_PATH, DAY, STARTER
from tests.store.released_databases import (
    assert_only_model_versions_changed,
    extract_database,
    is_superset,
    reflect_tables,
)

_JSON_COLUMNS = ("away_batting", "home_batting", "away_starter", "home_starter")


@pytest.fixture
def released_sqlite_url(tmp_path):
    return extract_database(DATABASE_PATH, tmp_path)


def test_upgrade_keeps_games_and_documents(released_url, raw_rows):
    with Database(released_url) as database:
        games, archive = SeasonCache(database).get_season(DAY.year).games, ArchiveReader(database)
        assert len(games) == 24 * 81
        assert_only_model_versions_changed(database, archive.find_latest_publication(DAY))
        assert (games[0].home_batting, games[0].home_starter) == (BATTING, STARTER)
        assert [(day.date, day.last_revision) for day in archive.build_index().days] == [(DAY, 1)]
        loaders = {
            "forecast": lambda model, revision: archive.load_forecast(DAY, model, revision),
            "ratings": lambda model, revision: archive.load_ratings(DAY, model, revision),
            "standings": lambda _, revision: archive.load_standings(DAY, revision),
            "summary": lambda model, revision: (
                archive.load_history(DAY.year, model).days
                if revision
                else archive.load_on_time_summaries(1975, model)
            )[0],
        }
        assert len(raw_rows["documents"]) == 20
        for row in raw_rows["documents"]:
            document = loaders[row["kind"]](row["model"], row["revision"]).model_dump(mode="json")
            assert is_superset(document, json.loads(zlib.decompress(row["body"])))


def test_upgrade_keeps_every_game_field(released_url, raw_rows):
    with Database(released_url) as database:
        games = {game.id: game for game in SeasonCache(database).get_season(DAY.year).games}
    for row in raw_rows["games"]:
        game = games[row["id"]]
        json_values = {name: json.loads(row[name] or "null") for name in _JSON_COLUMNS}
        expected = {**row, "start": row["start"].replace(tzinfo=dt.UTC)}
        expected |= {
            name: json_value and tuple(json_value) for name, json_value in json_values.items()
        }
        assert {name: getattr(game, name) for name in row} == expected


def test_upgraded_prior_digest_matches_until_prior_changes(released_sqlite_url, raw_rows):
    """Copies 50 games to the previous year before the upgrade, so that there is a prior season."""
    with sa.create_engine(released_sqlite_url, poolclass=sa.NullPool).begin() as connection:
        tables = {table.name: table for table in reflect_tables(connection)}
        connection.execute(tables["seasons"].insert(), {"year": 1974, "version": 1})
        played_rows = [row for row in raw_rows["games"] if row["finished"]][:50]
        shifted_dates = [
            dict.fromkeys(("date", "finished"), row["date"].replace(year=1974))
            for row in played_rows
        ]
        prior_rows = [
            {**row, **date_columns, "season": 1974}
            for row, date_columns in zip(played_rows, shifted_dates, strict=True)
        ]
        connection.execute(tables["games"].insert(), prior_rows)
    with Database(released_sqlite_url) as database:
        seasons, publication = (
            SeasonCache(database),
            ArchiveReader(database).find_latest_publication(DAY),
        )
        assert seasons.build_publication_inputs(DAY).prior_digest == publication.prior_digest
        remove_games(database, [played_rows[0]["id"]], None, 1974)
        assert seasons.build_publication_inputs(DAY).prior_digest != publication.prior_digest
