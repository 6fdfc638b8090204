"""Reports whether the forecasts are up to date and, if not, why."""

import datetime as dt
from functools import lru_cache

from pennant.clock import to_baseball_day
from pennant.forecasting.postseason.format_check import check_format
from pennant.forecasting.postseason.format_notes import format_mismatch_reason
from pennant.reports.health import IMPORTS_SOURCE, Health, ModelFailure
from pennant.services.ingestion.fetch_policy import compute_next_run_time, count_overdue_games
from pennant.services.run_status import HEARTBEAT_INTERVAL
from pennant.services.season_cache import SeasonCache, has_remote_source
from pennant.settings import Settings
from pennant.store.database import Database
from pennant.store.deliveries import count_delayed_deliveries
from pennant.store.model_runs import list_last_failures
from pennant.store.publications import load_latest_publication
from pennant.store.run_status import RunStatus, load_run_status
from pennant.store.seasons import load_latest_data_quality, load_season_versions
from pennant.text import pluralize


def check_health(database: Database, settings: Settings, now: dt.datetime) -> Health:
    """Return the status reported by `pennant status` and the API, as of `now`."""
    grace_period = dt.timedelta(minutes=settings.grace_minutes)
    with database.read() as connection:
        run_status = load_run_status(connection)
        latest_publication = load_latest_publication(connection)
        data_quality = load_latest_data_quality(connection, now.year)
        versions = load_season_versions(connection)
        receiver_ids = [*settings.receiver_urls]
        delayed_count = count_delayed_deliveries(connection, receiver_ids) if receiver_ids else 0
    model_failures = list_model_failures(database)
    is_feed_enabled = settings.has_feed and has_remote_source(database.rules_provider, now)
    is_late = (
        is_feed_enabled
        and run_status.fetch_due is not None
        and now > run_status.fetch_due + grace_period
    )
    overdue_count = _count_overdue_games_cached(
        database, tuple(versions.items()), to_baseball_day(now - grace_period)
    )
    reasons = _list_fetch_problems(run_status, is_late) if is_feed_enabled else []
    if overdue_count:
        reasons.append(
            f"No result is in for {pluralize(overdue_count, 'game')} whose day has passed."
        )
    if run_status.publish_failure:
        reasons.append(f"The last forecast failed: {run_status.publish_failure}")
    # Pairings need the simulator, which may not be compiled yet. The publisher has checked them, so
    # they can be at fault only if it withheld something.
    include_pairings = bool(latest_publication and latest_publication.withheld_content)
    reasons += _list_format_problems_cached(
        database, tuple(versions.items()), now.year, include_pairings
    )
    reasons = [] if database.is_demo else [*reasons, *data_quality.problem_messages]
    reasons += [
        failure.message
        for failure in model_failures
        if latest_publication and failure.date == latest_publication.date
    ]
    if (
        run_status.scheduler_at
        and now > run_status.scheduler_at + 2 * HEARTBEAT_INTERVAL + grace_period
    ):
        last_heartbeat = f"{run_status.scheduler_at:%Y-%m-%d %H:%M} UTC"
        reasons.append(f"The scheduler has made no progress since {last_heartbeat}.")
    if latest_publication is None:
        reasons.append("No forecast has been published yet.")
    return Health(
        ok=not reasons,
        reasons=reasons,
        stale=is_late or bool(overdue_count),
        overdue_games=overdue_count,
        source=run_status.source if is_feed_enabled else IMPORTS_SOURCE,
        fetch_failure=run_status.fetch_failure if is_feed_enabled else None,
        passed_over=run_status.passed_over if is_feed_enabled else None,
        download_failure=run_status.download_failure,
        delayed_notifications=delayed_count,
        model_failures=model_failures,
        fetched_at=run_status.fetched_at,
        ran_at=run_status.ran_at,
        next_run=compute_next_run_time(run_status) if run_status.scheduler_at else None,
        latest=latest_publication.date if latest_publication else None,
        demo=database.is_demo,
    )


def list_model_failures(database: Database) -> list[ModelFailure]:
    """Return the failures of each custom model that has any."""
    with database.read() as connection:
        return [
            ModelFailure(
                model=run.model, date=run.date, date_count=date_count, message=run.failure or ""
            )
            for run, date_count in list_last_failures(connection)
        ]


@lru_cache(1)
def _count_overdue_games_cached(
    database: Database, versions: tuple[tuple[int, int], ...], today: dt.date
) -> int:
    """Count the newest season's games that were due before `today` and have no result.

    Every page needs the count, so it is cached until `versions` or `today` changes.
    """
    year = max((year for year, _ in versions if year <= today.year), default=None)
    if year is None or database.is_demo or database.rules_provider(year).calendar.follows_results:
        return 0
    return count_overdue_games(SeasonCache(database).get_season(year), today)


@lru_cache(1)
def _list_format_problems_cached(
    database: Database,
    versions: tuple[tuple[int, int], ...],
    current_year: int,
    include_pairings: bool,
) -> tuple[str, ...]:
    """Return a reason for each mismatch between the current season's rules and its postseason."""
    years = [
        year
        for year, _ in versions
        if year <= current_year or database.rules_provider(year).calendar.follows_results
    ]
    if not years or database.is_demo:
        return ()
    season = SeasonCache(database).get_season(max(years))
    mismatches = check_format(season, include_pairings=include_pairings).mismatches
    return tuple(format_mismatch_reason(season.year, mismatch) for mismatch in mismatches)


def _list_fetch_problems(run_status: RunStatus, is_late: bool) -> list[str]:
    reasons = []
    if run_status.fetched_at is None:
        reasons.append("No fetch has succeeded yet.")
    elif is_late:
        reasons.append(
            f"The data is stale: last fetched {run_status.fetched_at:%Y-%m-%d %H:%M} UTC."
        )
    if run_status.fetch_failure:
        reasons.append(f"The last fetch failed: {run_status.fetch_failure}")
    return reasons
