"""Decides which of the application's URLs a static site has, and names their files."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from pennant.errors import NotFoundError
from pennant.league.rules import Rules
from pennant.services.queries.documents import DocumentService
from pennant.text import format_year_ranges
from pennant.web.path_form import INDEX_FILE_NAME, to_path_form
from pennant.web.urls import PublicUrl

# Routes that need a server, and the charts' images, which would take most of an export's time.
_OMITTED_PATH_PATTERN = re.compile(r"(/api/v1)?/(what-if|live|status|docs)(/.*)?|.*/charts/.*")
# Routes that are exported only for the default model: those of single teams, cards and feeds.
_DEFAULT_MODEL_PATH_PATTERN = re.compile(r"(/embed|/api/v1)?/teams(/.*)?|.*/(card\.png|feed\.atom)")
# Pages that show the same figures on every date, and whose links lead to archived days.
_UNDATED_PAGE_PATTERN = re.compile(r"/(method|accuracy|archive(/[0-9]{4})?)")
_DATED_PATH_PATTERN = re.compile(r"/(?:archive|api/v1/\w+)/([0-9]{4}-[0-9]{2}-[0-9]{2})")
_SEASON_PATH_PATTERN = re.compile(r"/archive/([0-9]{4})")
_DAY_IMAGE_PATHS = ("/card.png", "/sparklines.svg")
_DAY_DOCUMENT_NAMES = ("forecasts", "standings", "ratings")
# Without `model`, this page shows the classic model rather than the site's default.
_RATINGS_PATH = "/ratings"


@dataclass(frozen=True)
class Resource:
    """One file of a static site: the response to the route `path` with the query `parameters`."""

    path: str
    parameters: frozendict[str, str] = frozendict()

    @classmethod
    def from_url(cls, url: str) -> Self:
        """Parse `url`, which is relative to the site's root. Its version parameter is dropped."""
        parts = urlsplit(url)
        parameters = dict(parse_qsl(parts.query))
        return cls(unquote(parts.path), frozendict(parameters)).drop_parameters("v")

    @cached_property
    def url(self) -> str:
        """Its URL in query form, relative to the site's root."""
        query = urlencode(sorted(self.parameters.items()))
        return quote(self.path) + (query and f"?{query}")

    @cached_property
    def static_path(self) -> str:
        """Its URL in path form, relative to the site's root."""
        return quote(to_path_form(self.path, self.parameters), safe="/=,")

    @cached_property
    def file_name(self) -> str:
        """The path of its file, relative to the output directory."""
        path = to_path_form(self.path, self.parameters)
        return path.removeprefix("/") + (INDEX_FILE_NAME if path.endswith("/") else "")

    @property
    def date(self) -> dt.date | None:
        """The date in its path or its query, or None."""
        match = _DATED_PATH_PATTERN.fullmatch(self.path)
        text = match[1] if match else self.parameters.get("date")
        return dt.date.fromisoformat(text) if text else None

    @property
    def season(self) -> int | None:
        """The year in its path or its query, or None."""
        match = _SEASON_PATH_PATTERN.fullmatch(self.path)
        text = match[1] if match else self.parameters.get("season")
        return int(text) if text else None

    def drop_parameters(self, *names: str) -> Self:
        """Return this resource without the query parameters `names`."""
        kept = {name: value for name, value in self.parameters.items() if name not in names}
        return type(self)(self.path, frozendict(kept))


class SiteMap:
    """The contents of a static site.

    It has the latest day's league-wide pages in every model. In the default model it also has the
    teams' pages, and each archived day's front page and documents.

    Args:
        documents: The archive.
        years: The seasons whose archived days are included, or None for all.
        default_model: The model of a URL that names none.
        public_url: The URL at which the site is published.

    Raises:
        NotFoundError: There is no day to show, or one of `years` has no archived day.
    """

    def __init__(
        self,
        documents: DocumentService,
        years: Sequence[int] | None,
        default_model: str,
        public_url: PublicUrl,
    ) -> None:
        self.default_model, self.public_url = default_model, public_url
        self.latest_date = documents.get_latest_date()
        stored_years = documents.list_years()
        archived_years = {season.season for season in documents.list_seasons()} & {*stored_years}
        if missing_years := format_year_ranges(sorted({*(years or ())} - archived_years)):
            raise NotFoundError(
                f"--seasons includes {missing_years}, but no day of that is archived. Archive "
                f"stored seasons with `pennant backfill {missing_years}`."
            )
        self.dates = {self.latest_date} | {
            date
            for year in years or archived_years
            for date in documents.group_revisions_by_date(year)
        }
        self.years = sorted({date.year for date in self.dates})
        # URLs that failed to render, such as those of a custom model that raises an exception.
        self.failed_resources: set[Resource] = set()
        self._select_resource_cached = cache(self._select_resource)

    def has_url(self, url: str) -> bool:
        """Return whether the site has exactly `url`, a result of `build_url`."""
        return self._find_exact_resource(url) is not None

    def find_resource(self, url: str) -> Resource | None:
        """Return the resource to which a link to `url`, a result of `build_url`, leads, or None."""
        if resource := self._find_exact_resource(url):
            return resource
        path = urlsplit(url).path
        is_undated = _UNDATED_PAGE_PATTERN.fullmatch(path.removeprefix(self.public_url.root_path))
        return self._find_exact_resource(path) if is_undated else None

    def iter_entry_points(self, rules: Rules) -> Iterator[Resource]:
        """Yield the resources from which links reach all others. `rules` are the latest season's.

        Days are in date order, because each reuses the computations of the day before.
        """
        paths = []
        for day in (*sorted(self.dates), "latest"):
            paths.append("/" if day == "latest" else f"/archive/{day}")
            for name in _DAY_DOCUMENT_NAMES:
                paths += [f"/api/v1/{name}/{day}", f"/api/v1/{name}/{day}?format=csv"]
        for name in ("events", "rooting-guide", "scenarios"):
            paths += [f"/api/v1/{name}", f"/api/v1/{name}?format=csv"]
        for name in ("forecasts/latest", "standings/latest", "rooting-guide"):
            paths.append(f"/api/v1/{name}?format=md")
        for team in rules.teams:
            paths += (f"/embed/teams/{team.code}?theme={theme}" for theme in ("light", "dark"))
        return map(Resource.from_url, paths)

    def _find_exact_resource(self, url: str) -> Resource | None:
        resource = self._select_resource_cached(url)
        return None if resource in self.failed_resources else resource

    def _select_resource(self, url: str) -> Resource | None:
        """Return the canonical resource of `url`, or None if it is not exported."""
        resource = Resource.from_url(url.removeprefix(self.public_url.root_path))
        path, parameters = resource.path, resource.parameters
        if parameters.get("model") == self.default_model and path != _RATINGS_PATH:
            resource = resource.drop_parameters("model")
        if resource.date == self.latest_date and not (
            path in _DAY_IMAGE_PATHS or "revision" in parameters
        ):
            resource = resource.drop_parameters("date")
        return resource if self._is_exported(resource) else None

    def _is_exported(self, resource: Resource) -> bool:
        path, has_other_model = resource.path, "model" in resource.parameters
        if _OMITTED_PATH_PATTERN.fullmatch(path) or resource.season not in (None, *self.years):
            return False
        if _UNDATED_PAGE_PATTERN.fullmatch(path):
            return not (has_other_model or resource.date)
        if resource.date is None:
            is_for_team = "team" in resource.parameters
            return not (
                has_other_model and (is_for_team or _DEFAULT_MODEL_PATH_PATTERN.fullmatch(path))
            )
        if has_other_model or resource.date not in self.dates:
            return False
        if path.startswith("/archive/"):
            return "group" not in resource.parameters
        return path in _DAY_IMAGE_PATHS or path.startswith("/api/")
