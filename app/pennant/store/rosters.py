"""Storage of offseason rosters, of players' past seasons, and of the roster fetch's progress.

Each function's `year` is the season that the rosters are for.
"""

import datetime as dt
from collections.abc import Iterable
from typing import Any, NamedTuple

import sqlalchemy as sa
from msgspec import json

from pennant.league.players import BattingStint, PitchingStint, Player
from pennant.league.rosters import RosterMove, TeamRoster
from pennant.store.serialization import pack_json, unpack_json
from pennant.store.tables import players, roster_fetches, rosters

# A stint or a move is stored as a list of these attributes. The order must never change.
_STINT_FIELDS = ("year", "team", "plate_appearances", "home_runs", "walks", "strikeouts")
_BATTING_FIELDS = (
    *_STINT_FIELDS, "at_bats", "hits", "doubles", "triples", "stolen_bases", "caught_stealing",
)  # fmt: skip
_PITCHING_FIELDS = (*_STINT_FIELDS, "runs")
_MOVE_FIELDS = ("player_id", "name", "is_arrival", "other_team", "wins", "change")


class RosterFetchState(NamedTuple):
    """The progress of the roster fetch before one season.

    Attributes:
        attempted_on: The baseball day of the last attempt.
        listed_teams: The codes of the teams whose players of the previous season are stored.
    """

    attempted_on: dt.date
    listed_teams: frozenset[str]


def load_fetch_state(connection: sa.Connection, year: int) -> RosterFetchState | None:
    """Return the progress of the fetch, or None before the first attempt."""
    row = connection.execute(roster_fetches.select().filter_by(season=year)).one_or_none()
    if row is None:
        return None
    return RosterFetchState(row.attempted_on, frozenset(filter(None, row.listed_teams.split(","))))


def save_fetch_state(connection: sa.Connection, year: int, state: RosterFetchState) -> None:
    """Replace the progress of the fetch with `state`."""
    connection.execute(roster_fetches.delete().filter_by(season=year))
    connection.execute(
        roster_fetches.insert(),
        {
            "season": year,
            "attempted_on": state.attempted_on,
            "listed_teams": ",".join(sorted(state.listed_teams)),
        },
    )


def load_player_ids(connection: sa.Connection, year: int) -> set[str]:
    """Return the ids of the stored players."""
    return set(connection.scalars(sa.select(players.c.id).where(players.c.season == year)))


def load_players(connection: sa.Connection, year: int) -> list[Player]:
    """Return the stored players."""
    rows = connection.execute(players.select().filter_by(season=year))
    return [_decode_player(row.id, json.decode(row.body)) for row in rows]


def save_players(connection: sa.Connection, year: int, new_players: Iterable[Player]) -> None:
    """Insert `new_players`, none of whom may be stored."""
    rows = [
        {"season": year, "id": player.id, "body": _encode_player(player)} for player in new_players
    ]
    if rows:
        connection.execute(players.insert(), rows)


def load_rosters(connection: sa.Connection, year: int, date: dt.date) -> dict[str, TeamRoster]:
    """Return the roster on `date` of each team that has one by then, by team code."""
    return _load_rosters(connection, year, sa.func.max(rosters.c.date), date)


def load_first_rosters(connection: sa.Connection, year: int) -> dict[str, TeamRoster]:
    """Return each team's earliest roster, by team code."""
    return _load_rosters(connection, year, sa.func.min(rosters.c.date), dt.date.max)


def save_roster(connection: sa.Connection, year: int, roster: TeamRoster) -> None:
    """Store `roster`, replacing any that its team has for the same date."""
    key = {"season": year, "team": roster.team, "date": roster.date}
    body = {
        "players": sorted(roster.player_ids),
        "moves": [_to_values(move, _MOVE_FIELDS) for move in roster.moves],
    }
    connection.execute(rosters.delete().filter_by(**key))
    connection.execute(rosters.insert(), key | {"body": pack_json(body)})


def _load_rosters(
    connection: sa.Connection, year: int, date_choice: sa.Function[dt.date], last_date: dt.date
) -> dict[str, TeamRoster]:
    """Return each team's roster of the date that the aggregate `date_choice` selects."""
    keys = (
        sa.select(rosters.c.season, rosters.c.team, date_choice)
        .where(rosters.c.season == year, rosters.c.date <= last_date)
        .group_by(rosters.c.season, rosters.c.team)
    )
    query = rosters.select().where(
        sa.tuple_(rosters.c.season, rosters.c.team, rosters.c.date).in_(keys)
    )
    rosters_by_team = {}
    for row in connection.execute(query.order_by(rosters.c.team)):
        body = unpack_json(row.body)
        moves = tuple(RosterMove(**_to_fields(values, _MOVE_FIELDS)) for values in body["moves"])
        rosters_by_team[row.team] = TeamRoster(
            row.team, row.date, frozenset(body["players"]), moves
        )
    return rosters_by_team


def _encode_player(player: Player) -> str:
    body = {
        "name": player.name,
        "born": player.birth_year,
        "batting": [_to_values(stint, _BATTING_FIELDS) for stint in player.batting],
        "pitching": [_to_values(stint, _PITCHING_FIELDS) for stint in player.pitching],
    }
    return json.encode(body).decode()


def _decode_player(player_id: str, body: dict[str, Any]) -> Player:
    return Player(
        id=player_id,
        name=body["name"],
        birth_year=body["born"],
        batting=tuple(
            BattingStint(**_to_fields(values, _BATTING_FIELDS)) for values in body["batting"]
        ),
        pitching=tuple(
            PitchingStint(**_to_fields(values, _PITCHING_FIELDS)) for values in body["pitching"]
        ),
    )


def _to_values(item: object, field_names: Iterable[str]) -> list[object]:
    return [getattr(item, name) for name in field_names]


def _to_fields(values: list[object], field_names: Iterable[str]) -> dict[str, Any]:
    return dict(zip(field_names, values, strict=True))
