"""Lists the events of a day or of a season.

Events are derived from each day's newest revision, so a correction reaches them. The log adds what
the archive cannot show: the order within a day, and claims that were retracted or are held back.
"""

import datetime as dt
from collections import Counter
from collections.abc import Iterator, Mapping
from copy import replace
from itertools import pairwise
from typing import NamedTuple

from pennant.errors import NoOddsError, NotFoundError
from pennant.forecasting.clinching.new_statuses import DayState
from pennant.forecasting.clinching.retractions import ProvenStatus
from pennant.presentation.events import build_day_events
from pennant.reports.events import Event, EventKind
from pennant.reports.forecast import Forecast
from pennant.services.queries.documents import DocumentService
from pennant.store.database import Database
from pennant.store.events import list_logged_events, load_announced_statuses
from pennant.store.publications import Publication
from pennant.text import quote_untrusted


class _Entry(NamedTuple):
    """An event's sort key and id. `event` is None for a change in odds that was corrected away."""

    position: tuple[dt.date, float]
    id: str
    event: Event | None


class EventService:
    """Lists events, from the documents in `documents` and the log in `database`."""

    def __init__(self, database: Database, documents: DocumentService) -> None:
        self._database, self._documents = database, documents

    def list_day_events(self, forecast: Forecast, day_before: Forecast | None) -> list[Event]:
        """Return the events of `forecast`'s day but retractions, most important first.

        `day_before` is the previous day's forecast. There are no events if it is None.
        """
        if day_before is None:
            return []
        previous = DayState.from_forecast(day_before)
        publication = self._documents.find_latest_publication(day_before.date)
        if publication and publication.has_games_in_doubt:
            previous = _restore_held_back(previous, self._load_announced(forecast.season))
        rules = self._documents.load_rules(forecast)
        return build_day_events(previous, DayState.from_forecast(forecast), rules)

    def list_events(
        self, through: dt.date | None, model: str, since_id: str | None = None
    ) -> list[Event]:
        """Return a season's events, oldest first.

        Args:
            through: The last date to include, or None for all of the latest season.
            model: The model whose changes in odds are reported.
            since_id: If given, only the events after this one. It may be of an earlier season.

        Raises:
            NotFoundError: No event has the id `since_id`.
        """
        last_date = self._documents.resolve_date(through)
        first_year = next(
            (year for year in self._documents.list_years() if f"{since_id}".startswith(f"{year}-")),
            last_date.year,
        )
        # Later days may have to be computed, and matter only for finding `since_id`.
        horizon = None if since_id else through
        entries = [
            entry
            for year in sorted({first_year, last_date.year})
            for entry in sorted(
                self._iter_entries(year, model, horizon), key=lambda entry: entry.position
            )
        ]
        event_ids = [entry.id for entry in entries]
        if since_id and since_id not in event_ids:
            raise NotFoundError(
                f"`since` is {quote_untrusted(since_id)}, but no event has that id. Leave it out "
                "to list the whole season."
            )
        return [
            entry.event
            for entry in entries[event_ids.index(since_id) + 1 if since_id else 0 :]
            if entry.event and entry.event.date <= (through or dt.date.max)
        ]

    def _iter_entries(self, year: int, model: str, horizon: dt.date | None) -> Iterator[_Entry]:
        """Yield the logged events of `year`, updated from the archive, and then the others.

        Events after `horizon` may be omitted.
        """
        with self._database.read() as connection:
            logged_events = list_logged_events(connection, year)
        # A correction may have moved a logged event to a later day.
        derived_events = self._iter_derived(year, model, None if logged_events else horizon)
        derived = {event.id: event for event in reversed([*derived_events])}
        occurrence_counts = Counter(logged.base_id for logged in logged_events)
        latest_date = dt.date.min
        for sequence, base_id, status, is_history, event in logged_events:
            latest_date = max(latest_date, event.date)
            current = derived.pop(base_id, None)
            if status and not (current and occurrence_counts[base_id] == 1):
                current = event
            if current and is_history and current.date != event.date:
                yield _Entry((current.date, 0), event.id, current)
            else:
                yield _Entry((latest_date, sequence), event.id, current)
        for event in reversed(derived.values()):
            is_last_of_day = event.kind is EventKind.ODDS_CHANGED
            yield _Entry((event.date, float("inf") if is_last_of_day else 0), event.id, event)

    def _iter_derived(self, year: int, model: str, through: dt.date | None) -> Iterator[Event]:
        """Yield the events between each two days of `year`. Odds changes wait for the day's end."""
        documents, rules = self._documents, self._database.rules_provider(year)
        publications: dict[dt.date, Publication] = {
            date: revisions[-1]
            for date, revisions in documents.group_revisions_by_date(year).items()
        }
        try:
            history = documents.load_history(year, model, through)
        except NoOddsError:
            return  # The log may still have claims, and their retractions.
        announced = self._load_announced(year)
        for previous, current in pairwise(map(DayState.from_summary, history.days)):
            if previous.date in publications and publications[previous.date].has_games_in_doubt:
                previous = _restore_held_back(previous, announced)
            is_open = (
                current.date in publications and publications[current.date].is_awaiting_results
            )
            for event in build_day_events(previous, current, rules):
                if not (is_open and event.kind is EventKind.ODDS_CHANGED):
                    yield event

    def _load_announced(self, year: int) -> dict[ProvenStatus, dt.date]:
        with self._database.read() as connection:
            return load_announced_statuses(connection, year)


def _restore_held_back(day_state: DayState, announced: Mapping[ProvenStatus, dt.date]) -> DayState:
    """Return `day_state` with the statuses `announced` by its date, so that none is news twice."""
    earlier = {proven for proven, date in announced.items() if date <= day_state.date}
    return replace(day_state, statuses=day_state.statuses | earlier)
