"""Tests that the demo season's pages match the API documents that they render."""

import csv
import re
from html import escape

import pytest

from tests.support.page_parser import fetch_page

DAY = "2025-08-28"
DAILY_PATHS = ("/", "/standings", "/schedule", "/ratings", "/graphs", "/what-if", "/teams/NYY")
PAGE_URLS = (*DAILY_PATHS, "/teams", "/archive", "/archive/2025", "/archive/2025-08-27", "/method")


def fetch_teams(client, date="latest", model="calibrated"):
    forecast = client.get(f"/api/v1/forecasts/{date}?model={model}").json()
    return {team["team"]: team for team in forecast["teams"]}


def find_bubble_team(client):
    """Return the forecast of the team whose playoff probability is closest to 0.5."""
    return min(fetch_teams(client).values(), key=lambda team: abs(team["odds"]["playoffs"] - 0.5))


def parse_number(text):
    return 0 if text == "–" else float(text.replace("−", "-").strip("%"))


@pytest.mark.parametrize("url", PAGE_URLS)
def test_page_has_demo_notice_attribution_and_no_inline_code(site_client, url):
    page = fetch_page(site_client, url)
    assert "This season is made up" in page.text
    assert "<title>Demo: " in page.html
    assert "obtained free of charge from and is copyrighted by Retrosheet" in page.text
    assert not re.search(r"<style| style=[^&]|<script(?! src=\"/)| on[a-z]+=", page.html)


@pytest.mark.parametrize("path", DAILY_PATHS)
def test_daily_page_has_date_model_links_and_api_links(site_client, path):
    page = fetch_page(site_client, path)
    assert re.search(r"games finished through August 28, 2025.*Computed", page.text)
    assert f"{path}?model=coinflip" in page.links
    api_responses = [site_client.get(link) for link in page.links if link.startswith("/api")]
    content_types = {
        response.raise_for_status().headers["content-type"][:8] for response in api_responses
    }
    assert content_types == {"applicat", "text/csv"}


def test_no_link_is_broken(site_client):
    links = set().union(*(fetch_page(site_client, url).links for url in PAGE_URLS))
    link_by_pattern = {re.sub(r"[A-Z]{2,3}\b|\d", "", link): link for link in sorted(links)}
    assert len(link_by_pattern) > 30
    assert not [link for link in link_by_pattern.values() if site_client.get(link).is_error]


def test_front_page_row_matches_api(site_client):
    team = find_bubble_team(site_client)
    page = fetch_page(site_client, "/?columns=all")
    row = dict(zip(page.find_row("AL East"), page.find_row(team["nickname"]), strict=True))

    def fetch_playoff_percent(*date_and_model):
        return 100 * fetch_teams(site_client, *date_and_model)[team["team"]]["odds"]["playoffs"]

    assert row["Record"] == f"{team['wins']}–{team['losses']}"
    assert row["Wins, 80% range"] == f"{team['wins_low']} to {team['wins_high']}"
    assert sum(map(int, row["Proj. record"].split("–"))) == 162
    expected = {
        "Make playoffs": fetch_playoff_percent(),
        "1-day change": fetch_playoff_percent() - fetch_playoff_percent("2025-08-27"),
        "7-day change": fetch_playoff_percent() - fetch_playoff_percent("2025-08-21"),
        "Classic model": fetch_playoff_percent("latest", "classic"),
        "Win World Series": 100 * team["odds"]["champion"],
    }
    actual = {heading: parse_number(row[heading].strip("<>")) for heading in expected}
    assert actual == pytest.approx(expected, abs=0.101)


def test_only_proven_status_displays_0_or_100_percent(site_client):
    page, cell_texts = fetch_page(site_client, "/?columns=all"), set()
    for team in fetch_teams(site_client).values():
        row = dict(zip(page.find_row("AL East"), page.find_row(team["nickname"]), strict=True))
        for stage, heading in (("playoffs", "Make playoffs"), ("division", "Win division")):
            displayed_status = {"0%": "eliminated", "100%": "clinched"}.get(row[heading], "open")
            assert displayed_status == team["status"][stage]
            cell_texts.add(row[heading])
    assert {"0%", "<0.1%"} <= cell_texts
    assert not {"0.0%", "100.0%"} & cell_texts


def test_ratings_default_to_classic_model(site_client):
    for url, model in (("/ratings", "classic"), ("/ratings?model=calibrated", "calibrated")):
        top_team = site_client.get(f"/api/v1/ratings/latest?model={model}").json()["teams"][0]
        assert (
            fetch_page(site_client, url).find_row(top_team["nickname"])[1]
            == f"{top_team['rating']:.3f}"
        )


def test_links_keep_date_and_model(site_client):
    links = fetch_page(site_client, "/archive/2025-08-26?model=classic").links
    assert {
        "/archive/2025-08-25?model=classic",
        "/archive/2025-08-27?model=classic",
        "/standings?date=2025-08-26&model=classic",
        "/teams/NYY?date=2025-08-26&model=classic",
    } <= links


def test_standings_show_proof_reasons(site_client):
    standings = site_client.get("/api/v1/standings/latest").json()["teams"]
    eliminated_teams = [
        team for team in standings if team["proofs"]["playoffs"]["verdict"] == "eliminated"
    ]
    text = fetch_page(site_client, "/standings").text
    assert text.count("cannot make the playoffs") == len(eliminated_teams) > 0
    assert all(team["proofs"]["playoffs"]["reason"] in text for team in eliminated_teams)


def test_schedule_pagination_lists_every_game_once(site_client):
    url, game_count = "/schedule?league=AL", 0
    while url:
        page = fetch_page(site_client, url)
        game_count += sum("at" in row and "Away" not in row for row in page.rows)
        next_link = re.search(r'href="([^"]+)">Later games', page.html)
        url = next_link and next_link[1].replace(escape("&"), "&")
    assert game_count == len(site_client.get("/api/v1/schedule?league=AL").json()["games"])


def test_rooting_guide_matches_api(site_client):
    team_code = find_bubble_team(site_client)["team"]
    nicknames = {code: team["nickname"] for code, team in fetch_teams(site_client).items()}
    page, preferred_codes = fetch_page(site_client, f"/teams/{team_code.lower()}"), set()
    for advice in site_client.get("/api/v1/rooting-guide").json()["advice"]:
        swing = abs(advice["after_home_win"] - advice["after_away_win"])
        if advice["team"] == team_code and advice["cheer_for"] and swing >= 0.0005:
            row = page.find_row(f"{advice['away']} at {advice['home']}")
            assert (row[1], row[-1]) == (nicknames[advice["cheer_for"]], f"{100 * swing:.1f}")
            preferred_codes.add(advice["cheer_for"])
    assert {team_code} < preferred_codes
    assert "No measurable difference" in page.text


def test_team_page_shows_win_targets(site_client):
    standings = site_client.get("/api/v1/standings/latest").json()["teams"]
    contenders = [team for team in standings if team["proofs"]["playoffs"]["verdict"] == "open"]
    contenders.sort(key=lambda team: team["wins"])
    for team, target, prefix in (
        (contenders[0], "chance", "at least"),
        (contenders[-1], "guarantee", "With"),
    ):
        wins = team["win_targets"][target]
        remaining_record = f"{wins - team['wins']}–{162 - wins - team['losses']}"
        text = fetch_page(site_client, f"/teams/{team['team']}").text
        assert f"{prefix} {wins} wins (going {remaining_record} from here)" in text


def test_chart_data_table_matches_api(site_client):
    team = find_bubble_team(site_client)
    rows = fetch_page(site_client, "/graphs?date=2025-08-27").rows
    header_row = next(row for row in rows if team["team"] in row)
    last_row = next(row for row in rows[rows.index(header_row) :] if row[0] == "Aug 27")
    odds = fetch_teams(site_client, "2025-08-27")[team["team"]]["odds"]["playoffs"]
    assert last_row[header_row.index(team["team"])] == f"{odds:.1%}"
    assert "Aug 28" not in [row[0] for row in rows]


def test_history_api_matches_daily_forecasts(site_client):
    team_code, url = find_bubble_team(site_client)["team"], "/api/v1/history?date=2025-08-27"
    assert f"{url}&model=calibrated" in fetch_page(site_client, "/graphs?date=2025-08-27").links
    history = site_client.get(url).json()
    daily_odds = next(
        team_history for team_history in history["teams"] if team_history["team"] == team_code
    )["odds"]["playoffs"]
    reader = csv.DictReader(site_client.get(f"{url}&format=csv").text.splitlines())
    odds_by_date = {
        row["date"]: float(row["odds_playoffs"]) for row in reader if row["team"] == team_code
    }
    assert odds_by_date == dict(zip(history["dates"], daily_odds, strict=True))
    assert history["dates"][-1] == "2025-08-27"
    for date in ("2025-08-21", "2025-08-27"):
        assert odds_by_date[date] == fetch_teams(site_client, date)[team_code]["odds"]["playoffs"]


def test_what_if_change_is_relative_to_baseline(site_client):
    team = find_bubble_team(site_client)
    query = f"what-if?date={DAY}&lose_out={team['team']}"
    what_if_team, baseline_team = (
        next(
            candidate
            for candidate in site_client.get(url).json()["teams"]
            if candidate["team"] == team["team"]
        )
        for url in (f"/api/v1/{query}", f"/api/v1/{query}&baseline=true")
    )
    rows = fetch_page(site_client, f"/{query}").rows
    row = next(row for row in reversed(rows) if row[0].startswith(team["nickname"]))
    assert row[2] == f"{team['wins']}–{162 - team['wins']}"
    change = what_if_team["odds"]["playoffs"] - baseline_team["odds"]["playoffs"]
    assert parse_number(row[4]) == pytest.approx(100 * change, abs=0.051)
