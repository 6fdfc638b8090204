"""Projects rosters. The live fetch, the backtest and the fit all use this module.

A team's prior gains its roster's projected wins above replacement, and loses part of the wins that
its players produced last season. Both are measured from the average team.
"""

from typing import NamedTuple

import numpy as np

from pennant.league.players import Rosters
from pennant.model.arrays import Booleans, Floats, Integers
from pennant.model.rosters.constants import (
    FITTED_ROSTER_CONSTANTS,
    REFERENCE_AGE,
    REPLACEMENT_RATE,
    RUNS_PER_WIN,
    TEAM_PLATE_APPEARANCES,
    RoleConstants,
    RosterConstants,
)
from pennant.model.rosters.player_table import EVENT_NAMES, NO_TEAM, PlayerTable, RoleStints

# With fewer than this fraction of the rosters, the average team cannot be estimated.
_MIN_ROSTER_FRACTION = 2 / 3


class RosterProjection(NamedTuple):
    """The result of `project_rosters`, in wins per 162 games.

    Attributes:
        team_wins: The change in each team's strength, by team code. The changes add up to 0. There
            is no entry for an expansion team or a team without a roster, and none at all if too
            many rosters are missing.
        player_wins: What each player adds to a team that has playing time for him, by player id.
    """

    team_wins: dict[str, float]
    player_wins: dict[str, float]


class RosterAssignment(NamedTuple):
    """Which team each player of a `PlayerTable` counts for.

    Attributes:
        team_indexes: Each player's team, or `NO_TEAM`.
        shares: The fraction of each player's playing time that counts.
        is_projected: For each team, whether it has a roster and is not an expansion team.
    """

    team_indexes: Integers
    shares: Floats
    is_projected: Booleans


def project_rosters(
    table: PlayerTable,
    rosters: Rosters,
    unsigned_share: float = 0,
    constants: RosterConstants = FITTED_ROSTER_CONSTANTS,
) -> RosterProjection:
    """Return the change that `rosters` make to each team's prior, and each player's value.

    Args:
        table: The players' past seasons. A player who is not in it is worth nothing.
        rosters: The rosters. No player may be on two.
        unsigned_share: The fraction of a player on no roster that counts for his last team.
        constants: The projection's constants.
    """
    assignment = assign_players(table, rosters, unsigned_share)
    team_wins = compute_team_features(table, assignment, constants) @ [
        weight for role in constants for weight in (role.roster_weight, role.last_season_weight)
    ]
    player_wins = np.sum(
        [
            role.roster_weight
            * _compute_win_rates(table, stints, role)
            * project_playing_time(table, stints, role)
            for stints, role in zip(table.roles, constants, strict=True)
        ],
        axis=0,
    )
    return RosterProjection(
        {
            team.code: float(team_wins[index])
            for index, team in enumerate(table.rules.teams)
            if assignment.is_projected[index]
        },
        dict(zip(table.index_by_id, player_wins.tolist(), strict=True)),
    )


def assign_players(table: PlayerTable, rosters: Rosters, unsigned_share: float) -> RosterAssignment:
    """Return the team of each player of `table`. `project_rosters` describes the parameters."""
    rules = table.rules
    team_indexes = table.final_team_indexes.copy()
    shares = np.full(len(team_indexes), float(unsigned_share))
    for team_code, player_ids in rosters.items():
        indexes = [table.index_by_id[key] for key in player_ids if key in table.index_by_id]
        team_indexes[indexes], shares[indexes] = rules.team_indexes[team_code], 1
    is_projected = np.array(
        [team.code in rosters and team.expansion_season != rules.year for team in rules.teams]
    )
    has_enough_rosters = is_projected.mean() >= _MIN_ROSTER_FRACTION
    return RosterAssignment(team_indexes, shares, is_projected & has_enough_rosters)


def compute_team_features(
    table: PlayerTable, assignment: RosterAssignment, constants: RosterConstants
) -> Floats:
    """Return the terms that the constants' weights multiply, with shape (teams, 4).

    For batting and then for pitching, they are the roster's projected wins and the negative of last
    season's. Each is centered on the projected teams, and is 0 for the others.
    """
    features = np.column_stack(
        [
            column
            for stints, role in zip(table.roles, constants, strict=True)
            for column in (
                _compute_roster_wins(table, stints, role, assignment),
                -_compute_last_season_wins(table, stints, role),
            )
        ]
    )
    is_projected = assignment.is_projected
    centered: Floats = features - features[is_projected].sum(axis=0) / max(
        int(is_projected.sum()), 1
    )
    return centered * is_projected[:, None]


def project_rates(table: PlayerTable, stints: RoleStints, role: RoleConstants) -> Floats:
    """Return each player's projected runs above average per plate appearance in one role."""
    player_count, weights = len(table.players), role.decay**stints.lags
    runs = np.bincount(stints.player_indexes, weights * _compute_runs(stints, role), player_count)
    appearances = np.bincount(stints.player_indexes, weights * stints.appearances, player_count)
    rates: Floats = (runs + role.prior_appearances * role.prior_rate) / (
        appearances + role.prior_appearances
    ) + role.youth * (REFERENCE_AGE - table.ages)
    return rates


def project_playing_time(table: PlayerTable, stints: RoleStints, role: RoleConstants) -> Floats:
    """Return each player's projected plate appearances in one role."""
    weights = np.array([role.playing_time, role.earlier_playing_time, 0]) * table.schedule_scales
    return np.bincount(
        stints.player_indexes, weights[stints.lags] * stints.appearances, len(table.players)
    ).astype(float)


def _compute_runs(stints: RoleStints, role: RoleConstants) -> Floats:
    runs: Floats = stints.events @ np.array([getattr(role, name) for name in EVENT_NAMES])
    return runs


def _compute_win_rates(table: PlayerTable, stints: RoleStints, role: RoleConstants) -> Floats:
    """Return each player's wins above replacement per plate appearance, which are at least 0."""
    return np.maximum(project_rates(table, stints, role) - REPLACEMENT_RATE, 0) / RUNS_PER_WIN


def _compute_roster_wins(
    table: PlayerTable, stints: RoleStints, role: RoleConstants, assignment: RosterAssignment
) -> Floats:
    """Return each team's projected wins above replacement in one role.

    Playing time goes to the best players first, so that a longer roster is never worse.
    """
    win_rates = _compute_win_rates(table, stints, role)
    playing_time = project_playing_time(table, stints, role) * assignment.shares
    depth_order = np.argsort(-win_rates, kind="stable")
    ordered_team_indexes = assignment.team_indexes[depth_order]
    team_wins = np.zeros(len(table.rules.teams))
    for team_index in range(len(team_wins)):
        indexes = depth_order[ordered_team_indexes == team_index]
        cumulative_time = np.minimum(np.cumsum(playing_time[indexes]), TEAM_PLATE_APPEARANCES)
        team_wins[team_index] = np.diff(cumulative_time, prepend=0) @ win_rates[indexes]
    return team_wins


def _compute_last_season_wins(
    table: PlayerTable, stints: RoleStints, role: RoleConstants
) -> Floats:
    """Return the wins above average that each team's players produced for it last season.

    They are 0 if the filter has not seen that season, because it then has nothing to forget.
    """
    is_counted = (stints.lags == 0) & (stints.team_indexes != NO_TEAM) & table.has_last_season
    runs = _compute_runs(stints, role)[is_counted]
    return np.bincount(stints.team_indexes[is_counted], runs, len(table.rules.teams)) / RUNS_PER_WIN
