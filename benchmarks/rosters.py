"""What rosters and the eve of opening day add to the CPU time of a daily run and of a backtest."""

import datetime as dt
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.measure import get_data_directory, print_result
from pennant.evaluation.opening_day import OpeningDayBacktest
from pennant.evaluation.walk_forward import backtest_season
from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.model.ratings.registry import BUILT_IN_MODELS, get_prior_years
from pennant.services.analysis.past_rosters import PastRosterLoader
from pennant.services.ingestion.roster_update import update_rosters
from pennant.services.season_cache import SeasonCache
from pennant.sources.files.reader import read_games
from pennant.sources.http_client import HttpClient
from pennant.store.database import Database
from tests.support.databases import store_seasons
from tests.support.feed_server import MockFeedServer
from tests.support.mock_rosters import AVERAGE_BATTING, MockRosters

_YEAR = 2015
_BACKTEST_SIMULATIONS, _DAILY_SIMULATIONS = 20_000, 1_000_000
_ROSTER_SIZE, _PLAYERS_PER_TEAM = 40, 60
_REPEAT_COUNT = 5


def main() -> None:
    *prior_seasons, season = map(_load_season, [*get_prior_years(_YEAR), _YEAR])
    _measure_backtest(season, prior_seasons)
    _measure_winter_day(season, prior_seasons)


def _measure_backtest(season: Season, prior_seasons: list[Season]) -> None:
    directory = get_data_directory()
    run_backtest = partial(backtest_season, season, prior_seasons, _BACKTEST_SIMULATIONS, None)
    loader = PastRosterLoader(
        directory / "players/lahman_1995-2025.zip", directory / "retrosheet/gamelogs", [_YEAR]
    )

    def run_without_opening_day() -> None:
        with patch.object(OpeningDayBacktest, "iter_model_trials", return_value=()):
            run_backtest()

    def run_with_rosters() -> None:
        run_backtest(past_rosters=loader.load_rosters(season, prior_seasons))

    baseline, plain, with_rosters = _measure_cpu_seconds(
        run_without_opening_day, run_backtest, run_with_rosters
    )
    print_result(
        "backtest of a season, to one without opening day", f"{plain / baseline:.2f}", "1.1"
    )
    print_result("  with --players", f"{with_rosters / baseline:.2f}")


def _measure_winter_day(season: Season, prior_seasons: list[Season]) -> None:
    """Compare a day's roster step, with the mock server's time, to that day's simulations."""
    days = (dt.date(_YEAR, 1, day) for day in count(1))
    with (
        TemporaryDirectory() as directory,
        Database(f"sqlite:///{directory}/pennant.db", rules_provider=get_mlb_rules) as database,
        MockFeedServer() as server,
        HttpClient(server.feed_url) as http_client,
        patch("pennant.services.ingestion.roster_fetcher.REQUEST_DELAY_SECONDS", 0),
    ):
        server.rosters = league = _build_league()
        unplayed_season = Season(season.rules, (game.to_unplayed() for game in season.games))
        store_seasons(database, *prior_seasons, unplayed_season)
        seasons = SeasonCache(database)

        def run_roster_step() -> None:
            league.move_player(league.rosters["NYY"][0], "NYM")
            update_rosters(database, seasons, http_client, next(days))

        run_roster_step()
        print_result("requests on the winter's first day", str(len(server.requests)))
        server.requests.clear()
        (roster_seconds,) = _measure_cpu_seconds(run_roster_step)
        print_result("requests on a later day", str(len(server.requests) // _REPEAT_COUNT))
        forecaster, start = seasons.get_forecaster(next(days)), time.process_time()
        for model in BUILT_IN_MODELS:
            forecaster.build_forecast(model, _DAILY_SIMULATIONS)
        ratio = 1 + roster_seconds / (time.process_time() - start)
    print_result("a winter day's forecasts with rosters, to those without", f"{ratio:.2f}", "1.1")


def _build_league() -> MockRosters:
    league = MockRosters(_YEAR)
    for team_code, roster in league.rosters.items():
        for number in range(len(roster), _PLAYERS_PER_TEAM):
            league.add_player(f"{team_code} Reserve {number}", team_code, AVERAGE_BATTING)
        del roster[_ROSTER_SIZE:]
    return league


def _measure_cpu_seconds(*functions: Callable[[], object]) -> list[float]:
    """Return the minimum CPU time of each of `functions`, which are called in turns."""

    def measure_one_call(function: Callable[[], object]) -> float:
        start = time.process_time()
        function()
        return time.process_time() - start

    rounds = [list(map(measure_one_call, functions)) for _ in range(_REPEAT_COUNT)]
    return [min(times) for times in zip(*rounds, strict=True)]


def _load_season(year: int) -> Season:
    path = get_data_directory() / "retrosheet" / "gamelogs" / f"gl{year}.zip"
    return Season(get_mlb_rules(year), read_games(path, get_mlb_rules))
