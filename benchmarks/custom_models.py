"""CPU time of a custom model's simulation and backtest, as ratios to the built-in models'."""

import datetime as dt
import time
from collections.abc import Callable
from functools import partial

import pennant
from benchmarks.measure import get_data_directory, print_result
from pennant.evaluation.walk_forward import backtest_season, predict_games
from pennant.league.games import Game
from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.limits import BACKTEST_SIMULATIONS
from pennant.model.ratings.custom import FunctionModel
from pennant.model.ratings.registry import BUILT_IN_MODELS, get_prior_years
from pennant.sources.files.reader import read_games

_YEAR, _SIMULATIONS, _REPEAT_COUNT = 2024, 200_000, 5


def main() -> None:
    *prior_seasons, season = map(_load_season, (*get_prior_years(_YEAR), _YEAR))
    day = pennant.Day(season, dt.date(_YEAR, 7, 1), prior_seasons, "calibrated")
    wins = day.strengths()  # The same means, because closer races have more ties to break.
    custom_seconds, built_in_seconds = _measure_cpu_seconds(
        partial(
            day.simulate,
            _SIMULATIONS,
            model=lambda games, teams: pennant.TeamRatings.from_wins(wins, sd=5),
        ),
        partial(day.simulate, _SIMULATIONS, model="calibrated"),
    )
    print_result(
        "Simulation: a custom model / calibrated", f"{custom_seconds / built_in_seconds:.2f}", "1"
    )

    # The overhead is all that a model which does no work adds to the forecasts of coinflip, whose
    # cost is that of stepping through the season. It includes building the `TeamRatings`.
    calibrated, coinflip = (
        frozendict({name: BUILT_IN_MODELS[name]}) for name in ("calibrated", "coinflip")
    )
    custom = frozendict(custom=FunctionModel("custom", _estimate_constants))
    predict = partial(predict_games, season, prior_seasons, season.decided_games)
    backtest = partial(backtest_season, season, prior_seasons, BACKTEST_SIMULATIONS, None)
    with_custom, without_custom, custom_backtest, calibrated_backtest = _measure_cpu_seconds(
        partial(predict, coinflip | custom),
        partial(predict, coinflip),
        partial(backtest, models=custom),
        partial(backtest, models=calibrated),
    )
    overhead_ratio = (with_custom - without_custom) / calibrated_backtest
    print_result("Backtest: a custom model's overhead / calibrated", f"{overhead_ratio:.3f}", "0.1")
    print_result(
        "Backtest, with its simulations: a custom model / calibrated",
        f"{custom_backtest / calibrated_backtest:.2f}",
    )


def _estimate_constants(games: list[Game], teams: list[str]) -> pennant.TeamRatings:
    elo = {team: 1450.0 + 3 * index for index, team in enumerate(teams)}
    return pennant.TeamRatings.from_elo(elo, sd=25)


def _measure_cpu_seconds(*functions: Callable[[], object]) -> list[float]:
    """Return each function's minimum CPU time, alternating them so that all see the same load."""
    minimums = [float("inf")] * len(functions)
    for _ in range(_REPEAT_COUNT):
        for index, function in enumerate(functions):
            start = time.process_time()
            function()
            minimums[index] = min(minimums[index], time.process_time() - start)
    return minimums


def _load_season(year: int) -> Season:
    path = get_data_directory() / "retrosheet" / "gamelogs" / f"gl{year}.zip"
    return Season(get_mlb_rules(year), read_games(path, get_mlb_rules))
