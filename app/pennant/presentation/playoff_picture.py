"""Seeds a league by its standings, as if the regular season ended today."""

from typing import NamedTuple

from pennant.forecasting.postseason.field import sort_by_playoff_odds
from pennant.league.rules import League
from pennant.reports.forecast import Forecast
from pennant.reports.standings import Standings, TeamStanding


class PlayoffPosition(NamedTuple):
    """A team's row of the standings, and its seed from 1, or None if it holds no berth."""

    standing: TeamStanding
    seed: int | None


def build_playoff_picture(
    standings: Standings, forecast: Forecast, league: League
) -> list[PlayoffPosition]:
    """Return the teams of `league`, which must have wild cards: the seeds, then the rest.

    The standings do not rank one division's leader against another's. Equal records among those
    are ordered by `forecast`, whose odds account for tiebreaks.
    """
    standings_by_code = {standing.team: standing for standing in standings.teams}
    teams = [
        standings_by_code[team.team]
        for team in sort_by_playoff_odds(forecast.teams)
        if team.league == league.code
    ]
    teams.sort(key=lambda team: -team.percentage)
    ranked_teams = [
        team
        for tier in league.format.tiers
        for team in teams
        if team.division in tier.divisions and team.division_rank == (2 if tier.second_place else 1)
    ]
    wild_card_race = [team for team in teams if team.wild_card_rank]
    ranked_teams += sorted(wild_card_race, key=lambda team: team.wild_card_rank or 0)
    return [
        PlayoffPosition(team, rank if rank <= league.format.berth_count else None)
        for rank, team in enumerate(ranked_teams, 1)
    ]
