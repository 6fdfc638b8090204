"""Tests of every page under the example rules files, and with leagues of different formats."""

import re
from contextlib import contextmanager

import pytest

from pennant.league.mlb import get_mlb_rules
from pennant.services import demo
from pennant.sources.rules_file import get_custom_rules, load_rules_provider
from tests.support.rules_files import EXAMPLE_RULES_DIRECTORY, build_rules_text
from tests.support.site import create_test_client

MIXED_BYES_RULES = build_rules_text(
    [3, 3],
    [5],
    extra_keys="calendar.follows_results = true\nleagues.XL.postseason.berths = 3\n"
    "leagues.YL.postseason.berths = 2",
)
MLB_TERMS_PATTERN = (
    r"MLB|[Mm]ajor|World Series|Division Series|Championship Series|Wild Card|\b[AN]L\b|American|"
    r"National|" + "|".join(team.nickname for team in get_mlb_rules(2025).teams)
)
DIVISION_TERMS_PATTERN = r"(?i)division|wild.card|both leagues|which league|the pennant|win pennant"


@contextmanager
def open_demo_site(rules_path):
    with demo.open_demo_database(load_rules_provider(rules_path)) as database:
        days = demo.populate_demo_database(database)
        for day in (*days[:2], days[-1]):
            demo.publish_demo_day(database, day, 500)
        yield create_test_client(database), get_custom_rules(database.rules_provider)


def fetch_page_texts(client, rules):
    """Return the text of the navigation's pages, a team's, the season's and the feed, by path."""
    navigation = re.search(r"<nav.*?</nav>", client.get("/").text, re.DOTALL)[0]
    paths = re.findall(r'href="(.*?)"', navigation)
    paths += [f"/teams/{rules.teams[0].code}", f"/archive/{rules.year}", "/feed.atom"]
    return {path: extract_text(client.get(path).raise_for_status().text) for path in paths}


def extract_text(html):
    labels = re.findall(r'(?:aria-label|title|content)="(.*?)"', html)
    return " ".join([re.sub(r"<[^>]*>", " ", html), *labels])


def find_matches(pattern, texts):
    return {(path, match) for path, text in texts.items() for match in re.findall(pattern, text)}


def test_single_table_league_omits_mlb_and_division_terms():
    with open_demo_site(EXAMPLE_RULES_DIRECTORY / "single-table.toml") as (client, rules):
        texts = fetch_page_texts(client, rules)
    assert (
        find_matches(MLB_TERMS_PATTERN, texts) | find_matches(DIVISION_TERMS_PATTERN, texts)
        == set()
    )
    assert all(name in texts["/bracket"] for name in ("Play-in Game", "Semifinal", "Coast Cup"))


def test_only_mlb_site_serves_mlb_history(tmp_path, site_client):
    paths = ["/records", "/accuracy", "/api/v1/records", "/api/v1/accuracy", "/api/v1/studies"]
    paths.append("/api/v1/studies/1901-1960")
    for page_path in ("/accuracy", "/streaks"):
        paths.append(re.search(rf'{page_path}/charts/[^"]*', site_client.get(page_path).text)[0])
    (tmp_path / "rules.toml").write_text(MIXED_BYES_RULES)
    with open_demo_site(tmp_path) as (client, rules):
        status_codes = {path: client.get(path).status_code for path in paths}
        streaks_html = client.get("/streaks").text
        linking_paths = ("/method", "/ratings", f"/teams/{rules.teams[0].code}")
        linking_html = "".join(client.get(path).raise_for_status().text for path in linking_paths)
    assert status_codes == dict.fromkeys(paths, 404)
    assert site_client.get("/api/v1/records").status_code == 200
    assert "Longest winning streaks" in streaks_html
    assert "1901" not in streaks_html
    assert not re.search(r'href="/(accuracy|records|streaks#)', linking_html)


def test_league_without_byes_has_null_bye_odds(tmp_path):
    (tmp_path / "rules.toml").write_text(MIXED_BYES_RULES)
    with open_demo_site(tmp_path) as (client, rules):
        assert find_matches(MLB_TERMS_PATTERN, fetch_page_texts(client, rules)) == set()
        teams = client.get("/api/v1/forecasts/latest").json()["teams"]
    bye_odds = {
        code: [team["odds"]["bye"] for team in teams if team["league"] == code]
        for code in ("XL", "YL")
    }
    assert sum(bye_odds["XL"]) == pytest.approx(1)
    assert bye_odds["YL"] == [None] * 5


def test_every_expansion_team_has_color():
    with open_demo_site(EXAMPLE_RULES_DIRECTORY / "mlb-32-clubs.toml") as (client, rules):
        assert "AL North" in fetch_page_texts(client, rules)["/"]
        stylesheet_urls = re.findall(r'rel="stylesheet" href="(.*?)"', client.get("/").text)
        css = "".join(client.get(url).text for url in stylesheet_urls)
    assert set(re.findall(r"\.team-(\w+) \{ --series-color", css)) == set(rules.team_indexes)
