"""API routes for each day's reports, archived or computed, and for the archive's index."""

from typing import Annotated

from fastapi import Path, Response

from pennant.reports.archive import ArchiveIndex, TeamHistory
from pennant.reports.forecast import Forecast
from pennant.reports.ratings import Ratings
from pennant.reports.standings import Standings
from pennant.reports.trends import Trends
from pennant.web.api.rendering import (
    CSV_RESPONSES,
    MARKDOWN_RESPONSES,
    MarkdownRendererDep,
    RendererDep,
    create_api_router,
)
from pennant.web.dependencies import (
    ModelName,
    PathDay,
    QueryDay,
    RevisionQuery,
    SeasonQuery,
    ServicesDep,
)

TeamCodePath = Annotated[
    str,
    Path(
        description="The franchise's code in any season.",
        openapi_examples={"Yankees": {"value": "NYY"}},
    ),
]

router = create_api_router("Any day")


@router.get(
    "/forecasts/{date}", name="forecast", response_model=Forecast, responses=MARKDOWN_RESPONSES
)
def get_forecast(
    services: ServicesDep,
    date: PathDay,
    model: ModelName,
    render: MarkdownRendererDep,
    revision: RevisionQuery = None,
) -> Response:
    """Each team's odds and projected record, the next games, and the likeliest bracket."""
    return render(services.documents.load_forecast(date, model, revision))


@router.get("/ratings/{date}", name="ratings", response_model=Ratings, responses=CSV_RESPONSES)
def get_ratings(
    services: ServicesDep,
    date: PathDay,
    model: ModelName,
    render: RendererDep,
    revision: RevisionQuery = None,
) -> Response:
    """Each team's strength, its uncertainty, and how well the model fits the games."""
    return render(services.documents.load_ratings(date, model, revision))


@router.get(
    "/standings/{date}", name="standings", response_model=Standings, responses=MARKDOWN_RESPONSES
)
def get_standings(
    services: ServicesDep,
    date: PathDay,
    render: MarkdownRendererDep,
    revision: RevisionQuery = None,
) -> Response:
    """Records, magic numbers, and proofs of who has clinched and who is out."""
    return render(services.documents.load_standings(date, revision))


@router.get("/archive", name="archive", response_model=ArchiveIndex, responses=CSV_RESPONSES)
def get_archive_index(
    services: ServicesDep, render: RendererDep, season: SeasonQuery = None
) -> Response:
    """The seasons that are stored, those with archived days, and one season's days."""
    return render(services.documents.build_index(season))


@router.get(
    "/teams/{team}/history",
    name="team_history",
    response_model=TeamHistory,
    responses=CSV_RESPONSES,
)
def get_team_history(
    services: ServicesDep,
    team: TeamCodePath,
    model: ModelName,
    render: RendererDep,
    season: SeasonQuery = None,
    revision: RevisionQuery = None,
) -> Response:
    """One team's record, rating and odds on every day of a season."""
    return render(services.documents.load_team_history(team, season, model, revision))


@router.get("/history", name="history", response_model=Trends, responses=CSV_RESPONSES)
def get_history(
    services: ServicesDep,
    date: QueryDay,
    model: ModelName,
    render: RendererDep,
    season: SeasonQuery = None,
    revision: RevisionQuery = None,
) -> Response:
    """Every team's odds and rating on each day of a season, or on those through a date."""
    year = services.resolve_season(season, date)
    season_history = services.documents.load_history(
        year, model, services.resolve_date(date) if date else None, revision
    )
    return render(Trends.from_history(season_history, services.get_rules(year), model))
