"""Builds ESPN responses from the Stats API's rows for the same games."""

import datetime as dt
import gzip
import json
from collections import defaultdict

from pennant.clock import EASTERN
from pennant.league.mlb import get_mlb_rules
from tests.support import mlb_responses
from tests.support.mlb_responses import build_synthetic_batting, build_synthetic_starter
from tests.support.real_data import get_data_path

_ESPN_IDS_BY_MLB_ID = {team.mlb_id: team.espn_id for team in get_mlb_rules(2024).teams}
_ROUND_LABELS = {"F": "ALWC", "D": "NLDS", "L": "ALCS", "W": "World Series"}
_STATUSES = {
    "S": ("STATUS_SCHEDULED", "pre"),
    "P": ("STATUS_SCHEDULED", "pre"),
    "I": ("STATUS_IN_PROGRESS", "in"),
    "U": ("STATUS_SUSPENDED", "post"),
    "D": ("STATUS_POSTPONED", "post"),
    "C": ("STATUS_CANCELED", "post"),
    "F": ("STATUS_FINAL", "post"),
}
_BATTING_STAT_NAMES = (
    "hits",
    "doubles",
    "triples",
    "homeRuns",
    "walks",
    "hitByPitch",
    "strikeouts",
)


def load_espn_recording(name):
    """Return the recorded ESPN response `name` as parsed JSON."""
    return json.loads(gzip.decompress(get_data_path("espn", f"{name}.json.gz").read_bytes()))


def build_sample_event(
    event_id=1, score=None, state=None, away="BOS", home="NYY", note=None, **competition_fields
):
    """Return an event of June 15, 2024. `competition_fields` adds or replaces fields."""
    sample_event = build_event(
        event_id,
        mlb_responses.build_schedule_row(event_id, dt.date(2024, 6, 15), away, home, score, state),
    )
    sample_event["competitions"][0] |= competition_fields | {
        "notes": [{"headline": note}] if note else []
    }
    return sample_event


def index_rows_by_event_id(rows):
    """Return `rows` by event id. A makeup game gets a new id, and a resumed game is listed once."""
    postponed_rows_by_game, rows_by_event_id = defaultdict(list), {}
    for row in sorted(rows, key=lambda row: row["listed"]):
        postponed_rows = postponed_rows_by_game[row["gamePk"]]
        event_id = 400_000_000 + 10_000_000 * len(postponed_rows) + row["gamePk"]
        rows_by_event_id.setdefault(
            event_id, row | {"madeUpFrom": postponed_rows[0]["listed"]} if postponed_rows else row
        )
        if postponed_rows and "madeUpOn" not in postponed_rows[-1]:
            postponed_rows[-1]["madeUpOn"] = row["listed"]
        if row["status"]["codedGameState"] == "D":
            rows_by_event_id[event_id] = dict(rows_by_event_id[event_id])
            postponed_rows.append(rows_by_event_id[event_id])
    return rows_by_event_id


def build_event(event_id, row, include_probables=False):
    """Return the ESPN scoreboard event for the Stats API's `row`."""
    status_name, state = _STATUSES[row["status"]["codedGameState"]]
    if row["status"].get("detailedState", "").startswith("Delayed"):
        status_name = "STATUS_RAIN_DELAY"
    has_start_time = not row["status"].get("startTimeTBD")
    midnight = dt.datetime.fromisoformat(row["listed"]).replace(tzinfo=EASTERN)
    start = dt.datetime.fromisoformat(row["gameDate"]) if has_start_time else midnight
    status = {
        "name": status_name,
        "state": state,
        "completed": status_name == "STATUS_FINAL",
        "detail": "Top 5th",
    }
    competition = {
        "date": f"{start.astimezone(dt.UTC):%Y-%m-%dT%H:%MZ}",
        "timeValid": has_start_time,
        "type": {"abbreviation": "ALLSTAR" if row["gameType"] == "A" else "STD"},
        "status": {"type": status},
        "notes": [{"headline": text} for text in _build_headlines(row)],
        "competitors": [
            _build_competitor(row, side, include_probables) for side in ("home", "away")
        ],
    }
    if linescore := row.get("linescore"):
        status["detail"] = f"{linescore['inningState']} {linescore['currentInning']}th"
        competition["status"]["period"] = linescore["currentInning"]
        competition["situation"] = {"outs": linescore.get("outs", 0)} | {
            f"on{base.title()}": True for base in linescore.get("offense", ())
        }
    elif status_name == "STATUS_RAIN_DELAY":
        status["detail"] = "Rain Delay"
    season_type = 3 if row["gameType"] in _ROUND_LABELS else 1 if row["gameType"] == "S" else 2
    return {"id": str(event_id), "season": {"type": season_type}, "competitions": [competition]}


def _build_headlines(row):
    if row["status"]["codedGameState"] == "D":
        return [
            f"Rain - Makeup date {_format_month_day(row['madeUpOn'])}"
            if "madeUpOn" in row
            else "Rain"
        ]
    if row["gameType"] in _ROUND_LABELS:
        return [
            f"{_ROUND_LABELS[row['gameType']]} - Game 2{' If Necessary' * ('ifNecessary' in row)}"
        ]
    parts = []
    if row["gameNumber"] > 1 or row.get("doubleHeader", "N") != "N":
        parts.append(f"Doubleheader - Game {row['gameNumber']}")
    if "madeUpFrom" in row:
        parts.append(f"Makeup from {_format_month_day(row['madeUpFrom'])}")
    return [" - ".join(parts)] if parts else []


def _format_month_day(day):
    date = dt.date.fromisoformat(day)
    return f"{date:%b} {date.day}".replace("Sep", "Sept")


def _build_competitor(row, side, include_probables):
    entry = row["teams"][side]
    fields = {"homeAway": side, "team": _build_team(row, side), "score": str(entry.get("score", 0))}
    if row["status"]["codedGameState"] == "F":
        fields["winner"] = entry.get("isWinner", False)
    return fields | (
        {"probables": [{"athlete": _build_starter(row, side)}]} if include_probables else {}
    )


def _build_team(row, side):
    """Return the team on `side` of `row`. A team that is not yet decided has a negative id."""
    return {
        "id": str(_ESPN_IDS_BY_MLB_ID.get(row["teams"][side]["team"]["id"], -1 - (side == "home")))
    }


def _build_starter(row, side):
    starter = build_synthetic_starter(row["teams"][side]["team"]["id"], row["officialDate"])
    return {"id": f"7{starter.id}", "displayName": starter.name}


def build_event_summary(event_id, row):
    """Return ESPN's summary response for `row`, with a synthetic box score."""
    teams, players = [], []
    for side, entry in row["teams"].items():
        batting_stats = zip(
            _BATTING_STAT_NAMES, build_synthetic_batting(entry.get("score", 0)), strict=True
        )
        stats = [{"name": name, "displayValue": str(count)} for name, count in batting_stats]
        pitching = {
            "type": "pitching",
            "athletes": [{"athlete": _build_starter(row, side), "starter": True}],
        }
        teams.append(
            {"team": _build_team(row, side), "statistics": [{"name": "batting", "stats": stats}]}
        )
        players.append({"team": _build_team(row, side), "statistics": [pitching]})
    return {"header": build_event(event_id, row), "boxscore": {"teams": teams, "players": players}}
