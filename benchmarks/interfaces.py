"""The first-call time of the same documents through the library, a command, the API and a page."""

import datetime as dt
import os
from collections.abc import Callable
from functools import partial

import pennant
from benchmarks import site_databases
from benchmarks.measure import measure_seconds, print_result, run_pennant
from benchmarks.servers import start_pennant
from pennant.store.database import Database

DATE = dt.date(2024, 7, 29)
# A date of another season, on which each process loads its kernels.
_WARM_UP_DATE = dt.date(2023, 7, 29)
_LIBRARY_CALLS: dict[str, Callable[[pennant.Day], object]] = {
    "forecast(add_wins)": lambda day: day.forecast(add_wins={"NYM": 3}),
    "get_games": lambda day: day.get_games().to_frame(),
    "get_scenarios": lambda day: day.get_scenarios(),
    "get_rooting_guide": lambda day: day.get_rooting_guide(),
    "get_moves": lambda day: day.get_moves(),
    "get_next_games": lambda day: day.get_next_games("NYM"),
    "get_history": lambda day: day.get_history("NYM"),
}
_COMMANDS = (("forecast", "--format", "md"), ("standings",), ("rooting-guide", "--team", "NYM"))
_PATHS = (
    "/api/v1/what-if?add_wins=NYM:3&",
    "/api/v1/scenarios?",
    "/api/v1/rooting-guide?",
    "/api/v1/moves?",
    "/api/v1/teams/NYM/next-games?",
    "/api/v1/history?",
    "/api/v1/events?",
    "/?",
    "/teams/NYM?",
)


def main() -> None:
    with site_databases.create_temporary_database() as database_url:
        with Database(database_url) as database:
            site_databases.import_seasons(database, range(DATE.year - 3, DATE.year + 1))
        os.environ["PENNANT_DATABASE_URL"] = database_url
        pennant.load(_WARM_UP_DATE).get_moves()
        day = pennant.load(DATE)
        for label, call in _LIBRARY_CALLS.items():
            _print_time(f"day.{label}", partial(call, day))
        for command in _COMMANDS:
            arguments = (*command, "--date", str(DATE))
            _print_time(f"pennant {command[0]}", partial(run_pennant, database_url, *arguments))
        with start_pennant(database_url) as server:
            server.client.get(f"/?date={_WARM_UP_DATE}")
            for path in _PATHS:
                milliseconds = server.measure_request_ms(f"{path}date={DATE}")
                print_result(path.rstrip("?&"), f"{milliseconds:,.0f} ms")


def _print_time(label: str, function: Callable[[], object]) -> None:
    print_result(label, f"{1000 * measure_seconds(function):,.0f} ms")
