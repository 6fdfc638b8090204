"""FastAPI dependencies: the site's services, and the parameters that routes share.

A route requests one by annotating a parameter with its alias, such as `ServicesDep` or `QueryDay`.
"""

import datetime as dt
import re
from dataclasses import dataclass
from typing import Annotated, Any, Protocol

from fastapi import Depends, Path, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import WithJsonSchema

from pennant.clock import Clock
from pennant.errors import BadInputError, NotFoundError
from pennant.evaluation.scoring import REFERENCE_MODEL
from pennant.forecasting.rating_models import validate_model_name
from pennant.league.rules import FIRST_SEASON, Rules
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.reports.health import Health
from pennant.services.analysis.record_book import RecordBookService
from pennant.services.analysis.study import StudyService
from pennant.services.queries.conditional_odds import ConditionalOddsService
from pennant.services.queries.documents import DocumentService
from pennant.services.queries.events import EventService
from pennant.services.queries.game_impact import GameImpactService
from pennant.services.queries.live import LiveService
from pennant.services.queries.what_if import WhatIfService
from pennant.services.scheduling.health import check_health
from pennant.services.season_cache import SeasonCache
from pennant.settings import MODEL_NAME_PATTERN, Settings
from pennant.sources.rules_file import get_custom_rules
from pennant.store.database import Database
from pennant.text import quote_untrusted
from pennant.web.urls import PublicUrl

# The schema documents the valid dates and models, but they are validated here for clearer errors.
_DAY_PATTERN = "^(latest|[0-9]{4}-[0-9]{2}-[0-9]{2})$"
_DAY_PARAMETER_OPTIONS: dict[str, Any] = {
    "description": "A baseball day as YYYY-MM-DD, or `latest`.",
    "openapi_examples": {"The latest": {"value": "latest"}, "A past day": {"value": "2024-08-12"}},
    "json_schema_extra": {"pattern": _DAY_PATTERN},
}


class StaticSite(Protocol):
    """The contents of a static export."""

    def has_url(self, url: str) -> bool:
        """Return whether the export has `url`, a result of `build_url`."""


@dataclass(frozen=True)
class SiteServices:
    """The settings and long-lived services of one web process. An export has a `static_site`."""

    settings: Settings
    database: Database
    clock: Clock
    documents: DocumentService
    seasons: SeasonCache
    what_ifs: WhatIfService
    studies: StudyService
    game_impacts: GameImpactService
    live: LiveService
    events: EventService
    record_books: RecordBookService
    conditional_odds: ConditionalOddsService
    static_site: StaticSite | None = None

    @property
    def is_demo(self) -> bool:
        """Whether the database holds a synthetic demo season."""
        return self.database.is_demo

    @property
    def is_mlb(self) -> bool:
        """Whether the site covers MLB, rather than another league that a rules file defines."""
        custom_rules = get_custom_rules(self.database.rules_provider)
        return custom_rules is None or custom_rules.is_mlb

    def require_mlb(self) -> None:
        """Raise `NotFoundError` on another league's site, which has no use for MLB's history."""
        if not self.is_mlb:
            raise NotFoundError("This site covers another league, and has no major-league history.")

    @property
    def public_url(self) -> PublicUrl:
        """The URL at which the site is published."""
        return PublicUrl(self.settings.public_url)

    def check_health(self) -> Health:
        """Return the site's current status."""
        return check_health(self.database, self.settings, self.clock())

    def get_rules(self, season: int) -> Rules:
        """Return the currently configured rules for the year `season`."""
        return self.database.rules_provider(season)

    def resolve_date(self, day: dt.date | None) -> dt.date:
        """Return `day`, or the latest day if it is None. Raise if that day is not available."""
        return self.documents.resolve_date(day)

    def resolve_season(self, season: int | None, day: dt.date | None) -> int:
        """Return the year given by `season` or `day`, or the latest year if both are None.

        Raises:
            BadInputError: `day` is not in `season`.
            NotFoundError: The season is not stored.
        """
        if season and day and day.year != season:
            raise BadInputError(f"{day} is not in the season of {season}. Give only one of them.")
        year = season or (day or self.resolve_date(None)).year
        self.documents.require_season(year)
        return year


def get_services(request: Request) -> SiteServices:
    """Return the services of the application that is handling `request`."""
    services: SiteServices = request.app.state.services
    return services


# These are coroutines only because FastAPI would otherwise run each one in a thread.


async def _inject_services(request: Request) -> SiteServices:
    return get_services(request)


ServicesDep = Annotated[SiteServices, Depends(_inject_services)]


async def _require_mlb(services: ServicesDep) -> None:
    services.require_mlb()


# The `dependencies` of a route that shows the bundled figures of MLB's history.
MLB_ONLY = (Depends(_require_mlb),)


async def _resolve_model(
    services: ServicesDep,
    model: Annotated[
        str | None,
        WithJsonSchema({"type": "string", "enum": list(BUILT_IN_MODELS)}),
        Query(description="The site's default if left out."),
    ] = None,
) -> str:
    name = model or services.settings.default_model
    if name in BUILT_IN_MODELS:
        return name
    return await run_in_threadpool(_resolve_custom_model, services, model)


def resolve_default_model(services: SiteServices) -> str:
    """Return the configured default model or, while that is failing, the reference model."""
    default_model = services.settings.default_model
    return REFERENCE_MODEL if services.documents.is_model_failing(default_model) else default_model


def _resolve_custom_model(services: SiteServices, requested_model: str | None) -> str:
    """Return `requested_model` if it is installed or archived, or else a default that works."""
    if not requested_model:
        return resolve_default_model(services)
    models = services.database.models
    if requested_model not in models and not (
        MODEL_NAME_PATTERN.fullmatch(requested_model)
        and services.documents.find_last_model_date(requested_model)
    ):
        validate_model_name(requested_model, models)
    return requested_model


async def _parse_path_day(date: Annotated[str, Path(**_DAY_PARAMETER_OPTIONS)]) -> dt.date | None:
    return parse_day(date)


async def _parse_query_day(
    date: Annotated[str, Query(**_DAY_PARAMETER_OPTIONS)] = "latest",
) -> dt.date | None:
    return parse_day(date or "latest")


def _resolve_games_day(
    services: ServicesDep,
    date: Annotated[
        str | None,
        WithJsonSchema({"type": "string", "pattern": _DAY_PATTERN}),
        Query(description="Only the games of this day: YYYY-MM-DD, or `latest`."),
    ] = None,
) -> dt.date | None:
    return (parse_day(date) or services.resolve_date(None)) if date else None


def parse_day(text: str) -> dt.date | None:
    """Parse `text` as YYYY-MM-DD, or return None if it is "latest".

    Raises:
        BadInputError: `text` has another format, or is not a calendar date.
        NotFoundError: The date is before `FIRST_SEASON`.
    """
    if not re.fullmatch(_DAY_PATTERN, text):
        raise BadInputError(
            f"{quote_untrusted(text)} is not a date. Write it as YYYY-MM-DD, or `latest`."
        )
    try:
        day = None if text == "latest" else dt.date.fromisoformat(text)
    except ValueError:
        raise BadInputError(f"{text} is not a day of the calendar.") from None
    if day and day.year < FIRST_SEASON:
        raise NotFoundError(f"Pennant begins with the season of {FIRST_SEASON}.")
    return day


ModelName = Annotated[str, Depends(_resolve_model)]
PathDay = Annotated[dt.date | None, Depends(_parse_path_day)]
QueryDay = Annotated[dt.date | None, Depends(_parse_query_day)]
GamesDay = Annotated[dt.date | None, Depends(_resolve_games_day)]
SeasonQuery = Annotated[
    int | None,
    Query(ge=FIRST_SEASON, le=dt.MAXYEAR, description="The latest if left out.", examples=[2024]),
]
RevisionQuery = Annotated[
    int | None,
    Query(
        ge=0,
        le=1_000_000,
        description="Which version of the day: 0 as first published, then each later one. "
        "The newest if left out.",
    ),
]
