"""Runs the simulation on several threads, in blocks of seasons, and tallies the results."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from pennant.model.jit import kernel, subroutine
from pennant.model.simulation.games import draw_strengths, play_schedule
from pennant.model.simulation.layout import (
    HOME_WON_ROW,
    LANE_COUNT,
    SERIES_PER_LEAGUE,
    WORLD_SERIES_INDEX,
    Array,
    SeasonBlock,
    SeasonTally,
    SimulationPlan,
)
from pennant.model.simulation.postseason import play_postseason
from pennant.model.simulation.rng import initialize_block_keys
from pennant.model.simulation.seeding import seed_leagues

# Small enough to balance the load and respond to Ctrl-C; large enough to amortize overhead.
_SEASONS_PER_CHUNK = 128 * LANE_COUNT


@subroutine
def count_block(
    plan: SimulationPlan, block: SeasonBlock, tally: SeasonTally, lane_count: int
) -> None:
    """Add the wins, seeds and series of the first `lane_count` seasons of `block` to `tally`."""
    _count_wins(plan, block, tally, lane_count)
    for league_index in range(plan.league_count):
        _count_seeds(plan, block, tally, lane_count, league_index)
        for bracket_index in range(plan.leagues[league_index].series_count):
            _count_meetings(
                block, tally, lane_count, league_index * SERIES_PER_LEAGUE + bracket_index
            )
    if plan.world_series.game_count:
        _count_meetings(block, tally, lane_count, WORLD_SERIES_INDEX)


@subroutine
def _count_wins(
    plan: SimulationPlan, block: SeasonBlock, tally: SeasonTally, lane_count: int
) -> None:
    for team in range(plan.team_count):
        for lane in range(lane_count):
            wins = block.added_wins[0, team, lane] + block.added_wins[1, team, lane]
            tally.wins[team, wins, block.seeded[lane] >> team & 1] += 1


@subroutine
def _count_seeds(
    plan: SimulationPlan, block: SeasonBlock, tally: SeasonTally, lane_count: int, league_index: int
) -> None:
    for seed in range(plan.leagues[league_index].seed_count):
        for lane in range(lane_count):
            team = block.seeds[league_index, seed, lane]
            tally.seeds[seed, team, block.division_winners[lane] >> team & 1] += 1


@subroutine
def _count_meetings(
    block: SeasonBlock, tally: SeasonTally, lane_count: int, series_index: int
) -> None:
    for lane in range(lane_count):
        host, guest = block.host[series_index, lane], block.guest[series_index, lane]
        tally.meetings[series_index, host, guest, block.host_won[series_index, lane]] += 1


class SimulationCounts(NamedTuple):
    """The tally of a simulation run, and the tiebreak log of one of its seasons."""

    tally: SeasonTally
    tie_log: Array  # rows of (tied teams, selected teams, step)


def run_simulation(
    plan: SimulationPlan, simulations: int, seed: int, threads: int | None = None
) -> SimulationCounts:
    """Simulate `simulations` seasons of `plan` and return their counts.

    The draws of each season depend only on `seed` and its index, not on `threads`.
    """

    def simulate_chunk(seasons: range) -> SimulationCounts:
        block, tally = create_block(), SeasonTally.allocate()
        play_seasons(plan, block, tally, seed, seasons.start, seasons.stop)
        return SimulationCounts(tally, block.tie_log[: block.tie_log_length].copy())

    return sum_counts(map_season_chunks(simulate_chunk, range(simulations), threads))


def map_season_chunks[T](
    task: Callable[[range], T], seasons: range, threads: int | None
) -> Iterator[T]:
    """Call `task` on chunks of `seasons` in a thread pool, and yield the results in order.

    If `threads` is None, one thread per CPU is used.
    """
    chunks = [
        seasons[start : start + _SEASONS_PER_CHUNK]
        for start in range(0, len(seasons), _SEASONS_PER_CHUNK)
    ]
    worker_count = min(threads or os.process_cpu_count() or 1, len(chunks))
    if worker_count == 1:
        yield from map(task, chunks)
    else:
        with ThreadPoolExecutor(worker_count) as pool:
            yield from pool.map(task, chunks)


def create_block() -> SeasonBlock:
    """Return a zeroed block whose `HOME_WON_ROW` is set to 1."""
    block = SeasonBlock.allocate()
    block.home_won[HOME_WON_ROW] = 1
    return block


def sum_counts(chunks: Iterable[SimulationCounts]) -> SimulationCounts:
    """Return the sum of the tallies of `chunks`, with the tiebreak log of the last one."""
    total = SeasonTally.allocate()
    for chunk in chunks:
        for field in SeasonTally.get_dtype().names or ():
            getattr(total, field)[:] += getattr(chunk.tally, field)
    return SimulationCounts(total, chunk.tie_log)


@kernel
def play_seasons(
    plan: SimulationPlan,
    block: SeasonBlock,
    tally: SeasonTally,
    seed: int,
    start_season: int,
    end_season: int,
) -> None:
    """Simulate the seasons with indexes in [`start_season`, `end_season`); add them to `tally`."""
    for season in range(start_season, end_season, LANE_COUNT):
        initialize_block_keys(block, seed, season // LANE_COUNT)
        draw_strengths(plan, block)
        play_schedule(plan, block)
        seed_leagues(plan, block)
        play_postseason(plan, block)
        count_block(plan, block, tally, min(LANE_COUNT, end_season - season))
