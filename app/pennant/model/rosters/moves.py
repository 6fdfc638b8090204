"""Lists who has joined and left each team, and what each player is worth."""

from collections.abc import Mapping

from pennant.league.players import Rosters
from pennant.league.rosters import RosterMove
from pennant.model.rosters.player_table import PlayerTable

_DECIMAL_PLACES = 1


def list_roster_moves(
    table: PlayerTable,
    rosters: Rosters,
    first_rosters: Rosters,
    player_wins: Mapping[str, float],
    unsigned_share: float,
) -> dict[str, tuple[RosterMove, ...]]:
    """Return the moves of each team in `rosters`, largest first, by team code.

    Args:
        table: The players.
        rosters: The current rosters.
        first_rosters: Each team's first known roster of the offseason. It gives the former team of
            a player who did not play last season, such as a prospect.
        player_wins: Each player's value, from `project_rosters`.
        unsigned_share: The fraction of a player on no roster that counts for his last team.
    """
    current_teams, first_teams = map(_index_by_player, (rosters, first_rosters))
    moves: dict[str, list[RosterMove]] = {team_code: [] for team_code in rosters}
    for player in table.players:
        final_team = player.get_final_team(table.rules.year - 1)
        old_team, new_team = final_team or first_teams.get(player.id), current_teams.get(player.id)
        if old_team == new_team:
            continue
        wins = round(player_wins[player.id], _DECIMAL_PLACES)
        if new_team:
            moves[new_team].append(RosterMove(player.id, player.name, True, old_team, wins, wins))
        if old_team in moves:
            lost_share = 1 - unsigned_share if final_team and not new_team else 1
            change = 0 - round(lost_share * wins, _DECIMAL_PLACES)
            moves[old_team].append(
                RosterMove(player.id, player.name, False, new_team, wins, change)
            )
    return {
        team_code: tuple(sorted(team_moves, key=lambda move: (-move.wins, move.name)))
        for team_code, team_moves in moves.items()
    }


def _index_by_player(rosters: Rosters) -> dict[str, str]:
    return {player_id: team_code for team_code, roster in rosters.items() for player_id in roster}
