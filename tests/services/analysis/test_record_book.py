"""Tests for the record book search and the bundled record books."""

import csv
import datetime as dt
import re

import pytest

from pennant.errors import BadInputError
from pennant.forecasting import record_book
from pennant.league.mlb import get_mlb_rules
from pennant.league.stages import Stage
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.limits import PAST_DAY_SIMULATIONS
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.services.analysis.record_book import build_record_book, load_bundled_record_book
from pennant.services.season_cache import SeasonCache
from tests.support.commands import run_pennant
from tests.support.databases import publish_days, store_seasons
from tests.support.page_parser import fetch_page
from tests.support.real_data import load_real_season
from tests.support.site import create_test_client


def test_screening_pass_matches_exhaustive_search(database, monkeypatch):
    monkeypatch.setattr(record_book, "RECORD_LIST_LENGTH", 2)
    monkeypatch.setattr(record_book, "_SCREENING_SIMULATIONS", [512])
    store_seasons(database, load_real_season(1964))
    seasons, passes = SeasonCache(database), []
    book = build_record_book(
        seasons, [1964], "coinflip", 2048, lambda days, _: passes.append(days) or days
    )
    assert len(passes[1]) < len(passes[0])

    team_indexes = get_mlb_rules(1964).team_indexes
    odds = {
        day: seasons.get_forecaster(day).simulate("coinflip", 2048).odds[Stage.PLAYOFFS]
        for day in passes[0]
    }
    # The Cardinals and the Yankees won the pennants.
    min_odds = {
        team: min(day[team_indexes[team]] for day in odds.values()) for team in ("STL", "NYY")
    }
    max_odds = {
        team: max(day[team_indexes[team]] for day in odds.values())
        for team in team_indexes.keys() - min_odds
    }
    assert {entry.team: entry.odds for entry in book.comebacks} == pytest.approx(min_odds, abs=1e-8)
    assert [entry.odds for entry in book.collapses] == pytest.approx(
        sorted(max_odds.values())[:-3:-1]
    )
    # The Phillies led by six and a half games with twelve to play.
    worst_collapse = book.collapses[0]
    assert (
        worst_collapse.team,
        worst_collapse.date,
        worst_collapse.wins,
        worst_collapse.losses,
    ) == (
        "PHI",
        dt.date(1964, 9, 20),
        90,
        60,
    )


def test_records_command_prints_book_and_rejects_unfinished_season(sqlite_url, database):
    unfinished_season = generate_synthetic_season(
        get_mlb_rules(1950), 1, played_through=dt.date(1950, 5, 1)
    )
    store_seasons(database, unfinished_season, load_real_season(1951))
    options = ("--model", "coinflip", "--simulations", 256)
    result = run_pennant("records", "1950-1951", *options, database_url=sqlite_url)
    assert re.search(r"Collapses.*\n.*\n *Brooklyn Dodgers +1951-0", result.stdout)
    assert "not settled in 1950" in result.stderr
    with pytest.raises(BadInputError, match="not settled in 1950"):
        run_pennant("records", "1950", database_url=sqlite_url)


@pytest.mark.parametrize("model", BUILT_IN_MODELS)
def test_bundled_records_are_sorted_and_match_model_version(model):
    book = load_bundled_record_book(model)
    assert (book.model, book.model_version) == (model, BUILT_IN_MODELS[model].version)
    assert book.seasons == [year for year in range(1901, 2027) if year != 1994]
    for entries, sign in ((book.collapses, -1), (book.comebacks, 1)):
        assert (
            len({(entry.season, entry.team) for entry in entries}) == record_book.RECORD_LIST_LENGTH
        )
        assert entries == sorted(entries, key=lambda entry: sign * entry.odds)


def test_bundled_records_include_well_known_seasons():
    book = load_bundled_record_book("calibrated")
    collapses, comebacks = (
        {(entry.season, entry.team) for entry in entries}
        for entries in (book.collapses, book.comebacks)
    )
    assert collapses >= {(1951, "LAD"), (1995, "LAA"), (2007, "NYM"), (2011, "BOS")}
    assert comebacks >= {(1914, "ATL"), (1951, "SF"), (1964, "STL"), (2024, "DET")}


def find_entry(client, table, team_code):
    entries = client.get("/api/v1/records").json()[table]
    return next(entry for entry in entries if (entry["season"], entry["team"]) == (1951, team_code))


@pytest.mark.parametrize("first_year", [1948, 1951])
def test_entry_equals_its_day_and_its_season_page(database, first_year):
    store_seasons(database, *map(load_real_season, range(first_year, 1952)))
    client = create_test_client(database, on_request_simulations=PAST_DAY_SIMULATIONS)
    # The test client computes only some days of a graph. An archived day is always among them.
    book = load_bundled_record_book("calibrated")
    dates = [entry.date for entry in book.collapses + book.comebacks if entry.season == 1951]
    publish_days(database, dates, PAST_DAY_SIMULATIONS)
    for table, team_code in (("comebacks", "SF"), ("collapses", "LAD")):
        entry = find_entry(client, table, team_code)
        teams = client.get(f"/api/v1/forecasts/{entry['date']}").json()["teams"]
        day_odds = next(team["odds"]["playoffs"] for team in teams if team["team"] == team_code)
        assert entry["odds"] == day_odds
        assert entry["missing_seasons"] == list(range(1948, first_year))
        # With all its inputs, a day reproduces the bundled figure, unless that is outdated.
        assert (entry["bundled_odds"] == day_odds) == (first_year == 1948)
        date = dt.date.fromisoformat(entry["date"])
        expected_sentence = f"odds were {day_odds:.1%} on August {date.day}, 1951"
        assert expected_sentence in fetch_page(client, "/archive/1951").text
        rows = fetch_page(client, "/records").rows
        assert (
            next(row[1] for row in rows if f"1951 {entry['name']}" in row[0]) == f"{day_odds:.1%}"
        )
    has_note = "has not stored 1948–1950" in fetch_page(client, "/records").text
    assert has_note == (first_year == 1951)


def test_records_page_links_stored_dates_and_matches_api(database):
    store_seasons(database, load_real_season(1951))
    client = create_test_client(database)
    book, page = client.get("/api/v1/records").json(), fetch_page(client, "/records")
    entries = book["collapses"] + book["comebacks"]
    archive_links = {link for link in page.links if link.startswith("/archive/")}
    assert archive_links == {
        f"/archive/{entry['date']}" for entry in entries if entry["season"] == 1951
    }
    assert "1951 Brooklyn Dodgers" in page.text
    csv_lines = client.get("/api/v1/records?format=csv&table=comebacks").text.splitlines()
    assert [float(row["odds"]) for row in csv.DictReader(csv_lines)] == [
        entry["odds"] for entry in book["comebacks"]
    ]
    assert client.get("/api/v1/records?model=classic").json()["model"] == "classic"
