"""Checks on a rating model that do not need it to be fitted, or its module to be imported."""

from pennant.errors import BadInputError
from pennant.model.ratings.registry import BUILT_IN_MODELS, ModelRegistry
from pennant.reports.forecast import Forecast
from pennant.reports.ratings import Ratings
from pennant.text import quote_untrusted


def validate_model_name(model: str, models: ModelRegistry) -> None:
    """Raise `BadInputError` unless `model` is a key of `models`."""
    if model not in models:
        raise BadInputError(
            f"There is no model {quote_untrusted(str(model))}. Choose from {', '.join(models)}."
        )


def does_use_evidence(model: str) -> bool:
    """Return whether evidence affects the estimate of the model named `model`."""
    return model in BUILT_IN_MODELS and BUILT_IN_MODELS[model].uses_evidence


def has_too_few_games(model: str, report: Forecast | Ratings) -> bool:
    """Return whether too few games had been played on `report`'s day for `model` to be reliable."""
    return model in BUILT_IN_MODELS and BUILT_IN_MODELS[model].has_too_few_games(
        report.games_played, len(report.teams)
    )
