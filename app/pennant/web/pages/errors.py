"""The pages that the error handlers render.

The error page links to the nearest available day and to the available seasons. The other is the
fallback for a day that has no odds.
"""

from contextlib import suppress
from copy import replace
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.responses import HTMLResponse

from pennant.errors import NoOddsError, PennantError
from pennant.league.games import group_by
from pennant.services.queries.archive_reader import EmptyArchiveError
from pennant.web.page_state import PageState
from pennant.web.sharing.images import render_image_response
from pennant.web.sharing.widget import WIDGET_PATH_PREFIX, render_widget_error
from pennant.web.view_models.archive import build_calendar_months, parse_approximate_date

_TITLE_BY_STATUS = {
    HTTPStatus.BAD_REQUEST: "Something in that address is wrong",
    HTTPStatus.NOT_FOUND: "Nothing here",
    HTTPStatus.TOO_MANY_REQUESTS: "Busy for a moment",
    HTTPStatus.SERVICE_UNAVAILABLE: "Rain delay",
}


def render_error_page(request: Request, status: int, message: str) -> HTMLResponse:
    """Render the error page with the HTTP status code `status` and the explanation `message`."""
    http_status, page_state = HTTPStatus(status), PageState.from_failed_request(request)
    path = page_state.path
    if path.startswith(WIDGET_PATH_PREFIX):
        if http_status is HTTPStatus.NOT_FOUND and not request.path_params:
            message += f" A widget's address ends with {WIDGET_PATH_PREFIX}/teams/ and a team."
        return render_widget_error(page_state, status, message)
    path_date = path.removeprefix("/archive/") if path.startswith("/archive/") else None
    requested_date = parse_approximate_date(path_date or request.query_params.get("date", ""))
    nearest_date, years = None, []
    # Only GET requests go through the work queue, so other methods must not do expensive work.
    if request.method == "GET" and http_status in (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND):
        with suppress(PennantError):  # The database may be down, or empty.
            archive = page_state.services.documents
            nearest_date = archive.find_nearest_date(requested_date or archive.get_latest_date())
            years = archive.list_years()
    return replace(page_state, day=nearest_date if requested_date else None).render(
        "error.html",
        page_state.get_current_rules(nearest_date.year) if nearest_date else None,
        status,
        status=int(status),
        title=_TITLE_BY_STATUS.get(http_status, http_status.phrase),
        message=message,
        nearest_date=nearest_date,
        years=years,
    )


def render_no_odds_page(request: Request, error: NoOddsError | EmptyArchiveError) -> Response:
    """Explain `error` in the form that `request` expects: a widget, an image or a page.

    The page has the day's standings, unless the archive is empty.
    """
    page_state = PageState.from_failed_request(request)
    is_empty = isinstance(error, EmptyArchiveError)
    message = "No forecast has been published yet." if is_empty else str(error)
    if page_state.path.startswith(WIDGET_PATH_PREFIX):
        return render_widget_error(page_state, HTTPStatus.NOT_FOUND, message)
    if page_state.path.endswith(".png"):
        return render_image_response(page_state, "no_odds", "no odds", None, message=message)
    if isinstance(error, EmptyArchiveError):
        return page_state.render("empty.html")
    is_latest = error.date == page_state.services.documents.get_latest_date()
    day = None if is_latest and error.revision is None else error.date
    page_state = replace(page_state, day=day, revision=error.revision)
    standings = page_state.load_standings()
    rules = page_state.get_report_rules(standings)
    return page_state.render(
        "no_odds.html",
        rules,
        reason=str(error),
        standings=standings,
        months=build_calendar_months(page_state.services.documents.list_dates(standings.season)),
        teams_by_race=group_by(standings.teams, lambda team: rules.get_division_title(team.team)),
    )
