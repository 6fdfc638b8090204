"""Selects and describes the offseason's moves, for the front page and team pages."""

from typing import NamedTuple

from pennant.presentation.formatting import format_decimal
from pennant.reports.rosters import MoveDirection, Offseason, PlayerMove, TeamOffseason
from pennant.text import format_ordinal, join_with_and

MAX_RANKED_TEAMS = 5
MAX_NAMED_PLAYERS = 2
# A player who is worth fewer wins than this is only named, without a row of his own.
MIN_NOTABLE_WINS = 0.3


class MoveList(NamedTuple):
    """A team's arrivals or its departures, split at `MIN_NOTABLE_WINS`."""

    notable_moves: list[PlayerMove]
    minor_moves: list[PlayerMove]


class RankedTeam(NamedTuple):
    """A winner or a loser of the offseason, with text such as "Added Juan Soto"."""

    team: TeamOffseason
    reason: str


def split_moves(team: TeamOffseason, direction: MoveDirection) -> MoveList:
    """Return the moves of `team` in `direction`, most valuable first."""
    moves = [move for move in team.moves if move.direction is direction]
    return MoveList(
        [move for move in moves if move.wins >= MIN_NOTABLE_WINS],
        [move for move in moves if move.wins < MIN_NOTABLE_WINS],
    )


def list_winners(offseason: Offseason) -> list[RankedTeam]:
    """Return the teams whose moves have added the most wins, best first."""
    teams = [team for team in offseason.teams if team.change >= MIN_NOTABLE_WINS]
    return [_rank_team(team, MoveDirection.ARRIVED, "Added") for team in teams[:MAX_RANKED_TEAMS]]


def list_losers(offseason: Offseason) -> list[RankedTeam]:
    """Return the teams whose moves have cost the most wins, worst first."""
    teams = [team for team in reversed(offseason.teams) if team.change <= -MIN_NOTABLE_WINS]
    return [
        _rank_team(team, MoveDirection.DEPARTED, "Without") for team in teams[:MAX_RANKED_TEAMS]
    ]


def describe_offseason(team: TeamOffseason, offseason: Offseason) -> str:
    """Return a sentence on what the moves of `team` add up to, and how that ranks."""
    if not team.moves:
        return "No one has come or gone since last season."
    if not team.change:
        return "Their moves since last season come out even."
    amount = f"{format_decimal(abs(team.change))} wins"
    is_gain = team.change > 0
    rank = 1 + sum(
        other.change > team.change if is_gain else other.change < team.change
        for other in offseason.teams
    )
    superlative = "biggest" if rank == 1 else f"{format_ordinal(rank)}-biggest"
    verb, noun = ("add", "gain") if is_gain else ("cost them", "loss")
    return f"Their moves since last season {verb} {amount}, the {superlative} {noun} of the winter."


def _rank_team(team: TeamOffseason, direction: MoveDirection, prefix: str) -> RankedTeam:
    moves = [move for move in team.moves if move.direction is direction and move.change]
    top_moves = sorted(moves, key=lambda move: -abs(move.change))[:MAX_NAMED_PLAYERS]
    return RankedTeam(team, f"{prefix} {join_with_and([move.player for move in top_moves])}")
