"""A small page of a team's odds that other sites can embed in an iframe."""

from typing import Literal, get_args

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from pennant.presentation.stages import get_labels_by_stage
from pennant.web.middleware.response_headers import build_content_security_policy
from pennant.web.page_state import ArchivedPageState, PageState
from pennant.web.view_models.team import TeamView

WIDGET_PATH_PREFIX = "/embed"

Theme = Literal["auto", "light", "dark"]

router = APIRouter()


@router.get("/embed/teams/{code}")
def render_team_widget(
    page_state: ArchivedPageState, code: str, theme: Theme = "auto"
) -> HTMLResponse:
    """Render the widget of the team that `code` names, with headers that let any site frame it."""
    team_view = TeamView(page_state, code)
    response = page_state.render(
        "widget.html",
        team_view.rules,
        theme=theme,
        team_view=team_view,
        labels_by_stage=get_labels_by_stage(team_view.rules),
    )
    return _allow_framing(response)


def render_widget_error(page_state: PageState, status: int, message: str) -> HTMLResponse:
    """Render `message` as a widget. The usual error page forbids framing, so it would be blank."""
    theme = page_state.request.query_params.get("theme")
    response = page_state.render(
        "widget.html",
        None,
        status,
        theme=theme if theme in get_args(Theme) else "auto",
        team_view=None,
        error_message=message.replace("`", ""),
    )
    return _allow_framing(response)


def _allow_framing(response: HTMLResponse) -> HTMLResponse:
    response.headers["Content-Security-Policy"] = build_content_security_policy(
        "'none'", frame_ancestors="*"
    )
    return response
