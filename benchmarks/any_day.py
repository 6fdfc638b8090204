"""Latency of days that are stored but not archived, and server memory during a crawl."""

import datetime as dt
import random
import time
from concurrent.futures import ThreadPoolExecutor

from fastapi.testclient import TestClient

from benchmarks import site_databases
from benchmarks.measure import print_result
from benchmarks.servers import start_pennant
from pennant.clock import read_system_clock
from pennant.settings import Settings
from pennant.store.database import Database
from pennant.web.app import create_app

ALL_SEASONS = range(1901, 2026)
# Each request is the first for its season, so it includes loading that and three prior seasons.
COLD_PAGES = {
    "/archive/{year}-07-19": ("400 ms", (1908, 1978, 2016)),
    "/standings?date={year}-09-06": ("400 ms", (1914, 1986, 2020)),
    "/graphs?date={year}-10-01": ("2,000 ms", (1951, 1995, 2024)),
}
COMPARED_DAYS = ("2019-04-20", "1978-07-19", "2016-07-19", "2005-08-12", "2024-09-22")
BASELINE_SIMULATIONS = 400_000
CRAWL_PATH_TEMPLATES = (
    "/archive/{day}",
    "/standings?date={day}",
    "/schedule?date={day}",
    "/what-if?date={day}",
)
_WARM_UP_SECONDS = 5  # A new server loads its simulator in the background.


def main() -> None:
    with site_databases.create_temporary_database() as database_url:
        with Database(database_url) as database:
            site_databases.import_seasons(database, ALL_SEASONS)
        measure_front_page_cost(database_url)
        measure_cold_pages(database_url)
        measure_crawl_memory(database_url)


def measure_front_page_cost(database_url: str) -> None:
    """Print the CPU time of a day's first front page, relative to `BASELINE_SIMULATIONS` seasons.

    One baseline simulates whole seasons, and the other only the games that remain on that day.
    """
    with Database(database_url) as database:
        app = create_app(Settings(), database, read_system_clock)
        client, seasons = TestClient(app), app.state.services.seasons

        def measure_simulation(day: dt.date) -> float:
            simulation = seasons.get_forecaster(day).build_simulation(
                "calibrated", BASELINE_SIMULATIONS, thread_count=1
            )
            start = time.process_time()
            _ = simulation.outcomes
            return time.process_time() - start

        client.get("/archive/2010-09-20").raise_for_status()  # Loads the kernels and templates.
        for day in map(dt.date.fromisoformat, COMPARED_DAYS):
            start = time.process_time()
            client.get(f"/archive/{day}").raise_for_status()
            page_seconds = time.process_time() - start
            whole_ratio = page_seconds / measure_simulation(day.replace(month=3, day=1))
            remaining_ratio = page_seconds / measure_simulation(day)
            print_result(
                f"/archive/{day}, over whole and remaining seasons",
                f"{whole_ratio:.2f} and {remaining_ratio:.2f}",
                "1",
            )


def measure_cold_pages(database_url: str) -> None:
    """Print the latency of the first request for each of `COLD_PAGES`."""
    with start_pennant(database_url) as server:
        time.sleep(_WARM_UP_SECONDS)
        for template, (target, years) in COLD_PAGES.items():
            for path in (template.format(year=year) for year in years):
                print_result(path, f"{server.measure_request_ms(path):,.0f} ms", target)


def measure_crawl_memory(database_url: str, day_count: int = 500, season_count: int = 25) -> None:
    """Request random days and seasons on four threads, and print the server's peak memory."""
    rng = random.Random(1)
    dates = [
        dt.date(rng.choice(ALL_SEASONS), 4, 1) + dt.timedelta(rng.randrange(200))
        for _ in range(day_count)
    ]
    paths = [template.format(day=day) for day in dates for template in CRAWL_PATH_TEMPLATES]
    paths += [f"/archive/{year}" for year in rng.sample(ALL_SEASONS, season_count)]
    rng.shuffle(paths)
    with start_pennant(database_url) as server, ThreadPoolExecutor(4) as pool:
        memory_samples = [server.read_memory_mb() for _ in pool.map(server.client.get, paths)]
    quarter_peaks = (
        max(memory_samples[: len(memory_samples) * quarter // 4]) for quarter in (1, 2, 3, 4)
    )
    formatted_peaks = " ".join(f"{megabytes:.0f}" for megabytes in quarter_peaks)
    print_result(
        f"Peak memory by each quarter of {len(paths):,} pages", f"{formatted_peaks} MB", "400 MB"
    )
