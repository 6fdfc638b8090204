"""The timing of updates: when and which dates to fetch, what is overdue, and what to publish.

These functions do no I/O.
"""

import datetime as dt
from collections.abc import Iterable
from functools import lru_cache

from pennant.clock import EASTERN, ONE_DAY, get_day_end, to_baseball_day
from pennant.league.games import PENDING_STATUSES, Game, GameSource, Status, group_by
from pennant.league.scoreboard import SCOREBOARD_STALE_AFTER, Scoreboard
from pennant.league.season import Season
from pennant.league.snapshot import Snapshot
from pennant.reports.forecast import Phase
from pennant.sources.feed import DateRange, build_year_range
from pennant.store.run_status import RunStatus
lazy from pennant.forecasting.forecaster import Forecaster

FETCH_INTERVAL = dt.timedelta(minutes=15)

# After a day's last result, fetches continue in case it is corrected. Their interval doubles from
# the minimum up to `FETCH_INTERVAL`, and is the maximum once the correction period has passed.
_MIN_FOLLOW_UP_INTERVAL, _MAX_FOLLOW_UP_INTERVAL = dt.timedelta(minutes=2), dt.timedelta(hours=1)
_CORRECTION_PERIOD = dt.timedelta(hours=2)
_MIN_RETRY_DELAY = dt.timedelta(seconds=15)
_MAX_RETRY_DOUBLINGS = 6  # The delay then exceeds `FETCH_INTERVAL`.

_DEFAULT_START_TIME = dt.time(12)
# The feed lists no teams for a round until the previous round has ended.
_MAX_GAP_BETWEEN_ROUNDS = dt.timedelta(days=7)


def compute_next_fetch_time(games: tuple[Game, ...], now: dt.datetime) -> dt.datetime:
    """Return the time of the next fetch.

    That is the next start among today's `games`, but at least `FETCH_INTERVAL` after `now`, and no
    later than the end of the baseball day.
    """
    today = to_baseball_day(now)
    start_times = [
        start_time for game in games if (start_time := _get_start_time(game, today, now))
    ]
    return min(
        get_day_end(today), max(min(start_times, default=get_day_end(today)), now + FETCH_INTERVAL)
    )


def has_active_games(games: Iterable[Game], now: dt.datetime) -> bool:
    """Return whether any of `games` is in progress, or was due to start today by `now`."""
    today = to_baseball_day(now)
    return any(
        start_time <= now for game in games if (start_time := _get_start_time(game, today, now))
    )


def should_fetch_early(scoreboard: Scoreboard, ran_at: dt.datetime, now: dt.datetime) -> bool:
    """Return whether a game ended, or `scoreboard` became stale, between `ran_at` and `now`.

    In the first case a fetch adds the result to the forecast immediately. In the second it fails
    over to the other feed.
    """
    stale_at = (
        scoreboard.as_of + SCOREBOARD_STALE_AFTER if scoreboard.has_games_in_progress else None
    )
    return any(
        ran_at < event_time <= now
        for event_time in (scoreboard.last_result_at, stale_at)
        if event_time
    )


def should_retry_fetch(
    scoreboard: Scoreboard, run_status: RunStatus, retry_count: int, now: dt.datetime
) -> bool:
    """Return whether to retry a failed fetch before `FETCH_INTERVAL` has passed.

    That is when live scores have succeeded since the failure. Polling stops after a day's last
    game, so it is also when that game's result has not been fetched. The delay doubles with
    `retry_count`, the number of such retries that have failed.
    """
    ran_at, fetched_at = run_status.ran_at, run_status.fetched_at
    if not (run_status.fetch_failure and ran_at and fetched_at):
        return False
    lacks_last_result = (
        not scoreboard.has_games_in_progress
        and fetched_at < (scoreboard.last_result_at or fetched_at) <= now
    )
    delay = _MIN_RETRY_DELAY * 2 ** min(retry_count, _MAX_RETRY_DOUBLINGS)
    return (ran_at < scoreboard.as_of <= now or lacks_last_result) and now >= ran_at + delay


def compute_next_run_time(run_status: RunStatus) -> dt.datetime | None:
    """Return when the next run is due: `FETCH_INTERVAL` after a failure, None before any run."""
    ran_at, fetch_due = run_status.ran_at, run_status.fetch_due
    if not ran_at:
        return fetch_due
    if run_status.fetch_failure or run_status.publish_failure or not fetch_due:
        return ran_at + FETCH_INTERVAL
    changed_at = run_status.results_changed_at
    if not changed_at or fetch_due <= ran_at + FETCH_INTERVAL:  # as during games
        return fetch_due
    return min(fetch_due, _compute_follow_up_time(changed_at, ran_at) or fetch_due)


def _compute_follow_up_time(changed_at: dt.datetime, ran_at: dt.datetime) -> dt.datetime | None:
    """Return the first time after `ran_at` to look for corrections to results from `changed_at`.

    It is None once both `_CORRECTION_PERIOD` and the baseball day of `changed_at` have ended.
    """
    elapsed_time = ran_at - changed_at
    if dt.timedelta() <= elapsed_time < _CORRECTION_PERIOD:
        return ran_at + min(max(elapsed_time, _MIN_FOLLOW_UP_INTERVAL), FETCH_INTERVAL)
    is_same_day = to_baseball_day(changed_at) == to_baseball_day(ran_at)
    return ran_at + _MAX_FOLLOW_UP_INTERVAL if is_same_day else None


def has_recent_result_changes(before: Season | None, after: Season, today: dt.date) -> bool:
    """Return whether a fetch changed a result while the season was being played.

    Args:
        before: The season before the fetch, or None if it was not stored.
        after: The season after the fetch.
        today: The baseball day of the fetch.
    """
    if (after.last_result_date or dt.date.min) < today - ONE_DAY:
        return False
    return before is None or _extract_scores(before) != _extract_scores(after)


def _extract_scores(season: Season) -> dict[str, tuple[object, ...]]:
    return {game.id: (game.winner, game.away_score, game.home_score) for game in season.results}


def _get_start_time(game: Game, today: dt.date, now: dt.datetime) -> dt.datetime | None:
    """Return when `game` starts or resumes, or None if it is not played `today`."""
    if game.status is Status.LIVE and game.season == today.year:
        return now
    if game.status is Status.SCHEDULED and game.date == today:
        return game.start or dt.datetime.combine(today, _DEFAULT_START_TIME, EASTERN)
    if game.status is Status.SUSPENDED and game.start and to_baseball_day(game.start) == today:
        return game.start
    return None


def compute_fetch_date_range(
    season: Season, today: dt.date, last_fetched_on: dt.date
) -> DateRange | None:
    """Return the range of dates to fetch, or None for all.

    Any result may be corrected, so unless `last_fetched_on` is `today`, all dates are fetched. A
    day's later fetches cover yesterday to tomorrow, and any game of `season` that is overdue or
    that a faulty response left unconfirmed.
    """
    if last_fetched_on != today:
        return None
    data_quality = season.data_quality
    suspect_ids = set(data_quality.unconfirmed_game_ids if data_quality.has_feed_anomalies else ())
    dates = [today - ONE_DAY, today + ONE_DAY]
    dates += (
        game.date
        for game in season.games
        if game.id in suspect_ids or (game.status in PENDING_STATUSES and game.date < today)
    )
    year_start, year_end = build_year_range(today.year)
    return max(min(dates), year_start), min(max(dates), year_end)


def is_partially_stored(season: Season) -> bool:
    """Return whether a past `season` is only partly stored.

    A missing postseason counts only if the season came from a feed, because files may omit it.
    """
    last_result_date = season.regular_season_end and season.last_result_date
    if not last_result_date or not season.is_schedule_complete:
        return True
    is_from_feed = any(game.source is GameSource.FEED for game in season.games)
    return is_from_feed and not is_season_over(season, last_result_date)


def is_season_over(season: Season, date: dt.date) -> bool:
    """Return whether every title of `season` is decided by the end of `date`."""
    return Forecaster(season, date).phase is Phase.COMPLETE


def has_overdue_day(season: Season, today: dt.date) -> bool:
    """Return whether a date between the last result and `today` still has scheduled games.

    If so, the feed is stale or the clock is fast.
    """
    last_result_date = season.last_result_date or season.preseason_date
    return any(
        game.status is Status.SCHEDULED and last_result_date < game.date < today
        for game in season.games
    )


def count_overdue_games(season: Season, today: dt.date) -> int:
    """Count the games due before `today` that have no result and are not postponed or canceled."""
    snapshot = season.build_snapshot(today)
    pending_games = (*snapshot.remaining, *snapshot.upcoming_series_games)
    return sum(
        game.status in PENDING_STATUSES and _get_due_date(game) < today for game in pending_games
    )


def is_awaiting_results(season: Season, snapshot: Snapshot) -> bool:
    """Return whether a game of `season` that is due on `snapshot.date` has yet to end.

    A game does not count if it has been called off, or if the season ended without it.
    """
    if season.rules.calendar.follows_results:
        return False  # Such a league has no clock by which a result could be late.
    due_games = _group_unfinished_games(season).get(snapshot.date, [])
    required_ids = {game.id for game in snapshot.upcoming_series_games}
    return any(
        season.regular_season_end is None
        if season.rules.is_on_schedule(game)
        else game.id in required_ids or bool(snapshot.remaining)
        for game in due_games
    )


@lru_cache(1)
def _group_unfinished_games(season: Season) -> dict[dt.date, list[Game]]:
    """Return the games that are scheduled, in progress or set to resume, by due date."""
    unfinished_games = (
        game
        for game in season.games
        if game.status in PENDING_STATUSES
        or (game.status is Status.SUSPENDED and _get_due_date(game) > game.date)
    )
    return group_by(unfinished_games, _get_due_date)


def _get_due_date(game: Game) -> dt.date:
    """Return the date on which `game` is due. A resumed game keeps `date` but has a new `start`."""
    return max(game.date, to_baseball_day(game.start)) if game.start else game.date


def choose_publication_date(season: Season, today: dt.date, *, is_up_to_date: bool) -> dt.date:
    """Return the date of the latest publication, which is `today` during the season.

    Unless `is_up_to_date`, the date is no later than the last result. A later date would be
    archived permanently as one with no games.
    """
    last_result_date = season.last_result_date
    if last_result_date is None:
        return (
            season.get_current_date(today) if is_up_to_date else min(today, season.preseason_date)
        )
    if not is_up_to_date or today <= last_result_date or is_season_over(season, last_result_date):
        return min(today, last_result_date)
    return (
        today
        if today - last_result_date <= _MAX_GAP_BETWEEN_ROUNDS
        else season.get_current_date(today)
    )
