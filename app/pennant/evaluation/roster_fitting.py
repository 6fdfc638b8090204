"""Fits the roster projection's constants, in three steps.

1. Each role's rate constants: least squares on every player's rate in the projected season,
   weighted by his plate appearances.
2. Each role's playing time: least squares on the plate appearances of the players on a roster.
3. The four team weights, and batters' `youth`: least squares on each team's wins minus the filter's
   preseason expectation, with every kind of roster. `youth` is fitted again here because age also
   predicts fielding, which no batting line measures. This step is cross-validated by season.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import least_squares

from pennant.errors import BadInputError
from pennant.evaluation.past_rosters import PastRosters
from pennant.evaluation.scoring import REFERENCE_MODEL
from pennant.forecasting.forecaster import Forecaster
from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.model.arrays import Booleans, Floats, to_probability
from pennant.model.rosters.constants import FITTED_ROSTER_CONSTANTS, RoleConstants, RosterConstants
from pennant.model.rosters.player_table import EVENT_NAMES, PlayerTable, RoleStints
from pennant.model.rosters.projection import (
    assign_players,
    compute_team_features,
    project_playing_time,
    project_rates,
)
from pennant.reports.accuracy import FittedConstant, RosterConstantsFit, RosterKind
from pennant.text import format_year_ranges

_MIN_SEASON_COUNT = 3
_RATE_FIELDS = (*EVENT_NAMES, "decay", "prior_appearances", "prior_rate", "youth")
_TIME_FIELDS = ("playing_time", "earlier_playing_time")
_BATTING_YOUTH_GRID = np.linspace(0, 0.008, 17).tolist()
# Round starting values, so that the result does not depend on the constants in use.
_INITIAL_CONSTANTS = RoleConstants(
    **dict.fromkeys(RoleConstants._fields, 0.1)
    | {"decay": 0.7, "prior_appearances": 400, "prior_rate": -0.01, "youth": 0.001}
)
# For each role, the weights of `EVENT_NAMES` that give a stint's runs in a neutral park.
_NEUTRAL_RUN_WEIGHTS = ((1, 0, 0, 0, -1), (-1, 0, 0, 0, 1))


class RosterSample(NamedTuple):
    """One season's rosters, with what happened in it.

    Attributes:
        past_rosters: The projection's inputs.
        appearances: Each player's plate appearances in the season, with shape (roles, players).
        runs: His runs above average in a neutral park, with the same shape.
        extra_wins: Each team's wins, minus those that the filter expected before the season.
    """

    past_rosters: PastRosters
    appearances: Floats
    runs: Floats
    extra_wins: Floats

    @classmethod
    def from_season(
        cls,
        past_rosters: PastRosters,
        season: Season,
        prior_seasons: Sequence[Season],
    ) -> Self:
        """Return the sample of `season`, whose rosters are `past_rosters`."""
        players = past_rosters.table.players
        # To the next year's table, the projected season is the one with a lag of 0.
        next_table = PlayerTable.from_players(
            players, get_mlb_rules(season.year + 1), [*prior_seasons, season]
        )
        appearances, runs = np.zeros((2, len(next_table.roles), len(players)))
        for role_index, stints in enumerate(next_table.roles):
            is_in_season = stints.lags == 0
            indexes = stints.player_indexes[is_in_season]
            np.add.at(appearances[role_index], indexes, stints.appearances[is_in_season])
            stint_runs = stints.events[is_in_season] @ _NEUTRAL_RUN_WEIGHTS[role_index]
            np.add.at(runs[role_index], indexes, stint_runs)
        return cls(past_rosters, appearances, runs, _compute_extra_wins(season, prior_seasons))


class _Candidate(NamedTuple):
    """Constants without team weights, and each sample's team features by kind of roster."""

    constants: RosterConstants
    features: list[dict[RosterKind, Floats]]

    @classmethod
    def from_constants(cls, constants: RosterConstants, samples: Sequence[RosterSample]) -> Self:
        return cls(
            constants,
            [
                {
                    kind: compute_team_features(table, assign_players(table, rosters, 0), constants)
                    for kind, rosters in rosters_by_kind.items()
                }
                for table, rosters_by_kind in (sample.past_rosters for sample in samples)
            ],
        )


def fit_roster_constants(samples: Sequence[RosterSample]) -> RosterConstantsFit:
    """Fit the constants to `samples`, and cross-validate the team weights.

    Raises:
        BadInputError: There are too few seasons.
    """
    if len(samples) < _MIN_SEASON_COUNT:
        raise BadInputError(
            f"SEASONS has {len(samples)} seasons; the fit needs at least {_MIN_SEASON_COUNT}."
        )
    batting, pitching = (_fit_role(samples, role_index) for role_index in range(2))
    candidates = [
        _Candidate.from_constants(RosterConstants(batting._replace(youth=youth), pitching), samples)
        for youth in _BATTING_YOUTH_GRID
    ]
    errors_by_kind = {RosterKind.NONE: [sample.extra_wins for sample in samples]}
    for index, sample in enumerate(samples):
        training_indexes = [other for other in range(len(samples)) if other != index]
        candidate, weights = _fit_team_weights(candidates, samples, training_indexes)
        for kind, features in candidate.features[index].items():
            errors_by_kind.setdefault(kind, []).append(sample.extra_wins - features @ weights)
    candidate, weights = _fit_team_weights(candidates, samples, range(len(samples)))
    constants = RosterConstants(
        *(
            role._replace(roster_weight=roster_weight, last_season_weight=last_season_weight)
            for role, (roster_weight, last_season_weight) in zip(
                candidate.constants, weights.reshape(2, 2), strict=True
            )
        )
    )
    return RosterConstantsFit(
        seasons=format_year_ranges(sample.past_rosters.table.rules.year for sample in samples),
        constants=[
            FittedConstant(
                name=f"{role_name}.{name}",
                fitted=float(f"{value:.3g}"),
                in_use=getattr(getattr(FITTED_ROSTER_CONSTANTS, role_name), name),
            )
            for role_name, role in constants._asdict().items()
            for name, value in role._asdict().items()
        ],
        cross_validated_rmse={
            kind: round(float(np.sqrt(np.mean(np.concatenate(errors) ** 2))), 3)
            for kind, errors in errors_by_kind.items()
        },
    )


def _compute_extra_wins(season: Season, prior_seasons: Sequence[Season]) -> Floats:
    forecaster = Forecaster(season, season.preseason_date, prior_seasons)
    strengths, team_indexes = (
        forecaster.get_estimate(REFERENCE_MODEL).strengths,
        season.rules.team_indexes,
    )
    games = [game for game in season.decided_games if season.rules.is_on_schedule(game)]
    home, away = np.array([(team_indexes[game.home], team_indexes[game.away]) for game in games]).T
    errors = np.array([game.winner == game.home for game in games]) - to_probability(
        strengths.home_edge[home] + strengths.mean[home] - strengths.mean[away]
    )
    team_count = len(team_indexes)
    return (np.bincount(home, errors, team_count) - np.bincount(away, errors, team_count)).astype(
        float
    )


def _fit_role(samples: Sequence[RosterSample], role_index: int) -> RoleConstants:
    """Return the rate and playing time constants of the role at `role_index`."""

    def compute_rate_errors(sample: RosterSample, role: RoleConstants) -> Floats:
        table, appearances = sample.past_rosters.table, sample.appearances[role_index]
        runs = appearances * project_rates(table, table.roles[role_index], role)
        errors: Floats = (runs - sample.runs[role_index]) / np.sqrt(np.maximum(appearances, 1))
        return errors[_has_record(table, table.roles[role_index])]

    def compute_time_errors(sample: RosterSample, role: RoleConstants) -> Floats:
        table, appearances = sample.past_rosters.table, sample.appearances[role_index]
        errors: Floats = project_playing_time(table, table.roles[role_index], role) - appearances
        return errors[np.flatnonzero(appearances)]

    role = _minimize_errors(samples, compute_rate_errors, _INITIAL_CONSTANTS, _RATE_FIELDS)
    return _minimize_errors(samples, compute_time_errors, role, _TIME_FIELDS)


def _has_record(table: PlayerTable, stints: RoleStints) -> Booleans:
    return np.isin(np.arange(len(table.players)), stints.player_indexes)


def _minimize_errors(
    samples: Sequence[RosterSample],
    compute_errors: Callable[[RosterSample, RoleConstants], Floats],
    role: RoleConstants,
    field_names: Sequence[str],
) -> RoleConstants:
    """Return `role` with `field_names` set to minimize the squares of `compute_errors`."""

    def build_role(values: Floats) -> RoleConstants:
        return role._replace(**dict(zip(field_names, values.tolist(), strict=True)))

    def compute_residuals(values: Floats) -> Floats:
        return np.concatenate([compute_errors(sample, build_role(values)) for sample in samples])

    initial_values = np.array([getattr(role, name) for name in field_names])
    result = least_squares(compute_residuals, initial_values, x_scale=np.abs(initial_values))
    return build_role(result.x)


def _fit_team_weights(
    candidates: Sequence[_Candidate], samples: Sequence[RosterSample], indexes: Sequence[int]
) -> tuple[_Candidate, Floats]:
    """Return the candidate that best fits the samples at `indexes`, and its team weights."""
    fits = []
    for candidate in candidates:
        pairs = [
            (features, samples[index].extra_wins)
            for index in indexes
            for features in candidate.features[index].values()
        ]
        design, targets = (np.concatenate(column) for column in zip(*pairs, strict=True))
        weights = np.linalg.lstsq(design, targets)[0]
        fits.append((float(np.linalg.norm(targets - design @ weights)), candidate, weights))
    return min(fits, key=lambda fit: fit[0])[1:]
