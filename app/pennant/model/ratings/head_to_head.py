"""Game results aggregated into cells, one for each ordered pair of teams."""

import datetime as dt
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pennant.league.games import Game
from pennant.league.snapshot import Snapshot
from pennant.model.arrays import Booleans, Floats, Integers

RECENT_WINDOW = dt.timedelta(days=70)


def compute_binomial_pmf(game_counts: Integers, probabilities: Floats) -> Floats:
    """Return the binomial P(k wins) for k = 0..max(`game_counts`), with shape (k, cells)."""
    wins = np.arange(game_counts.max(initial=0))[:, None]
    ratios = np.maximum(game_counts - wins, 0) / (wins + 1) * probabilities / (1 - probabilities)
    return np.cumprod(
        np.vstack([(1 - probabilities) ** game_counts, ratios]), axis=0, dtype=np.float64
    )


@dataclass(frozen=True, eq=False)
class HeadToHeadCells:
    """Parallel arrays with one cell for each ordered pair of teams that has played.

    Attributes:
        first: The index of each cell's first team.
        second: The index of each cell's second team.
        games: The number of games between them.
        wins: The number of those games that the first team won.
        cell_index_by_game: For each game, the index of its cell.
    """

    first: Integers
    second: Integers
    games: Integers
    wins: Integers
    cell_index_by_game: Integers

    @classmethod
    def from_games(cls, first: Integers, second: Integers, first_won: Booleans) -> HeadToHeadCells:
        """Aggregate games, given each one's two team indexes and whether the first team won."""
        team_count = max(first.max(initial=0), second.max(initial=0)) + 1
        pair_keys, cell_indexes, game_counts = np.unique(
            first * team_count + second, return_inverse=True, return_counts=True
        )
        wins = np.bincount(cell_indexes[first_won], minlength=len(pair_keys))
        return cls(pair_keys // team_count, pair_keys % team_count, game_counts, wins, cell_indexes)

    def __len__(self) -> int:
        return len(self.games)

    def compute_means(self, game_values: Floats) -> Floats:
        """Return each cell's mean of `game_values`, which has one value per game."""
        return np.bincount(self.cell_index_by_game, game_values) / self.games


@dataclass(frozen=True, eq=False)
class ResultArrays:
    """Decided regular-season games as parallel arrays, in the order they ended.

    `home` and `away` hold team indexes.
    """

    home: Integers
    away: Integers
    home_won: Booleans
    window_start_index: int
    """The index of the first game that ended within `RECENT_WINDOW`."""

    @classmethod
    def from_snapshot(cls, snapshot: Snapshot) -> ResultArrays:
        """Return the decided regular-season games of `snapshot`."""
        games, rules = snapshot.played.filter_by_mask(snapshot.played.is_decided), snapshot.rules
        return cls(
            games.get_home_indexes(rules),
            games.get_away_indexes(rules),
            games.home_won,
            _find_window_start_index(games, snapshot),
        )

    @cached_property
    def season_cells(self) -> HeadToHeadCells:
        """The cells of all games, with the home team first."""
        return HeadToHeadCells.from_games(self.home, self.away, self.home_won)

    @cached_property
    def window_cells(self) -> HeadToHeadCells:
        """The cells of the games within `RECENT_WINDOW`, with the home team first."""
        window_slice = slice(self.window_start_index, None)
        return HeadToHeadCells.from_games(
            self.home[window_slice], self.away[window_slice], self.home_won[window_slice]
        )

    def aggregate_series(self, home_win_probabilities: Floats) -> tuple[HeadToHeadCells, Floats]:
        """Return a cell for each season series, and its first team's mean win probability.

        A season series combines the games at both teams' parks.
        """
        first, second = np.minimum(self.home, self.away), np.maximum(self.home, self.away)
        is_first_home = first == self.home
        series_cells = HeadToHeadCells.from_games(first, second, self.home_won == is_first_home)
        return series_cells, series_cells.compute_means(
            np.where(is_first_home, home_win_probabilities, 1 - home_win_probabilities)
        )


def _find_window_start_index(games: Sequence[Game], snapshot: Snapshot) -> int:
    # The window ends at the last result, so that a day without games changes no rating.
    end_date = snapshot.played[-1].last_day if games else snapshot.date
    return bisect_right(games, end_date - RECENT_WINDOW, key=lambda game: game.last_day)
