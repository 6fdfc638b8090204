"""Tests for feed failover and for running without a feed. `tests.two_feeds` runs full seasons."""

import datetime as dt
from functools import partial

import pytest

from pennant.clock import to_baseball_day
from pennant.errors import PennantError
from pennant.forecasting.forecaster import Forecaster
from pennant.league.game_state import GameState
from pennant.league.games import Status
from pennant.league.mlb import get_mlb_rules
from pennant.league.scoreboard import ScoreboardEntry
from pennant.league.season import Season
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.services.ingestion.feeds import get_active_feed
from pennant.services.run_status import read_run_status
from pennant.services.scheduling.scoreboard_poller import fetch_scoreboard_entries
from pennant.services.scheduling.update import open_updater
from pennant.settings import Settings
from pennant.sources.espn import feed as espn_feed
from pennant.sources.http_client import HttpClient
from tests.support import mlb_responses
from tests.support.databases import store_seasons
from tests.support.deployment import Deployment, parse_eastern_time
from tests.support.espn_server import MockEspnServer
from tests.support.feed_server import FeedFault

SEASON = generate_synthetic_season(get_mlb_rules(2024), 1)
# Two days of fifteen games, from March 30.
SHORT_SEASON = Season(get_mlb_rules(2024), SEASON.games[:30])
MAY_1, MAY_2, JUNE_1, JULY_1 = (dt.date(2024, *day) for day in ((5, 1), (5, 2), (6, 1), (7, 1)))


@pytest.fixture
def backup_server(feed_server):
    with MockEspnServer(feed_server) as server:
        yield server


@pytest.fixture
def fetch_at(database, feed_server, backup_server):
    """A function that fetches at `time` from `source` ("MLB" or "ESPN") and returns the season."""
    settings = Settings(feed_url=feed_server.feed_url, backup_feed_url=backup_server.url)
    client_factory = partial(HttpClient, attempts=1)
    feed_server.clock = lambda: dt.datetime(2024, 1, 1, tzinfo=dt.UTC)
    with open_updater(settings, database, lambda: feed_server.clock(), client_factory) as updater:

        def fetch_from_source(time, source):
            feed_server.clock = lambda: parse_eastern_time(f"2024-{time}")
            feed_server.fault = FeedFault.REFUSED if source == "ESPN" else None
            backup_server.requests.clear()
            updater.fetcher.fetch_current_season(to_baseball_day(feed_server.clock()))
            assert read_run_status(database).source.startswith(source)
            return updater.seasons.get_season(2024)

        fetch_from_source.feeds = updater.fetcher.feeds
        yield fetch_from_source


def build_twice_postponed_rows():
    """Game 1 is postponed on May 1 and June 1, then opens a July 1 doubleheader with game 3."""
    build_row = partial(mlb_responses.build_schedule_row, away="BOS", home="NYY")
    return [
        build_row(1, MAY_1, status_code="D", officialDate=str(JULY_1)),
        build_row(2, MAY_2, score=(2, 0)),
        build_row(1, JUNE_1, status_code="D", officialDate=str(JULY_1)),
        build_row(1, JULY_1, score=(1, 0), doubleHeader="S"),
        build_row(3, JULY_1, score=(3, 0), doubleHeader="S", gameNumber=2),
    ]


@pytest.mark.parametrize(
    "sources", ["EEEE", "MEEE", "MEMM", "MMEM", "MMME", "EMME", "EEME", "EEEM", "EMEM"]
)
def test_game_id_is_stable_across_postponements_and_failovers(fetch_at, feed_server, sources):
    first, second, third, fourth = ("ESPN" if letter == "E" else "MLB" for letter in sources)
    build_row = partial(mlb_responses.build_schedule_row, away="BOS", home="NYY")
    feed_server.serve_rows(2024, [build_row(1, MAY_1), build_row(2, MAY_2), build_row(3, JULY_1)])
    ids = [game.id for game in fetch_at("04-30 12:00", first).games]
    once_postponed_rows = [
        build_row(1, MAY_1, status_code="D"),
        build_row(2, MAY_2, score=(2, 0)),
        build_row(1, JUNE_1),
        build_row(3, JULY_1),
    ]
    feed_server.serve_rows(2024, once_postponed_rows)
    assert [game.id for game in fetch_at("05-03 12:00", second).games] == [ids[1], ids[0], ids[2]]
    feed_server.serve_rows(2024, build_twice_postponed_rows())
    assert [game.id for game in fetch_at("06-02 12:00", third).games] == [ids[1], ids[0], ids[2]]
    season = fetch_at("07-02 12:00", fourth)
    assert {game.id: game.away_score for game in season.games} == dict(
        zip(ids, (1, 2, 3), strict=True)
    )
    assert not season.data_quality.unconfirmed_game_ids


def test_backup_requests_cover_full_season_once_per_day(fetch_at, feed_server, backup_server):
    def list_requested_dates(time, source="ESPN"):
        fetch_at(time, source)
        return [path.split("dates=2024")[1].split("&")[0] for path in backup_server.requests]

    feed_server.serve_season(SEASON)
    all_months = [f"{month:02}" for month in range(3, 12)]
    assert list_requested_dates("08-10 06:00") == all_months
    assert list_requested_dates("08-10 20:00") == ["0809", "0810", "0811"]
    assert list_requested_dates("08-11 06:00") == all_months
    assert list_requested_dates("08-11 19:00", "MLB") == []


def test_truncated_month_is_refetched_by_day(fetch_at, feed_server, backup_server, monkeypatch):
    monkeypatch.setattr(espn_feed, "_MAX_EVENTS_PER_REQUEST", 20)
    feed_server.serve_season(SHORT_SEASON)
    assert len(fetch_at("03-01 12:00", "ESPN").games) == 30


@pytest.mark.parametrize("source", ["MLB", "ESPN"])
def test_scoreboard_entries_use_stored_game_ids(fetch_at, feed_server, database, source):
    linescore = {"currentInning": 5, "inningState": "Top", "teams": {"away": {"runs": 1}}}
    feed_server.serve_rows(
        2024,
        [mlb_responses.build_schedule_row(7, MAY_1, "BOS", "NYY", (4, 2), linescore=linescore)],
    )
    fetch_at("05-01 12:00", "MLB")
    season = fetch_at("05-01 20:00", source)
    lines = fetch_scoreboard_entries(get_active_feed(database, fetch_at.feeds), season, MAY_1)
    assert lines == {"7": ScoreboardEntry(Status.LIVE, GameState(inning=5, away_score=1))}


def test_backup_is_used_until_primary_feed_recovers(sqlite_url, feed_server, backup_server):
    feed_server.serve_season(SHORT_SEASON)
    feed_server.fault = FeedFault.REFUSED
    with Deployment(
        sqlite_url, feed_server, "2024-03-30 23:00", backup_feed_url=backup_server.url
    ) as deployment:
        deployment.run_schedulers()
        status = deployment.client.get("/api/v1/status").json()
        assert (status["ok"], status["source"]) == (True, "ESPN")
        assert "MLB Stats API answered 406" in status["passed_over"]
        assert "come from ESPN" in deployment.client.get("/").text
        results = deployment.season_cache.get_season(2024).results
        assert [g.home_batting for g in results] == [
            mlb_responses.build_synthetic_batting(g.home_score) for g in results
        ]
        assert all(
            game.home_starter for game in deployment.season_cache.get_season(2024).games[15:30]
        )

        feed_server.fault = None
        deployment.run_schedulers("2024-03-31 06:00")
        assert deployment.client.get("/api/v1/status").json()["source"] == "MLB Stats API"
        assert "ESPN" not in deployment.client.get("/standings").text


@pytest.mark.parametrize("path", ["/", "/standings", "/teams/NYY", "/archive"])
def test_empty_site_shows_failures_and_next_retry_time(
    sqlite_url, feed_server, backup_server, path
):
    feed_server.fault, backup_server.forced_status = FeedFault.REFUSED, 503
    with Deployment(
        sqlite_url, feed_server, "2024-06-01 12:00", backup_feed_url=backup_server.url
    ) as deployment:
        deployment.run_schedulers()
        page = deployment.client.get(path).text
    for expected_text in (
        "MLB Stats API answered 406",
        "ESPN answered 503",
        "Retrosheet answered 406",
        "12:15",
    ):
        assert expected_text in page
    assert "127.0.0.1" not in page
    assert "Error 404" not in page


def test_newest_finished_season_is_shown_with_only_retrosheet(sqlite_url, feed_server):
    feed_server.serve_game_log(generate_synthetic_season(get_mlb_rules(1949), 1))
    unreachable_url = "http://127.0.0.1:9"
    with Deployment(
        sqlite_url, feed_server, "1951-01-10 12:00", feed_url=unreachable_url
    ) as deployment:
        with pytest.raises(PennantError, match="could not be read"):
            deployment.run_update(dt.date(1951, 1, 10))
        assert (
            deployment.fetch_latest_forecast()["season"],
            deployment.fetch_latest_forecast()["games_remaining"],
        ) == (1949, 0)
        page = deployment.client.get("/").text
        assert "out of date" not in page
        assert "current scores could not be fetched" in page


def test_status_without_feed_reports_overdue_results(sqlite_url, feed_server):
    with Deployment(sqlite_url, feed_server, "2024-03-31 12:00", feed_url="") as deployment:
        store_seasons(
            deployment.database,
            generate_synthetic_season(get_mlb_rules(2024), 1, played_through=dt.date(2024, 3, 30)),
        )
        deployment.run_update()
        assert deployment.client.get("/api/v1/status").json()["source"] == "imports"
        assert "out of date" not in deployment.client.get("/").text
        assert not any("schedule?" in path for path in feed_server.requests)

        deployment.now = parse_eastern_time("2024-04-01 12:00")
        assert "No result is in for 15 games" in deployment.fetch_status_error()
        for path in ("/", "/no-such-page"):
            assert "No result is in for 15 scheduled games" in deployment.client.get(path).text


def test_notes_report_missing_model_inputs(fetch_at, feed_server, database):
    def get_note_kinds(season, *prior_seasons):
        return {
            n.kind
            for n in Forecaster(season, dt.date(2024, 4, 2), prior_seasons)
            .build_ratings("calibrated")
            .notes
        }

    feed_server.serve_season(SEASON)
    season_2022, season_2023 = (
        Season(get_mlb_rules(y), generate_synthetic_season(get_mlb_rules(y), 1).games[:15])
        for y in (2022, 2023)
    )
    assert get_note_kinds(SEASON, season_2022) == {"no_last_season", "no_rosters"}
    assert get_note_kinds(fetch_at("04-03 12:00", "MLB"), season_2022, season_2023) == {
        "box_scores_missing",
        "no_rosters",
    }
