"""The assumptions of a what-if: picked results and strength overrides.

This module is fast to import.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from pennant.errors import BadInputError
from pennant.league.games import Round
from pennant.reports.forecast import Pick, SeriesPick
from pennant.text import quote_untrusted

# Seasons simulated for a what-if. Code that must match one uses this count and the day's seed.
WHAT_IF_SIMULATIONS = 50_000
MAX_ADJUSTMENT = 60  # in wins per 162 games


class TeamWins(NamedTuple):
    """A team and a number of wins, whose unit depends on the field of `WhatIf` that holds it."""

    team: str
    wins: float

    @classmethod
    def parse(cls, text: str) -> TeamWins:
        """Parse `text` as TEAM:WINS, such as "SEA:3", or raise `BadInputError`."""
        team, _, wins = text.rpartition(":")
        if team:
            with suppress(ValueError):
                return cls(team, float(wins.replace("−", "-")))
        raise BadInputError(
            f"Give a team and its wins, such as SEA:3, not {quote_untrusted(text)}."
        )


@dataclass(frozen=True)
class WhatIf:
    """Results and strengths to assume. An instance with no assumptions is falsy.

    A team may be given by any of its names.

    Attributes:
        picks: The winners of single games.
        win_out: Teams that win every remaining regular-season game, or their postseason series.
        lose_out: Teams that lose those games or that series.
        series: The winners of postseason series.
        adjust: Wins per 162 games to add to a team's strength. Entries for one team are summed.
        ratings: Strengths in that unit that replace the model's estimate, before `adjust` is added.
        add_wins: Expected wins to add over a team's remaining regular-season games, by changing its
            strength after `ratings` and `adjust`. Entries for one team are summed.
        home_win: Probabilities of a home win that replace the model's, by game id.
    """

    picks: Sequence[Pick] = ()
    win_out: Sequence[str] = ()
    lose_out: Sequence[str] = ()
    series: Sequence[SeriesPick] = ()
    adjust: Sequence[TeamWins] = ()
    ratings: Sequence[TeamWins] = ()
    home_win: Mapping[str, float] = frozendict()
    add_wins: Sequence[TeamWins] = ()

    def __bool__(self) -> bool:
        return any(vars(self).values())


EMPTY_WHAT_IF = WhatIf()


def parse_series_pick(round: str, team: str) -> SeriesPick:
    """Return a pick of `team` to win its series in `round`, such as "league_series".

    Raises:
        BadInputError: `round` is not the name of a postseason round.
    """
    if round not in (rounds := [member.value for member in Round if member is not Round.REGULAR]):
        raise BadInputError(
            f"There is no round {quote_untrusted(round)}. Choose from {', '.join(rounds)}."
        )
    return SeriesPick(round=Round(round), team=team)
