"""Tests of `/api/v1/events` on the real end of 2024, which is stored but not archived."""

import pytest
from fastapi.testclient import TestClient

from pennant.clock import read_system_clock
from pennant.settings import Settings
from pennant.store.database import Database
from pennant.web.app import create_app
from tests.support.databases import store_seasons
from tests.support.page_parser import fetch_page
from tests.support.real_data import load_real_season

QUERY = "date=2024-10-30&model=coinflip"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with Database(f"sqlite:///{tmp_path_factory.mktemp('events')}/pennant.db") as database:
        store_seasons(database, load_real_season(2024, postseason=True))
        # `create_test_client` would skip most days of the history.
        settings = Settings(on_request_simulations=256)
        yield TestClient(create_app(settings, database, read_system_clock))


def fetch_events(client, query=""):
    return client.get(f"/api/v1/events?{QUERY}&{query}").raise_for_status().json()["events"]


@pytest.mark.parametrize(
    ("team", "expected_events"),
    [
        (
            "dodgers",
            [
                ("09-19", "clinched", "The Dodgers clinch a playoff spot."),
                ("09-26", "clinched", "The Dodgers clinch the NL West."),
                ("09-26", "clinched", "The Dodgers clinch a bye."),
                ("10-11", "advanced", "The Dodgers reach the NL Championship Series."),
                ("10-20", "advanced", "The Dodgers clinch the NL pennant."),
                ("10-30", "advanced", "The Dodgers won the 2024 World Series."),
            ],
        ),
        (
            "DET",
            [
                ("09-19", "eliminated", "The Tigers are out of the race for the AL Central."),
                ("09-27", "clinched", "The Tigers clinch a playoff spot."),
                ("10-02", "advanced", "The Tigers reach the AL Division Series."),
                ("10-12", "eliminated", "The Tigers are eliminated."),
            ],
        ),
    ],
)
def test_statuses_are_reported_on_their_real_dates(client, team, expected_events):
    assert [
        (event["date"][5:], event["kind"], event["text"])
        for event in fetch_events(client, f"team={team}")
        if event["kind"] != "odds_changed"
    ] == expected_events


def test_since_and_date_select_a_part_of_the_list(client):
    events = fetch_events(client)
    ids = [event["id"] for event in events]
    assert len(set(ids)) == len(ids)
    assert fetch_events(client, f"since={ids[20]}") == events[21:]
    assert fetch_events(client, f"since={ids[-1]}") == []
    earlier = client.get("/api/v1/events?date=2024-09-27&model=coinflip").json()["events"]
    assert earlier == [event for event in events if event["date"] <= "2024-09-27"]
    response = client.get(f"/api/v1/events?{QUERY}&since=2024-nothing")
    assert response.status_code == 404
    assert "no event has that id" in response.text


def test_page_prints_the_sentences_of_events_and_scenarios(client):
    query = "date=2024-09-26&model=coinflip"
    text = fetch_page(client, f"/?{query}").text
    scenarios = client.get(f"/api/v1/scenarios?{query}").json()["scenarios"]
    assert scenarios
    assert all(scenario["text"] and scenario["text"] in text for scenario in scenarios)
    assert "The Dodgers and Yankees clinch their divisions" in text.replace(
        "Yankees and Dodgers", "Dodgers and Yankees"
    )
