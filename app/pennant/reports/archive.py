"""Reports on the archive's contents, and on one team's day-by-day history."""

import datetime as dt
from typing import ClassVar

from pydantic import Field

from pennant.reports.base import Report, TabularReport, TeamReport
from pennant.reports.forecast import Odds, Statuses


class ArchivedDay(Report):
    """One day in the archive, as of its newest revision."""

    date: dt.date = Field(examples=["2024-08-12"])
    computed_at: dt.datetime
    simulations: int = Field(examples=[1_000_000])
    frozen: bool
    """False while the day's games are in progress and each forecast replaces the previous one."""
    recomputed: bool
    """True if it was computed after its day, rather than published on it."""
    last_revision: int = Field(examples=[0])
    """0 if there is only the original; each later publication of the day adds one."""
    corrected: bool = False
    """True if a revision changed a result or the evidence, or withdrew a clinch or elimination."""
    first_computed_at: dt.datetime
    """When revision 0 was published."""


class ArchivedSeason(Report):
    """A season in the archive, with its first and last archived day."""

    season: int = Field(examples=[2024])
    first: dt.date
    last: dt.date


class ArchiveIndex(Report):
    """The archived days of one season, and the seasons that are available."""

    main_table: ClassVar[str] = "calendar"

    demo: bool
    """True when the season is synthetic."""
    season: int | None = Field(examples=[2024])
    """The season whose days are listed; null while no season is stored."""
    days: list[ArchivedDay]
    seasons: list[ArchivedSeason]
    """Every season that has an archived day, oldest first."""
    stored_seasons: list[int] = Field(default=[], examples=[[1978, 2024]])
    """Every season that the site can show. Days that are not archived are computed on request."""
    dates: list[dt.date] = []
    """Every day of `season` that the site can show, archived or not."""

    @property
    def calendar(self) -> list[dict[str, object]]:
        """A row for each of `dates`. Only an archived day has values for `ArchivedDay`'s fields."""
        fields_by_date = {day.date: day.model_dump() for day in self.days}
        return [
            dict.fromkeys(ArchivedDay.model_fields)
            | fields_by_date.get(date, {"date": date})
            | {"archived": date in fields_by_date}
            for date in self.dates
        ]


class TeamDay(Report):
    """A team's figures in one day's forecast."""

    date: dt.date = Field(examples=["2024-08-12"])
    recomputed: bool
    """True if it was computed after its day, rather than published on it."""
    wins: int = Field(examples=[70])
    losses: int = Field(examples=[50])
    expected_wins: float = Field(examples=[93.6])
    wins_low: int = Field(examples=[89])
    """The 10th percentile of final wins."""
    wins_high: int = Field(examples=[98])
    """The 90th percentile of final wins."""
    rating: float = Field(examples=[1.36])
    sd: float = Field(examples=[0.15])
    """The standard deviation of the rating."""
    odds: Odds
    status: Statuses


class TeamHistory(TeamReport, TabularReport):
    """One team's record, rating and odds on each day of a season."""

    season: int = Field(examples=[2024])
    model: str = Field(examples=["calibrated"])
    demo: bool
    """True when the season is synthetic."""
    evidence_sources: list[str] = Field([], examples=[["Sportsbook"]])
    """The sources of the rosters, projections and adjustments that any day used."""
    days: list[TeamDay]
    """From the day before the season: each day's newest revision, unless one is requested."""
