"""Time of scenarios on every late-season day since 1995, and of rooting guides and odds changes."""

import datetime as dt
from collections.abc import Iterator
from functools import partial
from statistics import fmean

from benchmarks.measure import get_data_directory, measure_seconds, print_result
from pennant.clock import ONE_DAY
from pennant.forecasting.clinching.scenarios import build_scenarios
from pennant.forecasting.forecaster import Forecaster
from pennant.forecasting.game_impact.odds_changes import attribute_odds_changes
from pennant.forecasting.game_impact.rooting_guide import build_rooting_guide
from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.league.stages import Stage
from pennant.sources.files.reader import read_games
from pennant.sources.retrosheet.game_logs import ROUNDS_BY_LOG_NAME

_MODEL, _SIMULATIONS = "calibrated", 1_000_000
_ODDS_CHANGE_CASES = {
    "a day in April": ("2023-04-14", "2023-04-15", Stage.PLAYOFFS, "0.5 s"),
    "a day in September": ("2023-09-22", "2023-09-23", Stage.PLAYOFFS, "0.5 s"),
    "a day in October": ("2023-10-06", "2023-10-07", Stage.CHAMPION, "0.5 s"),
    "a week": ("2023-08-05", "2023-08-12", Stage.PLAYOFFS, ""),
    "April to September": ("2023-04-01", "2023-09-30", Stage.PLAYOFFS, ""),
    "April to the title": ("2023-04-01", "2023-11-01", Stage.CHAMPION, ""),
}


def main() -> None:
    season = _load_season(2023)
    for day in ("2023-04-15", "2023-09-20", "2023-10-07"):
        forecaster = Forecaster(season, dt.date.fromisoformat(day))
        compute_guide = partial(
            build_rooting_guide, forecaster, forecaster.build_forecast(_MODEL, 10_000)
        )
        print_result(
            f"Rooting guide of all teams, {day}",
            _format_milliseconds(measure_seconds(compute_guide, 3)),
        )
    for label, (start_day, day, stage, target) in _ODDS_CHANGE_CASES.items():
        start_forecaster, end_forecaster = (
            Forecaster(season, dt.date.fromisoformat(date_text)) for date_text in (start_day, day)
        )
        start_forecast, end_forecast = (
            day_forecaster.build_forecast(_MODEL, _SIMULATIONS)
            for day_forecaster in (start_forecaster, end_forecaster)
        )
        compute_odds_changes = partial(
            attribute_odds_changes,
            start_forecaster,
            end_forecaster,
            start_forecast,
            end_forecast,
            stage,
        )
        print_result(
            f"Odds changes of all teams, {label}",
            _format_milliseconds(measure_seconds(compute_odds_changes, 3)),
            target,
        )
    seconds_by_date = {
        forecaster.snapshot.date: measure_seconds(partial(build_scenarios, forecaster, "coinflip"))
        for year in range(1995, 2026)
        for forecaster in _iter_late_season_forecasters(_load_season(year))
    }
    slowest_date = max(seconds_by_date, key=seconds_by_date.__getitem__)
    print_result(
        f"Scenarios, mean of {len(seconds_by_date):,} days from August 15 on",
        _format_milliseconds(fmean(seconds_by_date.values())),
    )
    print_result(
        f"Scenarios, slowest day ({slowest_date})",
        _format_milliseconds(seconds_by_date[slowest_date]),
        "1 s",
    )


def _load_season(year: int) -> Season:
    directory = get_data_directory() / "retrosheet"
    log_paths = [directory / "gamelogs" / f"gl{year}.zip"]
    log_paths += [
        directory / "postseason" / f"{log}.zip" for log in ROUNDS_BY_LOG_NAME if year == 2023
    ]
    games = (game for log in log_paths for game in read_games(log, get_mlb_rules))
    return Season(get_mlb_rules(year), (game for game in games if game.season == year))


def _iter_late_season_forecasters(season: Season) -> Iterator[Forecaster]:
    day = dt.date(season.year, 8, 15)
    while (forecaster := Forecaster(season, day)).snapshot.remaining:
        yield forecaster
        day += ONE_DAY


def _format_milliseconds(duration_seconds: float) -> str:
    return f"{1000 * duration_seconds:,.0f} ms"
