"""The report of who has joined and left each team since last season."""

import datetime as dt
from collections.abc import Mapping
from enum import StrEnum
from typing import Any, ClassVar, Self

from pydantic import Field

from pennant.league.rosters import RosterMove, TeamRoster
from pennant.league.rules import Rules
from pennant.reports.base import Report, TeamReport, to_team_fields


class MoveDirection(StrEnum):
    """Whether a player joined a team or left it."""

    ARRIVED = "arrived"
    DEPARTED = "departed"


class PlayerMove(Report):
    """A player who has joined or left a team since last season."""

    player: str = Field(examples=["Juan Soto"])
    player_id: str = Field(examples=["665742"])
    """His id in the MLB Stats API."""
    direction: MoveDirection
    other_team: str | None = Field(examples=["NYY"])
    """Where he came from or went. Null if he did not play last season, or is on no roster."""
    wins: float = Field(examples=[5.2])
    """What he is projected to add to a team, in wins per 162 games above a replacement player."""
    change: float = Field(examples=[5.2])
    """What the move adds to this team: `wins` or its negative. Until two weeks before opening day,
    a team loses only half of an unsigned player."""

    @classmethod
    def from_move(cls, move: RosterMove) -> Self:
        """Return the report of `move`."""
        return cls(
            player=move.name,
            player_id=move.player_id,
            direction=MoveDirection.ARRIVED if move.is_arrival else MoveDirection.DEPARTED,
            other_team=move.other_team,
            wins=move.wins,
            change=move.change,
        )


class TeamOffseason(TeamReport):
    """One team's moves since last season."""

    changed_on: dt.date = Field(examples=["2024-12-11"])
    """The day on which Pennant last saw its roster or its moves change."""
    change: float = Field(examples=[3.4])
    """The sum of the moves' `change`, in wins per 162 games."""
    moves: list[PlayerMove]
    """From the most valuable player to the least."""


class Offseason(Report):
    """The offseason's moves, as known on `date`."""

    main_table: ClassVar[str] = "moves"

    season: int = Field(examples=[2025])
    date: dt.date = Field(examples=["2025-01-15"])
    demo: bool = False
    teams: list[TeamOffseason]
    """From the winter's biggest winner to its biggest loser. Empty without rosters."""

    @classmethod
    def from_rosters(cls, rules: Rules, date: dt.date, rosters: Mapping[str, TeamRoster]) -> Self:
        """Return the report of `rosters`, each team's on `date` by team code."""
        teams = [
            TeamOffseason(
                **to_team_fields(team),
                changed_on=roster.date,
                change=round(sum(move.change for move in roster.moves), 1) + 0.0,
                moves=[PlayerMove.from_move(move) for move in roster.moves],
            )
            for team in rules.teams
            if (roster := rosters.get(team.code))
        ]
        return cls(season=rules.year, date=date, teams=sorted(teams, key=lambda team: -team.change))

    @property
    def moves(self) -> list[dict[str, Any]]:
        """The main table: a row for each move of each team."""
        return [{"team": team.team, **dict(move)} for team in self.teams for move in team.moves]
