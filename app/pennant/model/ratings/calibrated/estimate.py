"""Computes the calibrated model's estimate at the end of one day."""

import datetime as dt
from collections.abc import Sequence
from copy import replace
from dataclasses import dataclass
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary, ref

import numpy as np

from pennant.league.evidence import Evidence, EvidenceKind, group_projections
from pennant.league.games import Game, GameSource, Pitcher
from pennant.league.rosters import LAST_ROSTER_MONTH
from pennant.league.rules import Rules
from pennant.league.season import Season
from pennant.league.snapshot import Snapshot
from pennant.model.arrays import Floats, to_probability
from pennant.model.ratings.calibrated.constants import FITTED_CONSTANTS, CalibratedConstants
from pennant.model.ratings.calibrated.evidence import (
    StrengthShift,
    apply_adjustments,
    compute_daily_adjustments,
    iter_team_shifts,
    run_filter_with_shifts,
)
from pennant.model.ratings.calibrated.franchises import FranchiseIndex
from pennant.model.ratings.calibrated.game_rows import (
    GameRows,
    get_trade_deadline,
    to_day_of_year,
    to_game_rows,
)
from pennant.model.ratings.calibrated.kalman import FilterState, decay_rating, run_filter
from pennant.model.ratings.calibrated.pitcher_index import PitcherIndex
from pennant.model.ratings.calibrated.state import (
    build_preseason_state,
    compute_deadline_adjustments,
    compute_strength_covariance,
    copy_state,
    project_strengths,
)
from pennant.model.ratings.diagnostics import (
    ModelDiagnostics,
    RatingColumns,
    compute_forecast_fit,
)
from pennant.model.ratings.head_to_head import ResultArrays
from pennant.model.ratings.registry import ModelWarning
from pennant.model.strengths import Strengths
from pennant.model.win_totals import WinTotalSolver

type _SeasonRefs = tuple[ref[Season], ...]

# The shift of one date's projections, by that date's snapshot and then by the prior seasons.
_PROJECTION_SHIFT_CACHE: WeakKeyDictionary[Snapshot, dict[_SeasonRefs, Floats]] = (
    WeakKeyDictionary()
)


@dataclass(frozen=True, eq=False)
class CalibratedEstimate:
    """The calibrated model's `RatingEstimate`.

    Attributes:
        state: The filter state after every game in `snapshot`, without its adjustments.
        log_odds: The pregame log-odds of a home win in each decided game.
    """

    snapshot: Snapshot
    state: FilterState
    franchises: FranchiseIndex
    pitchers: PitcherIndex
    log_odds: Floats
    warnings: Sequence[ModelWarning]

    @cached_property
    def strengths(self) -> Strengths:
        """Each team's projected mean strength over the remaining games."""
        rules, deadline = self.snapshot.rules, get_trade_deadline(self.snapshot.rules)
        is_after_deadline = self.snapshot.remaining.date_ordinals > deadline.toordinal()
        strengths = project_strengths(
            self.state, self.franchises.get_indexes(rules), is_after_deadline, self._constants
        )
        if self._daily_adjustments is None:
            return strengths
        return apply_adjustments(strengths, self.snapshot, self._daily_adjustments)

    def predict_home_win(self, game: Game) -> float:
        """Return the probability of a home win in `game`. Starters count only in the next games."""
        # A game log also names the starters of later games, which were unknown on the snapshot
        # date.
        has_announced_starters = game.id in self._next_game_ids
        day = max(game.date, self.snapshot.date)
        home_strength = self._compute_side_strength(
            game.home, game.home_starter if has_announced_starters else None, day
        )
        away_strength = self._compute_side_strength(
            game.away, game.away_starter if has_announced_starters else None, day
        )
        return float(to_probability(FITTED_CONSTANTS.home_edge + home_strength - away_strength))

    def compute_rating_columns(self, seed: int) -> RatingColumns:
        """Return the ratings, with errors from the filter's covariance. `seed` is unused."""
        rules = self.snapshot.rules
        franchise_indexes = self.franchises.get_indexes(rules)
        covariance = compute_strength_covariance(self.state, FITTED_CONSTANTS)[
            np.ix_(franchise_indexes, franchise_indexes)
        ]
        return RatingColumns.from_strengths(self.strengths, covariance, rules)

    def diagnose(self, seed: int) -> ModelDiagnostics:
        """Return the ratings, and goodness-of-fit tests of the pregame probabilities."""
        results = ResultArrays.from_snapshot(self.snapshot)
        home_win_probabilities = to_probability(self.log_odds[: len(results.home)])
        fit_tests = compute_forecast_fit(results, home_win_probabilities, seed)
        return ModelDiagnostics(
            results, self.compute_rating_columns(seed), home_win_probabilities, fit_tests
        )

    @property
    def _constants(self) -> CalibratedConstants:
        return (
            FITTED_CONSTANTS
            if self.snapshot.rules.calendar.trade_deadline
            else FITTED_CONSTANTS._replace(deadline=0)
        )

    @cached_property
    def _daily_adjustments(self) -> Floats | None:
        return compute_daily_adjustments(self.snapshot)

    @cached_property
    def _next_game_ids(self) -> set[str]:
        return {game.id for game in self.snapshot.next_games}

    @cached_property
    def _pitchers_with_next_starters(self) -> PitcherIndex:
        return self.pitchers.with_starters(self.snapshot.next_games)

    @cached_property
    def _deadline_adjustments(self) -> Floats:
        return compute_deadline_adjustments(self.state, FITTED_CONSTANTS)

    def _compute_side_strength(
        self, team_code: str, starter: Pitcher | None, day: dt.date
    ) -> Floats:
        franchise_index, is_after_deadline = (
            self.franchises.index_by_code[team_code],
            day > get_trade_deadline(self.snapshot.rules),
        )
        starter_rating = (
            self._compute_starter_rating(starter, to_day_of_year(day))
            if starter
            else self.state.rotation_rating[franchise_index]
        )
        strength: Floats = (
            self.state.mean[franchise_index]
            + starter_rating
            + is_after_deadline * self._deadline_adjustments[franchise_index]
        )
        if (by_day := self._daily_adjustments) is not None:
            day_index = min((day - self.snapshot.date).days, len(by_day) - 1)
            strength += by_day[day_index, self.snapshot.team_indexes[team_code]]
        return strength

    def _compute_starter_rating(self, starter: Pitcher, day: int) -> float:
        pitcher_index, state = self._pitchers_with_next_starters.get_index(starter), self.state
        if pitcher_index >= len(self.pitchers):
            return 0
        return decay_rating(
            state.pitcher_rating[pitcher_index],
            state.last_start_day[pitcher_index],
            day,
            FITTED_CONSTANTS.pitcher_fade,
        )


def estimate_ratings(snapshot: Snapshot, prior_seasons: Sequence[Season]) -> CalibratedEstimate:
    """Return the estimate from `snapshot`'s games and evidence, and `prior_seasons`' games."""
    prior_state, franchises, pitchers, warnings = _build_prior(
        snapshot.rules, tuple(map(ref, prior_seasons))
    )
    games = snapshot.played + snapshot.postseason
    pitchers = pitchers.with_starters(games)
    state = copy_state(prior_state, len(pitchers))
    rows = to_game_rows(games, snapshot.rules, franchises, pitchers)
    if snapshot.evidence:
        log_odds = run_filter_with_shifts(
            state,
            rows,
            games.last_day_ordinals[games.is_decided],
            franchises.get_indexes(snapshot.rules),
            [*iter_team_shifts(snapshot), *_list_projection_shifts(snapshot, prior_seasons)],
        )
    else:
        log_odds = run_filter(state, rows, FITTED_CONSTANTS)
    if _is_missing_box_scores(snapshot):
        warnings = (*warnings, ModelWarning.BOX_SCORES_MISSING)
    if _is_missing_rosters(snapshot):
        warnings = (*warnings, ModelWarning.NO_ROSTERS)
    return CalibratedEstimate(snapshot, state, franchises, pitchers, log_odds, warnings)


def _list_projection_shifts(
    snapshot: Snapshot, prior_seasons: Sequence[Season]
) -> list[StrengthShift]:
    """Return a shift for each date of a projection in `snapshot`. Each is solved only once."""
    shifts, season_refs = [], tuple(map(ref, prior_seasons))
    for date, projection_snapshot in snapshot.projection_snapshots.items():
        cache = _PROJECTION_SHIFT_CACHE.setdefault(projection_snapshot, {})
        if season_refs not in cache:
            groups = group_projections(item for item in snapshot.evidence if item.date == date)
            estimate = estimate_ratings(projection_snapshot, prior_seasons)
            cache[season_refs] = _solve_projections(estimate, groups)
        shifts.append((date.toordinal(), cache[season_refs]))
    return shifts


def _solve_projections(estimate: CalibratedEstimate, groups: list[list[Evidence]]) -> Floats:
    """Return the total shift with which each of `groups` in turn closes its part of the gap."""
    strengths = estimate.strengths
    for group in groups:
        totals = {item.team: item.wins for item in group}
        shift = WinTotalSolver(estimate.snapshot, strengths).solve_shifts(totals, group[-1].weight)
        strengths = replace(strengths, mean=strengths.mean + shift)
    return strengths.mean - estimate.strengths.mean


def _is_missing_rosters(snapshot: Snapshot) -> bool:
    """Return whether it is early in an MLB season, and most teams' offseasons are unknown."""
    team_codes = {
        item.team for item in snapshot.evidence if item.kind is not EvidenceKind.ADJUSTMENT
    }
    return (
        snapshot.rules.is_mlb
        and snapshot.date.month <= LAST_ROSTER_MONTH
        and 2 * len(team_codes) < len(snapshot.teams)
    )


def _is_missing_box_scores(snapshot: Snapshot) -> bool:
    """Return whether more than about two days of feed results have no box score."""
    return int(snapshot.played.get_column(_is_feed_game_without_box_score, np.bool_).sum()) > len(
        snapshot.teams
    )


def _is_feed_game_without_box_score(game: Game) -> bool:
    return game.source is GameSource.FEED and not game.home_batting


def build_regular_season_rows(
    seasons: Sequence[Season], franchises: FranchiseIndex
) -> tuple[dict[int, GameRows], PitcherIndex]:
    """Return each season's regular-season game rows by year, and the index of their pitchers.

    A season with no decided game is omitted.
    """
    rows_by_year, pitchers = {}, PitcherIndex()
    for season in sorted(seasons, key=lambda season: season.year):
        if games := season.results.filter_by_mask(
            season.results.is_regular & season.results.is_decided
        ):
            pitchers = pitchers.with_starters(games)
            rows_by_year[season.year] = to_game_rows(games, season.rules, franchises, pitchers)
    return rows_by_year, pitchers


@lru_cache(maxsize=4)
def _build_prior(
    rules: Rules, season_refs: _SeasonRefs
) -> tuple[FilterState, FranchiseIndex, PitcherIndex, Sequence[ModelWarning]]:
    """Return the preseason state, franchise index, pitcher index and warnings for `rules`' season.

    `season_refs` are weak references, so that the cache does not keep the seasons in memory.
    """
    prior_seasons = [
        season
        for season_ref in season_refs
        if (season := season_ref()) and season.year < rules.year
    ]
    franchises = FranchiseIndex([*(season.rules for season in prior_seasons), rules])
    rows_by_year, pitchers = build_regular_season_rows(prior_seasons, franchises)
    state = build_preseason_state(
        rules.year, rows_by_year, franchises, len(pitchers), FITTED_CONSTANTS
    )
    warning = ModelWarning.NO_LAST_SEASON if rows_by_year else ModelWarning.FLAT_PRIOR
    return state, franchises, pitchers, () if rules.year - 1 in rows_by_year else (warning,)
