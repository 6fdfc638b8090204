"""Tests that the rooting guide matches the equivalent what-ifs."""

import datetime as dt
from functools import cache

import pytest

from pennant.forecasting.forecaster import Forecaster
from pennant.forecasting.game_impact.rooting_guide import build_rooting_guide
from pennant.forecasting.what_if.assumptions import WHAT_IF_SIMULATIONS, WhatIf
from pennant.reports.forecast import Pick
from tests.support.games import index_by_team
from tests.support.real_data import load_real_season


@cache
def build_guide(day):
    date = dt.date.fromisoformat(day)
    forecaster = Forecaster(load_real_season(date.year, postseason=True), date)
    return forecaster, build_rooting_guide(
        forecaster, forecaster.build_forecast("calibrated", 5000)
    )


def find_own_game_advice(day, team_code):
    return next(
        advice
        for advice in build_guide(day)[1].advice
        if advice.team == team_code and team_code in (advice.home, advice.away)
    )


@pytest.mark.parametrize(
    ("day", "team_code"),
    [("2024-06-15", "SEA"), ("2024-09-29", "NYM"), ("2024-09-22", "DET"), ("2023-10-22", "TEX")],
)
def test_odds_and_statuses_match_what_if(day, team_code):
    (forecaster, guide), own_advice = build_guide(day), find_own_game_advice(day, team_code)
    for side in ("home", "away"):
        what_if = WhatIf([Pick(game=own_advice.game, winner=getattr(own_advice, side))])
        teams = index_by_team(
            forecaster.build_forecast("calibrated", WHAT_IF_SIMULATIONS, what_if=what_if)
        )
        for advice in (
            candidate for candidate in guide.advice if candidate.game == own_advice.game
        ):
            team = teams[advice.team]
            assert getattr(advice, f"after_{side}_win") == getattr(team.odds, advice.prize)
            assert getattr(advice, f"status_after_{side}_win") == getattr(team.status, advice.prize)


def test_win_that_clinches_by_tiebreak_is_marked_clinched():
    assert find_own_game_advice("2024-09-29", "NYM").status_after_away_win == "clinched"


def test_distant_leader_gains_from_own_win():
    assert find_own_game_advice("1951-08-11", "LAD").cheer_for == "LAD"


def test_idle_team_gets_advice_for_its_next_game():
    """Detroit had the Monday off, and then played the Rays."""
    advice = find_own_game_advice("2024-09-22", "DET")
    assert (advice.game_date, advice.away, advice.cheer_for) == (dt.date(2024, 9, 24), "TB", "DET")


def test_large_forecast_swings_match_guide():
    forecaster, _ = build_guide("2024-09-22")
    forecast = forecaster.build_forecast("calibrated", 800_000)
    guide, games = build_rooting_guide(forecaster, forecast), forecast.games
    swings = {
        (game.id, team_code): swing for game in games for team_code, swing in game.swings.items()
    }
    assert swings == pytest.approx(
        {
            (advice.game, advice.team): advice.after_home_win - advice.after_away_win
            for advice in guide.advice
            if advice.cheer_for and advice.game_date == games[0].date
        }
    )
