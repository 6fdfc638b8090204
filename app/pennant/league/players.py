"""Players and their past seasons, as far as a roster projection needs them."""

from collections.abc import Mapping

from msgspec import Struct

# The ids of each team's players, by team code. A team whose roster is unknown has no entry.
type Rosters = Mapping[str, frozenset[str]]

# The number of past seasons from which a player is projected.
PLAYER_SEASON_COUNT = 3


class BattingStint(Struct, frozen=True, gc=False, kw_only=True):
    """A player's regular-season batting for one team in one year.

    Attributes:
        team: The franchise's code, or None if the source names no known team.
        walks: Includes times hit by a pitch.
    """

    year: int
    team: str | None
    plate_appearances: int
    at_bats: int
    hits: int
    doubles: int
    triples: int
    home_runs: int
    walks: int
    strikeouts: int
    stolen_bases: int
    caught_stealing: int


class PitchingStint(Struct, frozen=True, gc=False, kw_only=True):
    """A player's regular-season pitching for one team in one year.

    Attributes:
        team: The franchise's code, or None if the source names no known team.
        plate_appearances: The batters faced.
        walks: Includes hit batters.
    """

    year: int
    team: str | None
    plate_appearances: int
    runs: int
    home_runs: int
    walks: int
    strikeouts: int


class Player(Struct, frozen=True, kw_only=True):
    """A player under one source's `id`. Each tuple of stints is in chronological order."""

    id: str
    name: str
    birth_year: float | None = None  # fractional: 1990.5 is July 1990
    batting: tuple[BattingStint, ...] = ()
    pitching: tuple[PitchingStint, ...] = ()

    def list_teams(self, year: int) -> list[str]:
        """Return the codes of the teams that he played for in `year`, in chronological order."""
        batting_teams, pitching_teams = (
            [stint.team for stint in stints if stint.year == year and stint.team]
            for stints in (self.batting, self.pitching)
        )
        # A pitcher may have batted for only some of his teams.
        return max(pitching_teams, batting_teams, key=len)

    def get_final_team(self, year: int) -> str | None:
        """Return the code of the last team that he played for in `year`, or None."""
        return next(reversed(self.list_teams(year)), None)


def to_birth_year(year: int, month: int) -> float:
    """Return the value of `Player.birth_year` for a birth in `month` of `year`."""
    return round(year + (month - 0.5) / 12, 2)
