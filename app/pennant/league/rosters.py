"""A team's roster on a day of the offseason, and how it differs from last season's."""

import datetime as dt
from collections.abc import Iterator, Mapping
from typing import NamedTuple

# Through this month, the site lists the offseason's moves, or says that the odds ignore them.
LAST_ROSTER_MONTH = 4


class RosterMove(NamedTuple):
    """A player who has joined or left a team since last season.

    Attributes:
        other_team: The code of the team that he came from or went to. None if he did not play last
            season, or is on no roster.
        wins: What he is worth to a team, in wins per 162 games.
        change: What the move adds to this team. It is `wins` or `-wins`, except that an unsigned
            player still counts in part.
    """

    player_id: str
    name: str
    is_arrival: bool
    other_team: str | None
    wins: float
    change: float


class TeamRoster(NamedTuple):
    """The roster of `team` from `date` until its next change, with its moves, largest first."""

    team: str
    date: dt.date
    player_ids: frozenset[str]
    moves: tuple[RosterMove, ...]


class Transaction(NamedTuple):
    """A player's arrival at, or departure from, `team` between two days.

    `change` is what it adds to that team, in wins per 162 games.
    """

    team: str
    player_name: str
    change: float


def iter_transactions(
    earlier_rosters: Mapping[str, TeamRoster], later_rosters: Mapping[str, TeamRoster]
) -> Iterator[Transaction]:
    """Yield the transactions that change a team's strength. Both arguments are by team code."""
    for team_code, roster in later_rosters.items():
        earlier_roster = earlier_rosters.get(team_code)
        earlier_moves, later_moves = (
            {move.player_id: move for move in moves}
            for moves in (earlier_roster.moves if earlier_roster else (), roster.moves)
        )
        for player_id, move in (earlier_moves | later_moves).items():
            earlier_move, later_move = earlier_moves.get(player_id), later_moves.get(player_id)
            if (
                earlier_move
                and later_move
                and earlier_move.other_team == later_move.other_team
                and earlier_move.wins != later_move.wins
            ):
                continue  # Only his value has been revised.
            change = (later_move.change if later_move else 0) - (
                earlier_move.change if earlier_move else 0
            )
            if change:
                yield Transaction(team_code, move.name, round(change, 1))
