"""Tests for days whose games are stored but whose reports are not archived."""

import datetime as dt
from copy import replace

import pytest

from pennant.clock import ONE_DAY
from pennant.forecasting.forecaster import Forecaster
from pennant.league.data_quality import DataQuality
from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.league.stages import ClinchStatus
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.reports.history import DaySummary
from pennant.services.queries.archive_reader import ArchiveReader
from pennant.services.queries.documents import DocumentService
from pennant.services.season_cache import SeasonCache
from pennant.store.database import Database
from tests.support.databases import publish_days, store_seasons
from tests.support.page_parser import fetch_page
from tests.support.real_data import load_real_season
from tests.support.site import create_test_client

NOW = dt.datetime(2026, 2, 1, tzinfo=dt.UTC)
PARTIAL_SEASON = generate_synthetic_season(
    get_mlb_rules(1950), 1, played_through=dt.date(1950, 5, 1)
)
DAY = dt.date(1950, 4, 20)


def create_document_service(database):
    return DocumentService(database, SeasonCache(database), lambda: NOW, simulations=256)


@pytest.fixture(scope="module")
def real_database(tmp_path_factory):
    with Database(f"sqlite:///{tmp_path_factory.mktemp('any-day')}/pennant.db") as database:
        store_seasons(
            database,
            *(load_real_season(year, postseason=True) for year in (1951, 1978, 1981, 2023)),
        )
        yield database


@pytest.fixture(scope="module")
def client(real_database):
    return create_test_client(real_database, NOW)


@pytest.mark.parametrize(
    ("url", "expected_text"),
    [
        ("/archive/1978-07-19", "Computed afterwards, on request"),
        ("/teams/NYY?date=1978-07-19", "48–42, 4th in the AL East and 14 games behind"),
        ("/teams/BOS?date=1978-09-25", "to have any chance"),
        ("/standings?date=1978-07-19", "July 19, 1978"),
        ("/ratings?date=1978-07-19", "July 19, 1978"),
        ("/graphs?date=1978-07-19", "Chance to win"),
        ("/archive/1978-12-25", "The Yankees won the 1978 World Series"),
        ("/archive/1978-01-15", "The season opens on April 5, 1978"),
        ("/archive/1978", "The Yankees won the 1978 World Series"),
        ("/", "The Rangers won the 2023 World Series"),
    ],
)
def test_unarchived_day_renders_without_writing(real_database, client, url, expected_text):
    initial_version = real_database.load_version()
    assert expected_text in fetch_page(client, url).text
    assert real_database.load_version() == initial_version


@pytest.mark.parametrize("endpoint", ["forecasts", "ratings", "standings"])
def test_computed_report_is_marked_recomputed(client, endpoint):
    report = client.get(f"/api/v1/{endpoint}/1978-07-19").json()
    assert (report["date"], report["recomputed"], report["computed_at"]) == (
        "1978-07-19",
        True,
        None,
    )
    assert client.get(f"/api/v1/{endpoint}/1978-07-19?revision=1").status_code == 404


def test_archive_lists_every_stored_season(client):
    years = [1951, 1978, 1981, 2023]
    assert {f"/archive/{year}" for year in years} <= fetch_page(client, "/archive").links
    index = client.get("/api/v1/archive?season=1978").json()
    assert (index["stored_seasons"], index["days"]) == (years, [])


@pytest.mark.parametrize(
    ("day", "expected_days"),
    [
        ("1978-04-04", ["1978-04-05"]),
        ("1978-07-19", ["1978-07-18", "1978-07-20"]),
        ("1978-10-17", ["1978-10-16"]),
        ("1978-12-25", ["1978-10-17"]),
    ],
)
def test_day_navigation_stays_in_season_and_links_to_it(client, day, expected_days):
    links = fetch_page(client, f"/standings?date={day}").links
    days = {link.partition("=")[2][:10] for link in links if link.startswith("/standings?date=")}
    assert sorted(days - {day}) == expected_days
    assert f"/archive/1978?date={day}" in links


def test_season_page_links_to_odds_csv(client):
    [csv_url] = [link for link in fetch_page(client, "/archive/1951").links if "format=csv" in link]
    assert "odds_pennant" in client.get(csv_url).text.splitlines()[0]


@pytest.mark.parametrize(
    ("url", "status", "expected_text", "nearest_day"),
    [
        ("/archive/2030", 404, "This site has no games of 2030", "2023-11-01"),
        ("/archive/2030-06-01", 404, "has not come yet", "2023-11-01"),
        ("/schedule?date=1975-06-01", 404, "This site has no games of 1975", "1978-04-04"),
        ("/?date=1850-06-01", 404, "begins with the season of 1901", "1951-04-15"),
        ("/archive/1978-06-31", 400, "not a day of the calendar", "1978-06-30"),
        ("/archive/1978-7-4", 400, "Write it as YYYY-MM-DD", "1978-07-04"),
        ("/graphs?date=1978-07-19&show=hats", 400, "gives 'hats' as its show", "1978-07-19"),
    ],
)
def test_error_page_is_nontechnical_and_links_to_nearest_day(
    client, url, status, expected_text, nearest_day
):
    page = fetch_page(client, url, status)
    assert expected_text in page.text
    assert f"/archive/{nearest_day}" in page.links
    assert ("<code>pennant" in page.html) == ("1975" in url)  # Only a past season can be added.
    assert "Input should" not in page.text


@pytest.mark.parametrize(
    ("day", "model"),
    [
        *(("2023-09-22", model) for model in BUILT_IN_MODELS),
        *((day, "calibrated") for day in ("1951-10-01", "1981-09-25", "2023-10-10")),
    ],
)
def test_summary_matches_full_reports(real_database, day, model):
    forecaster = SeasonCache(real_database).get_forecaster(dt.date.fromisoformat(day))
    expected = DaySummary.from_reports(
        forecaster.build_forecast(model, 256), forecaster.build_ratings(model)
    )
    assert forecaster.build_summary(model, 256) == expected.model_copy(update={"games": []})


def test_summary_status_does_not_rely_on_unconfirmed_results():
    confirmed_season, day = load_real_season(1951), dt.date(1951, 9, 25)
    unconfirmed_ids = {game.id for game in confirmed_season.games if game.date.month == 8}
    unconfirmed_season = Season(
        confirmed_season.rules,
        confirmed_season.games,
        DataQuality(unconfirmed_game_ids=tuple(unconfirmed_ids)),
    )
    confirmed_status, unconfirmed_status = (
        Forecaster(season, day).build_summary("coinflip", 256).to_team_day("CWS").status.playoffs
        for season in (confirmed_season, unconfirmed_season)
    )
    assert (confirmed_status, unconfirmed_status) == (ClinchStatus.ELIMINATED, ClinchStatus.OPEN)


def test_computed_day_matches_backfilled_day(any_database):
    store_seasons(any_database, PARTIAL_SEASON)
    documents = create_document_service(any_database)
    computed, history = (
        documents.load_forecast(DAY, "calibrated"),
        documents.load_history(1950, "calibrated", DAY),
    )
    publish_days(any_database, [DAY], simulations=256)
    archived = documents.load_forecast(DAY, "calibrated")
    assert archived.computed_at
    assert archived.model_copy(update={"computed_at": None}) == computed
    assert (
        history.days[-1].odds
        == ArchiveReader(any_database).load_history(1950, "calibrated").days[0].odds
    )


def test_history_covers_every_day_and_prefers_archive(database):
    store_seasons(database, PARTIAL_SEASON)
    publish_days(
        database, [PARTIAL_SEASON.preseason_date - ONE_DAY, DAY], simulations=100, on_time=True
    )
    history = create_document_service(database).load_history(1950, "coinflip")
    assert history.dates == [
        PARTIAL_SEASON.preseason_date + days * ONE_DAY for days in range(len(history.days))
    ]
    assert history.dates[-1] == PARTIAL_SEASON.results[-1].date
    assert [day.date for day in history.days if not day.recomputed] == [DAY]


def test_computed_day_reflects_correction(database):
    store_seasons(database, PARTIAL_SEASON)
    documents, (first_game, *other_games) = create_document_service(database), PARTIAL_SEASON.games

    def count_wins():
        return (
            documents.load_history(1950, "coinflip", first_game.date)
            .days[-1]
            .to_team_day(first_game.loser)
            .wins
        )

    initial_wins = count_wins()
    scores = {"home_score": first_game.away_score, "away_score": first_game.home_score}
    store_seasons(
        database,
        Season(
            PARTIAL_SEASON.rules,
            [replace(first_game, winner=first_game.loser, **scores), *other_games],
        ),
    )
    assert count_wins() == initial_wins + 1


def test_page_flags_mix_of_archived_and_computed_data(database):
    store_seasons(database, PARTIAL_SEASON)
    client, notice = (
        create_test_client(database, NOW),
        "were computed on request, from the games as now",
    )
    assert notice not in fetch_page(client, f"/archive/{DAY}").text
    publish_days(database, [DAY], simulations=100, on_time=True)
    client = create_test_client(database, NOW)
    for path in ("/", "/graphs", "/teams/NYY", "/what-if"):
        assert notice in fetch_page(client, f"{path}?date={DAY}").text
    assert "are as they were archived" in fetch_page(client, f"/archive/{DAY + ONE_DAY}").text


@pytest.mark.parametrize(
    ("alias", "code", "day"),
    [
        ("OAK", "ATH", "2023-06-01"),
        ("BRO", "LAD", "1951-06-01"),
        ("BRO", "LAD", "2023-06-01"),
        ("CHW", "CWS", "2023-06-01"),
        ("AZ", "ARI", "2023-06-01"),
        ("nyy", "NYY", "2023-06-01"),
    ],
)
def test_team_aliases_work_in_every_url(client, alias, code, day):
    game_id = client.get(f"/api/v1/schedule?date={day}&team={code}").json()["games"][0]["id"]
    for url in (
        f"/api/v1/teams/{{}}/history?season={day[:4]}&model=coinflip",
        f"/api/v1/schedule?date={day}&team={{}}",
        f"/api/v1/what-if?date={day}&pick={game_id}:{{}}",
    ):
        expected = client.get(url.format(code)).raise_for_status().json()
        assert client.get(url.format(alias)).json() == expected
    for url in (f"/teams/{{}}?date={day}", f"/schedule?date={day}&team={{}}"):
        assert (
            fetch_page(client, url.format(alias)).rows == fetch_page(client, url.format(code)).rows
        )


def test_league_code_is_case_insensitive(client):
    for path in ("/schedule", "/api/v1/schedule"):
        assert client.get(f"{path}?date=1978-09-25&league=nl").status_code == 200


def test_backfilled_day_computes_win_targets_on_request(database):
    store_seasons(database, PARTIAL_SEASON)
    documents = create_document_service(database)
    computed = documents.load_standings(DAY).teams[0]
    publish_days(database, [DAY], simulations=64)
    archived = documents.load_standings(DAY)
    assert computed.win_targets
    assert not archived.teams[0].win_targets
    assert documents.load_win_targets(archived, computed.team) == computed.win_targets

    store_seasons(database, generate_synthetic_season(PARTIAL_SEASON.rules, 2, played_through=DAY))
    assert documents.load_win_targets(archived, computed.team) is None


@pytest.mark.parametrize(
    ("url", "expected_link"),
    [
        ("/races/national-league?date=1951-08-11", "/"),
        ("/races/al-east?date=1978-07-19", "/races/al-east"),
        ("/races/nl-wild-card?date=2023-09-01", "/races/nl-wild-card"),
    ],
)
def test_latest_link_falls_back_to_front_page_for_defunct_race(client, url, expected_link):
    assert f'<a href="{expected_link}">Latest</a>' in client.get(url).text
