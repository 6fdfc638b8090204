"""Backtests the forecast on the eve of opening day, with and without rosters."""

from collections.abc import Hashable, Iterator, Mapping, Sequence

from pennant.clock import ONE_DAY
from pennant.evaluation.external import ExternalForecasts
from pennant.evaluation.scoring import REFERENCE_MODEL, build_scorecard
from pennant.evaluation.trials import (
    OPENING_DAY_EVENTS,
    STAGE_BY_EVENT,
    ForecastTrials,
    TeamPredictions,
    iter_opening_day_trials,
)
from pennant.forecasting.forecaster import Forecaster
from pennant.league.season import Season
from pennant.model.ratings.registry import ModelRegistry
from pennant.reports.accuracy import EXTERNAL_MODEL, Event, RosterKind, RosterScore
from pennant.reports.forecast import Forecast

_STAGE_EVENTS = {
    opening_day_event: event
    for event, opening_day_event in OPENING_DAY_EVENTS.items()
    if event in STAGE_BY_EVENT
}


class OpeningDayBacktest:
    """Forecasts one season on the day before its first game.

    Args:
        prior_seasons: The earlier seasons from which the models build their priors.
        final_forecast: A forecast from after the regular season, which gives the outcomes.
        simulation_count: The number of simulated seasons for each forecast.
    """

    def __init__(
        self, prior_seasons: Sequence[Season], final_forecast: Forecast, simulation_count: int
    ) -> None:
        self._prior_seasons, self._final_forecast = prior_seasons, final_forecast
        self._simulation_count = simulation_count
        self._predictions_by_inputs: dict[Hashable, TeamPredictions] = {}

    def iter_model_trials(
        self, season: Season, external: ExternalForecasts | None, models: ModelRegistry
    ) -> Iterator[ForecastTrials]:
        """Yield the trials of each of `models` for `season`, and of any `external` forecasts."""
        forecaster = Forecaster(season, season.preseason_date, self._prior_seasons, models=models)
        predictions_by_model = {
            model: self._predict_outcomes(forecaster, model) for model in models
        }
        # FiveThirtyEight's first forecast of 2019 came after a series abroad.
        opening_day = season.rules.calendar.opening_day
        external_date = opening_day - ONE_DAY if opening_day else season.preseason_date
        for trials in iter_opening_day_trials(season, self._final_forecast, predictions_by_model):
            if external and (event := _STAGE_EVENTS.get(trials.event)):
                probabilities = [
                    external.get_latest_probability(event, team.code, external_date)
                    for team in season.rules.teams
                ]
                yield trials.with_model(EXTERNAL_MODEL, probabilities)
            else:
                yield trials

    def list_roster_trials(
        self, seasons_by_kind: Mapping[RosterKind, Season]
    ) -> list[ForecastTrials]:
        """Return the reference model's trials with each kind of roster, or [] if there is none.

        `seasons_by_kind` is from `add_roster_evidence`. In the result, each kind is named as a
        model, and `RosterKind.NONE` as the reference that they are compared with.
        """
        if seasons_by_kind.keys() == {RosterKind.NONE}:
            return []
        predictions_by_name = {
            REFERENCE_MODEL if kind is RosterKind.NONE else kind: self._predict_outcomes(
                Forecaster(season, season.preseason_date, self._prior_seasons), REFERENCE_MODEL
            )
            for kind, season in seasons_by_kind.items()
        }
        season = seasons_by_kind[RosterKind.NONE]
        return list(iter_opening_day_trials(season, self._final_forecast, predictions_by_name))

    def _predict_outcomes(self, forecaster: Forecaster, model: str) -> TeamPredictions:
        """Simulate `model`'s estimate, unless an equal one has been simulated.

        Before any game, `classic` and `coinflip` are equal.
        """
        simulation = forecaster.build_simulation(model, self._simulation_count)
        strengths = simulation.strengths
        arrays = strengths.mean, strengths.home_edge, strengths.covariance
        key = (
            *(None if array is None else tuple(array.flat) for array in arrays),
            *simulation.pregame_probabilities.values(),
        )
        if key not in self._predictions_by_inputs:
            self._predictions_by_inputs[key] = TeamPredictions.from_outcomes(simulation.outcomes)
        return self._predictions_by_inputs[key]


def score_rosters(roster_trials: Sequence[ForecastTrials]) -> list[RosterScore]:
    """Return the scores of `roster_trials`, which `list_roster_trials` gave for some seasons."""
    return [
        RosterScore(
            rosters=RosterKind.NONE if score.model == REFERENCE_MODEL else RosterKind(score.model),
            **score.model_dump(exclude={"model"}),
        )
        for score in build_scorecard(roster_trials, {}).scores
    ]


def apply_weaker_rosters(
    trials: Sequence[ForecastTrials],
    roster_trials: Sequence[ForecastTrials],
    roster_scores: Sequence[RosterScore],
) -> list[ForecastTrials]:
    """Return `trials`, with the reference model's opening-day forecasts from the weaker rosters.

    The weaker kind is chosen for each event, from `roster_scores`, the scores of `roster_trials`.
    The ranges of wins follow the kind that is weaker on wins.
    """
    scores = [score for score in roster_scores if score.rosters is not RosterKind.NONE]
    kind_by_event = {
        score.event: score.rosters for score in sorted(scores, key=lambda score: score.value)
    }
    if Event.OPENING_DAY_WINS in kind_by_event:
        kind_by_event[Event.OPENING_DAY_WIN_RANGE] = kind_by_event[Event.OPENING_DAY_WINS]
    weaker_forecasts = {
        (season_trials.event, season_trials.year): season_trials.forecasts[kind]
        for season_trials in roster_trials
        if (kind := kind_by_event[season_trials.event]) in season_trials.forecasts
    }
    return [
        season_trials.with_model(REFERENCE_MODEL, weaker_forecasts[key])
        if (key := (season_trials.event, season_trials.year)) in weaker_forecasts
        else season_trials
        for season_trials in trials
    ]
