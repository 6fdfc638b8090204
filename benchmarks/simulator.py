"""Simulator throughput in seasons per second.

It includes strength draws, tiebreaks, the postseason and every tally.
"""

import datetime as dt
import os
import platform
import subprocess
import sys
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.baseline import simulate_win_totals
from benchmarks.measure import measure_seconds, print_result, read_peak_memory_mb
from pennant import Day
from pennant.forecasting.forecaster import Forecaster
from pennant.forecasting.what_if.assumptions import WHAT_IF_SIMULATIONS, WhatIf
from pennant.league.mlb import get_mlb_rules
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.reports.forecast import Pick
from pennant.sources.rules_file import parse_rules

EXAMPLE_RULES_DIRECTORY = Path(__file__).parents[1] / "examples" / "rules"
REMAINING_GAME_COUNT = 1200
SIMULATION_COUNT, BASELINE_SIMULATION_COUNT = 1_000_000, 100_000
# One year of each format, and one with no World Series.
ERA_YEARS = (1904, 1951, 1975, 1981, 1996, 2005, 2015, 2020)


def main() -> None:
    baseline_rate = _measure_baseline_rate(REMAINING_GAME_COUNT)
    forecaster = _build_forecaster(2025, REMAINING_GAME_COUNT)
    one_core_rate = _measure_rate(forecaster)
    two_core_rate = _measure_rate(forecaster, thread_count=2)
    print(f"With {len(forecaster.snapshot.remaining):,} games left, in seasons a second:")
    print_result("NumPy baseline, one core", f"{baseline_rate:,.0f}")
    print_result("calibrated, one core", f"{one_core_rate:,.0f}", "1,000,000")
    print_result("  times the baseline", f"{one_core_rate / baseline_rate:.1f}", "6")
    print_result("  two cores, times one", f"{two_core_rate / one_core_rate:.2f}", "1.7")
    if platform.machine() == "x86_64":
        print_result("  one core, compiled without AVX-512", f"{_measure_avx2_rate():,.0f}")
    for model in sorted(BUILT_IN_MODELS.keys() - {"calibrated"}):
        print_result(
            f"{model}, share of that rate",
            f"{_measure_rate(forecaster, model) / one_core_rate:.2f}",
            "0.5",
        )
    _compare_eras()
    _compare_example_files()
    _measure_scaling(forecaster, one_core_rate)
    _measure_raw_seasons()
    few_picks_ms, many_picks_ms = (
        1000 * _measure_what_if_seconds(forecaster, pick_count) for pick_count in (100, 1000)
    )
    print_result(
        "A what-if of 50,000 seasons with 100 picks and 1,000",
        f"{few_picks_ms:.0f}, {many_picks_ms:.0f} ms",
    )


def _measure_avx2_rate() -> float:
    """Measure in a subprocess, because numba selects its instruction set once per process."""
    program = (
        f"from {__name__} import _build_forecaster, _measure_rate\n"
        f"print(_measure_rate(_build_forecaster(2025, {REMAINING_GAME_COUNT})))"
    )
    environment = os.environ | {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": ""}
    return float(subprocess.check_output([sys.executable, "-c", program], env=environment))


def _measure_raw_seasons() -> None:
    season = generate_synthetic_season(get_mlb_rules(2025), seed=2025)
    for name, date in (
        ("1,200 games", season.games[-REMAINING_GAME_COUNT].date),
        ("all", season.preseason_date),
    ):
        day = Day(season, date, (), "calibrated")
        day.simulate(1)
        elapsed_seconds = measure_seconds(partial(day.simulate, SIMULATION_COUNT), 3)
        print_result(
            f"A million raw seasons, {name} left, every core", f"{elapsed_seconds:.2f} s", "1 s"
        )
    simulated_seasons = day.simulate(SIMULATION_COUNT)
    arrays = (
        simulated_seasons.wins,
        simulated_seasons.seeds,
        simulated_seasons.division,
        simulated_seasons.pennant,
        simulated_seasons.champion,
    )
    print_result("  their arrays, MB", f"{sum(array.nbytes for array in arrays) / 1e6:.0f}", "250")


def _compare_eras() -> None:
    # A 16-team league has fewer than 1,200 games remaining after opening day.
    game_count = 600
    modern_rate = _measure_rate(_build_forecaster(2025, game_count))
    for year in ERA_YEARS:
        relative_rate = _measure_rate(_build_forecaster(year, game_count)) / modern_rate
        print_result(
            f"{year} rules, share of the modern rate at {game_count} games",
            f"{relative_rate:.2f}",
            "0.5",
        )


def _compare_example_files() -> None:
    """Measure each example rules file at mid-season, against a baseline with as many games."""
    for path in sorted(EXAMPLE_RULES_DIRECTORY.glob("*.toml")):
        rules = parse_rules(path.read_text(encoding="utf-8"))
        season = generate_synthetic_season(
            rules, seed=rules.year, games_per_team=rules.leagues[0].games_per_team
        )
        forecaster = Forecaster(season, season.games[len(season.games) // 2].date)
        game_count = len(forecaster.snapshot.remaining)
        speedup = _measure_rate(forecaster) / _measure_baseline_rate(game_count)
        print_result(
            f"{path.name} with {game_count:,} games left, times the baseline", f"{speedup:.1f}", "6"
        )


def _measure_baseline_rate(game_count: int) -> float:
    with threadpool_limits(1):
        return BASELINE_SIMULATION_COUNT / measure_seconds(
            partial(simulate_win_totals, game_count, BASELINE_SIMULATION_COUNT), 3
        )


def _measure_scaling(forecaster: Forecaster, reference_rate: float) -> None:
    initial_peak_mb = read_peak_memory_mb()
    rate = (
        10
        * SIMULATION_COUNT
        / measure_seconds(
            lambda: forecaster.simulate("calibrated", 10 * SIMULATION_COUNT, thread_count=1)
        )
    )
    print_result("Ten times the seasons, share of the rate", f"{rate / reference_rate:.2f}", "1")
    print_result(
        "  peak memory before and after, MB",
        f"{initial_peak_mb:.0f}, {read_peak_memory_mb():.0f}",
        "400",
    )


def _measure_what_if_seconds(forecaster: Forecaster, pick_count: int) -> float:
    picks = [
        Pick(game=game.id, winner=game.home) for game in forecaster.snapshot.remaining[:pick_count]
    ]
    return measure_seconds(
        lambda: forecaster.build_forecast(
            "calibrated", WHAT_IF_SIMULATIONS, None, WhatIf(picks), 1
        ),
        3,
    )


def _build_forecaster(year: int, remaining_game_count: int) -> Forecaster:
    """Return a synthetic season's forecaster with at least `remaining_game_count` games left."""
    season = generate_synthetic_season(get_mlb_rules(year), seed=year)
    return Forecaster(season, season.games[-remaining_game_count].date - dt.timedelta(days=1))


def _measure_rate(
    forecaster: Forecaster, model: str = "calibrated", thread_count: int = 1
) -> float:
    """Return simulated seasons per second, excluding compilation."""
    forecaster.simulate(model, 1)
    return SIMULATION_COUNT / measure_seconds(
        lambda: forecaster.simulate(model, SIMULATION_COUNT, thread_count=thread_count), 3
    )
