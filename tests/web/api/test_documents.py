"""Tests for the content of each endpoint's response."""

import datetime as dt
import io
from copy import replace

import pandas as pd
import pytest

from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.reports.archive import ArchiveIndex, TeamHistory
from pennant.reports.flattening import list_table_names
from pennant.reports.forecast import Forecast
from pennant.reports.ratings import Ratings
from pennant.reports.schedule import Schedule
from pennant.reports.standings import Standings
from pennant.services.demo import DEMO_DATE
from pennant.services.season_cache import SeasonCache
from pennant.sources.files.reader import read_games
from pennant.store.database import Database
from pennant.web.middleware import response_cache
from tests.support.databases import publish_days, store_seasons
from tests.support.site import create_test_client

REPORT_TYPES = {
    "forecasts/latest": Forecast,
    "ratings/latest": Ratings,
    "standings/latest": Standings,
    "schedule": Schedule,
    "archive": ArchiveIndex,
    "teams/NYY/history": TeamHistory,
    "what-if": Forecast,
}
YESTERDAY = DEMO_DATE - dt.timedelta(days=1)


@pytest.fixture
def api_get(site_client):
    """A function that sends a GET request under /api/v1, and raises for an error status."""

    def send_request(url, **query):
        return site_client.get(f"/api/v1/{url}", params=query).raise_for_status()

    return send_request


def parse_csv_response(response):
    assert response.headers["content-type"] == "text/csv; charset=utf-8"
    return pd.read_csv(io.StringIO(response.text), dtype={"id": str})


@pytest.mark.parametrize("endpoint", ["forecasts", "ratings"])
def test_report_matches_requested_date_and_model(api_get, endpoint):
    latest_report, past_report = (
        api_get(f"{endpoint}/latest").json(),
        api_get(f"{endpoint}/{YESTERDAY}", model="classic").json(),
    )
    assert (latest_report["date"], latest_report["model"]) == (str(DEMO_DATE), "calibrated")
    assert (past_report["date"], past_report["model"]) == (str(YESTERDAY), "classic")


def test_default_model_is_configurable(demo_database):
    client = create_test_client(demo_database, default_model="coinflip")
    assert client.get("/api/v1/forecasts/latest").json()["model"] == "coinflip"


@pytest.mark.parametrize("url", REPORT_TYPES)
def test_every_report_list_exports_as_csv(api_get, url):
    document = api_get(url).json()
    for table in set(list_table_names(REPORT_TYPES[url])) - {"win_totals", "calendar"}:
        rows = parse_csv_response(api_get(url, format="csv", table=table))
        assert len(rows) == len(document[table])
        assert rows["demo"].all()


def test_csv_values_match_json(api_get):
    teams = api_get("forecasts/latest").json()["teams"]
    rows = parse_csv_response(api_get("forecasts/latest", format="csv"))
    assert list(rows["team"]) == [team["team"] for team in teams]
    assert list(rows["odds_bye"]) == pytest.approx([team["odds"]["bye"] for team in teams])


def test_win_totals_average_to_expected_wins(api_get):
    rows = parse_csv_response(api_get("forecasts/latest", format="csv", table="win_totals"))
    means = (rows["wins"] * rows["odds"]).groupby(rows["team"]).sum().to_dict()
    expected = {
        team["team"]: team["expected_wins"] for team in api_get("forecasts/latest").json()["teams"]
    }
    assert means == pytest.approx(expected, abs=0.3)


def test_history_ends_with_latest_forecast(api_get):
    last_day = api_get("teams/nyy/history").json()["days"][-1]
    [yankees] = [
        team for team in api_get("forecasts/latest").json()["teams"] if team["team"] == "NYY"
    ]
    assert (last_day["date"], last_day["odds"]) == (str(DEMO_DATE), yankees["odds"])


def test_schedule_filters_by_league_or_team(api_get):
    teams = api_get("standings/latest").json()["teams"]
    al_teams = {team["team"] for team in teams if team["league"] == "AL"}
    games = api_get("schedule").json()["games"]
    assert 2 * len(games) == sum(team["remaining"] for team in teams)
    for query, team_codes in (({"league": "AL"}, al_teams), ({"team": "sea"}, {"SEA"})):
        expected = [game for game in games if team_codes & {game["home"], game["away"]}]
        assert api_get("schedule", **query).json()["games"] == expected


def test_past_schedule_omits_later_results(api_get):
    first_game = api_get("schedule", date=YESTERDAY - dt.timedelta(days=3)).json()["games"][0]
    assert first_game["date"] <= str(DEMO_DATE)
    assert (first_game["status"], first_game["home_score"], first_game["away_score"]) == (
        "scheduled",
        None,
        None,
    )


def test_what_if_accepts_schedule_game_ids(api_get):
    game = api_get("schedule").json()["games"][0]
    forecast = api_get(
        "what-if", pick=["", f"{game['id']}:{game['away'].lower()}"], win_out=""
    ).json()
    assert forecast["picks"] == [{"game": game["id"], "winner": game["away"]}]
    assert (forecast["date"], forecast["simulations"]) == (str(DEMO_DATE), 50_000)


def test_what_if_accepts_strength_overrides(api_get):
    forecast = api_get("what-if", model="coinflip", adjust="sea:+3", ratings="NYY:93.5").json()
    assert {adjustment["team"]: adjustment["wins"] for adjustment in forecast["adjustments"]} == {
        "NYY": 93.5,
        "SEA": 84,
    }


def test_too_many_picks_are_rejected(site_client):
    response = site_client.get("/api/v1/what-if", params={"pick": ["1:NYY"] * 1001})
    assert (response.status_code, "at most 1,000" in response.text) == (400, True)


def test_games_csv_round_trips(database, tmp_path):
    season = generate_synthetic_season(
        get_mlb_rules(2024), seed=1, played_through=dt.date(2024, 8, 12)
    )
    store_seasons(database, season)
    csv_path = tmp_path / "games.csv"
    csv_path.write_bytes(
        create_test_client(database).get("/api/v1/games?season=2024&format=csv").content
    )

    def extract_fields(games):
        return [(g.id, g.date, g.away, g.home, g.away_score, g.home_score, g.winner) for g in games]

    assert extract_fields(
        Season(get_mlb_rules(2024), read_games(csv_path, get_mlb_rules)).games
    ) == extract_fields(season.games)


def test_demo_games_csv_has_demo_flag(api_get):
    assert parse_csv_response(api_get("games", format="csv"))["demo"].all()


def test_correction_by_another_process_reaches_latest_and_its_date(any_database_url, monkeypatch):
    monkeypatch.setattr(response_cache, "POLL_INTERVAL_SECONDS", 0)
    monkeypatch.setattr(response_cache, "POLL_TIMEOUT_SECONDS", 30)
    day = dt.date(2024, 4, 20)
    with Database(any_database_url) as worker_database, Database(any_database_url) as web_database:
        client = create_test_client(web_database)

        def fetch_revision(url):
            return client.get(f"/api/v1/standings/{url}").json().get("revision")

        assert fetch_revision("latest") is None
        store_seasons(
            worker_database,
            generate_synthetic_season(get_mlb_rules(2024), seed=1, played_through=day),
        )
        publish_days(worker_database, [day], on_time=True)
        assert fetch_revision("latest") == 0

        first_game, *other_games = SeasonCache(worker_database).get_season(2024).games
        swapped_scores = {"home_score": first_game.away_score, "away_score": first_game.home_score}
        store_seasons(
            worker_database,
            Season(
                get_mlb_rules(2024),
                [replace(first_game, **swapped_scores, winner=first_game.loser), *other_games],
            ),
        )
        publish_days(worker_database, [day])
        assert [fetch_revision(url) for url in ("latest", day, f"{day}?revision=0")] == [1, 1, 0]


def test_empty_database_error_suggests_update_command(database):
    client = create_test_client(database)
    for url in {*REPORT_TYPES, "games"} - {"archive"}:
        response = client.get(f"/api/v1/{url}")
        assert response.status_code == 404
        assert "pennant update" in response.json()["message"]
