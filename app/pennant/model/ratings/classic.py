"""The classic model: the original prediction service's weighted least squares on log-odds.

A cell is a home team i and a visitor j with n decided games, w won by i and l lost, and
y = ln((w + ½) / (l + ½)). Minimizing Σ n (a[i] + t[i] − t[j] − y)² over the entire season gives
the home advantages a. Minimizing it over the last 70 days, with a fixed, gives the strengths t.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pennant.league.games import Game
from pennant.league.rules import Rules
from pennant.league.season import Season
from pennant.league.snapshot import Snapshot
from pennant.model.arrays import Float32s, Floats, to_probability
from pennant.model.ratings.bootstrap import generate_bootstrap_draws, simulate_cell_wins
from pennant.model.ratings.diagnostics import (
    Z_SCORE_80,
    CellResiduals,
    GoodnessOfFit,
    ModelDiagnostics,
    RatingColumns,
    run_chi_squared_test,
    run_win_totals_test,
)
from pennant.model.ratings.head_to_head import HeadToHeadCells, ResultArrays
from pennant.model.ratings.registry import BUILT_IN_MODELS, ModelWarning
from pennant.model.ratings.scale import build_first_league_mask, to_ratings
from pennant.model.strengths import Strengths


class BootstrapReplicates(NamedTuple):
    """Simulated `wins`, shaped (replicates, cells), and their `refits`: (replicates,
    parameters).
    """

    wins: Float32s
    refits: Floats


class LogOddsRegression:
    """The minimum-norm x that minimizes Σ n (`offset` + `design`·x − y)² over `cells`.

    Attributes:
        rank: The number of parameters that the data determine.
        solver: The (cells, parameters) matrix that maps y − `offset` to x.
        solution: x.
        probabilities: The fitted probability of a home win in each cell.
    """

    def __init__(self, cells: HeadToHeadCells, design: Floats, offset: Floats) -> None:
        self.cells, self.design, self.offset = cells, design, offset
        weighted_design = design * cells.games[:, None]
        eigenvalues, eigenvectors = np.linalg.eigh(design.T @ weighted_design)
        is_nonzero = eigenvalues > 1e-9
        self.rank = int(is_nonzero.sum())
        self.solver = weighted_design @ (
            eigenvectors[:, is_nonzero] / eigenvalues[is_nonzero] @ eigenvectors[:, is_nonzero].T
        )
        self.solution = self._solve(cells.wins.astype(float))
        self.probabilities = self._predict(self.solution)

    def bootstrap(self, random_draws: Float32s) -> BootstrapReplicates:
        """Simulate the cells' wins from the fitted probabilities, and refit to each replicate."""
        wins = simulate_cell_wins(self.cells, self.probabilities, random_draws)
        return BootstrapReplicates(wins, self._solve(wins))

    def compute_residuals(self, replicates: BootstrapReplicates) -> CellResiduals:
        """Return each replicate's residuals from its own refit."""
        return CellResiduals.from_wins(
            self.cells, replicates.wins, self._predict(replicates.refits)
        )

    def _solve(self, wins: NDArray[Any]) -> Floats:
        y = wins + 0.5
        y /= (self.cells.games + 1).astype(wins.dtype) - y
        np.log(y, out=y)
        y -= self.offset.astype(wins.dtype)
        solution: Floats = y @ self.solver.astype(wins.dtype)
        return solution

    def _predict(self, x: Floats) -> Floats:
        return to_probability(x @ self.design.T.astype(x.dtype) + self.offset.astype(x.dtype))


@dataclass(frozen=True, eq=False)
class ClassicEstimate:
    """The classic model's `RatingEstimate`.

    `season_fit` gives the home advantages, and `window_fit` gives the strengths.
    """

    snapshot: Snapshot
    results: ResultArrays
    season_fit: LogOddsRegression
    window_fit: LogOddsRegression
    strengths: Strengths

    @property
    def warnings(self) -> Sequence[ModelWarning]:
        """`TOO_FEW_GAMES` if it is early in the season or either fit is underdetermined."""
        rules = self.snapshot.rules
        is_early = BUILT_IN_MODELS["classic"].has_too_few_games(
            len(self.snapshot.played), len(rules.teams)
        )
        is_identifiable = all(
            _is_identifiable(fit, rules) for fit in (self.season_fit, self.window_fit)
        )
        return (ModelWarning.TOO_FEW_GAMES,) if is_early or not is_identifiable else ()

    def predict_home_win(self, game: Game) -> float:
        """Return the probability of a home win in `game`."""
        home_index, away_index = (
            self.snapshot.team_indexes[game.home],
            self.snapshot.team_indexes[game.away],
        )
        t = self.strengths.mean
        return float(
            to_probability(self.strengths.home_edge[home_index] + t[home_index] - t[away_index])
        )

    def compute_rating_columns(self, seed: int) -> RatingColumns:
        """Return the ratings, with errors from a parametric bootstrap seeded by `seed`."""
        window_replicates, season_replicates = self._bootstrap_fits(seed)
        return self._build_rating_columns(window_replicates.refits, season_replicates.refits)

    def diagnose(self, seed: int) -> ModelDiagnostics:
        """Return the ratings and goodness-of-fit tests, from a bootstrap seeded by `seed`."""
        season_fit, window_fit = self.season_fit, self.window_fit
        window_replicates, season_replicates = self._bootstrap_fits(seed)
        window_residuals, season_residuals = (
            window_fit.compute_residuals(window_replicates),
            season_fit.compute_residuals(season_replicates),
        )
        return ModelDiagnostics(
            self.results,
            self._build_rating_columns(window_replicates.refits, season_replicates.refits),
            home_win_probabilities=season_fit.probabilities[season_fit.cells.cell_index_by_game],
            fit=GoodnessOfFit(
                season=run_chi_squared_test(
                    season_fit.cells, season_fit.probabilities, season_residuals, season_fit.rank
                ),
                window=run_chi_squared_test(
                    window_fit.cells, window_fit.probabilities, window_residuals, window_fit.rank
                ),
                win_totals=run_win_totals_test(
                    season_fit.cells, season_fit.probabilities, season_residuals
                ),
            ),
        )

    def _bootstrap_fits(self, seed: int) -> tuple[BootstrapReplicates, BootstrapReplicates]:
        """Return the bootstrap replicates of `window_fit` and of `season_fit`."""
        window_draws, season_draws = generate_bootstrap_draws(
            seed, [self.window_fit.cells, self.season_fit.cells]
        )
        return self.window_fit.bootstrap(window_draws), self.season_fit.bootstrap(season_draws)

    def _build_rating_columns(self, window_refits: Floats, season_refits: Floats) -> RatingColumns:
        """Return the ratings with their errors, from `window_refits` and `season_refits`.

        As in the original method, `sd` treats a as known. The interval also includes the error in
        a.
        """
        rating, refit_ratings = (
            np.exp(self.strengths.mean),
            to_ratings(window_refits, self.snapshot.rules),
        )
        home_design, _ = _build_design_matrices(self.results.window_cells, len(rating))
        home_edge_effects = season_refits[:, : len(rating)] @ (
            home_design.T @ self.window_fit.solver
        )
        interval_factor = np.exp(
            Z_SCORE_80 * np.sqrt(window_refits.var(axis=0) + home_edge_effects.var(axis=0))
        )
        return RatingColumns(
            rating=rating,
            home_advantage=np.exp(self.strengths.home_edge),
            bias=refit_ratings.mean(axis=0) - rating,
            sd=refit_ratings.std(axis=0),
            low=rating / interval_factor,
            high=rating * interval_factor,
        )


def estimate_ratings(snapshot: Snapshot, prior_seasons: Sequence[Season]) -> ClassicEstimate:
    """Return the estimate from the games in `snapshot`. `prior_seasons` is unused."""
    results, team_count = ResultArrays.from_snapshot(snapshot), len(snapshot.teams)
    home_design, strength_design = _build_design_matrices(results.season_cells, team_count)
    season_fit = LogOddsRegression(
        results.season_cells, np.hstack([home_design, strength_design]), np.zeros(len(home_design))
    )
    home_edge = season_fit.solution[:team_count]
    home_design, strength_design = _build_design_matrices(results.window_cells, team_count)
    window_fit = LogOddsRegression(results.window_cells, strength_design, home_design @ home_edge)
    strengths = Strengths(np.log(to_ratings(window_fit.solution, snapshot.rules)), home_edge)
    return ClassicEstimate(snapshot, results, season_fit, window_fit, strengths)


def _build_design_matrices(cells: HeadToHeadCells, team_count: int) -> tuple[Floats, Floats]:
    """Return the coefficients of a and of t, each with shape (cells, teams)."""
    home, away = np.eye(team_count)[cells.first], np.eye(team_count)[cells.second]
    return home, home - away


def _is_identifiable(fit: LogOddsRegression, rules: Rules) -> bool:
    """Return whether `fit` determines t up to a constant (one per league if they have not met)."""
    is_first_league = build_first_league_mask(rules)
    has_interleague_games = (
        is_first_league[fit.cells.first] != is_first_league[fit.cells.second]
    ).any()
    return len(fit.solution) - fit.rank <= (1 if has_interleague_games else len(rules.leagues))
