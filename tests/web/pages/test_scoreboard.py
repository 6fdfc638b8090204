"""Tests of the live scoreboard in Chromium, against a mock feed on loopback."""

from copy import replace

import pytest
from playwright.sync_api import expect

from tests.support.live_deployment import FRIDAY, HOME_BLOWOUT, HOME_TRAILING, TIED_GAME
from tests.support.site import serve_app
from tests.support.viewports import PHONE


@pytest.fixture
def live_page_opener(live_deployment, page_opener):
    """A `page_opener` for the live site, with two games in progress."""
    live_deployment.set_game_states(ATL=TIED_GAME, DET=TIED_GAME)
    with serve_app(live_deployment.client.app) as base_url:
        yield lambda path, **options: page_opener(base_url + path, **options)


def install_fake_clock(page):
    page.clock.install()
    page.reload()


def locate_game_card(page, deployment, home_code):
    return page.locator(f"#game-{deployment.game_ids[home_code]}")


def advance_and_expect_text(page, locator, expected_text):
    """Advance the page's clock by 5 seconds, and expect `locator` to contain `expected_text`."""
    page.clock.fast_forward(5000)
    expect(locator).to_contain_text(expected_text)


def test_live_updates_preserve_focus_sort_and_scroll(live_page_opener, live_deployment):
    with live_page_opener("/") as page:
        install_fake_clock(page)
        page.get_by_role("combobox", name="Your team").select_option("ATL")
        page.locator("#scoreboard summary").press("Enter")
        braves_card = locate_game_card(page, live_deployment, "ATL")
        expect(braves_card).to_contain_text("Bottom 5th")
        expect(page.locator(".live-mark")).to_be_visible()
        table = page.locator("#picture table").last
        table.get_by_role("button", name="Today").first.press("Enter")
        mets_link = table.get_by_role("link", name="Mets")
        mets_link.focus()

        live_deployment.set_game_states(ATL=HOME_BLOWOUT)
        advance_and_expect_text(page, braves_card, "Top 8th")
        expect(braves_card.locator(".runs")).to_have_text(["4", "10"])
        expect(braves_card.get_by_role("img")).to_have_attribute("aria-label", "Runner on first")
        expect(table.locator("tbody th").first).to_contain_text("Braves")
        expect(mets_link).to_be_focused()

        live_deployment.set_game_states(ATL=HOME_TRAILING)
        advance_and_expect_text(page, braves_card, "Top 7th")
        expect(table.locator("tbody th").last).to_contain_text("Braves")
        expect(braves_card).to_be_visible()
        expect(page.locator(".team-panel:visible")).to_contain_text("Top 7th: down 5–2 vs. Royals")
        expect(page.locator("#team-picker")).to_have_value("ATL")
        expect(mets_link).to_be_focused()

        # A final result changes much of the page above the scroll position.
        clinch_sentence = page.get_by_text(
            "The Tigers clinch a playoff spot with a win, or a Twins loss."
        )
        expect(clinch_sentence).to_be_visible()
        expect(page.locator("#scores h2")).to_have_text("Scores: Thursday, September 26")
        link = page.get_by_role("link", name="Hardest schedules")
        link.focus()
        link_y = link.bounding_box()["y"]
        live_deployment.set_game_states(final=True, DET=HOME_BLOWOUT)
        live_deployment.run_update(FRIDAY)
        advance_and_expect_text(page, page.locator("h1"), "Tigers")
        expect(clinch_sentence).to_have_count(0)
        expect(locate_game_card(page, live_deployment, "DET")).to_contain_text("Final")
        expect(page.locator("#scores h2")).to_have_text("Scores: Thursday, September 26")
        expect(link).to_be_focused()
        assert link.bounding_box()["y"] == pytest.approx(link_y, abs=2)


def test_team_page_shows_own_and_influential_games(live_page_opener, live_deployment):
    with live_page_opener("/teams/NYM", **PHONE) as page:
        install_fake_clock(page)
        live_deployment.set_game_states(ATL=HOME_TRAILING)
        advance_and_expect_text(page, locate_game_card(page, live_deployment, "ATL"), "Top 7th")
        mets = next(
            team for team in live_deployment.fetch_live_report()["teams"] if team["team"] == "NYM"
        )
        expect(page.locator(".stats dd").first).to_contain_text(f"{mets['odds']['playoffs']:.1%}")
        expect(page.locator("#live li").first).to_contain_text("NYM")
        expect(locate_game_card(page, live_deployment, "DET")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_page_shows_offline_notice_and_can_pause_updates(live_page_opener, live_deployment):
    with live_page_opener("/", expected_error_count=1) as page:
        install_fake_clock(page)
        braves_card = locate_game_card(page, live_deployment, "ATL")
        notice = page.locator("#offline-notice")
        page.context.set_offline(True)
        page.clock.fast_forward(61_000)
        expect(notice).to_be_visible()
        page.context.set_offline(False)
        live_deployment.set_game_states(ATL=HOME_BLOWOUT)
        advance_and_expect_text(page, braves_card, "Top 8th")
        expect(notice).to_be_hidden()

        page.locator("#scoreboard summary").click()
        page.get_by_label("Keep up to date").uncheck()
        requests = []
        page.on("request", lambda request: requests.append(request))
        page.clock.run_for(30_000)
        assert not requests
        live_deployment.set_game_states(ATL=replace(HOME_BLOWOUT, inning=9))
        page.get_by_label("Keep up to date").check()
        advance_and_expect_text(page, braves_card, "Top 9th")


def test_page_uses_meta_refresh_without_scripts(live_page_opener, live_deployment):
    with live_page_opener("/", java_script_enabled=False) as page:
        assert page.locator("meta[http-equiv=refresh]").get_attribute("content") == "30"
        expect(page.get_by_label("Keep up to date")).to_be_hidden()
        live_deployment.set_game_states(ATL=HOME_BLOWOUT)
        page.reload()
        expect(locate_game_card(page, live_deployment, "ATL")).to_contain_text("Top 8th")


def test_past_day_has_no_scoreboard(live_deployment):
    live_deployment.set_game_states(ATL=HOME_BLOWOUT)
    for url in ("/archive/2024-09-27", "/teams/ATL?date=2024-09-26"):
        assert 'id="live"' not in live_deployment.client.get(url).raise_for_status().text


def test_page_warns_when_scores_are_stale(live_deployment):
    live_deployment.set_game_states(ATL=HOME_BLOWOUT)
    assert "No scores have come" not in live_deployment.client.get("/teams/ATL").text
    live_deployment.set_time(f"{FRIDAY} 20:03")
    assert "No scores have come since 8:00 p.m. ET" in live_deployment.client.get("/teams/ATL").text
