"""Tests for the article on standings and streaks, and the streak section of team pages."""

import re

import pytest

from pennant.league.mlb import get_mlb_rules
from pennant.reports.streaks import CurrentStreak
from pennant.services.analysis.study import ALL_ERAS, ERAS, load_bundled_study
from pennant.web.templating import get_template_environment
from tests.support.databases import store_seasons
from tests.support.page_parser import fetch_page
from tests.support.real_data import load_real_season
from tests.support.site import create_test_client


def extract_text(html):
    return " ".join(re.sub(r"<[^>]+>", " ", html).split())


def test_article_is_complete_with_empty_database(database):
    client = create_test_client(database)
    html = client.get("/streaks").text
    text = extract_text(html)
    assert "games of 1901–2026" in text
    assert re.findall(r"</strong> Figure (\d)\.", html) == list("1234567")
    assert re.search(r"equal schedules 0\.278 0\.2\d\d 0\.435 0\.4\d\d 0\.4\d\d", text)
    assert "New York Giants 1916 26" in text
    links = re.findall(r'href="(/api/v1/studies/[^"]+)"', html)
    assert [client.get(link).status_code for link in links] == [200] * 4


def test_bundled_studies_support_article_claims():
    era_studies = [load_bundled_study(*era) for era in ERAS]
    overall_study = load_bundled_study(*ALL_ERAS)
    for era in era_studies:
        last_place, uniform_error = era.ranks[0], era.find_best_distribution("uniform").error
        assert last_place.observed_spread == max(rank.observed_spread for rank in era.ranks)
        assert last_place.observed_spread > last_place.simulated_spread
        assert era.balance[0].slope == pytest.approx(era.balance[1].slope, abs=0.03)
        assert 0.35 < era.find_best_distribution("piecewise").error / uniform_error < 0.65
        assert uniform_error < era.chance_error < era.find_best_distribution("log_normal").error
    assert overall_study.momentum.observed > overall_study.momentum.shuffled
    assert -0.01 < overall_study.momentum.interval.low < overall_study.momentum.interval.high < 0
    assert overall_study.symmetry.p_value > 0.1
    assert max(overall_study.windows, key=lambda window: window.x_min).last < 2005


@pytest.mark.parametrize(
    ("fields", "sentence"),
    [
        ({"length": 1}, "won their last regular-season game."),
        (
            {"winning": False},
            "losing streak at least this long turns up somewhere in it 25.0% of the time.",
        ),
        ({"in_period": 1000}, "the majors saw about 50 of them a season."),
        ({"in_period": 1}, "In all of 2006–2025 the majors saw 1 such streak."),
        ({"in_period": 0}, "No winning streak of 2006–2025 was as long."),
    ],
)
def test_team_streak_sentences(fields, sentence):
    defaults = {"winning": True, "length": 6, "wins": 60, "losses": 50, "in_period": 100}
    streak = CurrentStreak(
        nickname="Mariners",
        by_chance=0.25,
        period="2006–2025",
        period_seasons=20,
        extensions=[],
        **defaults | fields,
    )
    assert sentence in extract_text(
        get_template_environment()
        .get_template("parts/streak.html")
        .render(streak=streak, rules=get_mlb_rules(2025))
    )


def test_team_page_has_streak_section(site_client):
    section = extract_text(site_client.get("/teams/SEA").text).partition("The streak")[2]
    assert re.search(
        r"Chance it gets there \w{3} \d+ (at|vs\.) [A-Z][a-zA-Z ]+ (\d\d%) \d+ \2 ", section
    )


def test_longest_finished_and_active_streaks_are_listed(database):
    # Cleveland won 22 in a row, from August 24 to September 14, 2017.
    store_seasons(database, load_real_season(2017))
    client = create_test_client(database)
    midstreak_page = fetch_page(client, "/streaks?date=2017-09-10")
    final_page = fetch_page(client, "/streaks")
    assert midstreak_page.rows.count(["Indians", "Since Aug 24", "18"]) == 2
    assert final_page.find_row("Indians") == ["Indians", "Aug 24–Sep 14", "22"]
    assert "still running" not in final_page.text
    assert "no team has won or lost two" in fetch_page(client, "/streaks?date=2017-04-02").text

    active_streaks = client.get("/api/v1/streaks?date=2017-09-10").json()["running"]
    standings = client.get("/api/v1/standings/2017-09-10").json()["teams"]
    assert {
        streak["team"]: streak["length"] * (1 if streak["winning"] else -1)
        for streak in active_streaks
    } == {team["team"]: team["streak"] for team in standings}
