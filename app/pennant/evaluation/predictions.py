"""A user's predictions of single games, and their alignment with the games that were played."""

import datetime as dt
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pennant.errors import BadInputError
from pennant.league.games import Game, group_by


class GamePrediction(NamedTuple):
    """One row of a predictions file. `home_won` is None if the row does not give the result."""

    line_number: int
    date: dt.date
    home: str
    away: str
    home_win: float
    home_won: bool | None

    @property
    def winner(self) -> str | None:
        """The code of the winner according to `home_won`, or None."""
        return None if self.home_won is None else self.home if self.home_won else self.away


class AlignedPredictions(NamedTuple):
    """Each game's predicted probability of a home win or NaN, and the rows that match no game."""

    probabilities: list[float]
    unmatched_rows: list[GamePrediction]


@dataclass(frozen=True)
class ModelPredictions:
    """The `rows` of one `model` in the file named `file_name`."""

    model: str
    file_name: str
    rows: Sequence[GamePrediction]

    def align_with_games(self, year: int, games: Sequence[Game]) -> AlignedPredictions:
        """Match the rows of `year` to its decided `games`, by date and teams.

        A row takes the first unmatched game that agrees with its `home_won`, which orders a
        doubleheader. Its teams may be reversed, because sources differ on the home team.

        Raises:
            BadInputError: A row repeats a game, or contradicts its result.
        """
        game_indexes_by_key = group_by(
            range(len(games)), lambda index: (games[index].date, frozenset(games[index].pair))
        )
        probabilities, unmatched_rows = [math.nan] * len(games), []
        for row in (row for row in self.rows if row.date.year == year):
            game_indexes = game_indexes_by_key.get((row.date, frozenset((row.home, row.away))))
            if game_indexes is None:
                unmatched_rows.append(row)
                continue
            index = next(
                (index for index in game_indexes if row.winner in (None, games[index].winner)), None
            )
            if index is None:
                problem = (
                    f"has `home_won` {row.home_won:d}, but {games[game_indexes[0]].winner} won"
                    if game_indexes
                    else "has more rows than it had games"
                )
                raise BadInputError(
                    f"{self.file_name}: line {row.line_number}: {row.away} at {row.home} on "
                    f"{row.date} {problem}."
                )
            game_indexes.remove(index)
            is_reversed = games[index].home != row.home
            probabilities[index] = 1 - row.home_win if is_reversed else row.home_win
        return AlignedPredictions(probabilities, unmatched_rows)
