"""Adapts a plain function of `(games, teams)` to the `RatingModel` interface."""

import inspect
import math
from annotationlib import Format
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from pennant.errors import InvalidRatingsError, ModelError
from pennant.league.games import Game
from pennant.league.season import Season
from pennant.league.snapshot import Snapshot
from pennant.model.arrays import to_probability
from pennant.model.ratings.diagnostics import ModelDiagnostics, RatingColumns, compute_forecast_fit
from pennant.model.ratings.head_to_head import ResultArrays
from pennant.model.ratings.registry import ModelWarning
from pennant.model.ratings.team_ratings import TeamRatings
from pennant.model.strengths import Strengths

# Takes `(games, teams)`, and the keyword argument `date` if it declares one.
type ModelFunction = Callable[..., TeamRatings]

_MAX_VERSION = 2**31 - 1  # the range of the database column
_RESULTS_CACHE: WeakKeyDictionary[Season, tuple[Game, ...]] = WeakKeyDictionary()


def _get_results(season: Season) -> tuple[Game, ...]:
    """Return `season.results` as a plain tuple, which a list copies three times as fast."""
    if season not in _RESULTS_CACHE:
        _RESULTS_CACHE[season] = tuple(season.results)
    return _RESULTS_CACHE[season]


@dataclass(frozen=True, eq=False)
class CustomEstimate:
    """A custom model's `RatingEstimate`."""

    snapshot: Snapshot
    strengths: Strengths
    warnings: Sequence[ModelWarning] = ()

    def predict_home_win(self, game: Game) -> float:
        """Return the probability of a home win in `game`, from the teams' mean strengths."""
        home_log_odds, away_log_odds = self._log_odds_by_side
        return 1 / (1 + math.exp(away_log_odds[game.away] - home_log_odds[game.home]))

    def compute_rating_columns(self, seed: int) -> RatingColumns:
        """Return the ratings, with the errors that the model states. `seed` is unused."""
        strengths, covariance = self.strengths, self.strengths.covariance
        if covariance is None:
            covariance = np.zeros((len(strengths.mean),) * 2)
        return RatingColumns.from_strengths(strengths, covariance, self.snapshot.rules)

    def diagnose(self, seed: int) -> ModelDiagnostics:
        """Return the ratings, and tests of how well they fit the games already played.

        Pregame probabilities would take a call of the model for each earlier day.
        """
        results, mean = ResultArrays.from_snapshot(self.snapshot), self.strengths.mean
        probabilities = to_probability(
            (mean + self.strengths.home_edge)[results.home] - mean[results.away]
        )
        fit_tests = compute_forecast_fit(results, probabilities, seed)
        return ModelDiagnostics(
            results, self.compute_rating_columns(seed), probabilities, fit_tests
        )

    @cached_property
    def _log_odds_by_side(self) -> list[dict[str, float]]:
        """Each team's strength at home, and away, as floats: indexing an array is much slower."""
        mean, codes = self.strengths.mean, self.snapshot.team_indexes
        return [
            dict(zip(codes, values.tolist(), strict=True))
            for values in (mean + self.strengths.home_edge, mean)
        ]


@dataclass(frozen=True, eq=False)
class FunctionModel:
    """A `RatingModel` whose ratings come from `function`."""

    name: str
    function: ModelFunction

    @property
    def version(self) -> int:
        """The function's `version` attribute, or 1. Raises `ModelError` if it is invalid."""
        version = getattr(self.function, "version", 1)
        if type(version) is not int or not 1 <= version <= _MAX_VERSION:
            raise ModelError(
                f"The {self.name} model's `version` must be an integer from 1 to "
                f"{_MAX_VERSION:,}, not {version!r:.40}."
            )
        return version

    def estimate_ratings(
        self, snapshot: Snapshot, prior_seasons: Sequence[Season]
    ) -> CustomEstimate:
        """Call `function` with the finished games of `prior_seasons` and `snapshot`.

        Raises:
            ModelError: `function` raised an exception, or returned invalid ratings.
        """
        seasons = [season for season in prior_seasons if season.year < snapshot.year]
        # New lists of immutable games: a `GameTable` references the whole season's games, and
        # anything shared would let one call affect the next.
        games: list[Game] = []
        for season in seasons:
            games += _get_results(season)
        games += snapshot.played + snapshot.postseason
        try:
            options = {"date": snapshot.date} if self._has_date_parameter else {}
            ratings = self.function(games, list(snapshot.team_indexes), **options)
            if not isinstance(ratings, TeamRatings):
                raise InvalidRatingsError(
                    f"It returned {type(ratings).__name__}; it must return "
                    "`pennant.TeamRatings.from_elo(...)` or `pennant.TeamRatings.from_wins(...)`."
                )
            former_codes = set[str]().union(*(season.rules.team_indexes for season in seasons))
            return CustomEstimate(snapshot, ratings.to_strengths(snapshot.rules, former_codes))
        except Exception as error:
            summary = f"The {self.name} model failed for {snapshot.date}"
            raise ModelError.from_exception(summary, error) from error

    @cached_property
    def _has_date_parameter(self) -> bool:
        # `FORWARDREF` tolerates annotations whose names are imported only for type checkers.
        signature = inspect.signature(self.function, annotation_format=Format.FORWARDREF)
        return "date" in signature.parameters
