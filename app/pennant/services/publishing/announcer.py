"""Logs the events of a new publication, and queues their notifications, in its transaction."""

import datetime as dt
from collections.abc import Mapping, Sequence, Set
from copy import replace
from dataclasses import dataclass

import sqlalchemy as sa

from pennant.clock import ONE_DAY
from pennant.forecasting.clinching.new_statuses import DayState
from pennant.forecasting.clinching.retractions import find_retractions
from pennant.league.season import Season
from pennant.league.stages import ClinchStatus
from pennant.presentation.events import (
    build_day_events,
    build_retraction_event,
    build_status_events,
)
from pennant.reports.events import Event, EventKind
from pennant.services.publishing.inputs import PublicationInputs
from pennant.store import publications
from pennant.store.deliveries import enqueue_deliveries, list_claim_receivers
from pennant.store.events import append_event, load_announced_statuses, save_announced_statuses
from pennant.store.publications import DocumentKind, Publication, StoredDocument, WithheldContent
from pennant.store.serialization import decompress

# Events are history, and are not sent, if their date or any newly counted result is older.
MAX_NEWS_AGE = dt.timedelta(days=3)


@dataclass(frozen=True)
class Subscription:
    """Which events are sent, and to whom.

    Attributes:
        model: The model whose large changes in odds are sent.
        receiver_ids: The id of each receiver. It may be empty.
        team_codes: The teams whose events are sent. Empty means all.
    """

    model: str
    receiver_ids: Sequence[str] = ()
    team_codes: Set[str] = frozenset()


class Announcer:
    """Logs the events of `publication`, which is about to be saved through `connection`.

    Args:
        connection: A connection in the publication's write transaction.
        publication: The new publication.
        inputs: What it was computed from.
        subscription: None for a backfill or a recomputation, whose events are history.
    """

    def __init__(
        self,
        connection: sa.Connection,
        publication: Publication,
        inputs: PublicationInputs,
        subscription: Subscription | None,
    ) -> None:
        self._connection, self._publication, self._inputs = connection, publication, inputs
        self._rules, date = inputs.season.rules, publication.date
        self._previous = previous = publications.load_last_publication_of_season(
            connection, publication.season
        )
        result_dates = _list_new_result_dates(inputs.season, previous, date) or [date]
        # A run in the morning reports the previous day's results.
        self._claim_date = result_dates[-1]
        is_continuous = (
            previous is not None
            and previous.withheld_content != WithheldContent.ODDS
            # Such a league has no clock by which a result could be old.
            and (self._rules.calendar.follows_results or date - result_dates[0] <= MAX_NEWS_AGE)
        )
        self._subscription = subscription if is_continuous else None

    def log_events(self, documents: Sequence[StoredDocument]) -> None:
        """Log what is new in the publication's `documents`."""
        publication = self._publication
        is_latest = not self._previous or self._previous.date <= publication.date
        if publication.is_recomputed and not is_latest:
            return
        day_states = {
            document.model: DayState.parse_summary(decompress(document.body))
            for document in documents
            if document.kind is DocumentKind.SUMMARY
        }
        if is_latest:  # An earlier date's statuses say nothing about what stands now.
            self._log_status_changes(next(iter(day_states.values()), None))
        if not publication.is_awaiting_results:
            self._log_odds_changes(day_states)

    def _log_status_changes(self, day_state: DayState | None) -> None:
        connection, rules = self._connection, self._rules
        season, date = self._publication.season, self._publication.date
        announced = set(load_announced_statuses(connection, season))
        # A release without an event log may have published the previous day.
        if not announced and (previous_state := self._load_day_state(self._previous, None)):
            announced = set(previous_state.statuses)
            save_announced_statuses(connection, season, announced, previous_state.date)
        current = day_state.statuses if day_state else frozenset()
        if day_state and self._publication.has_games_in_doubt:
            current |= day_state.select_held_back(announced)
        for retraction in find_retractions(announced, current, rules):
            event = build_retraction_event(retraction, date, rules)
            # Whoever got the claim gets its retraction too, even from a backfill.
            claim_receiver_ids = list_claim_receivers(connection, season, retraction)
            self._log_event(
                event, retraction.status, self._list_receivers(event) + claim_receiver_ids
            )
        for event in build_status_events(current - announced, self._claim_date, rules):
            is_elimination = event.kind is EventKind.ELIMINATED
            status = ClinchStatus.ELIMINATED if is_elimination else ClinchStatus.CLINCHED
            self._log_event(event, status, self._list_receivers(event))
        save_announced_statuses(connection, season, current, date)

    def _log_odds_changes(self, day_states: Mapping[str, DayState]) -> None:
        """Log each model's large changes, so that `since` orders them before a later retraction.

        Only the subscription's model is sent, and only if the day is published on time.
        """
        publication, subscription = self._publication, self._subscription
        day_before = publications.load_latest_publication(
            self._connection, publication.date - ONE_DAY
        )
        if not day_before or day_before.is_awaiting_results:
            return
        sent_model = subscription.model if subscription else None
        # Models share an event's id, and only the first to log it can send it.
        for model in sorted(day_states, key=lambda model: model != sent_model):
            if not (previous_state := self._load_day_state(day_before, model)):
                continue
            for event in build_day_events(previous_state, day_states[model], self._rules):
                if event.kind is EventKind.ODDS_CHANGED:
                    is_sent = model == sent_model and self._is_change_news(day_before)
                    self._log_event(event, None, self._list_receivers(event) if is_sent else [])

    def _is_change_news(self, day_before: Publication) -> bool:
        """Return False if a change since `day_before` may be due to a correction."""
        return not (
            self._publication.is_recomputed
            or replace(self._inputs, date=day_before.date).should_replace(day_before)
        )

    def _list_receivers(self, event: Event) -> list[str]:
        """Return the ids of the receivers that subscribe to `event`."""
        subscription = self._subscription
        if subscription and event.team in (subscription.team_codes or [event.team]):
            return [*subscription.receiver_ids]
        return []

    def _log_event(
        self, event: Event, status: ClinchStatus | None, receiver_ids: Sequence[str]
    ) -> None:
        connection, publication = self._connection, self._publication
        is_history = self._subscription is None and event.kind is not EventKind.RETRACTED
        sequence = append_event(
            connection, publication.season, event, status, is_history=is_history
        )
        if sequence:
            enqueue_deliveries(connection, sequence, set(receiver_ids), publication.computed_at)

    def _load_day_state(
        self, publication: Publication | None, model: str | None
    ) -> DayState | None:
        if publication is None:
            return None
        summary_json = publications.load_document(
            self._connection, DocumentKind.SUMMARY, model, publication.date, publication.revision
        )
        return DayState.parse_summary(summary_json) if summary_json else None


def _list_new_result_dates(
    season: Season, previous: Publication | None, last_date: dt.date
) -> list[dt.date]:
    """Return the dates through `last_date` with results that `previous` may lack, in order."""
    first_date = dt.date.min
    if previous:
        first_date = previous.date if previous.is_awaiting_results else previous.date + ONE_DAY
    dates = {game.last_day for game in season.results}
    return sorted(date for date in dates if first_date <= date <= last_date)
