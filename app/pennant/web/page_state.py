"""The state of a page request: the URLs that preserve it, and the rendering of its template.

The day and the model are kept in links to every page. A page's own parameters, such as a team or a
what-if's picks, are kept when the day or the model changes.
"""

import datetime as dt
from collections.abc import Mapping
from contextlib import suppress
from copy import replace
from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated, Self

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse

from pennant.errors import NoOddsError
from pennant.league.rules import Rules
from pennant.reports.base import DailyReport
from pennant.reports.forecast import Forecast
from pennant.reports.health import Health
from pennant.reports.history import SeasonHistory
from pennant.reports.standings import Standings
from pennant.services.queries.corrections import load_revision_status
from pennant.services.scoreboard import read_scoreboard
from pennant.services.season_cache import has_remote_source
from pennant.sources.rules_file import get_custom_rules
from pennant.store.database import DatabaseError
from pennant.web.dependencies import (
    ModelName,
    QueryDay,
    RevisionQuery,
    ServicesDep,
    SiteServices,
    get_services,
)
from pennant.web.live_lookup import LiveLookup
from pennant.web.parameters import list_query_parameters
from pennant.web.team_colors import list_custom_teams
from pennant.web.templating import build_asset_path, get_template_environment
from pennant.web.urls import build_race_path, build_url, get_route_path
from pennant.web.view_models.revision_notice import RevisionNotice
lazy from pennant.forecasting.forecaster import Forecaster
lazy from pennant.forecasting.game_impact.live_odds import LiveOdds

# Parameters that refer to one day's list of games or revisions, and are dropped when it changes.
_DAY_SPECIFIC_PARAMETERS = ("start", "revision")


@dataclass(frozen=True)
class PageState:
    """The state of one page request, with methods to build links, load documents and render.

    Attributes:
        request: The HTTP request.
        services: The site's services.
        path: The route path that links to the current page use.
        day: The requested day, or None for the latest.
        model: The requested model, or else the site's default.
        revision: The requested revision of `day`, or None for the newest.
    """

    request: Request
    services: SiteServices
    path: str
    day: dt.date | None
    model: str
    revision: int | None = None

    @classmethod
    def from_failed_request(cls, request: Request) -> Self:
        """Build the state for an error page. `day` is None, because the date may be invalid."""
        services = get_services(request)
        return cls(
            request, services, get_route_path(request), None, services.settings.default_model
        )

    @property
    def has_server(self) -> bool:
        """Whether a server will answer the page's forms and polls. In an export, none will."""
        return self.services.static_site is None

    def has_url(self, url: str) -> bool:
        """Return whether a link to `url` works. An export has only some of the server's URLs."""
        static_site = self.services.static_site
        return static_site is None or static_site.has_url(url)

    def choose_link(self, *urls: str) -> str | None:
        """Return the first of `urls` for which `has_url` is true, or None."""
        return next(filter(self.has_url, urls), None)

    @property
    def requested_model(self) -> str | None:
        """The model in the query string, or None if it is absent or unknown."""
        model = self.request.query_params.get("model")
        return model if model in self.model_labels else None

    @property
    def model_labels(self) -> dict[str, str]:
        """The label of each model that the site runs, and of `model` if it was removed."""
        return {name: name.capitalize() for name in (*self.services.database.models, self.model)}

    @property
    def is_live(self) -> bool:
        """Whether this page's figures count the games in progress."""
        return self.find_live_odds() is not None

    def get_current_rules(self, season: int) -> Rules:
        """Return the currently configured rules of `season`, which any new computation uses."""
        return self.services.get_rules(season)

    def get_report_rules(self, report: DailyReport) -> Rules:
        """Return the rules that `report` was computed under, which may have changed since."""
        return self.services.documents.load_rules(report)

    def load_forecast(self, model: str | None = None) -> Forecast:
        """Load the forecast for this page's day and revision, under `model` or else the page's.

        During games, a page without a date gets the live forecast, whose `is_live` is true.
        """
        model = model or self.model
        if self.day:
            return self.services.documents.load_forecast(self.day, model, self.revision)
        return self._live_lookup.get_day(model).forecast

    def load_standings(self) -> Standings:
        """Load the standings that accompany `load_forecast`."""
        if self.find_live_odds():
            return self.services.live.load_standings(self.model)
        return self.services.documents.load_standings(self.day, self.revision)

    def load_history(self, forecast: Forecast) -> SeasonHistory:
        """Load the season's history that ends with `forecast`, the result of `load_forecast`."""
        history = self.services.documents.load_history(
            forecast.season, forecast.model, forecast.date, self.revision
        )
        return history.with_live_forecast(forecast) if forecast.is_live else history

    def get_forecaster(self) -> Forecaster:
        """Return the forecaster of this page's day. It is live whenever `load_forecast` is."""
        if live_odds := self.find_live_odds():
            return live_odds.forecaster
        return self.services.seasons.get_forecaster(self.services.resolve_date(self.day))

    def follow_live_day(self) -> PageState:
        """Return this state without its date if that date's games are live, or else unchanged."""
        is_live_day = self.day and self._live_lookup.find_odds(self.day, self.model)
        return replace(self, day=None) if is_live_day else self

    def mark_if_live[AnyResponse: Response](self, response: AnyResponse) -> AnyResponse:
        """Return `response`, marked so that polls invalidate it if it depends on today's games."""
        return self._live_lookup.mark_if_live(response)

    @property
    def _live_lookup(self) -> LiveLookup:
        return LiveLookup(self.request, self.services)

    def find_live_odds(self) -> LiveOdds | None:
        """Return the live odds, or None if the page has a date or the latest day has no odds."""
        with suppress(NoOddsError):
            return None if self.day else self._live_lookup.get_day(self.model).live_odds
        return None

    def load_revision_notice(self, report: DailyReport) -> RevisionNotice:
        """Load the notice of any correction, recomputation or retraction on `report`'s date."""
        status = load_revision_status(self.services.documents, report, self.model)
        return RevisionNotice(status, self.get_report_rules(report))

    def find_adjacent_dates(self, date: dt.date) -> tuple[dt.date | None, dt.date | None]:
        """Return the available dates before and after `date`. Either is None if there is none."""
        dates = self.services.documents.list_dates(date.year)
        earlier_dates = (other for other in reversed(dates) if other < date)
        later_dates = (other for other in dates if other > date)
        return (
            next(filter(self._has_date, earlier_dates), None),
            next(filter(self._has_date, later_dates), None),
        )

    def list_years(self) -> list[int]:
        """Return the years of the seasons that have a page, in ascending order."""
        years = self.services.documents.list_years()
        return [year for year in years if self.has_url(self.build_url(f"/archive/{year}"))]

    def _has_date(self, date: dt.date) -> bool:
        return self.has_url(self.build_url("/", date=date))

    def build_url(self, path: str, /, **parameters: object) -> str:
        """Build a URL for `path` with only the query `parameters`."""
        return build_url(self.request, path, **parameters)

    def build_asset_url(self, name: str) -> str:
        """Build the versioned URL of the static file `name`."""
        return self.build_url(build_asset_path(name))

    def build_link(self, path: str, /, **parameters: object) -> str:
        """Build a URL for `path` that keeps this page's day and model."""
        return self.build_url(
            path, **{"date": self.day, "model": self.requested_model, **parameters}
        )

    def build_section_link(self, path: str) -> str:
        """Build a menu's URL for `path`. It keeps the day and the model if that page exists."""
        urls = self.build_link(path), self.build_link(path, date=None)
        return self.choose_link(*urls) or self.build_url(path)

    def build_revision_link(self, path: str, /, **parameters: object) -> str:
        """Build a URL for an image or table of this page, which also keeps its revision."""
        return self.build_link(path, **parameters, revision=self.revision)

    def build_card_url(self, forecast: Forecast, path: str = "", /, **parameters: object) -> str:
        """Build the URL of the preview image of the page at `path`, which shows `forecast`."""
        return self.build_image_url(forecast, f"{path}/card.png", **parameters)

    def build_image_url(self, forecast: Forecast, path: str, /, **parameters: object) -> str:
        """Build the URL of the image at `path`, which shows `forecast`.

        Images are cached by URL, and any date may be corrected. So the URL has a version parameter
        that changes with the games and the revision of `forecast`.
        """
        version = f"{forecast.date}.{forecast.revision}.{forecast.inputs_digest[:8]}"
        return self.build_revision_link(path, **parameters, v=version)

    def build_race_link(self, title: str) -> str:
        """Build a URL for the race called `title` that keeps this page's day and model."""
        return self.build_link(build_race_path(title))

    def build_self_link(self, /, **overrides: object) -> str:
        """Build a URL for this page, with `overrides` replacing its query parameters."""
        return self.build_url(
            self.path, **{**self._query_parameters, "date": self.day, **overrides}
        )

    def build_day_link(self, day: dt.date | None) -> str:
        """Build a URL for this page on `day`, or on the latest day if it is None."""
        return self.build_self_link(date=day, **dict.fromkeys(_DAY_SPECIFIC_PARAMETERS))

    def find_step_link(self, day: dt.date | None) -> str | None:
        """Return the URL of this page on the adjacent `day`, or None if there is no such page."""
        if day is None:
            return None
        ungrouped_url = self.build_self_link(date=day, revision=None, group=None)
        return self.choose_link(self.build_day_link(day), ungrouped_url)

    def list_date_form_fields(self) -> list[tuple[str, str]]:
        """Return the date form's hidden fields: the parameters that `build_day_link` keeps."""
        return [
            (name, value)
            for name, values in self._query_parameters.items()
            if name not in ("date", *_DAY_SPECIFIC_PARAMETERS)
            for value in values
        ]

    def build_options(
        self, parameter: str, labels: Mapping[str, str]
    ) -> list[tuple[str, str, str]]:
        """Return `(value, label, url)` for each value of `parameter` that `labels` lists.

        An export has only those with a page, and none if that leaves no choice.
        """
        options = [
            (value, label, url)
            for value, label in labels.items()
            if self.has_url(url := self.build_self_link(**{parameter: value}))
        ]
        return options if self.has_server or len(options) > 1 else []

    def build_api_url(self, document_name: str, **parameters: object) -> str:
        """Build the API URL of a daily document, such as "forecasts", for this page's day."""
        path = f"/api/v1/{document_name}/{self.day or 'latest'}"
        return self.build_url(path, **parameters, revision=self.revision)

    def render(
        self,
        template_name: str,
        rules: Rules | None = None,
        status_code: int = HTTPStatus.OK,
        **context: object,
    ) -> HTMLResponse:
        """Render `template_name` with `context`, as an HTML response.

        If `rules` is given, the context also gets those rules, their season and their teams by
        code.
        """
        if rules:
            teams = (*self.get_current_rules(rules.year).teams, *rules.teams)
            teams_by_code = {team.code: team for team in teams}
            context |= {"rules": rules, "season": rules.year, "teams_by_code": teams_by_code}
        template = get_template_environment().get_template(template_name)
        html = template.render(self._build_layout_context(rules, status_code) | context)
        return self.mark_if_live(HTMLResponse(html, status_code))

    def _build_layout_context(self, rules: Rules | None, status_code: int) -> dict[str, object]:
        """Build the template context that every page has."""
        services = self.services
        custom_rules = get_custom_rules(services.database.rules_provider)
        color_rules = rules or custom_rules
        is_demo_page = services.is_demo and status_code == HTTPStatus.OK
        scoreboard = read_scoreboard(services.database) if is_demo_page else None
        is_archival = self.day or self.path.startswith(("/archive/", "/records"))
        return {
            "page_state": self,
            "health": _load_health(services, status_code),
            # An export does not rewrite its archive when the latest odds become stale.
            "shows_stale_banner": self.has_server or not is_archival,
            "is_demo": services.is_demo,
            "demo_restarted_at": scoreboard and scoreboard.restarted_at,
            "is_mlb": services.is_mlb,
            "has_feed": has_remote_source(services.database.rules_provider, services.clock()),
            "custom_team_codes": list_custom_teams(color_rules) if color_rules else [],
            "public_url": services.public_url,
            "preview_url": None,
        }

    @property
    def _query_parameters(self) -> dict[str, list[str]]:
        """The non-empty values of each query parameter that the route declares."""
        query = self.request.query_params
        return {
            name: [*filter(None, query.getlist(name))]
            for name in list_query_parameters(self.request)
        }


async def _build_page_state(
    request: Request, services: ServicesDep, day: QueryDay, model: ModelName
) -> PageState:
    return PageState(request, services, get_route_path(request), day, model)


CurrentPageState = Annotated[PageState, Depends(_build_page_state)]


def select_revision(page_state: CurrentPageState, revision: RevisionQuery = None) -> PageState:
    """Return `page_state` for `revision`. A revision belongs to a date, so `day` is resolved."""
    if revision is None:
        return page_state
    day = page_state.day or page_state.services.resolve_date(None)
    return replace(page_state, day=day, revision=revision)


# For a route that shows archived documents, and so accepts `revision`.
ArchivedPageState = Annotated[PageState, Depends(select_revision)]


def _load_health(services: SiteServices, status_code: int) -> Health | None:
    """Load the site's health for the banner of a page with the HTTP status `status_code`.

    Returns None for status 429 and above, because a busy or failing site must not wait on the
    database, and for any other error page if the database fails.
    """
    if status_code == HTTPStatus.OK:
        return services.check_health()
    with suppress(DatabaseError):
        return (
            _load_health(services, HTTPStatus.OK)
            if status_code < HTTPStatus.TOO_MANY_REQUESTS
            else None
        )
    return None
