"""Renders scorecards, matchup tests and fitted constants as terminal tables."""

from calendar import month_abbr
from collections.abc import Iterator
from itertools import groupby

from rich.console import RenderableType

from pennant.cli.output import build_terminal_table
from pennant.reports.accuracy import (
    OPENING_DAY_SCORE_TITLES,
    ROSTER_LABELS,
    SCORE_TITLES,
    ConstantsFit,
    Event,
    InningRatesFit,
    LiveScorecard,
    Measure,
    RosterConstantsFit,
    RosterScore,
    Score,
    Scorecard,
)
from pennant.reports.matchups import Matchups

_FORMAT_SPECS = {
    Measure.LOG_LOSS: ".4f",
    Measure.BRIER: ".4f",
    Measure.HELD: ".1%",
    Measure.RMSE: ".2f",
}


def render_scorecard(scorecard: Scorecard) -> Iterator[RenderableType]:
    """Yield a table of scores for each event and measure, and then a calibration summary."""
    yield f"Backtest of {scorecard.season_range}. Lower scores are better."
    for (event, measure), title in SCORE_TITLES.items():
        scores = [
            score
            for model in scorecard.models
            if (score := scorecard.get_score(model, event, measure))
        ]
        if scores:
            months = sorted(
                {
                    month_score.month
                    for month_score in scorecard.months
                    if month_score.event is event
                }
            )
            headings = [
                f"{title:<28}",
                "Forecasts",
                "All",
                *(month_abbr[month] for month in months),
            ]
            rows = [_format_score_row(scorecard, score, months) for score in scores]
            yield build_terminal_table([*headings, "Less calibrated (95% interval)"], rows)
    yield from _iter_opening_day_tables(scorecard)
    yield build_terminal_table(
        ["Calibration", *scorecard.models], _iter_calibration_rows(scorecard)
    )


def render_matchups(report: Matchups) -> Iterator[RenderableType]:
    """Yield the table of head-to-head persistence, and its conclusion."""
    spans = {"Into the second half": report.within_season, "Into next season": report.next_season}
    headings = ["Pairs", "Correlation", "95% interval", "Log loss saved"]
    rows = (
        [
            name,
            f"{persistence.pairs:,}",
            f"{persistence.correlation:.3f}",
            f"{persistence.low:.3f} to {persistence.high:.3f}",
            f"{persistence.gain:.6f}",
        ]
        for name, persistence in spans.items()
    )
    yield build_terminal_table([f"Surprises of {report.seasons}", *headings], rows)
    yield f"Match-ups {'do' if report.worth_rating else 'do not'} last enough to be worth rating."


def render_live_scorecard(scorecard: LiveScorecard) -> Iterator[RenderableType]:
    """Yield the calibration table of in-game odds, and the comparison with MLB if there is one."""
    yield (
        f"The home team's odds at each half-inning of {scorecard.games:,} games of "
        f"{scorecard.seasons}."
    )
    rows = (
        [
            calibration_bin.tenth,
            f"{calibration_bin.forecasts:,}",
            f"{calibration_bin.expected:.1%}",
            f"{calibration_bin.observed:.1%}",
        ]
        for calibration_bin in scorecard.calibration
    )
    yield build_terminal_table(["Tenth", "Forecasts", "Forecast", "Happened"], rows)
    yield f"The largest miss is {100 * scorecard.max_calibration_error:.1f} points."
    if mlb := scorecard.mlb:
        yield (
            f"Over {mlb.plays:,} plays, MLB's figures differ by {100 * mlb.mean_difference:.1f} "
            f"points on average, and {100 * mlb.largest_difference:.1f} at most."
        )


def build_constants_table(
    report: ConstantsFit | InningRatesFit | RosterConstantsFit,
) -> RenderableType:
    """Return a table of each constant's fitted value and the value in use."""
    return build_terminal_table(
        ["Constant", f"Fitted on {report.seasons}", "In use"],
        [[constant.name, constant.fitted, constant.in_use] for constant in report.constants],
    )


def render_constants_fit(report: ConstantsFit) -> Iterator[RenderableType]:
    """Yield the table of fitted constants, and their log losses."""
    yield build_constants_table(report)
    yield f"Log loss: {report.next_game:.5f} on next games, {report.later_games:.5f} on later ones."


def render_roster_fit(report: RosterConstantsFit) -> Iterator[RenderableType]:
    """Yield the table of the roster projection's constants, and its cross-validated errors."""
    yield build_constants_table(report)
    yield build_terminal_table(
        ["Rosters", "Cross-validated RMSE of wins"],
        [[kind, f"{rmse:.2f}"] for kind, rmse in report.cross_validated_rmse.items()],
    )


def _iter_opening_day_tables(scorecard: Scorecard) -> Iterator[RenderableType]:
    """Yield each model's scores on the eve of opening day, and those of each kind of roster."""
    for (event, measure), title in OPENING_DAY_SCORE_TITLES.items():
        rows = [
            _format_score_row(scorecard, score, [])
            for model in scorecard.models
            if (score := scorecard.get_score(model, event, measure))
        ]
        if rows:
            headings = ["Forecasts", "All", "Less calibrated (95% interval)"]
            yield build_terminal_table([f"Opening day. {title:<25}", *headings], rows)
    if scorecard.roster_scores:
        yield build_terminal_table(
            ["Opening day, by rosters", "Score", "Less no rosters (95% interval)"],
            (
                [
                    f"{title}. {ROSTER_LABELS[kind]}",
                    f"{roster_score.value:{_FORMAT_SPECS[measure]}}",
                    _format_difference(roster_score),
                ]
                for (event, measure), title in OPENING_DAY_SCORE_TITLES.items()
                for kind in scorecard.roster_kinds
                if (roster_score := scorecard.get_roster_score(kind, event))
            ),
        )


def _format_difference(score: Score | RosterScore) -> str:
    format_spec = _FORMAT_SPECS[score.measure]
    text = "" if score.difference is None else f"{score.difference:+{format_spec}}"
    if score.low is not None:
        text += f" ({score.low:+{format_spec}} to {score.high:+{format_spec}})"
    return text


def _format_score_row(scorecard: Scorecard, score: Score, months: list[int]) -> list[str]:
    format_spec = _FORMAT_SPECS[score.measure]
    text_by_month = {
        month_score.month: f"{month_score.value:{format_spec}}"
        for month_score in scorecard.list_month_scores(score)
    }
    difference_text = _format_difference(score)
    overall_cells = [score.model, f"{score.forecasts:,}", f"{score.value:{format_spec}}"]
    return [*overall_cells, *(text_by_month.get(month, "") for month in months), difference_text]


def _iter_calibration_rows(scorecard: Scorecard) -> Iterator[list[str]]:
    for event, _ in groupby(calibration_bin.event for calibration_bin in scorecard.calibration):
        counts = (
            _format_calibrated_bin_count(scorecard, model, event) for model in scorecard.models
        )
        yield [f"{event.capitalize()}: tenths within noise", *counts]


def _format_calibrated_bin_count(scorecard: Scorecard, model: str, event: Event) -> str:
    bins = scorecard.list_calibration_bins(model, event)
    return (
        f"{sum(calibration_bin.is_within_noise for calibration_bin in bins)} of {len(bins)}"
        if bins
        else ""
    )
