"""Starts and stops the long-running processes: the web server and the worker."""

import logging
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from threading import Event, Thread

lazy import uvicorn

from pennant.cli.context import open_database
from pennant.cli.process_setup import configure_logging, trim_heap_periodically
from pennant.clock import read_system_clock, to_baseball_day
from pennant.errors import PennantError
from pennant.services import demo
from pennant.services.demo_evening import DemoEvening
from pennant.services.season_cache import SeasonCache
from pennant.settings import Settings, read_settings
from pennant.sources.rules_file import load_rules_provider
from pennant.store.database import Database
lazy from pennant.services.ingestion.feeds import is_any_feed_available, open_feeds
lazy from pennant.services.scheduling.notifier import Notifier, build_subscription, create_notifiers
lazy from pennant.services.scheduling.scheduler import Scheduler
lazy from pennant.services.scheduling.scoreboard_poller import ScoreboardPoller
lazy from pennant.services.scheduling.update import open_updater
lazy from pennant.web.app import create_app

log = logging.getLogger(__name__)

BackgroundTask = Callable[[Event], None]  # must return soon after the event is set

# A task that takes longer to stop is abandoned. This is safe because it writes in a transaction.
_SHUTDOWN_TIMEOUT_SECONDS = 4
# Serving a cached response waits for the GIL this long, several times per CPU-bound thread.
_SWITCH_INTERVAL_SECONDS = 0.0005


def initialize_process(rules_path: Path | None) -> Settings:
    """Configure logging, make SIGINT and SIGTERM exit cleanly, and return the settings."""
    configure_logging()
    _set_shutdown_handler(_handle_shutdown_signal)
    return read_settings(rules_path)


def _set_shutdown_handler(handler: Callable[..., None] | signal.Handlers) -> None:
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, handler)


def _handle_shutdown_signal(*_: object) -> None:
    # Some supervisors send the signal twice, and a second exit would interrupt the cleanup.
    _set_shutdown_handler(signal.SIG_IGN)
    sys.exit()


def is_empty_and_offline(settings: Settings) -> bool:
    """Return whether the database has no games and no feed is reachable. Log a warning if so."""
    with (
        open_database(settings) as database,
        open_feeds(settings, database.rules_provider) as feeds,
    ):
        if SeasonCache(database).list_years() or is_any_feed_available(
            feeds, to_baseball_day(read_system_clock())
        ):
            return False
    log.warning("The database is empty and no feed is reachable; serving the demo.")
    return True


def serve_site(settings: Settings, host: str, port: int, *, with_scheduler: bool) -> None:
    """Serve the configured database until stopped. `with_scheduler` also runs the scheduler."""
    with _open_listener(host, port) as listener, open_database(settings) as database:
        log.info("Using the database at %s", database.location)
        scheduler = _create_scheduler_task(settings, database) if with_scheduler else None
        _run_web_server(settings, database, listener, scheduler)


def serve_demo(settings: Settings, host: str, port: int) -> None:
    """Serve a synthetic season from a temporary database until stopped."""
    rules_provider = load_rules_provider(settings.rules)
    with (
        _open_listener(host, port) as listener,
        demo.open_demo_database(rules_provider, settings.build_model_registry()) as database,
    ):
        log.info("Generating a synthetic season for the demo, in a temporary database.")
        _run_web_server(settings, database, listener, partial(_run_demo, database))


def run_worker_process(settings: Settings) -> None:
    """Run the scheduler and the scoreboard poller until stopped, with no web server."""
    with open_database(settings) as database:
        log.info("Working on the database at %s", database.location)
        _create_scheduler_task(settings, database)(Event())


def _create_scheduler_task(settings: Settings, database: Database) -> BackgroundTask:
    """Validate the notification settings, and return a task that fetches, publishes and sends."""
    build_subscription(settings, database, read_system_clock())
    notifiers = create_notifiers(settings, database, read_system_clock)
    return partial(_run_scheduler, settings, database, notifiers)


def _run_scheduler(
    settings: Settings, database: Database, notifiers: list[Notifier], stop_event: Event
) -> None:
    with open_updater(settings, database, read_system_clock) as updater:
        poller = ScoreboardPoller(
            database, read_system_clock, updater.fetcher.feeds, updater.seasons
        )
        with ExitStack() as threads:
            for task in (poller.run, *(notifier.run for notifier in notifiers)):
                threads.enter_context(_run_in_background(task))
            Scheduler(updater, stop_event).run()


def _run_demo(database: Database, stop_event: Event) -> None:
    """Publish the demo's latest day, then simulate its live games and backfill earlier days."""
    latest_day, *pending_days = demo.populate_demo_database(database)
    demo.publish_demo_day(database, latest_day)
    with _run_in_background(DemoEvening(database, latest_day, read_system_clock).run):
        while pending_days and not stop_event.is_set():
            demo.publish_demo_day(database, pending_days.pop(0))
        stop_event.wait()


@contextmanager
def _run_in_background(task: BackgroundTask) -> Iterator[None]:
    stop_event = Event()
    thread = Thread(target=task, args=[stop_event], daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop_event.set()
        thread.join(_SHUTDOWN_TIMEOUT_SECONDS)


def _open_listener(host: str, port: int) -> socket.socket:
    """Open the listening socket, so that a port in use is reported before any work starts."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        raise PennantError(f"Cannot listen on {host}, port {port}: {error}") from None


def _run_web_server(
    settings: Settings,
    database: Database,
    listener: socket.socket,
    background_task: BackgroundTask | None,
) -> None:
    config = uvicorn.Config(
        create_app(settings, database, read_system_clock),
        log_config=None,
        access_log=False,
        server_header=False,
        # The application parses them itself, for trusted proxies only.
        proxy_headers=False,
        timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_SECONDS,
    )
    host, port, *_ = listener.getsockname()
    log.info("Serving on http://%s:%d", f"[{host}]" if ":" in host else host, port)
    config.load()  # Import before the background tasks compete for the GIL.
    sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
    with (
        _run_in_background(trim_heap_periodically),
        _run_in_background(background_task) if background_task else nullcontext(),
    ):
        uvicorn.Server(config).run([listener])
