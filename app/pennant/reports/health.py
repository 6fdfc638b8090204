"""The health report: whether the forecasts are up to date."""

import datetime as dt

from pydantic import Field

from pennant.reports.base import Report

IMPORTS_SOURCE = "imports"


class ModelFailure(Report):
    """A custom model's failures, on the dates where it has not since succeeded."""

    model: str = Field(examples=["elo"])
    date: dt.date
    """The latest of those dates."""
    date_count: int
    message: str = Field(examples=["The elo model failed for 2024-03-19. It raised IndexError."])
    """Why it failed on `date`."""


class Health(Report):
    """Whether the forecasts are up to date, and if not, why."""

    ok: bool
    """False if the data is stale or unconfirmed, a run failed or hangs, or nothing is published."""
    reasons: list[str]
    """One sentence for each problem."""
    stale: bool
    """True when games have passed without a result, or the next fetch is long overdue."""
    overdue_games: int
    """The scheduled games whose day has passed without a result."""
    source: str | None = Field(examples=["MLB Stats API"])
    """`MLB Stats API`, `ESPN` or `imports`; null if a feed is configured and none has responded."""
    fetch_failure: str | None
    """Each feed's error, if the last fetch failed."""
    passed_over: str | None
    """The primary feed's error, while the backup feed is in use."""
    download_failure: str | None
    """Why a required past season could not be downloaded from Retrosheet."""
    delayed_notifications: int
    """The notifications that are queued for a receiver that is failing. They do not affect `ok`."""
    model_failures: list[ModelFailure] = []
    """The custom models that failed. Only a failure on the latest date makes `ok` false."""
    fetched_at: dt.datetime | None
    """The time of the last successful fetch."""
    ran_at: dt.datetime | None
    """The time of the last attempt."""
    next_run: dt.datetime | None
    """The time of the scheduler's next attempt; null if no scheduler is running."""
    latest: dt.date | None
    """The date of the latest forecast."""
    demo: bool
    """True when the season is synthetic."""
