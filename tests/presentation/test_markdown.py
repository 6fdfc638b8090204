"""Tests of Markdown output, through the commands and the API, read back by a Markdown parser."""

import json
import re

import pytest
from markdown_it import MarkdownIt

from pennant.league.mlb import get_mlb_rules
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.presentation.markdown import escape_markdown
from pennant.sources.rules_file import load_rules_provider
from pennant.store.database import Database
from tests.support.commands import run_pennant
from tests.support.databases import store_seasons
from tests.support.page_parser import ParsedPage, fetch_page
from tests.support.rules_files import build_rules_text
from tests.support.site import create_test_client

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
TABLE_TAGS = {"table", "thead", "tbody", "tr", "th", "td"}


def parse_markdown(text):
    return ParsedPage(PARSER.render(text))


def list_tags(page):
    return set(re.findall(r"<(\w+)", page.html))


def test_forecast_has_the_figures_and_order_of_the_race_page(site_client):
    response = site_client.get("/api/v1/forecasts/latest?format=md")
    assert response.headers["content-type"] == "text/markdown; charset=utf-8"
    assert response.text.startswith("Demo: ")
    headings, *rows = parse_markdown(response.text).rows[:6]
    page_headings, *page_rows = fetch_page(site_client, "/races/al-east").rows[:6]
    assert headings[:5] == ["AL East", "Record", "Proj. record", "Make playoffs", "Win division"]
    for row, page_row in zip(rows, page_rows, strict=True):
        assert page_row[0].startswith(row[0].partition(" (")[0])
        assert row[1:] == [page_row[page_headings.index(heading)] for heading in headings[1:]]


def test_rooting_guide_has_the_rows_of_the_team_page(site_client):
    text = site_client.get("/api/v1/rooting-guide?team=mariners&format=md").text
    headings, *rows = parse_markdown(text).rows
    assert headings == ["Game", "Cheer for", "If they win", "If they lose", "Swing"]
    page_rows = [row[1:4] + row[-1:] for row in fetch_page(site_client, "/teams/SEA").rows]
    assert rows
    assert all(row[1:] in page_rows for row in rows)


def test_standings_command_matches_the_api(database, sqlite_url):
    store_seasons(database, generate_synthetic_season(get_mlb_rules(1950), seed=1))
    client, url = create_test_client(database), "/api/v1/standings/1950-09-20"

    def run_standings(*options):
        return run_pennant("standings", "--date", "1950-09-20", *options, database_url=sqlite_url)

    teams = client.get(url).json()["teams"]
    assert json.loads(run_standings("--format", "json").stdout)["teams"] == teams
    text = run_standings("--format", "md").stdout
    assert text == client.get(url, headers={"Accept": "text/markdown"}).text
    record = "{wins}–{losses}".format(**teams[0])
    assert parse_markdown(text).find_row(teams[0]["nickname"])[1] == record
    assert re.search(rf"{teams[0]['nickname']}.* {record}", run_standings().stdout)


@pytest.mark.parametrize(
    "text",
    [
        "A | B \\| C\\",
        "[a](http://example.org) ![b](c) <a@example.org>",
        "*a* _b_ `c` ~~d~~ <b>e</b> &commat;f $g$",
        "@everyone <@123> <!channel> /u/name r/name #12 :smile: www.example.org",
    ],
)
def test_escaped_text_stays_text(text):
    page = parse_markdown(f"| A | B |\n| - | - |\n| {escape_markdown(text)} | next |")
    assert list_tags(page) == TABLE_TAGS
    cell, next_cell = page.rows[1]
    assert (cell.replace("\u200b", ""), next_cell) == (text, "next")
    assert not re.search(r"[@#:/.]\w", cell)


def test_escaping_joins_lines_and_leaves_ordinary_text():
    assert escape_markdown("A\n\n> B") == "A > B"
    assert escape_markdown("St. Louis A's <0.1% .583") == "St. Louis A's <0.1% .583"


@pytest.mark.parametrize("command", ["forecast --simulations 10", "standings", "rooting-guide"])
def test_team_name_cannot_make_markup(tmp_path, sqlite_url, command):
    rules_path = tmp_path / "rules.toml"
    rules_path.write_text(build_rules_text([4], year=2021).replace(" Sox", " _a_ www.b.org /u/c"))
    rules_provider = load_rules_provider(rules_path)
    season = generate_synthetic_season(rules_provider(2021), seed=1)
    with Database(sqlite_url, rules_provider=rules_provider) as database:
        store_seasons(database, season)
    options = ["--date", season.games[20].date, "--format", "md", "--rules", rules_path]
    page = parse_markdown(run_pennant(*command.split(), *options, database_url=sqlite_url).stdout)
    assert list_tags(page) - {"p"} == TABLE_TAGS | {"h3"}
    assert not re.search(r"www\.b|\.org|/u/c", page.text)
    assert "_a_ www.b.org /u/c" in " ".join(page.rows[1]).replace("\u200b", "")
