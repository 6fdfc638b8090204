"""The interface of a rating model, the registry type, and the built-in models.

Code that runs a model takes a `ModelRegistry` as an argument. To add a built-in model, list it in
`BUILT_IN_MODELS` and write a module of the same name that defines `estimate_ratings`. That module
is imported on first use, so this one is fast to import.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from importlib import import_module
from typing import Protocol, cast

lazy from pennant.league.games import Game
lazy from pennant.league.season import Season
lazy from pennant.league.snapshot import Snapshot
lazy from pennant.model.ratings.diagnostics import ModelDiagnostics, RatingColumns
lazy from pennant.model.strengths import Strengths

# The maximum number of prior seasons that are passed to a model.
PRIOR_SEASON_COUNT = 3


def get_prior_years(year: int) -> range:
    """Return the earlier years that the prior for `year` may use."""
    return range(year - PRIOR_SEASON_COUNT, year)


class ModelWarning(StrEnum):
    """A reason why an estimate may be unreliable. Each value is the kind of a published note."""

    FLAT_PRIOR = "flat_prior"
    NO_LAST_SEASON = "no_last_season"
    BOX_SCORES_MISSING = "box_scores_missing"
    NO_ROSTERS = "no_rosters"
    TOO_FEW_GAMES = "too_few_games"


class RatingEstimate(Protocol):
    """A model's estimate of team strengths at the end of one day."""

    @property
    def strengths(self) -> Strengths: ...

    @property
    def warnings(self) -> Sequence[ModelWarning]: ...

    def predict_home_win(self, game: Game) -> float:
        """Return the probability of a home win in `game`, which has not been played."""

    def compute_rating_columns(self, seed: int) -> RatingColumns:
        """Return the ratings with their errors, as `diagnose` does, without the fit tests."""

    def diagnose(self, seed: int) -> ModelDiagnostics:
        """Return the ratings with their errors, and fit tests from a bootstrap seeded by `seed`."""


class RatingModel(Protocol):
    """A built-in or custom model."""

    @property
    def name(self) -> str:
        """The model's public name."""

    @property
    def version(self) -> int:
        """Incremented whenever the same games would give different results."""

    def estimate_ratings(
        self, snapshot: Snapshot, prior_seasons: Sequence[Season]
    ) -> RatingEstimate:
        """Rate the teams from `snapshot` and `prior_seasons`, which may be empty."""


# The models that a process can run, by name, in display order.
type ModelRegistry = frozendict[str, RatingModel]


@dataclass(frozen=True)
class BuiltInModel:
    """A `RatingModel` that is a module of this package.

    Attributes:
        name: The model's public name, which is also the name of its module.
        version: Incremented whenever the same games would give different results.
        summary: A one-sentence description for readers.
        min_games_per_team: The mean number of games per team below which ratings are unreliable.
        uses_evidence: Whether `Snapshot.evidence` affects its estimate.
        uses_prior_seasons: Whether its ratings depend on the earlier seasons that are stored.
    """

    name: str
    version: int
    summary: str
    min_games_per_team: int = 0
    uses_evidence: bool = False
    uses_prior_seasons: bool = False

    def has_too_few_games(self, games_played: int, team_count: int) -> bool:
        """Return whether the average team has played fewer than `min_games_per_team` games."""
        return 2 * games_played < self.min_games_per_team * team_count

    def estimate_ratings(
        self, snapshot: Snapshot, prior_seasons: Sequence[Season]
    ) -> RatingEstimate:
        """Rate the teams from `snapshot` and `prior_seasons`, which may be empty."""
        module = import_module(f"{__package__}.{self.name}")
        return cast(RatingEstimate, module.estimate_ratings(snapshot, prior_seasons))


BUILT_IN_MODELS = frozendict(
    (model.name, model)
    for model in (
        BuiltInModel(
            "calibrated",
            version=2,
            summary="Learns from scores, batting lines and starters, and knows how unsure it is.",
            uses_evidence=True,
            uses_prior_seasons=True,
        ),
        BuiltInModel(
            "classic",
            version=2,
            summary="The original method: least squares on the last 70 days' wins and losses.",
            min_games_per_team=30,  # docs/methods.md says why
        ),
        BuiltInModel("coinflip", version=2, summary="Every game is 50-50."),
    )
)
# The name of FiveThirtyEight's forecasts in a scorecard is reserved too.
RESERVED_MODEL_NAMES = (*BUILT_IN_MODELS, "fivethirtyeight")


def list_custom_models(models: ModelRegistry) -> list[str]:
    """Return the names in `models` that are not those of built-in models."""
    return [name for name in models if name not in BUILT_IN_MODELS]
