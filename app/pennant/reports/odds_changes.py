"""Reports that attribute the change in odds between two days to its causes."""

import datetime as dt
from enum import StrEnum
from typing import Any, ClassVar

from pydantic import Field

from pennant.league.stages import ClinchStatus, Stage
from pennant.reports.base import DailyReport, Report
from pennant.reports.forecast import Forecast
from pennant.reports.schedule import SeasonGame


class Cause(StrEnum):
    """The cause of one part of a change in odds."""

    GAME = "game"
    OTHER_GAMES = "other_games"
    TRANSACTION = "transaction"
    RATINGS = "ratings"
    PROJECTION = "projection"
    ADJUSTMENT = "adjustment"
    OTHER_EVIDENCE = "other_evidence"
    REMAINDER = "remainder"
    LIVE_GAMES = "live_games"


class MovePart(Report):
    """The part of the change in a team's odds that is due to one cause."""

    cause: Cause
    """`game` is one result, and `ratings` the change in the teams' estimated strengths.

    `transaction` is a player's arrival or departure in the offseason. `other_games` adds up the
    games between other teams that had little effect. `remainder` is the simulation noise in the two
    days' odds, with the effect of any game that was called off or corrected.

    `projection` is a file of win totals and `adjustment` a trade or injury, each dated in the span.
    `other_evidence` adds up those that are not listed.
    """
    game: str | None = Field(None, examples=["746999"])
    """Null unless the cause is `game`, as are `home`, `away` and `winner`."""
    home: str | None = Field(None, examples=["BAL"])
    away: str | None = Field(None, examples=["DET"])
    winner: str | None = Field(None, examples=["DET"])
    player: str | None = Field(None, examples=["Juan Soto"])
    """Null unless the cause is `transaction`, as are `player_team` and `player_wins`."""
    player_team: str | None = Field(None, examples=["NYM"])
    """The team that added or lost him."""
    player_wins: float | None = Field(None, examples=[5.2])
    """The wins per 162 games that this added to that team; negative if it lost him."""
    change: float = Field(examples=[0.15])
    label: str | None = Field(None, examples=["Shortstop out"])
    """A projection's source, or an adjustment's reason or else its source."""
    adjusted_team: str | None = Field(None, examples=["BAL"])
    """The team of an adjustment."""


class TeamMove(Report):
    """The change in one team's odds, split by cause."""

    team: str = Field(examples=["DET"])
    before: float = Field(examples=[0.412])
    after: float = Field(examples=[0.695])
    status: ClinchStatus
    """The team's clinch status on the later day."""
    change: float = Field(examples=[0.283])
    parts: list[MovePart]
    """They add up to `change`. The games come first, from the largest part to the smallest."""


class Moves(DailyReport):
    """Why each team's odds of a stage changed between `since` and `date`."""

    main_table: ClassVar[str] = "parts"

    model: str = Field(examples=["calibrated"])
    since: dt.date = Field(examples=["2024-09-21"])
    prize: Stage
    simulations: int = Field(examples=[50_000])
    """The number of seasons simulated to measure the parts."""
    teams: list[TeamMove]
    games: list[SeasonGame]
    """The games that ended after `since`, through `date`."""

    def with_live_forecast(self, forecast: Forecast) -> Moves:
        """Return the changes extended to the odds of `forecast`, by one more part for each team."""
        live_teams, teams = {team.team: team for team in forecast.teams}, []
        for team in self.teams:
            after = getattr(live_teams[team.team].odds, self.prize)
            fields = {
                "after": after,
                "status": getattr(live_teams[team.team].status, self.prize),
                "change": after - team.before,
                "parts": [*team.parts, MovePart(cause=Cause.LIVE_GAMES, change=after - team.after)],
            }
            teams.append(team.model_copy(update=fields))
        return self.model_copy(update={"teams": teams})

    def group_changes_by_game(self) -> dict[str, dict[str, float]]:
        """Return each game's effect on the odds, by game id and then by team code."""
        changes: dict[str, dict[str, float]] = {}
        for team in self.teams:
            for part in team.parts:
                if part.game:
                    changes.setdefault(part.game, {})[team.team] = part.change
        return changes

    @property
    def parts(self) -> list[dict[str, Any]]:
        """The main table: a row for each part of each team's change in odds."""
        return [
            {"since": self.since, "prize": self.prize, "team": team.team, **dict(part)}
            for team in self.teams
            for part in team.parts
        ]
