"""Tests of content negotiation, download names and the note on stale odds."""

import csv
import datetime as dt

import pytest

from pennant.league.mlb import get_mlb_rules
from pennant.league.synthetic_season import generate_synthetic_season
from tests.support.databases import publish_days, store_seasons
from tests.support.site import create_test_client

DAY = dt.date(2024, 6, 10)


@pytest.fixture
def june_database(database):
    store_seasons(database, generate_synthetic_season(get_mlb_rules(2024), 1, played_through=DAY))
    return database


def fetch_csv_rows(client, url):
    return list(csv.DictReader(client.get(url, headers={"Accept": "text/csv"}).text.splitlines()))


# The cases share URLs and one response cache, so they also test its key.
@pytest.mark.parametrize(
    ("url", "accept", "expected_type"),
    [
        ("standings/latest", "text/csv", "text/csv"),
        ("standings/latest", "*/*", "application/json"),
        ("standings/latest", "Text/Markdown, */*", "text/markdown"),
        ("standings/latest", "text/csv;q=0.5, application/json", "application/json"),
        ("standings/latest", "text/csv;q=0", "application/json"),
        ("standings/latest", "text/html,application/xml;q=0.9,*/*;q=0.8", "application/json"),
        ("standings/latest?format=json", "text/csv", "application/json"),
        ("ratings/latest", "text/markdown", "application/json"),
        ("ratings/latest", "text/markdown, text/csv; q=0.2", "text/csv"),
        ("games?date=latest", "text/csv", "text/csv"),
    ],
)
def test_accept_header_selects_format(site_client, url, accept, expected_type):
    response = site_client.get(f"/api/v1/{url}", headers={"Accept": accept})
    assert response.headers["content-type"].startswith(expected_type)
    assert response.headers["vary"] == "Accept, Accept-Encoding"


def test_markdown_is_rejected_where_it_is_not_offered(site_client):
    response = site_client.get("/api/v1/ratings/latest?format=md")
    assert (response.status_code, "'json' or 'csv'" in response.json()["message"]) == (400, True)


@pytest.mark.parametrize(
    ("url", "expected_name"),
    [
        ("forecasts/latest", "forecasts-2025-08-28"),
        ("standings/2025-08-27", "standings-2025-08-27"),
        ("schedule", "schedule-2025-08-28"),
        ("teams/NYY/history", "teams-NYY-history-2025"),
        ("archive?table=days", "archive-2025-days"),
    ],
)
def test_download_name_has_date_or_season(site_client, url, expected_name):
    response = site_client.get(f"/api/v1/{url}", headers={"Accept": "text/csv"})
    assert response.headers["content-disposition"].endswith(f'"pennant-{expected_name}.csv"')


def test_archive_csv_lists_days_that_are_not_archived(june_database):
    rows = fetch_csv_rows(create_test_client(june_database), "/api/v1/archive")
    assert len(rows) > 60
    assert (rows[-1]["date"], rows[-1]["archived"]) == (str(DAY), "False")


def test_latest_documents_say_when_they_are_stale(june_database):
    publish_days(june_database, [DAY], simulations=100, on_time=True)
    next_morning = dt.datetime(2024, 6, 11, 12, tzinfo=dt.UTC)

    def has_stale_note(client, path):
        return any(note["kind"] == "stale" for note in client.get(path).json()["notes"])

    url = "/api/v1/forecasts/latest"
    assert not has_stale_note(create_test_client(june_database, next_morning), url)
    client = create_test_client(june_database, next_morning + dt.timedelta(days=3))
    assert has_stale_note(client, url)
    assert has_stale_note(client, "/api/v1/finals")
    assert not has_stale_note(client, f"/api/v1/forecasts/{DAY}")
    assert "out of date. No result is in" in fetch_csv_rows(client, url)[0]["note"]
    assert "out of date" in client.get(f"{url}?format=md").text
