"""Reports that list a season's games, and its remaining schedule."""

import datetime as dt
from typing import Any, Self

from pydantic import Field

from pennant.league.games import Game, Round, Status
from pennant.reports.base import DailyReport, Report, TabularReport


class ListedGame(Report):
    """A game, with the field names that `pennant import` reads from a plain CSV."""

    id: str = Field(examples=["745713"])
    """The game's id, as a what-if's pick takes it."""
    date: dt.date = Field(examples=["2024-08-13"])
    """The baseball day it counts for."""
    game_number: int = Field(examples=[1])
    """2 for the second game of a doubleheader."""
    start: dt.datetime | None
    round: Round
    status: Status
    away: str = Field(examples=["NYY"])
    home: str = Field(examples=["CWS"])
    away_score: int | None
    """Null until the game is final."""
    home_score: int | None

    @classmethod
    def from_game(cls, game: Game, **extra_fields: Any) -> Self:
        """Return the report of `game`. `extra_fields` supplies the fields that `Game` lacks."""
        game_fields = {
            name: getattr(game, name) for name in cls.model_fields if hasattr(game, name)
        }
        return cls(**game_fields, game_number=game.number, **extra_fields)


class RemainingGame(ListedGame):
    """A game still to be played, with its odds."""

    home_win: float = Field(examples=[0.27])
    """The probability that the home team wins. Starters count only in the next day's games."""


class Schedule(DailyReport):
    """The remaining regular-season games; after those, the later games certain to be played."""

    model: str = Field(examples=["calibrated"])
    games: list[RemainingGame]


class SeasonGame(ListedGame):
    """A game of any status, with its result if it has one."""

    finished: dt.date | None
    """The day it ended, which is later than `date` if it was suspended."""
    winner: str | None = Field(examples=["NYY"])
    """Null for a tie, or a game not yet final."""


class SeasonGames(TabularReport):
    """Every stored game of a season, played or not."""

    season: int = Field(examples=[2024])
    demo: bool
    """True when the season is synthetic."""
    games: list[SeasonGame]
