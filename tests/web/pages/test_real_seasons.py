"""Tests of page content on notable days of real seasons."""

import datetime as dt

import pytest

from pennant.store.database import Database
from tests.support.databases import publish_days, store_seasons
from tests.support.page_parser import fetch_page
from tests.support.real_data import load_real_season
from tests.support.site import create_test_client

DAYS = (
    *("1904-10-10", "1951-08-11", "1951-10-02", "1951-10-03", "1951-10-10", "1981-09-20"),
    *("2018-09-30", "2020-09-20", "2023-09-21", "2023-09-22", "2023-10-10", "2023-11-01"),
)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    dates = [dt.date.fromisoformat(day) for day in DAYS]
    seasons = [load_real_season(year, postseason=True) for year in {date.year for date in dates}]
    with Database(f"sqlite:///{tmp_path_factory.mktemp('history')}/pennant.db") as database:
        store_seasons(database, *seasons)
        publish_days(database, dates, simulations=1_000)
        yield create_test_client(database)


@pytest.mark.parametrize("day", DAYS)
def test_every_page_renders_for_day(client, day):
    for path in ("/", "/standings", "/schedule", "/ratings", "/graphs", "/what-if", "/teams/SF"):
        page = fetch_page(client, f"{path}?date={day}")
        assert f"{dt.date.fromisoformat(day):%B %-d, %Y}" in page.text
        assert "None" not in page.text


@pytest.mark.parametrize(
    ("url", "expected_text"),
    [
        ("/archive/1904", "The Americans and Giants won the 1904 pennants"),
        ("/archive/1951-08-11", "Only a game log is stored"),
        ("/teams/LAD?date=1951-08-11", "Brooklyn Dodgers"),
        ("/teams/SF?date=1951-08-11", "59–51, 2nd in the National League and 13 games behind"),
        ("/teams/SF?date=1951-10-02", "The Giants are 97–59, tied for 1st"),
        ("/archive/1951-10-02", "points of pennant odds ride on the game"),
        ("/archive/2023-10-10", "points of title odds ride on the game"),
        ("/archive/1951-10-02", "best-of-three playoff is tied at 1–1"),
        ("/archive/1951-10-02", "Winner takes all"),
        ("/what-if?date=1951-10-02&win_out=LAD", "Giants 0%"),
        ("/archive/1951-10-03", "The Giants clinch the NL pennant"),
        ("/archive/1951", "The Yankees won the 1951 World Series"),
        ("/archive/1951", "Biggest comeback New York Giants"),
        ("/archive/1951", "Biggest collapse Brooklyn Dodgers"),
        ("/standings?date=1981-09-20", "The Yankees have clinched a playoff spot"),
        ("/archive/2023-09-22", "The Twins clinch the AL Central"),
        ("/archive/2023-10-10", "The Astros came out ahead on their head-to-head record"),
        ("/archive/2023-10-10", "Seed 1 Orioles 0 won Seed 5 Rangers 3 won"),
        ("/teams/TEX?date=2023-10-10", "2nd in the AL West on a tiebreak"),
        ("/teams/MIN?date=2023-10-10", "They trail the Astros 2–1 in the AL Division Series"),
        ("/teams/ATL?date=2023-10-10", "They are tied 1–1 with the Phillies"),
        ("/teams/BAL", "They lost the AL Division Series to the Rangers, 3–0"),
        ("/", "beat the Arizona Diamondbacks (84–78), 4 games to 1"),
        ("/teams/TEX", "They won the World Series against the Diamondbacks, 4–1"),
        ("/", "The Rangers won the 2023 World Series"),
        ("/", "Odds for the next season appear from January"),
        ("/what-if", "No games are left to pick"),
    ],
)
def test_page_contains_expected_text(client, url, expected_text):
    assert expected_text in fetch_page(client, url).text


def test_doubleheader_games_are_numbered(client):
    # On August 12, 1951, the Giants played the Phillies twice.
    row_labels = {row[0] for row in fetch_page(client, "/teams/SF?date=1951-08-11").rows}
    assert {"PHI at NYG, game 1", "PHI at NYG, game 2"} <= row_labels
    assert "Game 2" in fetch_page(client, "/archive/1951-08-11").text
    assert "Game 1" not in fetch_page(client, "/archive/1951-10-02").text


def test_series_is_not_announced_while_tie_is_unresolved(client):
    assert "They meet" not in fetch_page(client, "/teams/LAD?date=2018-09-30").text
    assert "They meet the Athletics" in fetch_page(client, "/teams/NYY?date=2018-09-30").text


def test_impossible_seeds_display_zero_percent(client):
    def list_impossible_seeds(team_code):
        rows = fetch_page(client, f"/teams/{team_code}?date=2023-09-22").rows
        seed_cells = rows[rows.index(["1st", "2nd", "3rd", "4th", "5th", "6th"]) + 1]
        return [seed for seed, text in enumerate(seed_cells, start=1) if text == "0%"]

    assert list_impossible_seeds("ATL") == [3, 4, 5, 6]  # a bye clinched
    assert list_impossible_seeds("MIN") == [4, 5, 6]  # the division clinched
    assert list_impossible_seeds("TOR") == [1, 2, 3]  # eliminated from the division
    assert list_impossible_seeds("SEA") == []


def test_columns_match_season_stages(client):
    def list_stage_headings(day, table_title):
        headings = fetch_page(client, f"/archive/{day}?columns=all").find_row(table_title)
        return [
            heading for heading in headings if heading.split()[0] in ("Make", "Win", "Wild", "Earn")
        ]

    assert list_stage_headings("1951-08-11", "National League") == [
        "Win pennant",
        "Win World Series",
    ]
    assert list_stage_headings("1951-10-02", "The field") == ["Win pennant", "Win World Series"]
    assert list_stage_headings("1981-09-20", "AL East") == [
        "Make playoffs",
        "Win pennant",
        "Win World Series",
    ]
    assert "Earn bye" not in list_stage_headings("2020-09-20", "AL East")
    assert "Earn bye" in list_stage_headings("2023-09-22", "AL East")
