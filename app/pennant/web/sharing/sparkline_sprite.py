"""The SVG sprite that holds the front page's sparklines."""

from fastapi import APIRouter, Response

from pennant.web.charts import sparklines
from pennant.web.page_state import ArchivedPageState
from pennant.web.templating import get_template_environment

router = APIRouter()


@router.get("/sparklines.svg")
def render_sparkline_sprite(page_state: ArchivedPageState) -> Response:
    """Render each team's odds of the headline stage, from the preseason to the selected day.

    It counts finished games only, so that browsers need not reload it at each live update.
    """
    documents, revision = page_state.services.documents, page_state.revision
    forecast = documents.load_forecast(page_state.day, page_state.model, revision)
    rules = page_state.get_report_rules(forecast)
    history = documents.load_history(
        forecast.season, forecast.model, forecast.date, revision, sparklines.MAX_COMPUTED_DAYS
    )
    has_same_teams = all(set(day.teams) == rules.team_indexes.keys() for day in history.days)
    stage = forecast.get_headline_stage(rules)
    svg = (
        get_template_environment()
        .get_template("images/sparklines.svg")
        .render(
            rules=rules,
            sparklines=sparklines.build_sparklines(history, rules, stage) if has_same_teams else [],
            width=sparklines.WIDTH,
            row_height=sparklines.ROW_HEIGHT,
            baseline_y=sparklines.BASELINE_Y,
        )
    )
    return Response(svg, media_type="image/svg+xml")
