"""Converts between team strengths and expected final wins against the real schedule."""

from collections.abc import Mapping

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from pennant.league.snapshot import Snapshot
from pennant.model.arrays import Booleans, Floats, to_probability
from pennant.model.ratings.scale import build_averaging_matrix
from pennant.model.strengths import Strengths

# Gauss-Hermite quadrature for the mean of a function of a standard normal variable.
_NODES, _WEIGHTS = hermegauss(5)
# The most that the teams without a total give up or gain on average, per game: 5 wins in 162.
_MAX_ABSORBED_RATE = 5 / 162
# Limits for totals that are nearly out of reach, which would take an infinite strength.
_MIN_WIN_RATE, _MAX_WIN_RATE = 0.15, 0.85
_MAX_STEP, _MAX_SHIFT = 0.5, 1.5  # in log-odds
_MAX_ITERATIONS, _STEP_TOLERANCE = 12, 1e-4
# Singular values below this fraction of the largest are directions that no game determines.
_SINGULAR_VALUE_CUTOFF = 1e-6


class WinTotalSolver:
    """Finds the strengths that give expected final wins, from one day's schedule and `strengths`.

    A game's probability is averaged over the uncertainty in both teams' strengths, as it is in the
    simulation. Arrays have one entry for each team of `snapshot`.
    """

    def __init__(self, snapshot: Snapshot, strengths: Strengths) -> None:
        self._rules = rules = snapshot.rules
        games, self._team_count = snapshot.remaining, len(rules.teams)
        self._home = home = games.get_home_indexes(rules)
        self._away = away = games.get_away_indexes(rules)
        self._wins = np.array([snapshot.records.wins[team.code] for team in rules.teams], float)
        self._game_counts = self._sum_by_team(np.ones(len(games)), np.ones(len(games)))
        log_odds = strengths.home_edge[home] + strengths.mean[home] - strengths.mean[away]
        if strengths.offsets:
            log_odds += strengths.offsets.compute_game_offsets(games.date_ordinals, home, away)
        variances = np.zeros(len(games))
        if (covariance := strengths.covariance) is not None:
            variances = covariance[home, home] + covariance[away, away] - 2 * covariance[home, away]
        self._node_log_odds = log_odds[:, None] + np.sqrt(variances.clip(0))[:, None] * _NODES

    def solve_shifts(self, totals: Mapping[str, float], weight: float = 1) -> Floats:
        """Return the change in each team's strength, in log-odds, that moves it toward `totals`.

        Args:
            totals: Expected final wins by team code, for some or all teams. They are first scaled
                to the wins that exist. The other teams keep their strengths relative to each other.
            weight: The fraction of the gap between the current expectation and `totals` to close.
        """
        shifts = np.zeros(self._team_count)
        model_wins, _ = self._compute_final_wins(shifts)
        targets = np.array([totals.get(team.code, np.nan) for team in self._rules.teams])
        has_total = ~np.isnan(targets) & (self._game_counts > 0)
        scaled_targets = self._scale_targets(targets, has_total, model_wins)
        targets = model_wins + weight * (scaled_targets - model_wins)
        targets = targets.clip(
            self._wins + _MIN_WIN_RATE * self._game_counts,
            self._wins + _MAX_WIN_RATE * self._game_counts,
        )
        for _ in range(_MAX_ITERATIONS if has_total.any() else 0):  # Newton's method
            expected_wins, jacobian = self._compute_final_wins(shifts)
            step = np.linalg.lstsq(
                jacobian[np.ix_(has_total, has_total)],
                (targets - expected_wins)[has_total],
                rcond=_SINGULAR_VALUE_CUTOFF,
            )[0]
            step_size = abs(step).max()
            shifts[has_total] += step * _MAX_STEP / max(step_size, _MAX_STEP)
            shifts = shifts.clip(-_MAX_SHIFT, _MAX_SHIFT)
            if step_size < _STEP_TOLERANCE:
                break
        return shifts

    def _scale_targets(self, targets: Floats, has_total: Booleans, model_wins: Floats) -> Floats:
        """Return `targets` scaled to the wins that exist in each group of teams that meet.

        The teams without a total absorb the difference first, up to `_MAX_ABSORBED_RATE`.
        """
        scaled_targets = model_wins.copy()
        for is_member in np.unique(build_averaging_matrix(self._rules) > 0, axis=0):
            if (is_scaled := is_member & has_total).any():
                limit = _MAX_ABSORBED_RATE * self._game_counts[is_member & ~has_total].sum()
                target_sum, model_sum = targets[is_scaled].sum(), model_wins[is_scaled].sum()
                scaled_sum = np.clip(target_sum, model_sum - limit, model_sum + limit)
                scaled_targets[is_scaled] = targets[is_scaled] * scaled_sum / target_sum
        return scaled_targets

    def _compute_final_wins(self, shifts: Floats) -> tuple[Floats, Floats]:
        """Return the expected final wins with `shifts` added, and their Jacobian in `shifts`."""
        home, away, team_count = self._home, self._away, self._team_count
        at_nodes = to_probability(self._node_log_odds + (shifts[home] - shifts[away])[:, None])
        weights = _WEIGHTS / _WEIGHTS.sum()
        probabilities, slopes = at_nodes @ weights, (at_nodes * (1 - at_nodes)) @ weights
        flat_slopes = np.bincount(home * team_count + away, slopes, team_count**2)
        pair_slopes = flat_slopes.reshape(team_count, team_count)
        jacobian = np.diag(self._sum_by_team(slopes, slopes)) - pair_slopes - pair_slopes.T
        return self._wins + self._sum_by_team(probabilities, 1 - probabilities), jacobian

    def _sum_by_team(self, home_values: Floats, away_values: Floats) -> Floats:
        teams, values = np.append(self._home, self._away), np.append(home_values, away_values)
        return np.bincount(teams, values, self._team_count).astype(float)
