"""Tests for the roster projection, in a league of identical teams."""

from copy import replace

import pytest

from pennant.league.mlb import get_mlb_rules
from pennant.league.players import BattingStint, Player
from pennant.league.season import Season
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.model.rosters.park_factors import compute_park_effects
from pennant.model.rosters.player_table import PlayerTable
from pennant.model.rosters.projection import project_rosters


def build_batter(player_id, team_code, year, home_runs=18, age=28, scale=1.0):
    counts = {
        "plate_appearances": 600, "at_bats": 540, "hits": 117 + home_runs, "doubles": 27,
        "triples": 0, "home_runs": home_runs, "walks": 57, "strikeouts": 126, "stolen_bases": 0,
        "caught_stealing": 0,
    }  # fmt: skip
    stint = BattingStint(
        year=year - 1, team=team_code, **{key: round(scale * n) for key, n in counts.items()}
    )
    return Player(id=player_id, name=player_id, birth_year=year + 0.5 - age, batting=(stint,))


def project_league(year, extra_players=(), *, missing_teams=(), unsigned_share=0):
    """Project teams of five average batters. `extra_players` are `(player, new team or None)`."""
    rules = get_mlb_rules(year)
    assignments = [
        (build_batter(f"{team.code}{number}", team.code, year), team.code)
        for team in get_mlb_rules(year - 1).teams
        for number in range(5)
    ] + list(extra_players)
    rosters = {
        team.code: frozenset(player.id for player, code in assignments if code == team.code)
        for team in rules.teams
        if team.code not in missing_teams
    }
    table = PlayerTable.from_players((player for player, _ in assignments), rules, ())
    return project_rosters(table, rosters, unsigned_share)


def test_signing_moves_two_teams_by_the_players_value():
    star = build_batter("star", "NYY", 2025, home_runs=45)
    before, after = (project_league(2025, [(star, code)]) for code in ("NYY", "NYM"))
    value = after.player_wins["star"]
    expected = dict.fromkeys(after.team_wins, 0) | {"NYY": -value, "NYM": value}
    assert {code: wins - before.team_wins[code] for code, wins in after.team_wins.items()} == (
        pytest.approx(expected)
    )
    assert value > after.player_wins["NYY0"] + 1
    assert sum(after.team_wins.values()) == pytest.approx(0)


def test_free_agency_that_costs_every_team_the_same_moves_no_one():
    free_agents = [
        (build_batter(f"free{team.code}", team.code, 2025, home_runs=45), None)
        for team in get_mlb_rules(2025).teams
    ]
    team_wins = project_league(2025, free_agents, unsigned_share=0.5).team_wins
    assert team_wins == pytest.approx(dict.fromkeys(team_wins, 0))


def test_old_and_poor_players_never_lower_a_roster():
    extras = [
        (build_batter(f"old{number}", "NYY", 2025, home_runs=0, age=41), "NYM")
        for number in range(20)
    ]
    team_wins = project_league(2025, extras).team_wins
    assert team_wins["NYM"] == pytest.approx(team_wins["BOS"])


def test_playing_time_limits_what_a_team_can_gain():
    def compute_gain(player_count):
        extras = [(build_batter(f"x{n}", "NYY", 2025), "NYM") for n in range(player_count)]
        team_wins = project_league(2025, extras).team_wins
        return team_wins["NYM"] - team_wins["BOS"]

    assert compute_gain(1) < compute_gain(10) == pytest.approx(compute_gain(30), abs=0.05)


@pytest.mark.parametrize(
    ("year", "missing_teams", "omitted_teams"),
    [(1998, (), {"ARI", "TB"}), (2025, ("NYY", "SEA"), {"NYY", "SEA"})],
    ids=["expansion teams", "unknown rosters"],
)
def test_team_without_a_comparable_roster_moves_no_one(year, missing_teams, omitted_teams):
    team_wins = project_league(year, missing_teams=missing_teams).team_wins
    expected_codes = get_mlb_rules(year).team_indexes.keys() - omitted_teams
    assert team_wins == pytest.approx(dict.fromkeys(expected_codes, 0))


def test_too_few_rosters_give_no_projection():
    missing_teams = list(get_mlb_rules(2025).team_indexes)[:11]
    assert project_league(2025, missing_teams=missing_teams).team_wins == {}


def test_short_season_counts_as_full_playing_time():
    short_wins, full_wins = (
        project_league(year, [(build_batter("x", "NYY", year, scale=scale), "NYY")]).player_wins[
            "x"
        ]
        for year, scale in ((2021, 60 / 162), (2025, 1))
    )
    assert short_wins == pytest.approx(full_wins, rel=0.2)


def test_projected_seasons_own_statistics_are_ignored():
    player = build_batter("x", "NYY", 2025)
    later_stints = build_batter("x", "NYY", 2026, home_runs=70).batting
    later_player = replace(player, batting=player.batting + later_stints)
    assert project_league(2025, [(later_player, "NYY")]) == project_league(2025, [(player, "NYY")])


def test_park_effect_is_half_the_regressed_home_road_difference():
    rules = get_mlb_rules(1950)
    games = [
        replace(game, home_score=8 if game.home == "BOS" else 5, away_score=4, winner=game.home)
        for game in generate_synthetic_season(rules, seed=1).games
    ]
    # 81 home games of 12 runs and 81 road games of 9, each with 80 of the mean, 9 + 3/16.
    expected = ((81 * 12 + 735) / (81 * 9 + 735) - 1) / 2
    assert compute_park_effects([Season(rules, games)])["BOS"] == pytest.approx(expected, abs=0.005)
