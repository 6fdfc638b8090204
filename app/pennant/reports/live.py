"""The live report: today's scores, and the odds that take them into account."""

import datetime as dt

from pydantic import Field

from pennant.league.game_state import Half
from pennant.league.stages import Stage
from pennant.reports.base import Report
from pennant.reports.forecast import Odds, Statuses
from pennant.reports.schedule import ListedGame


class ScoreboardGame(ListedGame):
    """One of today's games: its score, its odds, and its effect on the races."""

    away_score: int | None
    """Null unless the game is live, suspended or final."""
    inning: int | None = Field(None, examples=[8])
    """Null unless the game is live or suspended, as are `half`, `outs` and `bases`."""
    half: Half | None = None
    outs: int | None = Field(None, examples=[1])
    """3 in the break after that half-inning."""
    bases: list[bool] | None = Field(None, examples=[[True, False, False]])
    """Whether first, second and third have a runner."""
    final_inning: int | None = Field(None, examples=[11])
    """The inning in which a final game ended, if known."""
    delay_reason: str | None = Field(None, examples=["Rain"])
    """Why the game or its start is delayed, or `Unknown`. Null unless it is delayed now."""
    rescheduled_to: dt.date | None = None
    """The makeup date of a postponed game, if known."""
    home_win: float | None = Field(examples=[0.99])
    """The probability that the home team wins: 1 or 0 once the game is final.

    Null for a tie, for a game that is postponed, and for a live or suspended game whose inning is
    unknown.
    """
    changes: dict[str, float] = Field({}, examples=[{"CHC": 0.031, "NYM": -0.006}])
    """By team, the game's effect so far on the odds of `prize`.

    It includes the two teams playing, and any other whose change is at least 0.05 percentage points
    and exceeds simulation noise.
    """


class LiveTeam(Report):
    """One team's odds, given the current state of today's games."""

    team: str = Field(examples=["CHC"])
    odds: Odds
    change: Odds
    """`odds` minus the team's odds before the day's first pitch."""
    status: Statuses
    """The statuses that the stored results prove. A game in progress never changes them."""


class Live(Report):
    """Today's scoreboard, and every team's odds with the games in progress counted."""

    season: int = Field(examples=[2024])
    date: dt.date = Field(examples=["2024-09-22"])
    """The baseball day, which lasts until 6 a.m. Eastern."""
    as_of: dt.datetime | None = Field(examples=["2024-09-22T23:41:10Z"])
    """When the scores were fetched. Null before the day's first pitch."""
    stale: bool
    """True if games are in progress and no scores have been received for two minutes."""
    demo: bool = False
    """True when the season is synthetic."""
    model: str = Field(examples=["calibrated"])
    prize: Stage
    """The stage that the games' `changes` measure: a berth, or the title once the field is set."""
    ahead_of_forecast: bool
    """Whether these odds count a game that the latest forecast does not.

    If false, they are that forecast's odds.
    """
    games: list[ScoreboardGame]
    """In order of first pitch. Empty on a day without games."""
    teams: list[LiveTeam]
    evidence_sources: list[str] = Field([], examples=[["Sportsbook"]])
    """The sources of the rosters, projections and adjustments that the odds use."""
