"""A team's next games, series and opponents, compared with the individual simulated seasons."""

import datetime as dt
from collections import Counter
from copy import replace

import numpy as np
import pytest

import pennant
from pennant.league.games import Status
from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.league.synthetic_season import generate_synthetic_season
from tests.support.games import index_by_team
from tests.support.real_data import load_real_season
from tests.support.rules_files import load_example_rules


def build_day(rules, remaining_fraction=0.2):
    games_per_team = rules.leagues[0].games_per_team
    season = generate_synthetic_season(rules, seed=3, games_per_team=games_per_team)
    date = season.games[-int(remaining_fraction * len(season.games))].date
    return pennant.Day(season, date, (), "calibrated")


def build_real_day(date):
    date = dt.date.fromisoformat(date)
    return pennant.Day(load_real_season(date.year, postseason=True), date, (), "coinflip")


def count_wins(seasons, team_code, games):
    return sum(
        seasons.home_won[:, seasons.game_ids.index(game.id)] == (game.home == team_code)
        for game in games
    )


def assert_matches_seasons(condition, mask, seasons, team_code):
    assert condition.probability == mask.mean()
    for stage in ("division", "playoffs", "pennant", "champion"):
        if (odds := getattr(condition.odds, stage)) is not None:
            assert odds == getattr(seasons, stage)[mask, seasons.column(team_code)].mean(), stage
    assert (condition.odds.playoffs is None) == (mask.sum() < 100)


@pytest.mark.parametrize(
    ("rules_name", "simulations"),
    [(2025, 33_001), (1904, 2001), (1951, 2001), (1981, 2001), ("single-table", 2001)],
)
def test_tables_equal_frequencies_in_simulated_seasons(rules_name, simulations):
    is_mlb = isinstance(rules_name, int)
    day = build_day(get_mlb_rules(rules_name) if is_mlb else load_example_rules(rules_name))
    seasons = day.simulate(simulations, keep_games=True)
    team = min(day.forecast(simulations).teams, key=lambda team: abs(team.odds.playoffs - 0.5))
    code, games = team.team, day.schedule(team.team).games

    next_games = day.get_next_games(code, 10, simulations=simulations)
    wins = count_wins(seasons, code, games[:10])
    frequent_wins = [k for k, count in enumerate(np.bincount(wins)) if count >= 100]
    assert [record.wins for record in next_games.records] == frequent_wins[::-1]
    for record in next_games.records:
        assert_matches_seasons(record, wins == record.wins, seasons, code)
    assert_matches_seasons(next_games.omitted, ~np.isin(wins, frequent_wins), seasons, code)

    all_series = day.get_series(code, simulations=simulations).series
    assert sorted(id for series in all_series for id in series.game_ids) == sorted(
        game.id for game in games
    )
    for series in all_series:
        wins = count_wins(seasons, code, [game for game in games if game.id in series.game_ids])
        margin = 2 * wins - series.games + series.wins_so_far - series.losses_so_far
        assert_matches_seasons(series.won, margin > 0, seasons, code)
        assert_matches_seasons(series.lost, margin < 0, seasons, code)
    swings = [series.swing for series in all_series if series.swing is not None]
    assert swings == sorted(swings, reverse=True)
    top_series = all_series[0]
    assert swings[0] == top_series.won.odds.playoffs - top_series.lost.odds.playoffs
    complete_series = next(
        series for series in all_series if len(series.results) == series.games + 1
    )
    for stage, odds in team.odds:
        weighted = [r.probability * (getattr(r.odds, stage) or 0) for r in complete_series.results]
        assert sum(weighted) == pytest.approx(odds or 0), stage

    opponents = day.get_opponents(code, simulations=simulations).opponents
    finals = {row.opponent: row.probability for row in opponents if row.round == "world_series"}
    in_final = seasons.pennant[seasons.pennant[:, seasons.column(code)]].sum(axis=0)
    assert finals == {
        other: count / simulations
        for other, count in zip(seasons.teams, in_final, strict=True)
        if count and other != code and team.odds.champion is not None
    }


def test_opponents_sum_to_odds_of_playing_each_round():
    day = build_day(get_mlb_rules(2025))
    for team in day.forecast(2000).teams:
        totals = Counter()
        for row in day.get_opponents(team.team, simulations=2000).opponents:
            totals[row.round] += row.probability
            assert (row.win_probability is None) == (row.probability < 100 / 2000)
        assert totals["wild_card"] == pytest.approx(team.odds.playoffs - team.odds.bye)
        assert totals["division_series"] == pytest.approx(team.odds.division_series)
        assert totals["league_series"] == pytest.approx(team.odds.league_series)


def test_series_in_progress_counts_games_already_played():
    all_series = build_real_day("2024-07-29").get_series("Mets", simulations=4000).series
    twins = min(all_series, key=lambda series: series.start_date)
    assert (twins.opponent, twins.is_home, twins.games) == ("MIN", True, 2)
    assert (twins.wins_so_far, twins.losses_so_far) == (1, 0)
    assert twins.won.probability == pytest.approx(0.75, abs=0.03)
    padres = next(series for series in all_series if series.opponent == "SD")
    assert (str(padres.start_date), str(padres.end_date)) == ("2024-08-22", "2024-08-25")
    assert padres.split.probability == pytest.approx(6 / 16, abs=0.03)


def test_last_games_decide_berth_and_eliminated_team_has_no_swing():
    day = build_real_day("2024-09-29")  # The Mets need one win in a doubleheader at Atlanta.
    next_games = day.get_next_games("NYM", simulations=1000)
    assert next_games.games == 2
    assert [(record.wins, record.odds.playoffs) for record in next_games.records] == [
        (2, 1),
        (1, 1),
        (0, 0),
    ]
    day = build_real_day("2024-09-20")
    assert {series.swing for series in day.get_series("CWS", simulations=1000).series} == {None}
    assert not day.get_opponents("CWS", simulations=1000).opponents


def test_finished_season_lists_actual_opponents():
    day = build_real_day("2023-11-05")
    assert [
        (row.opponent, row.probability, row.win_probability)
        for row in day.get_opponents("ARI", simulations=100).opponents
    ] == [("MIL", 1, 1), ("LAD", 1, 1), ("PHI", 1, 1), ("TEX", 1, 0)]
    assert day.get_next_games("ARI", simulations=100).to_frame().empty
    assert day.get_series("ARI", simulations=100).to_frame().empty


def test_postponed_game_without_date_is_in_no_series():
    season, date = generate_synthetic_season(get_mlb_rules(2025), seed=3), dt.date(2025, 9, 1)
    played = season.games[0]
    postponed = replace(
        played,
        status=Status.POSTPONED,
        finished=None,
        winner=None,
        home_score=None,
        away_score=None,
    )
    day = pennant.Day(Season(season.rules, [postponed, *season.games[1:]]), date, (), "coinflip")
    all_series = day.get_series(played.home, simulations=200).series
    remaining_count = index_by_team(day.forecast(1))[played.home].remaining
    assert sum(series.games for series in all_series) == remaining_count - 1
    assert min(series.start_date for series in all_series) > date


@pytest.mark.parametrize("games", [0, 2.5, 251])
def test_invalid_game_count_is_rejected(games):
    with pytest.raises(pennant.PennantError, match="`games` must be an integer from 1 to 250"):
        build_day(get_mlb_rules(1904)).get_next_games("NYY", games)
