"""A team's next games, series and opponents in the API and on its page."""

import csv
import datetime as dt
import io
from copy import replace

import pytest

from pennant.clock import ONE_DAY
from pennant.league.season import Season
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.services.queries.archive_reader import ArchiveReader
from pennant.store.database import Database
from tests.support.databases import publish_days, store_seasons
from tests.support.games import with_winner
from tests.support.live_deployment import FRIDAY, HOME_BLOWOUT, HOME_TRAILING
from tests.support.page_parser import fetch_page
from tests.support.site import create_test_client
from tests.support.small_season import YEAR, build_small_rules

SMALL_DATE = dt.date(YEAR, 4, 8)


def fetch_json(client, path, **parameters):
    return client.get(f"/api/v1/{path}", params=parameters).raise_for_status().json()


def fetch_contender(client, date="latest", **parameters):
    """Return the forecast row of the team whose playoff odds are nearest to even."""
    teams = fetch_json(client, f"forecasts/{date}", **parameters)["teams"]
    return min(teams, key=lambda team: abs(team["odds"]["playoffs"] - 0.5))


def assert_averages_to(conditions, team):
    assert sum(condition["probability"] for condition in conditions) == pytest.approx(1)
    mean = sum(item["probability"] * (item["odds"]["playoffs"] or 0) for item in conditions)
    assert mean == pytest.approx(team["odds"]["playoffs"], abs=1e-12)


def publish_then_correct(database, simulations):
    """Publish `SMALL_DATE`, reverse the season's first result, and publish a revision."""
    season = generate_synthetic_season(build_small_rules(YEAR), seed=1, games_per_team=24)
    reversed_game = with_winner(season.games[0], season.games[0].loser)
    for games in (season.games, [replace(reversed_game, id=season.games[0].id), *season.games[1:]]):
        store_seasons(database, Season(season.rules, games))
        publish_days(database, [SMALL_DATE], simulations)
    return create_test_client(database, dt.datetime(YEAR + 1, 6, 1, tzinfo=dt.UTC))


def test_page_shows_figures_of_api(site_client):
    date = "2025-08-25"
    team = fetch_contender(site_client, date)
    path = f"teams/{team['team']}"
    page = fetch_page(site_client, f"/{path}?date={date}")
    records = fetch_json(site_client, f"{path}/next-games", date=date, games=10)["records"]
    for record in records:
        assert [
            f"{record['wins']}–{record['losses']}",
            f"{record['odds']['playoffs']:.1%}",
            f"{record['probability']:.1%}",
        ] in page.rows
    series = fetch_json(site_client, f"{path}/series", date=date)["series"][0]
    assert f"Win it and their playoff odds are {series['won']['odds']['playoffs']:.1%}" in page.text
    opponent = fetch_json(site_client, f"{path}/opponents", date=date)["opponents"][0]
    assert f"({opponent['probability_in_round']:.1%})" in page.text
    assert "which a what-if's picks do not" in page.text
    csv_text = site_client.get(f"/api/v1/{path}/next-games?date={date}&games=10&format=csv").text
    assert [float(row["odds_playoffs"]) for row in csv.DictReader(io.StringIO(csv_text))] == [
        record["odds"]["playoffs"] for record in records
    ]


def test_large_forecast_keeps_tables_of_each_revision(any_database_url):
    with Database(any_database_url, rules_provider=build_small_rules) as database:
        client = publish_then_correct(database, 100_001)
        for revision in (0, 1):
            team = fetch_contender(client, SMALL_DATE, revision=revision)
            path, query = f"teams/{team['team']}", {"date": SMALL_DATE, "revision": revision}
            report = fetch_json(client, f"{path}/series", **query)
            assert (report["revision"], report["simulations"]) == (revision, 100_001)
            assert_averages_to(report["series"][0]["results"], team)
            page = fetch_page(client, f"/{path}?date={SMALL_DATE}&revision={revision}")
            assert "Which series matter most" in page.text
        records = fetch_json(client, f"{path}/next-games", games=3, **query)["records"]
        assert [record["wins"] for record in records] == [3, 2, 1, 0]
        assert_averages_to(records, team)


def test_small_forecast_is_replayed_only_while_its_games_are_stored(sqlite_url):
    with Database(sqlite_url, rules_provider=build_small_rules) as database:
        client = publish_then_correct(database, 3000)
        team = fetch_contender(client, SMALL_DATE)
        path = f"teams/{team['team']}"
        report = fetch_json(client, f"{path}/next-games", date=SMALL_DATE, games=2)
        assert_averages_to(report["records"], team)
        response = client.get(f"/api/v1/{path}/series?date={SMALL_DATE}&revision=0")
        assert response.status_code == 404
        assert "Revision 0 of 2027-04-08 cannot be simulated again" in response.json()["message"]
        assert "How it could go" in fetch_page(client, f"/{path}?date={SMALL_DATE}").text
        page = fetch_page(client, f"/{path}?date={SMALL_DATE}&revision=0")
        assert "How it could go" not in page.text


def test_other_models_are_replayed_and_then_simulated_on_request(sqlite_url):
    with Database(sqlite_url, rules_provider=build_small_rules) as database:
        season = generate_synthetic_season(build_small_rules(YEAR), seed=1, games_per_team=24)
        store_seasons(database, season)
        publish_days(database, [SMALL_DATE], 100_001)
        archive = ArchiveReader(database)
        assert [
            model
            for model in database.models
            if archive.find_conditional_counts(archive.load_forecast(SMALL_DATE, model))
        ] == ["calibrated"]
        now = dt.datetime(YEAR + 1, 6, 1, tzinfo=dt.UTC)
        client, query = create_test_client(database, now), {"date": SMALL_DATE, "model": "classic"}
        team = fetch_contender(client, SMALL_DATE, model="classic")
        path = f"teams/{team['team']}"
        page_url = f"/{path}?date={SMALL_DATE}&model=classic"
        assert_averages_to(
            fetch_json(client, f"{path}/series", **query)["series"][0]["results"], team
        )
        assert (
            f"Bars start from {team['odds']['playoffs']:.1%}" in fetch_page(client, page_url).text
        )

        # Moving a game changes the order of the random draws, so that no replay has the same odds.
        moved_game = next(game for game in season.games if game.date > SMALL_DATE + ONE_DAY)
        end_date = season.games[-1].date + ONE_DAY
        games = [
            replace(game, date=end_date, finished=end_date, start=None)
            if game is moved_game
            else game
            for game in season.games
        ]
        store_seasons(database, Season(season.rules, games))
        client = create_test_client(database, now)
        assert fetch_json(client, f"{path}/series", **query)["computed_at"] is None
        text = fetch_page(client, page_url).text
        assert "This section comes from a new simulation" in text
        assert "Bars start from the odds in all seasons" in text


def test_tables_count_live_seasons_during_games(live_deployment):
    client = live_deployment.client
    published_team = fetch_contender(client)
    path = f"teams/{published_team['team']}"
    live_deployment.set_game_states(**dict.fromkeys(live_deployment.game_ids, HOME_TRAILING))
    live_deployment.set_game_states(final=True, DET=HOME_BLOWOUT)
    live_teams = live_deployment.fetch_live_report()["teams"]
    team = next(team for team in live_teams if team["team"] == published_team["team"])
    assert team["odds"]["playoffs"] != published_team["odds"]["playoffs"]
    for game_count in (1, 10):
        report = fetch_json(client, f"{path}/next-games", games=game_count)
        assert report["odds"] == team["odds"]
        assert report["omitted"]["probability"] == 0
        assert_averages_to(report["records"], team)
    text = fetch_page(client, f"/{path}").text
    assert f"{team['odds']['playoffs']:.1%} chance to make the playoffs, so they include" in text
    assert f"Bars start from {team['odds']['playoffs']:.1%}" in text
    dated_report = fetch_json(client, f"{path}/series", date=FRIDAY)
    assert dated_report["odds"] == published_team["odds"]
