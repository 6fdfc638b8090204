"""Rating errors and goodness-of-fit tests, shared by all models."""

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pennant.league.rules import Rules
from pennant.model.arrays import Float32s, Floats
from pennant.model.ratings.bootstrap import (
    REPLICATE_COUNT,
    generate_bootstrap_draws,
    simulate_cell_wins,
)
from pennant.model.ratings.head_to_head import HeadToHeadCells, ResultArrays
from pennant.model.ratings.scale import build_averaging_matrix, to_ratings
from pennant.model.strengths import Strengths

# The half-width of an 80% normal interval, in standard deviations.
Z_SCORE_80 = NormalDist().inv_cdf(0.9)

# Replicates use single precision, so a statistic equal to the observed one may differ by this much.
_TIE_TOLERANCE = 1e-4


class RatingColumns(NamedTuple):
    """The per-team values of `TeamRating`, each with shape (teams,)."""

    rating: Floats
    home_advantage: Floats
    bias: Floats
    sd: Floats
    low: Floats
    high: Floats

    @classmethod
    def from_strengths(
        cls, strengths: Strengths, covariance: Floats, rules: Rules
    ) -> RatingColumns:
        """Return unbiased ratings of `strengths`, with errors from the log-odds' `covariance`."""
        centering_matrix = np.eye(len(rules.teams)) - build_averaging_matrix(rules)
        sd = np.sqrt(np.diag(centering_matrix @ covariance @ centering_matrix))
        rating, interval_factor = to_ratings(strengths.mean, rules), np.exp(Z_SCORE_80 * sd)
        return cls(
            rating=rating,
            home_advantage=np.exp(strengths.home_edge),
            bias=np.zeros_like(rating),
            sd=rating * sd,
            low=rating / interval_factor,
            high=rating * interval_factor,
        )


class ChiSquaredResult(NamedTuple):
    """Pearson's chi-squared statistic, with a bootstrap p-value."""

    chi_squared: float
    cells: int
    degrees_of_freedom: int
    p_value: float


class WinTotalsResult(NamedTuple):
    """How far the teams' win totals are from a model's expectation, with a bootstrap p-value."""

    statistic: float
    p_value: float


class GoodnessOfFit(NamedTuple):
    """Chi-squared tests of the season and the last 70 days, and the test of season win totals.

    Each is None if it covers no games.
    """

    season: ChiSquaredResult | None
    window: ChiSquaredResult | None
    win_totals: WinTotalsResult | None


class CellResiduals(NamedTuple):
    """Each cell's home wins minus the expected number, w − np, and their variance, np(1 − p).

    For bootstrap replicates, `excess_wins` has shape (replicates, cells). So does `variance` if the
    model is refitted to each replicate; otherwise its shape is (cells,).
    """

    excess_wins: NDArray[Any]
    variance: NDArray[Any]

    @classmethod
    def from_wins(
        cls, cells: HeadToHeadCells, wins: NDArray[Any], probabilities: NDArray[Any]
    ) -> CellResiduals:
        """Return the residuals of `wins`, given the win probability in each of `cells`."""
        expected_wins = cells.games.astype(probabilities.dtype) * probabilities
        return cls(wins - expected_wins, (1 - probabilities) * expected_wins)

    @property
    def pearson_statistic(self) -> Floats:
        """Σ `excess_wins`² / `variance`, summed over the last axis."""
        return np.asarray(np.vecdot(self.excess_wins, self.excess_wins / self.variance))


class ModelDiagnostics(NamedTuple):
    """A model's ratings and goodness of fit.

    `home_win_probabilities` has the model's probability for each game in `results`.
    """

    results: ResultArrays
    columns: RatingColumns
    home_win_probabilities: Floats
    fit: GoodnessOfFit


def run_chi_squared_test(
    cells: HeadToHeadCells,
    probabilities: Floats,
    replicate_residuals: CellResiduals,
    parameter_count: int,
) -> ChiSquaredResult | None:
    """Return Pearson's chi-squared test, or None if `cells` is empty.

    Args:
        cells: The observed results.
        probabilities: The model's probability of a home win in each cell.
        replicate_residuals: The residuals of the bootstrap replicates, for the p-value.
        parameter_count: The number of free parameters that were fitted to `cells`.
    """
    if not cells:
        return None
    statistic = float(CellResiduals.from_wins(cells, cells.wins, probabilities).pearson_statistic)
    return ChiSquaredResult(
        chi_squared=round(statistic, 2),
        cells=len(cells),
        degrees_of_freedom=len(cells) - parameter_count,
        p_value=_compute_p_value(statistic, replicate_residuals.pearson_statistic),
    )


def run_win_totals_test(
    cells: HeadToHeadCells, probabilities: Floats, replicate_residuals: CellResiduals
) -> WinTotalsResult | None:
    """Test Σ (wins − expected wins)² / variance over the teams. Return None if `cells` is empty.

    This detects a wrong rating better than chi-squared does: the error is negligible in each of
    hundreds of small cells, but accumulates in a team's total.
    """
    if not cells:
        return None
    team_indexes = np.union1d(cells.first, cells.second)
    # Shape (cells, teams): 1 for the home team, and −1 for the visitor.
    incidence = (cells.first[:, None] == team_indexes).astype(np.float32) - (
        cells.second[:, None] == team_indexes
    )

    def compute_statistic(residuals: CellResiduals) -> Floats:
        return CellResiduals(
            residuals.excess_wins @ incidence, residuals.variance @ abs(incidence)
        ).pearson_statistic

    observed_statistic = float(
        compute_statistic(CellResiduals.from_wins(cells, cells.wins, probabilities))
    )
    return WinTotalsResult(
        round(observed_statistic, 2),
        _compute_p_value(observed_statistic, compute_statistic(replicate_residuals)),
    )


def _compute_p_value(statistic: float, replicate_statistics: Floats) -> float:
    extreme_count = np.count_nonzero(
        replicate_statistics >= statistic * (1 - _TIE_TOLERANCE) - _TIE_TOLERANCE
    )
    return round((int(extreme_count) + 1) / (REPLICATE_COUNT + 1), 4)


def compute_forecast_fit(
    results: ResultArrays, home_win_probabilities: Floats, seed: int
) -> GoodnessOfFit:
    """Return goodness-of-fit tests of pregame probabilities, one for each game in `results`.

    The probabilities were not fitted to these games, so the bootstrap replicates are not refitted.
    """

    def bootstrap_cells(
        cells: HeadToHeadCells, game_probabilities: Floats, random_draws: Float32s
    ) -> tuple[HeadToHeadCells, Floats, CellResiduals]:
        probabilities = cells.compute_means(game_probabilities)
        wins = simulate_cell_wins(cells, probabilities, random_draws)
        return (
            cells,
            probabilities,
            CellResiduals.from_wins(cells, wins, probabilities.astype(np.float32)),
        )

    season_draws, window_draws = generate_bootstrap_draws(
        seed, [results.season_cells, results.window_cells]
    )
    season_args = bootstrap_cells(results.season_cells, home_win_probabilities, season_draws)
    window_args = bootstrap_cells(
        results.window_cells, home_win_probabilities[results.window_start_index :], window_draws
    )
    return GoodnessOfFit(
        run_chi_squared_test(*season_args, 0),
        run_chi_squared_test(*window_args, 0),
        run_win_totals_test(*season_args),
    )
