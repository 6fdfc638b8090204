"""Tests for import-projections and import-adjustments, and what the site then shows."""

import csv
import datetime as dt
import json

import pytest

import pennant as library
from pennant.errors import BadInputError, NotFoundError
from pennant.league.mlb import get_mlb_rules
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.services.publishing.pending_dates import iter_pending_dates
from pennant.services.publishing.publisher import publish_day
from pennant.services.season_cache import SeasonCache
from pennant.store.database import Database
from pennant.store.evidence import load_evidence
from tests.support.commands import run_pennant
from tests.support.databases import store_seasons
from tests.support.site import create_test_client

RULES = get_mlb_rules(2024)
MAY_31, JUNE_1 = dt.date(2024, 5, 31), dt.date(2024, 6, 1)
NOW = dt.datetime(2024, 6, 2, 15, tzinfo=dt.UTC)
SEASON = generate_synthetic_season(RULES, 1, played_through=JUNE_1)
# From 96 wins down to 67, which add up to 2,445. A season has 2,430.
WIN_TOTALS = {team.code: 96 - index for index, team in enumerate(RULES.teams)}
TOTALS_TEXT = "team,wins\n" + "".join(f"{code},{wins}\n" for code, wins in WIN_TOTALS.items())
HEADER = "team,wins,start,end,reason\n"
REASON = "<i>Ace</i> out"


class Host:
    """A database with `SEASON`, and the commands that its host runs."""

    def __init__(self, database, url, directory):
        self.database, self.url, self.path = database, url, directory / "file.csv"
        store_seasons(database, SEASON)

    def run(self, command):
        return run_pennant(*command.split(), database_url=self.url)

    def import_file(self, kind, text, options="", encoding="utf-8"):
        self.path.write_bytes(text.encode(encoding))
        return self.run(f"import-{kind} {self.path} {options}").stderr

    def load_wins(self, options=""):
        output = self.run(f"forecast --date 2024-03-01 --simulations 20000 --format csv {options}")
        rows = csv.DictReader(output.stdout.splitlines())
        return {row["team"]: float(row["expected_wins"]) for row in rows}

    def fetch(self, url, **settings):
        """Request `url` from a new site, because a running one sees a write only after a second."""
        return create_test_client(self.database, NOW, **settings).get(url)

    def list_evidence(self, year=2024):
        with self.database.read() as connection:
            return load_evidence(connection, year)


@pytest.fixture
def host(sqlite_url, tmp_path):
    with Database(sqlite_url) as database:
        yield Host(database, sqlite_url, tmp_path)


def test_full_weight_returns_the_scaled_totals_until_undone(any_database_url, tmp_path):
    expected = pytest.approx(
        {code: 2430 / 2445 * wins for code, wins in WIN_TOTALS.items()}, abs=0.5
    )
    with Database(any_database_url) as database:
        host = Host(database, any_database_url, tmp_path)
        baseline = host.load_wins()
        options = "--date 2024-03-01 --source ZiPS --weight 1"
        assert "2,445 wins, and are scaled to 2,430" in host.import_file(
            "projections", TOTALS_TEXT, options
        )
        assert host.load_wins() == expected
        assert "already imported" in host.import_file("projections", TOTALS_TEXT, options)
        host.run("undo")
        assert host.run("imports").stdout.endswith(
            "file.csv (ZiPS, dated 2024-03-01, weight 1): 30 projections of 2024 (undone)\n"
        )
        assert host.load_wins() == baseline
        assert host.load_wins(f"--projections {host.path} --model coinflip") == expected


def test_default_weight_is_disclosed_and_a_second_import_replaces_the_first(host):
    baseline = host.load_wins()["NYY"]
    assert "set and not fitted" in host.import_file("projections", "NYY,70", "--date 2023-12-01")
    assert "replaces 1 row" in host.import_file("projections", "NYY,95", "--date 2023-12-01")
    assert host.load_wins()["NYY"] == pytest.approx(baseline + 0.7 * (95 - baseline), abs=0.3)
    host.run("undo")
    assert [item.wins for item in host.list_evidence()] == [70]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Totals 2024\r\n\r\nClub;Win total\r\nAL East\r\nYankees;93,5\r\nSEA;80\r\n", "utf-16"),
        ("Team|O/U\nNYY|93½\nSeattle Mariners|80\nTotal|173.5\nSource: a book, 2024", "cp1252"),
        ("Team,W,L,Proj W\nNYY,0,0,93.5\nSEA,0,0,80\n", "utf-8-sig"),
    ],
    ids=["title", "sportsbook", "current_record"],
)
def test_projections_load_as_people_save_them(host, text, encoding):
    host.import_file("projections", text, "--date 2024-03-01", encoding)
    assert {item.team: item.wins for item in host.list_evidence()} == {"NYY": 93.5, "SEA": 80}


def test_adjustments_load_as_people_save_them(host):
    text = (
        "Injuries\n\nTeam\tWins\tFrom\tTo\tNote\n"
        'Mets\t−2,5\t13/06/2024\tJul 4, 2024\t"Díaz\n\x1bout"\n'
        "SD\t+3\t45504\tN/A\t\n"
    )
    text += "SF\t(1.5)\t2024-08-01\n"
    assert "postseason: 2 adjustments" in host.import_file("adjustments", text, encoding="utf-16")
    assert [item[1:7] for item in host.list_evidence()] == [
        ("NYM", dt.date(2024, 6, 13), -2.5, "file.csv", "Díaz ?out", dt.date(2024, 7, 4)),
        ("SD", dt.date(2024, 7, 31), 3, "file.csv", "", None),
        ("SF", dt.date(2024, 8, 1), -1.5, "file.csv", "", None),
    ]


def test_adjustments_apply_to_the_seasons_in_their_span(host):
    rows = "NYY,1,2024-08-01,,A\nNYY,1,2024-08-01,2025-06-01,B\nNYY,1,2024-12-08,,C\n"
    assert "No games of 2025" in host.import_file("adjustments", HEADER + rows)
    labels = [[item.label for item in host.list_evidence(year)] for year in (2024, 2025)]
    assert labels == [["A", "B"], ["B", "C"]]
    host.import_file("adjustments", HEADER + "NYY,1,2024-08-01,2024-08-15,A\n")
    assert [(item.label, item.end.month) for item in host.list_evidence()] == [("B", 6), ("A", 8)]


def test_invalid_input_is_reported_and_stores_nothing(host):
    inflated_text = "".join(f"{code},{wins * 1.06}\n" for code, wins in WIN_TOTALS.items())
    for kind, text, options, message in [
        ("projections", inflated_text, "", "add up to 2,591.7 wins, and 2024 has 2,430"),
        ("projections", "NYY,0.55", "", "line 1: `wins` is 0.55; expected NYY's final total"),
        ("projections", "team,wins,losses\nNYY,35,25", "", "not a final record: NYY plays 162"),
        ("projections", "NYY,90\nYankees,91", "", "NYY has two totals, 90 and 91"),
        ("projections", "team,wins\nNYY,90\nSEA;80", "", "line 3: No team went by"),
        ("projections", "NYY,90", "--weight 80", "--weight is 80; it must be from 0 to 1"),
        ("projections", "NYY,90", "--weight nan", "--weight is nan"),
        ("projections", "NYY,90", f"--source {'x' * 81}", "from 1 to 80 characters"),
        ("projections", "NYY,90", "--date 2024-12-01", "for 2025, whose schedule is not stored"),
        ("adjustments", "team,wins\nNYY,3", "", "no header names the columns"),
        (
            "adjustments",
            f"{HEADER}NYY,93,2024-06-01",
            "",
            "line 2: `wins` is 93; expected a change",
        ),
        ("adjustments", f"{HEADER}NYY,3,4/5/2024", "", "`start`: '4/5/2024' is ambiguous"),
        ("adjustments", f"{HEADER}NYY,3,2024-06-01,2024-05-01", "", "`end` is 2024-05-01"),
        ("adjustments", f"{HEADER}NYY,3,2024-06-01\nXYZ,3,2024-06-01", "", "line 3: No team"),
    ]:
        date_option = "--date 2024-03-01" if kind == "projections" else ""
        with pytest.raises((BadInputError, NotFoundError), match=message):
            host.import_file(kind, text, f"{date_option} {options}")
    assert host.list_evidence() == []


def test_import_and_undo_revise_the_archive_from_their_date(host):
    seasons = SeasonCache(host.database)

    def publish_dates(dates):
        for date in dates:
            inputs = seasons.build_publication_inputs(date)
            publish_day(host.database, inputs, 256, NOW, corrections_only=True)

    def revise_archive():
        pending_dates = iter_pending_dates(host.database, seasons, NOW.date())
        dates = [date for date in pending_dates if date >= MAY_31]
        publish_dates(dates)
        return dates

    def load_forecast(query=""):
        return host.fetch(f"/api/v1/forecasts/{JUNE_1}{query}").json()

    publish_dates([MAY_31, JUNE_1])
    original = load_forecast()
    host.import_file("adjustments", f"{HEADER}NYY,-20,{JUNE_1},,{REASON}")
    computed = load_forecast()
    assert computed["computed_at"] is None
    assert [entry["reason"] for entry in computed["evidence"]] == [REASON]
    assert revise_archive() == [JUNE_1]
    revised = load_forecast()
    assert (revised["revision"], revised["teams"]) == (1, computed["teams"])
    assert computed["teams"] != original["teams"]
    assert load_forecast("?revision=0") == original
    assert "for a change in projections, injuries" in host.fetch(f"/ratings?date={JUNE_1}").text
    host.run("undo")
    assert revise_archive() == [JUNE_1]
    assert load_forecast() == original | {"revision": 2}


def test_pages_and_documents_name_the_evidence(host, monkeypatch):
    host.import_file("projections", TOTALS_TEXT, "--date 2024-03-01 --source <b>Book")
    host.import_file("adjustments", f"{HEADER}NYY,-20,{JUNE_1},,{REASON}")
    client = create_test_client(host.database, NOW)
    for path in ("", "standings", "ratings", "schedule", "teams/NYY", "embed/teams/NYY"):
        html = client.get(f"/{path}?date={JUNE_1}&model=calibrated").text
        assert "&lt;b&gt;Book" in html, path
        assert "<b>Book" not in html, path
        assert REASON not in html, path
    for path in ("forecasts/latest", "schedule", "moves", "history", "teams/NYY/history"):
        header, row, *_ = csv.reader(client.get(f"/api/v1/{path}?format=csv").text.splitlines())
        assert row[header.index("evidence")] == "<b>Book; file.csv", path
    assert REASON in client.get("/api/v1/forecasts/latest?format=csv&table=evidence").text
    assert client.get("/api/v1/forecasts/latest?model=classic").json()["evidence"] == []
    assert REASON in host.run(f"ratings --date {JUNE_1}").stderr
    monkeypatch.setenv("PENNANT_DATABASE_URL", host.url)
    seasons = library.load(JUNE_1).simulate(256)
    assert [entry.source for entry in seasons.evidence] == ["<b>Book", "file.csv"]


def test_odds_change_is_attributed_to_the_evidence(host):
    url = f"/api/v1/moves?date={JUNE_1}"
    baselines = host.fetch(url, on_request_simulations=8192).json()["teams"]
    baseline = min(baselines, key=lambda team: abs(team["after"] - 0.6))
    host.import_file("adjustments", f"{HEADER}{baseline['team']},-20,{JUNE_1},,Ace out")
    client = create_test_client(host.database, NOW, on_request_simulations=8192)
    [team] = [team for team in client.get(url).json()["teams"] if team["team"] == baseline["team"]]
    largest = max(team["parts"], key=lambda part: abs(part["change"]))
    assert (largest["cause"], largest["label"]) == ("adjustment", "Ace out")
    assert largest["change"] == pytest.approx(team["after"] - baseline["after"], abs=0.03)
    html = client.get(f"/teams/{team['team']}?date={JUNE_1}").text
    assert "from their own news (Ace out)" in html


def test_backtest_ignores_imported_evidence(host):
    command = "backtest 2024 --simulations 1 --format json"
    baseline = json.loads(host.run(command).stdout)
    host.import_file("projections", TOTALS_TEXT, "--date 2024-03-01")
    assert json.loads(host.run(command).stdout) == baseline
