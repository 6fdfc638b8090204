"""Estimates how much each team's park inflates scoring, from stored games."""

from collections import Counter
from collections.abc import Iterable

from pennant.league.season import Season

# Each team's home and road totals are padded with this many games of average scoring.
_PRIOR_GAME_COUNT = 80


def compute_park_effects(seasons: Iterable[Season]) -> dict[str, float]:
    """Return the fraction by which each team's park inflates its players' runs in `seasons`.

    It is half the relative difference between the runs in the team's home and road games, because
    half of a player's games are at home. A team without scores has no entry.
    """
    runs, game_counts = Counter[tuple[str, bool]](), Counter[tuple[str, bool]]()
    for season in seasons:
        for game in season.decided_games:
            if game.home_score is not None and game.away_score is not None:
                for key in ((game.home, True), (game.away, False)):
                    runs[key] += game.home_score + game.away_score
                    game_counts[key] += 1
    if not runs.total():
        return {}
    prior_runs = _PRIOR_GAME_COUNT * runs.total() / game_counts.total()

    def compute_mean_runs(team_code: str, is_home: bool) -> float:
        key = team_code, is_home
        return (runs[key] + prior_runs) / (game_counts[key] + _PRIOR_GAME_COUNT)

    return {
        team_code: (compute_mean_runs(team_code, True) / compute_mean_runs(team_code, False) - 1)
        / 2
        for team_code, _ in game_counts
    }
