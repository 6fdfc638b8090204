"""CPU time of a day's documents with a season's worth of evidence, relative to none."""

import datetime as dt
import time
from collections.abc import Sequence

from benchmarks.measure import print_result
from pennant.forecasting.forecaster import Forecaster
from pennant.league.evidence import Evidence, EvidenceKind
from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.model.ratings.registry import BUILT_IN_MODELS

_FIRST_DATE, _DATE = dt.date(2024, 3, 25), dt.date(2024, 8, 12)
_SIMULATIONS, _REPEAT_COUNT = 1_000_000, 2


def main() -> None:
    prior_season, season = (generate_synthetic_season(get_mlb_rules(y), y) for y in (2023, 2024))
    evidence = _generate_evidence(season)
    seconds = [
        [_measure_day(season, items, prior_season) for items in ((), evidence)]
        for _ in range(_REPEAT_COUNT)
    ]
    baseline, with_evidence = map(min, zip(*seconds, strict=True))
    print_result(
        "a day with 20 projections and 100 adjustments, against none",
        f"{with_evidence / baseline:.2f} times",
        "1.10",
    )


def _generate_evidence(season: Season) -> list[Evidence]:
    """Return weekly projections for every team, and a two-week injury on each of 100 days."""
    codes = list(season.rules.team_indexes)
    # Equal totals would cause more ties, which are slow to simulate.
    final_wins = season.build_snapshot(dt.date(season.year, 12, 31)).records.wins
    dates = [_FIRST_DATE + dt.timedelta(weeks=week) for week in range(20)]
    projections = [
        Evidence(EvidenceKind.PROJECTION, code, date, final_wins[code], "Weekly", weight=0.1)
        for date in dates
        for code in codes
    ]
    starts = (_DATE - dt.timedelta(day_count) for day_count in range(100))
    return projections + [
        Evidence(EvidenceKind.ADJUSTMENT, code, start, -3, "Injuries", end=start + dt.timedelta(14))
        for code, start in zip(codes * 4, starts, strict=False)
    ]


def _measure_day(season: Season, evidence: Sequence[Evidence], prior_season: Season) -> float:
    """Return the CPU seconds of every model's forecast and ratings, with no projection cached."""
    start = time.process_time()
    forecaster = Forecaster(season.with_evidence(evidence), _DATE, [prior_season])
    for model in BUILT_IN_MODELS:
        forecaster.build_ratings(model)
        forecaster.build_forecast(model, _SIMULATIONS, thread_count=1)
    return time.process_time() - start
