"""Replays saved live-score responses through the feed's parser, the poller and the pages."""

import datetime as dt
import json
from pathlib import Path

import pytest

from pennant.league.mlb import get_mlb_rules
from pennant.league.scoreboard import Scoreboard
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.services.scoreboard import write_scoreboard
from tests.support import mlb_responses
from tests.support.deployment import Deployment
from tests.support.feed_server import MockFeedServer
from tests.support.page_parser import fetch_page

# Each file has one game, the White Sox at the Guardians at 18:40 Eastern on `CASE_DATE`.
CASES_DIRECTORY = Path(__file__).parent / "cases"
CASE_DATE, CASE_GAME_ID = dt.date(2026, 9, 15), "900020"
SCHEDULE_PATH = "/api/v1/schedule"


def load_case(name):
    return (CASES_DIRECTORY / f"{name}.json").read_bytes()


def find_game(deployment, game_id):
    games = deployment.client.get("/api/v1/live").raise_for_status().json()["games"]
    return next(game for game in games if game["id"] == game_id)


def replay_cases(deployment, *names):
    """Poll once for each file in `names`, and return the game in the live report."""
    for name in names:
        deployment.feed.files[SCHEDULE_PATH] = load_case(name)
        deployment.poll_scoreboard()
    return find_game(deployment, CASE_GAME_ID)


def get_score(game):
    return game["away_score"], game["home_score"]


@pytest.fixture(scope="module")
def _shared_deployment(tmp_path_factory):
    database_url = f"sqlite:///{tmp_path_factory.mktemp('cases')}/cases.db"
    season = generate_synthetic_season(get_mlb_rules(CASE_DATE.year), 1)
    rows = [*mlb_responses.iter_season_rows(season)]
    [case_row] = mlb_responses.extract_schedule_rows(json.loads(load_case("back_to_pregame_2")))
    replaced_index = next(
        index for index, game in enumerate(season.games) if (game.away, game.home) == ("CWS", "CLE")
    )
    rows[replaced_index] = case_row
    with (
        MockFeedServer() as feed,
        Deployment(database_url, feed, f"{CASE_DATE} 08:00", 2000, worker_count=1) as deployment,
    ):
        feed.serve_rows(CASE_DATE.year, rows)
        feed.has_box_scores = False
        deployment.run_update(CASE_DATE)
        deployment.set_time(f"{CASE_DATE} 22:00")
        yield deployment


@pytest.fixture
def case_deployment(_shared_deployment):
    """A deployment at about 22:00 on `CASE_DATE`, which has the cases' game as scheduled."""
    write_scoreboard(_shared_deployment.database, Scoreboard(CASE_DATE, _shared_deployment.now, {}))
    return _shared_deployment


def test_delayed_start_and_then_delay_without_linescore(case_deployment):
    game = replay_cases(case_deployment, "delayed_start")
    assert (game["status"], game["delay_reason"]) == ("scheduled", "Rain")
    assert "Delayed (rain)" in fetch_page(case_deployment.client, "/").text

    assert get_score(replay_cases(case_deployment, "delay_without_linescore")) == (1, 4)
    assert get_score(replay_cases(case_deployment, "delay_in_game")) == (1, 4)
    assert "Delayed (rain), end 7th" in fetch_page(case_deployment.client, "/").text


def test_game_that_returns_to_pregame_keeps_its_state(case_deployment):
    game = replay_cases(case_deployment, "back_to_pregame_1")
    assert get_score(game) == (1, 8)
    assert game["home_win"] == pytest.approx(0.998, abs=0.002)
    assert replay_cases(case_deployment, "back_to_pregame_2") == game
    assert "Bottom 7th" in fetch_page(case_deployment.client, "/").text


def test_suspended_lead_counts_in_odds(case_deployment):
    def fetch_guardians_wins(path):
        teams = case_deployment.client.get(path).raise_for_status().json()["teams"]
        return next(team for team in teams if team["team"] == "CLE")["expected_wins"]

    pregame_probability = find_game(case_deployment, CASE_GAME_ID)["home_win"]
    game = replay_cases(case_deployment, "suspended")
    assert (game["status"], get_score(game)) == ("suspended", (0, 9))
    assert "Suspended, top 8th" in fetch_page(case_deployment.client, "/").text
    added_wins = fetch_guardians_wins("/api/v1/what-if") - fetch_guardians_wins(
        "/api/v1/forecasts/latest"
    )
    assert added_wins == pytest.approx(1 - pregame_probability, abs=0.05)


def test_stale_outs_and_missing_runner_are_corrected(case_deployment):
    game = replay_cases(case_deployment, "stale_outs_1", "stale_outs_2")
    assert game["home_win"] == pytest.approx(0.17, abs=0.04)
    assert "Middle 9th" in fetch_page(case_deployment.client, "/").text

    game = replay_cases(case_deployment, "tenth_without_runner")
    assert (game["inning"], game["bases"]) == (10, [False, True, False])
    assert game["home_win"] == pytest.approx(0.48, abs=0.06)


@pytest.mark.parametrize(
    ("game_id", "date", "makeup_date", "status_text"),
    [
        ("746656", "2024-04-12", "2024-04-13", "Postponed to Apr 13"),
        ("746906", "2024-09-21", "2024-09-22", "Postponed to Sep 22"),
    ],
)
def test_recorded_postponement_shows_makeup_date(
    sqlite_url, feed_server, game_id, date, makeup_date, status_text
):
    feed_server.serve_recorded_2024()
    feed_server.has_box_scores = False
    with Deployment(sqlite_url, feed_server, f"{date} 08:00", worker_count=1) as deployment:
        deployment.run_update_at(f"{date} 08:00")
        assert find_game(deployment, game_id)["status"] == "scheduled"
        deployment.set_time(f"{date} 20:00")
        for step in (deployment.poll_scoreboard, deployment.fetch_current_season) * 2:
            step()
            game = find_game(deployment, game_id)
            assert (game["status"], game["rescheduled_to"]) == ("postponed", makeup_date)
            assert (game["start"], game["home_win"]) == (None, None)
        assert status_text in fetch_page(deployment.client, "/").text

        deployment.set_time(f"{makeup_date} 08:00")
        game = find_game(deployment, game_id)
        assert (game["status"], game["date"]) == ("scheduled", makeup_date)
