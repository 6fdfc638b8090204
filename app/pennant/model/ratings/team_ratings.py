"""`TeamRatings`, the return value of a custom model, with its units and validation."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np

from pennant.errors import InvalidRatingsError, UnknownTeamError
from pennant.league.rules import Rules
from pennant.limits import MAX_RATING, MIN_RATING
from pennant.model.strengths import REFERENCE_GAME_COUNT, Strengths
from pennant.text import join_with_and, quote_untrusted

# Each gives the home team 53.4% between equal teams, which is about MLB's long-run rate.
DEFAULT_HOME_ADVANTAGE_ELO, DEFAULT_HOME_ADVANTAGE_WINS = 24, 5.6

_AVERAGE_WINS = REFERENCE_GAME_COUNT / 2
_LOG_ODDS_PER_ELO = math.log(10) / 400
# A home advantage in this range is almost certainly a win probability.
_PROBABILITY_RANGE = (0.5, 0.7)


def _wins_to_log_odds(wins: float) -> float:
    return math.log(wins / (REFERENCE_GAME_COUNT - wins))


class _Unit(NamedTuple):
    """A unit of team strength. Its ranges admit any real league, and reject the other units."""

    name: str
    rating_range: tuple[float, float]
    mean_range: tuple[float, float]
    max_difference: float  # for `sd` and `home_advantage`
    to_log_odds: Callable[[float], float]
    average: float


_ELO = _Unit(
    "Elo points", (500, 2500), (500, 2500), 150, lambda elo: elo * _LOG_ODDS_PER_ELO, average=0
)
_WINS = _Unit(
    f"wins per {REFERENCE_GAME_COUNT} games",
    (MIN_RATING, MAX_RATING),
    (66, 96),
    20,
    _wins_to_log_odds,
    _AVERAGE_WINS,
)
_MAX_LOG_ODDS_FROM_MEAN = _wins_to_log_odds(MAX_RATING)


@dataclass(frozen=True, eq=False, repr=False)
class TeamRatings:
    """Every team's strength on one day. Create one with `from_elo` or `from_wins`.

    Attributes:
        ratings: Each team's rating, in `unit`, under the name that it was given.
        sd: The standard deviation of each rating, in `unit`.
        home_advantage: What playing at home adds to an average team's rating, in `unit`.
        unit: The unit of the other attributes.
    """

    ratings: Mapping[str, float]
    sd: Mapping[str, float]
    home_advantage: float
    unit: _Unit

    @classmethod
    def from_elo(
        cls,
        ratings: Mapping[str, float],
        *,
        home_advantage: float = DEFAULT_HOME_ADVANTAGE_ELO,
        sd: float | Mapping[str, float] = 0,
    ) -> Self:
        """Create ratings from Elo points, in which a lead of 400 is odds of 10 to 1.

        Args:
            ratings: Every team's Elo rating, from 500 to 2,500, as a dictionary or a pandas Series.
            home_advantage: The Elo points added to the home team's rating.
            sd: The standard deviation of a team's true rating, in Elo points: one value, or one
                for each team. Each simulated season draws the true ratings from it.

        Raises:
            PennantError: A value is not a number, or is outside the range of its unit.
        """
        return cls._from_unit(_ELO, ratings, home_advantage, sd)

    @classmethod
    def from_wins(
        cls,
        ratings: Mapping[str, float],
        *,
        home_advantage: float = DEFAULT_HOME_ADVANTAGE_WINS,
        sd: float | Mapping[str, float] = 0,
    ) -> Self:
        """Create ratings from wins per 162 games against an average team at a neutral park.

        Args:
            ratings: Every team's wins, from 10 to 152, as a dictionary or a pandas Series.
            home_advantage: The wins that an average team would gain from 162 home games.
            sd: The standard deviation of a team's true strength, in wins: one value, or one for
                each team. Each simulated season draws the true strengths from it.

        Raises:
            PennantError: A value is not a number, or is outside the range of its unit.
        """
        return cls._from_unit(_WINS, ratings, home_advantage, sd)

    @classmethod
    def _from_unit(cls, unit: _Unit, ratings: Any, home_advantage: Any, sd: Any) -> Self:
        if not hasattr(ratings, "items"):
            raise InvalidRatingsError(
                f"`ratings` must be a dictionary of {unit.name} by team, not "
                f"{type(ratings).__name__}."
            )
        limit = unit.max_difference
        values = _validate_team_values("rating", ratings, unit, *unit.rating_range)
        if hasattr(sd, "items"):
            deviations = _validate_team_values("`sd`", sd, unit, 0, limit)
            if missing_teams := [team for team in values if team not in deviations]:
                raise InvalidRatingsError(f"`sd` has no value for {join_with_and(missing_teams)}.")
        else:
            deviations = frozendict.fromkeys(values, _validate_number("`sd`", sd, unit, 0, limit))
        advantage = _validate_number("`home_advantage`", home_advantage, unit, -limit, limit)
        if _PROBABILITY_RANGE[0] <= advantage <= _PROBABILITY_RANGE[1]:
            raise InvalidRatingsError(
                f"`home_advantage` is {advantage:g}, which looks like a probability; it must be "
                f"in {unit.name}. The default is equivalent to 0.534."
            )
        return cls(values, deviations, advantage, unit)

    def __repr__(self) -> str:
        return f"<TeamRatings of {len(self.ratings)} teams, in {self.unit.name}>"

    def to_strengths(self, rules: Rules, former_team_codes: Collection[str] = ()) -> Strengths:
        """Return the simulator's input for `rules.teams`, ignoring any of `former_team_codes`.

        Raises:
            InvalidRatingsError: A team is missing, unknown or rated twice, or the ratings are not
                on the scale of `unit`.
        """
        names, unit = self._resolve_team_names(rules, former_team_codes), self.unit
        ratings = [self.ratings[name] for name in names]
        _validate_number("The mean rating", sum(ratings) / len(ratings), unit, *unit.mean_range)
        mean = np.array([unit.to_log_odds(rating) for rating in ratings])
        mean -= mean.mean()
        if abs(mean[outlier_index := abs(mean).argmax()]) > _MAX_LOG_ODDS_FROM_MEAN:
            raise InvalidRatingsError(
                f"The rating of {names[outlier_index]} is {ratings[outlier_index]:g} {unit.name}, "
                f"and the mean is {np.mean(ratings):g}; against an average team it must give "
                f"{MIN_RATING} to {MAX_RATING} wins in {REFERENCE_GAME_COUNT} games."
            )
        sd = np.array([unit.to_log_odds(unit.average + self.sd[name]) for name in names])
        home_edge = np.full_like(mean, unit.to_log_odds(unit.average + self.home_advantage))
        return Strengths(mean, home_edge, np.diag(sd**2) if sd.any() else None)

    def _resolve_team_names(self, rules: Rules, former_team_codes: Collection[str]) -> list[str]:
        """Return the key of `ratings` for each of `rules.teams`."""
        if self.ratings.keys() == rules.team_indexes.keys():
            return list(rules.team_indexes)
        names_by_code: dict[str, str] = {}
        for name in self.ratings:
            if name in former_team_codes and name not in rules.team_indexes:
                continue
            try:
                code = rules.get_team(name).code
            except UnknownTeamError as error:
                raise InvalidRatingsError(str(error)) from None
            if names_by_code.setdefault(code, name) != name:
                raise InvalidRatingsError(
                    f"{code} is rated twice, as {quote_untrusted(names_by_code[code])} and as "
                    f"{quote_untrusted(name)}."
                )
        if missing_codes := [code for code in rules.team_indexes if code not in names_by_code]:
            raise InvalidRatingsError(
                f"There is no rating for {join_with_and(missing_codes)}; every team of "
                f"{rules.year} needs one."
            )
        return [names_by_code[code] for code in rules.team_indexes]


def _validate_team_values(
    label: str, values: Any, unit: _Unit, minimum: float, maximum: float
) -> frozendict[str, float]:
    """Return a copy of `values`, a mapping or a Series, after validating each team's value."""
    validated: dict[str, float] = {}
    for team, value in values.items():
        if str(team) in validated:  # A Series can have duplicate labels.
            raise InvalidRatingsError(f"The {label} of {team} is given twice.")
        is_valid_float = type(value) is float and minimum <= value <= maximum  # the fast path
        validated[str(team)] = (
            value
            if is_valid_float
            else _validate_number(f"The {label} of {team}", value, unit, minimum, maximum)
        )
    return frozendict(validated)


def _validate_number(label: str, value: Any, unit: _Unit, minimum: float, maximum: float) -> float:
    """Return `value` as a float from `minimum` to `maximum`. NaN fails the comparison."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and minimum <= value <= maximum):
        value_text = f"{value!s:.20}" if is_number else f"{value!r:.40}"
        raise InvalidRatingsError(
            f"{label} is {value_text}; it must be in {unit.name}, from {minimum:,} to {maximum:,}."
        )
    return float(value)
