"""Load test: 100 connections on pages, JSON and what-ifs, during continuous publishing."""

import datetime as dt
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks import site_databases
from benchmarks.measure import print_result
from benchmarks.servers import ServerProcess, run_wrk, start_pennant
from benchmarks.site_databases import MID_AUGUST
from pennant.league.mlb import get_mlb_rules
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.settings import Settings
from pennant.store.database import Database

_DAYS = [MID_AUGUST - dt.timedelta(days=days_before) for days_before in range(30)]
_SECTIONS = ("/", "/standings", "/schedule", "/ratings", "/graphs", "/what-if")
_DOCUMENTS = ("forecasts/latest", "ratings/latest", "schedule")

PAGE_PATHS = [
    *(f"{section}?model={model}" for section in _SECTIONS for model in BUILT_IN_MODELS),
    *("/archive", "/archive/2024", "/accuracy", "/streaks", "/method"),
    *(f"/teams/{team}" for team in get_mlb_rules(2024).team_indexes),
    *(f"/archive/{day}" for day in _DAYS),
]
JSON_PATHS = [
    *(f"/api/v1/{document}?model={model}" for document in _DOCUMENTS for model in BUILT_IN_MODELS),
    *("/api/v1/standings/latest", "/api/v1/archive"),
    *(f"/api/v1/teams/{team}/history" for team in get_mlb_rules(2024).team_indexes),
    *(f"/api/v1/forecasts/{day}" for day in _DAYS),
]


def main() -> None:
    with site_databases.create_temporary_database(
        site_databases.list_backends()[-1]
    ) as database_url:
        site_databases.populate_to_mid_august(database_url)
        print(f"On {site_databases.list_backends()[-1]}.")
        measure_under_load(database_url)


def measure_under_load(database_url: str, duration_seconds: int = 120) -> None:
    """Print latency, errors, publication delay and peak memory over `duration_seconds` of load."""
    with (
        start_pennant(database_url) as server,
        Database(database_url) as database,
        ThreadPoolExecutor(5) as pool,
    ):
        what_if_paths = _build_what_if_paths(server)
        workloads = {
            "Pages": (PAGE_PATHS, 60),
            "JSON": (JSON_PATHS, 30),
            "What-ifs": (what_if_paths, 10),
        }
        # Warm up, as on a long-running site: load the simulator and cache these responses.
        for path in (what_if_paths[0], *PAGE_PATHS, *JSON_PATHS):
            server.measure_request_ms(path)
        deadline = time.monotonic() + duration_seconds
        delays_future = pool.submit(_publish_until, deadline, database, server)
        memory_future = pool.submit(_sample_memory_until, deadline, server)
        load_futures = {
            name: pool.submit(run_wrk, server, *workload, duration_seconds)
            for name, workload in workloads.items()
        }
        results = {name: load_future.result() for name, load_future in load_futures.items()}

    for name, result in results.items():
        label = (
            f"{name}: {result.requests_per_second:,.0f} a second, "
            f"median {result.median_ms:.0f} ms; p99"
        )
        print_result(label, f"{result.p99_ms:.0f} ms", "250 ms" if name == "Pages" else "")
    what_if_result = results.pop("What-ifs")
    success_count, rejected_count = (
        what_if_result.status_counts.get(status, 0) for status in ("200", "429")
    )
    print_result(
        "What-ifs answered, and refused with 429", f"{success_count:,} and {rejected_count:,}"
    )
    error_count = what_if_result.count_failures("429") + sum(
        result.count_failures() for result in results.values()
    )
    print_result("Other errors", f"{error_count:,}", "0")
    publication_label = (
        f"{len(delays_future.result())} forecasts published; longest until a visitor saw one"
    )
    print_result(publication_label, f"{max(delays_future.result()):.1f} s")
    samples = memory_future.result()
    quarter_peaks = (max(samples[: len(samples) * quarter // 4]) for quarter in (1, 2, 3, 4))
    formatted_peaks = " ".join(f"{megabytes:.0f}" for megabytes in quarter_peaks)
    print_result(
        "The server's peak memory by each quarter's end", f"{formatted_peaks} MB", "flat, under 600"
    )


def _build_what_if_paths(server: ServerProcess) -> list[str]:
    """Return enough distinct what-if paths that most requests miss the cache."""
    return [
        f"/api/v1/what-if?date={MID_AUGUST}&model={model}&pick={game['id']}:{game[side]}"
        for game in server.client.get("/api/v1/schedule").json()["games"]
        for side in ("home", "away")
        for model in BUILT_IN_MODELS
    ]


def _publish_until(deadline: float, database: Database, server: ServerProcess) -> list[float]:
    """Publish successive days at full size, and return the seconds until each was served."""
    delays, day = [], MID_AUGUST
    while time.monotonic() < deadline:
        day += dt.timedelta(days=1)
        site_databases.publish_days(database, [day], Settings().simulations)
        published_at = time.monotonic()
        with server.create_separate_client() as client:
            while client.get("/api/v1/forecasts/latest").json().get("date") != str(day):
                if time.monotonic() > published_at + 60:
                    raise SystemExit(f"The forecast dated {day} was not served within 60 seconds.")
                time.sleep(0.05)
        delays.append(time.monotonic() - published_at)
    return delays


def _sample_memory_until(deadline: float, server: ServerProcess) -> list[float]:
    samples = []
    while time.monotonic() < deadline:
        samples.append(server.read_memory_mb())
        time.sleep(0.5)
    return samples
