"""End-to-end tests of the main user flows, in Chromium."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.viewports import DESKTOP, PHONE

PAGE_URLS = (
    *("/", "/standings", "/schedule?team=NYY", "/ratings", "/graphs", "/teams/NYY"),
    *("/what-if?team=NYY&win_out=BOS", "/archive", "/archive/2025", "/records", "/method"),
    *("/races/al-wild-card", "/embed/teams/NYY", "/bracket"),
)


def locate_column(page, table_name, column_number):
    return page.get_by_role("group", name=table_name).locator(
        f"tbody tr > :nth-child({column_number})"
    )


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["light desktop", "dark phone"])
def test_pages_fit_viewport_and_pass_accessibility_checks(page_opener, screen):
    with page_opener("/method", **screen) as page:
        for url in PAGE_URLS:
            page.goto(url)
            width = page.evaluate("document.documentElement.scrollWidth")
            assert width == screen["viewport"]["width"], url
            violations = Axe().run(page).response["violations"]
            serious_violations = [
                violation
                for violation in violations
                if violation["impact"] in ("serious", "critical")
            ]
            assert not [
                (violation["id"], violation["nodes"][0]["html"]) for violation in serious_violations
            ], url


def test_keyboard_sort_orders_every_division_and_resets(page_opener):
    with page_opener("/?columns=all") as page:
        team_cells = locate_column(page, "NL West", 1)
        classic_cells = locate_column(page, "NL West", 8)
        original_order = team_cells.all_inner_texts()
        button = page.get_by_role("button", name="Classic model").first
        for is_descending in (True, False):
            button.press("Enter")
            odds = [float(text.strip("<>%")) for text in classic_cells.all_inner_texts()]
            assert odds == sorted(odds, reverse=is_descending)
        assert team_cells.all_inner_texts() != original_order
        button.press("Enter")
        assert team_cells.all_inner_texts() == original_order


def test_navigation_to_team_page_keeps_date_and_model(page_opener):
    with page_opener("/") as page:
        page.locator("#page-options summary").click()
        page.get_by_role("link", name="Coinflip").click()
        page.get_by_role("link", name="Previous day").click()
        page.get_by_role("link", name="Mariners").first.click()
        expect(page).to_have_url("/teams/SEA?date=2025-08-27&model=coinflip")
        page.get_by_label("Day", exact=True).fill("2025-08-25")
        page.get_by_role("button", name="Go").click()
        expect(page).to_have_title(re.compile("Seattle Mariners.*August 25, 2025"))


def test_chart_shows_values_on_hover(page_opener):
    with page_opener("/graphs") as page:
        plot = page.locator(".plot").first
        plot.hover(position={"x": plot.bounding_box()["width"] - 1, "y": 100})
        last_row_cells = page.locator("figure").first.locator("tbody tr").last.locator("td")
        expect(page.locator(".crosshair b")).to_have_text("Aug 28")
        values = page.locator(".crosshair span").all_text_contents()[1::2]
        assert sorted(values) == sorted(last_row_cells.all_text_contents())


def test_column_toggle_reveals_hidden_columns_on_phone(page_opener):
    with page_opener("/standings", **PHONE) as page:
        heading = page.get_by_text("Last ten").first
        expect(heading).to_be_hidden()
        page.get_by_label("Show every column").check()
        expect(heading).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 375
