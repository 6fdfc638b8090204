"""Tests for the Stats API's rosters and players, on recorded responses."""

import gzip
import json

import pytest

from pennant.errors import BadInputError
from pennant.league.mlb import get_mlb_rules
from pennant.model.rosters.player_table import PlayerTable
from pennant.model.rosters.projection import project_rosters
from pennant.sources.files.lahman import read_lahman_players
from pennant.sources.http_client import HttpClient
from pennant.sources.mlb.rosters import MlbRosterFeed, parse_mlb_players
from tests.support.real_data import get_data_path


def read_recording(name):
    return gzip.decompress(get_data_path("players", f"{name}.json.gz").read_bytes())


def parse_recorded_players(year):
    document = json.loads(read_recording("people_yearByYear_2020"))
    return {player.name: player for player in parse_mlb_players(document, get_mlb_rules(year))}


def test_roster_with_byte_order_mark_is_parsed(feed_server):
    feed_server.files["/api/v1/teams/133/roster"] = read_recording("roster_133_active_2022_bom")
    rules = get_mlb_rules(2022)
    with HttpClient(feed_server.feed_url) as http_client:
        roster = MlbRosterFeed(http_client, rules).fetch_roster(rules.get_team("ATH"))
    assert {"640462", "670124"} <= roster
    assert feed_server.requests == ["/api/v1/teams/133/roster?rosterType=40Man"]


def test_traded_player_has_a_stint_per_team_and_no_total():
    players = parse_recorded_players(2019)
    schoop = players["Jonathan Schoop"]
    assert [(stint.year, stint.team, stint.home_runs) for stint in schoop.batting] == [
        (2016, "BAL", 25),
        (2017, "BAL", 32),
        (2018, "BAL", 17),
        (2018, "MIL", 4),
    ]
    assert schoop.get_final_team(2018) == "MIL"
    assert len(players) == 56


def test_feed_and_lahman_give_the_same_projection():
    feed_players = [
        player for player in parse_recorded_players(2020).values() if player.get_final_team(2019)
    ]
    history = read_lahman_players(
        get_data_path("players", "lahman_1995-2025.zip"), range(2017, 2020)
    )
    names = {player.name for player in feed_players}
    lahman_players = [player for player in history.players if player.name in names]

    def project_players(players):
        table = PlayerTable.from_players(players, get_mlb_rules(2020), ())
        player_wins = project_rosters(table, {}).player_wins
        return {player.name: player_wins[player.id] for player in players}

    feed_wins = project_players(feed_players)
    assert feed_wins == pytest.approx(project_players(lahman_players), abs=0.02)
    assert max(feed_wins, key=feed_wins.get) == "Xander Bogaerts"


def test_invalid_person_is_omitted_and_name_is_made_printable():
    people = [{"id": 1, "fullName": "A\0B"}, {"id": "x"}, None]
    players = parse_mlb_players({"people": people}, get_mlb_rules(2025))
    assert [(player.id, player.name, player.batting) for player in players] == [("1", "A?B", ())]


@pytest.mark.parametrize("document", [{}, {"people": []}, []], ids=["no key", "empty", "list"])
def test_response_without_people_is_rejected(document):
    with pytest.raises(BadInputError):
        parse_mlb_players(document, get_mlb_rules(2025))
