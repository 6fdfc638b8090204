"""One team's odds given its next games or a series, and its possible postseason opponents."""

import datetime as dt

from pydantic import Field

from pennant.league.games import Round
from pennant.league.stages import Stage
from pennant.reports.base import DailyReport, Report
from pennant.reports.forecast import Odds

DEFAULT_NEXT_GAME_COUNT = 20
# A fraction of this many seasons has a standard error of at most 5 percentage points.
MIN_CONDITION_SEASONS = 100


class Condition(Report):
    """A set of results: how likely it is, and the team's odds in the seasons that have it."""

    probability: float = Field(examples=[0.54])
    odds: Odds
    """All null if fewer than 100 simulated seasons have such a result."""


class RecordOdds(Report):
    """One record in some games: how likely it is, and the team's odds given it."""

    wins: int = Field(examples=[15])
    losses: int = Field(examples=[5])
    probability: float = Field(examples=[0.025])
    odds: Odds


class ConditionalReport(DailyReport):
    """A document that groups a forecast's own simulated seasons by what happened to one team.

    Unlike a what-if's picks, a result therefore also says something about the team's strength.
    """

    model: str = Field(examples=["calibrated"])
    simulations: int = Field(examples=[1_000_000])
    seed: int = Field(examples=[20240729])
    team: str = Field(examples=["NYM"])
    odds: Odds
    """The team's odds in the forecast, with no condition."""
    stage: Stage | None
    """What the team is `playing_for` in the forecast."""


class NextGames(ConditionalReport):
    """A team's odds after each record in its next regular-season games."""

    games: int = Field(examples=[20])
    """The number of games. It is less than requested if fewer remain."""
    records: list[RecordOdds]
    """From the most wins to the fewest. A record with fewer than 100 seasons is left out."""
    omitted: Condition
    """The records that were left out, taken together."""


class SeriesOdds(Report):
    """A remaining series: consecutive regular-season games against one opponent at one park."""

    opponent: str = Field(examples=["ATL"])
    is_home: bool
    start_date: dt.date
    """The date of its first remaining game."""
    end_date: dt.date
    games: int = Field(examples=[3])
    """The number of its games that remain."""
    wins_so_far: int
    losses_so_far: int
    swing: float | None = Field(examples=[0.27])
    """The odds of `stage` if the series is won, minus those if it is lost; null without both."""
    swing_error: float | None = Field(examples=[0.001])
    """The standard error of `swing`, due to the number of simulated seasons."""
    won: Condition
    """More wins than losses, counting the games already played."""
    split: Condition
    lost: Condition
    results: list[RecordOdds]
    """Each record in its remaining games that has at least 100 simulated seasons."""
    game_ids: list[str]
    """The ids of its remaining games."""


class RemainingSeries(ConditionalReport):
    """A team's remaining regular-season series, with its odds given each result."""

    series: list[SeriesOdds]
    """By descending `swing`, and then by date."""


class OpponentOdds(Report):
    """One team that may be met in one postseason round."""

    round: Round
    opponent: str = Field(examples=["MIL"])
    probability: float = Field(examples=[0.16])
    """The probability that the two teams meet in this round."""
    probability_in_round: float | None = Field(examples=[0.31])
    """The same, if the team plays in this round; null if fewer than 100 seasons have that."""
    win_probability: float | None = Field(examples=[0.46])
    """The probability of winning the series if they meet; null if fewer than 100 seasons do."""


class PostseasonOpponents(ConditionalReport):
    """The chance that a team meets each opponent in each round of the postseason."""

    opponents: list[OpponentOdds]
    """In round order, the likeliest first. A round whose odds are withheld is left out."""
