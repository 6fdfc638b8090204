"""Tests for publishing to the archive and reading from it."""

import datetime as dt
from copy import replace

import pytest

from pennant.clock import EASTERN, ONE_DAY, get_day_end
from pennant.errors import NotFoundError
from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.league.stages import Stage
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.services.publishing import inputs as publication_inputs
from pennant.services.publishing.inputs import PublicationInputs
from pennant.services.publishing.pending_dates import iter_pending_dates
from pennant.services.publishing.publisher import (
    freeze_publications,
    publish_day,
)
from pennant.services.queries.archive_reader import ArchiveReader, EmptyArchiveError
from pennant.services.season_cache import SeasonCache
from tests.support.databases import publish_days, store_seasons

DAY_BEFORE_OPENING = dt.date(1950, 3, 29)
OPENING_DAY = dt.date(1950, 3, 30)
DAY = dt.date(1950, 3, 31)
EVENING = dt.datetime(1950, 3, 31, 20, tzinfo=EASTERN)
SEASON_BEFORE_GAMES = generate_synthetic_season(get_mlb_rules(1950), 1, played_through=OPENING_DAY)
SEASON_AFTER_GAMES = generate_synthetic_season(get_mlb_rules(1950), 1, played_through=DAY)
GAME = SEASON_AFTER_GAMES.results[-1]
REVERSED_GAME = replace(
    GAME, away_score=GAME.home_score, home_score=GAME.away_score, winner=GAME.loser
)
CORRECTED_SEASON = Season(
    get_mlb_rules(1950),
    [REVERSED_GAME if game == GAME else game for game in SEASON_AFTER_GAMES.games],
)


def store_and_publish(database, season, now, date=DAY, simulations=100):
    store_seasons(database, season)
    return publish_day(
        database, SeasonCache(database).build_publication_inputs(date), simulations, now
    )


def get_wins(document, team_code=GAME.winner):
    return next(team.wins for team in document.teams if team.team == team_code)


def test_publication_is_replaced_until_frozen(any_database):
    store_and_publish(any_database, SEASON_BEFORE_GAMES, EVENING)
    store_and_publish(any_database, SEASON_AFTER_GAMES, get_day_end(DAY) - dt.timedelta(seconds=1))
    archive = ArchiveReader(any_database)
    forecast = archive.load_forecast(DAY, "classic")
    assert (forecast.games_played, forecast.revision, forecast.recomputed) == (16, 0, False)
    assert [(day.date, day.last_revision) for day in archive.build_index().days] == [(DAY, 0)]


@pytest.mark.parametrize("frozen_by", ["its last game", "the clock"])
def test_correction_to_frozen_date_adds_revision(any_database, frozen_by):
    archive = ArchiveReader(any_database)
    store_and_publish(any_database, SEASON_AFTER_GAMES, EVENING)
    original = archive.load_forecast(DAY, "calibrated")
    if frozen_by == "its last game":
        freeze_publications(any_database, DAY)
    store_and_publish(
        any_database, CORRECTED_SEASON, get_day_end(DAY) if frozen_by == "the clock" else EVENING
    )

    latest = archive.load_forecast(None, "calibrated")
    assert archive.load_forecast(DAY, "calibrated", revision=0) == original
    assert archive.load_forecast(DAY, "calibrated") == latest
    assert (latest.revision, latest.recomputed, get_wins(latest)) == (
        1,
        True,
        get_wins(original) - 1,
    )
    assert get_wins(archive.load_standings(DAY)) == get_wins(archive.load_standings(DAY, 0)) - 1
    assert archive.build_index().days[0].frozen


def test_republishing_requires_new_inputs_or_more_simulations(database):
    assert store_and_publish(database, SEASON_AFTER_GAMES, EVENING, simulations=200)
    assert not store_and_publish(database, SEASON_AFTER_GAMES, EVENING, simulations=200)
    assert not store_and_publish(database, SEASON_AFTER_GAMES, EVENING, simulations=100)
    assert store_and_publish(database, SEASON_AFTER_GAMES, EVENING, simulations=300)


def test_new_model_is_served_from_new_revision(database, monkeypatch):
    with monkeypatch.context() as patch:
        models = frozendict(coinflip=BUILT_IN_MODELS["coinflip"])
        patch.setattr(publication_inputs, "BUILT_IN_MODELS", models)
        patch.setattr(database, "models", models)
        store_and_publish(database, SEASON_AFTER_GAMES, EVENING)
    archive = ArchiveReader(database)
    with pytest.raises(NotFoundError, match="without the classic model"):
        archive.load_forecast(DAY, "classic")
    store_and_publish(database, SEASON_AFTER_GAMES, get_day_end(DAY))
    assert archive.load_forecast(DAY, "coinflip", revision=0).revision == 0
    assert archive.load_forecast(DAY, "classic").revision == 1


def test_slower_concurrent_publisher_writes_nothing(any_database, monkeypatch):
    original_method = PublicationInputs.iter_documents

    def publish_concurrently(inputs, *arguments):
        monkeypatch.setattr(PublicationInputs, "iter_documents", original_method)
        store_and_publish(any_database, CORRECTED_SEASON, get_day_end(DAY))
        return original_method(inputs, *arguments)

    monkeypatch.setattr(PublicationInputs, "iter_documents", publish_concurrently)
    assert store_and_publish(any_database, SEASON_AFTER_GAMES, EVENING) is None
    assert ArchiveReader(any_database).load_forecast(None, "classic").recomputed


def test_last_history_entry_includes_corrections(any_database):
    store_seasons(any_database, SEASON_AFTER_GAMES)
    publish_days(
        any_database, [DAY_BEFORE_OPENING - ONE_DAY, DAY_BEFORE_OPENING, DAY], 100, on_time=True
    )
    publish_days(any_database, [OPENING_DAY], 100)
    archive = ArchiveReader(any_database)
    original_wins = archive.load_team_history(GAME.winner, None, "classic").days[-1].wins
    store_and_publish(any_database, CORRECTED_SEASON, get_day_end(DAY))

    history, latest = archive.load_history(1950, "classic"), archive.load_forecast(None, "classic")
    assert history.dates == [DAY_BEFORE_OPENING - ONE_DAY, DAY_BEFORE_OPENING, OPENING_DAY, DAY]
    assert (
        archive.load_team_history(GAME.winner, 1950, "classic").days[-1].wins == original_wins - 1
    )
    for team in latest.teams:
        assert history.list_odds(team.team, Stage.PENNANT)[-1] == team.odds.pennant
    assert archive.list_years_published_on_time() == [1950]
    summaries = archive.load_on_time_summaries(1950, "classic")
    assert [day.date for day in summaries] == [
        DAY_BEFORE_OPENING - ONE_DAY,
        DAY_BEFORE_OPENING,
        DAY,
    ]
    assert summaries[-1].to_team_day(GAME.winner).wins == original_wins


def test_correction_outdates_publications_but_reschedule_does_not(database):
    def store_and_find_pending(season):
        store_seasons(database, season)
        return sorted(iter_pending_dates(database, SeasonCache(database), DAY + ONE_DAY))

    store_seasons(database, SEASON_AFTER_GAMES)
    publish_days(database, [OPENING_DAY, DAY], 100)
    rescheduled_game = replace(SEASON_AFTER_GAMES.games[-1], date=dt.date(1950, 9, 30))
    assert store_and_find_pending(
        Season(get_mlb_rules(1950), [*SEASON_AFTER_GAMES.games[:-1], rescheduled_game])
    ) == [DAY_BEFORE_OPENING]
    assert store_and_find_pending(CORRECTED_SEASON) == [DAY_BEFORE_OPENING, DAY]


def test_missing_document_errors_name_the_cause(database):
    archive = ArchiveReader(database)
    with pytest.raises(EmptyArchiveError):
        archive.load_forecast(None, "classic")
    assert archive.build_index().days == []
    store_and_publish(database, SEASON_AFTER_GAMES, EVENING)
    with pytest.raises(NotFoundError, match="no publication for 1950-03-30"):
        archive.load_ratings(OPENING_DAY, "classic")
    with pytest.raises(NotFoundError, match="last revision of 1950-03-31 is 0"):
        archive.load_standings(DAY, revision=2**70)


def test_only_latest_date_has_win_targets(demo_database):
    archive = ArchiveReader(demo_database)
    assert all(team.win_targets for team in archive.load_standings(None).teams)
    previous_standings = archive.load_standings(archive.get_latest_date() - ONE_DAY)
    assert not any(team.win_targets for team in previous_standings.teams)


def test_all_demo_documents_set_demo_flag(demo_database):
    archive = ArchiveReader(demo_database)
    documents = [
        archive.load_standings(None),
        archive.build_index(),
        archive.load_team_history("SD", None, "classic"),
    ]
    for model in BUILT_IN_MODELS:
        documents += [archive.load_forecast(None, model), archive.load_ratings(None, model)]
    assert all(document.demo for document in documents)
