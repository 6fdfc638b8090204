"""Hashes the inputs of each exported file, so that an unchanged file need not be rendered again.

An archived day does not depend on later results or on changes to the schedule, so it keeps its
fingerprint as the season goes on.
"""

import datetime as dt
import hashlib
from copy import replace
from functools import cache, cached_property
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path

import pennant
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.services.analysis.record_book import load_bundled_record_book
from pennant.services.publishing.inputs import PublicationInputs
from pennant.services.queries.archive_reader import ArchiveReader
from pennant.services.season_cache import get_league_date, has_remote_source
from pennant.web.dependencies import SiteServices
from pennant.web.export.site_map import Resource, SiteMap
from pennant.web.templating import TEMPLATE_DIRECTORIES

# The settings that pages show or that change a figure. Secrets must not be hashed into a file.
_RELEVANT_SETTINGS = {"models", "simulations", "on_request_simulations", "public_url"}
_RECORD_BOOK_PATHS = ("/records", "/api/v1/records")


class Fingerprints:
    """Computes the fingerprints of the resources in `site_map`, from the data in `services`."""

    def __init__(self, services: SiteServices, site_map: SiteMap) -> None:
        self._services, self._site_map = services, site_map
        self._hash_days_cached = cache(self._hash_days)

    def compute_fingerprint(self, resource: Resource) -> str:
        """Return a hash that changes whenever the content of `resource` may have changed."""
        date, year = resource.date, resource.season
        if date:
            return self._hash_days_cached(date.year)[date]
        if year and year < self._site_map.latest_date.year:
            day_hashes = [*self._hash_days_cached(year).values()]
            return _hash_values(day_hashes, self._site_map.years)
        return self._record_book_hash if resource.path in _RECORD_BOOK_PATHS else self._latest_hash

    @cached_property
    def _site_hash(self) -> str:
        """A hash of what every page depends on: the release, the settings and the footer."""
        services, settings = self._services, self._services.settings
        return _hash_values(
            _hash_release(),
            settings.model_dump(include=_RELEVANT_SETTINGS),
            self._site_map.default_model,
            services.is_demo,
            services.is_mlb,
            services.check_health().source,
            has_remote_source(services.database.rules_provider, services.clock()),
        )

    @cached_property
    def _latest_hash(self) -> str:
        """A hash that changes with any write to the database, and with the day."""
        services, year = self._services, self._site_map.latest_date.year
        health = services.check_health()
        return _hash_values(
            self._site_hash,
            services.database.load_version(),
            get_league_date(services.seasons, services.clock()),
            health.stale and health,
            bool(health.fetch_failure),
            sorted(self._site_map.dates),
            self._hash_days_cached(year),
        )

    @cached_property
    def _record_book_hash(self) -> str:
        """A hash of the days of the record books' entries, each of which may need a simulation."""
        services, site_map = self._services, self._site_map
        books = map(load_bundled_record_book, BUILT_IN_MODELS)
        dates = {entry.date for book in books for entry in (*book.collapses, *book.comebacks)}
        return _hash_values(
            self._site_hash,
            [
                (
                    services.seasons.load_input_versions(date.year),
                    services.documents.find_latest_publication(date),
                    date in site_map.dates,
                )
                for date in sorted(dates)
            ],
        )

    def _hash_days(self, year: int) -> dict[dt.date, str]:
        """Return the fingerprint of each day of `year`.

        Each covers all earlier days too, because a day's page draws the season so far.
        """
        documents, site_map = self._services.documents, self._site_map
        season = self._services.seasons.get_season(year)
        revisions_by_date = documents.group_revisions_by_date(year)
        custom_summaries = self._load_custom_summaries(year)
        exported_dates = sorted(date for date in site_map.dates if date.year == year)
        next_dates = dict(pairwise(exported_dates))
        chain_hash = _hash_values(self._site_hash, self._hash_prior_seasons(year))
        fingerprints = {}
        for date in sorted({*documents.list_dates(year), *exported_dates}):
            # `_hash_prior_seasons` covers the prior seasons, without loading their games.
            inputs = PublicationInputs(season, date, ())
            revisions = revisions_by_date.get(date, ())
            chain_hash = _hash_values(
                chain_hash,
                date in site_map.dates,
                # A proof digest follows the schedule, and no page shows it.
                [replace(revision, proof_digest="") for revision in revisions],
                inputs.results_digest,
                inputs.evidence_digest,
                documents.check_date_freshness(date),
                documents.list_logged_retractions(date),
                custom_summaries.get(date),
            )
            is_latest = date == site_map.latest_date
            fingerprints[date] = _hash_values(chain_hash, next_dates.get(date), is_latest)
        return fingerprints

    def _hash_prior_seasons(self, year: int) -> str:
        """Hash the games of the prior seasons, and the last day of the season before `year`."""
        previous_days = self._services.documents.group_revisions_by_date(year - 1)
        return _hash_values(
            self._services.seasons.load_input_versions(year)[:-1],
            [*previous_days.values()][-1:],
            year - 1 in self._site_map.years,
        )

    def _load_custom_summaries(self, year: int) -> dict[dt.date, str]:
        """Return a custom default model's archived summaries, which change without a revision."""
        model = self._site_map.default_model
        if model in BUILT_IN_MODELS:
            return {}
        history = ArchiveReader(self._services.database).load_history(year, model)
        return {summary.date: summary.model_dump_json() for summary in history.days}


@cache
def _hash_release() -> str:
    """Hash the package's files and the templates, which may differ within one version."""
    digest = hashlib.sha256(version("pennant-odds").encode())
    for directory in (Path(pennant.__file__).parent, *TEMPLATE_DIRECTORIES):
        for path in sorted(directory.rglob("*.*")):
            if path.is_file() and path.parent.name != "__pycache__":
                digest.update(path.read_bytes())
    return digest.hexdigest()


def _hash_values(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:24]
