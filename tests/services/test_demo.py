"""Tests for the demo's synthetic live games."""

from random import Random
from statistics import mean

import pytest

from pennant.clock import read_system_clock
from pennant.model.innings.game_simulation import simulate_game_states
from pennant.services import demo
from pennant.services.demo_evening import DemoEvening
from tests.support.live_deployment import disable_stale_responses
from tests.support.site import create_test_client


def test_synthetic_games_have_realistic_final_states():
    rng = Random(1)
    final_states = [[*simulate_game_states(rng, runner_in_extras=False)][-1] for _ in range(300)]
    assert all(state.inning >= 9 and state.home_score != state.away_score for state in final_states)
    assert all(
        state.half == "bottom" and state.outs == 3 for state in final_states if _is_home_loss(state)
    )
    # Real teams score about 4.5 runs per game, and 1 game in 11 goes to extra innings.
    assert mean(state.away_score for state in final_states) == pytest.approx(4.5, abs=0.6)
    assert mean(state.inning > 9 for state in final_states) == pytest.approx(0.09, abs=0.05)


def _is_home_loss(state):
    return state.home_score < state.away_score


def test_demo_finals_count_until_evening_restarts():
    with disable_stale_responses(), demo.open_demo_database() as database:
        latest_inputs, *_ = demo.populate_demo_database(database)
        demo.publish_demo_day(database, latest_inputs, 500)
        evening, client = (
            DemoEvening(database, latest_inputs, read_system_clock, 500),
            create_test_client(database),
        )
        initial_forecast = client.get("/api/v1/forecasts/latest").json()
        initial_events = client.get("/api/v1/events").json()["events"]
        first_entries, *_, last_entries = evening.iter_entries(Random(0))
        evening.store_entries(first_entries)
        live = client.get("/api/v1/live").json()
        assert (live["demo"], live["stale"], live["ahead_of_forecast"]) == (True, False, True)
        assert sum(game["status"] == "live" for game in live["games"]) >= 10

        evening.store_entries(last_entries)
        forecast = client.get("/api/v1/forecasts/latest").json()
        assert forecast["date"] == "2025-08-29"
        assert forecast["games_played"] == initial_forecast["games_played"] + 15
        assert not client.get("/api/v1/live").json()["ahead_of_forecast"]
        assert "started again" not in client.get("/standings").raise_for_status().text
        assert client.get("/api/v1/events").json()["events"] != initial_events

        evening.restart()
        assert client.get("/api/v1/events").json()["events"] == initial_events
        assert client.get("/api/v1/forecasts/latest").json() == initial_forecast
        evening.store_entries(first_entries)
        assert client.get("/api/v1/live").json()["teams"] == live["teams"]
        assert "Tonight's games started again at" in client.get("/standings").text


def test_demo_shows_waiting_page_before_first_publication():
    with demo.open_demo_database() as database:
        demo.populate_demo_database(database)
        page = create_test_client(database).get("/")
    assert page.status_code == 200
    assert "No forecast yet" in page.text
    assert 'http-equiv="refresh"' in page.text
