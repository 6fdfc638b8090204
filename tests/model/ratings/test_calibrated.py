"""Tests for the calibrated model's estimates, on synthetic seasons."""

import datetime as dt
from copy import replace

import numpy as np
import pytest

from pennant.forecasting.ratings import build_ratings_table
from pennant.league.games import Batting, Pitcher
from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.model.ratings import calibrated
from pennant.model.ratings.calibrated.constants import (
    FITTED_CONSTANTS,
    PRIOR_SD,
    SCORE_ONLY_VARIANCE,
)

DAY = dt.date(2024, 6, 1)
PRIOR_SEASON, SEASON = (
    generate_synthetic_season(get_mlb_rules(2023), seed=1),
    generate_synthetic_season(get_mlb_rules(2024), seed=2),
)
AVERAGE_LINE, WEAK_LINE = Batting(8, 2, 0, 1, 3, 0, 8), Batting(3, 0, 0, 0, 0, 0, 14)
ACE, NEWCOMER = Pitcher("ace-001", "Ace Número-Uno Jr."), Pitcher("new-001", "New Comer")


def map_games(season, transform):
    return Season(season.rules, map(transform, season.games))


def with_box_score(game):
    """Add box scores in which the Yankees' ace starts at home on even days and dominates."""
    is_ace_start = game.home == "NYY" and game.date.day % 2 == 0
    return replace(
        game,
        home_batting=AVERAGE_LINE,
        away_batting=WEAK_LINE if is_ace_start else AVERAGE_LINE,
        home_starter=ACE if is_ace_start else Pitcher(game.home, f"{game.home} Starter"),
        away_starter=Pitcher(game.away, f"{game.away} Starter"),
    )


def estimate_on(season, prior_seasons=(), day=DAY):
    return calibrated.estimate_ratings(season.build_snapshot(day), prior_seasons)


def collect_outputs(estimate):
    strengths, games = estimate.strengths, estimate.snapshot.remaining
    return [
        *strengths.mean,
        *strengths.covariance.ravel(),
        *map(estimate.predict_home_win, games[:60]),
    ]


def test_score_only_filter_matches_gaussian_posterior():
    estimate = estimate_on(SEASON, day=dt.date(2024, 4, 20))
    games, index = estimate.snapshot.played, estimate.snapshot.team_indexes
    identity = np.eye(30)
    design = np.array([identity[index[game.home]] - identity[index[game.away]] for game in games])
    margins = np.array([game.home_score - game.away_score for game in games])
    observations = FITTED_CONSTANTS.bare_run * 7 * np.tanh(margins / 7) - FITTED_CONSTANTS.home_edge
    # Each team's strength is a random walk, with a step before each of its games.
    step_counts = np.abs(design).cumsum(axis=0)
    game_covariance = sum(
        np.outer(d, d) * (PRIOR_SD**2 + FITTED_CONSTANTS.drift**2 * np.minimum.outer(n, n))
        for d, n in zip(design.T, step_counts.T, strict=True)
    )
    cross_covariance = (design * (PRIOR_SD**2 + FITTED_CONSTANTS.drift**2 * step_counts)).T
    gain = cross_covariance @ np.linalg.inv(
        game_covariance + SCORE_ONLY_VARIANCE * np.eye(len(games))
    )
    covariance = (
        np.diag(PRIOR_SD**2 + FITTED_CONSTANTS.drift**2 * step_counts[-1])
        - gain @ cross_covariance.T
    )
    assert estimate.state.mean == pytest.approx(gain @ observations)
    assert estimate.state.covariance == pytest.approx(covariance)


def test_estimate_ignores_later_scores_lines_and_starters():
    next_day = SEASON.build_snapshot(DAY).next_games[0].date

    def rewrite_later_game(game):
        if game.date <= DAY:
            return game
        starter = game.away_starter if game.date == next_day else ACE
        return replace(
            game, winner=game.away, away_score=30, home_batting=WEAK_LINE, away_starter=starter
        )

    season = map_games(SEASON, with_box_score)
    assert collect_outputs(estimate_on(map_games(season, rewrite_later_game))) == collect_outputs(
        estimate_on(season)
    )


def test_estimate_is_independent_of_call_order():
    prior_seasons, season = (
        (map_games(PRIOR_SEASON, with_box_score),),
        map_games(SEASON, with_box_score),
    )
    expected = collect_outputs(estimate_on(season, prior_seasons))
    estimate_on(season, prior_seasons, dt.date(2024, 9, 1))
    assert collect_outputs(estimate_on(season, prior_seasons)) == expected


def test_no_prior_seasons_gives_flat_prior_and_warning():
    unplayed_season = generate_synthetic_season(
        get_mlb_rules(2023), seed=1, played_through=dt.date(2023, 1, 1)
    )
    for prior_seasons in ((), (unplayed_season,)):
        estimate = estimate_on(SEASON, prior_seasons, SEASON.preseason_date)
        assert list(estimate.warnings) == ["flat_prior", "no_rosters"]
        assert not estimate.strengths.mean.any()


def test_prior_shrinks_over_offseasons():
    prior_strengths = estimate_on(PRIOR_SEASON, day=dt.date(2023, 7, 31)).strengths.mean
    one_year_later, two_years_later = (
        estimate_on(season, (PRIOR_SEASON,), season.preseason_date)
        for season in (SEASON, generate_synthetic_season(get_mlb_rules(2025), 1))
    )
    assert list(one_year_later.warnings) == ["no_rosters"]
    assert np.corrcoef(prior_strengths, one_year_later.strengths.mean)[0, 1] > 0.8
    assert (
        prior_strengths.std()
        > one_year_later.strengths.mean.std()
        > two_years_later.strengths.mean.std()
    )


def test_expansion_teams_start_with_lowest_ratings():
    season = generate_synthetic_season(get_mlb_rules(1998), seed=1)
    teams = build_ratings_table(
        season.rules, estimate_on(season, day=season.preseason_date).diagnose(seed=1)
    ).teams
    assert {team.team for team in teams if team.rating < 1} == {"ARI", "TB"}


def test_batting_lines_distinguish_teams_with_equal_scores():
    def add_rockies_home_runs(game):
        line = AVERAGE_LINE._replace(home_runs=3) if game.home == "COL" else AVERAGE_LINE
        return replace(game, home_batting=line, away_batting=AVERAGE_LINE)

    baseline_season = map_games(
        SEASON, lambda game: replace(game, home_batting=AVERAGE_LINE, away_batting=AVERAGE_LINE)
    )
    gain = (
        estimate_on(map_games(SEASON, add_rockies_home_runs)).strengths.mean
        - estimate_on(baseline_season).strengths.mean
    )
    assert gain.argmax() == SEASON.build_snapshot(DAY).team_indexes["COL"]


def test_score_only_game_counts_among_box_score_games():
    last_game = SEASON.build_snapshot(DAY).played[-1]

    def compute_home_strength(home_score):
        score_only_game = replace(last_game, home_score=home_score, away_score=5)
        estimate = estimate_on(
            map_games(
                SEASON, lambda game: score_only_game if game is last_game else with_box_score(game)
            )
        )
        return estimate.strengths.mean[estimate.snapshot.team_indexes[last_game.home]]

    assert compute_home_strength(12) > compute_home_strength(0)


def predict_opener(starter, prior_seasons):
    """Return the home win probability of the first game, with `starter` against a new pitcher."""
    opener = replace(SEASON.games[0].to_unplayed(), home_starter=starter, away_starter=NEWCOMER)
    return estimate_on(
        Season(get_mlb_rules(2024), [opener, *SEASON.games[1:]]),
        prior_seasons,
        SEASON.preseason_date,
    ).predict_home_win(opener)


def test_starter_rating_persists_across_season_team_and_source():
    prior_seasons = (map_games(PRIOR_SEASON, with_box_score),)
    assert (
        predict_opener(ACE, prior_seasons)
        > predict_opener(Pitcher("999", "Nobody Yet"), prior_seasons) + 0.03
    )
    assert predict_opener(Pitcher("123", "Ace Numero Uno"), prior_seasons) == predict_opener(
        ACE, prior_seasons
    )
