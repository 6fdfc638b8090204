"""The archive pages, which show past forecasts by season and by day."""

from copy import replace

from fastapi import APIRouter
from fastapi.responses import HTMLResponse
from starlette.convertors import IntegerConvertor, register_url_convertor

from pennant.league.stages import Stage
from pennant.presentation.headlines import build_headline, build_season_summary
from pennant.presentation.season_swings import find_largest_swings
from pennant.presentation.stages import get_stage_labels
from pennant.services.queries.archive_reader import EmptyArchiveError
from pennant.web.charts.trends import build_division_charts
from pennant.web.dependencies import RevisionQuery, parse_day
from pennant.web.page_state import CurrentPageState, select_revision
from pennant.web.pages.front import render_odds_page
from pennant.web.view_models.archive import build_calendar_months
from pennant.web.view_models.odds_page import ColumnSet
from pennant.web.view_models.odds_table import Grouping

router = APIRouter()


class YearConvertor(IntegerConvertor):
    """Matches a four-digit year in a path.

    Starlette's `int` takes any number of digits, and Python refuses to parse thousands of them.
    """

    regex = "[0-9]{4}"


register_url_convertor("year", YearConvertor())


@router.get("/archive")
def render_archive_page(page_state: CurrentPageState) -> HTMLResponse:
    """Render the list of seasons, with a calendar of the selected date's season."""
    archive = page_state.services.documents
    try:
        selected_date = archive.find_nearest_date(page_state.day or archive.get_latest_date())
    except EmptyArchiveError:
        selected_date = None
    if selected_date is None:
        return page_state.render("empty.html")
    months = build_calendar_months(archive.list_dates(selected_date.year))
    return page_state.render(
        "archive.html", years=page_state.list_years(), selected_date=selected_date, months=months
    )


@router.get("/archive/{season:year}")
def render_season_page(page_state: CurrentPageState, season: int) -> HTMLResponse:
    """Render a season's summary, its odds charts and its calendar."""
    archive = page_state.services.documents
    last_date, latest_date = archive.list_dates(season)[-1], archive.get_latest_date()
    last_day = None if last_date == latest_date else last_date
    # Loaded first, so that a season without odds falls back to the standings of its last day.
    last_forecast = archive.load_forecast(last_day, page_state.model)
    history = archive.load_history(season, page_state.model)
    rules = page_state.get_current_rules(season)
    comeback, collapse = find_largest_swings(
        history,
        rules,
        page_state.model,
        page_state.services.record_books.find_record_dates(season, page_state.model),
    )
    years = page_state.list_years()
    is_past = season < latest_date.year or rules.calendar.abandoned_on is not None
    day = page_state.day if page_state.day and page_state.day.year == season else last_day
    return replace(page_state, day=day).render(
        "season.html",
        rules,
        last_forecast=last_forecast,
        history=history,
        last_day=last_day,
        preview_url=replace(page_state, day=last_day).build_card_url(last_forecast),
        headline=build_headline(
            last_forecast, None, page_state.get_report_rules(last_forecast), []
        ),
        summary=build_season_summary(
            last_forecast, page_state.get_report_rules(last_forecast), is_past
        ),
        is_past=is_past,
        stage_labels=get_stage_labels(Stage.PLAYOFFS, rules),
        comeback=comeback,
        collapse=collapse,
        charts=build_division_charts(history, rules, Stage.PLAYOFFS),
        months=build_calendar_months(archive.list_dates(season)),
        previous_season=max((year for year in years if year < season), default=None),
        next_season=min((year for year in years if year > season), default=None),
    )


@router.get("/archive/{when}")
def render_archived_day_page(
    page_state: CurrentPageState,
    when: str,
    group: Grouping = Grouping.DIVISION,
    columns: ColumnSet = ColumnSet.MAIN,
    revision: RevisionQuery = None,
) -> HTMLResponse:
    """Render the odds page for the date `when`."""
    day_state = replace(page_state, path="/", day=parse_day(when))
    return render_odds_page(select_revision(day_state, revision), group, columns)
