"""Per-season simulation results, as opposed to the aggregate counts of `run_simulation`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pennant.league.games import Round
from pennant.model.jit import kernel, subroutine
from pennant.model.simulation.layout import (
    LANE_COUNT,
    SERIES_PER_LEAGUE,
    WORLD_SERIES_INDEX,
    Array,
    SeasonBlock,
    SeasonTally,
    SimulationPlan,
)
from pennant.model.simulation.runner import create_block, map_season_chunks, play_seasons

# Values of `RawSeasons.last_round`.
FINALIST_ROUND = Round.WORLD_SERIES.order
CHAMPION_ROUND = FINALIST_ROUND + 1


class RawSeasons(NamedTuple):
    """The result of each simulated season, as arrays of shape (teams, seasons).

    Attributes:
        added_wins: Wins in the remaining games.
        seeds: The team's 1-based seed in its league, or 0 if it missed the postseason.
        won_division: Whether the team won its division.
        last_round: The `Round.order` of the series that the team lost, `FINALIST_ROUND` if it won
            its league's bracket, `CHAMPION_ROUND` if it also won the final, or 0 if it missed the
            postseason.
        home_won: Whether the home team won each requested game, with shape (games, seasons).
    """

    added_wins: Array
    seeds: Array
    won_division: Array
    last_round: Array
    home_won: Array


# Signed, so that the difference between two teams' wins cannot wrap around.
_FIELD_DTYPES = (np.int16, np.int8, np.bool_, np.int8)


def simulate_raw_seasons(
    plan: SimulationPlan,
    seasons: range,
    seed: int,
    threads: int | None = None,
    game_rows: Sequence[int] = (),
) -> RawSeasons:
    """Simulate the seasons whose indexes are in `seasons`, and return each one's result.

    They are the same seasons that `run_simulation` counts for `seed`. `game_rows` has the plan's
    row of each regular-season game whose results to keep.
    """
    aligned_range = range(
        seasons.start - seasons.start % LANE_COUNT, seasons.stop + -seasons.stop % LANE_COUNT
    )
    team_arrays = [
        np.zeros((plan.team_count, len(aligned_range)), dtype) for dtype in _FIELD_DTYPES
    ]
    rows = np.array(game_rows, np.intp)
    home_won = np.empty((len(rows), len(aligned_range)), np.bool_)

    def simulate_chunk(chunk: range) -> None:
        block, tally = create_block(), SeasonTally.allocate()
        block_results = block.home_won.view(np.bool_)
        for start_season in chunk[::LANE_COUNT]:
            # This simulates the full block but tallies one season; the tally is unused.
            play_seasons(plan, block, tally, seed, start_season, start_season + 1)
            column = start_season - aligned_range.start
            _copy_block(plan, block, column, *team_arrays)
            home_won[:, column : column + LANE_COUNT] = block_results.take(rows, axis=0)

    list(map_season_chunks(simulate_chunk, aligned_range, threads))
    requested_slice = slice(seasons.start - aligned_range.start, seasons.stop - aligned_range.start)
    return RawSeasons(*(array[:, requested_slice] for array in (*team_arrays, home_won)))


@kernel
def _copy_block(
    plan: SimulationPlan,
    block: SeasonBlock,
    start_column: int,
    added_wins: Array,
    seeds: Array,
    won_division: Array,
    last_round: Array,
) -> None:
    """Copy the seasons of `block` to the output arrays, starting at `start_column`.

    This is a separate kernel so that it is compiled only when raw seasons are requested.
    """
    for team in range(plan.team_count):
        wins, titles = added_wins[team, start_column:], won_division[team, start_column:]
        for lane in range(LANE_COUNT):
            wins[lane] = block.added_wins[0, team, lane] + block.added_wins[1, team, lane]
        for lane in range(LANE_COUNT):
            titles[lane] = block.division_winners[lane] >> team & 1
    _copy_postseason(plan, block, start_column, seeds, last_round)


@subroutine
def _copy_postseason(
    plan: SimulationPlan, block: SeasonBlock, start_column: int, seeds: Array, last_round: Array
) -> None:
    for league_index in range(plan.league_count):
        league_plan = plan.leagues[league_index]
        for seed in range(league_plan.seed_count):
            for lane in range(LANE_COUNT):
                team = block.seeds[league_index, seed, lane]
                seeds[team, start_column + lane], last_round[team, start_column + lane] = (
                    seed + 1,
                    FINALIST_ROUND,
                )
        for bracket_index in range(league_plan.series_count):
            series_index, series = (
                league_index * SERIES_PER_LEAGUE + bracket_index,
                league_plan.bracket[bracket_index],
            )
            for lane in range(LANE_COUNT):
                last_round[_get_series_team(block, series_index, lane, 0), start_column + lane] = (
                    series.round_index
                )
    if plan.world_series.game_count:
        for lane in range(LANE_COUNT):
            last_round[
                _get_series_team(block, WORLD_SERIES_INDEX, lane, 1), start_column + lane
            ] = CHAMPION_ROUND


@subroutine
def _get_series_team(block: SeasonBlock, series_index: int, lane: int, won: int) -> int:
    """Return the winner of the series if `won` is 1, or its loser if `won` is 0."""
    is_host = block.host_won[series_index, lane] == won
    return int(block.host[series_index, lane] if is_host else block.guest[series_index, lane])
