"""Time of one scoreboard poll, and server latency with 1,000 pages open during live games."""

import asyncio
import datetime as dt
import gzip
import re
import time
from collections.abc import Iterator
from functools import partial
from itertools import chain, repeat
from random import Random
from statistics import median, quantiles

import httpx

from benchmarks import site_databases
from benchmarks.measure import get_data_directory, measure_seconds, print_result, run_pennant
from benchmarks.servers import ServerProcess, start_pennant_at
from pennant.league.game_state import GameState
from pennant.league.mlb import get_mlb_rules
from pennant.model.innings.game_simulation import simulate_game_states
from tests.support.deployment import Deployment, parse_eastern_time
from tests.support.feed_server import MockFeedServer
from tests.support.live_deployment import disable_stale_responses

DAYS = ("2024-04-12", "2024-07-26", "2024-09-27", "2024-10-05")
OPEN_PAGE_COUNT, DURATION_SECONDS = 1000, 220

_REFRESH_INTERVAL_SECONDS = 5  # as in live.js
# 1.2 poll intervals, so that five plays fall at five different offsets between polls.
_PLAY_INTERVAL_SECONDS = 36
_PRIOR_LOG_PATHS = [
    get_data_directory() / f"retrosheet/gamelogs/gl{year}.zip" for year in (2021, 2022, 2023)
]


def main() -> None:
    with site_databases.create_temporary_database() as database_url, MockFeedServer() as feed:
        run_pennant(database_url, "import", *_PRIOR_LOG_PATHS)
        for day in DAYS:
            _measure_polls(database_url, feed, day)
    with site_databases.create_temporary_database() as database_url, MockFeedServer() as feed:
        run_pennant(database_url, "import", *_PRIOR_LOG_PATHS)
        _measure_open_pages(database_url, feed, DAYS[2])


def _publish_morning_forecast(
    database_url: str, feed: MockFeedServer, day: str
) -> tuple[Deployment, list[str]]:
    """Publish `day` before its first pitch. Return the deployment and the day's game ids."""
    feed.serve_recorded_2024()
    feed.has_box_scores = False
    deployment = Deployment(database_url, feed, f"{day} 08:00", simulations=1_000_000)
    deployment.run_update(dt.date.fromisoformat(day))
    feed.clock = lambda: parse_eastern_time(f"{day} 08:00")
    deployment.set_time(f"{day} 20:00")
    return deployment, [game_row["id"] for game_row in deployment.fetch_latest_forecast()["games"]]


def _iter_game_states(seed: int) -> Iterator[GameState]:
    """Return a synthetic game's states from about the fourth inning. The last live one repeats."""
    states = [*simulate_game_states(Random(seed), runner_in_extras=True)]
    return chain(states[30:-1], repeat(states[-2]))


def _measure_polls(database_url: str, feed: MockFeedServer, day: str) -> None:
    deployment, game_ids = _publish_morning_forecast(database_url, feed, day)
    states_by_game_id = {game_id: _iter_game_states(seed) for seed, game_id in enumerate(game_ids)}
    poll_seconds, page_seconds = [], []

    def poll_and_load() -> None:
        deployment.poll_scoreboard()
        assert deployment.client.get("/api/v1/live").json()["ahead_of_forecast"]

    with deployment, disable_stale_responses():
        for _ in range(7):
            for game_id in game_ids:
                feed.set_game_state(game_id, next(states_by_game_id[game_id]))
            poll_seconds.append(measure_seconds(poll_and_load))
            page_seconds.append(measure_seconds(partial(deployment.client.get, "/")))
    formatted_time = f"{1000 * median(poll_seconds[1:]):.0f} ms"
    print_result(
        f"A poll, from the feed to JSON: {len(game_ids)} games on {day}", formatted_time, "500 ms"
    )
    print_result("  then the front page, once", f"{1000 * median(page_seconds[1:]):.0f} ms")


def _measure_open_pages(database_url: str, feed: MockFeedServer, day: str) -> None:
    deployment, game_ids = _publish_morning_forecast(database_url, feed, day)
    with deployment:
        states_by_game_id = {
            game_id: _iter_game_states(seed) for seed, game_id in enumerate(game_ids)
        }
    for game_id in game_ids:
        feed.set_game_state(game_id, next(states_by_game_id[game_id]))
    with start_pennant_at(deployment.now, database_url, feed.feed_url) as server:
        clients = _PollingClients(server, feed, states_by_game_id)
        clients.wait_until_idle()
        initial_request_count = len(feed.requests)
        asyncio.run(clients.run())
        feed_request_count = len(feed.requests) - initial_request_count
    print_result(
        f"{OPEN_PAGE_COUNT:,} pages open for {DURATION_SECONDS} s: loads",
        f"{len(clients.latencies_ms):,}",
    )
    print_result(
        "  requests to the feed",
        str(feed_request_count),
        f"{DURATION_SECONDS // 30}, as with none open",
    )
    print_result("  median load", f"{median(clients.latencies_ms):.1f} ms")
    print_result("  p99 load", f"{quantiles(clients.latencies_ms, n=100)[-1]:.0f} ms", "100 ms")
    print_result("  slowest load", f"{max(clients.latencies_ms):.0f} ms")
    formatted_delays = (
        f"{median(clients.delays_seconds):.0f} and {max(clients.delays_seconds):.0f} s"
    )
    print_result("  from the feed to an open page, median and worst", formatted_delays, "45 s")


class _PollingClients:
    """Simulated browsers that refresh as live.js does: half on the front page, half on team pages.

    The away team of the first game scores one run per play, so a page's score shows how stale it
    is.

    Attributes:
        latencies_ms: The duration of each request.
        delays_seconds: The time from each play to its appearance on a sampled page.
    """

    def __init__(
        self,
        server: ServerProcess,
        feed: MockFeedServer,
        states_by_game_id: dict[str, Iterator[GameState]],
    ):
        self._server, self._feed, self._states_by_game_id = server, feed, states_by_game_id
        self._marker_game_id = next(iter(states_by_game_id))
        self._play_times: list[float] = []
        self._advance_games()
        team_paths = [f"/teams/{team}" for team in get_mlb_rules(2024).team_indexes]
        self._paths = [
            team_paths[client_index // 2 % 30] if client_index % 2 else "/"
            for client_index in range(OPEN_PAGE_COUNT)
        ]
        self.latencies_ms: list[float] = []
        self.delays_seconds: list[float] = []

    def wait_until_idle(self) -> None:
        """Wait until the server has finished backfilling, then request each page once."""
        archive_bodies: list[str] = []
        while len(set(archive_bodies[-3:])) > 1 or len(archive_bodies) < 4:
            time.sleep(5)
            archive_bodies.append(self._server.client.get("/api/v1/archive").text)
        for path in set(self._paths):
            self._server.measure_request_ms(path)

    async def run(self) -> None:
        """Run every client and advance the games for `DURATION_SECONDS`."""
        deadline = time.monotonic() + DURATION_SECONDS
        client_loops = [
            self._refresh_until(client_index, deadline) for client_index in range(OPEN_PAGE_COUNT)
        ]
        await asyncio.gather(self._advance_games_until(deadline), *client_loops)

    async def _advance_games_until(self, deadline: float) -> None:
        while time.monotonic() + _PLAY_INTERVAL_SECONDS < deadline:
            await asyncio.to_thread(self._advance_games)
            await asyncio.sleep(_PLAY_INTERVAL_SECONDS)

    def _advance_games(self) -> None:
        for game_id, states in self._states_by_game_id.items():
            marker_state = GameState(away_score=len(self._play_times))
            self._feed.set_game_state(
                game_id, marker_state if game_id == self._marker_game_id else next(states)
            )
        self._play_times.append(time.monotonic())

    async def _refresh_until(self, client_index: int, deadline: float) -> None:
        await asyncio.sleep(_REFRESH_INTERVAL_SECONDS * client_index / OPEN_PAGE_COUNT)
        etag, previous_runs = b"", 0
        while (start_time := time.monotonic()) < deadline:
            headers, body = await self._fetch_page(self._paths[client_index], etag)
            self.latencies_ms.append(1000 * (time.monotonic() - start_time))
            etag = re.findall(rb"etag: (\S+)", headers)[0]
            if body and self._paths[client_index] == "/" and client_index % 10 == 0:
                runs = self._parse_marker_runs(gzip.decompress(body).decode())
                self.delays_seconds += [
                    time.monotonic() - play_time
                    for play_time in self._play_times[previous_runs + 1 : runs + 1]
                ]
                previous_runs = runs
            await asyncio.sleep(_REFRESH_INTERVAL_SECONDS)

    async def _fetch_page(self, path: str, etag: bytes) -> tuple[bytes, bytes]:
        """Return `(headers, body)`. An HTTP client library would be slower than the server."""
        server_url = httpx.URL(self._server.url)
        reader, writer = await asyncio.open_connection(server_url.host, server_url.port)
        request_headers = (
            b"Host: x\r\nConnection: close\r\nAccept-Encoding: gzip\r\nIf-None-Match: " + etag
        )
        writer.write(b"GET %s HTTP/1.1\r\n%s\r\n\r\n" % (path.encode(), request_headers))
        response_headers, _, body = (await reader.read()).partition(b"\r\n\r\n")
        writer.close()
        return response_headers, body

    def _parse_marker_runs(self, html: str) -> int:
        return int(
            re.findall(rf'id="game-{self._marker_game_id}".*?"runs">(\d+)', html, re.DOTALL)[0]
        )
