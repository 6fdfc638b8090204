"""Tests for the offseason's roster fetch, from a mock feed to the pages and the API."""

import datetime as dt
import math
from contextlib import ExitStack
from statistics import mean

import pytest
import sqlalchemy as sa

from pennant.league.mlb import get_mlb_rules
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.store.tables import evidence, rosters
from tests.support.deployment import Deployment
from tests.support.espn_server import MockEspnServer
from tests.support.mock_rosters import AVERAGE_BATTING, STAR_BATTING, MockRosters
from tests.support.page_parser import fetch_page

SEASON = generate_synthetic_season(get_mlb_rules(2025), seed=1)  # It opens on March 30.
STAR_NAME = "Star <b>Batter</b>"


@pytest.fixture
def league(feed_server):
    feed_server.serve_season(SEASON)
    feed_server.rosters = MockRosters(2025)
    return feed_server.rosters


@pytest.fixture
def star_id(league):
    return league.add_player(STAR_NAME, "NYY", STAR_BATTING)


@pytest.fixture
def deploy(feed_server, league):
    with ExitStack() as stack:
        yield lambda database_url, **options: stack.enter_context(
            Deployment(database_url, feed_server, "2025-01-10 09:00", worker_count=1, **options)
        )


@pytest.fixture
def site(deploy, sqlite_url):
    return deploy(sqlite_url)


def update_strengths(site, date):
    """Run the update of `date`, and return each team's rating in wins per 162 games."""
    site.run_update_at(f"{date} 09:00")
    ratings = site.client.get("/api/v1/ratings/latest").json()
    assert ratings["date"] == date
    log_odds = {team["team"]: math.log(team["rating"]) for team in ratings["teams"]}
    return {code: 81 + 40.5 * (value - mean(log_odds.values())) for code, value in log_odds.items()}


def list_roster_requests(feed_server):
    return [path for path in feed_server.requests if "/roster" in path or "/people" in path]


def list_note_kinds(site):
    return [note["kind"] for note in site.fetch_latest_forecast()["notes"]]


def count_stored_rows(site):
    with site.database.read() as connection:
        return [
            connection.scalar(sa.select(sa.func.count()).select_from(table))
            for table in (rosters, evidence)
        ]


def test_signing_moves_the_odds_and_is_named(deploy, any_database_url, league, star_id):
    site = deploy(any_database_url, simulations=5000)
    before = update_strengths(site, "2025-01-10")
    league.move_player(star_id, "NYM")
    after = update_strengths(site, "2025-01-11")

    offseason = site.client.get("/api/v1/offseason").json()["teams"]
    winner, loser = offseason[0], offseason[-1]
    value = winner["moves"][0]["wins"]
    assert value > 3
    assert (winner["team"], winner["change"]) == ("NYM", value)
    assert (loser["team"], loser["change"]) == ("NYY", -value)
    expected = before | {"NYM": before["NYM"] + value, "NYY": before["NYY"] - value}
    assert after == pytest.approx(expected, abs=0.15)
    assert "no_rosters" not in list_note_kinds(site)

    moves = {team["team"]: team for team in site.client.get("/api/v1/moves").json()["teams"]}
    part = next(part for part in moves["NYM"]["parts"] if part["player_team"] == "NYM")
    assert (part["cause"], part["player"]) == ("transaction", STAR_NAME)
    assert part["change"] == pytest.approx(moves["NYM"]["change"], abs=0.02)

    team_page = fetch_page(site.client, "/teams/NYM")
    assert team_page.find_row(STAR_NAME) == [STAR_NAME, "Yankees", f"{value:.1f}"]
    assert f"from adding {STAR_NAME}" in team_page.text
    assert f"from losing {STAR_NAME}" in fetch_page(site.client, "/teams/NYY").text
    assert ["Mets", f"Added {STAR_NAME}", f"+{value:.1f}"] in fetch_page(site.client, "/").rows
    for url in ("/teams/NYM?date=2025-01-10", "/teams/NYM?model=classic", "/?date=2025-01-10"):
        assert STAR_NAME not in fetch_page(site.client, url).text


def test_roster_freeze_stores_nothing_and_takes_one_request_per_team(site, feed_server, star_id):
    before = update_strengths(site, "2025-01-10")
    row_counts = count_stored_rows(site)
    assert len(list_roster_requests(feed_server)) == 30 + 30 + 8  # 361 players, 50 per request
    feed_server.requests.clear()
    site.restart_workers()
    site.run_update_at("2025-01-10 15:00")
    assert list_roster_requests(feed_server) == []
    assert update_strengths(site, "2025-01-11") == before
    assert len(list_roster_requests(feed_server)) == 30
    assert count_stored_rows(site) == row_counts


def test_unsigned_player_counts_half_until_two_weeks_before_opening_day(site, league, star_id):
    league.move_player(star_id, None)  # before the first fetch
    in_january = update_strengths(site, "2025-01-10")
    row = fetch_page(site.client, "/teams/NYY").find_row(STAR_NAME)
    assert row[1] == "Unsigned"
    assert in_january["NYY"] - in_january["BOS"] == pytest.approx(float(row[2]) / 2, abs=0.15)
    assert update_strengths(site, "2025-03-15") == in_january
    assert update_strengths(site, "2025-03-16") == pytest.approx(
        dict.fromkeys(in_january, 81), abs=0.1
    )


def test_failed_request_keeps_the_last_roster(site, feed_server, league, star_id):
    before = update_strengths(site, "2025-01-10")
    league.add_player("Late Signing", "NYY", AVERAGE_BATTING)
    feed_server.unavailable_paths = {"/api/v1/people", league.get_roster_path("SEA")}
    league.rosters["BOS"] = []
    assert update_strengths(site, "2025-01-11") == before
    assert site.fetch_status_error() is None
    feed_server.unavailable_paths = set()
    assert update_strengths(site, "2025-01-12")["NYY"] > before["NYY"] + 0.5


def test_traded_player_is_not_counted_on_a_stale_roster(site, feed_server, league, star_id):
    before = update_strengths(site, "2025-01-10")
    league.move_player(star_id, "NYM")
    feed_server.unavailable_paths = {league.get_roster_path("NYY")}
    after = update_strengths(site, "2025-01-11")
    assert (after["NYM"], after["NYY"]) == pytest.approx((before["NYY"], before["NYM"]), abs=0.1)


def test_rosters_work_without_last_seasons(site, league, star_id):
    league.move_player(star_id, "NYM")
    league.last_season_rosters = None
    strengths = update_strengths(site, "2025-01-10")
    assert max(strengths, key=strengths.get) == "NYM"


def test_odds_without_rosters_have_a_note_through_april(site, feed_server):
    feed_server.rosters, feed_server.has_box_scores = None, False
    assert set(update_strengths(site, "2025-01-10").values()) == {81}
    assert len(list_roster_requests(feed_server)) == 3
    assert site.client.get("/api/v1/offseason").json()["teams"] == []
    assert "no_rosters" in list_note_kinds(site)
    feed_server.requests.clear()
    site.run_update_at("2025-04-30 09:00")
    assert "no_rosters" in list_note_kinds(site)
    site.run_update_at("2025-05-01 09:00")
    assert "no_rosters" not in list_note_kinds(site)
    assert list_roster_requests(feed_server) == []


def test_backup_feed_has_no_rosters(deploy, sqlite_url, feed_server):
    with MockEspnServer(feed_server) as backup_server:
        feed_server.unavailable_paths = {"/api/v1/schedule"}
        site = deploy(sqlite_url, backup_feed_url=backup_server.url)
        site.run_update_at("2025-01-10 09:00")
    assert list_roster_requests(feed_server) == []
    assert "ignore the winter" in fetch_page(site.client, "/").text


def test_update_of_an_earlier_date_fetches_no_rosters(site, feed_server):
    site.run_update(dt.date(2025, 1, 5))
    assert list_roster_requests(feed_server) == []


def test_fetch_starts_after_the_world_series(site, feed_server, league, star_id):
    feed_server.serve_recorded_2024()
    feed_server.has_box_scores = False
    site.run_update_at("2024-10-10 09:00")
    assert list_roster_requests(feed_server) == []
    league.move_player(star_id, "NYM")
    last_forecast = site.run_update_at("2024-11-20 09:00")
    assert (last_forecast["phase"], last_forecast["revision"]) == ("complete", 0)
    feed_server.rosters = None
    site.run_update_at("2025-01-10 09:00")
    winner = site.client.get("/api/v1/offseason").json()["teams"][0]
    assert (winner["team"], winner["changed_on"]) == ("NYM", "2024-11-20")
    assert "no_rosters" not in list_note_kinds(site)
