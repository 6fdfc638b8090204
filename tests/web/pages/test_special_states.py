"""Tests of pages in special states: empty, invalid, stale, preseason and revised."""

import datetime as dt
from copy import replace

import pytest

from pennant.league.games import Pitcher
from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.store.run_status import save_run_status
from tests.support.databases import publish_days, store_seasons
from tests.support.page_parser import fetch_page
from tests.support.site import create_test_client

JUNE_DATES = [dt.date(2024, 6, day) for day in (11, 12, 13)]


def test_empty_database_shows_setup_instructions(database):
    client = create_test_client(database)
    for url in ("/", "/archive", "/standings", "/schedule", "/ratings", "/graphs", "/what-if"):
        assert "pennant update" in fetch_page(client, url).text
    assert "made up" not in fetch_page(client, "/method").text


@pytest.mark.parametrize(
    ("url", "status", "expected_text", "expected_link"),
    [
        ("/teams/XYZ", 404, "No team went by 'XYZ'", "/teams/NYY"),
        ("/archive/1951", 404, "no games of 1951", "/archive/2025"),
        ("/archive/99999999999999999999", 400, "is not a date", "/archive/2025"),
        ("/nowhere", 404, "nothing at that address", "/"),
        ("/?model=<b>", 400, "no model '<b>'", "/"),
        ("/schedule?team=XYZ", 400, "XYZ", "/"),
        ("/what-if?win_out=NYY&lose_out=NYY", 400, "cannot both", "/what-if"),
    ],
)
def test_invalid_url_renders_error_page(site_client, url, status, expected_text, expected_link):
    page = fetch_page(site_client, url, status)
    assert expected_text in page.text
    assert expected_link in page.links
    assert "This season is made up" in page.text


def test_stale_data_banner_appears_on_every_page(database):
    store_seasons(
        database, generate_synthetic_season(get_mlb_rules(2024), 1, played_through=JUNE_DATES[0])
    )
    publish_days(database, JUNE_DATES[:1], simulations=100, on_time=True)
    fetched_at = dt.datetime(2024, 6, 12, 3, tzinfo=dt.UTC)
    with database.write() as connection:
        save_run_status(
            connection, fetched_at=fetched_at, fetch_due=fetched_at + dt.timedelta(minutes=15)
        )
    assert "out of date" not in fetch_page(create_test_client(database, fetched_at), "/").text
    later_client = create_test_client(database, fetched_at + dt.timedelta(days=3))
    for url in ("/", "/standings", "/method"):
        assert "last fetched on June 11, 2024, 11:00 p.m. ET" in fetch_page(later_client, url).text


def test_movers_use_previous_day_until_first_result(database):
    store_seasons(
        database, generate_synthetic_season(get_mlb_rules(2024), 1, played_through=JUNE_DATES[1])
    )
    publish_days(database, JUNE_DATES, on_time=True)
    client = create_test_client(database)
    morning_page = fetch_page(client, "/?columns=all")
    previous_page = fetch_page(client, f"/archive/{JUNE_DATES[1]}?columns=all")
    column_index = morning_page.find_row("AL East").index("1-day change")
    changes = [
        (float(morning_page.find_row(row[0])[column_index].replace("−", "-")), change)
        for row in previous_page.rows
        if len(row) > 10 and row[column_index][0] in "+−"
        if abs(change := float(row[column_index].replace("−", "-"))) > 6
    ]
    assert changes
    assert "In playoff odds, the" in morning_page.text
    assert "In playoff odds, the" not in fetch_page(client, f"/archive/{JUNE_DATES[2]}").text
    assert all(
        displayed_change == pytest.approx(change, abs=4) for displayed_change, change in changes
    )


def test_offseason_shows_upcoming_season(database):
    store_seasons(
        database,
        generate_synthetic_season(get_mlb_rules(2024), 1, played_through=dt.date(2024, 1, 1)),
    )
    publish_days(database, [dt.date(2024, 1, 10)], simulations=100, on_time=True)
    client = create_test_client(database)
    assert "The season opens on March 30, 2024" in fetch_page(client, "/").text
    assert "The Mets have yet to play" in fetch_page(client, "/teams/NYM").text
    assert "with the first games of the season" in fetch_page(client, "/graphs").text
    for url in ("/standings", "/ratings", "/schedule", "/what-if", "/archive/2024"):
        assert "No games played as of" in fetch_page(client, url).text


def test_corrected_day_shows_revision_and_links_original(database):
    season = generate_synthetic_season(get_mlb_rules(2024), 1, played_through=JUNE_DATES[0])
    store_seasons(database, season)
    publish_days(database, JUNE_DATES[:1], simulations=100)
    first_game, *other_games = season.games
    swapped_scores = {"home_score": first_game.away_score, "away_score": first_game.home_score}
    store_seasons(
        database,
        Season(
            get_mlb_rules(2024),
            [replace(first_game, winner=first_game.loser, **swapped_scores), *other_games],
        ),
    )
    publish_days(database, JUNE_DATES[:1], simulations=100)
    client, day_url = create_test_client(database), f"/archive/{JUNE_DATES[0]}"
    assert f"{day_url}?revision=0" in fetch_page(client, day_url).links

    def read_records(url):
        return {row[0]: row[1] for row in fetch_page(client, url).rows}

    assert read_records(f"{day_url}?revision=0") != read_records(day_url) == read_records("/")


def test_starter_name_is_html_escaped(database):
    starter = Pitcher("1", "<script>Starter</script>")
    games = generate_synthetic_season(get_mlb_rules(2024), 1, played_through=JUNE_DATES[0]).games
    store_seasons(
        database,
        Season(get_mlb_rules(2024), [replace(game, home_starter=starter) for game in games]),
    )
    publish_days(database, JUNE_DATES[:1], simulations=100)
    page = fetch_page(create_test_client(database), "/")
    assert starter.name in page.text
    assert starter.name not in page.html
