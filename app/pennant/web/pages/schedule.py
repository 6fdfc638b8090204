"""The schedule page: the remaining games, optionally filtered by league or team."""

import datetime as dt

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from pennant.forecasting.schedule import build_remaining_schedule, resolve_league_code
from pennant.web.page_state import CurrentPageState
from pennant.web.view_models.schedule import (
    explain_empty_schedule,
    list_schedule_strengths,
    paginate_games,
)

router = APIRouter()

SCHEDULE_PAGE_SIZE = 240


@router.get("/schedule")
def render_schedule_page(
    page_state: CurrentPageState,
    league: str = "",
    team: str = "",
    start: dt.date | None = None,
) -> HTMLResponse:
    """Render the page of remaining games that includes the date `start`, or else the first page."""
    forecaster = page_state.get_forecaster()
    rules = forecaster.rules
    team = team and rules.get_team(team).code
    league = league and resolve_league_code(rules, league)
    league_names = {
        league_rules.code: league_rules.name.removesuffix(" League")
        for league_rules in rules.leagues
    }
    schedule = build_remaining_schedule(forecaster, page_state.model, league or None, team or None)
    return page_state.render(
        "schedule.html",
        rules,
        schedule=schedule,
        game_page=paginate_games(schedule.games, start, SCHEDULE_PAGE_SIZE),
        league_code=league,
        schedule_strengths=[] if team else list_schedule_strengths(page_state, league),
        team_code=team,
        empty_reason=None
        if schedule.games
        else explain_empty_schedule(page_state, forecaster, league, team),
        league_options=[
            (code, name, page_state.build_link(page_state.path, league=code))
            for code, name in {"": "Both leagues", **league_names}.items()
            if len(league_names) > 1
        ],
        json_url=page_state.build_url(
            "/api/v1/schedule",
            date=None if forecaster.is_live else schedule.date,
            model=page_state.model,
            league=league,
            team=team,
        ),
    )
