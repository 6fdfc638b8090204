"""Reconstructs past opening-day rosters, for the backtest and the fit only.

No record of them is available, so each kind is inferred from who played that season. That is
hindsight: a player who was hurt in the winter is left out. They must never reach a forecast that is
published or requested.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pennant.league.evidence import Evidence, EvidenceKind
from pennant.league.games import group_by
from pennant.league.players import PLAYER_SEASON_COUNT, Player, Rosters
from pennant.league.season import Season
from pennant.model.rosters.player_table import PlayerTable, select_stints
from pennant.model.rosters.projection import project_rosters
from pennant.reports.accuracy import RosterKind

FIRST_GAME_COUNT = 10


@dataclass(frozen=True)
class PlayerHistory:
    """The players of some past seasons, with each one's id by his id in Retrosheet's files."""

    players: Sequence[Player]
    id_by_retrosheet_id: Mapping[str, str]

    @cached_property
    def players_by_year(self) -> dict[int, list[Player]]:
        """The players who played in each year."""
        players_by_year: dict[int, list[Player]] = {}
        for player in self.players:
            for year in {stint.year for stint in player.batting + player.pitching}:
                players_by_year.setdefault(year, []).append(player)
        return players_by_year

    def can_project(self, year: int) -> bool:
        """Return whether it has `year` and every season from which that year is projected."""
        return self.players_by_year.keys() >= set(range(year - PLAYER_SEASON_COUNT, year + 1))


class PastRosters(NamedTuple):
    """One season's projection inputs, and two kinds of roster; the last has less hindsight."""

    table: PlayerTable
    rosters_by_kind: dict[RosterKind, Rosters]


def build_past_rosters(
    history: PlayerHistory,
    season: Season,
    prior_seasons: Sequence[Season],
    first_lineups: Mapping[str, str] | None,
) -> PastRosters:
    """Return the rosters of `season`, for which `history.can_project` must be true.

    Args:
        history: The players' seasons.
        season: The season whose rosters are reconstructed.
        prior_seasons: The stored seasons of its prior.
        first_lineups: The team of each starter in a team's first games, by Retrosheet id. If None,
            only the starting pitchers are known, from `season`.
    """
    year = season.year
    players = history.players_by_year[year]
    first_teams = {player.id: player.list_teams(year)[0] for player in players}
    first_game_teams = {
        history.id_by_retrosheet_id[retrosheet_id]: team_code
        for retrosheet_id, team_code in (first_lineups or _find_first_starters(season)).items()
        if retrosheet_id in history.id_by_retrosheet_id
    }
    teams_by_kind = {RosterKind.FIRST_TEAM: first_teams}
    if first_lineups:
        teams_by_kind[RosterKind.FIRST_LINEUPS] = first_game_teams
    elif first_game_teams:
        batter_teams = {
            player.id: first_teams[player.id]
            for player in players
            if select_stints(player, year)[0]
        }
        teams_by_kind[RosterKind.FIRST_STARTERS] = batter_teams | first_game_teams
    players_by_id = {player.id: player for player in history.players_by_year[year - 1] + players}
    return PastRosters(
        PlayerTable.from_players(players_by_id.values(), season.rules, prior_seasons),
        {kind: _to_rosters(teams, season) for kind, teams in teams_by_kind.items()},
    )


def add_roster_evidence(
    season: Season, past_rosters: PastRosters | None
) -> dict[RosterKind, Season]:
    """Return `season`, then a copy for each kind of roster, with its projection as evidence."""
    seasons_by_kind = {RosterKind.NONE: season}
    if past_rosters:
        for kind, rosters in past_rosters.rosters_by_kind.items():
            team_wins = project_rosters(past_rosters.table, rosters).team_wins
            seasons_by_kind[kind] = season.with_evidence(
                Evidence(EvidenceKind.ROSTER, team_code, season.preseason_date, wins, kind)
                for team_code, wins in team_wins.items()
            )
    return seasons_by_kind


def _find_first_starters(season: Season) -> dict[str, str]:
    """Return the team code of each starting pitcher of a team's first games, by pitcher id."""
    team_by_pitcher: dict[str, str] = {}
    game_counts = Counter[str]()
    for game in season.results:
        for team_code, starter in ((game.away, game.away_starter), (game.home, game.home_starter)):
            game_counts[team_code] += 1
            if starter and game_counts[team_code] <= FIRST_GAME_COUNT:
                team_by_pitcher.setdefault(starter.id, team_code)
    return team_by_pitcher


def _to_rosters(team_by_player: Mapping[str, str], season: Season) -> Rosters:
    return {
        team_code: frozenset(player_ids)
        for team_code, player_ids in group_by(team_by_player, team_by_player.__getitem__).items()
        if team_code in season.rules.team_indexes
    }
