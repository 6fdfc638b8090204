"""Tests for the library's `Day` and `SimulatedSeasons`."""

import datetime as dt
import sys

import numpy as np
import pandas as pd
import pytest

import pennant
from pennant.league.evidence import EvidenceKind
from pennant.league.mlb import get_mlb_rules
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.reports.base import EvidenceEntry
from tests.support.real_data import load_real_season

DAY = pennant.Day(
    generate_synthetic_season(get_mlb_rules(2025), seed=4), dt.date(2025, 8, 1), (), "calibrated"
)


def test_simulated_frequencies_equal_forecast_odds():
    game = DAY.schedule("Mariners").games[0]
    what_if_arguments = {"adjust": {"SEA": 3}, "ratings": {"NYY": 93.5}, "picks": {game.id: "SEA"}}
    seasons, forecast = (
        DAY.simulate(3000, seed=1, **what_if_arguments),
        DAY.forecast(3000, seed=1, **what_if_arguments),
    )
    odds = forecast.to_frame().set_index("team").loc[seasons.teams]
    for stage in ("division", "playoffs", "pennant", "champion"):
        assert getattr(seasons, stage).mean(axis=0).tolist() == odds[f"odds_{stage}"].tolist()
    for round in ("division_series", "league_series"):
        assert seasons.reached(round).mean(axis=0).tolist() == odds[f"odds_{round}"].tolist()
    assert seasons.wins.mean(axis=0) == pytest.approx(odds.expected_wins.to_numpy(), abs=1e-4)
    assert (seasons.wins + seasons.losses == 162).all()


def test_finished_season_simulates_to_actual_outcome():
    day = pennant.Day(load_real_season(2023, postseason=True), dt.date(2023, 11, 1), (), "coinflip")
    frame = day.simulate(2).to_frame().set_index(["season", "team"])
    assert len(frame) == 60
    assert frame.loc[1, "TEX"].tolist() == [90, 72, 5, True, False, True, True]
    assert frame.loc[0, "ATL"].tolist() == [104, 58, 1, True, True, False, False]
    assert frame.loc[1, "SEA"].tolist() == [88, 74, 0, False, False, False, False]


def test_series_are_picked_by_round():
    day = pennant.Day(load_real_season(2023, postseason=True), dt.date(2023, 10, 1), (), "coinflip")
    seasons = day.simulate(100, series={"league_series": ["TEX", "ARI"], "world_series": "ARI"})
    assert seasons.pennant[:, seasons.column("TEX")].all()
    assert seasons.champion[:, seasons.column("ARI")].all()


def test_concatenated_chunks_equal_single_run():
    chunk_frames = [chunk.to_frame() for chunk in DAY.chunks(1e3, size=300, seed=5, win_out="SEA")]
    expected_frame = DAY.simulate(1000, seed=5, win_out=["SEA"]).to_frame()
    pd.testing.assert_frame_equal(pd.concat(chunk_frames, ignore_index=True), expected_frame)


def test_kept_games_add_up_to_each_seasons_wins():
    games = DAY.schedule().games
    picks = {games[40].id: games[40].away}
    seasons = DAY.simulate(700, picks=picks, keep_games=True)
    assert seasons.game_ids == [game.id for game in games]
    assert seasons.home_won.shape == (700, len(games))
    assert not seasons.home_won[:, 40].any()
    wins = np.tile([team.wins for team in DAY.forecast(1).teams], (700, 1))
    for game, home_won in zip(games, seasons.home_won.T, strict=True):
        wins[:, seasons.column(game.home)] += home_won
        wins[:, seasons.column(game.away)] += ~home_won
    assert np.array_equal(wins, seasons.wins)
    with pytest.raises(pennant.PennantError, match="keep_games=True"):
        _ = DAY.simulate(1).home_won


def test_chunks_with_kept_games_shrink_to_memory_limit(monkeypatch):
    expected = DAY.simulate(700, keep_games=True).home_won
    monkeypatch.setattr("pennant.library.day.MAX_GAME_RESULTS_IN_MEMORY", 300 * expected.shape[1])
    with pytest.raises(pennant.PennantError, match=r"at most 300 .*\(700, keep_games=True\)"):
        DAY.simulate(700, keep_games=True)
    chunks = [chunk.home_won for chunk in DAY.chunks(700, keep_games=True)]
    assert list(map(len, chunks)) == [300, 300, 100]
    assert np.array_equal(np.concatenate(chunks), expected)


def test_empty_frame_keeps_columns():
    assert DAY.forecast(1).to_frame("picks")[["game", "winner"]].empty


def test_ratings_accept_pandas_series():
    ratings = pd.Series({"SEA": 90, "NYY": 70}, dtype=np.int32)
    assert [adjustment.wins for adjustment in DAY.forecast(1, ratings=ratings).adjustments] == [
        70,
        90,
    ]


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ({"simulations": 10**9}, r"at most 5,000,000.*day.chunks\(1_000_000_000\)"),
        ({"simulations": 0}, "`simulations` must be an integer"),
        ({"simulations": 2.5}, "`simulations` must be an integer"),
        ({"seed": -1}, "`seed` must be an integer"),
        ({"model": "elo"}, "Choose from calibrated"),
        ({"adjust": "SEA:3"}, "`adjust` must be a dictionary"),
        ({"adjust": {"SEA": "3"}}, "`adjust` for 'SEA' must be a number"),
        ({"ratings": {"SEA": None}}, "`ratings` for 'SEA' must be a number"),
        ({"ratings": {"SEA": np.nan}}, "rating of SEA is nan"),
        ({"picks": {745713: "SEA"}}, "'745713' is not one left to play"),
    ],
)
def test_invalid_argument_raises_descriptive_error(arguments, expected_message):
    with pytest.raises(pennant.PennantError, match=expected_message):
        DAY.simulate(**arguments)


def test_start_is_a_date_in_evidence_and_a_time_in_games():
    fields = dict.fromkeys(("team", "wins", "weight", "reason"))
    fields |= {"kind": next(iter(EvidenceKind)), "source": "a.csv", "team_count": 1, "text": ""}
    entry = EvidenceEntry(**fields, start="2024-06-01", end="2024-06-15")
    forecast = DAY.forecast(1).model_copy(update={"evidence": [entry]})
    frame = forecast.to_frame("evidence")
    assert [*(frame["end"] - frame["start"]).dt.days] == [14]
    assert str(forecast.to_frame("games")["start"].dt.tz) == "UTC"


def test_only_to_frame_requires_pandas(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    for result in (DAY.simulate(1), DAY.ratings()):
        with pytest.raises(ImportError, match="pip install pandas"):
            result.to_frame()


def test_repr_shows_summary_and_dir_lists_exports():
    assert repr(DAY.simulate(1000, seed=1)) == (
        "<SimulatedSeasons: 1,000 seasons of 30 teams from 2025-08-01, calibrated model, seed 1>"
    )
    heading, *notes = repr(DAY.forecast(1, adjust={"SEA": 3})).splitlines()
    assert heading.startswith("<Forecast of 2025-08-01, with tables teams, ")
    assert "not the model's own odds" in notes[-1]
    assert all(getattr(pennant, name) for name in dir(pennant))
    assert "load" in dir(pennant)
