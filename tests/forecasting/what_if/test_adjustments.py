"""Tests for a what-if's strength overrides."""

import datetime as dt
import math

import pytest

from pennant.errors import BadInputError
from pennant.forecasting.forecaster import Forecaster
from pennant.forecasting.what_if.assumptions import TeamWins, WhatIf
from pennant.league.mlb import get_mlb_rules
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.reports.flattening import build_table_rows
from tests.support.games import index_by_team

FORECASTER = Forecaster(generate_synthetic_season(get_mlb_rules(2025), seed=2), dt.date(2025, 6, 1))
GAME = FORECASTER.snapshot.next_games[0]


def build_forecast(model="coinflip", simulations=20_000, **overrides):
    wins = {name: [*map(TeamWins.parse, texts.split())] for name, texts in overrides.items()}
    return FORECASTER.build_forecast(model, simulations, what_if=WhatIf(**wins))


@pytest.mark.parametrize(
    "overrides",
    [
        {"ratings": "SEA:108"},
        {"adjust": "Mariners:27"},
        {"adjust": "SEA:30 sea:−3"},
        {"ratings": "SEA:100", "adjust": "SEA:+8"},
    ],
)
def test_108_win_strength_wins_two_thirds_against_average_teams(overrides):
    forecast = build_forecast(**overrides)
    team = index_by_team(forecast)["SEA"]
    assert team.expected_wins == pytest.approx(team.wins + team.remaining * 2 / 3, abs=0.1)
    assert [dict(adjustment) for adjustment in forecast.adjustments] == [
        {"team": "SEA", "model_wins": 81, "wins": 108, "added_wins": round(team.remaining / 6, 2)}
    ]


@pytest.mark.parametrize(
    ("model", "add_wins", "expected_gain", "overrides"),
    [
        ("coinflip", "SEA:3", 3, {}),
        ("calibrated", "SEA:10 Mariners:2", 12, {}),
        ("calibrated", "SEA:-2.5", -2.5, {"ratings": "SEA:110", "adjust": "SEA:5"}),
    ],
)
def test_add_wins_changes_projection_by_that_many_wins(model, add_wins, expected_gain, overrides):
    before, after = (
        index_by_team(build_forecast(model, 10_000, **overrides, **trade))["SEA"].expected_wins
        for trade in ({}, {"add_wins": add_wins})
    )
    assert after - before == pytest.approx(expected_gain, abs=0.12)


def test_add_wins_is_rejected_without_remaining_games():
    forecaster = Forecaster(FORECASTER.season, dt.date(2025, 10, 15))
    with pytest.raises(BadInputError, match="SEA is 1, but it has no regular-season games left"):
        forecaster.build_forecast("coinflip", 1, what_if=WhatIf(add_wins=[TeamWins("SEA", 1)]))


def test_overrides_apply_to_next_games():
    games = build_forecast(simulations=1, ratings=f"{GAME.home}:108 {GAME.away}:54").games
    assert {game.id: game.home_win for game in games if game.home_win != 0.5} == {GAME.id: 0.8}


def test_overriding_with_model_ratings_changes_nothing():
    wins = zip(
        FORECASTER.rules.team_indexes,
        FORECASTER.get_estimate("calibrated").strengths.wins,
        strict=True,
    )
    overridden = build_forecast(
        "calibrated", 2000, ratings=" ".join(f"{team}:{team_wins}" for team, team_wins in wins)
    )
    baseline = build_forecast("calibrated", 2000)
    assert (overridden.teams, overridden.games) == (baseline.teams, baseline.games)


def test_report_and_csv_are_marked_adjusted():
    adjusted, baseline = (
        build_forecast(simulations=1, adjust="SEA:3"),
        build_forecast(simulations=1),
    )
    assert adjusted.notes[-1].kind == "adjusted"
    assert "Mariners (81.0 to 84.0)" in adjusted.notes[-1].text
    assert build_table_rows(adjusted)[0]["adjusted"]
    assert "adjusted" not in {
        *build_table_rows(baseline)[0],
        *(note.kind for note in baseline.notes),
    }


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        *(({"ratings": f"SEA:{x}"}, "from 10 to 152") for x in (math.nan, math.inf, 1540, 0.55)),
        *(({"adjust": f"SEA:{x}"}, "from -60 to 60") for x in (math.nan, -math.inf, 1540, 93)),
        ({"ratings": "SEA:150", "adjust": "SEA:20"}, "a strength of 170.0 wins"),
        ({"ratings": "SEA:90 Mariners:80"}, "two ratings"),
        *(({"add_wins": f"SEA:{x}"}, "games left, it must be from -") for x in (math.nan, 50)),
        ({"adjust": "XYZ:3"}, "No team went by 'XYZ'"),
        ({"adjust": "SEA"}, "such as SEA:3"),
        ({"adjust": "SEA:three"}, "such as SEA:3"),
    ],
)
def test_invalid_override_is_rejected(overrides, message):
    with pytest.raises(BadInputError, match=message):
        build_forecast(**overrides)
