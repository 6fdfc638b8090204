"""The view model of the offseason's moves, on the front page and team pages."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from pennant.forecasting.rating_models import does_use_evidence
from pennant.league.rosters import LAST_ROSTER_MONTH
from pennant.presentation.offseason import (
    MoveList,
    RankedTeam,
    describe_offseason,
    list_losers,
    list_winners,
    split_moves,
)
from pennant.reports.forecast import Forecast
from pennant.reports.rosters import MoveDirection, Offseason
from pennant.services.queries.offseason import load_offseason
from pennant.web.page_state import PageState


class TeamOffseasonView(NamedTuple):
    """One team's moves, with a sentence that sums them up."""

    summary: str
    arrivals: MoveList
    departures: MoveList
    has_discounted_moves: bool


@dataclass(frozen=True)
class OffseasonView:
    """The moves that a forecast takes into account."""

    offseason: Offseason

    @classmethod
    def from_forecast(cls, page_state: PageState, forecast: Forecast) -> Self | None:
        """Build the view, or return None if `forecast` used no rosters or is too late for it."""
        if forecast.date.month > LAST_ROSTER_MONTH or not does_use_evidence(forecast.model):
            return None
        offseason = load_offseason(page_state.services.database, forecast.date)
        return cls(offseason) if offseason.teams else None

    @property
    def winners(self) -> list[RankedTeam]:
        """The teams that have gained the most."""
        return list_winners(self.offseason)

    @property
    def losers(self) -> list[RankedTeam]:
        """The teams that have lost the most."""
        return list_losers(self.offseason)

    def build_team_view(self, team_code: str) -> TeamOffseasonView | None:
        """Return the moves of `team_code`, or None if its roster is unknown."""
        team = next((team for team in self.offseason.teams if team.team == team_code), None)
        if team is None:
            return None
        return TeamOffseasonView(
            describe_offseason(team, self.offseason),
            split_moves(team, MoveDirection.ARRIVED),
            split_moves(team, MoveDirection.DEPARTED),
            has_discounted_moves=any(abs(move.change) < move.wins for move in team.moves),
        )
