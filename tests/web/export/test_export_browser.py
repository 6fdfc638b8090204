"""Uses an exported site in Chromium, under a sub-path of a plain file server."""

from playwright.sync_api import expect

from tests.support.static_site import serve_directory
from tests.support.viewports import DESKTOP


def test_controls_work_without_a_server(exported_league, browser):
    with (
        serve_directory(exported_league.directory) as url,
        browser.new_context(**DESKTOP) as context,
    ):
        page, errors = context.new_page(), []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", errors.append)
        page.goto(f"{url}odds/")
        page.get_by_role("link", name="Previous day").click()
        expect(page).to_have_url(f"{url}odds/archive/2024-09-25/")

        page.locator("#team-picker").select_option("ATL")
        expect(page.locator("#panel-ATL")).to_be_visible()
        table = page.locator("[data-sortable] table").first
        expect(table.locator("tbody tr").first).to_contain_text("Mets")
        for _ in ("descending", "ascending"):
            table.locator("thead button").first.click()
        expect(table.locator("tbody tr").last).to_contain_text("Mets")

        page.get_by_role("link", name="Schedule", exact=True).click()
        page.get_by_text("One team's games").click()
        page.locator(".team-links").get_by_role("link", name="Mets").click()
        expect(page.locator("h1")).to_have_text("Remaining Mets games")

        page.goto(f"{url}odds/teams/ATL/")
        assert f'src="{url}odds/embed/teams/ATL/"' in page.locator("#snippet").input_value()
        assert not errors
        # The page's own policy blocks an inline style, although the server sends no header.
        page.evaluate("document.body.setAttribute('style', 'display: none')")
        expect(page.locator("h1")).to_be_visible()
