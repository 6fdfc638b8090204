"""CPU time of conditional odds relative to a what-if, and of `keep_games` relative to none."""

import datetime as dt
import time
from collections.abc import Callable
from functools import partial

from benchmarks.measure import print_result
from pennant import Day
from pennant.forecasting.conditional_odds.counting import ConditionCounter
from pennant.forecasting.conditional_odds.team_reports import TeamConditions
from pennant.forecasting.forecaster import Forecaster
from pennant.forecasting.what_if.assumptions import WHAT_IF_SIMULATIONS, TeamWins, WhatIf
from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.reports.conditional_counts import ConditionalCounts
from pennant.reports.forecast import Forecast
from pennant.services.publishing.inputs import PublicationInputs
from pennant.store.conditional_counts import decode_conditional_counts, encode_conditional_counts
from pennant.store.publications import Publication
from pennant.store.serialization import compress, decompress

_MODEL, _TEAM_CODE, _DATE = "calibrated", "NYM", dt.date(2025, 7, 29)
_LARGE_COUNT = 1_000_000


def main() -> None:
    season = generate_synthetic_season(get_mlb_rules(_DATE.year), seed=_DATE.year)
    forecaster = Forecaster(season, _DATE)
    what_if = WhatIf(add_wins=[TeamWins(_TEAM_CODE, 3)])
    what_if_seconds = _measure_cpu_seconds(
        partial(forecaster.build_forecast, _MODEL, WHAT_IF_SIMULATIONS, None, what_if, 1)
    )

    def count_seasons(simulation_count: int) -> ConditionalCounts:
        simulation = forecaster.build_simulation(_MODEL, simulation_count, thread_count=1)
        return ConditionCounter(forecaster, simulation).build_counts()

    forecast = forecaster.build_forecast(_MODEL, WHAT_IF_SIMULATIONS)
    body = compress(encode_conditional_counts(count_seasons(_LARGE_COUNT)))
    all_codes = list(season.rules.team_indexes)
    cases = {
        "One team's tables, from 50,000 seasons": lambda: _build_reports(
            forecast, count_seasons(WHAT_IF_SIMULATIONS), [_TEAM_CODE]
        ),
        "All teams' tables, from 50,000 seasons": lambda: _build_reports(
            forecast, count_seasons(WHAT_IF_SIMULATIONS), all_codes
        ),
        "One team's tables, from an archived million": lambda: _build_reports(
            forecast, decode_conditional_counts(decompress(body)), [_TEAM_CODE]
        ),
    }
    for label, compute in cases.items():
        ratio = _measure_cpu_seconds(compute) / what_if_seconds
        print_result(f"{label}, in what-ifs", f"{ratio:.2f}", "2" if "One" in label else "")
    print_result("Archived counts of one day, kB", f"{len(body) / 1000:.0f}")
    counted_seconds = _measure_cpu_seconds(partial(count_seasons, _LARGE_COUNT), 2)
    plain_seconds = _measure_cpu_seconds(
        partial(forecaster.simulate, _MODEL, _LARGE_COUNT, thread_count=1), 2
    )
    print_result(
        "A million seasons with counts, times without", f"{counted_seconds / plain_seconds:.2f}"
    )
    counted_seconds, plain_seconds = (
        _measure_cpu_seconds(partial(_build_documents, season, default_model), 2)
        for default_model in (_MODEL, None)
    )
    print_result(
        "A publication with counts, times without", f"{counted_seconds / plain_seconds:.2f}", "1.1"
    )
    day = Day(season, _DATE, (), _MODEL)
    kept_seconds, raw_seconds = (
        _measure_cpu_seconds(partial(day.simulate, _LARGE_COUNT, keep_games=keep_games), 2)
        for keep_games in (True, False)
    )
    print_result(
        "A million seasons with keep_games, times without", f"{kept_seconds / raw_seconds:.2f}", "3"
    )


def _build_documents(season: Season, default_model: str | None) -> None:
    """Compute the latest day's documents of all models, with the counts of `default_model`."""
    inputs = PublicationInputs(season, _DATE, (), default_model=default_model)
    publication = Publication(
        date=_DATE,
        revision=0,
        season=season.year,
        digest=inputs.digest,
        results_digest=inputs.results_digest,
        prior_digest=inputs.prior_digest,
        withheld_content=inputs.withheld_content,
        simulation_count=_LARGE_COUNT,
        is_frozen=False,
        is_recomputed=False,
        computed_at=dt.datetime.now(dt.UTC),
    )
    list(inputs.iter_documents(publication, is_demo=False, is_latest=True))


def _build_reports(forecast: Forecast, counts: ConditionalCounts, team_codes: list[str]) -> None:
    for team_code in team_codes:
        conditions = TeamConditions(forecast, counts, team_code)
        conditions.build_next_games(20)
        conditions.build_series()
        conditions.build_opponents()


def _measure_cpu_seconds(function: Callable[[], object], repeat_count: int = 4) -> float:
    """Return the minimum CPU time of `repeat_count` calls of `function`."""
    durations = []
    for _ in range(repeat_count):
        start = time.process_time()
        function()
        durations.append(time.process_time() - start)
    return min(durations)
