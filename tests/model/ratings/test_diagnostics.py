"""Tests for rating uncertainty and diagnostics, on seasons with known true strengths."""

import datetime as dt
from copy import replace
from functools import cache

import numpy as np
import pytest
from scipy import stats

from pennant.forecasting.forecaster import Forecaster
from pennant.forecasting.ratings import build_ratings_table
from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.model.ratings.registry import BUILT_IN_MODELS
from tests.support.real_data import load_real_season

SEEDS = range(16)
AUGUST = dt.date(2024, 8, 1)


@cache
def generate_season(seed):
    strengths = np.random.default_rng(seed).normal(0, 0.25, 30)
    return generate_synthetic_season(get_mlb_rules(2024), seed, strengths=strengths), strengths


@cache
def build_seeded_table(model, seed, day):
    snapshot = generate_season(seed)[0].build_snapshot(day)
    return build_ratings_table(
        snapshot.rules, BUILT_IN_MODELS[model].estimate_ratings(snapshot, ()).diagnose(seed)
    )


def build_final_table(model, season):
    estimate = BUILT_IN_MODELS[model].estimate_ratings(
        season.build_snapshot(dt.date(season.year, 12, 1)), ()
    )
    return build_ratings_table(season.rules, estimate.diagnose(seed=1))


@pytest.mark.parametrize("model", ["calibrated", "classic"])
@pytest.mark.parametrize("day", [dt.date(2024, 5, 15), AUGUST])
def test_rating_interval_has_80_percent_coverage(model, day):
    coverage_flags = []
    for seed in SEEDS:
        true_ratings = np.exp(generate_season(seed)[1])
        teams = sorted(build_seeded_table(model, seed, day).teams, key=lambda team: team.team)
        coverage_flags += [
            team_rating.low <= u <= team_rating.high
            for team_rating, u in zip(teams, true_ratings / true_ratings.mean(), strict=True)
        ]
    assert np.mean(coverage_flags) == pytest.approx(0.8, abs=0.05)


def test_win_range_has_80_percent_coverage():
    coverage_flags = []
    for seed in SEEDS:
        season = generate_season(seed)[0]
        outcomes = Forecaster(season, dt.date(2024, 6, 1)).simulate("calibrated", 2_000)
        winners = [game.winner for game in season.games]
        wins = np.array([winners.count(team.code) for team in get_mlb_rules(2024).teams])
        coverage_flags.append((outcomes.wins_low <= wins) & (wins <= outcomes.wins_high))
    assert np.mean(coverage_flags) == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize("model", ["calibrated", "classic"])
def test_p_values_are_uniform_under_null_hypothesis(model):
    p_values = [build_seeded_table(model, seed, AUGUST).fit.season.p_value for seed in SEEDS]
    assert stats.kstest(p_values, "uniform").pvalue > 0.01


def test_win_totals_reject_coinflip_and_accept_calibrated():
    def collect_p_values(model):
        return [build_seeded_table(model, seed, AUGUST).fit.win_totals.p_value for seed in SEEDS]

    assert np.median(collect_p_values("coinflip")) < 0.01
    assert stats.kstest(collect_p_values("calibrated"), "uniform").pvalue > 0.01


@pytest.mark.parametrize("model", BUILT_IN_MODELS)
def test_fit_is_rejected_for_intransitive_results(model):
    index = {team.code: i for i, team in enumerate(get_mlb_rules(2024).teams)}

    def assign_cyclic_winner(game):
        home_won = (index[game.home] - index[game.away]) % 30 < 15
        winner = game.home if home_won else game.away
        return replace(game, winner=winner, home_score=2 * home_won, away_score=1)

    season = Season(get_mlb_rules(2024), map(assign_cyclic_winner, generate_season(0)[0].games))
    assert build_final_table(model, season).fit.season.p_value < 0.002


def test_surprise_has_binomial_tail_and_expected_count():
    tables = [
        build_final_table(
            "coinflip", generate_synthetic_season(get_mlb_rules(1950), seed, strengths=[0] * 16)
        )
        for seed in range(30)
    ]
    top_surprise = tables[0].surprises[0]
    tail = stats.binom.sf(top_surprise.wins - 1, top_surprise.wins + top_surprise.losses, 0.5)
    assert top_surprise.chance == pytest.approx(tail, abs=1e-6)
    # The expected count is about 1 for the rarest series, and about 5 for the fifth rarest.
    mean_by_rank = np.mean(
        [
            [surprise.expected_by_chance for surprise in ratings_report.surprises]
            for ratings_report in tables
        ],
        axis=0,
    )
    assert mean_by_rank == pytest.approx([1, 2, 3, 4, 5], rel=0.35)


def test_top_surprise_of_1993_is_rockies_over_astros():
    top_surprise = build_final_table("classic", load_real_season(1993)).surprises[0]
    assert (top_surprise.team, top_surprise.opponent, top_surprise.wins, top_surprise.losses) == (
        "COL",
        "HOU",
        11,
        2,
    )


def test_league_gap_recovers_true_gap():
    strengths = [0.4 * (team.league == "AL") for team in get_mlb_rules(2024).teams]
    gaps = [
        build_final_table(
            "coinflip", generate_synthetic_season(get_mlb_rules(2024), seed, strengths=strengths)
        ).league_gap
        for seed in range(6)
    ]
    true_probability = 1 / (1 + np.exp(-0.4))
    assert np.mean([gap.american_win for gap in gaps]) == pytest.approx(true_probability, abs=0.025)
    game_count = gaps[0].american_wins + gaps[0].national_wins
    low, high = stats.binomtest(gaps[0].american_wins, game_count).proportion_ci(0.8, "wilson")
    assert (gaps[0].low, gaps[0].high) == pytest.approx((low, high), abs=0.005)
    assert "stronger." in gaps[0].summary


def test_league_gap_is_null_before_1997():
    gap = build_final_table(
        "calibrated", generate_synthetic_season(get_mlb_rules(1996), seed=1)
    ).league_gap
    assert gap.american_win is None
    assert "cannot be compared" in gap.summary


@pytest.mark.parametrize("model", BUILT_IN_MODELS)
def test_preseason_has_equal_ratings_and_no_fit_tests(model):
    season = generate_season(0)[0]
    ratings = Forecaster(season, season.preseason_date).build_ratings(model)
    assert {team.rating for team in ratings.teams} == {1}
    assert (ratings.fit.season, ratings.surprises) == (None, [])
