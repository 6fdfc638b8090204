"""Sampling of strengths and game results. Loops over lanes are innermost, to vectorize."""

import numpy as np

from pennant.model.jit import subroutine
from pennant.model.simulation.layout import (
    ALL_LANES,
    FIRST_SERIES_ROW,
    LANE_COUNT,
    UNDECIDED,
    USE_STRENGTHS,
    SeasonBlock,
    SeriesPlan,
    SimulationPlan,
)
from pennant.model.simulation.rng import (
    STRENGTH_STREAM,
    advance_key,
    derive_game_key,
    derive_stream_key,
    draw_normal,
    draw_uniform,
)

_ONE = np.float32(1)


@subroutine
def draw_strengths(plan: SimulationPlan, block: SeasonBlock) -> None:
    """Sample each lane's strengths: exp(mean + Cholesky factor · standard normals)."""
    for team in range(plan.team_count):
        key = derive_stream_key(block, STRENGTH_STREAM + team)
        for lane in range(LANE_COUNT):
            block.normal_draws[team, lane] = draw_normal(block, key, lane)
        mean = plan.mean_strength[team]
        for lane in range(LANE_COUNT):
            block.strength[team, lane] = mean
        for other_team in range(team + 1):
            weight = plan.cholesky_factor[team, other_team]
            for lane in range(LANE_COUNT):
                block.strength[team, lane] += weight * block.normal_draws[other_team, lane]
        for lane in range(LANE_COUNT):
            block.strength[team, lane] = _compute_exp(block.strength[team, lane])


@subroutine
def _compute_exp(exponent: np.float32) -> np.float32:
    """Return exp(`exponent`) in a form that vectorizes, unlike np.exp.

    It evaluates a Taylor series for exp(exponent / 32) and squares the result five times.
    """
    scaled_exponent = exponent * np.float32(1 / 32)
    result = _ONE
    for order in range(5, 0, -1):
        result = _ONE + result * scaled_exponent * np.float32(1 / order)
    for _ in range(5):
        result *= result
    return result


@subroutine
def _is_win(random_draw: np.float32, strength: np.float32, opponent_strength: np.float32) -> bool:
    """Return whether random_draw < strength / (strength + opponent_strength), without dividing."""
    return bool(random_draw * (strength + opponent_strength) < strength)


@subroutine
def play_schedule(plan: SimulationPlan, block: SeasonBlock) -> None:
    """Simulate the remaining games in every lane, and store the final winning percentages."""
    for half in range(plan.half_count):
        for team in range(plan.team_count):
            for lane in range(LANE_COUNT):
                block.added_wins[half, team, lane] = 0
    for game in range(plan.game_count):
        _play_game(plan, block, game)
    for row in range(FIRST_SERIES_ROW, plan.series_rows_end):
        _play_at_fixed_probability(plan, block, row)
    for half in range(plan.half_count):
        for team in range(plan.team_count):
            for lane in range(LANE_COUNT):
                write_percentage(plan, block, half, team, lane)


@subroutine
def write_percentage(
    plan: SimulationPlan, block: SeasonBlock, half: int, team: int, lane: int
) -> None:
    """Store `team`'s final winning percentage for `half` in `lane`, as the bits of a float32."""
    wins = plan.wins[half, team] + np.float32(block.added_wins[half, team, lane])
    # Division is correctly rounded, so equal fractions stay equal and others stay distinct.
    percentage = np.float32(wins / max(plan.final_games[half, team], _ONE))
    block.percentage[half, team, lane] = percentage.view(np.int32)


@subroutine
def _play_at_fixed_probability(plan: SimulationPlan, block: SeasonBlock, row: int) -> None:
    """Simulate the game in `row` at its fixed probability of a home win.

    A series game with no fixed probability is marked `UNDECIDED`, for `play_series` to simulate.
    """
    key, probability = derive_game_key(block, row), plan.home_win_probability[row]
    for lane in range(LANE_COUNT):
        home_won = draw_uniform(block, key, lane) < probability
        block.home_won[row, lane] = (
            UNDECIDED if probability == USE_STRENGTHS else np.uint8(home_won)
        )


@subroutine
def _play_game(plan: SimulationPlan, block: SeasonBlock, row: int) -> None:
    home, away, half = plan.home[row], plan.away[row], plan.half[row]
    if plan.home_win_probability[row] == USE_STRENGTHS:
        key, home_factor = (
            derive_game_key(block, row),
            plan.home_factor[home] * plan.game_factor[row],
        )
        for lane in range(LANE_COUNT):
            home_strength, away_strength = (
                home_factor * block.strength[home, lane],
                block.strength[away, lane],
            )
            block.home_won[row, lane] = _is_win(
                draw_uniform(block, key, lane), home_strength, away_strength
            )
    else:
        _play_at_fixed_probability(plan, block, row)
    for lane in range(LANE_COUNT):
        block.added_wins[half, home, lane] += block.home_won[row, lane]
    for lane in range(LANE_COUNT):
        block.added_wins[half, away, lane] += 1 - block.home_won[row, lane]


@subroutine
def play_series(
    plan: SimulationPlan,
    block: SeasonBlock,
    series: SeriesPlan,
    series_index: int,
    key: np.uint32,
    target_lane: int,
) -> None:
    """Simulate `series` and set `block.host_won[series_index]`.

    All games are played, even after the series is decided. The winner is the same, and all lanes
    run the same instructions.

    Args:
        series_index: The index of the series in `block.host` and `block.guest`.
        key: The RNG key from which each game's key is derived.
        target_lane: The only lane to simulate, or `ALL_LANES`.
    """
    start_lane, end_lane = _get_lane_bounds(target_lane)
    _initialize_series(plan, block, series, series_index, target_lane)
    for game in range(series.game_count):
        key, bit = advance_key(key), np.int32(1 << game)
        host_is_home, guest_is_home = (
            series.home_game_mask >> game & 1,
            series.away_game_mask >> game & 1,
        )
        for lane in range(start_lane, end_lane):
            host_strength, guest_strength = (
                block.host_strength[host_is_home, lane],
                block.guest_strength[guest_is_home, lane],
            )
            host_won = _is_win(draw_uniform(block, key, lane), host_strength, guest_strength)
            is_not_lost, already_won = (
                block.host_loss_mask[lane] & bit == 0,
                block.host_win_mask[lane] & bit != 0,
            )
            block.host_wins[lane] += host_won & is_not_lost | already_won
    threshold = series.game_count - series.head_start
    for lane in range(start_lane, end_lane):
        block.host_won[series_index, lane] = 2 * block.host_wins[lane] > threshold


@subroutine
def _get_lane_bounds(target_lane: int) -> tuple[np.uint64, np.uint64]:
    """Return the half-open range of lanes that `target_lane` selects: itself, or all lanes."""
    # numba checks signed indexes for negative values, which would prevent vectorization.
    if target_lane == ALL_LANES:
        return np.uint64(0), np.uint64(LANE_COUNT)
    return np.uint64(target_lane), np.uint64(target_lane + 1)


@subroutine
def _initialize_series(
    plan: SimulationPlan,
    block: SeasonBlock,
    series: SeriesPlan,
    series_index: int,
    target_lane: int,
) -> None:
    """Load both teams' strengths and the decided games of a series, for `target_lane`."""
    start_lane, end_lane = _get_lane_bounds(target_lane)
    win_masks = plan.series_win_mask[series.round_index]
    round_factors = plan.round_factor[series.round_index]
    for lane in range(start_lane, end_lane):
        host, guest = block.host[series_index, lane], block.guest[series_index, lane]
        host_strength = block.strength[host, lane] * round_factors[host]
        guest_strength = block.strength[guest, lane] * round_factors[guest]
        block.host_strength[0, lane], block.guest_strength[0, lane] = host_strength, guest_strength
        block.host_strength[1, lane] = host_strength * plan.home_factor[host]
        block.guest_strength[1, lane] = guest_strength * plan.home_factor[guest]
        block.host_win_mask[lane], block.host_loss_mask[lane] = (
            win_masks[host, guest],
            win_masks[guest, host],
        )
        block.host_wins[lane] = 0
    for row in range(FIRST_SERIES_ROW, plan.series_rows_end):
        if plan.series_round[row] == series.round_index:
            _apply_imposed_result(plan, block, row, series_index, target_lane)


@subroutine
def _apply_imposed_result(
    plan: SimulationPlan,
    block: SeasonBlock,
    row: int,
    series_index: int,
    target_lane: int,
) -> None:
    """Apply the imposed result of the series game in `row`, in lanes where its two teams meet."""
    start_lane, end_lane = _get_lane_bounds(target_lane)
    home, away, bit = plan.home[row], plan.away[row], plan.series_bit[row]
    for lane in range(start_lane, end_lane):
        host, guest = block.host[series_index, lane], block.guest[series_index, lane]
        teams_match = (host == home) & (guest == away) | (host == away) & (guest == home)
        decided_bit = bit if teams_match & (block.home_won[row, lane] != UNDECIDED) else 0
        won_bit = decided_bit if block.home_won[row, lane] == (host == home) else 0
        block.host_win_mask[lane] = block.host_win_mask[lane] & ~decided_bit | won_bit
        block.host_loss_mask[lane] |= decided_bit
