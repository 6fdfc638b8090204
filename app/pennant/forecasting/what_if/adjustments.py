"""Applies a what-if's strength overrides to a model's estimate."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import ceil, floor

import numpy as np
from numpy.typing import NDArray

from pennant.errors import BadInputError
from pennant.forecasting.what_if.assumptions import (
    MAX_ADJUSTMENT,
    TeamWins,
    WhatIf,
)
from pennant.forecasting.what_if.expected_wins import compute_expected_wins
from pennant.league.games import Game
from pennant.league.rules import Rules
from pennant.league.snapshot import Snapshot
from pennant.limits import MAX_RATING, MIN_RATING
from pennant.model.arrays import Floats
from pennant.model.ratings.registry import RatingEstimate
from pennant.model.strengths import REFERENCE_GAME_COUNT, Strengths
from pennant.reports.base import Note
from pennant.reports.forecast import Adjustment
from pennant.text import format_possessive, join_with_and, pluralize

_STRENGTH_UNIT = f"wins per {REFERENCE_GAME_COUNT} games against average opposition"
_MAX_TEAMS_IN_NOTE = 3
# The changes in strength between which `add_wins` is interpolated, in wins per 162 games.
_STRENGTH_CHANGES = np.arange(-MAX_ADJUSTMENT, MAX_ADJUSTMENT + 1, dtype=np.float64)


@dataclass(frozen=True, eq=False)
class AdjustedEstimate:
    """A model's `estimate` with the `ratings`, `adjust` and `add_wins` of `what_if` applied.

    Without overrides, its values equal those of `estimate`. An invalid override raises
    `BadInputError` on first use, not on construction. `live_probabilities` has the home win
    probability of each game in progress, by game id, which no override changes.
    """

    snapshot: Snapshot
    estimate: RatingEstimate
    what_if: WhatIf
    live_probabilities: Mapping[str, float] = field(default_factory=dict)

    @property
    def rules(self) -> Rules:
        """The rules of the season."""
        return self.snapshot.rules

    @cached_property
    def strengths(self) -> Strengths:
        """The team strengths after the overrides."""
        return self.estimate.strengths.with_wins(self._adjusted_wins)

    def predict_home_win(self, game: Game) -> float:
        """Return the adjusted probability that the home team wins `game`, given its starters.

        The model's probability p becomes p·f / (p·f + 1 − p), where f is the home team's odds
        factor divided by the away team's.
        """
        if game.id in self.live_probabilities:
            return self.live_probabilities[game.id]
        if game.id in self.what_if.home_win:
            return self.what_if.home_win[game.id]
        probability, factors = self.estimate.predict_home_win(game), self._odds_factors
        factor = factors[game.home] / factors[game.away]
        return (
            probability
            if factor == 1
            else probability * factor / (probability * factor + 1 - probability)
        )

    @cached_property
    def adjustments(self) -> list[Adjustment]:
        """Each adjusted team's strength before and after, and the expected wins that it adds."""
        model_wins, teams = self.estimate.strengths.wins, self.rules.teams
        return [
            Adjustment(
                team=teams[team_index].code,
                model_wins=round(model_wins[team_index], 2),
                wins=round(wins, 2),
                added_wins=round(
                    self._compute_added_wins(team_index, model_wins[team_index], [wins])[0], 2
                ),
            )
            for team_index, wins in sorted(self._adjusted_wins.items())
        ]

    @property
    def notes(self) -> list[Note]:
        """A warning note that lists the adjustments, or an empty list if there are none."""
        if not self.adjustments:
            return []
        changes = [
            f"the {self.rules.get_team(adjustment.team).nickname} ({adjustment.model_wins:.1f} to "
            f"{adjustment.wins:.1f})"
            for adjustment in self.adjustments
        ]
        teams_text = (
            join_with_and(changes)
            if len(changes) <= _MAX_TEAMS_IN_NOTE
            else pluralize(len(changes), "team")
        )
        text = (
            f"These are not the model's own odds. Strength, in {_STRENGTH_UNIT}, was changed for "
            f"{teams_text}."
        )
        if self.snapshot.remaining and len(changes) <= _MAX_TEAMS_IN_NOTE:
            effects = join_with_and(list(map(self._describe_added_wins, self.adjustments)))
            text += f" That is worth {effects}."
        return [Note(kind="adjusted", text=text)]

    def _describe_added_wins(self, adjustment: Adjustment) -> str:
        added_wins = adjustment.added_wins or 0
        game_count = self.snapshot.records.remaining_counts[adjustment.team]
        return (
            f"{abs(added_wins):.1f} {'fewer' if added_wins < 0 else 'more'} wins in the "
            f"{format_possessive(self.rules.get_team(adjustment.team).nickname)} "
            f"{pluralize(game_count, 'remaining game')}"
        )

    @cached_property
    def _odds_factors(self) -> dict[str, float]:
        """The factor by which the overrides multiply each team's odds of a win, by team code."""
        factors = np.exp(self.strengths.mean - self.estimate.strengths.mean)
        return dict(zip(self.rules.team_indexes, factors.tolist(), strict=True))

    @cached_property
    def _adjusted_wins(self) -> dict[int, float]:
        """Each adjusted team's new strength, in wins per 162 games, by team index."""
        wins = self._resolve_ratings(self.what_if.ratings)
        for team_name, added_wins in self.what_if.adjust:
            team_index = self._validate_override(
                team_name, added_wins, "adjustment", -MAX_ADJUSTMENT, MAX_ADJUSTMENT
            )
            wins[team_index] = (
                wins.get(team_index, self.estimate.strengths.wins[team_index]) + added_wins
            )
        for team_index, team_wins in wins.items():
            if not 0 < team_wins < REFERENCE_GAME_COUNT:
                raise BadInputError(
                    f"adjust gives {self.rules.teams[team_index].code} a strength of "
                    f"{team_wins:.1f} wins; it must be between 0 and {REFERENCE_GAME_COUNT}."
                )
        added_wins_by_index: defaultdict[int, float] = defaultdict(float)
        for team_name, added_wins in self.what_if.add_wins:
            team_index = self.rules.team_indexes[self.rules.get_team(team_name).code]
            added_wins_by_index[team_index] += added_wins
        for team_index, added_wins in added_wins_by_index.items():
            strength = wins.get(team_index, self.estimate.strengths.wins[team_index])
            wins[team_index] = self._solve_strength(team_index, strength, added_wins)
        return wins

    def _solve_strength(self, team_index: int, strength: float, added_wins: float) -> float:
        """Return the strength at which a team expects `added_wins` more wins than at `strength`.

        Raises:
            BadInputError: That takes a change of more than `MAX_ADJUSTMENT`, or no game remains.
        """
        code = self.rules.teams[team_index].code
        if not (game_count := len(self._list_unstarted_games(team_index))):
            raise BadInputError(
                f"add_wins for {code} is {added_wins:g}, but it has no regular-season games left. "
                f"To change its strength, give adjust in {_STRENGTH_UNIT}."
            )
        candidates: Floats = strength + _STRENGTH_CHANGES
        candidates = candidates[(candidates > 0) & (candidates < REFERENCE_GAME_COUNT)]
        gains = self._compute_added_wins(team_index, strength, candidates)
        minimum, maximum = ceil(10 * gains[0]) / 10, floor(10 * gains[-1]) / 10
        if not minimum <= added_wins <= maximum:
            raise BadInputError(
                f"add_wins for {code} is {added_wins:g}. With {pluralize(game_count, 'game')} "
                f"left, it must be from {minimum:g} to {maximum:g}."
            )
        return float(np.interp(added_wins, gains, candidates))

    def _compute_added_wins(
        self, team_index: int, strength: float, new_strengths: Sequence[float] | Floats
    ) -> list[float]:
        """Return a team's gain in expected wins from `strength` to each of `new_strengths`.

        Strengths are in wins per 162 games. Its opponents have the model's own strengths.
        """
        expected_wins = compute_expected_wins(
            self.estimate.strengths,
            team_index,
            self._list_unstarted_games(team_index),
            np.array([strength, *new_strengths]),
        )
        gains: list[float] = (expected_wins[1:] - expected_wins[0]).tolist()
        return gains

    def _list_unstarted_games(self, team_index: int) -> NDArray[np.intp]:
        """Return a team's remaining games as rows of (home index, away index), except live ones."""
        games = self.snapshot.remaining
        matchups = np.column_stack(
            [games.get_home_indexes(self.rules), games.get_away_indexes(self.rules)]
        )
        is_selected = (matchups == team_index).any(axis=1)
        if self.live_probabilities:
            is_selected &= np.array(
                [game.id not in self.live_probabilities for game in games], bool
            )
        selected_matchups: NDArray[np.intp] = matchups[is_selected].astype(np.intp)
        return selected_matchups

    def _resolve_ratings(self, ratings: Sequence[TeamWins]) -> dict[int, float]:
        """Return `ratings` by team index. Raise `BadInputError` if a team's ratings conflict."""
        wins: dict[int, float] = {}
        for team_name, rating in ratings:
            team_index = self._validate_override(
                team_name, rating, "rating", MIN_RATING, MAX_RATING
            )
            if (previous_rating := wins.setdefault(team_index, rating)) != rating:
                team_code = self.rules.teams[team_index].code
                raise BadInputError(
                    f"{team_code} has two ratings, {previous_rating:g} and {rating:g}. Give one."
                )
        return wins

    def _validate_override(
        self, team_name: str, wins: float, label: str, minimum: int, maximum: int
    ) -> int:
        """Return the index of `team_name`, after checking that `minimum <= wins <= maximum`.

        NaN fails the check. `label` is what the error message calls `wins`.
        """
        team_code = self.rules.get_team(team_name).code
        if not minimum <= wins <= maximum:
            raise BadInputError(
                f"The {label} of {team_code} is {wins:g}. Give it in {_STRENGTH_UNIT}, from "
                f"{minimum} to {maximum}."
            )
        return self.rules.team_indexes[team_code]
