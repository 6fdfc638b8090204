"""Tests that every page without a date shows the live figures, and no dated page does."""

import pytest

from tests.support.live_deployment import FRIDAY, HOME_BLOWOUT, HOME_TRAILING
from tests.support.page_parser import fetch_page


def format_live_odds(deployment, team_code):
    team = next(t for t in deployment.fetch_live_report()["teams"] if t["team"] == team_code)
    return f"{team['odds']['playoffs']:.1%}"


def test_undated_pages_show_live_odds_and_unstored_finals(live_deployment):
    client, forecast = live_deployment.client, live_deployment.fetch_latest_forecast()
    braves = next(team for team in forecast["teams"] if team["team"] == "ATL")
    published_odds = f"{braves['odds']['playoffs']:.1%}"
    paths = ("/", "/teams/ATL", "/standings", "/races/nl-wild-card", "/embed/teams/ATL")
    assert published_odds in client.get("/embed/teams/ATL").text

    live_deployment.set_game_states(ATL=HOME_TRAILING)
    live_deployment.set_game_states(final=True, DET=HOME_BLOWOUT)
    live_odds = format_live_odds(live_deployment, "ATL")
    assert live_odds != published_odds
    for path in paths:
        assert live_odds in client.get(path).raise_for_status().text, path
    # The Tigers were 85-74 that morning. Their win clinches nothing until it is stored.
    tigers_page = client.get("/teams/DET").text
    assert "The Tigers are 86–74" in tigers_page
    assert "have clinched" not in tigers_page
    assert published_odds in client.get(f"/embed/teams/ATL?date={FRIDAY}").text
    assert live_deployment.fetch_latest_forecast() == forecast
    assert [team["odds"] for team in client.get("/api/v1/what-if").json()["teams"]] == [
        team["odds"] for team in live_deployment.fetch_live_report()["teams"]
    ]


def test_game_chances_and_rooting_guide_are_live(live_deployment):
    live_deployment.set_game_states(DET=HOME_TRAILING, ATL=HOME_BLOWOUT)
    games = {game["home"]: game for game in live_deployment.fetch_live_report()["games"]}
    tigers_win, twins_win = games["DET"]["home_win"], games["MIN"]["home_win"]
    client = live_deployment.client
    scenario = next(
        scenario
        for scenario in client.get("/api/v1/scenarios").json()["scenarios"]
        if (scenario["team"], scenario["prize"]) == ("DET", "playoffs")
    )
    # They clinch unless they lose and the Twins win.
    assert scenario["chance"] == pytest.approx(1 - (1 - tigers_win) * twins_win, abs=1e-5)
    page = fetch_page(client, "/teams/DET")
    assert f"{scenario['chance']:.0%} chance" in page.text
    assert f"Sep 27 vs. White Sox {tigers_win:.0%}" in page.text
    assert "2024 Live" in page.text

    advice = next(
        advice
        for advice in client.get("/api/v1/rooting-guide").json()["advice"]
        if (advice["team"], advice["home"]) == ("NYM", "MIL")
    )
    what_if = client.get(f"/api/v1/what-if?date={FRIDAY}&pick={advice['game']}:MIL").json()
    mets = next(team for team in what_if["teams"] if team["team"] == "NYM")
    assert mets["odds"]["playoffs"] == pytest.approx(advice["after_home_win"])
    for document in (what_if, client.get("/api/v1/finals").json()):
        assert "live" in {note["kind"] for note in document["notes"]}


def test_what_if_survives_end_of_picked_games(live_deployment):
    client, game_ids = live_deployment.client, live_deployment.game_ids
    picks = {"DET": "DET", "ATL": "KC", "MIL": "MIL"}
    query = f"date={FRIDAY}" + "".join(f"&pick={game_ids[h]}:{team}" for h, team in picks.items())
    live_deployment.set_game_states(final=True, DET=HOME_BLOWOUT, ATL=HOME_BLOWOUT)
    for _ in ("on the scoreboard", "stored"):
        text = fetch_page(client, f"/what-if?{query}").text
        assert "The Tigers beat the White Sox 10–4 on September 27, as picked." in text
        assert "Royals 10–4 on September 27, so the pick of the Royals is left out." in text
        what_if = client.get(f"/api/v1/what-if?{query}").json()
        assert what_if["picks"] == [{"game": game_ids["MIL"], "winner": "MIL"}]
        live_deployment.run_update(FRIDAY)
    assert client.get(f"/what-if/card.png?{query}").headers["content-type"] == "image/png"
    text = fetch_page(client, "/teams/ATL").text
    assert "on Friday, September 27, and in their own next game" in text


def test_first_pitch_invalidates_cached_responses(live_deployment):
    client, game_id = live_deployment.client, live_deployment.game_ids["MIL"]
    live_deployment.poll_scoreboard()
    what_if_path = f"/what-if?date={FRIDAY}&pick={game_id}:MIL"
    paths = ("/api/v1/scenarios", "/api/v1/finals", f"/api/v1{what_if_path}", what_if_path)
    pregame_texts = {path: client.get(path).raise_for_status().text for path in paths}
    live_deployment.set_game_states(DET=HOME_TRAILING, ATL=HOME_TRAILING)
    assert [path for path in paths if client.get(path).text == pregame_texts[path]] == []
