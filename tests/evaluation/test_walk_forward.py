"""Tests for walk-forward backtesting and for scoring third-party forecasts."""

import datetime as dt
from copy import replace

import numpy as np
import pytest

from pennant.evaluation.external import ExternalForecasts, GameResultKey
from pennant.evaluation.scoring import build_scorecard
from pennant.evaluation.walk_forward import backtest_season
from pennant.forecasting.forecaster import Forecaster
from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.reports.accuracy import EXTERNAL_MODEL, Event, Measure
from pennant.sources.files.fivethirtyeight import read_fivethirtyeight_forecasts
from tests.support.real_data import get_data_path, load_real_season, read_data_csv

SEASON, PRIOR_SEASONS = (
    generate_synthetic_season(get_mlb_rules(1950), seed=1),
    (generate_synthetic_season(get_mlb_rules(1949), seed=2),),
)
DAY = dt.date(1950, 6, 15)


@pytest.fixture(scope="module")
def season_backtest():
    return backtest_season(SEASON, PRIOR_SEASONS, 500, None)


@pytest.mark.parametrize("model", BUILT_IN_MODELS)
def test_backtest_forecasts_match_published_forecasts(season_backtest, model):
    forecast = Forecaster(SEASON, DAY, PRIOR_SEASONS).build_forecast(model, 500)
    probability_by_game_id = dict(
        zip(
            (game.id for game in season_backtest.games),
            season_backtest.game_trials.forecasts[model],
            strict=True,
        )
    )
    expected = [game.home_win for game in forecast.games]
    assert [probability_by_game_id[game.id] for game in forecast.games] == pytest.approx(
        expected, abs=1e-6
    )
    playoff_trials = next(
        trials for trials in season_backtest.team_trials if trials.event is Event.PLAYOFFS
    )
    june_15_odds = playoff_trials.forecasts[model].reshape(11, 16)[4]
    assert june_15_odds == pytest.approx([team.odds.playoffs for team in forecast.teams], abs=1e-6)


def test_game_forecast_ignores_same_day_and_later_results(season_backtest):
    def rewrite_later_game(game):
        return replace(game, winner=game.away, away_score=30) if game.date >= DAY else game

    altered_trials = backtest_season(
        Season(get_mlb_rules(1950), map(rewrite_later_game, SEASON.games)), PRIOR_SEASONS, 1, None
    ).game_trials
    is_through_day = np.array([game.date <= DAY for game in season_backtest.games])
    for model in ("calibrated", "classic"):
        is_unchanged = (
            altered_trials.forecasts[model] == season_backtest.game_trials.forecasts[model]
        )
        assert is_unchanged[is_through_day].all()
        assert not is_unchanged[~is_through_day].all()


def test_season_in_progress_has_only_game_trials():
    backtest = backtest_season(
        generate_synthetic_season(get_mlb_rules(1950), 1, played_through=dt.date(1950, 4, 2)),
        (),
        1,
        None,
    )
    assert (len(backtest.games), backtest.team_trials) == (32, [])


def test_external_lookup_ignores_home_team_and_later_dates():
    game = SEASON.games[0]
    external = ExternalForecasts()
    external.games[GameResultKey(game.date, game.winner, game.loser)].append(0.7)
    swapped_game = replace(game, home=game.away, away=game.home)
    assert sorted(
        external.list_home_win_probabilities([game])
        + external.list_home_win_probabilities([swapped_game])
    ) == pytest.approx([0.3, 0.7])
    assert np.isnan(external.list_home_win_probabilities([game, game])[1])
    probability_by_date = {
        dt.date(1949, 9, 1): 0.1,
        dt.date(1950, 6, 13): 0.2,
        dt.date(1950, 6, 16): 0.3,
    }
    external.teams[Event.PLAYOFFS, "NYY"] = probability_by_date
    assert external.get_latest_probability(Event.PLAYOFFS, "NYY", DAY) == 0.2
    assert np.isnan(external.get_latest_probability(Event.PLAYOFFS, "NYY", dt.date(1950, 4, 15)))


def test_fivethirtyeight_scores_match_its_outcome_columns():
    # 2018 ended with two tiebreaker games.
    external = read_fivethirtyeight_forecasts([get_data_path("fivethirtyeight")])
    backtest = backtest_season(load_real_season(2018, postseason=True), (), 1, external)
    report = build_scorecard([backtest.game_trials, *backtest.team_trials], {})
    rows = read_data_csv("fivethirtyeight", "mlb_games.csv")
    games = [row for row in rows if "2018" < row["date"] <= "2018-10-01"]
    errors = [(float(row["prob1"]) - float(row["prob1_outcome"])) ** 2 for row in games]
    score = report.get_score(EXTERNAL_MODEL, Event.GAME, Measure.BRIER)
    assert (score.forecasts, score.value) == pytest.approx((2431, np.mean(errors)), abs=1e-5)

    rows = read_data_csv("fivethirtyeight", "mlb_playoffs.csv")
    last_day_rows = sorted(
        (row for row in rows if row["season"] == "2018"), key=lambda row: row["forecast_date"]
    )[-30:]
    columns = ("make_playoffs", "win_division", "win_world_series")
    for trials, column in zip(backtest.team_trials, columns, strict=False):
        winners = {row["team"] for row in last_day_rows if float(row[f"{column}_outcome"])}
        team_outcomes = zip(
            load_real_season(2018).build_snapshot(dt.date(2018, 1, 1)).teams,
            trials.outcomes,
            strict=False,
        )
        assert {
            team.nickname.replace("Indians", "Guardians")
            for team, outcome in team_outcomes
            if outcome
        } == winners
