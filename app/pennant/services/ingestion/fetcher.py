"""The fetch steps of an update: the current season, prior seasons, rosters, starters, box scores.

The last three only refine a forecast, so a failure to fetch them is logged and never blocks one.
"""

import datetime as dt
import logging
import time
from collections import Counter
from collections.abc import Iterable, Sequence

from pennant.clock import Clock, to_baseball_day
from pennant.errors import BadInputError, PennantError
from pennant.league.games import Game
from pennant.league.rules import FIRST_SEASON
from pennant.league.season import Season
from pennant.model.ratings.registry import get_prior_years
from pennant.reconciliation.batches import BatchKind, SourceBatch
from pennant.services.ingestion.download import download_seasons
from pennant.services.ingestion.feeds import call_with_failover, fetch_season, get_active_feed
from pennant.services.ingestion.fetch_policy import (
    FETCH_INTERVAL,
    compute_fetch_date_range,
    compute_next_fetch_time,
    has_recent_result_changes,
    is_partially_stored,
)
from pennant.services.ingestion.roster_update import update_rosters
from pennant.services.ingestion.season_writer import store_feed_batch
from pennant.services.run_status import (
    format_public_error,
    read_run_status,
    record_failure,
    update_run_status,
)
from pennant.services.season_cache import SeasonCache
from pennant.sources.feed import DateRange, Feed, build_year_range
from pennant.sources.http_client import HttpClient, HttpClientError, HttpNotFoundError
from pennant.sources.mlb.feed import MlbFeed
from pennant.store.database import Database
from pennant.store.publications import list_years_published_on_time

log = logging.getLogger(__name__)

_PRIOR_SEASONS_FETCH_INTERVAL = dt.timedelta(hours=6)
_BOX_SCORE_BATCH_SIZE = 20
# Retrosheet never publishes a season before this month of the same year.
_RETROSHEET_RELEASE_MONTH = 11
_PROBABLES_LOOKAHEAD = dt.timedelta(days=2)
# A batch stops at either limit, because the feed is then more likely at fault than the games.
_MAX_INVALID_RESPONSES, _MAX_CONSECUTIVE_FAILURES = 5, 2


class GameFetcher:
    """Fetches games from the feeds and Retrosheet, and stores them.

    `feeds` is in order of preference, and may be empty.
    """

    def __init__(
        self, database: Database, clock: Clock, feeds: Sequence[Feed], retrosheet: HttpClient
    ) -> None:
        self.feeds, self.retrosheet = feeds, retrosheet
        self.seasons = SeasonCache(database)
        self.box_score_fetcher = BoxScoreFetcher(database, clock)
        self._database, self._clock = database, clock
        self._prior_seasons_attempted_at = dt.datetime.min.replace(tzinfo=dt.UTC)
        self._attempted_starter_fetches: set[tuple[str, int]] = set()

    def fetch_current_season(self, today: dt.date, *, accept_shorter: bool = False) -> None:
        """Fetch the season of `today` from the first feed that succeeds.

        The outcome is saved in the run status only if no newer season is stored. `accept_shorter`
        fetches the entire season, and drops omitted games without a grace period.
        """
        now, year = self._clock(), today.year
        if any(year < stored_year <= now.year for stored_year in self.seasons.list_years()):
            call_with_failover(
                self.feeds, lambda feed: self._fetch_and_log(feed, year, None, accept_shorter)
            )
            return

        def fetch_from_feed(feed: Feed) -> None:
            date_range = None if accept_shorter else self._choose_date_range(feed, today)
            self._fetch_and_log(feed, year, date_range, accept_shorter)

        previous_season = self._find_stored_season(year)
        with record_failure(self._database, "fetch_failure", ran_at=now):
            feed, _, failover_reason = call_with_failover(self.feeds, fetch_from_feed)
        season = self._find_stored_season(year)
        has_new_results = season and has_recent_result_changes(previous_season, season, today)
        update_run_status(
            self._database,
            fetched_at=now,
            ran_at=now,
            fetch_due=_schedule_next_fetch(season, now),
            fetch_failure=None,
            source=feed.name,
            passed_over=failover_reason,
            **({"results_changed_at": now} if has_new_results else {}),
        )

    def fetch_prior_seasons(self, today: dt.date, *, fetched_today: bool) -> None:
        """Fetch the required earlier seasons that are missing or partial, at most every six hours.

        Unless `fetched_today`, the feeds are treated as unavailable and only Retrosheet is used.
        """
        if abs(self._clock() - self._prior_seasons_attempted_at) < _PRIOR_SEASONS_FETCH_INTERVAL:
            return
        self._prior_seasons_attempted_at = self._clock()
        if not fetched_today:
            self._download_fallback_seasons(today)
            return
        # Until a year has a schedule, the previous year is displayed and needs its own prior.
        stored_years = self.seasons.list_years()
        displayed_year = today.year if today.year in stored_years else today.year - 1
        with self._database.read() as connection:
            published_years = list_years_published_on_time(connection)
        required_years = [
            year
            for year in {*published_years, *get_prior_years(displayed_year), displayed_year}
            if year < today.year
        ]
        # Complete a partial season from the feed, the only source for the status of its
        # scheduled games. For a missing season, try Retrosheet first: it has more detail.
        self._fetch_incomplete_seasons(year for year in required_years if year in stored_years)
        self._download_incomplete_seasons(required_years)
        self._fetch_incomplete_seasons(year for year in required_years if year not in stored_years)

    def fetch_starters(self, today: dt.date) -> None:
        """Fetch upcoming probable starters, and the feed's ids for prior seasons' starters."""
        if today != to_baseball_day(self._clock()) or today.year not in self.seasons.list_years():
            return
        feed = get_active_feed(self._database, self.feeds)
        if not feed.is_paginated_by_date:
            update_probable_starters(self._database, feed, self._clock)
        for season in self.seasons.get_prior_seasons(today.year):
            if (feed.name, season.year) not in self._attempted_starter_fetches:
                self._attempted_starter_fetches.add((feed.name, season.year))
                update_prior_season_starters(self._database, feed, season, self._clock)

    def fetch_rosters(self, today: dt.date) -> None:
        """In the offseason, fetch and project the rosters once a day. Only MLB's feed has them."""
        feed = get_active_feed(self._database, self.feeds)
        if isinstance(feed, MlbFeed) and today == to_baseball_day(self._clock()):
            update_rosters(self._database, self.seasons, feed.http_client, today)

    def fetch_box_scores(self, today: dt.date) -> bool:
        """Fetch one batch of box scores, and return whether any were stored."""
        season = self._find_stored_season(today.year)
        if not season or (season.last_result_date or today) > today:
            # The newest are fetched first, and an earlier date cannot use them.
            return False
        feed = get_active_feed(self._database, self.feeds)
        if fetched_count := self.box_score_fetcher.fetch_batch(
            feed, today.year, _BOX_SCORE_BATCH_SIZE
        ):
            pending_count = len(self.box_score_fetcher.list_pending_games(feed, today.year))
            log.info("Fetched box scores: %d, with %d pending", fetched_count, pending_count)
        return fetched_count > 0

    def _find_stored_season(self, year: int) -> Season | None:
        return self.seasons.get_season(year) if year in self.seasons.list_years() else None

    def _choose_date_range(self, feed: Feed, today: dt.date) -> DateRange | None:
        """Return the dates to request from `feed`, or None for all, such as after a failover."""
        run_status, season = read_run_status(self._database), self._find_stored_season(today.year)
        if (
            feed.is_paginated_by_date
            and run_status.source == feed.name
            and run_status.fetched_at
            and season
        ):
            return compute_fetch_date_range(season, today, to_baseball_day(run_status.fetched_at))
        return None

    def _fetch_and_log(
        self, feed: Feed, year: int, date_range: DateRange | None, accept_shorter: bool
    ) -> None:
        change = fetch_season(self._database, feed, year, self._clock, accept_shorter, date_range)
        log.info(
            "Fetched %d from %s: %d games, %d changed",
            year,
            feed.name,
            change.game_count,
            change.changed_count,
        )

    def _download_fallback_seasons(self, today: dt.date) -> None:
        """Download the newest finished season and its prior seasons.

        If no feed is configured and games have been imported, download only the prior seasons of
        the newest stored season.
        """
        stored_years = [year for year in self.seasons.list_years() if year <= today.year]
        newest_year = today.year - (today.month < _RETROSHEET_RELEASE_MONTH)
        if self.feeds or not stored_years:
            for year in (newest_year, newest_year - 1):
                if year > max(stored_years, default=0):
                    self._download_incomplete_seasons([year])
                    stored_years += [year] if self._find_stored_season(year) else []
        if stored_years:
            self._download_incomplete_seasons(get_prior_years(max(stored_years)))

    def _download_incomplete_seasons(self, years: Iterable[int]) -> None:
        failure = None
        try:
            incomplete_years = self._filter_incomplete_years(years)
            for change in download_seasons(
                self._database, self.retrosheet, incomplete_years, self._clock
            ):
                log.info("Downloaded %d: %d games", change.year, change.game_count)
        except PennantError as error:
            log.warning("Could not download earlier seasons from Retrosheet: %s", error)
            failure = format_public_error(error, "Retrosheet")
        update_run_status(self._database, download_failure=failure)

    def _fetch_incomplete_seasons(self, years: Iterable[int]) -> None:
        try:
            for year in reversed(self._filter_incomplete_years(years)):
                self._fetch_and_log(get_active_feed(self._database, self.feeds), year, None, False)
        except PennantError as error:
            log.warning("Could not fetch earlier seasons from the feed: %s", error)

    def _filter_incomplete_years(self, years: Iterable[int]) -> list[int]:
        """Return those of the past `years` whose season is missing or only partly stored."""
        stored_years = self.seasons.list_years()
        return [
            year
            for year in sorted(years)
            if year >= FIRST_SEASON
            and (year not in stored_years or is_partially_stored(self.seasons.get_season(year)))
        ]


def _schedule_next_fetch(season: Season | None, now: dt.datetime) -> dt.datetime:
    """Return the time of the next fetch, and log `season`'s data quality problems."""
    next_fetch_time = compute_next_fetch_time(season.games if season else (), now)
    for problem in season.data_quality.problem_messages if season else ():
        log.warning("%s", problem)
    return (
        min(next_fetch_time, now + FETCH_INTERVAL)
        if season and season.data_quality.has_feed_anomalies
        else next_fetch_time
    )


def update_probable_starters(database: Database, feed: Feed, clock: Clock) -> int:
    """Store the probable starters of today's and the next two days' games.

    Returns:
        The number of games changed.
    """
    today = to_baseball_day(clock())
    last_date = min(today + _PROBABLES_LOOKAHEAD, today.replace(month=12, day=31))
    games = _fetch_games_with_starters(feed, (today, last_date))
    unplayed_games = [
        game for game in games if today <= game.date <= last_date and not game.finished
    ]
    return _store_details(database, feed, today.year, unplayed_games, clock)


def update_prior_season_starters(
    database: Database, feed: Feed, season: Season, clock: Clock
) -> int:
    """Store `feed`'s starters for a `season` that was imported from another source.

    This links the two sources' ids for each pitcher.

    Returns:
        The number of games changed.
    """
    games = season.results
    id_sources = {
        starter.id_source
        for game in games
        for starter in (game.home_starter, *game.other_starters)
        if starter
    }
    if not id_sources or feed.id_source in id_sources:
        return 0
    feed_games = _fetch_games_with_starters(feed, build_year_range(season.year))
    finished_games = [game for game in feed_games if game.finished and game.season == season.year]
    return _store_details(database, feed, season.year, finished_games, clock)


def _fetch_games_with_starters(feed: Feed, date_range: DateRange) -> list[Game]:
    try:
        return feed.fetch_probable_starters(date_range)
    except (HttpClientError, BadInputError) as error:
        log.warning("Could not fetch starting pitchers: %s", error)
        return []


class BoxScoreFetcher:
    """Fetches each finished game's box score once, newest first, `delay_seconds` apart.

    Games with a stored batting line are skipped, so a run resumes where the previous one stopped.
    Games whose fetch has failed are retried last.
    """

    def __init__(self, database: Database, clock: Clock, delay_seconds: float = 0.25) -> None:
        self._database, self._clock, self._delay_seconds = database, clock, delay_seconds
        self._seasons = SeasonCache(database)
        self._unusable_keys: set[tuple[str, str]] = set()
        self._failure_counts: Counter[tuple[str, str]] = Counter()

    def list_pending_games(self, feed: Feed, year: int) -> list[Game]:
        """Return the finished games of `year` that have no box score, in fetch order."""
        games = reversed(self._seasons.get_season(year).games)
        pending_games = (
            game
            for game in games
            if game.finished and not game.home_batting and feed.get_game_key(game)
        )
        return sorted(
            (game for game in pending_games if (feed.name, game.id) not in self._unusable_keys),
            key=lambda game: self._failure_counts[feed.name, game.id],
        )

    def fetch_batch(self, feed: Feed, year: int, limit: int = 40) -> int:
        """Fetch and store up to `limit` box scores, and return the number of games changed.

        The batch ends early after too many invalid responses or consecutive failures.
        """
        fetched_games: list[Game] = []
        invalid_count = consecutive_failures = 0
        for game in self.list_pending_games(feed, year)[:limit]:
            try:
                fetched_games.append(feed.fetch_box_score(game))
                consecutive_failures = 0
            except (HttpNotFoundError, BadInputError) as error:
                log.warning("Skipping a missing or invalid box score: %s", error)
                self._unusable_keys.add((feed.name, game.id))
                invalid_count += 1
            except HttpClientError as error:
                log.warning("Could not fetch a box score; it will be retried: %s", error)
                self._failure_counts[feed.name, game.id] += 1
                consecutive_failures += 1
            if (
                invalid_count == _MAX_INVALID_RESPONSES
                or consecutive_failures == _MAX_CONSECUTIVE_FAILURES
            ):
                break
            time.sleep(self._delay_seconds)
        return _store_details(self._database, feed, year, fetched_games, self._clock)


def _store_details(
    database: Database, feed: Feed, year: int, games: Sequence[Game], clock: Clock
) -> int:
    batch = SourceBatch(
        kind=BatchKind.DETAILS, source=feed.name, received_at=clock(), games=(*games,)
    )
    return store_feed_batch(database, year, batch).changed_count if games else 0
