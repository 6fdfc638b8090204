"""Serves any date of any stored season, from the archive or by computing it on demand.

A computed document equals what `pennant backfill` would publish with the same number of
simulations. It is cached in memory until its games change, and never written to the database.

A date whose results have changed since its newest revision is computed too, until it is revised.
So a correction reaches all dates at once, although the archive is revised one date at a time.
"""

import datetime as dt
import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

from pennant.clock import Clock
from pennant.errors import ModelError, NoOddsError, NotFoundError
from pennant.league.rules import FIRST_SEASON
from pennant.limits import SUMMARY_THREAD_COUNT
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.reports.archive import ArchiveIndex
from pennant.reports.base import DailyReport, Report
from pennant.reports.forecast import Forecast
from pennant.reports.history import DaySummary, SeasonHistory
from pennant.reports.ratings import Ratings
from pennant.reports.standings import Standings, WinTargets
from pennant.services.ingestion.fetch_policy import is_awaiting_results
from pennant.services.queries.archive_reader import ArchiveReader, EmptyArchiveError
from pennant.services.queries.freshness import Freshness, FreshnessChecker
from pennant.services.queries.single_flight import SingleFlightCache
from pennant.services.season_cache import SeasonCache, get_league_date
from pennant.sources.rules_file import get_custom_rules
from pennant.store.database import Database
from pennant.store.publications import DocumentKind, StoredDocument, WithheldContent
from pennant.store.serialization import decompress
lazy from pennant.forecasting.forecaster import Forecaster

_DOCUMENT_CACHE_BYTES = 4 * 2**20
_DATE_LIST_CACHE_SIZE = 16


class DocumentKey(NamedTuple):
    """The cache key of a computed document. `versions` covers its season and prior seasons."""

    kind: DocumentKind
    model: str
    date: dt.date
    is_today: bool
    versions: tuple[int | None, ...]


class DocumentService(ArchiveReader):
    """An archive reader that computes missing documents on demand from the stored games."""

    def __init__(
        self, database: Database, seasons: SeasonCache, clock: Clock, simulations: int
    ) -> None:
        super().__init__(database)
        self._seasons, self._clock, self._simulations = seasons, clock, simulations
        self._list_dates_cached = lru_cache(_DATE_LIST_CACHE_SIZE)(self._list_dates)
        self._document_cache = SingleFlightCache(_DOCUMENT_CACHE_BYTES, len)
        self._freshness_checker = FreshnessChecker(self, seasons)

    def get_latest_date(self) -> dt.date:
        """Return the latest published date or, if there is none, the stored games' default date.

        Raises:
            EmptyArchiveError: Nothing is published, and either no games are stored or this is a
                demo. A demo is about to publish, so it shows the waiting page instead.
        """
        with suppress(EmptyArchiveError):
            return super().get_latest_date()
        with suppress(NotFoundError):
            if not self._database.is_demo:
                return self._seasons.get_default_date(self._today)
        raise EmptyArchiveError

    def resolve_date(self, date: dt.date | None) -> dt.date:
        """Return `date`, or the latest date if it is None.

        Raises:
            NotFoundError: `date` is in the future, or its season is not stored.
        """
        if date is None:
            return self.get_latest_date()
        if date > self._today and (
            date.year not in self.list_years() or date > self.list_dates(date.year)[-1]
        ):
            raise NotFoundError(f"{date} has not come yet.")
        self.require_season(date.year)
        return date

    def find_nearest_date(self, target_date: dt.date) -> dt.date | None:
        """Return the available date closest to `target_date`, or None if no season is stored."""
        with suppress(NotFoundError):
            return self.resolve_date(target_date)
        year = min(self.list_years(), key=lambda year: abs(year - target_date.year), default=None)
        return (
            min(self.list_dates(year), key=lambda date: abs(date - target_date)) if year else None
        )

    def list_years(self) -> list[int]:
        """Return the years of the stored seasons, in ascending order."""
        return self._seasons.list_years()

    def require_season(self, year: int) -> None:
        """Raise `NotFoundError` unless the season of `year` is stored."""
        if year in self.list_years():
            return
        message = f"This site has no games of {year}."
        if FIRST_SEASON <= year < self._today.year and not self._database.is_demo:
            has_game_log = get_custom_rules(self._database.rules_provider) is None
            command = f"pennant download {year}" if has_game_log else "pennant import FILE"
            message += f" Its host can add them with `{command}`."
        raise NotFoundError(message)

    def list_dates(self, year: int) -> list[dt.date]:
        """Return the archived dates of `year`, and all from its preseason to its last result."""
        self.require_season(year)
        return self._list_dates_cached(year, self._today, self._database.load_version())

    def build_index(self, year: int | None = None) -> ArchiveIndex:
        """Return the archive index, including the stored seasons and the dates of `year`."""
        if year:
            self.require_season(year)
        index, years = super().build_index(year), self.list_years()
        year = index.season or max(years, default=None)
        dates = (
            self.list_dates(year) if year and year in years else [day.date for day in index.days]
        )
        return index.model_copy(update={"season": year, "stored_seasons": years, "dates": dates})

    def check_date_freshness(self, date: dt.date) -> Freshness | None:
        """Return the freshness of the newest revision of `date`, or None if it is not archived."""
        publication = self.find_latest_publication(date)
        return self._freshness_checker.check_publications([publication])[0] if publication else None

    def check_freshness(self, report: DailyReport) -> Freshness:
        """Return the freshness of `report`. One that was computed on request is current.

        Anything else that is computed from the stored games agrees only with a current report.
        """
        publication = not report.is_computed_on_request and self.find_latest_publication(
            report.date
        )
        if not publication:
            return Freshness.CURRENT
        if report.revision < publication.revision:
            return Freshness.SUPERSEDED
        [freshness] = self._freshness_checker.check_publications([publication])
        if freshness is Freshness.CURRENT and not self._is_reproducible(report):
            return Freshness.UNVERIFIED
        return freshness

    def can_run_model(self, model: str, date: dt.date) -> bool:
        """Return whether `model` is installed and, if it is a custom model, works on `date`."""
        if model in BUILT_IN_MODELS or model not in self._seasons.models:
            return model in self._seasons.models
        try:
            self._seasons.get_forecaster(date).get_estimate(model)
        except ModelError:
            return False
        return True

    def iter_settled_dates(self, last_date: dt.date) -> Iterator[dt.date]:
        """Yield the dates of the season through `last_date` whose news is complete, newest first.

        Such a date is frozen, awaits no result, and its newest revision counts the stored results.
        """
        for date, revisions in reversed(self.group_revisions_by_date(last_date.year).items()):
            if date > last_date or not revisions[-1].is_frozen:
                continue
            if self._freshness_checker.check_publications(revisions[-1:]) == [Freshness.CURRENT]:
                season = self._seasons.get_season(date.year)
                if not is_awaiting_results(season, season.build_snapshot(date)):
                    yield date

    def compute_forecast(self, date: dt.date, model: str) -> Forecast:
        """Compute `model`'s forecast for `date` from the stored games, ignoring the archive."""
        return Forecast.model_validate_json(self._compute_json(DocumentKind.FORECAST, model, date))

    def load_history(
        self,
        year: int,
        model: str,
        through: dt.date | None = None,
        revision: int | None = None,
        max_computed_days: int | None = None,
    ) -> SeasonHistory:
        """Return a summary of each date of `year` up to `through`, computing any not archived.

        See `ArchiveReader.load_history` for `revision`. Nothing is computed for the history of a
        superseded or outdated revision. If more than `max_computed_days` dates are not archived,
        only an evenly spaced sample of about that many is included.
        """
        dates, season = self.list_dates(year), self._seasons.get_season(year)
        first_date = season.preseason_date if season.results else dates[-1]
        requested_dates = {date for date in dates if first_date <= date <= (through or date)}
        if through and revision is not None:
            if self._is_isolated(self.load_standings(through, revision)):
                history = super().load_history(year, model, through, revision)
                return SeasonHistory([day for day in history.days if day.date in requested_dates])
            revision = None
        archived_dates = requested_dates - (
            self._find_outdated_dates(year) if revision is None else set()
        )
        summaries = [
            summary
            for summary in super().load_history(year, model, through, revision).days
            if summary.date in archived_dates
        ]
        if missing_dates := requested_dates - {summary.date for summary in summaries}:
            if model in self._seasons.models:
                sampled_dates = _sample_dates(sorted(missing_dates), max_computed_days)
                summaries += self._compute_summaries(sampled_dates, model)
            if not summaries:  # This raises the error of a model that is removed or always fails.
                summaries = [self.load_summary(max(missing_dates), model)]
        return SeasonHistory(sorted(summaries, key=lambda summary: summary.date))

    def load_win_targets(self, standings: Standings, team_code: str) -> WinTargets | None:
        """Return the win targets of `team_code`, computing them if `standings` has none.

        A backfill omits win targets to save time. If any team's record has been corrected since,
        computed targets would not match `standings`, so the result is None.
        """
        if not (
            standings.is_computed_on_request or any(team.win_targets for team in standings.teams)
        ):
            recomputed_standings = Standings.model_validate_json(
                self._compute_json(DocumentKind.STANDINGS, "", standings.date)
            )
            standings = (
                recomputed_standings
                if _list_team_records(recomputed_standings) == _list_team_records(standings)
                else standings
            )
        return next(team.win_targets for team in standings.teams if team.team == team_code)

    def _load_json(
        self, kind: DocumentKind, model: str, date: dt.date | None, revision: int | None
    ) -> bytes:
        """Return a document's JSON from the archive, or compute it if it is missing or outdated."""
        publication = self.find_latest_publication(date)
        # Revision 0 of a date that is not archived is the computed document.
        if revision is not None and (publication or revision):
            date = publication.date if publication else self.resolve_date(date)
            return self._load_revision_json(kind, model, date, revision)
        if publication:
            [freshness] = self._freshness_checker.check_publications([publication])
            if freshness is not Freshness.OUTDATED and (
                document := self._find_archived_document(kind, model, publication)
            ):
                return document
        return self._compute_json(kind, model, self.resolve_date(date))

    def _load_revision_json(
        self, kind: DocumentKind, model: str, date: dt.date, revision: int
    ) -> bytes:
        """Return a document's JSON from exactly `revision`, or raise `NotFoundError`."""
        try:
            return super()._load_json(kind, model, date, revision)
        except NotFoundError:
            if self._require_publication(date, revision).withheld_content == WithheldContent.ODDS:
                reason = f"Revision {revision} of {date} has no odds: its schedule was incomplete."
                raise NoOddsError(reason, date, revision) from None
            raise

    def _load_baseline(self, forecast: Forecast, date: dt.date) -> Forecast | None:
        if self._is_isolated(forecast):
            return super()._load_baseline(forecast, date)
        return self.load_forecast(date, forecast.model)

    def _is_reproducible(self, report: DailyReport) -> bool:
        """Return False if the archived `report` has a custom model that has since changed."""
        if not isinstance(report, Forecast | Ratings) or report.model in BUILT_IN_MODELS:
            return True
        if not self.can_run_model(report.model, report.date):
            return False
        ratings = self.load_ratings(report.date, report.model, report.revision)
        return self._seasons.get_forecaster(report.date).has_same_ratings(ratings)

    def _require_installed_model(self, model: str, date: dt.date) -> None:
        """Raise `NotFoundError` for `date` if `model` has been removed."""
        if model and model not in self._seasons.models:
            raise NotFoundError(
                f"This site no longer runs the {model} model, and has no current forecast of "
                f"{date} from it. Its last is dated {self.find_last_model_date(model)}."
            )

    def _is_isolated(self, report: DailyReport) -> bool:
        """Return whether `report` may be combined only with publications of its own time."""
        return self.check_freshness(report) in (Freshness.SUPERSEDED, Freshness.OUTDATED)

    def _find_outdated_dates(self, year: int) -> set[dt.date]:
        newest = [revisions[-1] for revisions in self.group_revisions_by_date(year).values()]
        checked = zip(newest, self._freshness_checker.check_publications(newest), strict=True)
        return {
            publication.date
            for publication, freshness in checked
            if freshness is Freshness.OUTDATED
        }

    def _compute_json(self, kind: DocumentKind, model: str, date: dt.date) -> bytes:
        self._require_installed_model(model, date)
        versions = self._seasons.load_input_versions(date.year)
        key = DocumentKey(kind, model, date, date == self._today, versions)
        return self._get_or_compute_json(key, self._seasons.get_forecaster)

    def _compute_summaries(self, dates: list[dt.date], model: str) -> list[DaySummary]:
        """Compute summaries for `dates` of one season, without evicting cached forecasters.

        A date on which a custom model fails is omitted.
        """
        year, today = dates[0].year, self._today
        versions = self._seasons.load_input_versions(year)
        forecaster_factory = partial(
            Forecaster,
            self._seasons.get_season(year),
            prior_seasons=self._seasons.get_prior_seasons(year),
            models=self._seasons.models,
        )

        def compute_summary(date: dt.date) -> DaySummary | None:
            key = DocumentKey(DocumentKind.SUMMARY, model, date, date == today, versions)
            with suppress(ModelError):
                return DaySummary.model_validate_json(
                    self._get_or_compute_json(key, forecaster_factory)
                )
            return None

        with ThreadPoolExecutor(SUMMARY_THREAD_COUNT) as pool:
            return list(filter(None, pool.map(compute_summary, dates)))

    def _get_or_compute_json(
        self, key: DocumentKey, forecaster_factory: Callable[[dt.date], Forecaster]
    ) -> bytes:
        """Return the JSON of the document `key`. It is cached in compressed form."""
        compute_document = partial(self._compute_document, key, forecaster_factory)
        return decompress(self._document_cache.get_or_compute(key, compute_document))

    def _compute_document(
        self, key: DocumentKey, forecaster_factory: Callable[[dt.date], Forecaster]
    ) -> bytes:
        report = _build_report(forecaster_factory(key.date), key.kind, key.model, self._simulations)
        metadata = {"recomputed": not key.is_today, "demo": self._database.is_demo}
        return StoredDocument.from_content(
            key.kind, key.model, report.model_copy(update=metadata)
        ).body

    def _list_dates(self, year: int, today: dt.date, _version: int) -> list[dt.date]:
        season = self._seasons.get_season(year)
        archived_dates = self.group_revisions_by_date(year).keys()
        last_date = max(filter(None, [season.last_result_date, *archived_dates]), default=None)
        if last_date is None:
            return [season.get_current_date(today)]
        return sorted({*archived_dates, *season.list_days_through(last_date)})

    @property
    def _today(self) -> dt.date:
        return get_league_date(self._seasons, self._clock())


def _sample_dates(dates: list[dt.date], max_count: int | None) -> list[dt.date]:
    """Return about `max_count` of the ascending `dates`, with the first and last. None keeps all.

    The sample is aligned to the calendar, so that requests for nearby days share cached summaries.
    """
    step = math.ceil(len(dates) / max_count) if max_count else 1
    return [date for date in dates if date.toordinal() % step == 0 or date in (dates[0], dates[-1])]


def _list_team_records(standings: Standings) -> list[tuple[str, int, int, int]]:
    return [(team.team, team.wins, team.losses, team.remaining) for team in standings.teams]


def _build_report(
    forecaster: Forecaster, kind: DocumentKind, model: str, simulations: int
) -> Report:
    match kind:
        case DocumentKind.FORECAST:
            return forecaster.build_forecast(model, simulations, thread_count=1)
        case DocumentKind.RATINGS:
            return forecaster.build_ratings(model)
        case DocumentKind.STANDINGS:
            return forecaster.build_standings()
    return forecaster.build_summary(model, simulations).model_copy(update={"on_request": True})
