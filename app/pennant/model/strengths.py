"""Team strengths: the output of a rating model and the input of the simulator."""

from copy import replace
from dataclasses import dataclass

import numpy as np

from pennant.model.arrays import Floats, Integers, to_probability

# A strength in wins refers to this many games, regardless of the season's length.
REFERENCE_GAME_COUNT = 162


@dataclass(frozen=True, eq=False)
class StrengthOffsets:
    """How each team's strength differs from its mean at different times, in log-odds.

    Attributes:
        first_ordinal: The ordinal date of the first row of `by_day`.
        by_day: For games of the regular schedule, shape (days, teams). A date outside its range
            takes the nearest row.
        by_round: For tiebreaker and postseason games, shape (`Round.order`, teams).
    """

    first_ordinal: int
    by_day: Floats
    by_round: Floats

    def compute_game_offsets(self, ordinals: Integers, home: Integers, away: Integers) -> Floats:
        """Return the home minus the away offset of games, given their dates and team indexes."""
        days = (ordinals - self.first_ordinal).clip(0, len(self.by_day) - 1)
        offsets: Floats = self.by_day[days, home] - self.by_day[days, away]
        return offsets


@dataclass(frozen=True, eq=False)
class Strengths:
    """Team strengths for the rest of a season, in log-odds and in the order of `Rules.teams`.

    Each simulated season draws t ~ Normal(mean, covariance). Home team i then beats team j with
    probability logistic(home_edge[i] + t[i] − t[j]).

    Attributes:
        mean: Shape (teams,).
        home_edge: Home advantage, shape (teams,).
        covariance: Shape (teams, teams). If None, every season uses `mean`.
        offsets: What is added to t in each game. If None, t is the same in all games.
    """

    mean: Floats
    home_edge: Floats
    covariance: Floats | None = None
    offsets: StrengthOffsets | None = None

    @property
    def wins(self) -> Floats:
        """Each team's expected wins in 162 games against a team of average t, at a neutral site."""
        return REFERENCE_GAME_COUNT * to_probability(self.mean - self.mean.mean())

    def with_wins(self, wins_by_index: dict[int, float]) -> Strengths:
        """Return a copy with new means for some teams, and the same covariance and home edges.

        Args:
            wins_by_index: Maps a team index to its wins in 162 games against a team whose
                strength is the current average.
        """
        mean = self.mean.copy()
        for team_index, wins in wins_by_index.items():
            mean[team_index] = self.mean.mean() + np.log(wins / (REFERENCE_GAME_COUNT - wins))
        return replace(self, mean=mean)
