"""API routes for live odds, scenarios, the rooting guide, odds changes, schedules and finals."""

import datetime as dt
from typing import Annotated

from fastapi import Query, Response

from pennant.errors import NotFoundError
from pennant.league.stages import Stage
from pennant.reports.forecast import Forecast
from pennant.reports.forecast_extracts import Finals, ScheduleStrengths
from pennant.reports.live import Live
from pennant.reports.odds_changes import Moves
from pennant.reports.rooting_guide import RootingGuide
from pennant.reports.rosters import Offseason
from pennant.reports.scenarios import Scenarios
from pennant.services.queries.freshness import Freshness
from pennant.services.queries.game_impact import resolve_comparison_date
from pennant.services.queries.offseason import load_offseason
from pennant.web.api.rendering import (
    CSV_RESPONSES,
    MARKDOWN_RESPONSES,
    MarkdownRendererDep,
    RendererDep,
    create_api_router,
)
from pennant.web.dependencies import ModelName, QueryDay, RevisionQuery, ServicesDep, SiteServices
from pennant.web.live_lookup import LiveLookup, LiveLookupDep
from pennant.web.middleware.response_cache import mark_live_response

SinceQuery = Annotated[
    dt.date | None,
    Query(description="An earlier day of the same season; the day before if left out."),
]
GuideTeamQuery = Annotated[
    str | None, Query(description="Only the advice for this team.", examples=["NYY"])
]
StageQuery = Annotated[Stage, Query(description="Which of the odds to explain.")]

router = create_api_router("Game night")


@router.get("/live", name="live", response_model=Live, responses=CSV_RESPONSES)
def get_live_odds(services: ServicesDep, model: ModelName, render: RendererDep) -> Response:
    """Today's scores, and every team's odds given those scores. Updated every 30 seconds."""
    return mark_live_response(render(services.live.build_report(model)))


@router.get("/scenarios", name="scenarios", response_model=Scenarios, responses=CSV_RESPONSES)
def get_scenarios(
    services: ServicesDep,
    live: LiveLookupDep,
    date: QueryDay,
    model: ModelName,
    render: RendererDep,
) -> Response:
    """The results of the next day's games with which a team would clinch or be eliminated."""
    live_odds = None if date else live.find_odds(None, model)
    date = live_odds.forecast.date if live_odds else services.resolve_date(date)
    return render(services.game_impacts.get_scenarios(date, model, live_odds))


@router.get(
    "/rooting-guide",
    name="rooting_guide",
    response_model=RootingGuide,
    responses=MARKDOWN_RESPONSES,
)
def get_rooting_guide(
    services: ServicesDep,
    live: LiveLookupDep,
    date: QueryDay,
    model: ModelName,
    render: MarkdownRendererDep,
    team: GuideTeamQuery = None,
) -> Response:
    """Each team's odds after a home win, and after a road win, in each of the next games.

    They are exactly the odds that the what-if gives when that result is picked.
    """
    live_odds = None if date else live.find_odds(None, model)
    forecast = live_odds.forecast if live_odds else _load_replayable_forecast(services, date, model)
    team_code = team and services.get_rules(forecast.season).get_team(team).code
    guide = services.game_impacts.get_rooting_guide(forecast, live_odds)
    return render(guide.filter_by_team(team_code))


@router.get("/moves", name="moves", response_model=Moves, responses=CSV_RESPONSES)
def get_odds_changes(
    services: ServicesDep,
    date: QueryDay,
    model: ModelName,
    render: RendererDep,
    since: SinceQuery = None,
    prize: StageQuery = Stage.PLAYOFFS,
) -> Response:
    """Each team's change in odds between two days, split among the games and the ratings."""
    end_forecast = _load_replayable_forecast(services, date, model)
    since = resolve_comparison_date(end_forecast.date, since)
    start_forecast = (
        services.documents.load_earlier_forecast(end_forecast, (end_forecast.date - since).days)
        if since < end_forecast.date
        else end_forecast
    )
    if start_forecast is None:
        raise NotFoundError(f"{since} has no forecast under the same rules as {end_forecast.date}.")
    return render(services.game_impacts.get_odds_changes(start_forecast, end_forecast, prize))


@router.get("/offseason", name="offseason", response_model=Offseason, responses=CSV_RESPONSES)
def get_offseason(
    services: ServicesDep, date: QueryDay, model: ModelName, render: RendererDep
) -> Response:
    """Who has joined and left each team since last season, and what each player is worth.

    It is the same for every model, but only `calibrated` uses it.
    """
    return render(load_offseason(services.database, services.resolve_date(date)))


@router.get(
    "/schedule-strength",
    name="schedule_strength",
    response_model=ScheduleStrengths,
    responses=CSV_RESPONSES,
)
def get_schedule_strength(
    live: LiveLookupDep,
    date: QueryDay,
    model: ModelName,
    render: RendererDep,
    revision: RevisionQuery = None,
) -> Response:
    """Every team's remaining schedule, from the hardest to the easiest."""
    return render(ScheduleStrengths.from_forecast(_load_forecast(live, date, model, revision)))


@router.get("/finals", name="finals", response_model=Finals, responses=CSV_RESPONSES)
def get_finals(
    live: LiveLookupDep,
    date: QueryDay,
    model: ModelName,
    render: RendererDep,
    revision: RevisionQuery = None,
) -> Response:
    """The likeliest pairings of the World Series."""
    return render(Finals.from_forecast(_load_forecast(live, date, model, revision)))


def _load_forecast(
    live: LiveLookup, date: dt.date | None, model: str, revision: int | None
) -> Forecast:
    """Return the forecast that pages show: the live one, if `date` and `revision` are None."""
    is_latest = date is None and revision is None
    if is_latest and (live_odds := live.find_odds(None, model)):
        return live_odds.document
    return live.services.documents.load_forecast(date, model, revision)


def _load_replayable_forecast(services: SiteServices, date: dt.date | None, model: str) -> Forecast:
    """Return the forecast for `date` (None for the latest), computed if the games have changed.

    Raises:
        NotFoundError: The rules have changed since it was published, so it cannot be replayed.
    """
    forecast = services.documents.load_forecast(date, model)
    if services.documents.load_rules(forecast) != services.get_rules(forecast.season):
        raise NotFoundError(f"{forecast.date} was published under rules that have since changed.")
    if services.documents.check_freshness(forecast) is not Freshness.CURRENT:
        return services.documents.compute_forecast(forecast.date, model)
    return forecast
