"""The view model of the accuracy page: its tables, comparisons and charts."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from pennant.errors import NotFoundError
from pennant.evaluation.scoring import REFERENCE_MODEL
from pennant.reports.accuracy import (
    OPENING_DAY_SCORE_TITLES,
    ROSTER_LABELS,
    SCORE_TITLES,
    Accuracy,
    Event,
    Measure,
    RosterScore,
    Score,
    Scorecard,
)
from pennant.services.analysis.accuracy import BACKTEST_SPANS
from pennant.text import join_with_and
from pennant.web.charts import Chart
from pennant.web.charts.accuracy import (
    MODEL_LABELS,
    build_calibration_chart,
    build_live_calibration_chart,
    build_monthly_chart,
)

_SUBJECT_BY_METRIC = {
    (Event.GAME, Measure.LOG_LOSS): "games",
    (Event.PLAYOFFS, Measure.BRIER): "playoffs",
    (Event.DIVISION, Measure.BRIER): "divisions",
    (Event.CHAMPION, Measure.BRIER): "titles",
}
_NOMINAL_COVERAGE = 0.8
_PUBLISHED_SCORE_TITLES = SCORE_TITLES | {
    metric: f"Opening day. {title}" for metric, title in OPENING_DAY_SCORE_TITLES.items()
}


class ScorecardRow(NamedTuple):
    """A row of the scorecard table: one measure, with a score or None for each model."""

    title: str
    scores: list[Score | None]
    best_score: Score


def build_accuracy_context(report: Accuracy, seasons: str) -> dict[str, Any]:
    """Build the page's template context, with the backtest of the span `seasons`."""
    scorecard = get_backtest_scorecard(report, seasons)
    reference_bins = [row for row in scorecard.calibration if row.model == REFERENCE_MODEL]
    return {
        "model_labels": {model: model.capitalize() for model in report.published.models}
        | MODEL_LABELS,
        "scorecard": scorecard,
        "rows": _build_score_rows(scorecard, SCORE_TITLES),
        "opening_day_rows": _build_score_rows(scorecard, OPENING_DAY_SCORE_TITLES),
        "roster_labels": [ROSTER_LABELS[kind] for kind in scorecard.roster_kinds],
        "roster_rows": _build_roster_rows(scorecard),
        "comparisons": {
            model: _describe_comparison(scorecard, model)
            for model in scorecard.models
            if model != REFERENCE_MODEL
        },
        "monthly_charts": build_monthly_charts(scorecard),
        "calibration_charts": build_calibration_charts(scorecard),
        "bin_count": len(reference_bins),
        "within_noise_count": sum(row.is_within_noise for row in reference_bins),
        "live": report.live,
        "live_chart": build_live_calibration_chart(report.live),
        "published": report.published,
        "published_rows": _build_score_rows(report.published, _PUBLISHED_SCORE_TITLES),
    }


def get_backtest_scorecard(report: Accuracy, seasons: str) -> Scorecard:
    """Return the scorecard in `report` for the span `seasons`, such as "1998-2015".

    Raises:
        NotFoundError: If `seasons` is not one of `BACKTEST_SPANS`.
    """
    if seasons not in BACKTEST_SPANS:
        raise NotFoundError(f"The scorecard covers the seasons {', '.join(BACKTEST_SPANS)}.")
    return report.backtests[BACKTEST_SPANS.index(seasons)]


def build_monthly_charts(scorecard: Scorecard) -> list[Chart]:
    """Build a chart of scores by month for each scored event."""
    return [build_monthly_chart(scorecard, *metric) for metric in _SUBJECT_BY_METRIC]


def build_calibration_charts(scorecard: Scorecard) -> list[Chart]:
    """Build a calibration chart for each scored event."""
    return [
        build_calibration_chart(scorecard, event, subject)
        for (event, _), subject in _SUBJECT_BY_METRIC.items()
    ]


def _build_roster_rows(scorecard: Scorecard) -> dict[str, list[RosterScore | None]]:
    """Return each opening-day measure's score with each kind of roster, by the measure's title."""
    scores_by_title = {
        title: [scorecard.get_roster_score(kind, event) for kind in scorecard.roster_kinds]
        for (event, _), title in OPENING_DAY_SCORE_TITLES.items()
    }
    return {title: scores for title, scores in scores_by_title.items() if any(scores)}


def _build_score_rows(
    scorecard: Scorecard, titles: Mapping[tuple[Event, Measure], str]
) -> list[ScorecardRow]:
    """Build a table row for each measure in `titles` that at least one model has a score for."""
    scores_by_title = {
        title: [scorecard.get_score(model, *metric) for model in scorecard.models]
        for metric, title in titles.items()
    }
    return [
        ScorecardRow(title, scores, _find_best_score([*filter(None, scores)]))
        for title, scores in scores_by_title.items()
        if any(scores)
    ]


def _find_best_score(scores: list[Score]) -> Score:
    """Return the best of the `scores` that cover all forecasts, because no other is comparable."""
    forecast_count = max(score.forecasts for score in scores)
    return min((score for score in scores if score.forecasts == forecast_count), key=_compute_loss)


def _compute_loss(score: Score) -> float:
    """Return a sort key that is lowest for the best score. Coverage is best at its nominal 80%."""
    return abs(score.value - _NOMINAL_COVERAGE) if score.measure is Measure.HELD else score.value


def _describe_comparison(scorecard: Scorecard, model: str) -> str:
    """Describe how the reference model compares with `model` on each scored event."""
    subjects_by_outcome = defaultdict(list)
    for metric, subject in _SUBJECT_BY_METRIC.items():
        if score := scorecard.get_score(model, *metric):
            subjects_by_outcome[_describe_difference(score)].append(subject)
    return "; ".join(
        f"{outcome} on {join_with_and(subjects)}"
        for outcome, subjects in subjects_by_outcome.items()
    )


def _describe_difference(score: Score) -> str:
    """Describe the sign of `score.difference`, and whether its confidence interval excludes 0."""
    direction = "ahead" if (score.difference or 0) > 0 else "behind"
    if score.low is None or score.high is None:
        return f"{direction}, with too few seasons to tell skill from luck,"
    is_significant = score.low * score.high > 0
    return f"{direction} by more than luck" if is_significant else f"{direction}, but within luck,"
