"""An update: fetch the games, publish the latest date, then backfill the archive.

`pennant update` runs these steps once, through `Updater.run_update`. The scheduler interleaves
them.
"""

import datetime as dt
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from pennant.clock import Clock, get_day_end, to_baseball_day
from pennant.errors import PennantError
from pennant.services.ingestion.feeds import open_feeds
from pennant.services.ingestion.fetch_policy import choose_publication_date, has_overdue_day
from pennant.services.ingestion.fetcher import GameFetcher
from pennant.services.publishing.pending_dates import iter_pending_dates, iter_pending_model_dates
from pennant.services.publishing.publisher import (
    delete_future_publications,
    freeze_publications,
    publish_day,
    read_latest_publication,
)
from pennant.services.queries.archive_reader import ArchiveReader
from pennant.services.run_status import (
    clear_removed_model_failures,
    read_run_status,
    record_failure,
    record_heartbeat,
    update_run_status,
)
from pennant.services.scheduling.notifier import build_subscription
from pennant.services.season_cache import get_league_date, has_remote_source
from pennant.settings import Settings
from pennant.sources.http_client import HttpClient
from pennant.store.database import Database, DatabaseError

log = logging.getLogger(__name__)

# How often a custom model is retried on a past date. On the latest, it is retried in every run.
MODEL_RETRY_INTERVAL = dt.timedelta(days=1)


class FetchOutcome(NamedTuple):
    """The outcome of `Updater.fetch_games`.

    Attributes:
        fetched_today: Whether this fetch, or an earlier one on the same date, succeeded.
        can_fetch_box_scores: Whether a feed responded and games are stored.
        error: The error if the fetch failed. The update continues with the stored games.
    """

    fetched_today: bool
    can_fetch_box_scores: bool
    error: PennantError | None


class Updater:
    """Fetches games with `fetcher`, and publishes forecasts from the stored games."""

    def __init__(
        self, settings: Settings, database: Database, clock: Clock, fetcher: GameFetcher
    ) -> None:
        self.settings, self.database, self.clock = settings, database, clock
        self.fetcher, self.seasons = fetcher, fetcher.seasons
        self._started_at = clock().replace(microsecond=0)
        self._subscription = build_subscription(settings, database, clock())

    def run_update(self, date: dt.date | None = None, *, accept_shorter: bool = False) -> dt.date:
        """Run a complete update, and return the date published.

        Args:
            date: The date to treat as today. Only a run without it fetches every pending box score
                and backfills the dates since the archive began.
            accept_shorter: Whether to drop games that the feed omits without a grace period.

        Raises:
            PennantError: No games are stored, or the fetch failed. In the second case the stored
                games are published first.
        """
        today = date or self.get_today()
        outcome = self.fetch_games(today, accept_shorter=accept_shorter)
        while outcome.can_fetch_box_scores and self.fetcher.fetch_box_scores(today):
            if date:
                break
        published_date = self.publish_and_freeze(today, fetched_today=outcome.fetched_today)
        if published_date and not date:
            first_archived_date = ArchiveReader(self.database).list_seasons()[0].first
            for pending_date in self.iter_pending_dates(published_date):
                if pending_date >= first_archived_date:
                    self.publish_date(pending_date)
        record_heartbeat(self.database, None)  # Clear the heartbeat of any stopped scheduler.
        if outcome.error:
            raise outcome.error
        return published_date or self.seasons.get_default_date(today)

    def iter_pending_dates(self, latest_date: dt.date) -> Iterator[dt.date]:
        """Yield the other dates to publish or verify, then those that lack a custom model."""
        yield from iter_pending_dates(self.database, self.seasons, latest_date)
        # A restart may have loaded a fixed model.
        retry_before = max(self._started_at, self.clock() - MODEL_RETRY_INTERVAL)
        yield from iter_pending_model_dates(self.database, self.seasons, latest_date, retry_before)

    def get_today(self) -> dt.date:
        """Return the league's current date."""
        return get_league_date(self.seasons, self.clock())

    def was_fetched_on(self, date: dt.date) -> bool:
        """Return whether the last successful fetch was on the baseball day `date`."""
        fetched_at = read_run_status(self.database).fetched_at
        return fetched_at is not None and to_baseball_day(fetched_at) == date

    def fetch_games(self, today: dt.date, *, accept_shorter: bool = False) -> FetchOutcome:
        """Fetch the scores, prior seasons and rosters, publish them, then fetch the starters.

        If `accept_shorter`, games that the feed omits are dropped without a grace period.
        """
        fetched_today, error = self.was_fetched_on(today), None
        has_remote_sources = has_remote_source(self.database.rules_provider, self.clock())
        is_feed_enabled = has_remote_sources and bool(self.fetcher.feeds)
        if is_feed_enabled:
            error = self._fetch_scores(today, accept_shorter)
            fetched_today |= error is None
        else:
            self._record_run_without_fetch()
        if has_remote_sources:
            self.fetcher.fetch_prior_seasons(today, fetched_today=is_feed_enabled and fetched_today)
        has_fetched_games = is_feed_enabled and not error and self._has_games(today)
        if has_fetched_games:
            self.fetcher.fetch_rosters(today)
            self._publish_latest(today, fetched_today=True)
            if not self._is_frozen(today):  # Otherwise only tomorrow's publication can use them.
                self.fetcher.fetch_starters(today)
        return FetchOutcome(fetched_today, has_fetched_games, error)

    def publish_and_freeze(self, today: dt.date, *, fetched_today: bool) -> dt.date | None:
        """Publish the latest date from the stored games, and freeze it if its games have ended.

        Unless `fetched_today`, the date does not advance beyond the last stored result.

        Returns:
            The date published, or None if no games are stored.
        """
        if not self._has_games(today):
            return None
        date = self._publish_latest(today, fetched_today=fetched_today)
        self._freeze_if_complete(date)
        return date

    def publish_date(self, date: dt.date, *, is_latest: bool = False) -> None:
        """Publish `date`. If `is_latest`, use the full simulation count and add win targets.

        A frozen date is revised only to correct it. The exception is a past date that is still the
        latest, as in the offseason: it stays on the front page, so any new input revises it.
        """
        simulations = self.settings.simulations if is_latest else self.settings.backfill_simulations
        with record_failure(self.database, "publish_failure"):
            inputs = self.seasons.build_publication_inputs(date, self.settings.default_model)
            publication = publish_day(
                self.database,
                inputs,
                simulations,
                self.clock(),
                is_latest=is_latest,
                corrections_only=not is_latest or date == self.get_today(),
                subscription=self._subscription,
            )
        if publication:
            suffix = " (recomputed)" if publication.is_recomputed else ""
            log.info("Published %s, revision %d%s", date, publication.revision, suffix)

    def _fetch_scores(self, today: dt.date, accept_shorter: bool) -> PennantError | None:
        """Fetch the season of `today`, and return the error if that fails."""
        try:
            self.fetcher.fetch_current_season(today, accept_shorter=accept_shorter)
        except DatabaseError:
            raise
        except PennantError as error:
            return error
        return None

    def _record_run_without_fetch(self) -> None:
        """Record a run that had no feed to fetch. The next is due when the baseball day ends."""
        now = self.clock()
        update_run_status(
            self.database,
            ran_at=now,
            fetch_due=get_day_end(to_baseball_day(now)),
            fetch_failure=None,
            source=None,
            passed_over=None,
            results_changed_at=None,
        )

    def _is_frozen(self, date: dt.date) -> bool:
        publication = read_latest_publication(self.database, date)
        return publication is not None and publication.is_frozen

    def _has_games(self, today: dt.date) -> bool:
        return any(year <= today.year for year in self.seasons.list_years())

    def _publish_latest(self, today: dt.date, *, fetched_today: bool) -> dt.date:
        """Publish the newest date that the stored games support, and return that date."""
        with record_failure(self.database, "publish_failure"):
            season = self.seasons.get_current_season(today)
            is_lagging = today == self.get_today() and has_overdue_day(season, today)
            date = choose_publication_date(
                season, today, is_up_to_date=fetched_today and not is_lagging
            )
            if today == self.get_today():
                delete_future_publications(self.database, self.seasons, today)
            latest_publication = read_latest_publication(self.database)
            if latest_publication and date < latest_publication.date <= today:
                date = latest_publication.date
            self.publish_date(date, is_latest=True)
        if read_run_status(self.database).publish_failure:
            update_run_status(self.database, publish_failure=None)
        clear_removed_model_failures(self.database)
        return date

    def _freeze_if_complete(self, date: dt.date) -> None:
        """Freeze `date` if its games have ended and its publication includes all their results."""
        inputs = self.seasons.build_publication_inputs(date)
        latest_publication = read_latest_publication(self.database)
        if inputs.season.rules.calendar.follows_results:
            return  # In such a league, a date ends only when a later result is imported.
        if (
            latest_publication
            and latest_publication.digest == inputs.digest
            and inputs.season.is_day_complete(date)
        ):
            freeze_publications(self.database, date)


@contextmanager
def open_updater(
    settings: Settings,
    database: Database,
    clock: Clock,
    client_factory: Callable[..., HttpClient] = HttpClient,
) -> Iterator[Updater]:
    """Yield an updater with HTTP clients for the configured feeds and Retrosheet."""
    with (
        open_feeds(settings, database.rules_provider, client_factory) as feeds,
        client_factory(settings.retrosheet_url, contact_url=settings.public_url) as retrosheet,
    ):
        yield Updater(settings, database, clock, GameFetcher(database, clock, feeds, retrosheet))
