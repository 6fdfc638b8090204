"""Tests for the accuracy report."""

import datetime as dt
import math
from functools import partial

import pytest

from pennant import TeamRatings
from pennant.evaluation.past_rosters import add_roster_evidence
from pennant.forecasting.forecaster import Forecaster
from pennant.league.mlb import get_mlb_rules
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.model.ratings.custom import FunctionModel
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.reports.accuracy import Event, Measure
from pennant.services.analysis.accuracy import BACKTEST_SPANS, build_accuracy_report
from pennant.services.analysis.past_rosters import PastRosterLoader
from pennant.services.queries.archive_reader import ArchiveReader
from pennant.services.season_cache import SeasonCache
from tests.support.databases import publish_days, store_seasons
from tests.support.real_data import get_data_path, load_real_season
from tests.support.site import create_test_client

SEASON = generate_synthetic_season(get_mlb_rules(1950), seed=1)
DAY = dt.date(1950, 6, 15)


@pytest.fixture
def build_report(database):
    """A report builder that reuses one archive, as the site does, to test cache invalidation."""
    return partial(build_accuracy_report, ArchiveReader(database), SeasonCache(database))


def test_only_on_time_forecasts_with_results_are_scored(database, build_report):
    store_seasons(
        database, generate_synthetic_season(get_mlb_rules(1950), seed=1, played_through=DAY)
    )
    publish_days(database, [dt.date(1950, 5, 1)], simulations=100)
    publish_days(database, [DAY], simulations=100, on_time=True)
    assert build_report().published.scores == []

    store_seasons(database, SEASON)
    forecast = ArchiveReader(database).load_forecast(DAY, "calibrated")
    winners = {game.id: game.winner for game in SEASON.games}
    probabilities = [
        g.home_win if winners[g.id] == g.home else 1 - g.home_win for g in forecast.games
    ]
    card = build_report().published
    game_score = card.get_score("calibrated", Event.GAME, Measure.LOG_LOSS)
    assert game_score.forecasts == 8
    assert game_score.value == pytest.approx(-sum(map(math.log, probabilities)) / 8, abs=1e-5)
    assert {score.event for score in card.scores} == {Event.GAME}

    publish_days(database, [dt.date(1950, 9, 24)], simulations=100)
    final_teams = ArchiveReader(database).load_forecast(None, "calibrated").teams
    league_winners = {
        max((t for t in final_teams if t.league == league), key=lambda t: t.wins).team
        for league in ("AL", "NL")
    }
    squared_errors = [
        (team.odds.playoffs - (team.team in league_winners)) ** 2 for team in forecast.teams
    ]
    playoff_score = build_report().published.get_score("calibrated", Event.PLAYOFFS, Measure.BRIER)
    assert (playoff_score.forecasts, playoff_score.value) == pytest.approx(
        (16, sum(squared_errors) / 16), abs=1e-5
    )


def test_model_added_in_midseason_is_scored_only_on_its_own_days(database, build_report):
    store_seasons(database, SEASON)
    publish_days(database, [SEASON.preseason_date], simulations=100, on_time=True)
    ratings = TeamRatings.from_wins(dict.fromkeys(SEASON.rules.team_indexes, 81))
    database.models |= {"mine": FunctionModel("mine", lambda games, teams: ratings)}
    publish_days(database, [DAY], simulations=100, on_time=True)
    publish_days(database, [dt.date(1950, 9, 24)], simulations=100)
    card = build_report().published
    assert card.get_score("calibrated", Event.PLAYOFFS, Measure.BRIER).forecasts == 2 * 16
    assert card.get_score("mine", Event.PLAYOFFS, Measure.BRIER).forecasts == 16
    assert card.get_score("mine", Event.OPENING_DAY_PLAYOFFS, Measure.BRIER) is None
    assert "on 16; Calibrated 0." in create_test_client(database).get("/accuracy").text


def test_bundled_backtests_match_current_model_versions(build_report):
    cards = build_report().backtests
    assert tuple(card.season_range for card in cards) == BACKTEST_SPANS
    versions = {name: model.version for name, model in BUILT_IN_MODELS.items()}
    assert all(card.model_versions == versions for card in cards)


def test_bundled_log_loss_matches_current_constants(build_report):
    years, losses = range(2023, 2027), []
    roster_loader = PastRosterLoader(
        get_data_path("players", "lahman_1995-2025.zip"),
        get_data_path("retrosheet", "gamelogs"),
        years,
    )
    for year in years:
        *prior_seasons, season = map(load_real_season, range(year - 3, year + 1))
        past_rosters = roster_loader.load_rosters(season, prior_seasons)
        *_, season = add_roster_evidence(season, past_rosters).values()
        forecaster = Forecaster(season, dt.date(year, 12, 31), prior_seasons)
        games = [game for game in forecaster.snapshot.played if game.winner]
        losses += [
            math.log1p(math.exp(-log_odds if game.winner == game.home else log_odds))
            for game, log_odds in zip(
                games, forecaster.get_estimate("calibrated").log_odds, strict=True
            )
        ]
    bundled_score = (
        build_report().backtests[1].get_score("calibrated", Event.GAME, Measure.LOG_LOSS)
    )
    # The backtest forecasts a doubleheader's second game without the first game's result.
    assert sum(losses) / len(losses) == pytest.approx(bundled_score.value, abs=5e-5)
