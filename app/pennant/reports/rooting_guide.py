"""The rooting guide: which result of each upcoming game helps each team."""

import datetime as dt
from typing import Self

from pydantic import Field

from pennant.league.stages import ClinchStatus, Stage
from pennant.reports.base import DailyReport, Report
from pennant.reports.schedule import RemainingGame


class Advice(Report):
    """One team's odds after each result of one game, as the what-if with that pick gives them."""

    team: str = Field(examples=["SEA"])
    prize: Stage
    """What the team is `playing_for` in the day's forecast."""
    game: str = Field(examples=["745713"])
    game_date: dt.date
    home: str = Field(examples=["SEA"])
    away: str = Field(examples=["TEX"])
    after_home_win: float = Field(examples=[0.842])
    after_away_win: float = Field(examples=[0.788])
    status_after_home_win: ClinchStatus
    status_after_away_win: ClinchStatus
    cheer_for: str | None = Field(examples=["SEA"])
    """Null when the difference is within simulation noise."""


class RootingGame(RemainingGame):
    """An upcoming game, and how much its result matters."""

    stakes: float | None = Field(examples=[0.011])
    """The result's total effect on the two teams' playoff odds; in the postseason, title odds.

    It is the forecast's figure.
    """


class RootingGuide(DailyReport):
    """Whom each team's fans should cheer for in the next games, and how much each matters."""

    model: str = Field(examples=["calibrated"])
    simulations: int = Field(examples=[50_000])
    advice: list[Advice]
    """For each team still playing for something: every game of the next day, and its own next game
    if that comes later."""
    games: list[RootingGame]
    """The games of the next day that has any."""

    def filter_by_team(self, team_code: str | None) -> Self:
        """Return the guide with only the advice for `team_code`, or with all if it is empty."""
        advice = [advice for advice in self.advice if not team_code or advice.team == team_code]
        return self.model_copy(update={"advice": advice})
