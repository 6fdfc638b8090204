"""Converts projected win totals to the strengths that a what-if takes."""

from collections.abc import Mapping

from pennant.forecasting.what_if.assumptions import TeamWins
from pennant.league.snapshot import Snapshot
from pennant.model.arrays import to_probability
from pennant.model.strengths import REFERENCE_GAME_COUNT, Strengths
from pennant.model.win_totals import WinTotalSolver


def convert_totals_to_ratings(
    totals: Mapping[str, float], snapshot: Snapshot, strengths: Strengths
) -> list[TeamWins]:
    """Return the `WhatIf.ratings` that give the expected final wins `totals`, by team code.

    A total already reflects the team's record and opponents in `snapshot`, and a strength does not.
    `strengths` is the estimate that the ratings override.
    """
    means = strengths.mean + WinTotalSolver(snapshot, strengths).solve_shifts(totals)
    wins = REFERENCE_GAME_COUNT * to_probability(means - strengths.mean.mean())
    return [TeamWins(code, float(wins[snapshot.team_indexes[code]])) for code in totals]
