"""Time to fit the models for one day, and to backtest thirty seasons."""

import datetime as dt
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.measure import get_data_directory, measure_seconds, print_result, run_pennant
from pennant.league.game_state import Bases, GameState
from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.league.snapshot import Snapshot
from pennant.model.innings.win_probability import compute_home_win_probability
from pennant.model.ratings.registry import BUILT_IN_MODELS, PRIOR_SEASON_COUNT
from pennant.sources.files.reader import read_games

_BACKTEST_YEARS = range(1996, 2026)


def main() -> None:
    for day in (dt.date(1996, 9, 1), dt.date(2024, 9, 29)):
        *prior_seasons, season = (
            _load_season(year) for year in range(day.year - PRIOR_SEASON_COUNT, day.year + 1)
        )
        for model, target in (("classic", "50 ms"), ("calibrated", "")):
            elapsed_seconds = measure_seconds(
                partial(_fit_and_diagnose, model, season.build_snapshot(day), prior_seasons),
                repeat_count=10,
            )
            print_result(
                f"{model} fit with 1,000 replays, {day}", f"{1000 * elapsed_seconds:.1f} ms", target
            )
    _measure_live_win_probability()
    _measure_backtest()


def _fit_and_diagnose(model: str, snapshot: Snapshot, prior_seasons: list[Season]) -> None:
    BUILT_IN_MODELS[model].estimate_ratings(snapshot, prior_seasons).diagnose(seed=1)


def _measure_live_win_probability() -> None:
    state = GameState(inning=7, outs=1, bases=Bases(first=True), away_score=2, home_score=3)
    elapsed_seconds = measure_seconds(
        partial(compute_home_win_probability, state, 0.55, True), repeat_count=1_000
    )
    print_result("Odds of a game in progress", f"{1e6 * elapsed_seconds:.0f} µs", "1,000 µs")


def _measure_backtest() -> None:
    first_year, last_year = _BACKTEST_YEARS[0], _BACKTEST_YEARS[-1]
    with tempfile.TemporaryDirectory() as directory:
        run_command = partial(run_pennant, f"sqlite:///{directory}/pennant.db")
        run_command(
            "import",
            *(
                str(_get_game_log_path(year))
                for year in range(first_year - PRIOR_SEASON_COUNT, last_year + 1)
            ),
        )
        run_command("backtest", str(last_year))
        elapsed_seconds = measure_seconds(
            partial(run_command, "backtest", f"{first_year}-{last_year}")
        )
    print_result(f"pennant backtest {first_year}-{last_year}", f"{elapsed_seconds:.1f} s", "120 s")


def _load_season(year: int) -> Season:
    return Season(get_mlb_rules(year), read_games(_get_game_log_path(year), get_mlb_rules))


def _get_game_log_path(year: int) -> Path:
    return get_data_directory() / "retrosheet" / "gamelogs" / f"gl{year}.zip"
