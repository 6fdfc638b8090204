"""Replay of simulated seasons with one game's result changed and all other draws unchanged.

Only the seeding is recomputed, and the postseason if a requested stage depends on it. A tie is
broken again only if it includes one of the game's teams.
"""

from typing import Annotated

import numpy as np

from pennant.league.games import Round
from pennant.league.stages import ROUND_STAGES, Stage
from pennant.model.jit import kernel, subroutine
from pennant.model.simulation.bitsets import get_first_member
from pennant.model.simulation.games import draw_strengths, play_schedule, write_percentage
from pennant.model.simulation.layout import (
    GAME_CAPACITY,
    LANE_COUNT,
    ROW_CAPACITY,
    SERIES_PER_LEAGUE,
    UNDECIDED,
    USE_STRENGTHS,
    WORLD_SERIES_INDEX,
    Array,
    Flag,
    Integer,
    SeasonBlock,
    SimulationPlan,
    Struct,
)
from pennant.model.simulation.postseason import play_postseason
from pennant.model.simulation.rng import (
    ORDER_STREAM,
    derive_game_key,
    derive_stream_key,
    draw_uniform,
    initialize_block_keys,
)
from pennant.model.simulation.seeding import reseed_leagues

STAGES = tuple(Stage)
# The stages that depend only on the seeding. They are a prefix of STAGES.
SEEDING_STAGES = STAGES[: STAGES.index(Stage.BYE) + 1]

_DIVISION, _WILD_CARD, _PLAYOFFS, _BYE, _CHAMPION = (
    STAGES.index(Stage(name)) for name in ("division", "wild_card", "playoffs", "bye", "champion")
)
# Indexed by `Round.order`: the stage that a team reaches by winning the round.
_STAGE_AFTER_ROUND = np.array(
    [*(STAGES.index(stage) for stage in ROUND_STAGES.values()), _CHAMPION]
)
_FINAL_ROUND_INDEX = Round.WORLD_SERIES.order
_NO_GAME = -1
_NO_TEAMS, _ALL_TEAMS = np.uint32(0), ~np.uint32(0)


class ReplayState(Struct):
    """The games to change, and the working state for replaying one block.

    If `is_cumulative`, each game is resampled at its `home_win_probability` and the changes
    accumulate. Games of the same `phase` change in random order, and phases in the listed order.
    Otherwise each game's result is reversed and then restored.
    """

    is_cumulative: Flag
    stage_count: Integer
    bye_counts: Annotated[Array, np.int64, 2]  # by league
    game_count: Integer
    rows: Annotated[Array, np.int64, ROW_CAPACITY]
    phase: Annotated[Array, np.int64, ROW_CAPACITY]
    home_win_probability: Annotated[Array, np.float32, ROW_CAPACITY]

    # Indexed by step and lane: the game to change, and its new result.
    step_game: Annotated[Array, np.int16, ROW_CAPACITY, LANE_COUNT]
    step_result: Annotated[Array, np.uint8, ROW_CAPACITY, LANE_COUNT]
    step_count: Annotated[Array, np.int64, LANE_COUNT]
    phase_start: Annotated[Array, np.int64, LANE_COUNT]
    changed_teams: Annotated[Array, np.uint32, LANE_COUNT]  # teams with a changed game
    # Indexed by stage and lane: bitsets of the teams that reach it before and after a step.
    reached_before: Annotated[Array, np.uint32, len(STAGES), LANE_COUNT]
    reached_after: Annotated[Array, np.uint32, len(STAGES), LANE_COUNT]


@kernel
def replay_seasons(
    plan: SimulationPlan,
    block: SeasonBlock,
    replay: ReplayState,
    counts: Array,
    seed: int,
    start_season: int,
    end_season: int,
) -> None:
    """Count the seasons in which each changed result makes a team gain or lose a stage.

    The seasons' indexes are in [`start_season`, `end_season`). The axes of `counts` are the game,
    whether the new result is a home win, the stage, the team, and whether the team gains the
    stage. The game index `replay.game_count` holds the counts of the unchanged seasons.
    """
    for season in range(start_season, end_season, LANE_COUNT):
        initialize_block_keys(block, seed, season // LANE_COUNT)
        draw_strengths(plan, block)
        play_schedule(plan, block)
        for step in range(_build_steps(block, replay)):
            if step:
                _toggle_results(plan, block, replay, step)
            _invalidate_cached_ties(plan, block, replay)
            reseed_leagues(plan, block)
            record_seeding_stages(plan, block, replay)
            if replay.stage_count > _BYE + 1:
                play_postseason(plan, block)
                record_postseason_stages(plan, block, replay)
            _count_stage_changes(replay, counts, step, min(LANE_COUNT, end_season - season))
            if replay.is_cumulative or not step:
                _save_baseline(replay)
            else:
                _toggle_results(plan, block, replay, step)


@subroutine
def _build_steps(block: SeasonBlock, replay: ReplayState) -> int:
    """Build each lane's list of steps and return the maximum length. Step 0 changes nothing."""
    for lane in range(LANE_COUNT):
        replay.step_game[0, lane], replay.step_result[0, lane], replay.step_count[lane] = (
            replay.game_count,
            0,
            1,
        )
        replay.changed_teams[lane] = -1
        for stage in range(replay.stage_count):
            replay.reached_before[stage, lane] = 0
    for game in range(replay.game_count):
        if game == 0 or replay.phase[game] != replay.phase[game - 1]:
            for lane in range(LANE_COUNT):
                replay.phase_start[lane] = replay.step_count[lane]
        _add_game_steps(block, replay, game)
    max_step_count = 0
    for lane in range(LANE_COUNT):
        max_step_count = max(max_step_count, replay.step_count[lane])
    for lane in range(LANE_COUNT):
        for step in range(replay.step_count[lane], max_step_count):
            replay.step_game[step, lane] = _NO_GAME
    return max_step_count


@subroutine
def _add_game_steps(block: SeasonBlock, replay: ReplayState, game: int) -> None:
    """Add a step for each required result of `game` that differs from the lane's current result."""
    row = replay.rows[game]
    result_key, order_key = (
        derive_game_key(block, row),
        derive_stream_key(block, ORDER_STREAM + row),
    )
    for lane in range(LANE_COUNT):
        sampled_result = int(
            draw_uniform(block, result_key, lane) < replay.home_win_probability[game]
        )
        for result in range(2):
            if result != block.home_won[row, lane] and (
                result == sampled_result or not replay.is_cumulative
            ):
                _insert_step(replay, lane, game, result, draw_uniform(block, order_key, lane))


@subroutine
def _insert_step(
    replay: ReplayState, lane: int, game: int, result: int, random_draw: np.float32
) -> None:
    """Insert a step at a random index within the current phase (Fisher-Yates shuffle)."""
    first_index, last_index = replay.phase_start[lane], replay.step_count[lane]
    insert_index = first_index + int(np.float64(random_draw) * (last_index - first_index + 1))
    replay.step_game[last_index, lane] = replay.step_game[insert_index, lane]
    replay.step_result[last_index, lane] = replay.step_result[insert_index, lane]
    replay.step_game[insert_index, lane], replay.step_result[insert_index, lane] = game, result
    replay.step_count[lane] += 1


@subroutine
def _toggle_results(
    plan: SimulationPlan, block: SeasonBlock, replay: ReplayState, step: int
) -> None:
    """Apply the changed result of `step` in each lane. A second call reverts it."""
    for lane in range(LANE_COUNT):
        if replay.step_game[step, lane] == _NO_GAME:
            continue
        row, result = replay.rows[replay.step_game[step, lane]], replay.step_result[step, lane]
        if row >= GAME_CAPACITY:
            is_applied = block.home_won[row, lane] == result
            original = UNDECIDED if plan.home_win_probability[row] == USE_STRENGTHS else 1 - result
            block.home_won[row, lane] = original if is_applied else result
            continue
        home, away, half = plan.home[row], plan.away[row], plan.half[row]
        win_delta = 1 - 2 * int(block.home_won[row, lane])
        block.home_won[row, lane] += win_delta
        block.added_wins[half, home, lane] += win_delta
        block.added_wins[half, away, lane] -= win_delta
        write_percentage(plan, block, half, home, lane)
        write_percentage(plan, block, half, away, lane)
        replay.changed_teams[lane] |= 1 << home | 1 << away


@subroutine
def _invalidate_cached_ties(plan: SimulationPlan, block: SeasonBlock, replay: ReplayState) -> None:
    """Invalidate the cached ties that include a team with a changed game. Others remain valid."""
    for team in range(plan.team_count):
        for lane in range(LANE_COUNT):
            tied = block.cached_tie[team, lane]
            block.cached_tie[team, lane] = min(
                tied, _NO_TEAMS if tied & replay.changed_teams[lane] else _ALL_TEAMS
            )
    for lane in range(LANE_COUNT):
        replay.changed_teams[lane] = 0


@subroutine
def record_seeding_stages(plan: SimulationPlan, block: SeasonBlock, replay: ReplayState) -> None:
    """Write the teams that reach each of `SEEDING_STAGES` to `replay.reached_after`."""
    for lane in range(LANE_COUNT):
        replay.reached_after[_DIVISION, lane] = block.division_winners[lane]
        replay.reached_after[_WILD_CARD, lane] = block.seeded[lane] & ~block.division_winners[lane]
        replay.reached_after[_PLAYOFFS, lane] = block.seeded[lane]
        replay.reached_after[_BYE, lane] = 0
    for league_index in range(plan.league_count):
        for seed in range(replay.bye_counts[league_index]):
            for lane in range(LANE_COUNT):
                replay.reached_after[_BYE, lane] |= 1 << block.seeds[league_index, seed, lane]


@subroutine
def record_postseason_stages(plan: SimulationPlan, block: SeasonBlock, replay: ReplayState) -> None:
    """Fill in the postseason stages: a seeded team reaches each one until it loses a series."""
    for stage in range(_BYE + 1, replay.stage_count):
        for lane in range(LANE_COUNT):
            replay.reached_after[stage, lane] = block.seeded[lane]
    for league_index in range(plan.league_count):
        league_plan = plan.leagues[league_index]
        for bracket_index in range(league_plan.series_count):
            series_index = league_index * SERIES_PER_LEAGUE + bracket_index
            _remove_series_loser(
                block, replay, series_index, league_plan.bracket[bracket_index].round_index
            )
    if plan.world_series.game_count:
        _remove_series_loser(block, replay, WORLD_SERIES_INDEX, _FINAL_ROUND_INDEX)


@subroutine
def _remove_series_loser(
    block: SeasonBlock, replay: ReplayState, series_index: int, round_index: int
) -> None:
    for stage in range(_STAGE_AFTER_ROUND[round_index], replay.stage_count):
        for lane in range(LANE_COUNT):
            host, guest = block.host[series_index, lane], block.guest[series_index, lane]
            replay.reached_after[stage, lane] &= ~(
                1 << (guest if block.host_won[series_index, lane] else host)
            )


@subroutine
def _count_stage_changes(replay: ReplayState, counts: Array, step: int, lane_count: int) -> None:
    for stage in range(replay.stage_count):
        for lane in range(lane_count):
            reached = np.int64(replay.reached_after[stage, lane])
            changed_teams = reached ^ replay.reached_before[stage, lane]
            while changed_teams:
                team = get_first_member(changed_teams)
                changed_teams ^= 1 << team
                game, result = replay.step_game[step, lane], replay.step_result[step, lane]
                counts[game, result, stage, team, reached >> team & 1] += 1


@subroutine
def _save_baseline(replay: ReplayState) -> None:
    for stage in range(replay.stage_count):
        for lane in range(LANE_COUNT):
            replay.reached_before[stage, lane] = replay.reached_after[stage, lane]
