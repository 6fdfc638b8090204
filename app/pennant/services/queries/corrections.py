"""Reports how a date has changed since it was first published, and what it retracts."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from pennant.clock import ONE_DAY
from pennant.errors import NoOddsError
from pennant.forecasting.clinching.retractions import (
    ProvenStatus,
    collect_proven_statuses,
    find_retractions,
)
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.reports.base import DailyReport
from pennant.services.publishing.inputs import STATUS_MODEL
from pennant.services.queries.documents import DocumentService
from pennant.services.queries.freshness import Freshness
from pennant.store.publications import Publication

_TIMESTAMP_RESOLUTION = dt.timedelta(seconds=1)


@dataclass(frozen=True, kw_only=True)
class RevisionStatus:
    """How one report relates to everything published for its date.

    Attributes:
        revision: The report's revision, or None if it was computed on request.
        is_superseded: Whether the date now gives something else by default.
        is_lagging: Whether the stored games have results that the report does not yet count.
        is_corrected: Whether a result or the evidence changed, or a status was withdrawn. For a
            superseded report, only changes after it count.
        revised_at: When the last correction was published or, if there is none, the last revision.
            None if the date has no revision, or if its correction is not yet published.
        late_result_count: How many more results the last correction counts than its predecessor.
        is_evidence_change: Whether the last correction changed only the evidence.
        retractions: The clinches and eliminations that no longer stand: for a superseded report
            its own, and otherwise those of the date's earlier revisions and of the previous date.
    """

    revision: int | None
    is_superseded: bool
    is_lagging: bool
    is_corrected: bool
    revised_at: dt.datetime | None
    late_result_count: int
    is_evidence_change: bool = False
    retractions: list[ProvenStatus]


def load_revision_status(
    documents: DocumentService, report: DailyReport, model: str
) -> RevisionStatus:
    """Return the status of `report`, which came from `documents`.

    `model` is used only if the date must be computed. Clinch statuses do not depend on it.
    """
    revisions = documents.list_revisions(report.date)
    freshness = documents.check_date_freshness(report.date)
    is_outdated = freshness is Freshness.OUTDATED
    revision = None if report.is_computed_on_request else report.revision
    is_superseded = revision is not None and (is_outdated or revision < len(revisions) - 1)
    if is_superseded:
        revisions = revisions[report.revision :]
        compared_publications = revisions[:1]
    else:
        compared_publications = [*revisions, *_list_previous_publications(documents, report.date)]
    published_statuses = frozenset[ProvenStatus]().union(
        *map(documents.load_proven_statuses, compared_publications),
        # A publication that was replaced before it froze leaves only its entries in the log.
        () if is_superseded else documents.list_logged_retractions(report.date),
    )
    if revisions and not is_outdated:
        current_statuses = documents.load_standing_statuses(revisions[-1], published_statuses)
    else:
        current_statuses = (
            _compute_proven_statuses(documents, report.date, model)
            if published_statuses
            else frozenset()
        )
    correction = None if is_outdated else documents.find_last_correction(revisions)
    revised_at = revisions[-1].computed_at if revisions[1:] and not is_outdated else None
    return RevisionStatus(
        revision=revision,
        is_superseded=is_superseded,
        is_lagging=freshness is Freshness.LAGGING,
        is_corrected=is_outdated or correction is not None,
        revised_at=correction.computed_at if correction else revised_at,
        late_result_count=correction.late_result_count if correction else 0,
        is_evidence_change=bool(correction and correction.is_evidence_change),
        retractions=find_retractions(
            published_statuses, current_statuses, documents.load_rules(report)
        ),
    )


def compute_update_time(documents: DocumentService, date: dt.date) -> dt.datetime:
    """Return when the news of the archived `date` last changed.

    That news includes the changes since the day before, so that day's revisions count too. Each
    revision of `date` advances the result, even if the clock did not advance.
    """
    update_time = reduce(
        lambda earlier, later: max(earlier + _TIMESTAMP_RESOLUTION, later),
        (publication.computed_at for publication in documents.list_revisions(date)),
    )
    baseline_revisions = documents.list_revisions(date - ONE_DAY)[1:]
    return max([update_time, *(publication.computed_at for publication in baseline_revisions)])


def _list_previous_publications(documents: DocumentService, date: dt.date) -> Sequence[Publication]:
    """Return the revisions of the day before `date`, and of the date that it replaced as latest.

    The two differ after an outage.
    """
    previous_dates = {date - ONE_DAY, documents.find_replaced_date(date)}
    return [
        publication
        for previous_date in filter(None, previous_dates)
        for publication in documents.list_revisions(previous_date)
        if publication.season == date.year
    ]


def _compute_proven_statuses(
    documents: DocumentService, date: dt.date, model: str
) -> frozenset[ProvenStatus]:
    try:
        # A custom model may fail, or have been removed.
        summary = documents.load_summary(date, model if model in BUILT_IN_MODELS else STATUS_MODEL)
        return collect_proven_statuses(summary)
    except NoOddsError:
        return frozenset()
