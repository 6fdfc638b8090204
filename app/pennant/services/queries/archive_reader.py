"""Read access to the published documents.

A date gives its newest revision unless `revision` selects another. A `date` of None is the latest.
"""

import datetime as dt
from collections.abc import Sequence, Set
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from pennant.errors import ModelError, NotFoundError
from pennant.forecasting.clinching.new_statuses import DayState
from pennant.forecasting.clinching.retractions import ProvenStatus
from pennant.league.games import group_by
from pennant.league.mlb import get_mlb_rules
from pennant.league.rules import Rules
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.reports.archive import ArchivedDay, ArchivedSeason, ArchiveIndex, TeamHistory
from pennant.reports.base import DailyReport
from pennant.reports.conditional_counts import ConditionalCounts
from pennant.reports.forecast import Forecast
from pennant.reports.history import DaySummary, SeasonHistory
from pennant.reports.ratings import Ratings
from pennant.reports.standings import Standings
from pennant.services.queries.result_totals import ResultTotals
from pennant.sources.rules_file import parse_rules
from pennant.store import publications
from pennant.store.conditional_counts import decode_conditional_counts
from pennant.store.database import Database
from pennant.store.events import list_logged_retractions
from pennant.store.model_runs import load_model_runs
from pennant.store.publications import DocumentKind, Publication

_HISTORY_CACHE_SIZE = 4
_DAY_STATE_CACHE_SIZE = 64  # An entry takes up to 40 kB.
_CORRECTION_CACHE_SIZE = 4096
_parse_rules_cached = lru_cache(8)(parse_rules)


class EmptyArchiveError(NotFoundError):
    """No forecast has been published."""

    def __init__(self) -> None:
        super().__init__(
            "No forecast has been published yet. The scheduler or `pennant update` publishes "
            "today's."
        )


class Correction(NamedTuple):
    """A revision that changed a result or the evidence, or withdrew a clinch or elimination.

    Attributes:
        computed_at: When it was published.
        late_result_count: How many more results it counts than the revision before it.
        is_evidence_change: Whether it changed only the evidence.
    """

    computed_at: dt.datetime
    late_result_count: int
    is_evidence_change: bool = False


class ArchiveReader:
    """Loads published documents by date, model and revision.

    A missing document raises `NotFoundError`.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._load_history_cached = lru_cache(_HISTORY_CACHE_SIZE)(self._load_history)
        self._load_day_state_cached = lru_cache(_DAY_STATE_CACHE_SIZE)(self._load_day_state)
        self._find_correction_cached = lru_cache(_CORRECTION_CACHE_SIZE)(self._find_correction)

    def load_forecast(
        self, date: dt.date | None, model: str, revision: int | None = None
    ) -> Forecast:
        """Load `model`'s forecast for `date`."""
        return Forecast.model_validate_json(
            self._load_json(DocumentKind.FORECAST, model, date, revision)
        )

    def load_earlier_forecast(self, forecast: Forecast, day_count: int) -> Forecast | None:
        """Load the baseline for odds changes: the forecast `day_count` days before `forecast`.

        Returns:
            None if there is no such forecast, or if it was computed under different rules.
        """
        try:
            earlier_forecast = self._load_baseline(
                forecast, forecast.date - dt.timedelta(day_count)
            )
        except NotFoundError, ModelError:
            return None
        if earlier_forecast and self.load_rules(earlier_forecast) == self.load_rules(forecast):
            return earlier_forecast
        return None

    def find_conditional_counts(self, forecast: Forecast) -> ConditionalCounts | None:
        """Load the conditional counts that are archived with `forecast`, or return None."""
        document = not forecast.is_computed_on_request and self._find_archived_document(
            DocumentKind.CONDITIONAL_COUNTS, forecast.model, forecast
        )
        return decode_conditional_counts(document) if document else None

    def load_rules(self, report: DailyReport) -> Rules:
        """Load the rules under which `report` was computed. The current rules may differ."""
        if report.is_computed_on_request:
            return self._database.rules_provider(report.season)
        return self.load_publication_rules(report)

    def load_publication_rules(self, publication: Publication | DailyReport) -> Rules:
        """Load the rules that are archived with `publication`, or with a document of one."""
        text = self._find_archived_document(DocumentKind.RULES, "", publication)
        return _parse_rules_cached(text.decode()) if text else get_mlb_rules(publication.season)

    def load_summary(self, date: dt.date | None, model: str) -> DaySummary:
        """Load `model`'s summary for `date`."""
        return DaySummary.model_validate_json(
            self._load_json(DocumentKind.SUMMARY, model, date, None)
        )

    def load_ratings(
        self, date: dt.date | None, model: str, revision: int | None = None
    ) -> Ratings:
        """Load `model`'s ratings for `date`."""
        return Ratings.model_validate_json(
            self._load_json(DocumentKind.RATINGS, model, date, revision)
        )

    def load_standings(self, date: dt.date | None, revision: int | None = None) -> Standings:
        """Load the standings for `date`."""
        return Standings.model_validate_json(
            self._load_json(DocumentKind.STANDINGS, "", date, revision)
        )

    def find_latest_publication(self, date: dt.date | None = None) -> Publication | None:
        """Return the last revision of `date` (default: the latest date), or None if it has none."""
        with self._database.read() as connection:
            return publications.load_latest_publication(connection, date)

    def list_revisions(self, date: dt.date | None) -> list[Publication]:
        """Return the publications of `date`, so that a revision's number is its index."""
        with self._database.read() as connection:
            return publications.list_date_publications(connection, date)

    def group_revisions_by_date(self, year: int) -> dict[dt.date, list[Publication]]:
        """Return the result of `list_revisions` for each archived date of `year`, in date order."""
        with self._database.read() as connection:
            season_publications = publications.list_season_publications(connection, year)
        return group_by(season_publications, lambda publication: publication.date)

    def find_replaced_date(self, date: dt.date) -> dt.date | None:
        """Return the last earlier date of its season that was archived before `date`, or None."""
        with self._database.read() as connection:
            return publications.find_replaced_date(connection, date)

    def load_result_totals(self, publication: Publication) -> ResultTotals:
        """Load the totals of the results that `publication` counts."""
        standings = self.load_standings(publication.date, publication.revision)
        document = not standings.games_remaining and self._find_archived_document(
            DocumentKind.FORECAST, None, publication
        )
        forecast = Forecast.model_validate_json(document) if document else None
        return ResultTotals.from_reports(standings, forecast)

    def load_proven_statuses(self, publication: Publication) -> frozenset[ProvenStatus]:
        """Load the clinches and eliminations in `publication`. There are none if it has no odds."""
        day_state = self._load_day_state_cached(publication)
        return day_state.statuses if day_state else frozenset()

    def load_standing_statuses(
        self, publication: Publication, published: Set[ProvenStatus]
    ) -> frozenset[ProvenStatus]:
        """Load the statuses in `publication`, and those of `published` that it only holds back."""
        day_state = self._load_day_state_cached(publication)
        if day_state and publication.has_games_in_doubt:
            return day_state.statuses | day_state.select_held_back(published)
        return self.load_proven_statuses(publication)

    def list_logged_retractions(self, date: dt.date) -> list[ProvenStatus]:
        """Return the statuses whose retraction was announced on `date`."""
        with self._database.read() as connection:
            return list_logged_retractions(connection, date)

    def find_last_correction(self, revisions: Sequence[Publication]) -> Correction | None:
        """Return the last of one date's `revisions` that corrects the one before it, or None.

        A revision that only adds a model, simulations or proofs is not a correction.
        """
        corrections = (
            self._find_correction_cached(earlier, later)
            for later, earlier in pairwise(reversed(revisions))
        )
        return next(filter(None, corrections), None)

    def get_latest_date(self) -> dt.date:
        """Return the latest published date, or raise `EmptyArchiveError`."""
        if publication := self.find_latest_publication():
            return publication.date
        raise EmptyArchiveError

    def list_seasons(self) -> list[ArchivedSeason]:
        """Return each archived season with its first and last archived dates, oldest first."""
        with self._database.read() as connection:
            spans = publications.list_archived_date_ranges(connection)
        return [ArchivedSeason(season=year, first=first, last=last) for year, first, last in spans]

    def build_index(self, year: int | None = None) -> ArchiveIndex:
        """Return the archived seasons and the archived days of `year` (default: the latest)."""
        seasons = self.list_seasons()
        if year is None and seasons:
            year = seasons[-1].season
        days = self._list_archived_days(year) if year else []
        return ArchiveIndex(demo=self._database.is_demo, season=year, days=days, seasons=seasons)

    def load_history(
        self, year: int, model: str, through: dt.date | None = None, revision: int | None = None
    ) -> SeasonHistory:
        """Load a summary of each archived day of `year`, up to the date `through` if it is given.

        Days published with a different set of teams than the current rules have are omitted.

        Args:
            revision: With `through`, that date's revision; each earlier date then gives the
                revision that accompanied it. Without `through`, each date gives this revision, or
                its newest if it has fewer.
        """
        revisions_by_date = self.group_revisions_by_date(year)
        if revision is None:
            selected = [revisions[-1] for revisions in revisions_by_date.values()]
        elif through is None:
            selected = [revisions[: revision + 1][-1] for revisions in revisions_by_date.values()]
        else:
            selected = self._select_accompanying_revisions(revisions_by_date, through, revision)
        # A publication can gain a custom model without changing.
        data_version = None if model in BUILT_IN_MODELS else self._database.load_version()
        history = self._load_history_cached(year, model, tuple(selected), data_version)
        return history.truncate_after(through or dt.date.max)

    def load_team_history(
        self, team_name: str, year: int | None, model: str, revision: int | None = None
    ) -> TeamHistory:
        """Load one team's part of `load_history`. `year` None means the latest year."""
        year = year or self.get_latest_date().year
        team = self._database.rules_provider(year).get_team(team_name)
        history = self.load_history(year, model, revision=revision)
        return history.to_team_history(team, year, model, self._database.is_demo)

    def list_archived_models(self, year: int) -> list[str]:
        """Return the models with a forecast of `year`, including any that have been removed."""
        with self._database.read() as connection:
            return publications.list_archived_models(connection, year)

    def find_last_model_date(self, model: str) -> dt.date | None:
        """Return the last archived date that has `model`, or None."""
        with self._database.read() as connection:
            return publications.find_last_model_date(connection, model)

    def is_model_failing(self, model: str) -> bool:
        """Return whether the last attempt to publish `model` on the latest date failed."""
        with self._database.read() as connection:
            latest = publications.load_latest_publication(connection)
            run = load_model_runs(connection, latest.date).get(model) if latest else None
        return run is not None and run.failure is not None

    def list_years_published_on_time(self) -> list[int]:
        """Return the years with a forecast that was published on its own date, not recomputed."""
        with self._database.read() as connection:
            return publications.list_years_published_on_time(connection)

    def load_on_time_summaries(self, year: int, model: str) -> list[DaySummary]:
        """Load the original summaries of `year` that were published on their own date."""
        with self._database.read() as connection:
            documents = publications.load_original_documents(
                connection, DocumentKind.SUMMARY, model, year
            )
        summaries = map(DaySummary.model_validate_json, documents)
        return [summary for summary in summaries if not summary.recomputed]

    def _load_json(
        self, kind: DocumentKind, model: str, date: dt.date | None, revision: int | None
    ) -> bytes:
        publication = self._require_publication(date, revision)
        if document := self._find_archived_document(kind, model, publication):
            return document
        raise NotFoundError(
            f"Revision {publication.revision} of {publication.date} was published without the "
            f"{model} model."
        )

    def _require_publication(self, date: dt.date | None, revision: int | None) -> Publication:
        revisions = self.list_revisions(date)
        if not revisions:
            raise NotFoundError(
                f"The archive has no publication for {date or self.get_latest_date()}."
            )
        if revision is not None and not 0 <= revision < len(revisions):
            raise NotFoundError(
                f"There is no revision {revision}. The last revision of {revisions[0].date} is "
                f"{revisions[-1].revision}."
            )
        return revisions[-1 if revision is None else revision]

    def _find_archived_document(
        self, kind: DocumentKind, model: str | None, publication: Publication | DailyReport
    ) -> bytes | None:
        with self._database.read() as connection:
            return publications.load_document(
                connection, kind, model, publication.date, publication.revision
            )

    def _load_baseline(self, forecast: Forecast, date: dt.date) -> Forecast | None:
        """Load the forecast of the earlier `date` that accompanied `forecast`, or return None."""
        successors = self.list_revisions(forecast.date)[forecast.revision :]
        publication = _select_accompanying_revision(self.list_revisions(date), successors)
        return (
            self.load_forecast(date, forecast.model, publication.revision) if publication else None
        )

    def _select_accompanying_revisions(
        self, revisions_by_date: dict[dt.date, list[Publication]], date: dt.date, revision: int
    ) -> list[Publication]:
        """Return each earlier date's revision that accompanied `revision` of `date`, then that."""
        publication = self._require_publication(date, revision)
        earlier_publications = (
            _select_accompanying_revision(revisions, revisions_by_date[date][revision:])
            for other_date, revisions in revisions_by_date.items()
            if other_date < date
        )
        return [*filter(None, earlier_publications), publication]

    def _list_archived_days(self, year: int) -> list[ArchivedDay]:
        return [
            ArchivedDay(
                date=date,
                computed_at=revisions[-1].computed_at,
                simulations=revisions[-1].simulation_count,
                frozen=revisions[-1].is_frozen,
                recomputed=revisions[-1].is_recomputed,
                last_revision=revisions[-1].revision,
                corrected=self.find_last_correction(revisions) is not None,
                first_computed_at=revisions[0].computed_at,
            )
            for date, revisions in self.group_revisions_by_date(year).items()
        ]

    def _load_history(
        self, year: int, model: str, selected: tuple[Publication, ...], _data_version: int | None
    ) -> SeasonHistory:
        revisions = {publication.date: publication.revision for publication in selected}
        with self._database.read() as connection:
            documents = publications.load_documents(
                connection, DocumentKind.SUMMARY, model, revisions
            )
        summaries = map(DaySummary.model_validate_json, documents)
        team_codes = self._database.rules_provider(year).team_indexes.keys()
        return SeasonHistory([summary for summary in summaries if team_codes == set(summary.teams)])

    def _load_day_state(self, publication: Publication) -> DayState | None:
        document = self._find_archived_document(DocumentKind.SUMMARY, None, publication)
        return DayState.parse_summary(document) if document else None

    def _find_correction(self, earlier: Publication, later: Publication) -> Correction | None:
        if earlier.results_digest != later.results_digest:
            earlier_totals, later_totals = map(self.load_result_totals, (earlier, later))
            if earlier_totals != later_totals:
                late_result_count = max(later_totals.game_count - earlier_totals.game_count, 0)
                return Correction(later.computed_at, late_result_count)
        published = self.load_proven_statuses(earlier)
        if published - self.load_standing_statuses(later, published):
            return Correction(later.computed_at, 0)
        if earlier.evidence_digest != later.evidence_digest:
            return Correction(later.computed_at, 0, is_evidence_change=True)
        return None


def _select_accompanying_revision(
    revisions: Sequence[Publication], successors: Sequence[Publication]
) -> Publication | None:
    """Return the one of a date's `revisions` that was current together with another publication.

    `successors` is that publication, followed by its own date's later revisions. One correction
    revises many dates within minutes, in any order, so the cutoff is halfway through the time for
    which the publication was current. Returns None if the date was not archived by then.
    """
    if len(successors) < 2 or not revisions:
        return revisions[-1] if revisions else None
    start, end = successors[0].computed_at, successors[1].computed_at
    cutoff = start + (end - start) / 2
    original = revisions[0] if revisions[0].computed_at <= cutoff else None
    return next(
        (publication for publication in reversed(revisions) if publication.computed_at < cutoff),
        original,
    )
