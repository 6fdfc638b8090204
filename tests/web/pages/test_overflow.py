"""Tests that no page overflows or clips its text, even if every team has the longest name."""

from copy import replace
from pathlib import Path

import pytest

from pennant.league.game_state import Half
from pennant.league.mlb import get_mlb_rules
from pennant.store.database import Database
from pennant.web.app import PAGE_ROUTERS
from tests.support.databases import store_seasons
from tests.support.live_deployment import HOME_BLOWOUT, HOME_TRAILING
from tests.support.real_data import load_real_season
from tests.support.site import create_test_app, serve_app

OVERFLOW_SCRIPT = Path(__file__).with_name("overflow.js").read_text()
RENAME_SCRIPT = """([pattern, name]) => {
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    texts.currentNode.data = texts.currentNode.data.replace(new RegExp(pattern, "g"), name);
  }
}"""
NICKNAMES = [team.nickname for team in get_mlb_rules(2025).teams]
PAGE_URLS = (
    *("/", "/?group=all", "/standings", "/schedule", "/schedule?team=ARI", "/ratings", "/graphs"),
    *("/races/nl-west", "/teams", "/teams/ARI", "/what-if?team=ARI&win_out=ARI", "/archive"),
    *("/archive/2025", "/archive/2025-08-27", "/records", "/accuracy", "/streaks", "/method"),
    *("/embed/teams/ARI", "/bracket"),
)
POSTSEASON_URLS = (
    "/?date=2023-10-20",
    "/teams/ARI?date=2023-10-20",
    "/what-if?date=2023-10-20&win_out=ARI",
)
# Width and text size in pixels, and whether every table must fit without scrolling.
VIEWPORTS = (
    (375, 16, True),
    (375, 24, False),
    (768, 16, False),
    (1280, 16, True),
    (1280, 32, False),
)


def find_overflows(page, urls):
    cdp_session, overflows_by_case = page.context.new_cdp_session(page), {}
    for url in urls:
        assert page.goto(url).ok
        page.evaluate(RENAME_SCRIPT, ["|".join(NICKNAMES), max(NICKNAMES, key=len)])
        for width, font_size, must_fit_tables in VIEWPORTS:
            cdp_session.send("Page.setFontSizes", {"fontSizes": {"standard": font_size}})
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("getComputedStyle(document.body).fontSize") == f"{font_size}px"
            # The scorecard has a column for each model, so it cannot fit on a phone.
            overflows_by_case[url, width, font_size] = page.evaluate(
                OVERFLOW_SCRIPT, must_fit_tables and url != "/accuracy"
            )
    return [f"{case}: {overflows[0]}" for case, overflows in overflows_by_case.items() if overflows]


def test_page_urls_cover_every_route():
    paths = [url.partition("?")[0] for url in PAGE_URLS]
    page_routes = [route for router in PAGE_ROUTERS for route in router.routes]
    assert [
        route.path for route in page_routes if not any(map(route.path_regex.match, paths))
    ] == []


def test_regular_season_pages_do_not_overflow(page_opener):
    with page_opener("/method") as page:
        assert find_overflows(page, PAGE_URLS) == []


@pytest.fixture
def postseason_site_url(tmp_path):
    with Database(f"sqlite:///{tmp_path}/pennant.db") as database:
        store_seasons(database, load_real_season(2023, postseason=True))
        with serve_app(create_test_app(database)) as url:
            yield url


def test_postseason_pages_do_not_overflow(page_opener, postseason_site_url):
    with page_opener("/method", base_url=postseason_site_url) as page:
        assert find_overflows(page, POSTSEASON_URLS) == []


def test_live_pages_do_not_overflow(page_opener, live_deployment):
    live_deployment.set_game_states(final=True, BOS=HOME_BLOWOUT)
    live_deployment.set_game_states(
        ARI=replace(HOME_BLOWOUT, inning=12, half=Half.BOTTOM, away_score=21), ATL=HOME_TRAILING
    )
    with serve_app(live_deployment.client.app) as url, page_opener("/method", base_url=url) as page:
        assert find_overflows(page, ["/", "/teams/ARI"]) == []


def test_overflow_script_detects_overflow(page_opener):
    with page_opener("/") as page:
        page.evaluate("document.querySelector('.games .emphasized').textContent = '9'.repeat(60)")
        assert any(
            overflow.startswith("overflows") for overflow in page.evaluate(OVERFLOW_SCRIPT, False)
        )
