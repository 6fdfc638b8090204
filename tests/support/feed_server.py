"""A loopback mock of both the Stats API and Retrosheet."""

import datetime as dt
import gzip
import json
import re
import threading
from collections import deque
from contextlib import suppress
from enum import Enum, auto
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from pydantic_core import to_json

from tests.support import mlb_responses
from tests.support.real_data import get_data_path

SEEDS_2024 = {
    "AL": ("NYY", "CLE", "HOU", "BAL", "KC", "DET"),
    "NL": ("LAD", "PHI", "MIL", "SD", "ATL", "NYM"),
}
_FAR_FUTURE = dt.datetime(9000, 1, 1, tzinfo=dt.UTC)


class FeedFault(Enum):
    """A failure that `MockFeedServer` can inject."""

    TIMEOUT = auto()  # no response until the client times out
    OUTAGE = auto()  # the connection closes immediately
    REFUSED = auto()  # 406
    RATE_LIMITED = auto()  # 429, with `retry_after`
    UNAVAILABLE = auto()  # 503
    HTML = auto()
    TRUNCATED_BODY = auto()
    EMPTY = auto()
    MISSING_ROWS = auto()  # only the first third of the rows
    UNKNOWN_STATUS = auto()  # on the last regular-season row
    UNKNOWN_TEAM = auto()  # on the last regular-season row


# The remaining faults return a response that is partly usable.
FATAL_FAULTS = [
    fault
    for fault in FeedFault
    if fault not in (FeedFault.MISSING_ROWS, FeedFault.UNKNOWN_STATUS, FeedFault.UNKNOWN_TEAM)
]
_STATUS_CODES = {FeedFault.REFUSED: 406, FeedFault.RATE_LIMITED: 429, FeedFault.UNAVAILABLE: 503}


def load_statsapi_recording(name):
    """Return the recorded Stats API response `name` as parsed JSON."""
    return json.loads(gzip.decompress(get_data_path("statsapi", f"{name}.json.gz").read_bytes()))


def load_2024_rows():
    """Return the rows of the recorded 2024 regular season and of a synthetic postseason."""
    recording = load_statsapi_recording("schedule_2024_regular_complete")
    postseason_rows = mlb_responses.generate_postseason_rows(SEEDS_2024, dt.date(2024, 10, 1))
    return mlb_responses.extract_schedule_rows(recording) + postseason_rows


class MockFeedServer:
    """A mock of the Stats API at `feed_url`, and of Retrosheet at `retrosheet_url`.

    Attributes:
        clock: If set, seasons are served as of the time that it returns. Otherwise they are
            finished.
        fault: If set, the `FeedFault` to inject into every response.
        unavailable_paths: Paths that always return 503.
        requests: The paths requested so far.
        user_agents: The User-Agent headers received so far.
        files: Static response bodies, by path.
        rosters: If set, the `MockRosters` to serve.
    """

    def __init__(self):
        self.clock = None
        self.fault = None
        self.has_box_scores, self.unavailable_paths = True, set()
        self.retry_after = "1"
        self.requests, self.user_agents = [], set()
        self.files, self.rosters = {}, None
        self._clocked_rows, self._static_rows, self._queued_faults = {}, {}, deque()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _RequestHandler)
        self._server.feed = self
        self.retrosheet_url = f"http://127.0.0.1:{self._server.server_port}"
        self.feed_url = f"{self.retrosheet_url}/api/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def serve_season(self, season):
        """Serve the games of `season` as of `clock`."""
        self.serve_rows(season.year, mlb_responses.iter_season_rows(season))

    def serve_rows(self, year, rows):
        """Serve `rows` as the schedule of `year`, as of `clock`."""
        self._static_rows.pop(year, None)
        self._clocked_rows[year] = list(rows)

    def serve_recorded_2024(self):
        """Serve the recorded 2024 regular season and a synthetic postseason, as of `clock`."""
        self.serve_rows(2024, load_2024_rows())

    def serve_recording(self, year, name):
        """Serve the recording `name` unchanged as the schedule of `year`, ignoring `clock`."""
        self._clocked_rows.pop(year, None)
        self._static_rows[year] = mlb_responses.extract_schedule_rows(load_statsapi_recording(name))

    def correct_score(self, feed_id, away_score, home_score):
        """Change the score of the game `feed_id`."""
        for rows in (*self._clocked_rows.values(), *self._static_rows.values()):
            rows[:] = [
                mlb_responses.with_score(row, (away_score, home_score))
                if row["gamePk"] == feed_id
                else row
                for row in rows
            ]

    def set_game_state(self, feed_id, state, *, final=False):
        """Serve the game `feed_id` at the `GameState` `state`, ignoring `clock`."""
        for rows in self._clocked_rows.values():
            rows[:] = [
                mlb_responses.with_game_state(row, state, final)
                if row["gamePk"] == int(feed_id)
                else row
                for row in rows
            ]

    def serve_retrosheet(self):
        """Serve the real Retrosheet game logs and schedules."""
        for path in get_data_path("retrosheet").glob("*/gl*.zip"):
            self.files[f"/gamelogs/{path.name}"] = path.read_bytes()
        for path in get_data_path("retrosheet", "schedules").iterdir():
            archive = mlb_responses.build_zip({path.name: path.read_bytes()})
            self.files[f"/schedule/{path.name[:4]}SKED.zip"] = archive

    def serve_game_log(self, season):
        """Serve the results of `season` as a Retrosheet game log."""
        log = {f"GL{season.year}.TXT": mlb_responses.format_game_log(season.games)}
        self.files[f"/gamelogs/gl{season.year}.zip"] = mlb_responses.build_zip(log)

    def enqueue_fault(self, fault, request_count=1):
        """Inject `fault` into the next `request_count` responses."""
        self._queued_faults.extend([fault] * request_count)

    def pop_fault(self):
        """Return the next queued fault, or `fault` if the queue is empty."""
        return self._queued_faults.popleft() if self._queued_faults else self.fault

    def build_body(self, path, query, fault):
        """Return the response body for `path` and `query`, or None if there is no such resource."""
        if path in self.files:
            return self.files[path]
        if self.rosters and (response := self.rosters.build_response(path, query)):
            return to_json(response)
        if path == "/api/v1/schedule":
            return to_json(
                mlb_responses.build_schedule_response(
                    _apply_fault(self._list_schedule_rows(query), fault)
                )
            )
        if self.has_box_scores and (
            path_match := re.fullmatch(r"/api/v1/game/(\d+)/boxscore", path)
        ):
            seasons = (*self._clocked_rows.values(), *self._static_rows.values())
            rows = [row for rows in seasons for row in rows if row["gamePk"] == int(path_match[1])]
            return to_json(mlb_responses.build_box_score(rows[-1])) if rows else None
        return None

    def _list_schedule_rows(self, query):
        now = self.clock() if self.clock else _FAR_FUTURE
        today = str(now.date())
        start_date, end_date = query.get("startDate", today), query.get("endDate", today)
        if "season" in query and "startDate" not in query:
            start_date, end_date = f"{query['season']}-01-01", f"{query['season']}-12-31"
        year = int(start_date[:4])
        rows = self._static_rows.get(year) or mlb_responses.build_rows_as_of(
            self._clocked_rows.get(year, ()), now
        )
        rows = [row for row in rows if start_date <= row["listed"] <= end_date]
        if query.get("hydrate") == "probablePitcher":
            return [mlb_responses.with_probable_pitchers(row) for row in rows]
        return rows


def _apply_fault(rows, fault):
    if fault in (FeedFault.EMPTY, FeedFault.MISSING_ROWS):
        return rows[: len(rows) // 3] if fault is FeedFault.MISSING_ROWS else []
    regular_season_rows = [row for row in rows if row["gameType"] == "R"]
    if not regular_season_rows or fault not in (FeedFault.UNKNOWN_STATUS, FeedFault.UNKNOWN_TEAM):
        return rows
    target_row = regular_season_rows[-1]
    overrides = (
        {"status": {"codedGameState": "Z"}}
        if fault is FeedFault.UNKNOWN_STATUS
        else {"teams": target_row["teams"] | {"home": {"team": {"id": 9999}}}}
    )
    return [row | overrides if row is target_row else row for row in rows]


class _RequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        feed, url = self.server.feed, urlsplit(self.path)
        feed.requests.append(self.path)
        feed.user_agents.add(self.headers["User-Agent"])
        fault = FeedFault.UNAVAILABLE if url.path in feed.unavailable_paths else feed.pop_fault()
        with suppress(ConnectionError):
            if fault is FeedFault.TIMEOUT:
                self.rfile.read(1)
            elif fault in _STATUS_CODES:
                self._send_body(_STATUS_CODES[fault], b'{"message": "Not now"}')
            elif fault is FeedFault.HTML:
                self._send_body(200, b"<!doctype html><title>Down for maintenance</title>")
            elif fault is not FeedFault.OUTAGE:
                body = feed.build_body(url.path, dict(parse_qsl(url.query)), fault)
                self._send_body(
                    404 if body is None else 200, body or b"", fault is FeedFault.TRUNCATED_BODY
                )

    def _send_body(self, status_code, body, truncate=False):
        self.send_response(status_code)
        self.send_header("Content-Length", str(len(body)))
        if status_code == 429:
            self.send_header("Retry-After", self.server.feed.retry_after)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if truncate else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def feed_server():
    """A running `MockFeedServer`."""
    with MockFeedServer() as server:
        yield server
