"""Simulates the rest of a season from one day, with one model's strengths and optional picks."""

from collections.abc import Iterable, Mapping, Sequence
from copy import replace
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pennant.league.game_table import GameTable
from pennant.league.games import Game
from pennant.league.snapshot import Snapshot
from pennant.league.stages import Stage
from pennant.model.arrays import Floats
from pennant.model.simulation.conditioning import GameGroup, run_grouped_simulation
from pennant.model.simulation.effects import ConditionalOdds, GameEffectEstimator, OddsAttribution
from pennant.model.simulation.layout import Array, SimulationPlan
from pennant.model.simulation.outcomes import Outcomes
from pennant.model.simulation.plan import ForcedSweep, Planner
from pennant.model.simulation.raw_seasons import RawSeasons, simulate_raw_seasons
from pennant.model.simulation.runner import SimulationCounts, run_simulation
from pennant.model.strengths import Strengths

# The likeliest bracket comes from a separate run, with one season for every 16 in the main run.
_BRACKET_RUN_DIVISOR = 16
_MIN_BRACKET_SIMULATIONS = 2048


@dataclass(frozen=True, eq=False)
class Simulation:
    """A simulation of the rest of a season, which runs on first use.

    Equal seeds give equal random draws, whatever else differs.

    Attributes:
        simulation_count: The number of seasons to simulate.
        picks: The fixed winner's team code for some unplayed games, by game id.
        thread_count: The number of threads, or None for the default.
        sweeps: Teams that are forced to win, or to lose, a postseason round.
        home_win_probabilities: A fixed probability for some other games, in any round, by game id.
        pregame_probabilities: The model's probability of a home win in each of the next games,
            starters included, by game id. `picks`, `sweeps` and `home_win_probabilities` take
            precedence, and an id that is not in `planner.rows` is ignored.
        game_groups: The groups of games for which the run also counts `group_tables`.
    """

    planner: Planner
    strengths: Strengths
    simulation_count: int
    seed: int
    picks: Mapping[str, str] = field(default_factory=dict)
    thread_count: int | None = None
    sweeps: Sequence[ForcedSweep] = ()
    home_win_probabilities: Mapping[str, float] = field(default_factory=dict)
    pregame_probabilities: Mapping[str, float] = field(default_factory=dict)
    game_groups: Sequence[GameGroup] = ()

    @cached_property
    def outcomes(self) -> Outcomes:
        """The totals over all simulated seasons. The first access runs the simulation."""
        return Outcomes(self.planner, self._counts[0])

    @property
    def group_tables(self) -> list[Array]:
        """The table of `run_grouped_simulation` for each of `game_groups`, from the same run."""
        return self._counts[1]

    def simulate_raw_seasons(
        self, season_indexes: range, game_ids: Sequence[str] = ()
    ) -> RawSeasons:
        """Return the zero-based seasons `season_indexes`, with the results of `game_ids`."""
        rows = [self.planner.rows[game_id] for game_id in game_ids]
        return simulate_raw_seasons(self._plan, season_indexes, self.seed, self.thread_count, rows)

    @property
    def is_schedule_decided(self) -> bool:
        """Whether every game of the regular schedule is played or picked."""
        return all(game.id in self.picks for game in self.planner.snapshot.remaining)

    def build_picked_snapshot(self) -> Snapshot:
        """Return the day's snapshot as if the picked regular-season games had been played."""
        snapshot, picks = self.planner.snapshot, self.picks
        picked_games = (
            replace(game, winner=picks[game.id]) for game in snapshot.remaining if game.id in picks
        )
        remaining_games = GameTable(game for game in snapshot.remaining if game.id not in picks)
        return replace(
            snapshot, played=snapshot.played + tuple(picked_games), remaining=remaining_games
        )

    def compute_conditional_odds(
        self, games: Sequence[Game], stages: Iterable[Stage]
    ) -> dict[Stage, ConditionalOdds]:
        """Return the odds of `stages` after a home win and an away win in each of `games`."""
        return self._replays.compute_conditional_odds(
            [self.planner.rows[game.id] for game in games], stages
        )

    def compute_game_shares(
        self, home_win_probabilities: Mapping[str, float], stages: Iterable[Stage]
    ) -> dict[Stage, OddsAttribution]:
        """Return each stage's odds before and after fixing some games, and each game's share.

        `home_win_probabilities` is keyed by game id, and 1 or 0 stands for a result. The shares are
        in the same order.
        """
        probabilities_by_row = {
            self.planner.rows[game_id]: probability
            for game_id, probability in home_win_probabilities.items()
        }
        return self._replays.decompose_odds_change(probabilities_by_row, stages)

    def simulate_postseason(self, percentages: Floats) -> Outcomes:
        """Return the postseason's outcomes given final winning `percentages`, shape (teams,)."""
        plan = self.planner.build_final_records_plan(self.strengths, percentages)
        return Outcomes(
            self.planner,
            run_simulation(plan, self._bracket_simulation_count, self.seed, self.thread_count),
        )

    @cached_property
    def _counts(self) -> tuple[SimulationCounts, list[Array]]:
        arguments = self.simulation_count, self.seed, self.thread_count
        if not self.game_groups:
            return run_simulation(self._plan, *arguments), []
        rules = self.planner.snapshot.rules
        return run_grouped_simulation(self._plan, rules, self.game_groups, *arguments)

    @property
    def _plan(self) -> SimulationPlan:
        probabilities = {
            game_id: probability
            for game_id, probability in self.pregame_probabilities.items()
            if game_id in self.planner.rows
        }
        probabilities.update(self.home_win_probabilities)
        return self.planner.build_plan(self.strengths, self.picks, self.sweeps, probabilities)

    @property
    def _replays(self) -> GameEffectEstimator:
        rules = self.planner.snapshot.rules
        return GameEffectEstimator(
            rules, self._plan, self.simulation_count, self.seed, self.thread_count
        )

    @property
    def _bracket_simulation_count(self) -> int:
        return max(self.simulation_count // _BRACKET_RUN_DIVISOR, _MIN_BRACKET_SIMULATIONS)


def build_equal_strengths(team_count: int) -> Strengths:
    """Return strengths that make every game even, for a plan that is analyzed but not simulated."""
    return Strengths(mean=np.zeros(team_count), home_edge=np.zeros(team_count))
