"""Tests for scenarios, odds changes, rooting guides, schedule strength and final matchups."""

import csv
import datetime as dt
import gzip
import re
from html import unescape
from threading import Event

import pytest

from pennant.forecasting.clinching.scenarios import build_scenarios
from pennant.forecasting.forecaster import Forecaster
from pennant.forecasting.schedule import build_remaining_schedule
from pennant.presentation.scenarios import build_scenario_lines
from pennant.presentation.team_summary import describe_remaining_games
from pennant.store.database import Database
from pennant.web.view_models.game_impact import GameNightView
from tests.store import first_release
from tests.support.databases import publish_days, store_seasons
from tests.support.page_parser import fetch_page
from tests.support.real_data import load_real_season
from tests.support.site import create_test_client

DAY = "2024-09-22"


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    with Database(f"sqlite:///{tmp_path_factory.mktemp('night')}/pennant.db") as database:
        store_seasons(database, load_real_season(2024))
        publish_days(database, [dt.date(2024, 9, day) for day in (21, 22)], simulations=4_000)
        yield database


@pytest.fixture(scope="module")
def client(database):
    return create_test_client(database, on_request_simulations=256)


def fetch_csv_rows(client, endpoint):
    return list(csv.DictReader(client.get(f"/api/v1/{endpoint}&format=csv").text.splitlines()))


def parse_number(text):
    return float(text.replace("−", "-").replace("–", "0").strip("%"))


@pytest.mark.parametrize(
    ("day", "sentence"),
    [
        ("2024-09-26", "The Tigers clinch a playoff spot with a win, or a Twins loss."),
        ("2024-09-26", "The Twins are eliminated with a loss, or wins by the Royals and Tigers."),
        ("2024-09-23", "The Astros clinch a playoff spot and the division with a win."),
        ("2024-09-29", "The Mets clinch a playoff spot with a win in either game."),
        (
            "2024-09-29",
            "The Diamondbacks clinch a playoff spot with two Mets losses, or two Braves losses.",
        ),
        ("1949-10-01", "The Yankees clinch the pennant with a win."),
    ],
)
def test_scenario_sentences(day, sentence):
    date = dt.date.fromisoformat(day)
    forecaster = Forecaster(load_real_season(date.year), date)
    lines = build_scenario_lines(
        build_scenarios(forecaster, "coinflip"), forecaster.rules, eliminated_codes=set()
    )
    assert sentence in [line.sentence for line in lines]


def test_long_scenario_is_truncated_with_total_probability():
    forecaster = Forecaster(load_real_season(2020), dt.date(2020, 9, 24))
    lines = build_scenario_lines(
        build_scenarios(forecaster, "coinflip"), forecaster.rules, eliminated_codes=set()
    )
    longest_line = max(lines, key=lambda line: len(line.scenario.ways))
    assert longest_line.sentence.count(", or ") == 3
    assert longest_line.sentence.endswith(
        f"In all, the chance is {longest_line.scenario.chance:.0%}."
    )


def test_front_and_team_pages_show_scenarios(client):
    sentence = "The Astros clinch a playoff spot and the division with a win."
    assert sentence in fetch_page(client, "/archive/2024-09-23").text
    assert sentence in fetch_page(client, "/teams/HOU?date=2024-09-23").text
    assert "What can be settled" not in fetch_page(client, "/teams/CWS?date=2024-09-23").text
    houston_rows = [
        row for row in fetch_csv_rows(client, "scenarios?date=2024-09-23") if row["team"] == "HOU"
    ]
    assert {"prize": "division", "way": "1", "winner": "HOU"}.items() <= houston_rows[1].items()


def test_team_without_games_left_gets_no_win_targets(client):
    # Arizona had finished, and waited on the next day's doubleheader in Atlanta.
    text = fetch_page(client, "/teams/ARI?date=2024-09-29").text
    assert "They have no games left, so whether they make the playoffs is up to other" in text
    assert "every game" not in text


@pytest.mark.parametrize(
    ("day", "expected_text"),
    [(12, "has 4 to 7 games left"), (18, "has 1 or 2 games left")],  # tied 0-0; trailing 3-2
)
def test_series_gives_range_of_games_left(day, expected_text):
    forecaster = Forecaster(load_real_season(2024, postseason=True), dt.date(2024, 10, day))
    forecast = forecaster.build_forecast("coinflip", 256, include_games=False)
    games = build_remaining_schedule(forecaster, "coinflip", team="NYM").games
    assert expected_text in describe_remaining_games("NYM", games, forecast, forecaster.rules)


def test_scenario_names_team_still_in_contention(client):
    # Arizona was playing the Giants, who were eliminated.
    sentence = "with a win, or a Diamondbacks win and a Braves loss."
    assert sentence in fetch_page(client, "/teams/SD?date=2024-09-23").text


def test_rooting_guide_odds_match_linked_what_if(client):
    for team_code, nickname, heading in (
        ("MIN", "Twins", "Make playoffs"),
        ("MIL", "Brewers", "Earn bye"),
    ):
        page = fetch_page(client, f"/teams/{team_code}?date={DAY}")
        links = re.findall(r'<a href="(/what-if[^"]+pick=[^"]+)"[^>]*>([^<]+)</a>', page.html)
        assert "when they are idle, and in their own next game" in page.text
        assert len(links) >= 2
        for url, odds_text in links[:2]:
            what_if_page = fetch_page(client, unescape(url))
            *_, odds_row = (row for row in what_if_page.rows if row[0].startswith(nickname))
            assert odds_row[what_if_page.find_row("AL East").index(heading)] == unescape(odds_text)


def test_waterfall_bars_sum_to_front_page_change(client):
    front_page = fetch_page(client, f"/archive/{DAY}?columns=all")
    team_page = fetch_page(client, f"/teams/DET?date={DAY}")
    change = front_page.find_row("Tigers")[front_page.find_row("AL Central").index("1-day change")]
    assert f"playoff odds rose {change.lstrip('+')} points" in team_page.text
    bars = team_page.rows[: team_page.rows.index(team_page.find_row("In all")) + 1]
    assert [bar[0] for bar in bars[:2]] == ["Beat Orioles 4–3", "Twins went 0–2"]
    assert bars[-1][-1] == change
    assert sum(parse_number(bar[-1]) for bar in bars[:-1]) == pytest.approx(parse_number(change))
    assert f"Tigers 4 {bars[0][-1]} at Orioles 3" in front_page.text


def test_moves_api_defaults_to_one_day_of_playoff_odds(client):
    def fetch_playoff_odds(day):
        teams = client.get(f"/api/v1/forecasts/{day}").json()["teams"]
        return next(team["odds"]["playoffs"] for team in teams if team["team"] == "DET")

    parts = [row for row in fetch_csv_rows(client, f"moves?date={DAY}") if row["team"] == "DET"]
    total = sum(float(part["change"]) for part in parts)
    assert total == pytest.approx(fetch_playoff_odds(DAY) - fetch_playoff_odds("2024-09-21"))
    assert (parts[0]["since"], parts[0]["winner"]) == ("2024-09-21", "DET")


@pytest.mark.parametrize("query", ["since=2024-09-23", "since=2023-09-01", "since=x", "prize=x"])
def test_invalid_moves_query_returns_400(client, query):
    assert client.get(f"/api/v1/moves?date={DAY}&{query}").status_code == 400


def test_schedule_strength_ranks_easiest_schedule_last(client):
    last_row = fetch_csv_rows(client, f"schedule-strength?date={DAY}")[-1]
    assert (last_row["team"], last_row["rank"], last_row["remaining"]) == ("DET", "30", "6")
    assert fetch_page(client, f"/schedule?date={DAY}").find_row("30")[1:3] == ["Tigers", "6"]


def test_final_matchups_match_pennant_odds():
    """Texas had won its pennant, and Arizona and Philadelphia had a seventh game to play."""
    forecaster = Forecaster(load_real_season(2023, postseason=True), dt.date(2023, 10, 23))
    forecast = forecaster.build_forecast("calibrated", 2000)
    odds_by_team = {team.team: team.odds for team in forecast.teams}
    assert {(pairing.first, pairing.second): pairing.odds for pairing in forecast.finals} == {
        ("TEX", team_code): odds_by_team[team_code].pennant for team_code in ("ARI", "PHI")
    }
    title_probability = sum(pairing.odds * pairing.first_wins for pairing in forecast.finals)
    assert title_probability == pytest.approx(odds_by_team["TEX"].champion, abs=1e-4)


def test_first_release_archive_renders_all_but_finals(tmp_path):
    (tmp_path / "old.db").write_bytes(gzip.decompress(first_release.DATABASE_PATH.read_bytes()))
    with Database(f"sqlite:///{tmp_path}/old.db") as database:
        client = create_test_client(database, on_request_simulations=256)
        text = " ".join(fetch_page(client, path).text for path in ("/", "/schedule", "/bracket"))
    for heading in ("Scores: ", "Next games: ", "The schedules left", "The likeliest bracket"):
        assert heading in text
    assert "World Series pairings" not in text


def test_latest_day_is_warmed_at_startup(database, monkeypatch):
    warmed_event = Event()
    monkeypatch.setattr("pennant.web.warm_up.START_DELAY_SECONDS", 0)
    monkeypatch.setattr(GameNightView, "warm_cache", lambda _: warmed_event.set())
    with create_test_client(database):
        assert warmed_event.wait(60)
