"""The state of a season at the end of one day."""

import datetime as dt
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from pennant.league.completeness import does_replay_ties
from pennant.league.evidence import Evidence
from pennant.league.game_table import GameTable
from pennant.league.games import Game
from pennant.league.rules import Rules
from pennant.league.teams import Team
from pennant.league.win_loss_records import TeamRecords


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot:
    """The season as known at the end of `date`. It contains no information about later results.

    Attributes:
        played: The finished regular-season games, including ties and tiebreakers, in the order they
            ended.
        remaining: The unplayed games of the regular schedule.
        postseason: The finished postseason games, in the order they ended.
        upcoming_series_games: Once `remaining` is empty, the tiebreaker and postseason games that
            are certain to be played.
        next_games: The games of the next day that has any, in any round. A model may use their
            starters for those games' own odds, and must not use any other future starter.
        all_star_break: The last day of play before the break, if known.
        is_from_game_log: Whether `remaining` comes from a game log alone, with no published
            schedule.
        teams_with_missing_games: The teams for which `remaining` has placeholder games, whose real
            opponents and dates are unknown.
        evidence: The evidence dated on or before `date`, in date order.
        projection_snapshots: For each date of a projection in `evidence`, in order, the season on
            that date without that date's projections.
    """

    rules: Rules
    date: dt.date
    played: GameTable
    remaining: GameTable
    postseason: GameTable = field(default_factory=GameTable)
    upcoming_series_games: tuple[Game, ...] = ()
    next_games: tuple[Game, ...] = ()
    all_star_break: dt.date | None = None
    is_from_game_log: bool = False
    teams_with_missing_games: frozenset[str] = frozenset()
    evidence: tuple[Evidence, ...] = ()
    projection_snapshots: Mapping[dt.date, Snapshot] = frozendict()

    def __post_init__(self) -> None:
        for name in ("played", "remaining", "postseason"):
            object.__setattr__(self, name, GameTable.from_games(getattr(self, name)))

    @property
    def year(self) -> int:
        """The season's year."""
        return self.date.year

    @property
    def teams(self) -> tuple[Team, ...]:
        """The season's teams, ordered by code."""
        return self.rules.teams

    @property
    def team_indexes(self) -> dict[str, int]:
        """Each team's index in `teams`, by code."""
        return self.rules.team_indexes

    @cached_property
    def tiebreaker_games(self) -> tuple[Game, ...]:
        """The games in `played` that were added to the schedule to break a tie."""
        return self.played.filter_by_mask(~self.played.get_on_schedule_mask(self.rules))

    @cached_property
    def tie_counts(self) -> Counter[str]:
        """The number of tied games in `played`, by team code."""
        tied_games = self.played.filter_by_mask(~self.played.is_decided)
        return Counter(team_code for game in tied_games for team_code in game.pair)

    @cached_property
    def allows_draws(self) -> bool:
        """Whether a remaining game can end in a tie that is not replayed."""
        return not does_replay_ties(self.rules, chain(self.played, self.remaining))

    @cached_property
    def records(self) -> TeamRecords:
        """The teams' records over the full regular season, tiebreakers included."""
        return TeamRecords(self.played, self.remaining)
