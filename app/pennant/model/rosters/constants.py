"""The roster projection's constants. `pennant fit-rosters 1999-2015` reproduces the fitted ones."""

from typing import NamedTuple


class RoleConstants(NamedTuple):
    """The fitted constants for batters, or for pitchers. A rate is in runs per plate appearance.

    `pennant fit-rosters` prints the field names, so they are part of the public interface.
    """

    # What each event above the league average adds to a player's value, in runs. A batter's `run`
    # is a run by linear weights, and a pitcher's is a run allowed.
    run: float
    strikeout: float
    walk: float
    home_run: float
    park_run: float

    # The weight of a season relative to the next one.
    decay: float
    # Every player's record is padded with `prior_appearances` plate appearances at `prior_rate`.
    prior_appearances: float
    prior_rate: float
    # The rate added for each year of age under `REFERENCE_AGE`.
    youth: float

    # Projected plate appearances, as fractions of those of last season and of the one before.
    playing_time: float
    earlier_playing_time: float

    # The wins that a team's prior gains for each projected win on its roster, and loses for each
    # win that its players produced last season, which the filter has already counted.
    roster_weight: float
    last_season_weight: float


class RosterConstants(NamedTuple):
    """The fitted constants of both roles."""

    batting: RoleConstants
    pitching: RoleConstants


FITTED_ROSTER_CONSTANTS = RosterConstants(
    batting=RoleConstants(
        run=0.747,
        strikeout=-0.0675,
        walk=0.148,
        home_run=0.498,
        park_run=-1.01,
        decay=0.629,
        prior_appearances=252,
        prior_rate=-0.00868,
        youth=0.0045,
        playing_time=0.792,
        earlier_playing_time=0.127,
        roster_weight=0.797,
        last_season_weight=0.217,
    ),
    pitching=RoleConstants(
        run=-0.146,
        strikeout=0.246,
        walk=-0.118,
        home_run=-0.39,
        park_run=0.669,
        decay=0.435,
        prior_appearances=171,
        prior_rate=-0.00234,
        youth=0.0000386,
        playing_time=0.77,
        earlier_playing_time=0.129,
        roster_weight=0.967,
        last_season_weight=0.588,
    ),
)

# The rest are set by hand.

REFERENCE_AGE = 28
RUNS_PER_WIN = 10
# The rate of a freely available player, relative to the league average.
REPLACEMENT_RATE = -0.025
# The plate appearances that a team can give to its batters, and to its pitchers.
TEAM_PLATE_APPEARANCES = 5400
# The fraction of an unsigned player that counts for his last team, which may sign him again or
# spend his salary on another. It drops to 0 this many days before the first game.
UNSIGNED_SHARE, UNSIGNED_CUTOFF_DAYS = 0.5, 14
