"""Tests of page text on historical edge cases. Expected values come from the record books."""

import datetime as dt
import re

import pytest

from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.store.database import Database
from tests.support.databases import store_seasons
from tests.support.page_parser import fetch_page
from tests.support.real_data import load_data_games, load_real_season
from tests.support.site import create_test_client

EARLY_SEASON_WARNING = "mean little"


def build_strike_season():
    """Build the 1994 season, with the games that the strike canceled taken from its schedule."""
    schedule = load_data_games("retrosheet", "schedules", "1994SKED.TXT")
    canceled_games = [game for game in schedule if game.date > dt.date(1994, 8, 11)]
    return Season(get_mlb_rules(1994), [*load_real_season(1994).games, *canceled_games])


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    years = (1951, 1981, 2018, 2020, 2023, 2024, 2025)
    with Database(f"sqlite:///{tmp_path_factory.mktemp('history')}/pennant.db") as database:
        store_seasons(
            database,
            build_strike_season(),
            *(load_real_season(year, postseason=True) for year in years),
        )
        yield create_test_client(database)


def list_table_teams(page, heading, count):
    """Return the first `count` team names in the table under `heading`, without their badges."""
    start_index = next(index for index, row in enumerate(page.rows) if row[0] == heading) + 1
    return [
        re.sub("(?<=s)[xyze]$", "", row[0]) for row in page.rows[start_index : start_index + count]
    ]


def test_playoff_line_and_bracket_apply_tiebreaks(client):
    # With a game left, the Reds held the tiebreak over the Mets, and Toronto over the Yankees.
    page = fetch_page(client, "/races/nl-wild-card?date=2025-09-27")
    assert list_table_teams(page, "NL wild card", 4) == ["Cubs", "Padres", "Reds", "Mets"]
    page = fetch_page(client, "/archive/2025-09-27")
    assert list_table_teams(page, "AL East", 2) == ["Blue Jays", "Yankees"]
    for path in ("/", "/bracket"):
        text = fetch_page(client, f"{path}?date=2025-09-27").text
        assert all(f"Seed {seed}" in text for seed in ("1 Blue Jays", "4 Yankees", "6 Reds")), path


@pytest.mark.parametrize("day", ["2023-10-01", "2024-09-30"])
def test_front_page_and_standings_order_tied_teams_equally(client, day):
    front_page = fetch_page(client, f"/archive/{day}")
    standings_page = fetch_page(client, f"/standings?date={day}")
    for division in get_mlb_rules(2024).teams_by_division:
        assert list_table_teams(front_page, division, 5) == list_table_teams(
            standings_page, division, 5
        )


@pytest.mark.parametrize(
    ("url", "expected_text"),
    [
        ("/teams/DET?date=2024-09-22", "and hold the 3rd AL wild card, 1 game clear"),
        ("/teams/MIN?date=2024-09-22", "and are 1 game out of the last AL wild card"),
        ("/teams/CWS?date=2024-09-22", "36–120, 5th in the AL Central and 53½ games behind."),
        ("/teams/NYM?date=2025-09-27", "and are tied for the last NL wild card"),
        ("/teams/ARI?date=2024-09-30", "and missed the last NL wild card on a tiebreak"),
        ("/teams/NYM?date=2024-09-30", "and took the 3rd NL wild card"),
        ("/teams/PHI?date=2024-09-22", "PHI vs. LAD 5–1"),
        ("/teams/PHI?date=2024-09-22", "PHI vs. MIL 4–2"),
        ("/standings?date=2024-09-30", "The Diamondbacks, Braves and Mets finished tied"),
        ("/standings?date=2024-09-30", "The Mets came out ahead on their head-to-head record"),
        ("/standings?date=2024-09-26", "The Phillies have clinched the division"),
        ("/standings?date=2024-09-26", "Clinched the division and a bye"),
        ("/standings?date=2024-09-26", "So the Phillies will be one of the two best"),
        ("/schedule?date=2024-09-22&team=DET", "6 Tigers games to play"),
        ("/schedule?date=2023-10-10&team=TEX", "await their opponent in the AL Championship"),
        ("/schedule?date=2023-10-10&team=BAL", "No games are left"),
        ("/archive/1951-09-30", "The Dodgers and Giants must play off a tie"),
        ("/archive/1951-10-01", "the Giants lead their best-of-three playoff 1–0"),
        ("/teams/LAD?date=1951-10-03", "the Giants won the best-of-three playoff, 2–1"),
        ("/archive/2018-09-30", "Playoff for first place in the NL Central"),
        ("/archive/2018-09-30", "first place in the NL West, and meet in a one-game playoff"),
        ("/archive/2023-09-30", "Five teams each clinch a playoff spot"),
        ("/archive/2023-09-30", "The Diamondbacks, Astros, Marlins, Rangers and Blue Jays each"),
        ("/archive/2023-09-30", "Counts in the race for first place"),
        ("/archive/2023-10-04", "Four teams reach the Division Series"),
        ("/races/nl-wild-card?date=2020-09-22", "2nd or wild card"),
        ("/races/al-wild-card?date=2024-09-30", "Royals and Tigers have each clinched"),
        ("/archive/1994", "When play stopped, the"),
        ("/ratings?date=2024-09-30&model=coinflip", "which speaks against the model"),
        ("/ratings?date=2024-09-30&model=calibrated", "Neither test gives a reason to doubt"),
        ("/ratings?date=2024-09-30&model=classic", "neither test can say much against it"),
        ("/embed/teams/NYY?date=2024-04-10&model=classic", "Too early to trust"),
        ("/accuracy?seasons=2023-2026", "ahead, but within luck, on playoffs"),
    ],
)
def test_page_contains_expected_text(client, url, expected_text):
    assert expected_text in fetch_page(client, url).text


@pytest.mark.parametrize(
    ("url", "pattern"),
    [
        ("/archive/2018-09-30", "Little at stake"),
        ("/archive/1994", "so far|are now|have the best odds|are likeliest"),
        ("/archive/1981-05-01", "(either|[Ff]irst|[Ss]econd) half"),
        ("/standings?date=1981-05-01", "(either|[Ff]irst|[Ss]econd) half|half being played"),
    ],
)
def test_page_omits_misleading_text(client, url, pattern):
    assert not re.search(pattern, fetch_page(client, url).text)


def test_wild_card_graph_keeps_teams_that_collapsed(client):
    page = fetch_page(client, "/races/al-wild-card?date=2024-09-30")
    chart_headings = next(row for row in page.rows if "DET" in row)
    assert {"BAL", "KC", "DET", "MIN", "SEA"} <= set(chart_headings)
    assert not {"NYY", "CWS", "ARI"} & set(chart_headings)


def test_season_without_schedule_shows_its_last_standings(database):
    store_seasons(database, load_real_season(1994), load_real_season(2024))
    page = fetch_page(create_test_client(database), "/archive/1994")
    assert page.find_row("Expos")[1] == "74–40"
    assert {"/standings?date=1994-08-11", "/archive/1994-06-01"} <= page.links


def test_division_contender_can_be_eliminated_from_wild_card(client):
    # The Guardians could still catch the Twins, but not the holder of the last wild card.
    rows = fetch_page(client, "/standings?date=2023-09-20").rows
    division_row, wild_card_row = (row for row in rows if row[0] == "Guardians")
    assert division_row[6] != "E"
    assert wild_card_row[-1] == "E"


@pytest.mark.parametrize(
    "path", ["/", "/standings", "/schedule", "/ratings", "/graphs", "/teams/NYY", "/what-if"]
)
def test_classic_model_shows_early_season_warning(client, path):
    assert EARLY_SEASON_WARNING in fetch_page(client, f"{path}?date=2024-04-10&model=classic").text


def test_comparison_column_is_omitted_early_in_season(client):
    early_text = fetch_page(client, "/archive/2024-04-10?columns=all").text
    assert "Classic model" not in early_text
    assert EARLY_SEASON_WARNING not in early_text
    assert "Classic model" in fetch_page(client, "/archive/2025-09-27?columns=all").text


@pytest.mark.parametrize(("day", "model"), [("03-01", "calibrated"), ("09-30", "classic")])
def test_ratings_default_model_depends_on_date(client, day, model):
    assert f"by the {model} model" in fetch_page(client, f"/ratings?date=2024-{day}").html
