"""Loads the simulator and precomputes the latest day in the background, ahead of requests."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from threading import Event, Thread

from fastapi import FastAPI
from sqlalchemy.exc import SQLAlchemyError

from pennant.errors import PennantError
from pennant.web.dependencies import SiteServices
from pennant.web.templating import get_template_environment
from pennant.web.view_models.game_impact import GameNightView

# Lets the server start responding before the warm-up competes with it for CPU.
START_DELAY_SECONDS = 1.0
CHECK_INTERVAL_SECONDS = 1.0


@asynccontextmanager
async def run_warm_up_thread(app: FastAPI) -> AsyncIterator[None]:
    """Run the warm-up thread for the lifespan of `app`."""
    stop_event = Event()
    Thread(target=_run_warm_up_loop, args=(app.state.services, stop_event), daemon=True).start()
    yield
    stop_event.set()


def _run_warm_up_loop(services: SiteServices, stop_event: Event) -> None:
    """Compile the templates, then precompute the latest day whenever the data version changes."""
    if stop_event.wait(START_DELAY_SECONDS):
        return
    for name in get_template_environment().list_templates(extensions=["html"]):
        get_template_environment().get_template(name)
    warmed_version = None
    while not stop_event.is_set():
        # There may be no games yet. A real request will report any error.
        with suppress(PennantError, SQLAlchemyError):
            if (version := services.database.load_change_counters()) != warmed_version:
                warmed_version = version
                with services.database.share_read_transaction():
                    _warm_latest_day(services)
        stop_event.wait(CHECK_INTERVAL_SECONDS)


def _warm_latest_day(services: SiteServices) -> None:
    forecast = services.live.get_day(services.settings.default_model).forecast
    game_night = GameNightView(services, forecast, is_latest=True)
    game_night.get_previous_night(services.live.build_report(forecast.model).date).list_results()
    game_night.warm_cache()
    services.what_ifs.get_baseline(forecast.date, forecast.model)
