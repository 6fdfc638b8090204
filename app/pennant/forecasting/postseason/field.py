"""Selects and seeds the teams likeliest to reach the postseason.

The selection uses a forecast's odds, which already account for tiebreaks.
"""

from collections.abc import Iterable, Sequence

from pennant.league.formats import SeedTier
from pennant.league.rules import League, Rules
from pennant.league.stages import ClinchStatus
from pennant.reports.forecast import TeamForecast

CLINCH_STATUS_ORDER = {ClinchStatus.CLINCHED: 0, ClinchStatus.OPEN: 1, ClinchStatus.ELIMINATED: 2}


def sort_by_playoff_odds(teams: Iterable[TeamForecast]) -> list[TeamForecast]:
    """Return `teams` sorted by playoff odds, highest first.

    Equal odds are ordered by clinch status, projected record, mean seed and division rank.
    """

    def get_sort_key(team: TeamForecast) -> tuple[float, ...]:
        return (
            -(team.odds.playoffs or 0),
            CLINCH_STATUS_ORDER[team.status.playoffs],
            round(team.expected_losses - team.expected_wins),
            _compute_mean_seed(team, range(len(team.seeds))),
            -compute_expected_percentage(team),
            team.division_rank or 0,
        )

    return sorted(teams, key=get_sort_key)


def sort_division(teams: Iterable[TeamForecast]) -> list[TeamForecast]:
    """Return one division's `teams`: the favorite to win it, then the rest by playoff odds."""
    ranked_teams = sort_by_playoff_odds(teams)
    favorite = max(ranked_teams, key=lambda team: team.odds.division or 0)
    return sorted(ranked_teams, key=lambda team: team is not favorite)


def sort_divisions(teams: Iterable[TeamForecast], rules: Rules) -> dict[str, list[TeamForecast]]:
    """Return `sort_division` for each division of `rules`, by division title."""
    teams_by_code = {team.team: team for team in teams}
    return {
        title: sort_division(teams_by_code[team.code] for team in division_teams)
        for title, division_teams in rules.teams_by_division.items()
    }


def select_likeliest_qualifiers(
    teams: Sequence[TeamForecast], league: League
) -> list[TeamForecast]:
    """Return `league`'s likeliest qualifiers among `teams`, in seed order.

    Each division's berth goes to its favorite, and the other berths to the highest playoff odds.
    """
    candidates = sort_by_playoff_odds(team for team in teams if team.league == league.code)
    qualifiers: list[TeamForecast] = []
    for tier in league.format.tiers:
        seeds = range(len(qualifiers), len(qualifiers) + len(tier.divisions))
        tier_qualifiers = [
            _select_division_qualifier(candidates, division, tier, seeds)
            for division in tier.divisions
        ]
        qualifiers += _sort_by_mean_seed(tier_qualifiers, seeds)
        candidates = [team for team in candidates if team not in tier_qualifiers]
    seeds = range(len(qualifiers), league.format.berth_count)
    return qualifiers + _sort_by_mean_seed(candidates[: len(seeds)], seeds)


def _select_division_qualifier(
    ranked_teams: list[TeamForecast], division: str, tier: SeedTier, seeds: range
) -> TeamForecast:
    """Return the team of `division` likeliest to take one of `tier`'s `seeds`."""
    division_teams = [team for team in ranked_teams if team.division == division]
    if tier.second_place:
        return division_teams[0]
    return max(division_teams, key=lambda team: sum(team.seeds[seed] or 0 for seed in seeds))


def _sort_by_mean_seed(teams: list[TeamForecast], seeds: range) -> list[TeamForecast]:
    return sorted(teams, key=lambda team: _compute_mean_seed(team, seeds))


def _compute_mean_seed(team: TeamForecast, seeds: range) -> float:
    """Return `team`'s mean seed given that it is in `seeds`, or `seeds.stop` if it never is."""
    odds = {seed: team.seeds[seed] or 0 for seed in seeds}
    probability = sum(odds.values())
    return sum(seed * odds[seed] for seed in seeds) / probability if probability else seeds.stop


def compute_expected_percentage(team: TeamForecast) -> float:
    """Return `team`'s projected final winning percentage."""
    return team.expected_wins / (team.expected_wins + team.expected_losses or 1)
