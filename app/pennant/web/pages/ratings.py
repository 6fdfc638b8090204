"""The ratings page, which shows each team's strength."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from pennant.forecasting.rating_models import has_too_few_games
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.reports.ratings import Ratings
from pennant.web.charts.axes import Axis, Scale
from pennant.web.page_state import ArchivedPageState, PageState

router = APIRouter()


@router.get("/ratings")
def render_ratings_page(page_state: ArchivedPageState) -> HTMLResponse:
    """Render each team's rating and its interval, by league."""
    ratings = _load_ratings(page_state)
    rules = page_state.get_report_rules(ratings)
    axis_values = [value for team in ratings.teams for value in (team.low, team.rating, team.high)]
    return page_state.render(
        "ratings.html",
        rules,
        ratings=ratings,
        is_custom_model=ratings.model not in BUILT_IN_MODELS,
        teams_by_league={
            league.name: [team for team in ratings.teams if team.league == league.code]
            for league in rules.leagues
        },
        scale=Scale(Axis("Rating", is_log=True), [1, *axis_values]),
    )


def _load_ratings(page_state: PageState) -> Ratings:
    """Load the requested model's ratings. The default is classic, or calibrated early in a season.

    Classic is preferred because it alone has a home advantage and a bias for each team.
    """
    ratings = page_state.services.documents.load_ratings(
        page_state.day, page_state.requested_model or "classic", page_state.revision
    )
    if not page_state.requested_model and has_too_few_games(ratings.model, ratings):
        return page_state.services.documents.load_ratings(
            page_state.day, "calibrated", page_state.revision
        )
    return ratings
