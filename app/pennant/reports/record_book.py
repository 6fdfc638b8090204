"""The record book of the greatest collapses and comebacks."""

import datetime as dt

from pydantic import Field

from pennant.reports.base import Note, Report


class RecordEntry(Report):
    """The day on which a team's odds were furthest from how its season ended."""

    season: int = Field(examples=[1951])
    team: str = Field(examples=["SF"])
    name: str = Field(examples=["New York Giants"])
    date: dt.date = Field(examples=["1951-08-11"])
    odds: float = Field(examples=[0.004])
    """Its playoff odds at the end of that day. Before 1969, those of the pennant."""
    wins: int = Field(examples=[59])
    """Its wins at the end of that day."""
    losses: int = Field(examples=[51])
    bundled_odds: float | None = Field(None, examples=[0.004])
    """The figure that comes with Pennant. Null unless `odds` is from this site's own forecast."""
    missing_seasons: list[int] = []
    """The earlier seasons that `bundled_odds` used, and that this site has not stored."""


class RecordBook(Report):
    """The greatest collapses and comebacks, the most extreme first.

    A team is listed at most once for a season.
    """

    model: str = Field(examples=["calibrated"])
    model_version: int
    seasons: list[int]
    """The seasons that were searched."""
    simulations: int = Field(examples=[10_000])
    """The number of seasons simulated for each day of the search."""
    demo: bool = False
    """True when the site is serving a synthetic season. These figures are from real seasons."""
    notes: list[Note] = []
    collapses: list[RecordEntry]
    """The highest playoff odds of teams that missed the postseason."""
    comebacks: list[RecordEntry]
    """The lowest playoff odds of teams that reached the postseason."""
