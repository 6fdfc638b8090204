"""The time from publishing an event to its arrival, while another receiver does not respond."""

import datetime as dt
import os
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import PENNANT_EXECUTABLE, measure_seconds, print_result, run_pennant
from pennant.sources.rules_file import load_rules_provider
from pennant.store.database import Database
from pennant.store.events import list_logged_events
from tests.support.webhook_server import WebhookServer

_YEAR = 2025
_RULES = f"""name = "Pair"
first_season = {_YEAR}
games = 3
postseason.berths = 1
calendar.follows_results = true
[leagues.PL.clubs]
AAA = {{nickname = "Anchors"}}
BBB = {{nickname = "Bells"}}
"""
_TIMEOUT_SECONDS = 120


def main() -> None:
    with (
        TemporaryDirectory() as directory,
        WebhookServer() as receiver,
        socket.create_server(("127.0.0.1", 0)) as silent_listener,
    ):
        rules_path, database_url = Path(directory, "rules.toml"), f"sqlite:///{directory}/p.db"
        rules_path.write_text(_RULES)
        silent_url = f"json://127.0.0.1:{silent_listener.getsockname()[1]}"
        os.environ |= {
            "PENNANT_RULES": str(rules_path),
            "PENNANT_DATABASE_URL": database_url,
            "PENNANT_NOTIFY_URLS": f"{silent_url},{receiver.url}",
        }
        _import_results(database_url, Path(directory, "games.csv"), 1)
        run_pennant(database_url, "update")
        with (
            Database(database_url, rules_provider=load_rules_provider(rules_path)) as database,
            subprocess.Popen([PENNANT_EXECUTABLE, "worker"], stderr=subprocess.DEVNULL) as worker,
        ):
            try:
                _import_results(database_url, Path(directory, "games.csv"), 2)
                _wait_until(lambda: _has_clinch(database))
                seconds = measure_seconds(lambda: _wait_until(lambda: len(receiver.messages) >= 2))
            finally:
                worker.terminate()
    print_result("a clinch and an elimination, from commit to arrival", f"{seconds:.1f} s", "5 s")


def _import_results(database_url: str, path: Path, played_count: int) -> None:
    """Import the three games, of which the Anchors have won the first `played_count`."""
    rows = (
        f"{dt.date(_YEAR, 9, 1 + index)},BBB,AAA,{'1,2' if index < played_count else ','}\n"
        for index in range(3)
    )
    path.write_text("date,away,home,away_score,home_score\n" + "".join(rows))
    run_pennant(database_url, "import", path)


def _has_clinch(database: Database) -> bool:
    with database.read() as connection:
        return any(logged.status for logged in list_logged_events(connection, _YEAR))


def _wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"The condition was still false after {_TIMEOUT_SECONDS} seconds.")
        time.sleep(0.02)
