"""Builds the web application from its routes, services and middleware."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from pennant.clock import Clock
from pennant.services.analysis.record_book import RecordBookService
from pennant.services.analysis.study import StudyService
from pennant.services.queries.conditional_odds import ConditionalOddsService
from pennant.services.queries.documents import DocumentService
from pennant.services.queries.events import EventService
from pennant.services.queries.game_impact import GameImpactService
from pennant.services.queries.live import LiveService
from pennant.services.queries.what_if import WhatIfService
from pennant.services.season_cache import SeasonCache
from pennant.settings import Settings
from pennant.store.database import Database
from pennant.web import team_colors
from pennant.web.api import (
    accuracy,
    conditional_odds,
    documentation,
    documents,
    events,
    game_impact,
    games,
    monitoring,
    record_book,
    studies,
)
from pennant.web.assets import mount_static_files
from pennant.web.dependencies import SiteServices
from pennant.web.error_handlers import register_error_handlers
from pennant.web.middleware.read_transaction import wrap_with_read_transaction
from pennant.web.middleware.response_cache import AdmissionPolicy, ResponseCache
from pennant.web.middleware.response_headers import wrap_with_standard_headers
from pennant.web.pages import (
    archive,
    articles,
    front,
    races,
    ratings,
    schedule,
    standings,
    team,
    what_if,
)
from pennant.web.pages.errors import render_error_page, render_no_odds_page
from pennant.web.path_form import wrap_with_path_form
from pennant.web.sharing import cards, chart_images, feeds, sparkline_sprite, widget
from pennant.web.urls import PublicUrl, wrap_with_root_path
from pennant.web.warm_up import run_warm_up_thread

API_ROUTERS = [
    documents.router,
    games.router,
    game_impact.router,
    events.router,
    conditional_odds.router,
    studies.router,
    record_book.router,
    accuracy.router,
    monitoring.router,
    monitoring.liveness_router,
    documentation.router,
]
PAGE_ROUTERS = [
    module.router
    for module in (front, standings, schedule, ratings, races, team, what_if, archive, articles)
]
RESOURCE_ROUTERS = [
    module.router for module in (team_colors, cards, chart_images, sparkline_sprite, widget, feeds)
]


def create_app(settings: Settings, database: Database, clock: Clock) -> FastAPI:
    """Return the application that serves the pages and the API from `database`."""
    app, busy_app = _create_routed_app(create_services(settings, database, clock))
    # Each middleware wraps those added before it. The cache is added late so that hits skip them.
    app.add_middleware(wrap_with_read_transaction, database)
    app.add_middleware(
        CORSMiddleware, allow_origins=["*"], allow_methods=["GET", "HEAD"], allow_headers=["*"]
    )
    app.add_middleware(wrap_with_standard_headers, database.is_demo)
    admission_policy = AdmissionPolicy(_is_queue_exempt, studies.is_computed_study, busy_app)
    app.add_middleware(ResponseCache, database.load_change_counters, clock, admission_policy)
    app.add_middleware(wrap_with_path_form)
    if root_path := PublicUrl(settings.public_url).root_path:
        app.add_middleware(wrap_with_root_path, root_path)
    if settings.trusted_proxies:
        app.add_middleware(ProxyHeadersMiddleware, settings.trusted_proxies)
    return app


def create_static_app(services: SiteServices) -> FastAPI:
    """Return the same routes without the cache and the queue, for an export of `services`."""
    app, _ = _create_routed_app(services)
    app.add_middleware(wrap_with_standard_headers, services.is_demo)
    app.add_middleware(wrap_with_root_path, services.public_url.root_path)
    return app


def create_services(settings: Settings, database: Database, clock: Clock) -> SiteServices:
    """Return the services with which the routes read `database`."""
    seasons = SeasonCache(database)
    document_service = DocumentService(database, seasons, clock, settings.on_request_simulations)
    game_impacts = GameImpactService(database, seasons)
    live = LiveService(database, clock, document_service, seasons, game_impacts)
    return SiteServices(
        settings,
        database,
        clock,
        document_service,
        seasons,
        WhatIfService(seasons, live),
        StudyService(database),
        game_impacts,
        live,
        EventService(database, document_service),
        RecordBookService(database, seasons, document_service),
        ConditionalOddsService(document_service, seasons),
    )


def _create_routed_app(services: SiteServices) -> tuple[FastAPI, ASGIApp]:
    """Return an application without middleware, and another that reports that the site is busy."""
    app = FastAPI(
        title="Pennant",
        description=documentation.API_DESCRIPTION.format(root_path=services.public_url.root_path),
        version=version("pennant-odds"),
        docs_url=None,
        redoc_url=None,
        lifespan=run_warm_up_thread,
    )
    app.state.services = services
    for router in API_ROUTERS:
        app.include_router(router)
    for router in (*PAGE_ROUTERS, *RESOURCE_ROUTERS):
        app.include_router(router, include_in_schema=False)
    documentation.add_model_names(app, list(services.database.models))
    mount_static_files(app)
    busy_app = register_error_handlers(
        app, render_error_page, render_no_odds_page, services.is_demo
    )
    return app, busy_app


def _is_queue_exempt(path: str) -> bool:
    """Return whether `path` bypasses the work queue, so that it is served even if that is full."""
    return path in ("/healthz", "/api/v1/status") or path.startswith("/static/")
