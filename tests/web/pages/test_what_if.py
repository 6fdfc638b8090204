"""Tests of the what-if page in Chromium, with and without scripts."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from pennant.store.database import Database
from tests.support.databases import store_seasons
from tests.support.page_parser import fetch_page
from tests.support.real_data import load_real_season
from tests.support.site import create_test_app, serve_app
from tests.support.viewports import PHONE

NO_SCRIPTS = {"java_script_enabled": False}


@pytest.fixture(scope="module")
def site_2023_options(tmp_path_factory):
    """The `page_opener` options for a site that has the real 2023 season."""
    with Database(f"sqlite:///{tmp_path_factory.mktemp('2023')}/pennant.db") as database:
        store_seasons(database, load_real_season(2023, postseason=True))
        with serve_app(create_test_app(database)) as url:
            yield {"base_url": url}


def locate_pick_checkboxes(page, game_index=0):
    return page.get_by_role("group", name="Winner of").nth(game_index).get_by_role("checkbox").all()


def expect_status(page, expected_text):
    expect(page.get_by_role("status")).to_contain_text(expected_text)
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def hold_requests(page):
    """Intercept what-if requests, and return the list that collects their routes."""
    held_routes = []
    page.route("**/what-if?*", lambda route: held_routes.append(route))
    return held_routes


def release_request(page, held_routes):
    """Continue one request in `held_routes`, and wait until the page has read the response."""
    while not held_routes:
        page.wait_for_timeout(10)
    with page.expect_request_finished():
        held_routes.pop().continue_()
    page.wait_for_timeout(100)


def test_picks_update_page_without_reload_and_persist_in_url(page_opener):
    with page_opener("/what-if?team=SEA") as page:
        page.evaluate("window.sameDocument = true")
        page.get_by_role("button", name="Win division").first.click()
        away_checkbox, home_checkbox = locate_pick_checkboxes(page)
        away_checkbox.press("Space")
        home_checkbox.press("Space")
        expect_status(page, "1 game decided")
        expect(away_checkbox).not_to_be_checked()
        expect(home_checkbox).to_be_focused()
        expect(page.locator("[aria-sort=descending]")).to_have_text(["Win division"] * 6)

        page.get_by_label("Loses every game").select_option("NYY")
        expect_status(page, "games decided")
        expect(page).to_have_url(re.compile("date=2025-08-28.*lose_out=NYY.*pick="))
        assert page.evaluate("window.sameDocument")
        results_text = page.locator("#results").inner_text()
        page.reload()
        page.get_by_role("button", name="Win division").first.click()
        assert page.locator("#results").inner_text() == results_text

        page.get_by_label("Show the games of").select_option("MIA")
        expect(page.locator(".unlisted-picks input")).to_be_checked()
        page.get_by_label("Loses every game").first.select_option("")
        expect_status(page, "1 game decided")


def test_update_preserves_focused_select(page_opener):
    with page_opener("/what-if?team=SEA") as page:
        win_out_select = page.get_by_label("Wins every game").element_handle()
        win_out_select.type("Y")
        expect_status(page, "games decided")
        assert (
            win_out_select.evaluate("list => list === document.activeElement && list.value")
            == "NYY"
        )
        expect(page.get_by_label("Wins every game")).to_have_count(2)


def test_click_survives_update_during_mouse_down(page_opener):
    with page_opener("/what-if?team=SEA") as page:
        held_routes = hold_requests(page)
        locate_pick_checkboxes(page)[0].check()
        page.get_by_role("button", name="Win division").first.hover()
        page.mouse.down()
        release_request(page, held_routes)
        page.mouse.up()
        expect_status(page, "1 game decided")
        expect(page.locator("[aria-sort] button").first).to_be_focused()


def test_history_navigation_undoes_and_redoes_picks(page_opener):
    with page_opener("/what-if?team=SEA") as page:
        first_checkbox = locate_pick_checkboxes(page)[0]
        second_checkbox = locate_pick_checkboxes(page, 1)[1]
        first_checkbox.check()
        second_checkbox.check()
        page.get_by_label("Loses every game").type("Red S")
        expect_status(page, re.compile(r"\d\d games decided"))
        expect(page).to_have_url(re.compile("lose_out=BOS"))
        for expected_text in ("2 games decided", "1 game decided"):
            page.go_back()
            expect_status(page, re.compile(rf"\b{expected_text}"))
        expect(page.get_by_label("Loses every game")).to_have_value("")
        assert (first_checkbox.is_checked(), second_checkbox.is_checked()) == (True, False)
        page.go_forward()
        expect(second_checkbox).to_be_checked()


def test_pick_made_before_back_has_loaded_keeps_the_undo(page_opener):
    with page_opener("/what-if?team=SEA&adjust=SEA:2") as page:
        checkboxes = [locate_pick_checkboxes(page, index)[0] for index in range(3)]
        checkboxes[0].check()
        checkboxes[1].check()
        expect_status(page, "2 games decided")
        held_routes = hold_requests(page)
        page.go_back()
        checkboxes[2].check()
        query = parse_qs(urlsplit(page.url).query)
        assert query["pick"] == [checkboxes[index].input_value() for index in (0, 2)]
        assert (query["team"], query["adjust"]) == (["SEA"], ["SEA:2"])
        release_request(page, held_routes)
        release_request(page, held_routes)
        expect_status(page, "2 games decided")
        assert [checkbox.is_checked() for checkbox in checkboxes] == [True, False, True]


def test_failed_update_can_be_retried(page_opener):
    with page_opener("/what-if?team=SEA", expected_error_count=1) as page:
        page.route("**/what-if?*", lambda route: route.abort(), times=1)
        locate_pick_checkboxes(page)[0].check()
        expect_status(page, "The odds were not updated.")
        page.get_by_role("button", name="Try again").press("Enter")
        expect_status(page, "1 game decided")


@pytest.mark.parametrize("selector", ["[rel=prev]", "button:text-is('Go')"])
def test_changing_day_keeps_pick_that_has_no_response_yet(page_opener, selector):
    with page_opener("/what-if?team=SEA", expected_error_count=1) as page:
        page.route("**/what-if?*", lambda route: route.abort(), times=1)
        locate_pick_checkboxes(page, 2)[0].check()
        expect_status(page, "The odds were not updated.")
        page.locator("#page-header").locator(selector).dispatch_event("click")
        expect_status(page, "1 game decided")


def test_day_links_keep_picks(site_client):
    game = site_client.get("/api/v1/schedule").json()["games"][-1]
    page = fetch_page(site_client, "/what-if?pick={id}:{home}".format(**game))
    previous_url = next(link for link in page.links if link.startswith("/what-if?date=2025-08-27"))
    assert "1 game decided" in fetch_page(site_client, previous_url).text
    assert 'type="hidden" name="pick" value="{id}:{home}"'.format(**game) in page.html


def test_picks_of_another_day_are_reported_and_the_rest_apply(site_client):
    page = fetch_page(site_client, "/what-if?pick=1:NYY&series=wild_card:TEX&win_out=SEA")
    assert "Your picks of the Yankees and Rangers are left out" in page.text
    assert "games decided" in page.text


def test_skip_link_focuses_odds_region(page_opener):
    with page_opener("/what-if") as page:
        page.get_by_label("Show the games of").press("Tab")
        page.keyboard.press("Enter")
        expect(page.get_by_role("region", name="The odds")).to_be_focused()


def test_conflicting_picks_show_error_and_can_be_removed(page_opener):
    with page_opener("/what-if?win_out=NYY", expected_error_count=1) as page:
        page.get_by_label("Loses every game").select_option("NYY")
        expect_status(page, "The Yankees cannot both win out and lose out")
        page.get_by_label("Loses every game").first.select_option("")
        expect_status(page, "games decided")


@pytest.mark.parametrize("options", [{}, NO_SCRIPTS], ids=["scripts", "no scripts"])
def test_pagination_keeps_changed_and_new_picks(page_opener, options):
    with page_opener("/what-if", **options) as page:
        away_checkbox, home_checkbox = locate_pick_checkboxes(page)
        for checkbox in (away_checkbox, home_checkbox):
            checkbox.check()
            checkbox.press("Enter")
            expect(page).to_have_url(
                re.compile(f"pick=[^&]*{checkbox.input_value()[-3:].strip(':')}$")
            )
        expect_status(page, "1 game decided")
        expect(away_checkbox).not_to_be_checked()
        locate_pick_checkboxes(page, 1)[0].check()
        page.get_by_role("button", name="Later games").press("Enter")
        expect(page.locator(".unlisted-picks :checked")).to_have_count(2)
        expect_status(page, "2 games decided")
        page.get_by_role("button", name="Earlier games").click()
        expect(page.locator(".unlisted-picks :checked")).to_have_count(0)
        expect(home_checkbox).to_be_checked()


@pytest.mark.parametrize("options", [{}, NO_SCRIPTS], ids=["scripts", "no scripts"])
def test_strength_adjustment_updates_game_odds(page_opener, options):
    with page_opener("/what-if?team=SEA&model=coinflip", **options) as page:
        page.get_by_text("Make a trade").click()
        page.get_by_label("Your own strength for the Mariners").fill("100")
        page.get_by_label("Wins per 162 games to add to the Mariners").fill("8")
        page.keyboard.press("Enter")
        expect(page.locator("#results")).to_contain_text("Mariners (81.0 to 108.0)")
        expect(page).to_have_url(re.compile("adjust=SEA(:|%3A)8&"))
        expect(page.locator(".game-list .team-SEA small").first).to_have_text("67%")


@pytest.mark.parametrize("options", [{}, NO_SCRIPTS], ids=["scripts", "no scripts"])
def test_real_wins_update_odds_while_typing(page_opener, options):
    with page_opener("/what-if?date=2025-08-25&model=coinflip", **options) as page:
        page.get_by_text("Make a trade").click()
        wins_input = page.get_by_label("Real wins to add to the Mariners")
        wins_input.press_sequentially("-1.5")
        if options:
            page.keyboard.press("Enter")
        expect(page.locator("#results")).to_contain_text("1.5 fewer wins in the Mariners’")
        expect(page).to_have_url(re.compile(r"add_wins=SEA(:|%3A)-1\.5"))
        expect(wins_input).to_have_value("-1.5")
        if not options:
            expect(wins_input).to_be_focused()


def test_postseason_win_out_and_series_picks(page_opener, site_2023_options):
    with page_opener("/what-if?date=2023-10-20&win_out=TEX", **site_2023_options) as page:
        rangers_cells = page.get_by_role("row", name="Rangers").last.get_by_role("cell")
        expect(rangers_cells.nth(3)).to_have_text("100%")
        expect(page.locator("select[name=series]")).to_have_count(3)
        page.get_by_label("World Series: ").select_option(label="Diamondbacks")
        expect_status(page, "Diamondbacks 100%")
        expect(rangers_cells.nth(4)).to_have_text("0%")


@pytest.mark.parametrize(
    "query", ["date=2023-09-24&team=ARI&win_out=ARI&adjust=SEA:3", "date=2023-10-01&lose_out=TB"]
)
def test_nothing_is_clipped_on_phone(page_opener, site_2023_options, query):
    with page_opener(f"/what-if?{query}", **PHONE, **site_2023_options) as page:
        elements = page.locator("html, .scrollable, .form-body, .pick-option, .pick-option span")
        find_clipped_script = (
            "all => all.filter(p => p.scrollWidth > p.clientWidth).map(p => p.innerText)"
        )
        assert elements.evaluate_all(find_clipped_script) == []


def test_picking_both_teams_leaves_game_undecided(site_client):
    game = site_client.get("/api/v1/schedule").json()["games"][0]
    page = fetch_page(site_client, "/what-if?pick={id}:{away}&pick={id}:{home}".format(**game))
    assert "so that game is left open" in page.text
    assert page.html.count(" checked>") == 2


def test_conflicting_win_outs_produce_one_note(site_client):
    query = "&".join(
        f"win_out={team_code}" for team_code in ("NYY", "BOS", "TB", "TOR", "BAL", "SEA", "HOU")
    )
    assert fetch_page(site_client, f"/what-if?{query}").text.count("lose out are left open") == 1
