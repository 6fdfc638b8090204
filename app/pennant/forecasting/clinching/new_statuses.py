"""Selects the clinches and eliminations that are news, and those that are only held back."""

import datetime as dt
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Self

from pennant.forecasting.clinching.retractions import ProvenStatus, collect_proven_statuses
from pennant.league.rules import Rules
from pennant.league.stages import ClinchStatus, Stage
from pennant.reports.forecast import Forecast
from pennant.reports.history import DaySummary

# In order of importance. Clinching a key implies its values, which are then not reported too.
_IMPLIED_CLINCHES = {
    Stage.CHAMPION: (Stage.PENNANT, Stage.LEAGUE_SERIES, Stage.DIVISION_SERIES, Stage.PLAYOFFS),
    Stage.PENNANT: (Stage.LEAGUE_SERIES, Stage.DIVISION_SERIES, Stage.PLAYOFFS),
    Stage.LEAGUE_SERIES: (Stage.DIVISION_SERIES, Stage.PLAYOFFS),
    Stage.DIVISION: (Stage.PLAYOFFS, Stage.DIVISION_SERIES),
    Stage.PLAYOFFS: (),
    Stage.BYE: (Stage.DIVISION_SERIES,),
    Stage.DIVISION_SERIES: (),
}


@dataclass(frozen=True)
class DayState:
    """The part of one day's forecast or summary from which its events are detected.

    Attributes:
        odds: The probability of each stage, by team code. It is None if withheld or not applicable.
    """

    date: dt.date
    statuses: frozenset[ProvenStatus]
    odds: Mapping[Stage, Mapping[str, float | None]]

    @classmethod
    def from_summary(cls, summary: DaySummary) -> Self:
        """Extract the state of `summary`."""
        odds = {
            stage: dict(zip(summary.teams, probabilities, strict=True))
            for stage, probabilities in summary.odds.items()
        }
        return cls(summary.date, collect_proven_statuses(summary), odds)

    @classmethod
    def parse_summary(cls, summary_json: bytes) -> Self:
        """Extract the state of the `DaySummary` that `summary_json` serializes."""
        return cls.from_summary(DaySummary.model_validate_json(summary_json))

    @classmethod
    def from_forecast(cls, forecast: Forecast) -> Self:
        """Extract the state of `forecast`."""
        statuses = frozenset(
            ProvenStatus(team.team, Stage(name), status)
            for team in forecast.teams
            for name, status in team.status
            if status not in (None, ClinchStatus.OPEN)
        )
        odds = {
            stage: {team.team: getattr(team.odds, stage) for team in forecast.teams}
            for stage in Stage
        }
        return cls(forecast.date, statuses, odds)

    def select_held_back(self, published: Set[ProvenStatus]) -> frozenset[ProvenStatus]:
        """Return the `published` statuses that this day, which has games in doubt, only holds back.

        Proofs ignore a doubtful game, but the simulation counts it as stored. So a status that
        every simulated season still has was not withdrawn because of a changed result.
        """
        return frozenset(
            proven
            for proven in published - self.statuses
            if self.odds[proven.stage].get(proven.team) == (proven.status is ClinchStatus.CLINCHED)
        )


def iter_newsworthy_statuses(
    new_statuses: Set[ProvenStatus], rules: Rules
) -> Iterator[ProvenStatus]:
    """Yield those of `new_statuses` that are news and that no other implies, most important first.

    Every clinch but a wild card is news. So is a team's elimination from its division, from the
    playoffs, or from the last stage.
    """
    reported_stages = set(rules.distinct_stages)
    for status, stages in (
        (ClinchStatus.CLINCHED, _IMPLIED_CLINCHES),
        (ClinchStatus.ELIMINATED, _build_implied_eliminations(rules)),
    ):
        implied: set[tuple[str, Stage]] = set()
        for stage in filter(reported_stages.__contains__, stages):
            for team in rules.teams:
                proven = ProvenStatus(team.code, stage, status)
                if proven in new_statuses and (team.code, stage) not in implied:
                    implied.update((team.code, other_stage) for other_stage in stages[stage])
                    yield proven


def _build_implied_eliminations(rules: Rules) -> dict[Stage, tuple[Stage, ...]]:
    """Return the equivalent of `_IMPLIED_CLINCHES` for eliminations."""
    return {
        Stage.PLAYOFFS: (rules.last_stage, Stage.DIVISION),
        **({} if rules.last_stage is Stage.PLAYOFFS else {rules.last_stage: (Stage.DIVISION,)}),
        Stage.DIVISION: (),
    }
