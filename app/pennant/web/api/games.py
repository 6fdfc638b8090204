"""API routes computed on request from the stored games: the schedule, games and what-ifs."""

from typing import Annotated

from fastapi import Query, Request, Response

from pennant.forecasting.schedule import build_remaining_schedule, build_season_games_report
from pennant.league.season import Season
from pennant.reports.forecast import Forecast
from pennant.reports.schedule import Schedule, SeasonGames
from pennant.sources.tabular.csv_export import format_games_csv
from pennant.web.api.rendering import (
    CSV_RESPONSES,
    MARKDOWN_RESPONSES,
    CSVResponse,
    FormatQuery,
    MarkdownRendererDep,
    RendererDep,
    create_api_router,
    resolve_format,
    to_json_response,
)
from pennant.web.dependencies import (
    GamesDay,
    ModelName,
    QueryDay,
    SeasonQuery,
    ServicesDep,
)
from pennant.web.live_lookup import LiveLookupDep
from pennant.web.what_if_query import WhatIfQuery

LeagueQuery = Annotated[
    str | None, Query(description="Only the games of this league's teams.", examples=["AL"])
]
TeamQuery = Annotated[str | None, Query(description="Only this team's games.", examples=["NYY"])]
BaselineQuery = Annotated[
    bool,
    Query(description="Simulate the same seasons without the assumptions, to compare with."),
]

router = create_api_router("From the stored games")


@router.get("/schedule", name="schedule", response_model=Schedule, responses=CSV_RESPONSES)
def get_schedule(
    services: ServicesDep,
    live: LiveLookupDep,
    date: QueryDay,
    model: ModelName,
    render: RendererDep,
    league: LeagueQuery = None,
    team: TeamQuery = None,
) -> Response:
    """The games still to play at the end of a day, with their ids and the odds of each."""
    live_odds = None if date else live.find_odds(None, model)
    forecaster = (
        live_odds.forecaster
        if live_odds
        else services.seasons.get_forecaster(services.resolve_date(date))
    )
    return render(build_remaining_schedule(forecaster, model, league, team))


@router.get("/games", name="games", response_model=SeasonGames, responses=CSV_RESPONSES)
def get_games(
    request: Request,
    services: ServicesDep,
    day: GamesDay,
    season: SeasonQuery = None,
    format: FormatQuery = None,
) -> Response:
    """Every game of a season or of one day, played or not.

    `pennant import` loads the CSV back unchanged.
    """
    stored_season = services.seasons.get_season(services.resolve_season(season, day))
    if day:
        stored_season = Season(
            stored_season.rules,
            (game for game in stored_season.games if day in (game.date, game.finished)),
        )
    if resolve_format(request, format, ["csv"]) == "csv":
        return CSVResponse(
            format_games_csv(stored_season.games, services.is_demo),
            f"games-{day or stored_season.year}",
        )
    return to_json_response(build_season_games_report(stored_season, services.is_demo))


@router.get("/what-if", name="what_if", response_model=Forecast, responses=MARKDOWN_RESPONSES)
def get_what_if(
    services: ServicesDep,
    live: LiveLookupDep,
    date: QueryDay,
    model: ModelName,
    what_if: WhatIfQuery,
    render: MarkdownRendererDep,
    baseline: BaselineQuery = False,
) -> Response:
    """A day's forecast, given the winners of some games or other strengths for some teams.

    The same URL gives the same result. With nothing picked, it is the day's published forecast.
    But while that day's games are in progress, it counts them, and has a note of the kind `live`.
    """
    live_odds = live.find_odds(date, model)  # Also marks the response of the other cases as live.
    if baseline:
        return render(services.what_ifs.get_baseline(services.resolve_date(date), model))
    if not what_if:
        return render(
            live_odds.document if live_odds else services.documents.load_forecast(date, model)
        )
    return render(services.what_ifs.compute_forecast(services.resolve_date(date), model, what_if))
