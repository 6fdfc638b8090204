"""Tests for what-if forecasts of stored seasons."""

import datetime as dt
import math
import threading
from collections import Counter
from itertools import product

import pytest

from pennant.errors import BadInputError
from pennant.forecasting.schedule import build_remaining_schedule
from pennant.forecasting.what_if.assumptions import WHAT_IF_SIMULATIONS, WhatIf
from pennant.league.mlb import get_mlb_rules
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.reports.forecast import Pick
from pennant.services.queries import what_if
from pennant.services.queries.what_if import WhatIfService
from pennant.services.season_cache import SeasonCache
from pennant.store.database import Database
from pennant.web import warm_up
from tests.support.databases import store_seasons
from tests.support.games import get_mlb_divisions
from tests.support.real_data import load_real_season
from tests.support.site import create_test_client

# Equal strengths give close races. Three days remain: each team's last series.
SEASON = generate_synthetic_season(get_mlb_rules(2024), seed=6, strengths=[0] * 30)
DAY = dt.date(2024, 9, 21)
PLAYED_GAMES = [game for game in SEASON.games if game.date <= DAY]
REMAINING_GAMES = [game for game in SEASON.games if game.date > DAY]
WINS = Counter(game.winner for game in PLAYED_GAMES)


@pytest.fixture(scope="module")
def populated_database(tmp_path_factory):
    with Database(f"sqlite:///{tmp_path_factory.mktemp('what-if')}/pennant.db") as database:
        store_seasons(database, SEASON)
        yield database


@pytest.fixture(scope="module")
def seasons(populated_database):
    return SeasonCache(populated_database)


@pytest.fixture
def what_if_service(seasons):
    return WhatIfService(seasons)


def list_remaining_games(team_code):
    return [game for game in REMAINING_GAMES if team_code in game.pair]


def iter_division_races():
    """Yield the teams that can still finish first, for each division with more than one."""
    for league in ("AL", "NL"):
        for teams in get_mlb_divisions(2024, league).values():
            max_wins = max(WINS[team.code] for team in teams)
            contenders = [team.code for team in teams if WINS[team.code] + 3 >= max_wins]
            if len(contenders) > 1:
                yield contenders


def enumerate_race(team_codes, home_win):
    """Return each team's exact probability of winning the division.

    The key None holds the probability of a tie that two teams' season series does not resolve.
    """
    games = [game for game in REMAINING_GAMES if set(game.pair) & set(team_codes)]
    head_to_head_wins = Counter((game.winner, game.loser) for game in PLAYED_GAMES)
    title_probabilities = Counter()
    choices = [
        [((g.home, g.away), home_win[g.id]), ((g.away, g.home), 1 - home_win[g.id])] for g in games
    ]
    for outcome in product(*choices):
        results = [result for result, _ in outcome]
        wins = {
            team_code: WINS[team_code] + sum(winner == team_code for winner, _ in results)
            for team_code in team_codes
        }
        tied_teams = [
            team_code for team_code in team_codes if wins[team_code] == max(wins.values())
        ]
        if len(tied_teams) == 2:
            series_wins = {
                a: head_to_head_wins[a, b] + results.count((a, b))
                for a, b in (tied_teams, tied_teams[::-1])
            }
            tied_teams = [
                team_code
                for team_code in tied_teams
                if series_wins[team_code] == max(series_wins.values())
            ]
        title_probabilities[tied_teams[0] if len(tied_teams) == 1 else None] += math.prod(
            probability for _, probability in outcome
        )
    return title_probabilities


@pytest.mark.parametrize("model", ["coinflip", "classic"])
def test_what_if_matches_exact_enumeration(seasons, what_if_service, model):
    home_win = {
        g.id: g.home_win for g in build_remaining_schedule(seasons.get_forecaster(DAY), model).games
    }
    trailing_team = min(next(iter_division_races()), key=WINS.get)
    picked_game = list_remaining_games(list(iter_division_races())[1][0])[0]
    home_win |= {
        game.id: float(game.home == trailing_team) for game in list_remaining_games(trailing_team)
    }
    home_win[picked_game.id] = 0

    scenario = WhatIf([Pick(game=picked_game.id, winner=picked_game.away)], win_out=[trailing_team])
    forecast = what_if_service.compute_forecast(DAY, model, scenario)

    odds, strict_check_count = {team.team: team.odds.division for team in forecast.teams}, 0
    for race in iter_division_races():
        exact_odds = enumerate_race(race, home_win)
        for team in race:
            tolerance = 4 * math.sqrt(0.25 / WHAT_IF_SIMULATIONS)
            assert (
                exact_odds[team] - tolerance
                <= odds[team]
                <= exact_odds[team] + exact_odds[None] + tolerance
            )
            strict_check_count += exact_odds[None] == 0 and 0.05 < exact_odds[team] < 0.95
    assert strict_check_count >= 4, (
        "At least 4 teams must be in an open race with no unresolved tie."
    )


@pytest.mark.parametrize(
    ("scenario", "expected"),
    [
        (WhatIf(), (0.75, 0.75, 0.5)),
        (WhatIf(win_out=["NYM"]), (0, 1, 1)),
        (WhatIf(lose_out=["NYM"]), (1, 0, 1)),
    ],
)
def test_final_2024_doubleheader_odds(database, scenario, expected):
    """A split qualified the Braves and the Mets; a sweep qualified its winner and Arizona."""
    store_seasons(database, load_real_season(2024))
    forecast = WhatIfService(SeasonCache(database)).compute_forecast(
        dt.date(2024, 9, 29), "coinflip", scenario
    )
    odds = {team.team: team.odds.playoffs for team in forecast.teams}
    assert (odds["ATL"], odds["NYM"], odds["ARI"]) == pytest.approx(expected, abs=0.01)


def test_pick_overrides_lose_out(what_if_service):
    first_game = list_remaining_games("NYY")[0]
    scenario = WhatIf([Pick(game=first_game.id, winner="NYY")], lose_out=["NYY"])
    [yankees] = [
        t
        for t in what_if_service.compute_forecast(DAY, "classic", scenario).teams
        if t.team == "NYY"
    ]
    assert yankees.expected_wins == WINS["NYY"] + 1


def test_forecast_is_independent_of_pick_order_and_service_instance(populated_database):
    picks = [Pick(game=game.id, winner=game.home) for game in REMAINING_GAMES[:5]]
    forecasts = [
        WhatIfService(SeasonCache(populated_database)).compute_forecast(
            DAY, "calibrated", WhatIf(ordered_picks)
        )
        for ordered_picks in (picks, picks[::-1] + picks)
    ]
    assert forecasts[0] == forecasts[1]


def test_later_results_do_not_affect_past_date(database, what_if_service):
    store_seasons(
        database,
        generate_synthetic_season(
            get_mlb_rules(2024), seed=6, strengths=[0] * 30, played_through=DAY
        ),
    )
    scenario = WhatIf(win_out=["SEA"])
    expected = WhatIfService(SeasonCache(database)).compute_forecast(DAY, "calibrated", scenario)
    assert what_if_service.compute_forecast(DAY, "calibrated", scenario) == expected


@pytest.mark.parametrize(
    ("scenario", "expected_message"),
    [
        (WhatIf(win_out=["NYY"], lose_out=["NYY"]), "cannot both win"),
        (
            WhatIf(
                [Pick(game=REMAINING_GAMES[0].id, winner=team) for team in REMAINING_GAMES[0].pair]
            ),
            "cannot both",
        ),
        (WhatIf([Pick(game="1", winner=PLAYED_GAMES[0].home)]), "left to play"),
        (WhatIf([Pick(game=REMAINING_GAMES[0].id, winner=REMAINING_GAMES[1].home)]), "do not play"),
    ],
)
def test_impossible_scenario_is_rejected(what_if_service, scenario, expected_message):
    with pytest.raises(BadInputError, match=expected_message):
        what_if_service.compute_forecast(DAY, "coinflip", scenario)


def test_startup_warm_up_runs_a_what_if(populated_database, monkeypatch):
    called_event = threading.Event()
    monkeypatch.setattr(warm_up, "START_DELAY_SECONDS", 0)
    monkeypatch.setattr(what_if, "_simulate_scenario", lambda *_: called_event.set())
    with create_test_client(populated_database):
        assert called_event.wait(30)
