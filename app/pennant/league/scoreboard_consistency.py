"""Checks each live-score response against the one before it.

A feed sometimes sends one response that is older than the last, or updates a game's fields at
different times. Shown as it is, such a response would swing the odds and then swing them back.
"""

from collections.abc import Mapping
from copy import replace

from pennant.league.game_state import OUTS_PER_HALF_INNING, GameState, Half
from pennant.league.games import PENDING_STATUSES, Status
from pennant.league.scoreboard import ScoreboardEntry
from pennant.league.season import Season

# How many consecutive responses are rejected before one is believed. A review can take back a run
# or an out, but a game that has begun almost never starts again.
_MAX_REJECTED_CORRECTIONS, _MAX_REJECTED_RESETS = 1, 10
_STARTED_STATUSES = (Status.LIVE, Status.SUSPENDED, Status.FINAL)


def reconcile_entries(
    season: Season,
    previous_entries: Mapping[str, ScoreboardEntry],
    entries: Mapping[str, ScoreboardEntry],
) -> dict[str, ScoreboardEntry]:
    """Return the entries to store, by game id, for a response with `entries`.

    An entry that contradicts its game's entry in `previous_entries`, or is missing, is replaced by
    the previous one until later responses confirm it.
    """
    reconciled_entries = {}
    for game in season.games:
        previous, entry = previous_entries.get(game.id), entries.get(game.id)
        if entry:
            entry = _repair_entry(previous, entry, season.rules.has_runner_in_extras(game))
        if previous and _should_reject(previous, entry):
            entry = replace(previous, rejection_count=previous.rejection_count + 1)
        if entry:
            reconciled_entries[game.id] = entry
    return reconciled_entries


def _repair_entry(
    previous: ScoreboardEntry | None, entry: ScoreboardEntry, runner_in_extras: bool
) -> ScoreboardEntry:
    """Return `entry` with a missing state, stale outs or a missing automatic runner corrected."""
    previous_state, state = previous.state if previous else None, entry.state
    if entry.status not in (Status.LIVE, Status.SUSPENDED):
        return entry
    if state:
        state = _repair_outs(previous_state, state)
        state = _repair_automatic_runner(previous_state, state) if runner_in_extras else state
    elif previous_state and (entry.last_inning or 0) <= previous_state.inning:
        state = replace(
            previous_state,
            away_score=max(previous_state.away_score, entry.away_score or 0),
            home_score=max(previous_state.home_score, entry.home_score or 0),
        )
    return replace(entry, state=state)


def _repair_outs(previous: GameState | None, state: GameState) -> GameState:
    """Return the break before `state`'s half-inning, if its three outs are those of the last."""
    was_under_way = previous is not None and previous.half_index >= state.half_index
    if not state.may_have_stale_outs or was_under_way or not state.half_index:
        return state
    if state.half is Half.BOTTOM:
        return replace(state, half=Half.TOP)
    return replace(state, inning=state.inning - 1, half=Half.BOTTOM)


def _repair_automatic_runner(previous: GameState | None, state: GameState) -> GameState:
    """Return `state` with a runner on second, if the automatic runner is not out and not home."""
    if state.inning <= state.innings or state.outs or _has_runner_in_scoring_position(state):
        return state
    if state.half is Half.TOP:
        has_scored = state.away_score > state.home_score
    else:
        has_scored = previous is not None and (
            state.home_score > previous.home_score
            or (
                previous.half_index == state.half_index
                and not _has_runner_in_scoring_position(previous)
            )
        )
    return state if has_scored else replace(state, bases=state.bases._replace(second=True))


def _has_runner_in_scoring_position(state: GameState) -> bool:
    return state.bases.second or state.bases.third


def _should_reject(previous: ScoreboardEntry, entry: ScoreboardEntry | None) -> bool:
    """Return whether to keep `previous` in place of `entry`, which is None if it is missing."""
    if entry is None:
        return previous.status not in PENDING_STATUSES or (
            previous.status is Status.LIVE and previous.rejection_count < _MAX_REJECTED_RESETS
        )
    if previous.status not in _STARTED_STATUSES:
        return False
    if entry.status is Status.SCHEDULED:
        has_play = previous.state != GameState()
        return has_play and previous.rejection_count < _MAX_REJECTED_RESETS
    return previous.rejection_count < _MAX_REJECTED_CORRECTIONS and not _can_follow(previous, entry)


def _can_follow(previous: ScoreboardEntry, entry: ScoreboardEntry) -> bool:
    """Return whether play alone can lead from `previous`, a game that has begun, to `entry`."""
    if previous.status is Status.FINAL:
        return entry.status is Status.FINAL
    if entry.status not in _STARTED_STATUSES:
        return False
    away_runs, home_runs = (
        (after or 0) - (before or 0)
        for before, after in zip(previous.score, entry.score, strict=True)
    )
    if min(away_runs, home_runs) < 0:
        return False
    before, after = previous.state, entry.state
    if not (before and after) or after.half_index > before.half_index:
        return True
    batting_runs, fielding_runs = (
        (away_runs, home_runs) if after.half is Half.TOP else (home_runs, away_runs)
    )
    return (
        after.half_index == before.half_index
        and after.outs >= before.outs
        and not fielding_runs
        and not (batting_runs and before.outs == OUTS_PER_HALF_INNING)
    )
