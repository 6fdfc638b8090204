"""End-to-end tests of live scores and odds, from a loopback feed to the API."""

import csv
import datetime as dt
import io
from copy import replace

import pytest

from pennant.league.game_state import GameState
from pennant.league.games import Status
from pennant.league.mlb import get_mlb_rules
from pennant.league.scoreboard import Scoreboard, ScoreboardEntry
from pennant.league.season import Season
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.services.scoreboard import read_scoreboard, write_scoreboard
from tests.support.deployment import Deployment, parse_eastern_time
from tests.support.espn_server import MockEspnServer
from tests.support.feed_server import FeedFault
from tests.support.live_deployment import (
    FIRST_PITCH,
    FRIDAY,
    HOME_BLOWOUT,
    HOME_TRAILING,
    TIED_GAME,
    LiveDeployment,
    disable_stale_responses,
)

# Two days of fifteen games at 19:10, from March 30.
SHORT_SEASON = Season(
    get_mlb_rules(2024), generate_synthetic_season(get_mlb_rules(2024), 1).games[:30]
)


def index_by(key, rows):
    return {row[key]: row for row in rows}


def get_odds(document, team_code, stage="playoffs"):
    return index_by("team", document["teams"])[team_code]["odds"][stage]


def list_scenario_keys(deployment):
    scenarios = deployment.client.get("/api/v1/scenarios").json()["scenarios"]
    return {(scenario["team"], scenario["prize"]) for scenario in scenarios}


def count_live_requests(feed):
    return sum("linescore" in request for request in feed.requests)


@pytest.fixture
def opening_day(sqlite_url, feed_server):
    feed_server.serve_season(SHORT_SEASON)
    feed_server.has_box_scores = False
    with (
        disable_stale_responses(),
        MockEspnServer(feed_server) as backup,
        Deployment(
            sqlite_url, feed_server, "2024-03-30 19:00", backup_feed_url=backup.url
        ) as deployment,
    ):
        deployment.run_schedulers()
        yield deployment


def test_two_pollers_make_one_request_per_interval_only_during_games(opening_day):
    request_counts = []
    for start in ("18:00", "19:30", "22:30"):
        opening_day.set_time(f"2024-03-30 {start}")
        initial_count = count_live_requests(opening_day.feed)
        for _ in range(12):
            opening_day.poll_scoreboard(10)
            opening_day.client.get("/api/v1/live")
        request_counts.append(count_live_requests(opening_day.feed) - initial_count)
    assert request_counts == [0, 4, 1]  # The last request finds that every game has ended.


def test_final_score_triggers_exactly_one_fetch(opening_day):
    opening_day.run_schedulers("2024-03-30 19:10")
    opening_day.feed.set_game_state(2024_0000, HOME_BLOWOUT, final=True)
    opening_day.poll_scoreboard()
    opening_day.run_schedulers()
    assert opening_day.fetch_latest_forecast()["games_played"] == 1
    fetch_count = len(opening_day.feed.requests) - count_live_requests(opening_day.feed)
    opening_day.poll_scoreboard()
    opening_day.run_schedulers()
    assert len(opening_day.feed.requests) - count_live_requests(opening_day.feed) == fetch_count


def test_stale_scores_are_flagged_then_fetched_from_backup(opening_day):
    opening_day.run_schedulers("2024-03-30 19:10")
    opening_day.feed.set_game_state(2024_0000, TIED_GAME)
    opening_day.poll_scoreboard()
    opening_day.feed.fault = FeedFault.REFUSED
    opening_day.feed.set_game_state(2024_0000, HOME_BLOWOUT)
    observations = []
    for _ in range(5):
        opening_day.poll_scoreboard()
        opening_day.run_schedulers()
        live = opening_day.client.get("/api/v1/live").json()
        observations.append(
            (index_by("id", live["games"])["20240000"]["home_score"], live["stale"])
        )
    assert observations == [(2, False)] * 3 + [(2, True), (10, False)]


def test_live_game_without_poller_shows_no_pregame_odds(opening_day):
    opening_day.run_schedulers("2024-03-30 20:00")
    live = opening_day.client.get("/api/v1/live").json()
    assert (live["as_of"], live["stale"]) == (None, True)
    assert {(game["status"], game["home_win"]) for game in live["games"]} == {("live", None)}
    assert "chances from before the first pitch" in opening_day.client.get("/schedule").text


def test_previous_day_scoreboard_is_ignored(opening_day):
    opening_day.set_time("2024-03-30 20:00")
    opening_day.poll_scoreboard()
    opening_day.run_schedulers("2024-03-31 09:00")
    live = opening_day.client.get("/api/v1/live").json()
    assert (live["date"], live["as_of"], live["stale"]) == ("2024-03-31", None, False)
    assert [game["status"] for game in live["games"]] == ["scheduled"] * 15


def test_scoreboard_round_trips_without_incrementing_write_counter(database):
    lines = {
        "7": ScoreboardEntry(Status.LIVE, HOME_BLOWOUT),
        "8": ScoreboardEntry(Status.FINAL, None, 1, 2, "DET"),
    }
    scoreboard = Scoreboard(FRIDAY, parse_eastern_time("2024-09-27 20:00"), lines)
    initial_counters = database.load_change_counters()
    write_scoreboard(database, scoreboard)
    assert read_scoreboard(database) == replace(scoreboard, last_result_at=scoreboard.as_of)
    assert database.load_change_counters() == (
        initial_counters.data_version,
        initial_counters.poll_count + 1,
    )


def test_live_odds_change_only_with_game_state(live_deployment):
    live_deployment.set_time(f"{FRIDAY} 09:00")
    morning_report = live_deployment.fetch_live_report()
    forecast = live_deployment.fetch_latest_forecast()
    assert [team["odds"] for team in morning_report["teams"]] == [
        t["odds"] for t in forecast["teams"]
    ]
    pregame_odds = {game["id"]: game["home_win"] for game in forecast["games"]}
    assert {game["id"]: game["home_win"] for game in morning_report["games"]} == pregame_odds

    live_deployment.set_time(f"{FRIDAY} 20:00")
    live_deployment.set_game_states(ATL=FIRST_PITCH)
    braves_game = index_by("home", live_deployment.fetch_live_report()["games"])["ATL"]
    assert braves_game["home_win"] == pytest.approx(pregame_odds[braves_game["id"]], abs=1e-5)

    live_deployment.set_game_states(ATL=HOME_BLOWOUT)
    first_report = live_deployment.fetch_live_report()
    live_deployment.poll_scoreboard()
    second_report = live_deployment.fetch_live_report()
    assert second_report["as_of"] > first_report["as_of"]
    assert (second_report["games"], second_report["teams"]) == (
        first_report["games"],
        first_report["teams"],
    )
    braves_game = index_by("home", first_report["games"])["ATL"]
    state = [
        braves_game[key] for key in ("away_score", "home_score", "inning", "half", "outs", "bases")
    ]
    assert state == [4, 10, 8, "top", 1, [True, False, False]]
    assert braves_game["home_win"] > 0.98
    # The Royals are the away team, but no other AL team is in a race with the Braves.
    assert get_odds(first_report, "ATL") > get_odds(morning_report, "ATL") + 0.03
    assert get_odds(first_report, "HOU") == get_odds(morning_report, "HOU")
    assert sum(team["odds"]["playoffs"] for team in first_report["teams"]) == pytest.approx(12)


def test_live_odds_are_weighted_mean_of_what_ifs(live_deployment):
    live_deployment.set_game_states(ATL=HOME_TRAILING)
    live = live_deployment.fetch_live_report()
    braves_game = index_by("home", live["games"])["ATL"]
    win_forecast, loss_forecast = (
        live_deployment.client.get(f"/api/v1/what-if?pick={braves_game['id']}:{team}").json()
        for team in ("ATL", "KC")
    )
    for team, stage in (("ATL", "playoffs"), ("ARI", "playoffs"), ("ATL", "champion")):
        win_probability = braves_game["home_win"]
        expected = win_probability * get_odds(win_forecast, team, stage) + (
            1 - win_probability
        ) * get_odds(loss_forecast, team, stage)
        assert get_odds(live, team, stage) == pytest.approx(expected, abs=0.012)
    assert get_odds(win_forecast, "ATL") - get_odds(loss_forecast, "ATL") > 0.1
    for team in ("ATL", "ARI", "NYM"):
        change = index_by("team", live["teams"])[team]["change"]["playoffs"]
        assert change == pytest.approx(
            get_odds(live, team) - get_odds(live_deployment.fetch_latest_forecast(), team)
        )
        assert braves_game["changes"][team] == pytest.approx(change)


def test_live_result_does_not_clinch_until_stored(live_deployment):
    forecast = live_deployment.fetch_latest_forecast()
    version = live_deployment.database.load_version()
    live_deployment.set_game_states(final=True, DET=HOME_BLOWOUT)
    tigers = index_by("team", live_deployment.fetch_live_report()["teams"])["DET"]
    assert (tigers["odds"]["playoffs"], tigers["status"]["playoffs"]) == (1, "open")
    assert (live_deployment.fetch_latest_forecast(), live_deployment.database.load_version()) == (
        forecast,
        version,
    )
    assert ("DET", "playoffs") in list_scenario_keys(live_deployment)

    live_deployment.run_update(FRIDAY)
    live, forecast = live_deployment.fetch_live_report(), live_deployment.fetch_latest_forecast()
    assert index_by("team", live["teams"])["DET"]["status"]["playoffs"] == "clinched"
    assert ("DET", "playoffs") not in list_scenario_keys(live_deployment)
    assert [team["odds"] for team in live["teams"]] == [t["odds"] for t in forecast["teams"]]
    odds_change = index_by("team", live_deployment.client.get("/api/v1/moves").json()["teams"])[
        "DET"
    ]
    assert (
        index_by("home", live["games"])["DET"]["changes"]["DET"]
        == odds_change["parts"][0]["change"]
    )
    change = index_by("team", live["teams"])["DET"]["change"]["playoffs"]
    assert change == pytest.approx(odds_change["change"])


def test_live_odds_include_fetched_but_unpublished_result(live_deployment):
    live_deployment.set_game_states(final=True, ATL=HOME_TRAILING)
    odds_before_fetch = get_odds(live_deployment.fetch_live_report(), "ATL")
    live_deployment._updaters[0].fetcher.fetch_current_season(FRIDAY)
    assert get_odds(live_deployment.fetch_live_report(), "ATL") == pytest.approx(
        odds_before_fetch, abs=0.02
    )
    assert get_odds(live_deployment.fetch_latest_forecast(), "ATL") > odds_before_fetch + 0.05


def test_title_odds_track_live_world_series_game(sqlite_url, feed_server):
    feed_server.serve_recorded_2024()
    rows = [row for row in feed_server._clocked_rows[2024] if row["gameType"] == "W"]
    last_row = [row for row in rows if "withdrawn" not in row][-1]
    day = dt.date.fromisoformat(last_row["listed"])
    with disable_stale_responses(), LiveDeployment(sqlite_url, feed_server, day) as deployment:
        (home,), sides_by_team = (
            deployment.game_ids,
            index_by("team", deployment.fetch_latest_forecast()["bracket"][-1]["sides"]),
        )
        is_leader_at_home = sides_by_team[home]["wins"] == 3
        lead = {"home_score" if is_leader_at_home else "away_score": 2}
        deployment.set_game_states(**{home: GameState(inning=7, **lead)})
        live = deployment.fetch_live_report()
        (game,) = live["games"]
        team, win_probability = (
            (home, game["home_win"]) if is_leader_at_home else (game["away"], 1 - game["home_win"])
        )
        assert live["prize"] == "champion"
        assert win_probability <= get_odds(live, team, "champion") + 0.01 < 1
        assert game["changes"][team] > 0.02
        assert 'class="live-mark"' in deployment.client.get("/").text


def test_live_report_has_csv_for_each_table(live_deployment):
    live_deployment.set_game_states(ATL=HOME_BLOWOUT)
    teams, games = (
        list(
            csv.DictReader(
                io.StringIO(live_deployment.client.get(f"/api/v1/live?format=csv{query}").text)
            )
        )
        for query in ("", "&table=games")
    )
    assert float(index_by("team", teams)["ATL"]["odds_playoffs"]) == get_odds(
        live_deployment.fetch_live_report(), "ATL"
    )
    assert index_by("home", games)["ATL"]["home_score"] == "10"


def test_date_without_games_has_empty_scoreboard(site_client):
    live = site_client.get("/api/v1/live").json()
    assert (live["games"], live["stale"], len(live["teams"])) == ([], False, 30)
    assert 'id="live"' not in site_client.get("/").text
