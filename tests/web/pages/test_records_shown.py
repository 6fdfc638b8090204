"""Ties and split-season records on pages, in the API and in the terminal."""

import csv

import pytest

from pennant.store.database import Database
from tests.support.commands import run_pennant
from tests.support.databases import store_seasons
from tests.support.page_parser import fetch_page
from tests.support.real_data import load_real_season
from tests.support.site import create_test_client


@pytest.fixture(scope="module")
def database_url(tmp_path_factory):
    """The Tigers went 90-63-1 in 1908. In 1981 the Astros went 28-29, and then 33-20."""
    url = f"sqlite:///{tmp_path_factory.mktemp('records')}/pennant.db"
    with Database(url) as database:
        store_seasons(database, load_real_season(1908), load_real_season(1981))
    return url


@pytest.fixture(scope="module")
def client(database_url):
    with Database(database_url) as database:
        yield create_test_client(database)


def find_row(rows, prefix):
    return next(row for row in rows if row and row[0].startswith(prefix))


def test_pages_show_ties(client):
    rows = fetch_page(client, "/standings?date=1908-10-08").rows
    assert find_row(rows, "American League")[1:5] == ["W", "L", "T", "Pct"]
    assert find_row(rows, "Tigers")[1:5] == ["90", "63", "1", ".588"]
    for url in ("/archive/1908-10-08", "/teams/DET?date=1908-10-08"):
        assert "90–63–1" in fetch_page(client, url).text


def test_standings_omit_ties_column_until_first_tie(client):
    rows = fetch_page(client, "/standings?date=1908-04-14").rows
    assert find_row(rows, "American League")[1:4] == ["W", "L", "Pct"]


@pytest.mark.parametrize("document", ["standings", "forecasts"])
def test_csv_has_ties(client, document):
    text = client.get(f"/api/v1/{document}/1908-10-08?format=csv").text
    tigers = next(row for row in csv.DictReader(text.splitlines()) if row["team"] == "DET")
    assert (tigers["wins"], tigers["losses"], tigers["ties"]) == ("90", "63", "1")


def test_terminal_shows_ties(database_url):
    arguments = "forecast", "--date=1908-10-08", "--model=coinflip", "--simulations=10"
    text = run_pennant(*arguments, database_url=database_url).stdout
    assert "90–63–1" in text


def test_split_season_shows_record_of_current_half(client):
    page = fetch_page(client, "/standings?date=1981-10-05")
    assert "Second-half standings" in page.text
    assert find_row(page.rows, "NL West")[1:8] == [
        *("W", "L", "T", "Pct", "GB"),
        *("First half", "Both halves"),
    ]
    assert find_row(page.rows, "Astros")[1:8] == ["33", "20", "0", ".623", "–", "28–29", "61–49"]
    assert find_row(page.rows, "Reds")[1:8] == ["31", "21", "0", ".596", "1½", "35–21", "66–42"]
    assert (
        "31–21 in the second half (66–42 in all), 2nd in the NL West and 1½ games behind"
        in fetch_page(client, "/teams/CIN?date=1981-10-05").text
    )
