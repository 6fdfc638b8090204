"""Tests for the forecast and ratings commands, and for command-line startup."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pennant.cli.options import parse_seasons
from pennant.errors import BadInputError
from pennant.league.mlb import get_mlb_rules
from pennant.league.synthetic_season import generate_synthetic_season
from tests.support.commands import run_pennant
from tests.support.databases import store_seasons


@pytest.fixture
def pennant(database, sqlite_url):
    store_seasons(
        database,
        generate_synthetic_season(get_mlb_rules(1950), seed=1),
        generate_synthetic_season(get_mlb_rules(2025), seed=1),
    )
    return lambda command: run_pennant(*command.split(), database_url=sqlite_url)


def test_json_forecast_applies_all_options(pennant):
    options = "--date 2025-08-12 --model classic --simulations 300 --seed 7 --format json"
    forecast = json.loads(pennant(f"forecast {options}").stdout)
    expected = {
        "date": "2025-08-12",
        "model": "classic",
        "simulations": 300,
        "seed": 7,
        "demo": False,
    }
    assert expected.items() <= forecast.items()
    assert sum(team["odds"]["playoffs"] for team in forecast["teams"]) == pytest.approx(12)


def test_forecast_applies_and_reports_strength_overrides(pennant, tmp_path):
    (tmp_path / "mine.csv").write_text("team,wins\nNYY,93.5\nSEA,70\n")
    command = f"forecast --model coinflip --simulations 1 --ratings {tmp_path}/mine.csv"
    result = pennant(f"{command} --adjust SEA:3 --adjust tex:-2")
    assert "Adjusted: NYY, SEA, TEX." in result.stdout
    assert "Mariners (81.0 to 73.0) and the Rangers (81.0 to 79.0)" in result.stderr


@pytest.mark.parametrize(("command", "column"), [("forecast", "odds_division"), ("ratings", "sd")])
def test_csv_has_one_row_per_team(pennant, command, column):
    rows = list(csv.DictReader(pennant(f"{command} --format csv").stdout.splitlines()))
    assert len({row["team"] for row in rows if float(row[column]) >= 0}) == 30


def test_table_never_rounds_open_probability_to_zero(pennant):
    result = pennant("forecast --date 2025-05-01 --simulations 1")
    assert "<0.1%" in result.stdout
    assert " 0%" not in result.stdout
    assert "Note:" in result.stderr


def test_table_columns_match_season_stages(pennant):
    lines = pennant("forecast --date 1950-08-01 --simulations 100").stdout.splitlines()
    heading = next(line for line in lines if "National League" in line)
    assert " ".join(heading.split()[2:]) == "Record Proj. record Pennant Title"


def test_table_fits_in_80_columns(pennant):
    lines = pennant("forecast --date 2025-09-25 --simulations 100").stdout.splitlines()
    assert max(len(line) for line in lines if "%" in line) <= 80


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("forecast --date 1999-08-01", "pennant download 1999"),
        ("forecast --date 2024-02-30", "not a date"),
        ("ratings --date 1850-05-01", "1901"),
        ("forecast --simulations 0", "--simulations"),
    ],
)
def test_failure_prints_message_without_traceback(sqlite_url, arguments, expected_message):
    result = subprocess.run(
        [Path(sys.executable).with_name("pennant"), *arguments.split()],
        env=os.environ | {"PENNANT_DATABASE_URL": sqlite_url},
        capture_output=True,
        text=True,
    )
    assert (bool(result.returncode), result.stdout) == (True, "")
    assert expected_message in result.stderr
    assert "Traceback" not in result.stderr


def test_web_app_import_skips_numba_and_scipy():
    program = "import sys, pennant.web.app; print(*sys.modules)"
    module_names = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numba", "scipy"} & set(module_names)


def test_parse_seasons_accepts_ranges_and_rejects_invalid_text():
    assert parse_seasons("2024, 1901-1903,1902") == [1901, 1902, 1903, 2024]
    for invalid_text in ("", "24", "1960-1901", "1900", "2024-", "1901-9999"):
        with pytest.raises(BadInputError):
            parse_seasons(invalid_text)
