"""The season's odds use the next games' probabilities, and are constant on days without games."""

import datetime as dt

import pytest

from pennant.forecasting.forecaster import Forecaster
from pennant.forecasting.what_if.assumptions import EMPTY_WHAT_IF, WhatIf
from pennant.model.ratings.registry import BUILT_IN_MODELS
from tests.support.games import index_by_team
from tests.support.real_data import load_real_season

SIMULATION_COUNT = 40_000
SAMPLING_TOLERANCE = 0.008  # Over three standard errors.


def build_forecaster(day):
    date = dt.date.fromisoformat(day)
    season = load_real_season(date.year, postseason=True)
    return Forecaster(season, date, [load_real_season(date.year - 1)])


@pytest.mark.parametrize(
    ("day", "team_code", "stage", "what_if"),
    [
        ("1995-10-01", "SEA", "playoffs", EMPTY_WHAT_IF),
        ("1995-10-01", "SEA", "playoffs", WhatIf(adjust=(("SEA", -20),))),
        ("2016-11-01", "CLE", "champion", EMPTY_WHAT_IF),
    ],
    ids=["tiebreaker", "adjusted", "game seven"],
)
def test_odds_of_deciding_game_equal_its_probability(day, team_code, stage, what_if):
    forecast = build_forecaster(day).build_forecast("calibrated", SIMULATION_COUNT, what_if=what_if)
    [game] = forecast.games
    assert game.home == team_code
    assert getattr(index_by_team(forecast)[team_code].odds, stage) == pytest.approx(
        game.home_win, abs=SAMPLING_TOLERANCE
    )


def test_odds_are_weighted_mean_of_odds_after_each_result():
    """Boston's last game of 2011 was in Baltimore."""
    forecaster = build_forecaster("2011-09-27")
    forecast = forecaster.build_forecast("calibrated", SIMULATION_COUNT)
    game = next(game for game in forecast.games if game.away == "BOS")
    after_home_win, after_away_win = (
        index_by_team(forecaster.build_forecast("calibrated", SIMULATION_COUNT, what_if=what_if))[
            "BOS"
        ].odds.playoffs
        for what_if in (WhatIf(lose_out=("BOS",)), WhatIf(win_out=("BOS",)))
    )
    expected = game.home_win * after_home_win + (1 - game.home_win) * after_away_win
    assert index_by_team(forecast)["BOS"].odds.playoffs == pytest.approx(expected, abs=0.004)


@pytest.mark.parametrize("team_code", ["CLE", "CHC"])
def test_winning_out_overrides_game_probability(team_code):
    forecast = build_forecaster("2016-11-01").build_forecast(
        "calibrated", 1000, what_if=WhatIf(win_out=(team_code,))
    )
    assert index_by_team(forecast)[team_code].odds.champion == 1


@pytest.mark.parametrize("model", BUILT_IN_MODELS)
@pytest.mark.parametrize(
    ("previous_day", "idle_day"),
    [("2024-03-01", "2024-03-19"), ("2024-07-14", "2024-07-18"), ("2024-10-20", "2024-10-24")],
)
def test_day_without_games_changes_nothing(model, previous_day, idle_day):
    previous, idle = (
        build_forecaster(day).build_summary(model, 1000) for day in (previous_day, idle_day)
    )
    assert idle.teams == previous.teams
