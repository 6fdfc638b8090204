"""The odds page for one day, which is both the front page and each day of the archive."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from pennant.league.games import Round
from pennant.presentation.bracket import build_bracket_layout
from pennant.web.page_state import ArchivedPageState, PageState
from pennant.web.view_models.odds_page import ColumnSet, OddsPageView
from pennant.web.view_models.odds_table import Grouping

router = APIRouter()


@router.get("/")
def render_front_page(
    page_state: ArchivedPageState,
    group: Grouping = Grouping.DIVISION,
    columns: ColumnSet = ColumnSet.MAIN,
) -> HTMLResponse:
    """Render the front page, with teams grouped by `group` and the column set `columns`."""
    return render_odds_page(page_state, group, columns)


@router.get("/bracket")
def render_bracket_page(page_state: ArchivedPageState) -> HTMLResponse:
    """Render the likeliest or the actual bracket, and the likeliest pairings of the final."""
    forecast = page_state.load_forecast()
    rules = page_state.get_report_rules(forecast)
    return page_state.render(
        "bracket.html",
        rules,
        forecast=forecast,
        bracket=build_bracket_layout(forecast, rules),
        final_name=rules.final and rules.get_round_name(Round.WORLD_SERIES).name,
        preview_url=page_state.build_card_url(forecast),
    )


def render_odds_page(
    page_state: PageState, grouping: Grouping, column_set: ColumnSet
) -> HTMLResponse:
    """Render the odds page for the day and revision of `page_state`."""
    view = OddsPageView(page_state, grouping, column_set)
    return page_state.render(
        "odds.html",
        view.rules,
        view=view,
        forecast=view.forecast,
        scoreboard=view.scoreboard,
        preview_url=page_state.build_card_url(view.forecast),
    )
