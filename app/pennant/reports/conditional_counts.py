"""The counts of simulated seasons from which every team's conditional odds are derived.

This document is archived, so the names of its fields must not change. The API does not serve it.
"""

import datetime as dt
from typing import NamedTuple

from pennant.league.games import Round
from pennant.league.stages import Stage
from pennant.reports.base import Report

# The numbers of next games that are always counted. Any other takes a simulation of its own.
NEXT_GAME_COUNTS = (10, 20)
# The default model's counts of a larger forecast are archived, because a replay would be slow.
MAX_REPLAYED_SIMULATIONS = 100_000

# Row k is for k wins. It has the number of such seasons, and then for each of
# `ConditionalCounts.stages` the number of them in which the team reached it.
CountTable = list[list[int]]


class SeriesCounts(Report):
    """A regular-season series with games left. `wins` and `losses` are from its finished games."""

    opponent: str
    is_home: bool
    start_date: dt.date
    end_date: dt.date
    game_ids: list[str]
    wins: int
    losses: int
    table: CountTable


class MeetingCounts(NamedTuple):
    """The number of seasons in which a team played `opponent` in `round`, and in which it won."""

    round: Round
    opponent: str
    season_count: int
    win_count: int


class TeamCounts(Report):
    """One team's counts. The keys of `next_games` are numbers of games."""

    next_games: dict[int, CountTable]
    series: list[SeriesCounts]
    meetings: list[MeetingCounts]


class ConditionalCounts(Report):
    """The counts of one forecast's seasons, by team code."""

    stages: list[Stage]
    teams: dict[str, TeamCounts]
