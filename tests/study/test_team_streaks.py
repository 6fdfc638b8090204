"""Tests for a team's current streak and its extension probabilities."""

import datetime as dt
from copy import replace
from math import prod

import pytest

from pennant.forecasting.forecaster import Forecaster
from pennant.league.games import Status
from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.services.analysis.study import load_era_study
from pennant.study.team_streaks import compute_current_streak
from tests.support.real_data import load_real_season

GAMES = generate_synthetic_season(get_mlb_rules(2024), seed=0).games
SEATTLE_GAMES = [game for game in GAMES if "SEA" in game.pair]


def build_forecaster(results, *replacement_games):
    """Return a forecaster for the date when Seattle has `results`: W, L or T for each game."""
    winners = [
        {"W": "SEA", "L": g.get_opponent("SEA"), "T": None}[r]
        for g, r in zip(SEATTLE_GAMES, results, strict=False)
    ]
    played_games = [
        replace(game, winner=winner) for game, winner in zip(SEATTLE_GAMES, winners, strict=False)
    ]
    games = {game.id: game for game in (*GAMES, *played_games, *replacement_games)}
    return Forecaster(Season(get_mlb_rules(2024), games.values()), played_games[-1].date)


def compute_streak_in_era(forecaster, model, team_code):
    era_study = load_era_study(forecaster.snapshot.year)
    return compute_current_streak(forecaster, model, team_code, era_study)


def test_streak_ignores_ties_and_is_compared_with_permutations():
    streak = compute_streak_in_era(build_forecaster("LLWTWW"), "coinflip", "SEA")
    assert (streak.winning, streak.length, streak.wins, streak.losses) == (True, 3, 3, 2)
    # WWWLL, LWWWL and LLWWW, of 10 orderings
    assert streak.by_chance == pytest.approx(3 / 10)
    assert [(game.length, game.odds) for game in streak.extensions] == [
        (3 + game_count, 0.5**game_count) for game_count in range(1, 6)
    ]


@pytest.mark.parametrize("results", ["LWWW", "WLLL"])
def test_extension_odds_use_upcoming_opponents(results):
    forecaster = build_forecaster(results)
    home_win_probabilities = [
        forecaster.get_estimate("calibrated").predict_home_win(game) for game in SEATTLE_GAMES[4:9]
    ]
    win_probabilities = [
        p if g.home == "SEA" else 1 - p
        for p, g in zip(home_win_probabilities, SEATTLE_GAMES[4:9], strict=True)
    ]
    extensions = compute_streak_in_era(forecaster, "calibrated", "SEA").extensions
    assert [(e.date, e.at_home) for e in extensions] == [
        (g.date, g.home == "SEA") for g in SEATTLE_GAMES[4:9]
    ]
    assert extensions[-1].odds == pytest.approx(
        prod(p if results[-1] == "W" else 1 - p for p in win_probabilities), abs=1e-6
    )


def test_extensions_exclude_postponed_game():
    season = build_forecaster("WW", SEATTLE_GAMES[2].to_unplayed(Status.POSTPONED)).season
    forecaster = Forecaster(season, SEATTLE_GAMES[2].date)
    assert (
        compute_streak_in_era(forecaster, "coinflip", "SEA").extensions[0].date
        == SEATTLE_GAMES[3].date
    )


def test_no_streak_before_first_decision_and_no_extensions_after_last_game():
    assert compute_streak_in_era(build_forecaster("T"), "coinflip", "SEA") is None
    assert compute_streak_in_era(build_forecaster("WL" * 81), "coinflip", "SEA").extensions == []


def test_cleveland_2017_winning_streak():
    streak = compute_streak_in_era(
        Forecaster(load_real_season(2017), dt.date(2017, 9, 14)), "coinflip", "CLE"
    )
    assert (streak.length, streak.wins, streak.losses, streak.in_period) == (22, 91, 56, 1)
    assert [game.opponent for game in streak.extensions] == ["Royals"] * 3 + ["Angels"] * 2
