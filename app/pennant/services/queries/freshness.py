"""Compares publications with the stored games, which may have changed since."""

from collections.abc import Sequence
from enum import Enum, auto
from weakref import WeakKeyDictionary

from pennant.league.season import Season
from pennant.model.ratings.registry import get_prior_years
from pennant.services.publishing.inputs import PublicationInputs
from pennant.services.queries.archive_reader import ArchiveReader
from pennant.services.queries.result_totals import ResultTotals
from pennant.services.season_cache import SeasonCache
from pennant.store.publications import Publication


class Freshness(Enum):
    """How a publication relates to its date's revisions and to the stored games.

    Attributes:
        CURRENT: It is the newest revision, and counts exactly the stored results.
        LAGGING: It is the latest date's, and is not frozen. It only lacks newer results.
        OUTDATED: It is the newest revision, but the stored results or evidence differ. Its date is
            computed on request until it is revised.
        UNVERIFIED: The same, but the stored games are no substitute for it: they are missing or
            suspect, or the rules or its custom model have changed.
        SUPERSEDED: Its date has a later revision.
    """

    CURRENT = auto()
    LAGGING = auto()
    OUTDATED = auto()
    UNVERIFIED = auto()
    SUPERSEDED = auto()


class FreshnessChecker:
    """Determines the `Freshness` of the publications in `archive`, given the games in `seasons`."""

    def __init__(self, archive: ArchiveReader, seasons: SeasonCache) -> None:
        self._archive, self._seasons = archive, seasons
        self._cache: WeakKeyDictionary[Season, dict[Publication, Freshness]] = WeakKeyDictionary()

    def check_publications(self, publications: Sequence[Publication]) -> list[Freshness]:
        """Return the freshness of each of `publications`: newest revisions, all of one season."""
        years = self._seasons.list_years()
        if not publications or (year := publications[0].season) not in years:
            return [Freshness.UNVERIFIED] * len(publications)
        season = self._seasons.get_season(year)
        # A results digest uses only the years of the prior seasons, so their games are not loaded.
        prior_seasons = tuple(
            Season(self._seasons.rules_provider(prior_year), ())
            for prior_year in get_prior_years(year)
            if prior_year in years
        )
        cache = self._cache.setdefault(season, {})
        for publication in publications:
            if publication not in cache:
                inputs = PublicationInputs(season, publication.date, prior_seasons)
                cache[publication] = self._compare_results(publication, inputs)
        return [
            self._limit_lagging(publication, cache[publication]) for publication in publications
        ]

    def _compare_results(self, publication: Publication, inputs: PublicationInputs) -> Freshness:
        has_same_evidence = publication.evidence_digest == inputs.evidence_digest
        if has_same_evidence and publication.results_digest == inputs.results_digest:
            return Freshness.CURRENT
        season, published_totals = inputs.season, self._archive.load_result_totals(publication)
        stored_totals = ResultTotals.from_snapshot(season.build_snapshot(publication.date))
        if has_same_evidence and published_totals == stored_totals:
            return Freshness.CURRENT
        if (
            season.data_quality.has_feed_anomalies
            or self._archive.load_publication_rules(publication) != season.rules
        ):
            return Freshness.UNVERIFIED
        is_lagging = not publication.is_frozen and published_totals.is_subset_of(stored_totals)
        return Freshness.LAGGING if is_lagging and has_same_evidence else Freshness.OUTDATED

    def _limit_lagging(self, publication: Publication, freshness: Freshness) -> Freshness:
        """Return `freshness`, but `OUTDATED` for a lagging date once a later one is published."""
        if freshness is Freshness.LAGGING and publication.date < self._archive.get_latest_date():
            return Freshness.OUTDATED
        return freshness
