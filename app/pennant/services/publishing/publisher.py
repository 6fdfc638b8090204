"""Writes publications to the archive, and decides when a date freezes or gains a revision.

Until a date is frozen, a new publication replaces the previous one. After that, each is added as a
revision. Each date is published in its own transaction, so an interrupted backfill loses nothing.
"""

import datetime as dt
from copy import replace

from pennant.clock import ONE_DAY, to_baseball_day
from pennant.league.games import Status
from pennant.league.season import Season
from pennant.reports.history import DaySummary
from pennant.services.publishing.announcer import MAX_NEWS_AGE, Announcer, Subscription
from pennant.services.publishing.custom_models import CustomModelPublisher
from pennant.services.publishing.inputs import STATUS_MODEL, PublicationInputs
from pennant.services.season_cache import SeasonCache
from pennant.store.database import Database
from pennant.store.model_runs import save_model_runs
from pennant.store.publications import (
    DocumentKind,
    Publication,
    delete_publications_after,
    freeze_publications_through,
    load_document,
    load_latest_publication,
    save_proof_digest,
    save_publication,
)

_STARTED_STATUSES = (Status.LIVE, Status.SUSPENDED, Status.FINAL)


def read_latest_publication(database: Database, date: dt.date | None = None) -> Publication | None:
    """Load the last revision of `date` (default: the latest date) in its own transaction."""
    with database.read() as connection:
        return load_latest_publication(connection, date)


def publish_day(
    database: Database,
    inputs: PublicationInputs,
    simulations: int,
    now: dt.datetime,
    *,
    is_latest: bool = False,
    corrections_only: bool = False,
    subscription: Subscription | None = None,
) -> Publication | None:
    """Compute one date's documents for every model, and archive them in one transaction.

    Args:
        database: The database to write to.
        inputs: The date to publish and its games.
        simulations: The number of simulated seasons per model.
        now: The time of publication.
        is_latest: Whether this is the latest date. Only that one gets win targets.
        corrections_only: Whether to revise a frozen date only if it is wrong, and not for new box
            scores, starters or game dates, or for more `simulations`.
        subscription: Who is notified of the date's events, unless the date is long past.

    Returns:
        The publication that is new, or that gained a custom model. None if the date was up to date,
            or another process published it first.
    """
    stored = previous = read_latest_publication(database, inputs.date)
    today = _get_first_open_date(inputs, now, is_latest)
    is_late = inputs.date < today
    if previous and is_late and not previous.is_awaiting_results:
        previous = replace(previous, is_frozen=True)  # The write below freezes it.
    custom_models = CustomModelPublisher(database, inputs, now, is_latest)
    if previous and not (
        _should_publish(database, inputs, previous, simulations, corrections_only)
        or custom_models.has_new_version()
    ):
        return custom_models.update_publication(is_late)
    publication = _build_next_publication(previous, inputs, simulations, now, is_late=is_late)
    documents = list(inputs.iter_documents(publication, database.is_demo, is_latest))
    custom_documents, model_runs = custom_models.build_documents(publication, previous, documents)
    documents += custom_documents
    with database.write() as connection:
        if load_latest_publication(connection, inputs.date) != stored:
            return None  # Another process published first.
        freeze_publications_through(connection, today - ONE_DAY)
        is_news = today - inputs.date <= MAX_NEWS_AGE
        announcer = Announcer(connection, publication, inputs, subscription if is_news else None)
        announcer.log_events(documents)
        save_publication(connection, publication, documents)
        save_model_runs(connection, inputs.date, model_runs)
    return publication


def freeze_publications(database: Database, date: dt.date) -> None:
    """Freeze the publications through `date` that await no result. Write only if there is one."""
    latest = read_latest_publication(database)
    if latest and latest.date <= date and not (latest.is_frozen or latest.is_awaiting_results):
        with database.write() as connection:
            freeze_publications_through(connection, date)


def delete_future_publications(database: Database, seasons: SeasonCache, today: dt.date) -> None:
    """Delete publications dated after `today`, left by a fast clock or by undone results.

    If a stored result is later than `today`, the clock is slow instead, and nothing is deleted.
    """
    latest_publication = read_latest_publication(database)
    if latest_publication and latest_publication.date > today:
        later_seasons = (
            seasons.get_season(year) for year in seasons.list_years() if year >= today.year
        )
        if all((season.last_result_date or today) <= today for season in later_seasons):
            follows_results = database.rules_provider(
                latest_publication.season
            ).calendar.follows_results
            with database.write() as connection:
                delete_publications_after(connection, today, keep_published=not follows_results)


def _should_publish(
    database: Database,
    inputs: PublicationInputs,
    previous: Publication,
    simulations: int,
    corrections_only: bool,
) -> bool:
    """Return whether `inputs` must replace or revise `previous`. See `publish_day`."""
    has_new_details = previous.digest != inputs.digest or previous.simulation_count < simulations
    if not previous.is_frozen:
        return has_new_details or not inputs.is_verified(previous)
    # A revision is permanent, and the next response may revert what a faulty one changed.
    if has_new_details and not (corrections_only or inputs.season.data_quality.has_feed_anomalies):
        return True
    return inputs.should_replace(previous) or not _verify_statuses(database, inputs, previous)


def _verify_statuses(
    database: Database, inputs: PublicationInputs, publication: Publication
) -> bool:
    """Return whether `inputs` prove exactly the statuses of `publication`, and if so record it."""
    if publication.proof_digest == inputs.proof_digest:
        return True
    with database.read() as connection:
        body = load_document(
            connection, DocumentKind.SUMMARY, STATUS_MODEL, publication.date, publication.revision
        )
    if not inputs.has_same_statuses(DaySummary.model_validate_json(body) if body else None):
        return False
    with database.write(invalidate_caches=False) as connection:
        save_proof_digest(connection, publication, inputs.proof_digest)
    return True


def _get_first_open_date(inputs: PublicationInputs, now: dt.datetime, is_latest: bool) -> dt.date:
    """Return the first date that has not ended, judging by `now` or the league's own calendar."""
    if inputs.season.rules.calendar.follows_results:
        return inputs.date if is_latest else inputs.date + ONE_DAY
    return to_baseball_day(now)


def _build_next_publication(
    previous: Publication | None,
    inputs: PublicationInputs,
    simulations: int,
    now: dt.datetime,
    *,
    is_late: bool,
) -> Publication:
    is_revision = previous is not None and previous.is_frozen
    return Publication(
        date=inputs.date,
        revision=previous.revision + is_revision if previous else 0,
        season=inputs.season.year,
        digest=inputs.digest,
        results_digest=inputs.results_digest,
        prior_digest=inputs.prior_digest,
        withheld_content=inputs.withheld_content,
        simulation_count=simulations,
        is_frozen=is_revision or (is_late and not inputs.is_awaiting_results),
        is_recomputed=is_revision or (is_late and not _is_completed_on_time(previous, inputs)),
        computed_at=now.replace(microsecond=0),
        schedule_digest=inputs.schedule_digest,
        proof_digest=inputs.proof_digest,
        is_awaiting_results=inputs.is_awaiting_results,
        evidence_digest=inputs.evidence_digest,
    )


def _is_completed_on_time(previous: Publication | None, inputs: PublicationInputs) -> bool:
    """Return whether `previous` was published on time, and no game after its date has begun.

    Its replacement then has no hindsight, so the scorecard may score it.
    """
    return (
        previous is not None
        and not previous.is_recomputed
        and not any(
            game.last_day > inputs.date and game.status in _STARTED_STATUSES
            for game in inputs.season.games
        )
    )


def list_past_dates(season: Season, today: dt.date) -> list[dt.date]:
    """Return the dates from the day before `season` opens to its last result, before `today`."""
    last_result_date = season.last_result_date
    return (
        season.list_days_through(min(last_result_date, today - ONE_DAY)) if last_result_date else []
    )
