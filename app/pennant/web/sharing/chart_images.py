"""Serves each chart as a PNG image, at its `Chart.image_path`."""

from collections.abc import Iterable

from fastapi import APIRouter, Response

from pennant.errors import NotFoundError
from pennant.reports.forecast import Forecast
from pennant.services.analysis.accuracy import BACKTEST_SPANS, build_accuracy_report
from pennant.web.charts import Chart
from pennant.web.charts.accuracy import build_live_calibration_chart
from pennant.web.charts.study import ChartPanels
from pennant.web.charts.trends import TrendMeasure, build_measure_headings
from pennant.web.dependencies import MLB_ONLY
from pennant.web.page_state import ArchivedPageState, CurrentPageState, PageState
from pennant.web.sharing.images import render_image_response
from pennant.web.view_models.accuracy import (
    build_calibration_charts,
    build_monthly_charts,
    get_backtest_scorecard,
)
from pennant.web.view_models.conditional_odds import IMAGE_NAME_PREFIXES
from pennant.web.view_models.game_impact import ChangeSpan
from pennant.web.view_models.race import RaceView
from pennant.web.view_models.study import build_article_context
from pennant.web.view_models.team import TeamView

router = APIRouter()

_CHART_NOT_FOUND_MESSAGE = "There is no such chart, or nothing to draw in it on that day."


@router.get("/teams/{code}/charts/{span}-move.png")
def render_odds_change_image(
    page_state: ArchivedPageState, code: str, span: ChangeSpan
) -> Response:
    """Render the waterfall chart of a team's odds change over the last day or week."""
    team_view = TeamView(page_state, code)
    if not (explanation := team_view.game_night.explain_change(team_view.code, span)):
        raise NotFoundError(_CHART_NOT_FOUND_MESSAGE)
    file_name = f"{team_view.team_forecast.name} {span} move"
    return render_image_response(
        page_state,
        "odds_change",
        file_name,
        team_view.forecast,
        team=team_view.team_forecast,
        explanation=explanation,
        span=span,
    )


@router.get("/teams/{code}/charts/{name}.png")
def render_team_chart_image(page_state: ArchivedPageState, code: str, name: str) -> Response:
    """Render the chart `name` of a team's page."""
    team_view = TeamView(page_state, code)
    subject = team_view.team_forecast.name
    if name.startswith(IMAGE_NAME_PREFIXES) and (view := team_view.conditional_odds):
        if table := next((table for table in view.bar_tables if table.name == name), None):
            file_name = f"{subject} {table.title}"
            return render_image_response(
                page_state, "bar_table", file_name, view.forecast, table=table, subject=subject
            )
        chart = _find_chart(name, view.next_game_charts)
        return _render_chart_image(page_state, chart, subject, view.forecast)
    chart = _find_chart(name, team_view.win_charts) or _find_chart(name, [team_view.trend_chart])
    return _render_chart_image(page_state, chart, subject, team_view.forecast)


@router.get("/races/{name}/charts/{measure}.png")
def render_race_chart_image(
    page_state: ArchivedPageState, name: str, measure: TrendMeasure
) -> Response:
    """Render the chart of `measure` for the race `name`."""
    race = RaceView(page_state, name)
    headings = build_measure_headings(race.rules)
    if measure not in headings:
        raise NotFoundError(_CHART_NOT_FOUND_MESSAGE)
    return _render_chart_image(
        page_state, race.build_chart(measure), headings[measure], race.forecast
    )


@router.get("/accuracy/charts/{name}.png", dependencies=MLB_ONLY)
def render_accuracy_chart_image(
    page_state: CurrentPageState, name: str, seasons: str = BACKTEST_SPANS[0]
) -> Response:
    """Render the chart `name` of the accuracy page."""
    report = build_accuracy_report(page_state.services.documents, page_state.services.seasons)
    scorecard = get_backtest_scorecard(report, seasons)
    if chart := _find_chart(name, [build_live_calibration_chart(report.live)]):
        seasons = report.live.seasons
    else:
        chart = _find_chart(
            name, [*build_monthly_charts(scorecard), *build_calibration_charts(scorecard)]
        )
    return _render_chart_image(page_state, chart, f"The scorecard, {seasons.replace('-', '–')}")


@router.get("/streaks/charts/{name}.png", dependencies=MLB_ONLY)
def render_study_chart_image(page_state: CurrentPageState, name: str) -> Response:
    """Render the chart `name` of the article on standings and streaks."""
    for figure in build_article_context().values():
        if isinstance(figure, ChartPanels) and (chart := _find_chart(name, figure.charts)):
            return _render_chart_image(page_state, chart, figure.title)
        if isinstance(figure, Chart) and figure.name == name:
            return _render_chart_image(page_state, figure, "Standings and streaks")
    raise NotFoundError(_CHART_NOT_FOUND_MESSAGE)


def _find_chart(name: str, charts: Iterable[Chart | None]) -> Chart | None:
    return next((chart for chart in charts if chart and chart.name == name), None)


def _render_chart_image(
    page_state: PageState, chart: Chart | None, subject: str, forecast: Forecast | None = None
) -> Response:
    """Render `chart` as a PNG, headed by `subject`, which supplies the context of its page.

    Raises:
        NotFoundError: If `chart` is None.
    """
    if chart is None:
        raise NotFoundError(_CHART_NOT_FOUND_MESSAGE)
    file_name = f"{subject} {chart.title}"
    return render_image_response(
        page_state, "chart", file_name, forecast, chart=chart, subject=subject
    )
