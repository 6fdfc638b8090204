"""Finds the dates, in every archived season, that are unpublished or may need a revision."""

import datetime as dt
import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby

from pennant.clock import ONE_DAY
from pennant.errors import ModelError, PennantError
from pennant.forecasting.digest import compute_archive_digest
from pennant.model.ratings.registry import list_custom_models
from pennant.services.publishing.inputs import (
    PublicationInputs,
    get_model_versions,
    serialize_custom_rules,
)
from pennant.services.publishing.publisher import list_past_dates
from pennant.services.season_cache import SeasonCache
from pennant.store.database import Database, DatabaseError
from pennant.store.model_runs import list_pending_model_dates, load_model_runs
from pennant.store.publications import (
    SeasonArchiveState,
    list_season_publications,
    list_years_published_on_time,
    load_archive_states,
    save_archive_digest,
)

log = logging.getLogger(__name__)


def iter_pending_dates(
    database: Database, seasons: SeasonCache, latest_date: dt.date
) -> Iterator[dt.date]:
    """Yield the dates other than `latest_date` that are unpublished or unverified, newest first.

    An earlier season's unpublished dates are included only if one of its forecasts was published
    on time, because downtime can span an offseason.
    """
    season = seasons.get_season(latest_date.year)
    required_dates = season.list_days_through(latest_date - ONE_DAY)
    for date in _list_pending_dates(database, seasons, season.year, required_dates):
        if date != latest_date:
            yield date
    with database.read() as connection:
        archive_states = load_archive_states(connection)
    for year in reversed(seasons.list_years()):
        if year < latest_date.year and year in archive_states:
            try:
                yield from _scan_earlier_season(database, seasons, year, archive_states[year])
            except DatabaseError:
                raise
            except PennantError as error:  # It was stored under other rules.
                log.warning("Could not verify the archive of %d: %s", year, error)


def iter_pending_model_dates(
    database: Database, seasons: SeasonCache, latest_date: dt.date, retry_before: dt.datetime
) -> Iterator[dt.date]:
    """Yield the archived dates before `latest_date` that lack a custom model, newest first.

    A failure is retried if it is older than `retry_before`. A model that fails on `latest_date` is
    assumed to fail on every date, and is not considered.
    """
    dates: set[dt.date] = set()
    for model in list_custom_models(database.models):
        with suppress(ModelError), database.read() as connection:
            latest_run = load_model_runs(connection, latest_date).get(model)
            if latest_run and not latest_run.failure:
                version = database.models[model].version
                dates.update(list_pending_model_dates(connection, model, version, retry_before))
    past_dates = sorted((date for date in dates if date < latest_date), reverse=True)
    for year, year_dates in groupby(past_dates, lambda date: date.year):
        try:
            seasons.get_season(year), seasons.get_prior_seasons(year)
        except DatabaseError:
            raise
        except PennantError:  # It has no games, or was stored under other rules.
            continue
        yield from year_dates


def _scan_earlier_season(
    database: Database, seasons: SeasonCache, year: int, state: SeasonArchiveState
) -> list[dt.date]:
    """Return the pending dates of `year`. If there are none, record that to skip the next scan."""
    digest = compute_archive_digest(
        (
            state.publication_count,
            state.last_computed_at,
            seasons.load_input_versions(year),
            get_model_versions(),
            serialize_custom_rules(seasons.rules_provider(year)),
        )
    )
    if digest == state.archive_digest:
        return []
    with database.read() as connection:
        was_published_on_time = year in list_years_published_on_time(connection)
    required_dates = (
        list_past_dates(seasons.get_season(year), dt.date.max) if was_published_on_time else []
    )
    pending_dates = _list_pending_dates(database, seasons, year, required_dates)
    if not pending_dates:
        with database.write(invalidate_caches=False) as connection:
            save_archive_digest(connection, year, digest)
    return pending_dates


def _list_pending_dates(
    database: Database, seasons: SeasonCache, year: int, required_dates: Iterable[dt.date]
) -> list[dt.date]:
    """Return the unpublished `required_dates` and the unverified dates of `year`, newest first."""
    season, prior_seasons = seasons.get_season(year), seasons.get_prior_seasons(year)
    with database.read() as connection:
        latest_publications = {
            publication.date: publication
            for publication in list_season_publications(connection, year)
        }
    return [
        date
        for date in sorted({*required_dates, *latest_publications}, reverse=True)
        if date not in latest_publications
        or not PublicationInputs(season, date, prior_seasons).is_verified(latest_publications[date])
    ]
