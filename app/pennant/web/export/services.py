"""The services behind an export, which reads one state of the database and has no live games."""

from collections.abc import Sequence
from copy import replace
from functools import lru_cache
from typing import override

from cachetools import cached

from pennant.clock import Clock
from pennant.services.queries.live import LiveDay, LiveService
from pennant.settings import Settings
from pennant.store.database import Database
from pennant.web.app import create_services
from pennant.web.dependencies import SiteServices, resolve_default_model
from pennant.web.export.site_map import SiteMap

# A server must repeat these reads in each request, because another process may have written since.
_CACHED_DOCUMENT_METHODS = (
    *("load_forecast", "load_standings", "load_history", "load_ratings"),
    *("find_latest_publication", "list_revisions", "group_revisions_by_date"),
    *("find_replaced_date", "list_logged_retractions", "list_dates", "check_date_freshness"),
)
_CACHE_SIZE = 64


class _PublishedDayService(LiveService):
    """Gives the latest published forecast, as if no game were scheduled today."""

    @override
    def get_day(self, model: str) -> LiveDay:
        forecast = self._archive.load_forecast(None, model)
        return LiveDay(forecast.date, None, [], [], forecast, None)


def create_export_services(
    settings: Settings, database: Database, clock: Clock, years: Sequence[int] | None
) -> tuple[SiteServices, SiteMap]:
    """Return the services and the map of a static site with the archived days of `years`.

    The services cache what they read, so they are valid only within one read transaction.
    """
    services = create_services(settings, database, clock)
    documents, seasons = services.documents, services.seasons
    _cache_methods(documents, *_CACHED_DOCUMENT_METHODS)
    # Its argument may be a report, which is not hashable.
    cache_by_revision = cached({}, key=lambda report: (report.date, report.revision))
    vars(documents)["load_publication_rules"] = cache_by_revision(documents.load_publication_rules)
    _cache_methods(seasons, "load_versions")
    site_map = SiteMap(documents, years, resolve_default_model(services), services.public_url)
    live = _PublishedDayService(database, clock, documents, seasons, services.game_impacts)
    services = replace(services, live=live, static_site=site_map)
    _cache_methods(services, "check_health")
    return services, site_map


def _cache_methods(service: object, *names: str) -> None:
    for name in names:
        vars(service)[name] = lru_cache(_CACHE_SIZE)(getattr(service, name))
