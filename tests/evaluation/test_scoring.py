"""Tests for scoring rules, calibration and bootstrap intervals."""

import math

import numpy as np
import pytest

from pennant.evaluation.scoring import build_scorecard
from pennant.evaluation.trials import ForecastTrials
from pennant.reports.accuracy import Event, Measure


def make_trials(year, outcomes, event=Event.GAME, months=None, subject_ids=None, **forecasts):
    trial_count = len(outcomes)
    return ForecastTrials(
        event,
        year,
        np.array(months or [4] * trial_count),
        np.arange(trial_count) if subject_ids is None else subject_ids,
        np.array(outcomes, float),
        {model: np.array(probabilities, float) for model, probabilities in forecasts.items()},
    )


def test_scores_match_hand_calculation():
    season = make_trials(2001, [1, 0], months=[4, 5], calibrated=[0.8, 0.4], classic=[0.5, 0.5])
    report = build_scorecard([season], {})
    log_loss = report.get_score("calibrated", Event.GAME, Measure.LOG_LOSS)
    assert log_loss.value == pytest.approx(-math.log(0.8 * 0.6) / 2, abs=1e-5)
    brier = report.get_score("calibrated", Event.GAME, Measure.BRIER)
    assert (brier.value, brier.forecasts, brier.difference) == (0.1, 2, None)
    assert [
        (month_score.month, month_score.value) for month_score in report.list_month_scores(brier)
    ] == [(4, 0.04), (5, 0.16)]
    classic = report.get_score("classic", Event.GAME, Measure.BRIER)
    assert (classic.difference, classic.low, classic.high) == (0.15, None, None)


def test_difference_uses_only_rows_forecast_by_both_models():
    season = make_trials(
        2001, [1, 1], calibrated=[0.9, 0.1], other=[0.8, np.nan], absent=[np.nan] * 2
    )
    report = build_scorecard([season], {})
    other = report.get_score("other", Event.GAME, Measure.BRIER)
    assert (other.forecasts, other.value, other.difference) == (1, 0.04, 0.03)
    assert report.models == ["calibrated", "other"]


def test_interval_resamples_seasons_not_games():
    seasons = [
        make_trials(year, [1] * 500, calibrated=[0.5] * 500, classic=[probability] * 500)
        for year, probability in ((2001, 0.4), (2002, 0.6))
    ]
    classic = build_scorecard(seasons, {}).get_score("classic", Event.GAME, Measure.BRIER)
    assert (classic.low, classic.difference, classic.high) == (-0.09, 0.01, 0.11)


def test_rmse_takes_the_root_of_each_resample():
    event = Event.OPENING_DAY_WINS
    seasons = [
        make_trials(year, [90, 70], event, calibrated=[89, 71], classic=[90 - error, 70 + error])
        for year, error in ((2001, 1), (2002, 7))
    ]
    report = build_scorecard(seasons, {})
    classic = report.get_score("classic", event, Measure.RMSE)
    assert (classic.value, classic.low, classic.difference, classic.high) == (5, 0, 4, 6)
    assert (report.months, report.calibration) == ([], [])


def test_calibration_range_has_95_percent_coverage_with_repeated_forecasts():
    rng, calibrated_flags, overconfident_flags = np.random.default_rng(1), [], []
    for _ in range(60):
        probability = rng.uniform(size=400)
        outcomes, subject_ids = (
            np.tile(rng.uniform(size=400) < probability, 5),
            np.tile(range(400), 5),
        )
        forecasts = {
            "calibrated": np.tile(probability, 5),
            "classic": np.tile(probability.round(), 5),
        }
        report = build_scorecard(
            [make_trials(2001, outcomes, Event.PLAYOFFS, subject_ids=subject_ids, **forecasts)], {}
        )
        calibrated_flags += [
            calibration_bin.is_within_noise
            for calibration_bin in report.list_calibration_bins("calibrated", Event.PLAYOFFS)
        ]
        overconfident_flags += [
            calibration_bin.is_within_noise
            for calibration_bin in report.list_calibration_bins("classic", Event.PLAYOFFS)
        ]
    assert np.mean(calibrated_flags) == pytest.approx(0.95, abs=0.025)
    assert not any(overconfident_flags)
