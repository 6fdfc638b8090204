"""Tests for custom models, `TeamRatings` and `home_win` in the library."""

import datetime as dt
import gc
import math

import numpy as np
import pandas as pd
import pytest

import pennant
from pennant import PennantError, TeamRatings
from pennant.league.games import Game
from pennant.league.mlb import get_mlb_rules
from pennant.league.synthetic_season import generate_synthetic_season

PRIOR_SEASON, SEASON = (
    generate_synthetic_season(get_mlb_rules(year), seed=4) for year in (2024, 2025)
)
DATE = dt.date(2025, 8, 1)
DAY = pennant.Day(SEASON, DATE, [PRIOR_SEASON], "calibrated")
ELO, WINS = dict.fromkeys(DAY.teams, 1500), dict.fromkeys(DAY.teams, 81)


def test_model_gets_exactly_the_games_finished_by_the_date():
    calls = []

    def record_arguments(games, teams, date):
        calls.append((games, teams, date))
        return TeamRatings.from_elo(ELO)

    assert DAY.forecast(10, model=record_arguments).model == "record_arguments"
    [(games, teams, date)] = calls
    expected_games = [
        game for game in (*PRIOR_SEASON.games, *SEASON.games) if game.winner and game.date <= DATE
    ]
    assert (games, teams, date) == (expected_games, DAY.teams, DATE)
    # The list references nothing else, such as a cache of the whole season.
    assert {type(referent) for referent in gc.get_referents(games)} == {Game}


def test_model_cannot_change_later_calls():
    def clear_arguments(games, teams):
        with pytest.raises(AttributeError):
            games[0].home_score = 99
        ratings = TeamRatings.from_elo(dict.fromkeys(teams, 1000 + len(games) / 10))
        games.clear()
        teams.clear()
        return ratings

    expected_forecast = DAY.forecast(100)
    first, second = (DAY.forecast(100, model=clear_arguments) for _ in range(2))
    assert first == second
    assert DAY.forecast(100) == expected_forecast


def test_equal_ratings_reproduce_coinflip():
    ratings = TeamRatings.from_wins(WINS, home_advantage=0)
    custom, built_in = (DAY.simulate(500, model=model) for model in (ratings, "coinflip"))
    assert np.array_equal(custom.wins, built_in.wins)
    assert np.array_equal(custom.champion, built_in.champion)


@pytest.mark.parametrize(
    ("ratings", "home_win"),
    [
        (
            TeamRatings.from_elo(ELO | {"SEA": 1600}, home_advantage=20),
            1 / (1 + 10 ** (-120 / 400)),
        ),
        (TeamRatings.from_wins(pd.Series(WINS | {"SEA": 108}), home_advantage=0), 108 / 162),
        (TeamRatings.from_wins(WINS, home_advantage=9), 90 / 162),
        (TeamRatings.from_elo(ELO), 0.5345),
        (TeamRatings.from_wins(WINS), 0.5345),
    ],
    ids=["elo", "wins", "home_wins", "elo_default", "wins_default"],
)
def test_game_probability_follows_the_unit(ratings, home_win):
    game = next(game for game in DAY.schedule("SEA", ratings).games if game.home == "SEA")
    assert game.home_win == pytest.approx(home_win, abs=1e-4)


def test_sd_widens_only_its_team_by_the_analytic_amount():
    ratings = TeamRatings.from_wins(WINS, home_advantage=0, sd=dict.fromkeys(WINS, 0) | {"SEA": 15})
    seasons, game_count = DAY.simulate(20_000, model=ratings), len(DAY.schedule("SEA").games)
    variances = seasons.wins.var(axis=0)
    # Binomial variance, plus that of a win probability with a standard deviation of 15/162.
    expected_variance = game_count / 4 + game_count * (game_count - 1) * (15 / 162) ** 2
    assert variances[seasons.column("SEA")] == pytest.approx(expected_variance, rel=0.1)
    assert variances[seasons.column("ATL")] < 16


def test_redefined_function_is_not_served_from_a_cache():
    for wins in (70, 90):

        def estimate(games, teams, wins=wins):
            return TeamRatings.from_wins(WINS | {"SEA": wins, "HOU": 162 - wins})

        assert DAY.strengths(estimate)["SEA"] == pytest.approx(wins)


def without_mariners(ratings):
    return {team: rating for team, rating in ratings.items() if team != "SEA"}


@pytest.mark.parametrize(
    ("build_result", "message"),
    [
        (lambda: TeamRatings.from_elo(without_mariners(ELO)), "no rating for SEA"),
        (lambda: TeamRatings.from_elo(ELO | {"XYZ": 1500}), "No team went by 'XYZ'"),
        (lambda: TeamRatings.from_elo(ELO | {"Mariners": 1500}), "SEA is rated twice"),
        (lambda: TeamRatings.from_elo(ELO | {"SEA": math.nan}), "rating of SEA is nan"),
        (lambda: TeamRatings.from_elo(ELO | {"SEA": "1500"}), "rating of SEA is '1500'"),
        (lambda: TeamRatings.from_elo(ELO | {"SEA": 93.5}), "SEA is 93.5; it must be in Elo"),
        (lambda: TeamRatings.from_elo(ELO | {"SEA": 2400}), "rating of SEA is 2400 Elo"),
        (lambda: TeamRatings.from_elo(ELO, home_advantage=0.54), "looks like a probability"),
        (lambda: TeamRatings.from_elo(ELO, sd=-1), "`sd` is -1"),
        (lambda: TeamRatings.from_elo(ELO, sd={"NYY": 5}), "`sd` has no value for ARI"),
        (lambda: TeamRatings.from_elo([1500] * 30), "`ratings` must be a dictionary"),
        (lambda: TeamRatings.from_wins(WINS | {"SEA": 1530}), "SEA is 1530; it must be in wins"),
        (lambda: TeamRatings.from_wins(WINS | {"SEA": 0.55}), "SEA is 0.55; it must be in wins"),
        (lambda: TeamRatings.from_wins(dict.fromkeys(WINS, 50)), "mean rating is 50"),
        (lambda: TeamRatings.from_wins(WINS, home_advantage=24), "`home_advantage` is 24"),
        (lambda: ELO, "returned dict; it must return `pennant.TeamRatings"),
        (lambda: ELO["XYZ"], r"failed for 2025-08-01. It raised KeyError: 'XYZ' \(test_custom"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_ratings_are_refused_by_name(build_result, message):
    with pytest.raises(PennantError, match=message):
        DAY.simulate(1, model=lambda games, teams: build_result())


def test_home_win_sets_the_probability_of_single_games():
    games = DAY.schedule("SEA").games
    home_win = {game.id: 0.9 if game.home == "SEA" else 0.1 for game in games}
    seasons = DAY.simulate(10_000, home_win=home_win, adjust={"SEA": -9})
    forecast = DAY.forecast(10_000, home_win=home_win, adjust={"SEA": -9})
    team = next(team for team in forecast.teams if team.team == "SEA")
    mean_wins = seasons.wins[:, seasons.column("SEA")].mean()
    assert mean_wins == pytest.approx(team.wins + 0.9 * len(games), abs=0.1)
    assert team.expected_wins == pytest.approx(mean_wins, abs=1e-3)
    [next_game] = (game for game in forecast.games if game.id == games[0].id)
    assert next_game.home_win == home_win[next_game.id]
    assert "home_win" in {note.kind for note in forecast.notes}


def test_invalid_home_win_is_refused():
    game = DAY.schedule().games[0]
    for options, message in (
        ({"home_win": {game.id: 62}}, f"{game.id}' must be a probability from 0 to 1, not 62"),
        ({"home_win": {game.id: math.nan}}, "not nan"),
        ({"home_win": {SEASON.games[0].id: 0.5}}, "is not one left to play"),
        ({"home_win": {game.id: 0.5}, "picks": {game.id: game.home}}, "both have the game"),
    ):
        with pytest.raises(PennantError, match=message):
            DAY.simulate(1, **options)
