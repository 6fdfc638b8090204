"""The time that `pennant export` takes for a backfilled season, and for one more day of it."""

import datetime as dt
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks import site_databases
from benchmarks.baseline import simulate_win_totals
from benchmarks.measure import measure_child_cpu_seconds, print_result
from pennant.league.games import Game, Round
from pennant.limits import PAST_DAY_SIMULATIONS
from pennant.services.ingestion.imports import import_games
from pennant.services.publishing.publisher import freeze_publications
from pennant.services.queries.archive_reader import ArchiveReader
from pennant.services.season_cache import SeasonCache
from pennant.store.database import Database

# Most teams are still in a race, and the graphs are long, so this is an expensive day to export.
NEXT_DATE = dt.date(2024, 8, 25)
YEAR = NEXT_DATE.year
_BASELINE_GAME_COUNT, _BASELINE_SEASON_COUNT = 1200, 20_000
# Runs the command, and prints its CPU time without that of the rasterizer's processes.
_PROGRAM = (
    "import atexit, time; from pennant.cli.main import main; "
    "atexit.register(lambda: print(time.process_time())); main()"
)


class ExportTime(NamedTuple):
    """The seconds of one export: elapsed, CPU in its own process, and CPU in all processes."""

    wall: float
    main_cpu: float
    total_cpu: float


def main() -> None:
    games = _load_games()
    with (
        site_databases.create_temporary_database() as database_url,
        Database(database_url) as database,
        TemporaryDirectory(prefix="pennant-benchmark-") as directory,
    ):
        site_databases.import_seasons(database, range(YEAR - 3, YEAR))
        times = []
        for date in (NEXT_DATE - dt.timedelta(days=1), NEXT_DATE, games[-1].date):
            _advance_season(database, games, date)
            times.append(_measure_export(database_url, directory))
        first_part, next_day, last_part = times
        repeated = _measure_export(database_url, directory)
        sizes = [path.stat().st_size for path in Path(directory).rglob("*") if path.is_file()]
    print_result("NumPy baseline, seasons per CPU second", f"{_measure_baseline_rate():,.0f}")
    print_result("Seconds: elapsed, CPU of the main process, CPU of all", "")
    season = ExportTime(*map(sum, zip(first_part, last_part, strict=True)))
    for label, seconds, target in [
        ("A backfilled season, in two exports", season, "60 s"),
        (f"The next day, {NEXT_DATE}", next_day, "6 s"),
        ("Again, with nothing changed", repeated, ""),
    ]:
        print_result(label, ", ".join(f"{value:.1f}" for value in seconds), target)
    print_result("The finished site", f"{len(sizes):,} files, {sum(sizes) / 1e6:.0f} MB")


def _load_games() -> tuple[Game, ...]:
    with site_databases.create_temporary_database() as url, Database(url) as database:
        site_databases.import_seasons(database, range(YEAR, YEAR + 1))
        return tuple(SeasonCache(database).get_season(YEAR).games)


def _advance_season(database: Database, games: tuple[Game, ...], date: dt.date) -> None:
    """Store the results of `games` through `date`, and archive each new day."""
    known_games = [
        game if game.last_day <= date else game.to_unplayed()
        for game in games
        if game.last_day <= date or game.round is Round.REGULAR
    ]
    import_games(database, [known_games])
    archived_dates = ArchiveReader(database).group_revisions_by_date(YEAR)
    dates = site_databases.list_season_dates(database, date)
    new_dates = [day for day in dates if day not in archived_dates]
    site_databases.publish_days(database, new_dates, PAST_DAY_SIMULATIONS)
    freeze_publications(database, date)


def _measure_export(database_url: str, directory: str) -> ExportTime:
    command = [sys.executable, "-c", _PROGRAM, "export", directory]
    environment = os.environ | {"PENNANT_DATABASE_URL": database_url}
    outputs, start = [], time.perf_counter()
    total_cpu = measure_child_cpu_seconds(
        lambda: outputs.append(subprocess.check_output(command, env=environment))
    )
    return ExportTime(time.perf_counter() - start, float(outputs[0]), total_cpu)


def _measure_baseline_rate() -> float:
    start = time.process_time()
    simulate_win_totals(_BASELINE_GAME_COUNT, _BASELINE_SEASON_COUNT)
    return _BASELINE_SEASON_COUNT / (time.process_time() - start)
