"""The trends report: every team's rating and odds by day, as the graphs show them."""

import datetime as dt
from typing import ClassVar, Self

from pydantic import Field

from pennant.league.rules import Rules
from pennant.league.stages import ClinchStatus, Stage
from pennant.league.teams import Team
from pennant.reports.base import TabularReport, TeamReport, to_team_fields
from pennant.reports.history import SeasonHistory


class TeamTrend(TeamReport):
    """One team's rating, odds and status. Each list has a value for each of the `dates`."""

    rating: list[float] = Field(examples=[[1.21, 1.23]])
    odds: dict[Stage, list[float | None]]
    """Null for a stage that the season did not have."""
    status: dict[Stage, list[ClinchStatus | None]]

    @classmethod
    def from_history(cls, team: Team, history: SeasonHistory) -> Self:
        """Return the daily figures of `team` in `history`."""
        return cls(
            **to_team_fields(team),
            rating=history.list_ratings(team.code),
            odds={stage: history.list_odds(team.code, stage) for stage in Stage},
            status={stage: history.list_clinch_statuses(team.code, stage) for stage in Stage},
        )


class Trends(TabularReport):
    """Every team's rating and odds on each day of a season. The CSV has a row per team per day."""

    main_table: ClassVar[str] = "days"

    season: int = Field(examples=[2024])
    model: str = Field(examples=["calibrated"])
    demo: bool = False
    """True when the season is synthetic."""
    dates: list[dt.date]
    """From the day before the season: each day's newest revision, unless one is requested."""
    recomputed: list[bool]
    """For each of the `dates`, true if it was computed afterwards, not published on the day."""
    teams: list[TeamTrend]
    evidence_sources: list[str] = Field([], examples=[["Sportsbook"]])
    """The sources of the rosters, projections and adjustments that any day used."""

    @classmethod
    def from_history(cls, history: SeasonHistory, rules: Rules, model: str) -> Self:
        """Return the trends of every team in `rules`. `model` names the model behind `history`."""
        teams = [TeamTrend.from_history(team, history) for team in rules.teams]
        recomputed = [day.recomputed for day in history.days]
        return cls(
            season=rules.year,
            model=model,
            dates=history.dates,
            recomputed=recomputed,
            teams=teams,
            evidence_sources=history.evidence_sources,
        )

    @property
    def days(self) -> list[dict[str, object]]:
        """The main table: a row for each team on each date."""
        return [
            {
                "date": date,
                "team": team.team,
                "rating": team.rating[day_index],
                "odds": {stage: values[day_index] for stage, values in team.odds.items()},
                "status": {stage: values[day_index] for stage, values in team.status.items()},
                "recomputed": self.recomputed[day_index],
            }
            for day_index, date in enumerate(self.dates)
            for team in self.teams
        ]
