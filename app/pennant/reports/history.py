"""Compact daily summaries for graphs and scoring, which load quickly for an entire season."""

import datetime as dt
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from pennant.league.stages import ClinchStatus, Stage
from pennant.league.teams import Team
from pennant.reports.archive import TeamDay, TeamHistory
from pennant.reports.base import Report, to_team_fields
from pennant.reports.forecast import Forecast, Odds, Statuses
from pennant.reports.ratings import Ratings

_FORECAST_FIELDS = ("wins", "losses", "expected_wins", "wins_low", "wins_high")
_RATING_FIELDS = ("rating", "sd")


class GameOdds(NamedTuple):
    """An upcoming game, with the probability of a home win."""

    id: str
    date: dt.date
    home: str
    away: str
    home_win: float


class DaySummary(Report):
    """The main figures of one model's forecast and ratings on one day.

    Every list except `games` is in the order of `teams`.
    """

    date: dt.date
    recomputed: bool = False
    games_played: int
    teams: list[str]
    wins: list[int]
    losses: list[int]
    expected_wins: list[float]
    wins_low: list[int]
    wins_high: list[int]
    rating: list[float]
    sd: list[float]
    odds: dict[Stage, list[float | None]]
    status: dict[Stage, list[ClinchStatus | None]]
    games: list[GameOdds] = []
    on_request: bool = False
    evidence_sources: list[str] = []

    @property
    def is_computed_on_request(self) -> bool:
        """`on_request`, under the name that `DailyReport` uses, so that pages treat both alike."""
        return self.on_request

    @classmethod
    def from_reports(cls, forecast: Forecast, ratings: Ratings) -> Self:
        """Summarize `forecast` and `ratings`, which must be for the same day and model."""
        teams, ratings_by_team = forecast.teams, {team.team: team for team in ratings.teams}
        return cls(
            **_summarize_forecast(forecast),
            **{
                name: [getattr(ratings_by_team[team.team], name) for team in teams]
                for name in _RATING_FIELDS
            },
        )

    def is_withheld(self, stage: Stage) -> bool:
        """Return whether any team's odds of `stage` are withheld."""
        return self.odds[stage].count(None) > self.status[stage].count(None)

    def to_team_day(self, team_code: str) -> TeamDay:
        """Return the figures of the team `team_code`."""
        team_index = self.teams.index(team_code)
        return TeamDay(
            date=self.date,
            recomputed=self.recomputed,
            **{name: getattr(self, name)[team_index] for name in _FORECAST_FIELDS + _RATING_FIELDS},
            odds=Odds.model_validate(
                {stage: odds[team_index] for stage, odds in self.odds.items()}
            ),
            status=Statuses.model_validate(
                {stage: statuses[team_index] for stage, statuses in self.status.items()}
            ),
        )


def _summarize_forecast(forecast: Forecast) -> dict[str, Any]:
    """Return the fields of `DaySummary` that come from `forecast`."""
    teams = forecast.teams
    return {
        "date": forecast.date,
        "recomputed": forecast.recomputed,
        "games_played": forecast.games_played,
        "evidence_sources": forecast.evidence_sources,
        "teams": [team.team for team in teams],
        **{name: [getattr(team, name) for team in teams] for name in _FORECAST_FIELDS},
        "odds": {stage: [getattr(team.odds, stage) for team in teams] for stage in Stage},
        "status": {stage: [getattr(team.status, stage) for team in teams] for stage in Stage},
        "games": [
            GameOdds(game.id, game.date, game.home, game.away, game.home_win)
            for game in forecast.games
        ],
    }


@dataclass(frozen=True)
class SeasonHistory:
    """A season's daily summaries, in date order."""

    days: list[DaySummary]

    @property
    def dates(self) -> list[dt.date]:
        """The date of each summary."""
        return [day.date for day in self.days]

    @property
    def evidence_sources(self) -> list[str]:
        """The distinct sources of the evidence that any day used."""
        return list(dict.fromkeys(source for day in self.days for source in day.evidence_sources))

    def truncate_after(self, date: dt.date) -> SeasonHistory:
        """Return the history up to and including `date`."""
        return SeasonHistory([day for day in self.days if day.date <= date])

    def with_live_forecast(self, forecast: Forecast) -> SeasonHistory:
        """Return the history ending with the figures of `forecast`, and the last known ratings."""
        if not self.days:
            return self
        last_day = self.days[-1]
        summary = last_day.model_copy(update=_summarize_forecast(forecast))
        return SeasonHistory([*(day for day in self.days if day.date < forecast.date), summary])

    def drop_withheld_days(self, stage: Stage) -> SeasonHistory:
        """Return the history without the days on which any team's odds of `stage` are withheld."""
        return SeasonHistory([day for day in self.days if not day.is_withheld(stage)])

    def to_team_history(self, team: Team, year: int, model: str, is_demo: bool) -> TeamHistory:
        """Return the days of `team`. The other arguments describe this history."""
        days = [day.to_team_day(team.code) for day in self.days]
        return TeamHistory(
            **to_team_fields(team),
            season=year,
            model=model,
            demo=is_demo,
            days=days,
            evidence_sources=self.evidence_sources,
        )

    def list_odds(self, team_code: str, stage: Stage) -> list[float | None]:
        """Return a team's odds of `stage` on each day; None if the season has no such stage."""
        return [day.odds[stage][day.teams.index(team_code)] for day in self.days]

    def list_clinch_statuses(self, team_code: str, stage: Stage) -> list[ClinchStatus | None]:
        """Return a team's clinch status for `stage` on each day; None if there is no such stage."""
        return [day.status[stage][day.teams.index(team_code)] for day in self.days]

    def list_ratings(self, team_code: str) -> list[float]:
        """Return a team's rating on each day."""
        return [day.rating[day.teams.index(team_code)] for day in self.days]
