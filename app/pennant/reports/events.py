"""A season's events: clinches, eliminations, series won, large changes in odds and retractions."""

import datetime as dt
from enum import StrEnum

from pydantic import Field

from pennant.league.stages import Stage
from pennant.reports.base import Report


class EventKind(StrEnum):
    """The type of an event. `advanced` is a postseason series won."""

    CLINCHED = "clinched"
    ELIMINATED = "eliminated"
    ADVANCED = "advanced"
    ODDS_CHANGED = "odds_changed"
    RETRACTED = "retracted"


class Event(Report):
    """One item of news about one team."""

    id: str = Field(examples=["2024-DET-clinched-playoffs"])
    """Unique and stable. A claim that is retracted and then made again gets a new id."""
    date: dt.date = Field(examples=["2024-09-27"])
    team: str = Field(examples=["DET"])
    kind: EventKind
    stage: Stage
    """The stage that was reached or lost, whose odds changed, or whose status is retracted."""
    text: str = Field(examples=["The Tigers clinch a playoff spot."])
    """The sentence that the site prints."""

    @property
    def page_path(self) -> str:
        """The path and query of the team's page on `date`, relative to the site's URL."""
        return f"/teams/{self.team}?date={self.date}"


class LinkedEvent(Event):
    """One item of news about one team, with a link."""

    url: str = Field(examples=["https://odds.example.org/teams/DET?date=2024-09-27"])
    """The team's page on `date`. It is relative if the site has no public URL."""


class Events(Report):
    """A season's events."""

    season: int = Field(examples=[2024])
    model: str = Field(examples=["calibrated"])
    """The model whose odds `odds_changed` events report. Other kinds are the same under any."""
    demo: bool = False
    """True when the season is synthetic."""
    events: list[LinkedEvent]
    """Oldest first, in the order in which they became known."""
