"""Tests of the front page's content and layout through a season. Records are the real ones."""

import gzip
import re
from html import unescape
from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from pennant.store.database import Database
from pennant.web.page_state import PageState
from pennant.web.sharing import images
from tests.support.databases import store_seasons
from tests.support.live_deployment import HOME_TRAILING, TIED_GAME
from tests.support.page_parser import fetch_page
from tests.support.real_data import load_real_season
from tests.support.site import create_test_app, create_test_client, serve_app
from tests.support.viewports import DESKTOP

SMALL_PHONE = {"viewport": {"width": 375, "height": 667}, "color_scheme": "dark"}
APRIL, AUGUST, SEPTEMBER, OCTOBER, JANUARY = (
    f"/archive/{day}"
    for day in ("2024-04-18", "2024-08-12", "2024-09-23", "2024-10-08", "2025-01-09")
)
ODDS_SELECTOR = "td.odds, .series p:not(.series-labels) .probability"


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    with Database(f"sqlite:///{tmp_path_factory.mktemp('front')}/pennant.db") as database:
        years = (1964, 2020, 2024, 2025)
        store_seasons(database, *(load_real_season(year, postseason=True) for year in years))
        yield database


@pytest.fixture(scope="module")
def app(database):
    return create_test_app(database, on_request_simulations=1024)


@pytest.fixture(scope="module")
def client(app):
    return TestClient(app)


@pytest.fixture(scope="module")
def site_url(app):
    with serve_app(app) as url:
        yield url


def list_rows(page, heading, row_count):
    """Return the first `row_count` rows of the table called `heading`, as dicts by heading."""
    headings = page.find_row(heading)
    rows = page.rows[page.rows.index(headings) + 1 :][:row_count]
    return [dict(zip(["team", *headings[1:]], row, strict=True)) for row in rows]


def assert_layout_meets_limits(page):
    """Check the first screen at both sizes, a phone's page height, and accessibility."""
    for screen in (DESKTOP, SMALL_PHONE):
        page.set_viewport_size(screen["viewport"])
        page.emulate_media(color_scheme=screen["color_scheme"])
        expect(page.locator("h1")).to_be_in_viewport(ratio=1)
        expect(page.locator(ODDS_SELECTOR).filter(visible=True).first).to_be_in_viewport(ratio=0.9)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.get_by_role("combobox", name="Your team").select_option("NYM")
    expect(page.locator("h1")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollHeight") <= 4000
    violations = Axe().run(page).response["violations"]
    assert not [
        (violation["id"], violation["nodes"][0]["html"])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize("url", [APRIL, AUGUST, SEPTEMBER, OCTOBER, JANUARY])
def test_layout_meets_limits(page_opener, url):
    with page_opener(url) as page:
        assert_layout_meets_limits(page)


def test_game_night_layout_meets_limits(page_opener, live_deployment):
    live_deployment.set_game_states(ATL=HOME_TRAILING, DET=TIED_GAME)
    with serve_app(live_deployment.client.app) as url, page_opener(url) as page:
        assert_layout_meets_limits(page)
        assert page.locator("#live").bounding_box()["height"] < 80
    assert measure_gzipped_bytes(live_deployment.client, "/") < 40_000


def measure_gzipped_bytes(client, url):
    """Return the gzipped size of the page at `url` with its stylesheets, scripts and images."""
    page = client.get(url)
    asset_urls = set(re.findall(r'"(/(?:static/|sparklines)[^"]+)"', page.text))
    assets = [client.get(unescape(asset_url)).raise_for_status() for asset_url in asset_urls]
    return sum(len(gzip.compress(response.content)) for response in (page, *assets))


def test_page_with_assets_is_under_40_kb(client):
    assert measure_gzipped_bytes(client, AUGUST) < 40_000


def test_chosen_team_comes_first_and_persists(page_opener):
    with page_opener(SEPTEMBER) as page:
        panel, picker = page.locator(".team-panel:visible"), page.locator("#team-picker")
        expect(panel).to_have_count(0)
        picker.press_sequentially("Tigers")
        page.reload()
        expect(picker).to_have_value("DET")
        assert panel.bounding_box()["y"] < page.locator("h1").bounding_box()["y"]
        row = page.locator("#picture tr", has_text="Tigers")
        for text in ("82–74", row.locator(".odds").first.inner_text(), "vs. Rays", "Cheer for"):
            expect(panel).to_contain_text(text)
        expect(panel).to_contain_text("Marlins over the Twins")

        page.get_by_role("link", name="Standings").click()
        marked_links = page.get_by_role("link", name="your team")
        expect(marked_links.first).to_contain_text("Tigers")
        expect(marked_links).to_have_count(page.locator("a.team-DET").count())
        page.get_by_role("link", name="Tigers").first.click()
        page.get_by_role("button", name="My team", pressed=True).press("Enter")
        page.goto(SEPTEMBER)
        expect(panel).to_have_count(0)
        assert page.context.cookies() == []


def test_sorting_hides_playoff_line(page_opener):
    with page_opener(SEPTEMBER) as page:
        cutoff_cell = page.locator("#picture .cutoff-row th").first
        expect(cutoff_cell).to_have_css("border-bottom-width", "2px")
        page.locator("#picture").get_by_role("button", name="Title").first.press("Enter")
        expect(cutoff_cell).to_have_css("border-bottom-width", "1px")


def test_controls_work_by_keyboard_without_scripts(page_opener):
    with page_opener(AUGUST, java_script_enabled=False, **SMALL_PHONE) as page:
        expect(page.get_by_role("link", name="Standings")).to_be_hidden()
        page.get_by_role("button", name="Menu").press("Enter")
        expect(page.get_by_role("link", name="Standings")).to_be_visible()
        page.keyboard.press("Escape")

        page.locator("#page-options summary").press("Enter")
        page.get_by_label("Day", exact=True).fill("2024-09-23")
        page.get_by_role("button", name="Go").press("Enter")
        page.get_by_text("The races, division by division").press("Enter")
        expect(page.get_by_role("link", name="AL East")).to_be_visible()
        page.get_by_role("link", name="Every column").first.press("Enter")
        expect(page.get_by_text("7-day change").first).to_be_visible()
        page.get_by_role("link", name="Find your team").press("Enter")
        page.get_by_role("link", name="Tigers").press("Enter")
        expect(page).to_have_url("/teams/DET?date=2024-09-23")


def test_playoff_picture_has_seeds_games_behind_and_folded_teams(client):
    page = fetch_page(client, SEPTEMBER)
    rows = list_rows(page, "American League", 8)
    assert [(row["team"].rstrip("xyz"), row["Record"], row["GB"]) for row in rows] == [
        ("Seed 1 Yankees", "92–64", "East"),
        ("Seed 2 Guardians", "90–67", "Central"),
        ("Seed 3 Astros", "85–72", "West"),
        ("Seed 4 Orioles", "86–70", "+4"),
        ("Seed 5 Royals", "82–74", "–"),
        ("Seed 6 Tigers", "82–74", "–"),
        ("Twins", "81–75", "1"),
        ("Mariners", "81–76", "1½"),
    ]
    assert "Out Rangers Blue Jays Athletics Angels White Sox" in page.text
    assert not any(row[0].startswith("White Sox") for row in page.rows)
    assert "playoff picture" not in fetch_page(client, "/archive/2024-07-31").text


def test_2020_runners_up_are_not_wild_cards(client):
    rows = list_rows(fetch_page(client, "/archive/2020-09-20"), "American League", 6)
    assert [row["GB"] for row in rows[3:]] == ["2nd"] * 3


def test_bracket_page_has_distinct_headings(client):
    headings = re.findall("<h[12]>(.*?)<", fetch_page(client, "/bracket?date=1964-09-20").html)
    assert headings == [
        *("The likeliest postseason", "The likeliest World Series"),
        "World Series pairings, likeliest first",
    ]


def test_bracket_aligns_each_series_with_the_next(page_opener):
    with page_opener(OCTOBER, **SMALL_PHONE) as page:
        for nickname in ("Royals", "Tigers", "Padres", "Mets"):
            wild_card, division = page.locator(".series", has_text=nickname).all()[:2]
            assert wild_card.bounding_box()["y"] == pytest.approx(
                division.bounding_box()["y"], 0.01
            )
        expect(division.locator(".series-labels")).to_have_text("Seed Wins Chance")
        expect(division.locator(".series-labels")).to_be_visible()


def test_unarchived_day_computes_two_forecasts_and_no_history(database, monkeypatch):
    client = create_test_client(database)
    documents, computed_keys = client.app.state.services.documents, []
    compute_document = documents._compute_document

    def record_computation(key, forecaster_factory):
        computed_keys.append((key.kind, key.model, key.date.day))
        return compute_document(key, forecaster_factory)

    monkeypatch.setattr(documents, "_compute_document", record_computation)
    fetch_page(client, AUGUST)
    assert computed_keys == [("forecast", "calibrated", 12), ("forecast", "calibrated", 11)]


def test_each_sparkline_ends_at_its_teams_odds(client):
    html = fetch_page(client, AUGUST).html
    [sprite_url] = set(re.findall(r'<image href="([^"]+)"', html))
    rows = {row.get("id"): row for row in ElementTree.fromstring(client.get(sprite_url).text)}
    for team in client.get("/api/v1/forecasts/2024-08-12").json()["teams"]:
        row = rows[team["team"]]
        # A row is 22 units high, with 0% at y = 19 and 100% at y = 3.
        assert float(row[-1].get("cy")) == pytest.approx(
            19 - 16 * team["odds"]["playoffs"], abs=0.1
        )
        top = re.search(rf'(?s)id="panel-{team["team"]}".*?viewBox="0 (\d+)', html)[1]
        assert row.get("transform") == f"translate(0 {top})"


@pytest.mark.parametrize(
    ("team_code", "day", "expected_text"),
    [
        ("NYY", "2024-09-18", "Just in Clinched a playoff spot"),
        ("CLE", "2024-09-23", "2024 AL Central champions"),
        ("NYM", "2024-10-09", "Just in On to the Championship Series"),
        ("LAD", "2024-10-30", "Just in 2024 World Series champions"),
        ("STL", "1964-10-04", "Just in 1964 National League champions"),
    ],
)
def test_team_page_and_card_celebrate_clinch(client, monkeypatch, team_code, day, expected_text):
    monkeypatch.setattr(images, "rasterize_svg", str.encode)
    assert expected_text in fetch_page(client, f"/teams/{team_code}?date={day}").text
    card = client.get(f"/teams/{team_code}/card.png?date={day}").text
    assert expected_text.removeprefix("Just in ") in card


def test_eliminated_team_is_not_celebrated(client):
    assert "celebration" not in fetch_page(client, "/teams/PHI?date=2024-10-09").html


def test_january_shows_last_season_and_omits_what_means_nothing_yet(client):
    page, team_page = (fetch_page(client, url) for url in (JANUARY, "/teams/LAD?date=2025-01-09"))
    # The 2025 season opened in Tokyo on March 18.
    assert "68 days until opening day" in page.text
    assert "The Dodgers are the defending champions" in page.text
    assert page.find_row("AL East")[1:3] == ["2024", "Proj."]
    assert page.find_row("White Sox")[1] == "41–121"
    assert "In 2024 they went 98–64, and they are the defending champions." in team_page.text
    full_page = fetch_page(client, f"{JANUARY}?columns=all")
    for checked_page in (page, team_page, full_page):
        assert "/archive/2024" in checked_page.links
        pattern = "(?i)classic model|cheer for|next games|whatever else happens|winning every game"
        assert not re.search(pattern, checked_page.text)


@pytest.mark.parametrize("model", ["classic", "coinflip"])
def test_headline_names_no_favorite_among_equal_teams(client, model):
    text = fetch_page(client, f"{JANUARY}?model={model}").text
    assert "There is no clear favorite to win the World Series" in text
    assert "have the best odds" not in text


def test_missing_season_names_download_command(client):
    assert "pennant download 1975" in fetch_page(client, "/archive/1975", 404).text
    assert "pennant download" not in fetch_page(client, "/archive/2150", 404).text


def test_pages_without_server_omit_date_form_what_ifs_and_polling(live_deployment, monkeypatch):
    monkeypatch.setattr(PageState, "has_server", False)
    live_deployment.set_game_states(ATL=TIED_GAME)
    for path in ("/", "/teams/ATL"):
        html = fetch_page(live_deployment.client, path).html
        assert 'id="live"' in html
        assert not re.search(r"<form|/what-if|live\.js|http-equiv", html)
