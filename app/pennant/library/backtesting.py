"""The library's `backtest`: scores custom models and files beside the built-in models."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack

from pennant.errors import BadInputError
from pennant.league.rules import FIRST_SEASON, LAST_SEASON
from pennant.library.arguments import FilePath, parse_path, parse_paths, to_list, validate_integer
from pennant.library.file_seasons import FileSeasons
from pennant.library.models import extend_registry
from pennant.limits import BACKTEST_SIMULATIONS, MAX_SIMULATIONS
from pennant.model.ratings.custom import ModelFunction
from pennant.reports.accuracy import Scorecard
from pennant.services.analysis.backtest import Backtest, SeasonSource, iter_season_backtests
from pennant.settings import read_settings
from pennant.sources.files.predictions import read_predictions
from pennant.sources.files.reader import GameFileLoader
from pennant.sources.rules_file import load_rules_provider
lazy from pennant.services.season_cache import SeasonCache
lazy from pennant.store.database import Database


def backtest(
    seasons: int | Iterable[int],
    *,
    models: Mapping[str, ModelFunction] | None = None,
    predictions: FilePath | Iterable[FilePath] = (),
    files: FilePath | Iterable[FilePath] | None = None,
    rules: FilePath | None = None,
    simulations: int = BACKTEST_SIMULATIONS,
) -> Scorecard:
    """Score the built-in models, those of PENNANT_MODELS and your own on past seasons.

    Each game is forecast from the games that finished before its day. Every score has its
    difference from `calibrated` on the same forecasts, with a 95% interval.

    Args:
        seasons: A year, or several, such as `range(2016, 2023)`.
        models: Functions of `(games, teams)` that return `TeamRatings`, by name.
        predictions: Files of game predictions to score, with the columns `date`, `home`, `away`
            and `home_win`.
        files: Game files or directories, as for `load`. Include the three seasons before the
            first. If None, the games are read from the database at PENNANT_DATABASE_URL.
        rules: The path of a rules file. Defaults to PENNANT_RULES.
        simulations: The number of simulated seasons for each forecast of the final standings.

    Raises:
        PennantError: An argument or a file is invalid, a season has no games, or a model failed.
    """
    years = _parse_years(seasons)
    simulation_count = validate_integer("simulations", simulations, 1, MAX_SIMULATIONS)
    settings = read_settings(None if rules is None else parse_path(rules, "rules"))
    rules_provider = load_rules_provider(settings.rules)
    registry = extend_registry(settings.build_model_registry(), {} if models is None else models)
    file_predictions = read_predictions(
        parse_paths(predictions, "predictions"), years, rules_provider
    )
    with ExitStack() as stack:
        source: SeasonSource
        if files is None:
            database = Database(
                settings.database_url, rules_provider=rules_provider, models=registry
            )
            source = SeasonCache(stack.enter_context(database))
        else:
            loader = GameFileLoader(rules_provider)
            source = FileSeasons(loader, parse_paths(files, "files"), rules_provider, registry)
        season_backtests = list(iter_season_backtests(source, years, simulation_count))
        result = Backtest(season_backtests, source.list_years(), registry)
    return result.with_predictions(file_predictions).build_scorecard()


def _parse_years(seasons: object) -> list[int]:
    years = {
        validate_integer("seasons", year, FIRST_SEASON, LAST_SEASON, number_format="d")
        for year in to_list(seasons)
    }
    if not years:
        raise BadInputError("`seasons` is empty; give years such as `range(2016, 2023)`.")
    return sorted(years)
