"""Storage of the latest scoreboard, so that every web process shows what one worker fetched."""

import datetime as dt
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa
from msgspec import json

from pennant.league.game_state import Bases, GameState, Half
from pennant.league.games import Status
from pennant.league.scoreboard import Scoreboard, ScoreboardEntry
from pennant.store.serialization import reject_unknown_keys
from pennant.store.tables import state


def load_scoreboard(connection: sa.Connection) -> Scoreboard | None:
    """Return the stored scoreboard, or None if none has been saved."""
    text = connection.scalar(sa.select(state.c.scoreboard))
    return _decode_scoreboard(json.decode(text)) if text else None


def save_scoreboard(connection: sa.Connection, scoreboard: Scoreboard) -> None:
    """Replace the stored scoreboard, and increment the poll count."""
    text = json.encode(_encode_scoreboard(scoreboard)).decode()
    connection.execute(state.update().values(scoreboard=text, ticks=state.c.ticks + 1))


def claim_poll(connection: sa.Connection, now: dt.datetime, min_interval: dt.timedelta) -> bool:
    """Record a poll at `now` and return True, unless any process polled within `min_interval`."""
    last_polled_at = connection.scalar(sa.select(state.c.ticked_at))
    if last_polled_at and abs(now - last_polled_at) < min_interval:
        return False
    connection.execute(state.update().values(ticked_at=now))
    return True


def _encode_scoreboard(scoreboard: Scoreboard) -> dict[str, object]:
    return {
        "date": scoreboard.date,
        "as_of": scoreboard.as_of,
        "lines": {
            game_id: _encode_score_line(line) for game_id, line in scoreboard.entries.items()
        },
        "result_at": scoreboard.last_result_at,
        **_omit_defaults({"restarted_at": scoreboard.restarted_at}),
    }


def _decode_scoreboard(fields: dict[str, Any]) -> Scoreboard:
    lines, result_at = fields.pop("lines"), fields.pop("result_at")
    restarted_at = fields.pop("restarted_at", None)
    scoreboard = Scoreboard(
        date=dt.date.fromisoformat(fields.pop("date")),
        as_of=dt.datetime.fromisoformat(fields.pop("as_of")),
        entries={game_id: _decode_score_line(line) for game_id, line in lines.items()},
        last_result_at=dt.datetime.fromisoformat(result_at) if result_at else None,
        restarted_at=dt.datetime.fromisoformat(restarted_at) if restarted_at else None,
    )
    reject_unknown_keys(fields, "scoreboard")
    return scoreboard


def _encode_score_line(line: ScoreboardEntry) -> dict[str, object]:
    optional_fields = {
        "delay_reason": line.delay_reason,
        "last_inning": line.last_inning,
        "rescheduled_to": line.rescheduled_to,
        "rejection_count": line.rejection_count,
    }
    return {
        "status": line.status,
        "state": _encode_game_state(line.state) if line.state else None,
        "away_score": line.away_score,
        "home_score": line.home_score,
        "winner": line.winner,
        **_omit_defaults(optional_fields),
    }


def _omit_defaults(fields: Mapping[str, object]) -> dict[str, object]:
    """Return `fields` without the values None and 0, which are the defaults when decoding."""
    return {key: value for key, value in fields.items() if value}


def _decode_score_line(fields: dict[str, Any]) -> ScoreboardEntry:
    state_fields, rescheduled_to = fields.pop("state"), fields.pop("rescheduled_to", None)
    line = ScoreboardEntry(
        status=Status(fields.pop("status")),
        state=_decode_game_state(state_fields) if state_fields else None,
        away_score=fields.pop("away_score"),
        home_score=fields.pop("home_score"),
        winner=fields.pop("winner"),
        delay_reason=fields.pop("delay_reason", None),
        last_inning=fields.pop("last_inning", None),
        rescheduled_to=dt.date.fromisoformat(rescheduled_to) if rescheduled_to else None,
        rejection_count=fields.pop("rejection_count", 0),
    )
    reject_unknown_keys(fields, "score line")
    return line


def _encode_game_state(game_state: GameState) -> dict[str, object]:
    return {
        "inning": game_state.inning,
        "half": game_state.half,
        "outs": game_state.outs,
        "bases": [game_state.bases.first, game_state.bases.second, game_state.bases.third],
        "away_score": game_state.away_score,
        "home_score": game_state.home_score,
        "innings": game_state.innings,
    }


def _decode_game_state(fields: dict[str, Any]) -> GameState:
    first, second, third = fields.pop("bases")
    game_state = GameState(
        inning=fields.pop("inning"),
        half=Half(fields.pop("half")),
        outs=fields.pop("outs"),
        bases=Bases(first=first, second=second, third=third),
        away_score=fields.pop("away_score"),
        home_score=fields.pop("home_score"),
        innings=fields.pop("innings"),
    )
    reject_unknown_keys(fields, "game state")
    return game_state
