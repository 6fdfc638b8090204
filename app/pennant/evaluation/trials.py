"""One season's forecasts, aligned with their outcomes for scoring."""

import datetime as dt
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import replace
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from pennant.league.games import Game
from pennant.league.season import Season
from pennant.league.stages import ClinchStatus, Stage
from pennant.model.arrays import Floats, Integers
from pennant.reports.accuracy import Event
from pennant.reports.forecast import Forecast
lazy from pennant.model.simulation.outcomes import Outcomes

STAGE_BY_EVENT = {
    Event.PLAYOFFS: Stage.PLAYOFFS,
    Event.DIVISION: Stage.DIVISION,
    Event.CHAMPION: Stage.CHAMPION,
}
OPENING_DAY_EVENTS = {
    Event.PLAYOFFS: Event.OPENING_DAY_PLAYOFFS,
    Event.DIVISION: Event.OPENING_DAY_DIVISION,
    Event.WINS: Event.OPENING_DAY_WIN_RANGE,
}
_FIRST_MONTH, _LAST_MONTH = 4, 9


@dataclass(frozen=True, eq=False)
class ForecastTrials:
    """One season's forecasts of one kind of event, with their outcomes, as parallel arrays.

    Attributes:
        month: The month of each forecast, clipped to April through September.
        subject_id: Equal for entries that forecast the same outcome on different days.
        outcomes: 1 if the event occurred and 0 if not. For `Event.WINS`, the final win total.
        forecasts: Each model's probabilities, with NaN where it made no forecast. For `Event.WINS`,
            1 if the final win total was within the 80% range and 0 if not. For
            `Event.OPENING_DAY_WINS`, the expected win total.
    """

    event: Event
    year: int
    month: Integers
    subject_id: Integers
    outcomes: Floats
    forecasts: Mapping[str, Floats]

    def with_model(self, model: str, forecasts: ArrayLike) -> ForecastTrials:
        """Return a copy that includes `forecasts`, flattened, under the name `model`."""
        return replace(self, forecasts={**self.forecasts, model: np.ravel(forecasts)})


class TeamPredictions(NamedTuple):
    """One model's season forecast on one day. Each array is indexed by team, in code order."""

    odds: Mapping[Stage, Floats]
    wins_low: Integers
    wins_high: Integers
    expected_wins: Floats

    @classmethod
    def from_outcomes(cls, outcomes: Outcomes) -> Self:
        """Return the predictions of one simulation run."""
        return cls(outcomes.odds, outcomes.wins_low, outcomes.wins_high, outcomes.expected_wins)


_PredictionGetter = Callable[[TeamPredictions], Floats]


def build_game_trials(
    year: int, games: Sequence[Game], probabilities_by_model: Mapping[str, ArrayLike]
) -> ForecastTrials:
    """Return the trials of decided `games`, given each model's home win probability for each."""
    return ForecastTrials(
        Event.GAME,
        year,
        _to_clipped_months([game.date for game in games]),
        np.arange(len(games)),
        np.array([game.winner == game.home for game in games], float),
        {
            model: np.asarray(probabilities, float)
            for model, probabilities in probabilities_by_model.items()
        },
    )


def iter_team_trials(
    season: Season,
    final_forecast: Forecast,
    dates: Sequence[dt.date],
    predictions_by_model: Mapping[str, Sequence[TeamPredictions | None]],
) -> Iterator[ForecastTrials]:
    """Yield the trials of each decided stage, and then those of the final win totals.

    Args:
        season: The season to score.
        final_forecast: A forecast from after the regular season, whose statuses give the outcomes.
        dates: The dates on which the predictions were made.
        predictions_by_model: Each model's predictions, one or None for each of `dates`.
    """
    team_forecasts = sorted(final_forecast.teams, key=lambda team_forecast: team_forecast.team)
    months, subject_ids = (
        _to_clipped_months(dates).repeat(len(team_forecasts)),
        np.tile(range(len(team_forecasts)), len(dates)),
    )

    missing_values = np.full(len(team_forecasts), np.nan)

    def build_trials(
        event: Event, outcomes: ArrayLike, get_prediction: _PredictionGetter
    ) -> ForecastTrials:
        forecasts = {
            model: np.ravel(
                [
                    get_prediction(predictions) if predictions else missing_values
                    for predictions in daily_predictions
                ]
            )
            for model, daily_predictions in predictions_by_model.items()
        }
        return ForecastTrials(
            event, season.year, months, subject_ids, np.tile(outcomes, len(dates)), forecasts
        )

    for event, stage in STAGE_BY_EVENT.items():
        statuses = [getattr(team_forecast.status, stage) for team_forecast in team_forecasts]
        if set(statuses) == {ClinchStatus.CLINCHED, ClinchStatus.ELIMINATED}:
            stage_outcomes = [float(status is ClinchStatus.CLINCHED) for status in statuses]
            yield build_trials(event, stage_outcomes, partial(_get_stage_probabilities, stage))
    win_counts = Counter(
        game.winner for game in season.results if season.rules.is_on_schedule(game)
    )
    wins = np.array([win_counts[team_forecast.team] for team_forecast in team_forecasts])
    yield build_trials(Event.WINS, wins, partial(_compute_range_coverage, wins))


def iter_opening_day_trials(
    season: Season, final_forecast: Forecast, predictions_by_model: Mapping[str, TeamPredictions]
) -> Iterator[ForecastTrials]:
    """Yield the trials of each model's predictions on the eve of `season`'s opening day.

    `final_forecast` is from after the regular season, and its statuses give the outcomes.
    """
    daily_predictions = {
        model: [predictions] for model, predictions in predictions_by_model.items()
    }
    for trials in iter_team_trials(
        season, final_forecast, [season.preseason_date], daily_predictions
    ):
        if trials.event in OPENING_DAY_EVENTS:
            yield replace(trials, event=OPENING_DAY_EVENTS[trials.event])
        if trials.event is Event.WINS:
            expected_wins = {
                model: predictions.expected_wins
                for model, predictions in predictions_by_model.items()
            }
            yield replace(trials, event=Event.OPENING_DAY_WINS, forecasts=expected_wins)


def _get_stage_probabilities(stage: Stage, predictions: TeamPredictions) -> Floats:
    return predictions.odds[stage]


def _compute_range_coverage(wins: Integers, predictions: TeamPredictions) -> Floats:
    return np.asarray((wins >= predictions.wins_low) & (wins <= predictions.wins_high), float)


def _to_clipped_months(dates: Sequence[dt.date]) -> Integers:
    return np.array([date.month for date in dates], np.intp).clip(_FIRST_MONTH, _LAST_MONTH)
