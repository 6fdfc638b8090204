"""Counts of the simulated seasons by a team's record in a group of its games, and by stage.

Each game and each stage becomes a bit vector over the seasons of a chunk, so that one instruction
counts 64 seasons. That makes every series of every team cost a fraction of the simulation itself.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pennant.league.rules import Rules
from pennant.model.jit import kernel, subroutine
from pennant.model.simulation.bitsets import count_members
from pennant.model.simulation.layout import (
    LANE_COUNT,
    Array,
    SeasonBlock,
    SeasonTally,
    SimulationPlan,
)
from pennant.model.simulation.replay import (
    STAGES,
    ReplayState,
    record_postseason_stages,
    record_seeding_stages,
)
from pennant.model.simulation.runner import (
    SimulationCounts,
    create_block,
    map_season_chunks,
    play_seasons,
    sum_counts,
)

_COLUMN_COUNT = 1 + len(STAGES)
_BYTES_PER_BLOCK = LANE_COUNT // 8


class GameGroup(NamedTuple):
    """Some remaining regular-season games of one team, given by their rows in the plan."""

    team_index: int
    rows: Sequence[int]


def run_grouped_simulation(
    plan: SimulationPlan,
    rules: Rules,
    groups: Sequence[GameGroup],
    simulations: int,
    seed: int,
    threads: int | None = None,
) -> tuple[SimulationCounts, list[Array]]:
    """Return the result of `run_simulation`, and a table of the same seasons for each of `groups`.

    Row k of a table is for k wins in the group's games. Column 0 is the number of such seasons, and
    the others count those in which the team reached each `Stage`, in order.
    """
    team_indexes = np.array([group.team_index for group in groups], np.int64)
    sizes = np.array([len(group.rows) for group in groups], np.int64)
    rows = np.array([row for group in groups for row in group.rows], np.int64)
    is_away = plan.away[rows] == team_indexes.repeat(sizes)
    away_masks = -is_away.astype(np.int64)
    bye_counts = [league.format.bye_count for league in rules.leagues]
    total_tables = np.zeros((len(rows) + len(groups), _COLUMN_COUNT), np.int64)

    def simulate_chunk(seasons: range) -> tuple[SimulationCounts, Array]:
        counts, home_won, reached = _simulate_packed_seasons(plan, bye_counts, seasons, seed)
        tables = np.empty_like(total_tables)
        with_wins = np.empty((sizes.max(initial=0) + 1, reached.shape[2]), np.int64)
        _count_groups(team_indexes, sizes, rows, away_masks, home_won, reached, with_wins, tables)
        return counts, tables

    def iter_counts() -> Iterator[SimulationCounts]:
        for counts, tables in map_season_chunks(simulate_chunk, range(simulations), threads):
            total_tables[:] += tables
            yield counts

    total_counts = sum_counts(iter_counts())
    bounds = pairwise([0, *(sizes + 1).cumsum().tolist()])
    return total_counts, [total_tables[start:stop] for start, stop in bounds]


def _simulate_packed_seasons(
    plan: SimulationPlan, bye_counts: Sequence[int], seasons: range, seed: int
) -> tuple[SimulationCounts, Array, Array]:
    """Return the counts of `seasons`, and the `home_won` and `reached` of `_count_groups`."""
    block, tally, replay = create_block(), SeasonTally.allocate(), ReplayState.allocate()
    replay.stage_count, replay.bye_counts[: len(bye_counts)] = len(STAGES), bye_counts
    start_seasons, game_count = seasons[::LANE_COUNT], plan.game_count
    row_count = game_count + _COLUMN_COUNT * plan.team_count
    blocks = np.empty((len(start_seasons), row_count, _BYTES_PER_BLOCK), np.uint8)
    for start_season, packed_block in zip(start_seasons, blocks, strict=True):
        lane_count = min(LANE_COUNT, seasons.stop - start_season)
        play_seasons(plan, block, tally, seed, start_season, start_season + lane_count)
        _pack_block(plan, block, replay, lane_count, packed_block)
    vectors = blocks.view(f"V{_BYTES_PER_BLOCK}")[..., 0].T.copy().view(np.int64)
    return (
        SimulationCounts(tally, block.tie_log[: block.tie_log_length].copy()),
        vectors[:game_count],
        vectors[game_count:].reshape(_COLUMN_COUNT, plan.team_count, -1),
    )


@kernel
def _pack_block(
    plan: SimulationPlan, block: SeasonBlock, replay: ReplayState, lane_count: int, packed: Array
) -> None:
    """Write a row of `packed` for each game, and then for each column of a table and each team.

    A row has a bit for each lane. Only the first `lane_count` lanes count as seasons.
    """
    for row in range(plan.game_count):
        _pack_lanes(block.home_won[row], 0, packed[row])
    record_seeding_stages(plan, block, replay)
    record_postseason_stages(plan, block, replay)
    all_teams = np.zeros(LANE_COUNT, np.uint32)
    all_teams[:lane_count] = ~np.uint32(0)
    for column in range(_COLUMN_COUNT):
        teams_by_lane = replay.reached_after[column - 1] if column else all_teams
        for team in range(plan.team_count):
            row = plan.game_count + column * plan.team_count + team
            _pack_lanes(teams_by_lane, team, packed[row])


@subroutine
def _pack_lanes(values: Array, bit_index: int, packed: Array) -> None:
    """Pack bit `bit_index` of each lane's value into `packed`, in an order that vectorizes."""
    mask = np.uint32(1 << bit_index)
    for byte in range(_BYTES_PER_BLOCK):
        bits = np.uint8(0)
        for bit in range(8):
            is_set = np.uint32(values[bit * _BYTES_PER_BLOCK + byte] & mask) != 0
            bits = np.uint8(bits | np.uint8(is_set) << bit)
        packed[byte] = bits


@kernel
def _count_groups(
    team_indexes: Array,
    sizes: Array,
    rows: Array,
    away_masks: Array,
    home_won: Array,
    reached: Array,
    with_wins: Array,
    tables: Array,
) -> None:
    """Write the groups' tables to `tables`, one below the other.

    Args:
        team_indexes: Each group's team.
        sizes: Each group's number of games.
        rows: The rows of all groups' games, concatenated.
        away_masks: For each of `rows`, all ones if the group's team is away, and otherwise zero.
        home_won: Each game's bit vector of home wins, shape (games, words).
        reached: The seasons that each column counts, shape (columns, teams, words).
        with_wins: Working memory. Row k is the bit vector of the seasons with k wins so far.
        tables: The output, with a row for each group and number of wins.
    """
    first_game = 0
    for group in range(len(sizes)):
        team, size = team_indexes[group], sizes[group]
        for word in range(with_wins.shape[1]):
            with_wins[0, word] = reached[0, team, word]
        for game_count in range(size):
            game = first_game + game_count
            _add_game(with_wins, game_count, home_won[rows[game]], away_masks[game])
        for wins in range(size + 1):
            for column in range(len(reached)):
                tables[first_game + group + wins, column] = _count_intersection(
                    with_wins[wins], reached[column, team]
                )
        first_game += size


@subroutine
def _add_game(with_wins: Array, game_count: int, home_won: Array, away_mask: int) -> None:
    """Update `with_wins`, which counts `game_count` games, to count one more."""
    for word in range(len(home_won)):
        with_wins[game_count + 1, word] = 0
    for wins in range(game_count, -1, -1):
        current, following = with_wins[wins], with_wins[wins + 1]
        for word in range(len(home_won)):
            winners = current[word] & (home_won[word] ^ away_mask)
            following[word] |= winners
            current[word] ^= winners


@subroutine
def _count_intersection(first: Array, second: Array) -> int:
    """Return the number of bits that are set in both bit vectors."""
    count = 0
    for word in range(len(first)):
        count += count_members(first[word] & second[word])
    return count
