"""API routes for one team's odds given its next games or a series, and for its opponents."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query, Response

from pennant.errors import NotFoundError
from pennant.forecasting.conditional_odds.team_reports import TeamConditions
from pennant.league.rules import MAX_GAMES_PER_TEAM
from pennant.reports.conditional_odds import (
    DEFAULT_NEXT_GAME_COUNT,
    NextGames,
    PostseasonOpponents,
    RemainingSeries,
)
from pennant.reports.forecast import Forecast
from pennant.web.api.documents import TeamCodePath
from pennant.web.api.rendering import CSV_RESPONSES, RendererDep, create_api_router
from pennant.web.dependencies import ModelName, QueryDay, RevisionQuery, ServicesDep
from pennant.web.live_lookup import LiveLookupDep

router = create_api_router("One team's outlook")


@dataclass
class TeamRequest:
    """The parameters that select one team in one forecast."""

    services: ServicesDep
    live: LiveLookupDep
    team: TeamCodePath
    date: QueryDay
    model: ModelName
    revision: RevisionQuery = None

    def load_conditions(self, next_game_count: int | None = None) -> TeamConditions:
        """Return the team's conditional odds in the forecast that its page shows.

        During games that is the live one, if `date` and `revision` are None. If the stored games no
        longer give the published one, a forecast is computed from them.

        Raises:
            NotFoundError: `revision` is given, and can no longer be reproduced.
        """
        is_latest = self.date is None and self.revision is None
        if is_latest and (live_odds := self.live.find_odds(None, self.model)):
            return self.services.conditional_odds.get_live_team_conditions(
                live_odds, self._resolve_team_code(live_odds.document), next_game_count
            )
        documents = self.services.documents
        forecast = documents.load_forecast(self.date, self.model, self.revision)
        conditions = self._find_conditions(forecast, next_game_count)
        if not conditions and self.revision is None:
            forecast = documents.compute_forecast(forecast.date, self.model)
            conditions = self._find_conditions(forecast, next_game_count)
        if not conditions:
            raise NotFoundError(
                f"Revision {forecast.revision} of {forecast.date} cannot be simulated again, "
                "because its games, rules or model have changed. Leave out `revision`."
            )
        return conditions

    def _find_conditions(
        self, forecast: Forecast, next_game_count: int | None
    ) -> TeamConditions | None:
        return self.services.conditional_odds.find_team_conditions(
            forecast, self._resolve_team_code(forecast), next_game_count
        )

    def _resolve_team_code(self, forecast: Forecast) -> str:
        return self.services.documents.load_rules(forecast).get_team(self.team).code


TeamRequestDep = Annotated[TeamRequest, Depends()]
GamesQuery = Annotated[
    int, Query(ge=1, le=MAX_GAMES_PER_TEAM, description="How many games; 10 and 20 are fastest.")
]


@router.get(
    "/teams/{team}/next-games", name="next_games", response_model=NextGames, responses=CSV_RESPONSES
)
def get_next_games(
    request: TeamRequestDep, render: RendererDep, games: GamesQuery = DEFAULT_NEXT_GAME_COUNT
) -> Response:
    """A team's odds after each record in its next games, and how likely each record is."""
    return render(request.load_conditions(games).build_next_games(games))


@router.get(
    "/teams/{team}/series", name="series", response_model=RemainingSeries, responses=CSV_RESPONSES
)
def get_remaining_series(request: TeamRequestDep, render: RendererDep) -> Response:
    """A team's remaining series, ranked by the gap in its odds between winning and losing each."""
    return render(request.load_conditions().build_series())


@router.get(
    "/teams/{team}/opponents",
    name="opponents",
    response_model=PostseasonOpponents,
    responses=CSV_RESPONSES,
)
def get_opponents(request: TeamRequestDep, render: RendererDep) -> Response:
    """The chance that a team meets each opponent in each round of the postseason."""
    return render(request.load_conditions().build_opponents())
