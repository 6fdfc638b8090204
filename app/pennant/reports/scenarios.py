"""Clinch and elimination scenarios for the next day's games."""

from typing import Any, ClassVar

from pydantic import Field

from pennant.league.stages import ClinchStatus, Stage
from pennant.reports.base import DailyReport, Report
from pennant.reports.forecast import Pick
from pennant.reports.schedule import RemainingGame


class Scenario(Report):
    """The results that would clinch a stage for a team, or eliminate the team from it."""

    team: str = Field(examples=["DET"])
    prize: Stage
    """`playoffs`, `division` or `bye`."""
    verdict: ClinchStatus
    chance: float = Field(examples=[0.84])
    """The probability that at least one of the `ways` occurs."""
    ways: list[list[Pick]]
    """The sets of results that lead to the `verdict`, shortest first.

    Any one set is sufficient, and all of its results are required. An empty set means that the
    games only have to be played.
    """
    text: str = Field("", examples=["The Tigers clinch a playoff spot with a win."])
    """The sentence that the site prints. Scenarios with the same `ways` share one."""


class Scenarios(DailyReport):
    """The clinches and eliminations that the next day's games can cause, with their conditions."""

    main_table: ClassVar[str] = "results"

    model: str = Field(examples=["calibrated"])
    """The model that gives each `chance`. The `ways` are proven, and the same under every model."""
    complete: bool
    """False if the search was cut short because the races were too complex.

    Each of the `ways` is still proven, but there may be more and shorter ones.
    """
    scenarios: list[Scenario]
    games: list[RemainingGame]
    """The games of the next day that has any. On a day in progress, those not yet final."""

    @property
    def results(self) -> list[dict[str, Any]]:
        """The main table: a row for each result in each of a scenario's `ways`."""
        return [
            scenario.model_dump(exclude={"ways"}) | {"way": condition_number} | result
            for scenario in self.scenarios
            for condition_number, condition in enumerate(scenario.ways, 1)
            for result in [*map(dict, condition)] or [dict.fromkeys(Pick.model_fields)]
        ]
