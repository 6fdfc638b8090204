"""Tests exported sites through a plain file server, and how later exports update them."""

import json
import re
from unittest.mock import Mock

import pytest

from pennant.errors import BadInputError, NotFoundError
from pennant.web.page_state import PageState
from tests.support.commands import run_pennant
from tests.support.page_parser import ParsedPage
from tests.support.site import create_test_client
from tests.support.static_site import crawl_site, read_files, serve_directory

PUBLIC_URL = "https://example.org/sport/odds"
MEDIA_TYPES = {
    *("text/html", "text/css", "text/javascript", "text/csv", "application/json"),
    *("application/atom+xml", "image/png", "image/svg+xml"),
}


def crawl_directory(site_path, public_url=None):
    with serve_directory(site_path) as url:
        return crawl_site(url, public_url)


def read_page(league, path):
    return ParsedPage((league.site_path / path / "index.html").read_text())


def list_archived_days(names):
    return {int(match[1]) for name in names if (match := re.match(r"archive/2024-09-(..)", name))}


@pytest.fixture
def rendered_days(monkeypatch):
    """The `day` of each page that is rendered from now on."""
    days, render = [], PageState.render

    def record_day(page_state, *arguments, **context):
        days.append(page_state.day and page_state.day.day)
        return render(page_state, *arguments, **context)

    monkeypatch.setattr(PageState, "render", record_day)
    return days


@pytest.mark.parametrize("sub_path", ["", "odds/"], ids=["root", "sub-path"])
def test_every_link_resolves(exported_league, sub_path):
    directory = exported_league.directory if sub_path else exported_league.site_path
    with serve_directory(directory) as url:
        responses = crawl_site(url + sub_path)
    assert responses.keys() >= {
        *("standings/", "model=classic/", "teams/ATL/", "schedule/team=ATL/", "embed/teams/ATL/"),
        *("archive/2024/", "archive/2024-09-22/", "api/v1/forecasts/2024-09-22.csv"),
        *("feed.atom", "teams/ATL/feed.atom", "teams/ATL/card.png", "clubs=XYZ/colours.css"),
    }
    assert any(path.startswith("races/") for path in responses)
    assert {response.headers["content-type"] for response in responses.values()} == MEDIA_TYPES
    assert responses["teams/ATL/card.png"].content.startswith(b"\x89PNG")


def test_omits_what_needs_a_server(exported_league):
    files = read_files(exported_league.site_path)
    assert list_archived_days(files) == {20, 22, 24, 25, 26}
    for name, content in files.items():
        if name.endswith(".html"):
            assert not re.search(r"<form|what-if/|live\.js|about:|· *</", content.decode()), name
            assert b'"Content-Security-Policy" content="default-src \'none\'' in content, name
    assert b'href="../2024-09-22/" rel="prev"' in files["archive/2024-09-24/index.html"]


def test_server_gives_the_same_content_at_each_path(exported_league):
    files = read_files(exported_league.site_path)
    with exported_league.open_database() as database:
        client = create_test_client(database)
        for name in ("forecasts/2024-09-24.json", "standings/2024-09-24.csv"):
            assert client.get(f"/api/v1/{name}").content == files[f"api/v1/{name}"]
        for path, query_url in {
            "model=classic/": "/?model=classic",
            "archive/2024-09-24/columns=all/": "/archive/2024-09-24?columns=all",
            "schedule/team=ATL/": "/schedule?team=ATL",
        }.items():
            page = client.get(f"/{path}").raise_for_status().text
            assert page == client.get(query_url).text
            assert ParsedPage(page).rows == read_page(exported_league, path).rows


def test_public_url_makes_previews_feeds_and_events_absolute(league):
    league.export_site(public_url=PUBLIC_URL)
    responses = crawl_directory(league.site_path, PUBLIC_URL)
    assert f'"og:image" content="{PUBLIC_URL}/teams/ATL/card.png?v=' in responses["teams/ATL/"].text
    assert f'href="{PUBLIC_URL}/archive/2024-09-25/"' in responses["teams/ATL/feed.atom"].text
    events = json.loads((league.site_path / "api/v1/events.json").read_text())["events"]
    assert events
    assert {event["url"].removeprefix(f"{PUBLIC_URL}/") for event in events} <= responses.keys()


def test_repeated_export_renders_and_writes_nothing(league, rendered_days):
    times = {path: path.stat().st_mtime_ns for path in league.site_path.rglob("*.*")}
    del times[league.site_path / ".pennant-export"]
    summary = league.export_site()
    assert (summary.written_count, summary.deleted_count, rendered_days) == (0, 0, [])
    assert {path: path.stat().st_mtime_ns for path in times} == times


def test_next_day_and_correction_update_only_the_affected_days(league, rendered_days, tmp_path):
    league.import_results(27)
    league.publish_days(27)
    league.export_site(today=27)
    assert {*rendered_days} == {None, 26, 27}
    assert read_page(league, "archive/2024-09-26").find_row("Diamondbacks")[0].endswith("x")

    rendered_days.clear()
    league.import_results(27, deciding_winner="ATL")
    league.publish_days(26, 27, published_on=28)
    league.export_site(today=28)
    assert {*rendered_days} == {None, 26, 27}
    retraction = "We retract the report that the Diamondbacks had clinched a playoff spot."
    responses = crawl_directory(league.site_path)
    assert retraction in responses["archive/2024-09-26/"].text
    assert retraction in responses["teams/ARI/feed.atom"].text
    assert "archive/2024-09-26/revision=0/" in responses

    league.export_site(today=28, site_path=tmp_path / "fresh")
    updated_files, fresh_files = read_files(league.site_path), read_files(tmp_path / "fresh")
    assert updated_files.keys() == fresh_files.keys()
    different_names = {name for name in fresh_files if fresh_files[name] != updated_files[name]}
    # The first export rasterized these, and no later one has replaced them.
    assert different_names == {f"date=2024-09-{day}/card.png" for day in (20, 22, 24, 25)}


def test_seasons_limit_the_archived_days(league):
    league.import_results(27, year=2023)
    league.publish_days(27, year=2023)
    league.export_site(years=[2023])
    responses = crawl_directory(league.site_path)
    assert responses.keys() >= {"archive/2023/", "archive/2023-09-27/", "teams/ATL/"}
    assert list_archived_days(read_files(league.site_path)) == {26}


def test_link_to_a_failing_url_is_omitted(league, monkeypatch):
    monkeypatch.setattr(
        "pennant.web.pages.races.build_measure_headings", Mock(side_effect=NotFoundError("None."))
    )
    (league.site_path / "graphs/index.html").unlink()
    league.export_site()
    assert "graphs/" not in crawl_directory(league.site_path)


def test_command_reports_edited_files_and_bad_seasons(league):
    settings = {"database_url": league.database_url, "rules": str(league.directory / "rules.toml")}
    with pytest.raises(NotFoundError, match=r"includes 2022-2023.*pennant backfill 2022-2023"):
        run_pennant("export", league.site_path, "--seasons", "2022-2024", **settings)
    with pytest.raises(BadInputError, match="'last'"):
        run_pennant("export", league.site_path, "--seasons", "last", **settings)
    (league.site_path / "static/site.css").write_text("body { color: navy }")
    result = run_pennant("export", league.site_path, "--seasons", "2024", **settings)
    assert "Did not overwrite 1 file that something else wrote or edited: static/site.css." in (
        result.stderr
    )
    assert (league.site_path / "static/site.css").read_text() == "body { color: navy }"
