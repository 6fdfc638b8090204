"""Tests for `Forecaster`."""

import datetime as dt
from copy import replace
from random import Random

import pytest

from pennant.errors import BadInputError, NoOddsError
from pennant.forecasting.forecaster import Forecaster
from pennant.forecasting.what_if.assumptions import WhatIf
from pennant.league.games import GameSource
from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.reports.forecast import Pick
from tests.support.games import index_by_team, with_winner
from tests.support.real_data import load_real_season

SEASON = generate_synthetic_season(get_mlb_rules(2025), seed=4)
JULY = dt.date(2025, 7, 1)


def randomize_results_after(season, day):
    rng = Random(1)

    def randomize_winner(game):
        game_without_batting = replace(game, home_batting=None, away_batting=None)
        return with_winner(game_without_batting, rng.choice(game.pair))

    later_game_ids = {game.id for game in season.results if game.finished > day and game.winner}
    return Season(
        season.rules,
        [randomize_winner(game) if game.id in later_game_ids else game for game in season.games],
    )


@pytest.mark.parametrize("model", BUILT_IN_MODELS)
@pytest.mark.parametrize("day", ["2023-03-29", "2023-08-12", "2023-10-01", "2023-10-18"])
def test_later_results_do_not_affect_reports(model, day):
    date, season = dt.date.fromisoformat(day), load_real_season(2023, postseason=True)
    original, randomized = (
        Forecaster(variant, date, [load_real_season(2022)])
        for variant in (season, randomize_results_after(season, date))
    )
    assert original.build_forecast(model, 2000) == randomized.build_forecast(model, 2000)
    assert original.build_ratings(model) == randomized.build_ratings(model)


def test_digest_depends_on_games_not_source():
    def compute_digest(games, prior_seasons=()):
        return Forecaster(Season(get_mlb_rules(2025), games), JULY, prior_seasons).inputs_digest

    renamed_games = [
        replace(game, id=f"x{game.id}", source=GameSource.FEED) for game in reversed(SEASON.games)
    ]
    corrected_games = [replace(SEASON.games[0], home_score=30, away_score=29), *SEASON.games[1:]]
    assert compute_digest(renamed_games) == compute_digest(SEASON.games)
    assert compute_digest(corrected_games) != compute_digest(SEASON.games)
    assert compute_digest(SEASON.games[:-1]) != compute_digest(SEASON.games)
    assert compute_digest(
        SEASON.games, [generate_synthetic_season(get_mlb_rules(2024), seed=1)]
    ) != compute_digest(SEASON.games)


@pytest.mark.parametrize(
    ("day", "phase"),
    [
        ("2023-01-15", "preseason"),
        ("2023-03-30", "regular_season"),
        ("2023-10-01", "postseason"),
        ("2023-10-31", "postseason"),
        ("2023-11-01", "complete"),
    ],
)
def test_phase_by_date(day, phase):
    assert (
        Forecaster(load_real_season(2023, postseason=True), dt.date.fromisoformat(day)).phase
        == phase
    )


def test_missing_schedule_gives_no_odds_or_proofs():
    forecaster = Forecaster(
        Season(get_mlb_rules(2025), [game for game in SEASON.games if game.date <= JULY]), JULY
    )
    with pytest.raises(NoOddsError, match="about 1,125 games missing"):
        forecaster.build_forecast("coinflip", 100)
    assert forecaster.build_ratings("classic").notes[0].kind == "partial_schedule"
    assert {team.proofs.division.verdict for team in forecaster.build_standings().teams} == {"open"}


@pytest.mark.parametrize(
    ("day", "expected_kinds"),
    [
        ("1994-08-11", ["hypothetical", "partial_schedule"]),
        ("2024-08-12", ["game_log_only"]),
        ("2024-09-30", []),
        ("2024-12-01", ["postseason_missing"]),
    ],
)
def test_game_log_note_kinds(day, expected_kinds):
    date = dt.date.fromisoformat(day)
    assert [
        note.kind for note in Forecaster(load_real_season(date.year), date).build_standings().notes
    ] == expected_kinds


def test_picking_all_real_winners_reproduces_final_standings():
    season = load_real_season(2024)
    forecaster = Forecaster(season, dt.date(2024, 9, 20))
    winners = {game.id: game.winner for game in season.games}
    picks = [Pick(game=game.id, winner=winners[game.id]) for game in forecaster.snapshot.remaining]
    teams = index_by_team(forecaster.build_forecast("calibrated", 500, what_if=WhatIf(picks)))
    assert (teams["NYM"].expected_wins, teams["NYM"].status.playoffs) == (89, "clinched")
    assert (teams["ARI"].expected_wins, teams["ARI"].status.playoffs) == (89, "eliminated")


def test_picks_can_clinch():
    """Detroit was tied with Kansas City and a game ahead of Minnesota, with two berths open."""
    forecaster = Forecaster(load_real_season(2024), dt.date(2024, 9, 22))
    games = [game for game in forecaster.snapshot.remaining if "DET" in game.pair]
    picks = [Pick(game=game.id, winner="DET") for game in games]
    statuses = [
        index_by_team(forecaster.build_forecast("coinflip", 100, what_if=WhatIf(pick_subset)))[
            "DET"
        ].status.playoffs
        for pick_subset in (picks[:3], picks)
    ]
    assert statuses == ["open", "clinched"]


@pytest.mark.parametrize("year", [1908, 1964, 1973, 1981, 1996, 2007, 2012, 2020, 2024])
def test_simulated_odds_match_proven_statuses(year):
    rng, forecaster = Random(year), Forecaster(load_real_season(year), dt.date(year, 9, 18))
    games = forecaster.snapshot.remaining
    for _ in range(12):
        sampled_games = rng.sample(games, rng.randrange(len(games) // 2, len(games)))
        picks = [Pick(game=game.id, winner=rng.choice(game.pair)) for game in sampled_games]
        for team in forecaster.build_forecast("coinflip", 4000, what_if=WhatIf(picks)).teams:
            for (stage, status), (_, odds) in zip(team.status, team.odds, strict=True):
                assert odds == {"clinched": 1, "eliminated": 0}.get(status, odds), (
                    team.team,
                    stage,
                )


def test_postseason_game_can_be_picked():
    forecaster = Forecaster(load_real_season(2016, postseason=True), dt.date(2016, 11, 1))
    (game_seven,) = forecaster.snapshot.upcoming_series_games
    teams = index_by_team(
        forecaster.build_forecast(
            "coinflip", 500, what_if=WhatIf([Pick(game=game_seven.id, winner="CLE")])
        )
    )
    assert (teams["CLE"].odds.champion, teams["CLE"].status.champion) == (1, "clinched")


def test_errors_name_invalid_pick_or_model():
    forecaster = Forecaster(SEASON, JULY)
    played_game, next_game = SEASON.games[0], forecaster.snapshot.remaining[0]
    with pytest.raises(BadInputError, match="not one left to play"):
        forecaster.build_forecast(
            "coinflip", 1, what_if=WhatIf([Pick(game="1", winner=played_game.home)])
        )
    with pytest.raises(BadInputError, match="No team went by 'XYZ'"):
        forecaster.build_forecast(
            "coinflip", 1, what_if=WhatIf([Pick(game=next_game.id, winner="XYZ")])
        )
    with pytest.raises(BadInputError, match="no model 'elo'"):
        forecaster.build_forecast("elo", 1)
