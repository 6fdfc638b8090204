"""Conversion of a snapshot and a model's strengths to a `SimulationPlan`."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pennant.errors import BadInputError
from pennant.league.games import Game, Round
from pennant.league.postseason import (
    find_advancement_implied_wins,
    find_pairing_implied_wins,
    find_unmatched_games,
)
from pennant.league.snapshot import Snapshot
from pennant.model.simulation.layout import (
    FIRST_SERIES_ROW,
    GAME_CAPACITY,
    HOME_LOST_ROW,
    HOME_WON_ROW,
    LANE_COUNT,
    SERIES_GAME_CAPACITY,
    TEAM_CAPACITY,
    USE_STRENGTHS,
    WIN_CAPACITY,
    Array,
    SimulationPlan,
    copy_plan,
)
from pennant.model.simulation.reachability import enumerate_seedings
from pennant.model.simulation.rules_encoding import build_empty_plan
from pennant.model.strengths import Strengths

# Added to the diagonal so that a singular covariance has a Cholesky factor.
_JITTER = 1e-12


class ForcedSweep(NamedTuple):
    """An assumption that `team` wins or loses all undecided games of its postseason series.

    If `wins` is true, it wins those of `round` and of all earlier rounds. Otherwise it loses those
    of `round`.
    """

    round: Round
    team: str
    wins: bool


class _SeedingFit(NamedTuple):
    """The result of matching the possible seedings against the postseason games played.

    Attributes:
        scripts: A script for each consistent seeding. Empty if the games exclude no seeding.
        implied_wins: The `(round, team code)` of each series win that reseeded pairings imply.
    """

    scripts: list[int]
    implied_wins: set[tuple[Round, str]]


class Planner:
    """Builds simulation plans for one snapshot.

    The parts that do not depend on the model or the picks are computed once.

    Attributes:
        rows: Maps the id of each remaining game to its row in a plan.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.records = snapshot.records
        self._base_plan = build_empty_plan(snapshot)
        self.rows: dict[str, int] = {}
        self._write_games()
        self._write_remaining_series_games()
        self._base_plan.home_win_probability[:] = USE_STRENGTHS
        self._base_plan.game_factor[:] = self._base_plan.round_factor[:] = 1

    @property
    def remaining_matchups(self) -> tuple[Array, Array]:
        """The home and away team indexes of the remaining games, as two arrays."""
        plan = self._base_plan
        return plan.home[: plan.game_count], plan.away[: plan.game_count]

    def build_plan(
        self,
        strengths: Strengths,
        picks: Mapping[str, str],
        sweeps: Sequence[ForcedSweep] = (),
        probabilities: Mapping[str, float] | None = None,
    ) -> SimulationPlan:
        """Return a plan for `strengths`, with optional assumptions about the remaining games.

        Args:
            strengths: The teams' strengths.
            picks: Maps a game id to the code of its assumed winner.
            sweeps: Postseason series that a team is assumed to win or lose.
            probabilities: Maps a game id to a fixed probability of a home win. It is ignored for a
                game that `picks` or `sweeps` decide.
        """
        plan = copy_plan(self._base_plan)
        _write_strengths(plan, strengths)
        if offsets := strengths.offsets:
            game_offsets = offsets.compute_game_offsets(self._row_dates, *self.remaining_matchups)
            plan.game_factor[: plan.game_count] = np.exp(game_offsets)
            plan.round_factor[:, : plan.team_count] = np.exp(offsets.by_round)
        for game_id, probability in (probabilities or {}).items():
            plan.home_win_probability[self.rows[game_id]] = probability
        for game in self.snapshot.remaining if picks else ():
            if winner := picks.get(game.id):
                plan.home_win_probability[self.rows[game.id]] = winner == game.home
        _write_series_results(plan, self.snapshot, picks)
        _write_implied_series_results(plan, self.snapshot, self._seeding_fit.implied_wins)
        if scripts := self._seeding_fit.scripts:
            plan.is_scripted, plan.scripts[:] = True, np.resize(scripts, LANE_COUNT)
        if sweeps:
            _write_sweeps(plan, self.snapshot, sweeps)
        _clear_decided_series_probabilities(plan)
        return plan

    def build_final_records_plan(self, strengths: Strengths, percentages: Array) -> SimulationPlan:
        """Return a plan with no remaining games, in which the teams finish at `percentages`."""
        plan = self.build_plan(strengths, {})
        plan.wins[:, : plan.team_count] = plan.final_games[:, : plan.team_count] * percentages
        plan.game_count = 0
        return plan

    @cached_property
    def _seeding_fit(self) -> _SeedingFit:
        snapshot, zeros = self.snapshot, np.zeros(len(self.snapshot.teams))
        if not snapshot.postseason or snapshot.remaining:
            return _SeedingFit([], set())
        plan = copy_plan(self._base_plan)
        _write_strengths(plan, Strengths(zeros, zeros))
        _write_series_results(plan, snapshot, {})
        rules, games = snapshot.rules, snapshot.postseason
        orders_by_script = {
            script: seeding.bracket_orders
            for seeding, script in (enumerate_seedings(plan, rules) or {}).items()
        }
        unmatched_by_script = {
            script: find_unmatched_games(rules, orders, games)
            for script, orders in orders_by_script.items()
        }
        consistent_scripts = [
            script for script, unmatched in unmatched_by_script.items() if not unmatched
        ]
        consistent_orders = {orders_by_script[script] for script in consistent_scripts}
        should_restrict = (
            len(consistent_scripts) < len(unmatched_by_script)
            and len(consistent_scripts) <= LANE_COUNT
        )
        return _SeedingFit(
            consistent_scripts if should_restrict else [],
            find_pairing_implied_wins(rules, consistent_orders.pop(), games)
            if len(consistent_orders) == 1
            else set(),
        )

    def _write_games(self) -> None:
        plan = self._base_plan
        ids, dates, home, away, is_played, home_won = _build_calendar(self.snapshot)
        _validate_schedule_size(home, away)
        second_half_start = self.snapshot.rules.second_half_start
        half = (dates >= (second_half_start or dt.date.max).toordinal()).astype(np.int64)

        plan.half_count = 2 if second_half_start else 1
        winner = np.where(home_won, home, away)[is_played]
        loser = (home + away)[is_played] - winner
        _increment_cells(plan.wins, half[is_played], winner)
        _increment_cells(plan.wins_against, winner, loser)
        for team, rival in ((home, away), (away, home)):
            _increment_cells(plan.final_games, half, team)
            _increment_cells(plan.final_games_against, team, rival)

        matchup = home * TEAM_CAPACITY + away
        remaining_indexes = np.flatnonzero(~is_played)
        remaining_indexes = remaining_indexes[np.argsort(matchup[remaining_indexes], kind="stable")]
        self.rows = dict(
            zip(ids[remaining_indexes].tolist(), range(len(remaining_indexes)), strict=True)
        )
        self._row_dates = dates[remaining_indexes]
        plan.game_count = remaining_count = len(remaining_indexes)
        plan.home[:remaining_count], plan.away[:remaining_count], plan.half[:remaining_count] = (
            home[remaining_indexes],
            away[remaining_indexes],
            half[remaining_indexes],
        )
        plan.matchup_start_row[:] = np.searchsorted(
            matchup[remaining_indexes], np.arange(TEAM_CAPACITY * TEAM_CAPACITY + 1)
        )

        plan.calendar_length = calendar_length = len(dates)
        plan.calendar_home[:calendar_length], plan.calendar_away[:calendar_length] = home, away
        plan.calendar_row[:calendar_length] = np.where(home_won, HOME_WON_ROW, HOME_LOST_ROW)
        plan.calendar_row[remaining_indexes] = np.arange(remaining_count)
        break_date = self.snapshot.all_star_break
        plan.post_break_index = (
            int((dates <= break_date.toordinal()).sum()) if break_date else calendar_length // 2
        )

    def _write_remaining_series_games(self) -> None:
        plan, team_indexes = self._base_plan, self.snapshot.team_indexes
        remaining_games = [
            (game, bit) for game, bit in _iter_series_games(self.snapshot) if not game.winner
        ]
        if len(remaining_games) > SERIES_GAME_CAPACITY:
            raise BadInputError(
                f"The season has {len(remaining_games)} tiebreaker and postseason games remaining; "
                f"at most {SERIES_GAME_CAPACITY} can be simulated."
            )
        plan.series_rows_end = FIRST_SERIES_ROW + len(remaining_games)
        for row, (game, bit) in enumerate(remaining_games, FIRST_SERIES_ROW):
            self.rows[game.id] = row
            plan.home[row], plan.away[row] = team_indexes[game.home], team_indexes[game.away]
            plan.series_round[row], plan.series_bit[row] = game.round.order, bit


def _build_calendar(snapshot: Snapshot) -> list[Array]:
    """Return the schedule's decided and remaining games as columns, in playing order.

    The columns are the id, date, home team, away team, whether the game is decided, and whether
    the home team won.
    """
    rules, played = snapshot.rules, snapshot.played
    tables = (
        played.filter_by_mask(played.is_decided & played.get_on_schedule_mask(rules)),
        snapshot.remaining,
    )
    parts = (
        (
            table.ids,
            table.date_ordinals,
            table.get_home_indexes(rules),
            table.get_away_indexes(rules),
            table.is_decided,
            table.home_won,
            table.game_numbers,
        )
        for table in tables
    )
    *columns, game_numbers = map(np.concatenate, zip(*parts, strict=True))
    _, dates, home, away, _, _ = columns
    pair_keys = np.minimum(home, away) * TEAM_CAPACITY + np.maximum(home, away)
    order = np.argsort(
        (dates * TEAM_CAPACITY**2 + pair_keys) * GAME_CAPACITY + game_numbers, kind="stable"
    )
    return [column[order] for column in columns]


def _increment_cells(table: Array, rows: Array, columns: Array) -> None:
    """Add 1 to `table[row, column]` for each pair of indexes. `np.add.at` is ten times slower."""
    cells = rows * table.shape[1] + columns
    table += np.bincount(cells, minlength=table.size).reshape(table.shape)


def _validate_schedule_size(home: Array, away: Array) -> None:
    """Raise `BadInputError` if the schedule exceeds the capacity of a plan's arrays."""
    max_team_games = np.bincount(np.concatenate([home, away]), minlength=1).max()
    if len(home) > GAME_CAPACITY or max_team_games >= WIN_CAPACITY:
        raise BadInputError(
            f"The season has {len(home):,} games, {max_team_games} of them for one team; "
            f"the simulator's limit is {GAME_CAPACITY:,}, and {WIN_CAPACITY - 1} for a team."
        )


def _write_strengths(plan: SimulationPlan, strengths: Strengths) -> None:
    team_count = plan.team_count
    plan.mean_strength[:team_count] = strengths.mean
    plan.home_factor[:team_count] = np.exp(strengths.home_edge)
    if strengths.covariance is not None:
        covariance = strengths.covariance + _JITTER * np.eye(team_count)
        plan.cholesky_factor[:team_count, :team_count] = np.linalg.cholesky(covariance)


def _iter_series_games(snapshot: Snapshot) -> Iterator[tuple[Game, int]]:
    """Yield each decided or remaining tiebreaker or postseason game with its bit in its series."""
    decided_games = [
        game for game in (*snapshot.tiebreaker_games, *snapshot.postseason) if game.winner
    ]
    game_counts: Counter[object] = Counter()
    for game in (*decided_games, *snapshot.upcoming_series_games):
        yield game, 1 << game_counts[game.round, game.pair]
        game_counts[game.round, game.pair] += 1


def _write_series_results(
    plan: SimulationPlan, snapshot: Snapshot, picks: Mapping[str, str]
) -> None:
    """Record the winners of the tiebreaker and postseason games that are decided or in `picks`."""
    for game, bit in _iter_series_games(snapshot):
        if winner := game.winner or picks.get(game.id):
            team_indexes = (
                snapshot.team_indexes[winner],
                snapshot.team_indexes[game.get_opponent(winner)],
            )
            plan.series_win_mask[game.round.order, *team_indexes] |= bit


def _write_implied_series_results(
    plan: SimulationPlan, snapshot: Snapshot, implied_wins: set[tuple[Round, str]]
) -> None:
    """Mark a team that has played in a round as the winner of all earlier rounds, stored or not.

    `implied_wins` has the `(round, team code)` of other series to mark as won.
    """
    advancements = find_advancement_implied_wins(snapshot.rules, snapshot.postseason)
    for round, code in sorted(advancements | implied_wins):
        win_masks, team_index = plan.series_win_mask[round.order], snapshot.team_indexes[code]
        win_masks[team_index] = ~win_masks[:, team_index]


def _clear_decided_series_probabilities(plan: SimulationPlan) -> None:
    """Remove the fixed probability of each series game that `series_win_mask` already decides."""
    for row in range(FIRST_SERIES_ROW, plan.series_rows_end):
        win_masks = plan.series_win_mask[plan.series_round[row]]
        home, away = plan.home[row], plan.away[row]
        if (win_masks[home, away] | win_masks[away, home]) & plan.series_bit[row]:
            plan.home_win_probability[row] = USE_STRENGTHS


def _write_sweeps(plan: SimulationPlan, snapshot: Snapshot, sweeps: Sequence[ForcedSweep]) -> None:
    """Assign winners to undecided series games. A series with conflicting `sweeps` is unchanged."""
    beats = np.zeros_like(plan.series_win_mask, dtype=bool)
    for round, team, wins in sweeps:
        if wins:
            beats[: round.order + 1, snapshot.team_indexes[team], :] = True
        else:
            beats[round.order, :, snapshot.team_indexes[team]] = True
    not_lost = ~plan.series_win_mask.transpose(0, 2, 1)
    plan.series_win_mask[:] |= np.where(beats & ~beats.transpose(0, 2, 1), not_lost, 0)
