"""Converts a team's strength to its expected wins in a list of games."""

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.typing import NDArray

from pennant.model.arrays import Floats, to_probability
from pennant.model.strengths import REFERENCE_GAME_COUNT, Strengths

# Gauss-Hermite quadrature for the mean of a function of a standard normal variable.
_NODES, _WEIGHTS = hermegauss(7)


def compute_expected_wins(
    strengths: Strengths, team_index: int, matchups: NDArray[np.intp], candidates: Floats
) -> Floats:
    """Return a team's expected wins in `matchups` at each strength in `candidates`.

    A game's probability is averaged over the uncertainty in both teams' strengths, as it is in the
    simulation.

    Args:
        strengths: All teams' strengths.
        team_index: The team whose mean strength is replaced.
        matchups: Its games, as rows of (home index, away index).
        candidates: Its strengths, in the unit of `Strengths.wins`.
    """
    home, away = matchups.T
    opponents = home + away - team_index
    edges = np.where(home == team_index, 1, -1) * strengths.home_edge[home]
    means = strengths.mean.mean() + np.log(candidates / (REFERENCE_GAME_COUNT - candidates))
    log_odds = means[:, None] + edges - strengths.mean[opponents]
    variances = np.zeros(len(matchups))
    if (covariance := strengths.covariance) is not None:
        variances = covariance[home, home] + covariance[away, away] - 2 * covariance[home, away]
    offsets = np.sqrt(variances.clip(0))[:, None] * _NODES
    probabilities = to_probability(log_odds[..., None] + offsets) @ _WEIGHTS / _WEIGHTS.sum()
    expected_wins: Floats = probabilities.sum(axis=1)
    return expected_wins
