"""Converts the library's `model` and `models` arguments to entries of a model registry."""

from collections.abc import Mapping

from pennant.errors import BadInputError
from pennant.model.ratings.custom import FunctionModel, ModelFunction
from pennant.model.ratings.registry import RESERVED_MODEL_NAMES, ModelRegistry
from pennant.model.ratings.team_ratings import TeamRatings

type Model = str | ModelFunction | TeamRatings

_ANONYMOUS_MODEL_NAME = "custom"


def build_function_model(model: object, registry: ModelRegistry) -> FunctionModel:
    """Return `model`, a function or `TeamRatings`, under a name that `registry` does not have."""
    if isinstance(model, TeamRatings):
        ratings = model
        return build_function_model(lambda games, teams: ratings, registry)
    if not callable(model):
        raise BadInputError(
            "`model` must be a model's name, a function of `(games, teams)` or a `TeamRatings`, "
            f"not {type(model).__name__}."
        )
    name = str(getattr(model, "__name__", ""))
    name = name if name.isidentifier() else _ANONYMOUS_MODEL_NAME
    while name in registry:
        name = f"{_ANONYMOUS_MODEL_NAME}_{name}"
    return FunctionModel(name, model)


def extend_registry(registry: ModelRegistry, functions: object) -> ModelRegistry:
    """Return `registry` with `functions`, a mapping by name, replacing any custom namesake."""
    if not isinstance(functions, Mapping):
        raise BadInputError(
            '`models` must be a dictionary such as {"elo": estimate_elo}, not '
            f"{type(functions).__name__}."
        )
    for name, function in functions.items():
        if not (isinstance(name, str) and name) or name in RESERVED_MODEL_NAMES:
            raise BadInputError(
                f"`models` has the name {name!r:.40}; it must be a non-empty string other than "
                f"{', '.join(RESERVED_MODEL_NAMES)}."
            )
        if not callable(function):
            raise BadInputError(
                f"`models[{name!r}]` must be a function of `(games, teams)`, not "
                f"{type(function).__name__}."
            )
    return registry | {name: FunctionModel(name, function) for name, function in functions.items()}
