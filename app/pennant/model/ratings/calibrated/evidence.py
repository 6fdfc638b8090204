"""Enters evidence into the filter, and projects adjustments onto the games that remain.

Evidence changes the filter's mean and not its covariance. Each later game is compared with the
changed mean, so the filter unlearns evidence that the games contradict, and does not learn a
second time what it has been told.
"""

import datetime as dt
import math
from collections.abc import Iterable, Iterator, Sequence
from copy import replace

import numpy as np

from pennant.league.evidence import Evidence, EvidenceKind, filter_by_kind
from pennant.league.games import Round
from pennant.league.snapshot import Snapshot
from pennant.model.arrays import Floats, Integers
from pennant.model.ratings.calibrated.constants import FITTED_CONSTANTS
from pennant.model.ratings.calibrated.game_rows import GameRows
from pennant.model.ratings.calibrated.kalman import FilterState, run_filter
from pennant.model.strengths import REFERENCE_GAME_COUNT, StrengthOffsets, Strengths

# The slope of the log-odds at a winning percentage of .500. A linear scale makes evidence additive.
LOG_ODDS_PER_WIN = 4 / REFERENCE_GAME_COUNT
# The assumed length of a postseason round whose games are not yet scheduled.
_ROUND_DAY_COUNT = 8
_OFFSET_DAY_COUNT = 366

# An ordinal date, and what is added to each team's strength after that date's games, in log-odds.
type StrengthShift = tuple[int, Floats]


def iter_team_shifts(snapshot: Snapshot) -> Iterator[StrengthShift]:
    """Yield the shifts of the roster evidence and the adjustments in `snapshot`.

    An adjustment's two shifts cancel, by the end of `snapshot.date` at the latest. So the filter
    ends with the strengths without adjustments, to which `apply_adjustments` adds them.
    """
    unit_shifts = LOG_ODDS_PER_WIN * np.eye(len(snapshot.teams))
    roster_wins: dict[str, float] = {}
    projections = filter_by_kind(snapshot.evidence, EvidenceKind.PROJECTION)
    for item in snapshot.evidence:
        unit_shift = unit_shifts[snapshot.team_indexes[item.team]]
        if item.kind is EvidenceKind.ROSTER:
            change = (
                item.wins - roster_wins[item.team]
                if item.team in roster_wins
                else item.wins * _compute_unprojected_share(item, projections)
            )
            yield item.date.toordinal(), change * unit_shift
            roster_wins[item.team] = item.wins
        elif item.kind is EvidenceKind.ADJUSTMENT:
            yield item.date.toordinal() - 1, item.wins * unit_shift
            yield min(item.end or dt.date.max, snapshot.date).toordinal(), -item.wins * unit_shift


def _compute_unprojected_share(first_roster: Evidence, projections: Iterable[Evidence]) -> float:
    """Return the share of a team's `first_roster` that earlier `projections` have not replaced.

    It has the whole winter's moves so far, which those projections already knew.
    """
    return math.prod(
        1 - projection.weight
        for projection in projections
        if projection.team == first_roster.team and projection.date < first_roster.date
    )


def run_filter_with_shifts(
    state: FilterState,
    rows: GameRows,
    row_ordinals: Integers,
    franchise_indexes: Integers,
    shifts: Iterable[StrengthShift],
) -> Floats:
    """Call `run_filter`, adding each of `shifts` to `state.mean` after the games of its date.

    Args:
        state: The filter state, which is modified in place.
        rows: The games, in the order they ended.
        row_ordinals: The ordinal date on which each of `rows` ended.
        franchise_indexes: The index in `state` of each of the season's teams.
        shifts: The shifts, in any order.
    """
    sorted_ordinals = np.maximum.accumulate(row_ordinals)
    shifts_by_row: dict[int, Floats] = {len(rows): np.zeros(len(franchise_indexes))}
    for ordinal, shift in shifts:
        row_index = int(sorted_ordinals.searchsorted(ordinal, side="right"))
        shifts_by_row[row_index] = shifts_by_row.get(row_index, 0) + shift
    log_odds, start_index = [], 0
    for end_index in sorted(shifts_by_row):
        log_odds.append(run_filter(state, rows[start_index:end_index], FITTED_CONSTANTS))
        state.mean[franchise_indexes] += shifts_by_row[end_index]
        start_index = end_index
    return np.concatenate(log_odds)


def compute_daily_adjustments(snapshot: Snapshot) -> Floats | None:
    """Return the sum of each team's adjustments on each day from `snapshot.date`, in log-odds.

    The shape is (days, teams). The result is None if every adjustment has ended.
    """
    adjustments: Sequence[Evidence] = [
        item
        for item in filter_by_kind(snapshot.evidence, EvidenceKind.ADJUSTMENT)
        if item.end is None or item.end >= snapshot.date
    ]
    if not adjustments:
        return None
    by_day = np.zeros((_OFFSET_DAY_COUNT, len(snapshot.teams)))
    for item in adjustments:
        day_count = (item.end - snapshot.date).days + 1 if item.end else None
        by_day[:day_count, snapshot.team_indexes[item.team]] += LOG_ODDS_PER_WIN * item.wins
    return by_day


def apply_adjustments(strengths: Strengths, snapshot: Snapshot, by_day: Floats) -> Strengths:
    """Return `strengths` with `by_day`, the result of `compute_daily_adjustments`, added.

    A team's mean gains the average over its remaining games or, if it has none, the next day's
    value. The offsets hold each day's and each round's difference from that.
    """
    rules, games, first_ordinal = snapshot.rules, snapshot.remaining, snapshot.date.toordinal()
    teams = np.append(games.get_home_indexes(rules), games.get_away_indexes(rules))
    days = np.tile(games.date_ordinals - first_ordinal, 2).clip(0, len(by_day) - 1)
    game_counts = np.bincount(teams, minlength=len(rules.teams))
    sums = np.bincount(teams, by_day[days, teams], len(rules.teams))
    means = np.where(game_counts, sums / np.maximum(game_counts, 1), by_day[1])
    by_round = np.array(
        [
            by_day.take(round_days, axis=0, mode="clip").mean(axis=0)
            for round_days in _iter_round_days(snapshot, days.max(initial=0))
        ]
    )
    offsets = StrengthOffsets(first_ordinal, by_day - means, by_round - means)
    return replace(strengths, mean=strengths.mean + means, offsets=offsets)


def _iter_round_days(snapshot: Snapshot, last_regular_day: int) -> Iterator[Sequence[int]]:
    """Yield the days of each `Round`'s unplayed series games, counted from `snapshot.date`.

    Those of `Round.REGULAR` are tiebreakers. A round with no scheduled game is assumed to follow
    the previous one.
    """
    rounds = {round for league in snapshot.rules.leagues for round in league.format.rounds}
    last_started_order = max((game.round.order for game in snapshot.postseason), default=0)
    last_day = last_regular_day
    for round in Round:
        days: Sequence[int] = [
            (game.date - snapshot.date).days
            for game in snapshot.upcoming_series_games
            if game.round is round
        ]
        is_ahead = round.order > last_started_order and round in {*rounds, Round.WORLD_SERIES}
        if is_ahead and not days:
            days = range(last_day + 1, last_day + 1 + _ROUND_DAY_COUNT)
        yield days or [last_day + 1]
        last_day = max([last_day, *days])
