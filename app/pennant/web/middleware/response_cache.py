"""The response cache in front of every page and endpoint.

An entry is fresh until the stored data changes or it is `CACHE_TTL` old. The TTL keeps
time-dependent content accurate. A new live scoreboard invalidates only the responses marked with
`mark_live_response`.

A stale entry is still served, with an `Age` header, if it is recent and the site is busy, and at
any age while the database is down. Cache misses wait in the work queue, so routes do not use the
queue directly.
"""

import asyncio
import datetime as dt
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import NamedTuple

from cachetools import LRUCache
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from pennant.clock import Clock
from pennant.errors import BusyError
from pennant.store.database import ChangeCounters, DatabaseError
from pennant.web.middleware.buffered_response import BufferedResponse, buffer_response
from pennant.web.middleware.content_negotiation import list_preferred_formats
from pennant.web.middleware.work_queue import WorkQueue, identify_client
from pennant.web.parameters import strip_tracking_parameters
from pennant.web.urls import get_route_path

CACHE_TTL = dt.timedelta(minutes=1)
CAPACITY_BYTES = 16 * 2**20
POLL_INTERVAL_SECONDS = 1.0
# How long a request waits for the data version, and for a stale entry to be refreshed.
POLL_TIMEOUT_SECONDS = 0.05
REFRESH_TIMEOUT_SECONDS = 2.0
# A write makes every entry stale. Refreshing all of them at once would delay every request.
MAX_REFRESHES = 8
_ENTRY_OVERHEAD_BYTES = 2048
_NO_CACHE_HEADER = (b"cache-control", b"public, no-cache")
_RETRYABLE_STATUSES = (HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.TOO_MANY_REQUESTS)

# The request's path, query string and preferred formats.
CacheKey = tuple[str, bytes, tuple[str, ...]]


def mark_live_response[AnyResponse: Response](response: AnyResponse) -> AnyResponse:
    """Return `response`, marked so that each new scoreboard invalidates it, in browsers too."""
    response.raw_headers.append(_NO_CACHE_HEADER)
    return response


class VersionPoller:
    """Polls the database for its data version, at most once per `POLL_INTERVAL_SECONDS`."""

    def __init__(self, read_version: Callable[[], ChangeCounters]) -> None:
        self._read_version = read_version
        self._executor = ThreadPoolExecutor(max_workers=1, thread_name_prefix="change-watch")
        self._last_poll_time = 0.0
        self._poll_future: Future[None] | None = None
        self._version: ChangeCounters | None = None

    async def poll_version(self) -> ChangeCounters | None:
        """Return the current version, or the last known one if the database is down or slow.

        The result is None until a poll has succeeded.
        """
        now = time.monotonic()
        if self._poll_future is None or (
            now - self._last_poll_time >= POLL_INTERVAL_SECONDS and self._poll_future.done()
        ):
            self._last_poll_time, self._poll_future = (
                now,
                self._executor.submit(self._update_version),
            )
            await asyncio.wait(
                [asyncio.wrap_future(self._poll_future)], timeout=POLL_TIMEOUT_SECONDS
            )
        return self._version

    def _update_version(self) -> None:
        with suppress(DatabaseError):
            self._version = self._read_version()


@dataclass(frozen=True)
class CacheEntry:
    """A cached response, with the data version that it was rendered from."""

    cache_key: CacheKey
    response: BufferedResponse
    version: ChangeCounters | None
    created_at: dt.datetime

    def estimate_size(self) -> int:
        """Return the entry's approximate memory use, in bytes."""
        parts = (*self.cache_key, self.response.body, self.response.gzipped_body)
        return sum(map(len, parts)) + _ENTRY_OVERHEAD_BYTES

    def is_fresh(self, version: ChangeCounters | None, now: dt.datetime) -> bool:
        """Return whether the entry is within `CACHE_TTL` and its data is unchanged in `version`.

        A change of scoreboard alone affects only responses marked with `mark_live_response`.
        """
        if version and self.version and _NO_CACHE_HEADER not in self.response.headers:
            version = version._replace(poll_count=self.version.poll_count)
        return version == self.version and abs(now - self.created_at) < CACHE_TTL

    def is_recent(self, now: dt.datetime) -> bool:
        """Return whether the entry is new enough to serve stale while the site is busy."""
        return abs(now - self.created_at) < 3 * CACHE_TTL

    def compute_age_seconds(self, now: dt.datetime) -> int:
        """Return the entry's age at `now`, in whole seconds and never negative."""
        return max(0, int((now - self.created_at).total_seconds()))


class AdmissionPolicy(NamedTuple):
    """Determines how requests enter the work queue.

    Attributes:
        is_exempt: Returns whether a route path bypasses the queue.
        is_long: Returns whether a route path needs many seconds or much memory.
        busy_app: The ASGI application that responds to a request rejected by the queue.
    """

    is_exempt: Callable[[str], bool]
    is_long: Callable[[str], bool]
    busy_app: ASGIApp


class ResponseCache:
    """ASGI middleware that caches GET and HEAD responses.

    Concurrent requests with the same cache key share one rendering.
    """

    def __init__(
        self,
        app: ASGIApp,
        read_version: Callable[[], ChangeCounters],
        clock: Clock,
        admission_policy: AdmissionPolicy,
    ) -> None:
        self._app = app
        self._clock = clock
        self._admission_policy = admission_policy
        self._queue = WorkQueue()
        self._version_poller = VersionPoller(read_version)
        self._entries: LRUCache[CacheKey, CacheEntry] = LRUCache(
            CAPACITY_BYTES, CacheEntry.estimate_size
        )
        self._render_tasks: dict[CacheKey, asyncio.Task[BufferedResponse]] = {}
        self._waiting_clients: dict[CacheKey, set[str]] = {}
        # Values are client ids.
        self._refresh_clients: dict[asyncio.Task[BufferedResponse], str] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") not in ("GET", "HEAD"):
            return await self._app(scope, receive, send)
        version = await self._version_poller.poll_version()
        cache_key = (
            scope["path"],
            strip_tracking_parameters(scope),
            list_preferred_formats(scope) or (),
        )
        entry = self._entries.get(cache_key)
        if entry is None:
            response = await asyncio.shield(self._ensure_render_task(cache_key, scope, version))
            return await response.send(scope, send)
        now = self._clock()
        if entry.is_fresh(version, now):
            return await entry.response.send(scope, send)
        if (self._refresh_clients or not self._queue.has_free_slot) and entry.is_recent(now):
            # The site is busy: serve the stale response now, and refresh it in the background.
            if self._can_start_refresh(identify_client(scope)):
                self._start_refresh(cache_key, scope, version)
        elif fresh_response := await _wait_for_refresh(
            self._start_refresh(cache_key, scope, version)
        ):
            return await fresh_response.send(scope, send)
        return await entry.response.send(scope, send, entry.compute_age_seconds(now))

    def _can_start_refresh(self, client: str) -> bool:
        """Return whether `client` may start a refresh.

        The limit is `MAX_REFRESHES`, doubled if `client` has none running, so that one client
        cannot use all of them.
        """
        has_running_refresh = client in self._refresh_clients.values()
        return len(self._refresh_clients) < MAX_REFRESHES * (1 if has_running_refresh else 2)

    def _start_refresh(
        self, cache_key: CacheKey, scope: Scope, version: ChangeCounters | None
    ) -> asyncio.Task[BufferedResponse]:
        refresh_task = self._ensure_render_task(cache_key, scope, version)
        if refresh_task not in self._refresh_clients:
            self._refresh_clients[refresh_task] = identify_client(scope)
            refresh_task.add_done_callback(self._refresh_clients.pop)
        return refresh_task

    def _ensure_render_task(
        self, cache_key: CacheKey, scope: Scope, version: ChangeCounters | None
    ) -> asyncio.Task[BufferedResponse]:
        """Return the task that is rendering `cache_key`, starting one if there is none."""
        self._waiting_clients.setdefault(cache_key, set()).add(identify_client(scope))
        if cache_key not in self._render_tasks:
            self._render_tasks[cache_key] = asyncio.create_task(
                self._render_and_store(cache_key, scope, version)
            )
        return self._render_tasks[cache_key]

    async def _render_and_store(
        self, cache_key: CacheKey, scope: Scope, version: ChangeCounters | None
    ) -> BufferedResponse:
        """Render a response and cache it. A retryable failure keeps the existing entry."""
        try:
            response = await self._render_through_queue(scope, self._waiting_clients[cache_key])
        finally:
            del self._render_tasks[cache_key], self._waiting_clients[cache_key]
        if response.etag:
            with suppress(ValueError):  # Raised if the entry exceeds `CAPACITY_BYTES`.
                self._entries[cache_key] = CacheEntry(cache_key, response, version, self._clock())
        elif response.status not in _RETRYABLE_STATUSES:
            self._entries.pop(cache_key, None)
        return response

    async def _render_through_queue(self, scope: Scope, clients: set[str]) -> BufferedResponse:
        route_path = get_route_path(Request(scope))
        if self._admission_policy.is_exempt(route_path):
            return await buffer_response(self._app, scope)
        try:
            async with self._queue.acquire_slot(
                clients, is_long=self._admission_policy.is_long(route_path)
            ):
                return await buffer_response(self._app, scope)
        except BusyError:
            return await buffer_response(self._admission_policy.busy_app, scope)


async def _wait_for_refresh(
    refresh_task: asyncio.Task[BufferedResponse],
) -> BufferedResponse | None:
    """Return the refreshed response, or None on a timeout or a status in `_RETRYABLE_STATUSES`."""
    await asyncio.wait([refresh_task], timeout=REFRESH_TIMEOUT_SECONDS)
    if refresh_task.done() and refresh_task.result().status not in _RETRYABLE_STATUSES:
        return refresh_task.result()
    return None
