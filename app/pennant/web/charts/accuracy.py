"""Charts for the accuracy page."""

from calendar import month_abbr
from functools import partial

from pennant.evaluation.scoring import REFERENCE_MODEL
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.presentation.formatting import format_decimal, format_percent
from pennant.reports.accuracy import (
    EXTERNAL_MODEL,
    SCORE_TITLES,
    CalibrationBin,
    Event,
    LiveScorecard,
    Measure,
    Scorecard,
)
from pennant.text import slugify
from pennant.web.charts import Axis, Chart, DataSeries, Mark

MODEL_LABELS = {model: model.capitalize() for model in BUILT_IN_MODELS} | {
    EXTERNAL_MODEL: "FiveThirtyEight"
}

# A calibration bin with fewer forecasts than this is mostly noise, and is not drawn.
_MIN_FORECASTS_PER_BIN = 20
_MONTH_AXIS = Axis(
    "Month",
    lambda month: month_abbr[int(month)],
    ticks={month: month_abbr[month] for month in range(4, 10)},
)
_MARK_BY_MODEL = {"classic": Mark.DASHED, "coinflip": Mark.DOTTED}


def build_monthly_chart(scorecard: Scorecard, event: Event, measure: Measure) -> Chart:
    """Build a chart of each model's `measure` for `event`, by month of the season."""
    scores = [
        score for model in scorecard.models if (score := scorecard.get_score(model, event, measure))
    ]
    series = [
        DataSeries(
            MODEL_LABELS[score.model],
            [month_score.month for month_score in scorecard.list_month_scores(score)],
            [month_score.value for month_score in scorecard.list_month_scores(score)],
            _MARK_BY_MODEL.get(score.model, Mark.LINE),
            color=_get_model_color(score.model),
        )
        for score in scores
    ]
    score_axis = Axis(
        "Lower is better",
        partial(format_decimal, digits=4),
        tick_formatter=partial(format_decimal, digits=3),
    )
    title = SCORE_TITLES[event, measure]
    return Chart(
        title,
        _MONTH_AXIS,
        score_axis,
        series,
        image_path=_build_image_path(title),
        height=200,
    )


def build_calibration_chart(scorecard: Scorecard, event: Event, subject: str) -> Chart:
    """Build a chart of the observed frequency of `event` against each model's probabilities.

    `subject` names the event in the title, such as "playoffs".
    """
    bins_by_model = {
        model: [
            calibration_bin
            for calibration_bin in scorecard.list_calibration_bins(model, event)
            if calibration_bin.forecasts >= _MIN_FORECASTS_PER_BIN
        ]
        for model in scorecard.models
    }
    return _build_chart_from_bins(f"Odds on {subject}", bins_by_model)


def build_live_calibration_chart(scorecard: LiveScorecard) -> Chart:
    """Build the calibration chart for the win probabilities of games in progress."""
    return _build_chart_from_bins(
        "Odds on games in progress", {REFERENCE_MODEL: scorecard.calibration}
    )


def _build_chart_from_bins(title: str, bins_by_model: dict[str, list[CalibrationBin]]) -> Chart:
    series = [
        _build_noise_band(bins_by_model[REFERENCE_MODEL]),
        DataSeries("", [0, 1], [0, 1], Mark.DOTTED, color="color-muted"),
        *(_build_bin_series(model, bins) for model, bins in reversed(bins_by_model.items())),
    ]
    forecast_axis, observed_axis = (
        Axis(label, format_percent, 0, 1, tick_formatter=partial(format_percent, digits=0))
        for label in ("Forecast", "Happened")
    )
    return Chart(title, forecast_axis, observed_axis, series, image_path=_build_image_path(title))


def _build_image_path(title: str) -> str:
    return f"/accuracy/charts/{slugify(title)}.png"


def _build_noise_band(bins: list[CalibrationBin]) -> DataSeries:
    """Build the band of frequencies that sampling error allows a perfectly calibrated model."""
    expected = [calibration_bin.expected for calibration_bin in bins]
    low = [calibration_bin.low for calibration_bin in bins]
    high = [calibration_bin.high for calibration_bin in bins]
    return DataSeries(
        "", expected, expected, Mark.LINE, low, high, _get_model_color(REFERENCE_MODEL)
    )


def _build_bin_series(model: str, bins: list[CalibrationBin]) -> DataSeries:
    return DataSeries(
        MODEL_LABELS[model],
        [calibration_bin.expected for calibration_bin in bins],
        [calibration_bin.observed for calibration_bin in bins],
        Mark.DOTS if model == REFERENCE_MODEL else Mark.RINGS,
        color=_get_model_color(model),
        value_labels=[
            f"{format_percent(calibration_bin.observed)} of {calibration_bin.forecasts:,}"
            for calibration_bin in bins
        ],
    )


def _get_model_color(model: str) -> str:
    return (
        "color-muted" if model == EXTERNAL_MODEL else f"color-{list(MODEL_LABELS).index(model) + 1}"
    )
