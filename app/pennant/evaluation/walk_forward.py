"""Walk-forward backtesting of one season, with each forecast computed as in the daily run."""

import datetime as dt
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from pennant.clock import ONE_DAY
from pennant.evaluation.external import ExternalForecasts
from pennant.evaluation.opening_day import OpeningDayBacktest
from pennant.evaluation.past_rosters import PastRosters, add_roster_evidence
from pennant.evaluation.trials import (
    STAGE_BY_EVENT,
    ForecastTrials,
    TeamPredictions,
    build_game_trials,
    iter_team_trials,
)
from pennant.forecasting.forecaster import Forecaster
from pennant.league.games import Game
from pennant.league.season import Season
from pennant.model.ratings.registry import BUILT_IN_MODELS, ModelRegistry
from pennant.reports.accuracy import EXTERNAL_MODEL
from pennant.reports.forecast import Forecast

# The (month, day) dates on which season forecasts are scored.
SCORING_DAYS = (
    (4, 15), (5, 1), (5, 15), (6, 1), (6, 15), (7, 1), (7, 20), (8, 1), (8, 15), (9, 1), (9, 15),
)  # fmt: skip
_LATEST_OPENING_DAY = (5, 1)


class SeasonBacktest(NamedTuple):
    """The trials of one season's backtest.

    `game_trials` has an entry for each of `games`. `team_trials` is empty for a season that is
    incomplete, began late or ended early. So is `roster_trials`, which compares the kinds of
    roster, and is also empty unless `has_rosters`.
    """

    games: list[Game]
    game_trials: ForecastTrials
    team_trials: list[ForecastTrials]
    roster_trials: Sequence[ForecastTrials] = ()
    has_rosters: bool = False


def backtest_season(
    season: Season,
    prior_seasons: Sequence[Season],
    simulation_count: int,
    external: ExternalForecasts | None,
    models: ModelRegistry = BUILT_IN_MODELS,
    past_rosters: PastRosters | None = None,
) -> SeasonBacktest:
    """Forecast `season`'s games, and its stages before it opens and on each of `SCORING_DAYS`.

    Args:
        season: The season to score.
        prior_seasons: The earlier seasons from which the models build their priors.
        simulation_count: The number of simulated seasons for each season forecast.
        external: Third-party forecasts to include as another model, or None.
        models: The models to score.
        past_rosters: Its rosters, or None. The kind with less hindsight is used all season.
    """
    seasons_by_kind = add_roster_evidence(season, past_rosters)
    *_, season = seasons_by_kind.values()
    games = list(season.decided_games)
    per_game_trials = build_game_trials(
        season.year, games, predict_games(season, prior_seasons, games, models)
    )
    if external:
        per_game_trials = per_game_trials.with_model(
            EXTERNAL_MODEL, external.list_home_win_probabilities(games)
        )
    if not _is_full_length_season(season):
        return SeasonBacktest(games, per_game_trials, [], has_rosters=past_rosters is not None)
    final_forecast = Forecaster(season, dt.date(season.year, 12, 31)).build_forecast("coinflip", 1)
    opening_day = OpeningDayBacktest(prior_seasons, final_forecast, simulation_count)
    in_season_trials = _backtest_team_forecasts(
        season, prior_seasons, final_forecast, simulation_count, external, models
    )
    return SeasonBacktest(
        games,
        per_game_trials,
        [*in_season_trials, *opening_day.iter_model_trials(season, external, models)],
        opening_day.list_roster_trials(seasons_by_kind),
        has_rosters=past_rosters is not None,
    )


def predict_games(
    season: Season,
    prior_seasons: Sequence[Season],
    games: Sequence[Game],
    models: ModelRegistry = BUILT_IN_MODELS,
) -> dict[str, list[float]]:
    """Return each model's home win probability for `games`, as of the day before each began."""
    probabilities_by_model: dict[str, list[float]] = {model: [] for model in models}
    for date, day_games in groupby(games, lambda game: game.date):
        forecaster = Forecaster(season, date - ONE_DAY, prior_seasons, models=models)
        for unplayed_game in map(Game.to_unplayed, day_games):
            for model, probabilities in probabilities_by_model.items():
                probabilities.append(forecaster.get_estimate(model).predict_home_win(unplayed_game))
    return probabilities_by_model


def _is_full_length_season(season: Season) -> bool:
    end_date, year = season.regular_season_end, season.year
    started_on_time = season.preseason_date < dt.date(year, *_LATEST_OPENING_DAY)
    return (
        season.is_schedule_complete
        and started_on_time
        and end_date is not None
        and end_date > dt.date(year, *SCORING_DAYS[-1])
    )


def _backtest_team_forecasts(
    season: Season,
    prior_seasons: Sequence[Season],
    final_forecast: Forecast,
    simulation_count: int,
    external: ExternalForecasts | None,
    models: ModelRegistry,
) -> Iterator[ForecastTrials]:
    dates = [dt.date(season.year, *day) for day in SCORING_DAYS]
    forecasters = [Forecaster(season, date, prior_seasons, models=models) for date in dates]
    predictions_by_model = {
        model: [
            TeamPredictions.from_outcomes(forecaster.simulate(model, simulation_count))
            for forecaster in forecasters
        ]
        for model in models
    }
    team_codes = [team.code for team in season.rules.teams]
    for trials in iter_team_trials(season, final_forecast, dates, predictions_by_model):
        if external and trials.event in STAGE_BY_EVENT:
            external_probabilities = [
                [
                    external.get_latest_probability(trials.event, team_code, date)
                    for team_code in team_codes
                ]
                for date in dates
            ]
            yield trials.with_model(EXTERNAL_MODEL, external_probabilities)
        else:
            yield trials
