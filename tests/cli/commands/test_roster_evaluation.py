"""Tests for `backtest --players` and `fit-rosters`."""

import json
import zipfile
from functools import partial

import numpy as np
import pytest

from pennant.errors import BadInputError
from pennant.store.evidence import load_evidence
from tests.support.commands import run_pennant
from tests.support.databases import store_seasons
from tests.support.real_data import get_data_path, load_real_season, read_data_csv

OPENING_DAY_EVENTS = ("opening_day_wins", "opening_day_playoffs", "opening_day_division")


@pytest.fixture
def pennant(sqlite_url):
    return partial(run_pennant, database_url=sqlite_url)


@pytest.fixture
def players_path():
    return get_data_path("players", "lahman_1995-2025.zip")


def test_backtest_publishes_the_weaker_rosters(pennant, database, players_path):
    store_seasons(database, load_real_season(2011), load_real_season(2012))
    options = "--players", players_path, "--logs", get_data_path("retrosheet", "gamelogs")
    result = pennant("backtest", "2012", *options, "--simulations", 1000, "--format=json")
    scorecard = json.loads(result.stdout)
    values = {(score["model"], score["event"]): score["value"] for score in scorecard["scores"]}
    for event in OPENING_DAY_EVENTS:
        by_kind = {
            score["rosters"]: score["value"]
            for score in scorecard["roster_scores"]
            if score["event"] == event
        }
        assert list(by_kind) == ["none", "first_team", "first_lineups"]
        assert len(set(by_kind.values())) == 3
        assert values["calibrated", event] == max(by_kind["first_team"], by_kind["first_lineups"])
    wins = [
        int(row["W"]) for row in read_data_csv("lahman", "Teams.csv") if row["yearID"] == "2012"
    ]
    assert values["coinflip", "opening_day_wins"] == pytest.approx(np.std(wins), abs=0.1)
    assert "roster_hindsight" in [note["kind"] for note in scorecard["notes"]]
    with database.read() as connection:
        assert load_evidence(connection, 2012) == []


def test_fit_finds_the_signs_of_events(pennant, database, players_path):
    store_seasons(database, *map(load_real_season, range(2010, 2014)))
    fit = json.loads(
        pennant("fit-rosters", "2011-2013", "--players", players_path, "--format=json").stdout
    )
    fitted = {constant["name"]: constant["fitted"] for constant in fit["constants"]}
    assert fitted["pitching.strikeout"] > 0 > fitted["pitching.walk"]
    assert fitted["batting.run"] > 0 > fitted["batting.park_run"]
    assert list(fit["cross_validated_rmse"]) == ["none", "first_team", "first_starters"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"Batting.csv": ""}, "lacks Lahman's Pitching.csv, People.csv and Teams.csv"),
        (
            dict.fromkeys(("Batting.csv", "Pitching.csv", "People.csv", "Teams.csv"), "a,b\n1,2"),
            "Batting.csv: its header lacks playerID",
        ),
    ],
    ids=["missing files", "missing columns"],
)
def test_invalid_players_file_is_rejected(pennant, tmp_path, files, message):
    with zipfile.ZipFile(path := tmp_path / "players.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(f"lahman/{name}", text)
    with pytest.raises(BadInputError, match=message):
        pennant("backtest", "2012", "--players", path)


def test_players_file_must_cover_a_season(pennant, players_path):
    with pytest.raises(BadInputError, match="covers no season of 1996-1997"):
        pennant("backtest", "1996-1997", "--players", players_path)
