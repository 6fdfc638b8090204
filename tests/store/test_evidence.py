"""Storage of evidence from an automatic source, in new and released databases."""

import datetime as dt
from pathlib import Path

import pytest

from pennant.league.evidence import Evidence, EvidenceKind
from pennant.services.ingestion.imports import import_games
from pennant.services.season_cache import SeasonCache
from pennant.store.database import Database
from pennant.store.evidence import load_evidence, save_automatic_evidence
from tests.store.released_databases import extract_database
from tests.support.games import build_scheduled_game

SIGNING = Evidence(EvidenceKind.ROSTER, "NYM", dt.date(2023, 12, 8), 4.25, "Rosters", "Signed Ñ")


@pytest.fixture(params=["first_release", "second_release"])
def released_sqlite_url(request, tmp_path):
    return extract_database(Path(__file__).with_name(f"{request.param}.db.gz"), tmp_path)


def save_evidence(database, *items):
    with database.write() as connection:
        return save_automatic_evidence(connection, 2024, items)


def test_evidence_precedes_the_games_and_replaces_its_date(any_database):
    assert save_evidence(any_database, SIGNING)
    assert not save_evidence(any_database, SIGNING)
    import_games(any_database, [[build_scheduled_game("2024-04-01", "NYM", "ATL")]])
    seasons = SeasonCache(any_database)
    assert seasons.get_season(2024).evidence == (SIGNING,)
    replacement, later = SIGNING._replace(wins=2.0), SIGNING._replace(date=dt.date(2024, 1, 5))
    assert save_evidence(any_database, later, replacement)
    assert seasons.get_season(2024).evidence == (replacement, later)


def test_released_database_stores_evidence(released_url):
    injury = SIGNING._replace(kind=EvidenceKind.ADJUSTMENT, end=dt.date(2024, 5, 1), weight=0.8)
    with Database(released_url) as database:
        save_evidence(database, injury)
        with database.read() as connection:
            assert load_evidence(connection, 2024) == [injury]
