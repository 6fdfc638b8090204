"""Tests that the library gives the API's documents, and presents them well in a notebook."""

import datetime as dt

import pandas as pd
import pytest
from fastapi.testclient import TestClient

import pennant
from pennant.settings import Settings
from pennant.sources.rules_file import load_rules_provider
from pennant.store.database import Database
from pennant.web.app import create_app
from tests.support import final_week
from tests.support.commands import run_pennant
from tests.support.deployment import parse_eastern_time

YEAR, DATE = 2025, "2025-09-29"
RULES_TEXT = f"""name = "Tiny"
first_season = {YEAR}
games = 6
postseason.berths = 1
[leagues.TL.clubs]
BAL = {{nickname = "Orioles"}}
BOS = {{nickname = "Red & Sox"}}
NYY = {{nickname = "Yankees"}}
TOR = {{nickname = "Blue Jays"}}
"""


@pytest.fixture
def games_path(tmp_path, sqlite_url, monkeypatch):
    """A file of the season through `DATE`, which is imported too."""
    (tmp_path / "rules.toml").write_text(RULES_TEXT)
    monkeypatch.setenv("PENNANT_RULES", str(tmp_path / "rules.toml"))
    monkeypatch.setenv("PENNANT_DATABASE_URL", sqlite_url)
    path = tmp_path / "games.csv"
    path.write_text(final_week.format_season_csv(YEAR, last_day=29))
    run_pennant("import", path)
    return path


def test_documents_equal_those_of_the_api(games_path, sqlite_url):
    day, settings = pennant.load(DATE), Settings()
    documents = {
        "games": day.get_games(),
        "history": day.get_history(),
        "teams/NYY/history": day.get_history("yankees"),
        "rooting-guide": day.get_rooting_guide(),
        "rooting-guide?team=BOS": day.get_rooting_guide("BOS"),
        "moves": day.get_moves(simulations=10_000),
        "moves?since=2025-09-25": day.get_moves("2025-09-25", simulations=10_000),
        "scenarios": day.get_scenarios(),
    }
    with Database(sqlite_url, rules_provider=load_rules_provider(settings.rules)) as database:
        client = TestClient(
            create_app(settings, database, lambda: parse_eastern_time("2026-01-05"))
        )
        for path, document in documents.items():
            expected = client.get(f"/api/v1/{path}").raise_for_status().json()
            actual = document.model_dump(mode="json")
            for name in ("notes", "recomputed"):  # They describe the site's state.
                actual.pop(name, None), expected.pop(name, None)
            assert actual == expected, path
            frame = document.to_frame()
            assert len(frame), path
            assert frame["date"].dtype.kind == "M", path


def test_games_have_no_later_result(games_path):
    frame = pennant.load("2025-09-26").get_games().to_frame()
    assert frame["winner"].notna().tolist() == [True] * 4 + [False] * 8
    assert frame["home_score"].notna().tolist() == [True] * 4 + [False] * 8
    assert frame["finished"].max() == pd.Timestamp("2025-09-26")
    assert str(frame["start"].dt.tz) == "UTC"


def test_frame_loads_like_its_file(games_path):
    expected = pennant.load(DATE, files=games_path).forecast(100)
    frames = [
        pd.read_csv(games_path),
        pd.read_csv(games_path, parse_dates=["date"]).convert_dtypes().set_index("date"),
        pennant.load(DATE).get_games().to_frame(),
    ]
    for frame in frames:
        assert pennant.load(DATE, games=frame).forecast(100).teams == expected.teams
    with pytest.raises(pennant.PennantError, match=r"`games`.*line 2.*Nowhere"):
        pennant.load(games=frames[0].replace("BAL", "Nowhere"))
    with pytest.raises(pennant.PennantError, match="must be a pandas DataFrame, not str"):
        pennant.load(games=str(games_path))


@pytest.mark.parametrize(("today", "expected_date"), [("2025-09-30", 30), ("2026-01-05", 29)])
def test_default_date_is_the_same_for_files_and_database(
    games_path, monkeypatch, today, expected_date
):
    now = parse_eastern_time(f"{today} 12:00")
    monkeypatch.setattr("pennant.library.loading.read_system_clock", lambda: now)
    dates = {pennant.load().date, pennant.load(files=games_path).date}
    assert dates == {dt.date(YEAR, 9, expected_date)}


def test_document_prints_briefly_and_shows_as_a_table(games_path):
    standings = pennant.load(DATE).standings()
    assert str(standings).startswith("<Standings of 2025-09-29, with tables teams")
    assert len(str(standings)) < 300
    html = standings._repr_html_()
    assert html.count("<tr>") == 4
    assert "Red &amp; Sox" in html


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ({"since": "yesterday"}, "`since` must be a date"),
        ({"since": "2025-09-30"}, "no later than 2025-09-29"),
        ({"prize": "cup"}, "`prize` must be one of division"),
    ],
)
def test_invalid_arguments_of_moves_are_refused(games_path, arguments, expected_message):
    with pytest.raises(pennant.PennantError, match=expected_message):
        pennant.load(DATE).get_moves(**arguments)
