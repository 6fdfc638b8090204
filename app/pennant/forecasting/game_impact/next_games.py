"""Forecasts the next day's games: win probabilities, and their effect on each team's odds."""

from collections.abc import Sequence
from copy import replace

import numpy as np

from pennant.forecasting.simulation import Simulation
from pennant.forecasting.what_if.adjustments import AdjustedEstimate
from pennant.forecasting.what_if.assumptions import WHAT_IF_SIMULATIONS
from pennant.league.games import Game, Round
from pennant.league.stages import Stage
from pennant.reports.forecast import GameForecast, TeamForecast

# Replaying a season with each game's result reversed costs several times as much as simulating
# it, so a forecast replays one season in 16, up to the number that a what-if simulates.
_REPLAY_DIVISOR = 16
_MIN_REPLAY_COUNT = 4096  # Stakes then have a standard error of about half a point.


class GameEffects:
    """The effect of each game's result on every team's odds, with all other random draws fixed.

    Args:
        simulation: The seasons to replay.
        games: The unplayed games to measure.
        team_forecasts: Supplies each team's target stage, `TeamForecast.playing_for`.
    """

    def __init__(
        self, simulation: Simulation, games: Sequence[Game], team_forecasts: Sequence[TeamForecast]
    ) -> None:
        self._team_indexes = simulation.planner.snapshot.team_indexes
        self._game_indexes = {game.id: game_index for game_index, game in enumerate(games)}
        self._target_stages = {
            team.team: team.playing_for for team in team_forecasts if team.playing_for
        }
        stages = {*self._target_stages.values(), *map(_get_stakes_stage, games)}
        self._conditional_odds = simulation.compute_conditional_odds(games, stages) if games else {}
        self._swings = {
            stage: np.where(abs(home - away) > noise, home - away, 0).round(6).tolist()
            for stage, (home, away, noise) in self._conditional_odds.items()
        }

    def get_conditional_odds(self, game: Game, team_code: str, stage: Stage) -> tuple[float, float]:
        """Return a team's odds of `stage` after a home win in `game`, and after an away win."""
        stage_odds, cell = (
            self._conditional_odds[stage],
            (self._game_indexes[game.id], self._team_indexes[team_code]),
        )
        return float(stage_odds.home_win[cell]), float(stage_odds.away_win[cell])

    def get_swing(self, game: Game, team_code: str) -> float:
        """Return a team's odds of its target stage after a home win minus those after an away win.

        The result is 0 if the difference is within simulation noise.
        """
        return float(
            self._swings[self._target_stages[team_code]][self._game_indexes[game.id]][
                self._team_indexes[team_code]
            ]
        )

    def get_swings(self, game: Game) -> dict[str, float]:
        """Return the nonzero `get_swing` values for `game`, by team code."""
        return {
            team_code: swing
            for team_code in self._target_stages
            if (swing := self.get_swing(game, team_code))
        }

    def compute_stakes(self, game: Game) -> float:
        """Return the sum over `game`'s two teams of |odds after a win − odds after a loss|.

        It uses playoff odds for a regular-season game, and championship odds for any other.
        """
        odds = (
            self.get_conditional_odds(game, team_code, _get_stakes_stage(game))
            for team_code in game.pair
        )
        return round(sum(abs(home - away) for home, away in odds), 6)


def _get_stakes_stage(game: Game) -> Stage:
    return Stage.PLAYOFFS if game.round is Round.REGULAR else Stage.CHAMPION


def build_game_forecasts(
    simulation: Simulation, estimate: AdjustedEstimate, team_forecasts: Sequence[TeamForecast]
) -> list[GameForecast]:
    """Return a forecast of each of the next day's games. A picked game has no stakes or swings."""
    games, replay_count = (
        simulation.planner.snapshot.next_games,
        _compute_replay_count(simulation.simulation_count),
    )
    unpicked_games = [game for game in games if game.id not in simulation.picks]
    effects = GameEffects(
        replace(simulation, simulation_count=replay_count), unpicked_games, team_forecasts
    )
    return [
        GameForecast(
            id=game.id,
            date=game.date,
            start=game.start,
            round=game.round,
            home=game.home,
            away=game.away,
            home_starter=game.home_starter.name if game.home_starter else None,
            away_starter=game.away_starter.name if game.away_starter else None,
            home_win=round(estimate.predict_home_win(game), 6),
            stakes=effects.compute_stakes(game) if game in unpicked_games else 0,
            swings=effects.get_swings(game) if game in unpicked_games else {},
            simulations=replay_count,
        )
        for game in games
    ]


def _compute_replay_count(simulation_count: int) -> int:
    """Return how many of a forecast's `simulation_count` seasons to replay."""
    replay_count = max(simulation_count // _REPLAY_DIVISOR, _MIN_REPLAY_COUNT)
    return min(replay_count, simulation_count, WHAT_IF_SIMULATIONS)
