"""The API route for a season's events."""

from typing import Annotated

from fastapi import Query, Request, Response

from pennant.reports.events import Event, Events, LinkedEvent
from pennant.web.api.rendering import CSV_RESPONSES, RendererDep, create_api_router
from pennant.web.dependencies import ModelName, QueryDay, ServicesDep, SiteServices
from pennant.web.path_form import to_path_form
from pennant.web.urls import build_url

router = create_api_router("Events")


@router.get("/events", name="events", response_model=Events, responses=CSV_RESPONSES)
def get_events(
    request: Request,
    services: ServicesDep,
    date: QueryDay,
    model: ModelName,
    render: RendererDep,
    since: Annotated[
        str | None, Query(description="The `id` of an event. Only later ones are listed.")
    ] = None,
    team: Annotated[str | None, Query(description="Only this team's events.")] = None,
) -> Response:
    """A season's clinches, eliminations, series won, large changes in odds and retractions."""
    year = services.resolve_date(date).year
    team_code = services.get_rules(year).get_team(team).code if team else None
    events = [
        LinkedEvent(**dict(event), url=_build_event_url(request, services, event))
        for event in services.events.list_events(date, model, since)
        if team_code in (None, event.team)
    ]
    return render(Events(season=year, model=model, events=events))


def _build_event_url(request: Request, services: SiteServices, event: Event) -> str:
    """Build the URL of the page of `event`. An export keeps only the front page of a past day."""
    path = event.page_path
    if static_site := services.static_site:
        has_day = static_site.has_url(build_url(request, "/", date=event.date))
        path = to_path_form(f"/archive/{event.date}" if has_day else f"/teams/{event.team}", {})
    return services.public_url.to_absolute(build_url(request, path))
