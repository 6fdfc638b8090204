"""Scoring rules, calibration, and confidence intervals from a bootstrap over seasons."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from pennant.evaluation.trials import ForecastTrials
from pennant.model.arrays import Booleans, Floats, Integers
from pennant.reports.accuracy import CalibrationBin, Event, Measure, MonthScore, Score, Scorecard

REFERENCE_MODEL = "calibrated"

_MEASURES_BY_EVENT = {
    Event.GAME: (Measure.LOG_LOSS, Measure.BRIER),
    Event.WINS: (Measure.HELD,),
    Event.OPENING_DAY_WINS: (Measure.RMSE,),
    Event.OPENING_DAY_WIN_RANGE: (Measure.HELD,),
}
_RESAMPLE_COUNT = 10_000
_TAIL_PROBABILITY = 0.025
_DECIMAL_PLACES = 6
_MIN_NORMAL_SAMPLE_SIZE = 100
# Keeps the log loss finite when an event with a forecast probability of 0 occurs.
_MIN_PROBABILITY = 1e-6


@dataclass(frozen=True)
class _ModelForecasts:
    """One model's forecasts of one kind of event over all seasons, with the reference model's."""

    model: str
    event: Event
    year: Integers
    month: Integers
    subject_id: Integers
    outcomes: Floats
    predictions: Floats
    reference_predictions: Floats

    @classmethod
    def from_trials(cls, model: str, trials: Sequence[ForecastTrials]) -> _ModelForecasts:
        season_columns = [
            (
                *(
                    np.full_like(season_trials.month, season_trials.year),
                    season_trials.month,
                    season_trials.subject_id,
                    season_trials.outcomes,
                ),
                *(season_trials.forecasts[model], season_trials.forecasts[REFERENCE_MODEL]),
            )
            for season_trials in trials
            if model in season_trials.forecasts
        ]
        columns = [np.concatenate(column) for column in zip(*season_columns, strict=True)]
        has_both_forecasts = ~np.isnan(columns[-2] + columns[-1])
        return cls(model, trials[0].event, *(column[has_both_forecasts] for column in columns))

    def compute_score(self, measure: Measure) -> Score:
        if measure is Measure.RMSE:
            return self._compute_rmse_score()
        losses = compute_losses(measure, self.predictions, self.outcomes)
        difference = low = high = None
        if self.model != REFERENCE_MODEL:
            loss_differences = losses - compute_losses(
                measure, self.reference_predictions, self.outcomes
            )
            difference = _round_value(loss_differences.mean())
            low, high = _compute_mean_interval(loss_differences, self.year)
            if low is None and self.event is Event.GAME and len(losses) >= _MIN_NORMAL_SAMPLE_SIZE:
                low, high = _compute_normal_interval(loss_differences)
        return Score(
            model=self.model,
            event=self.event,
            measure=measure,
            forecasts=len(losses),
            value=_round_value(losses.mean()),
            difference=difference,
            low=low,
            high=high,
        )

    def _compute_rmse_score(self) -> Score:
        """Return the RMSE. It is not a mean of losses, so each resample takes its own root."""
        _, season_indexes, counts = np.unique(self.year, return_inverse=True, return_counts=True)
        season_totals = np.column_stack(
            [
                np.bincount(season_indexes, (predictions - self.outcomes) ** 2)
                for predictions in (self.predictions, self.reference_predictions)
            ]
        )
        rmse, reference_rmse = np.sqrt(season_totals.sum(axis=0) / counts.sum())
        difference = low = high = None
        if self.model != REFERENCE_MODEL:
            difference = _round_value(rmse - reference_rmse)
            if len(counts) > 1:
                totals = bootstrap_season_totals(np.column_stack([season_totals, counts]))
                rmses, reference_rmses = np.sqrt(totals[:2] / totals[2])
                low, high = compute_bootstrap_interval(rmses - reference_rmses)
        return Score(
            model=self.model,
            event=self.event,
            measure=Measure.RMSE,
            forecasts=len(self.outcomes),
            value=_round_value(rmse),
            difference=difference,
            low=low,
            high=high,
        )

    def iter_month_scores(self, measure: Measure) -> Iterator[MonthScore]:
        losses = compute_losses(measure, self.predictions, self.outcomes)
        for month in np.unique(self.month):
            month_losses = losses[self.month == month]
            yield MonthScore(
                model=self.model,
                event=self.event,
                measure=measure,
                month=month,
                forecasts=len(month_losses),
                value=_round_value(month_losses.mean()),
            )

    def iter_calibration_bins(self) -> Iterator[CalibrationBin]:
        bin_numbers = np.minimum(self.predictions * 10, 9).astype(int) + 1
        return (
            self._build_calibration_bin(bin_number, bin_numbers == bin_number)
            for bin_number in np.unique(bin_numbers)
        )

    def _build_calibration_bin(self, bin_number: int, in_bin: Booleans) -> CalibrationBin:
        """Return one calibration bin, with its 95% range under perfect calibration.

        n forecasts of the same outcome with mean p count as one draw, with variance n²·p(1 − p).
        """
        probabilities = self.predictions[in_bin]
        subject_keys = np.stack([self.year[in_bin], self.subject_id[in_bin]])
        _, subject_indexes, forecast_counts = np.unique(
            subject_keys, axis=1, return_inverse=True, return_counts=True
        )
        expected = np.bincount(subject_indexes, probabilities)
        sd = np.sqrt((expected * (forecast_counts - expected)).sum()) / len(probabilities)
        low, high = (
            probabilities.mean() + NormalDist().inv_cdf(_TAIL_PROBABILITY) * sd * np.r_[1, -1]
        ).clip(0, 1)
        return CalibrationBin(
            model=self.model,
            event=self.event,
            tenth=bin_number,
            forecasts=len(probabilities),
            expected=_round_value(probabilities.mean()),
            observed=_round_value(self.outcomes[in_bin].mean()),
            low=_round_value(low),
            high=_round_value(high),
        )


def build_scorecard(trials: Sequence[ForecastTrials], model_versions: dict[str, int]) -> Scorecard:
    """Return each model's overall and monthly scores and its calibration, for each event."""
    groups = [
        group
        for event in Event
        for group in _group_by_model(event, trials)
        if len(group.predictions)
    ]
    group_measures = [
        (group, measure)
        for group in groups
        for measure in _MEASURES_BY_EVENT.get(group.event, (Measure.BRIER,))
    ]
    return Scorecard(
        seasons=sorted({year for group in groups for year in np.unique(group.year).tolist()}),
        model_versions=model_versions,
        scores=[group.compute_score(measure) for group, measure in group_measures],
        months=[
            month_score
            for group, measure in group_measures
            if not group.event.is_opening_day
            for month_score in group.iter_month_scores(measure)
        ],
        calibration=[
            calibration_bin
            for group in groups
            if group.event is not Event.WINS and not group.event.is_opening_day
            for calibration_bin in group.iter_calibration_bins()
        ],
    )


def compute_losses(measure: Measure, predictions: Floats, outcomes: Floats) -> Floats:
    """Return the score of each prediction p under `measure`, given its outcome y, which is 1 or 0.

    Log loss is −ln p if y is 1, and −ln(1 − p) if not. The Brier score is (p − y)². For
    `Measure.HELD`, `predictions` already holds the scores.
    """
    if measure is Measure.LOG_LOSS:
        outcome_probabilities = np.where(outcomes, predictions, 1 - predictions)
        log_loss: Floats = -np.log(outcome_probabilities.clip(_MIN_PROBABILITY))
        return log_loss
    return (predictions - outcomes) ** 2 if measure is Measure.BRIER else predictions


def compute_bootstrap_interval(statistics: Floats) -> tuple[float, float]:
    """Return the central 95% interval of `statistics`, the bootstrap values of a statistic."""
    low, high = np.quantile(statistics, [_TAIL_PROBABILITY, 1 - _TAIL_PROBABILITY])
    return _round_value(low), _round_value(high)


def bootstrap_season_totals(values_by_season: Floats) -> Floats:
    """Resample the seasons and sum each resample: (seasons, values) to (values, resamples)."""
    season_count = len(values_by_season)
    resample_counts = np.random.default_rng(0).multinomial(
        season_count, np.ones(season_count) / season_count, _RESAMPLE_COUNT
    )
    totals: Floats = resample_counts @ values_by_season
    return totals.T


def _compute_mean_interval(
    values: Floats, years: Integers
) -> tuple[float, float] | tuple[None, None]:
    _, season_indexes, counts = np.unique(years, return_inverse=True, return_counts=True)
    if len(counts) < 2:
        return None, None
    total, count = bootstrap_season_totals(
        np.column_stack([np.bincount(season_indexes, values), counts])
    )
    return compute_bootstrap_interval(total / count)


def _compute_normal_interval(values: Floats) -> tuple[float, float]:
    """Return the 95% interval of the mean of independent `values`, such as one season's games."""
    margin = -NormalDist().inv_cdf(_TAIL_PROBABILITY) * values.std(ddof=1) / np.sqrt(len(values))
    return _round_value(values.mean() - margin), _round_value(values.mean() + margin)


def _group_by_model(event: Event, trials: Sequence[ForecastTrials]) -> list[_ModelForecasts]:
    event_trials = [season_trials for season_trials in trials if season_trials.event is event]
    models = dict.fromkeys(
        model for season_trials in event_trials for model in season_trials.forecasts
    )
    return [_ModelForecasts.from_trials(model, event_trials) for model in models]


def _round_value(value: float | np.floating) -> float:
    return round(float(value), _DECIMAL_PLACES)
