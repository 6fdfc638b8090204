"""Tests of embedding the widget in another site."""

import pytest
from playwright.sync_api import expect
from starlette.responses import HTMLResponse

from tests.support.site import create_test_client, serve_app


def test_other_site_can_frame_only_the_widget(page_opener, site_url):
    with page_opener("/teams/SEA", expected_error_count=1) as page:
        odds = page.locator(".stats dd").first.inner_text()
        snippet = page.get_by_label("paste this into its HTML").input_value()
        blog_html = (
            f'<link rel="icon" href="data:,">{snippet}<iframe src="{site_url}/teams/SEA"></iframe>'
        )
        with serve_app(HTMLResponse(blog_html)) as blog_url:
            page.goto(blog_url)
        widget_frame, team_page_frame = page.frames[1:]
        expect(widget_frame.get_by_role("link", name="Seattle Mariners")).to_be_visible()
        expect(widget_frame.locator("main")).to_contain_text(odds)
        size_script = (
            "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
        )
        assert widget_frame.evaluate(size_script) == [360, 200]
        assert "Mariners" not in team_page_frame.content()


@pytest.mark.parametrize(
    ("url", "status", "expected_ancestors"),
    [
        ("/embed/teams/NYY", 200, "*"),
        ("/embed/teams/XYZ", 404, "*"),
        ("/teams/NYY", 200, "'none'"),
        ("/embed/team/NYY", 404, "*"),
        ("/embed/teams/NYY?theme=blue", 400, "*"),
        ("/embed/teams/NYY?date=tomorrow", 400, "*"),
    ],
)
def test_frame_ancestors_header(site_client, url, status, expected_ancestors):
    response = site_client.get(url)
    assert response.status_code == status
    assert response.headers["content-security-policy"].endswith(
        f"frame-ancestors {expected_ancestors}"
    )


def test_dated_page_also_offers_that_days_widget(site_client):
    html = site_client.get("/teams/SEA?date=2025-08-27").text
    assert "/embed/teams/SEA?date=2025-08-27&quot;" in html
    assert "/embed/teams/SEA&quot;" in html
    assert '<meta property="og:type" content="website">' in html


def test_empty_site_keeps_each_resources_type(database):
    client = create_test_client(database)
    assert client.get("/teams/NYY/card.png").content.startswith(b"\x89PNG")
    assert client.get("/teams/NYY/feed.atom").headers["content-type"] == "application/atom+xml"
    assert client.get("/teams/XYZ/feed.atom").status_code == 404
    assert "No odds to show" in client.get("/embed/teams/NYY").text
