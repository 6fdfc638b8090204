"""Loads the reconstructed rosters of stored seasons, for the backtest and the fit."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pennant.errors import BadInputError
from pennant.evaluation.past_rosters import PastRosters, build_past_rosters
from pennant.evaluation.walk_forward import SeasonBacktest
from pennant.league.players import PLAYER_SEASON_COUNT
from pennant.league.season import Season
from pennant.reports.accuracy import RosterKind, RosterScore
from pennant.reports.base import Note
from pennant.sources.files.lahman import read_lahman_players
from pennant.sources.retrosheet.lineups import read_first_lineups
from pennant.text import format_year_ranges

_HINDSIGHT_NOTE = Note(
    kind="roster_hindsight",
    text="Past rosters are rebuilt from who played that season, which is hindsight: a player who "
    "was hurt in the winter is left out. Each opening-day score of calibrated is the weaker of the "
    "two kinds of roster. Its other scores use the kind from each team's first ten games. Players' "
    "statistics are from SABR's Lahman Baseball Database, under CC BY-SA 3.0.",
)
_NO_LINEUPS_NOTE = Note(
    kind="no_lineups",
    text="Without --logs, only the starting pitchers of each team's first ten games are known. The "
    "batters of the second kind of roster are those of the first.",
)


class PastRosterLoader:
    """Reconstructs the rosters of `years`.

    Args:
        players_path: The Lahman database, as a .zip file or a directory.
        logs_directory: Has Retrosheet's `glYYYY.zip` files, for the lineups. May be None.
        years: The seasons that will be requested.

    Raises:
        BadInputError: The database is invalid, or covers none of `years`.
    """

    def __init__(
        self, players_path: Path, logs_directory: Path | None, years: Sequence[int]
    ) -> None:
        self._logs_directory = logs_directory
        self._history = read_lahman_players(
            players_path, range(min(years) - PLAYER_SEASON_COUNT, max(years) + 1)
        )
        if not any(map(self._history.can_project, years)):
            raise BadInputError(
                f"{players_path}: it covers no season of {format_year_ranges(years)}. A season "
                f"needs its own players and those of the {PLAYER_SEASON_COUNT} seasons before it."
            )

    def load_rosters(self, season: Season, prior_seasons: Sequence[Season]) -> PastRosters | None:
        """Return the rosters of `season`, or None if the database does not cover it."""
        if not (season.rules.is_mlb and self._history.can_project(season.year)):
            return None
        directory = self._logs_directory
        first_lineups = read_first_lineups(directory, season.rules) if directory else None
        return build_past_rosters(self._history, season, prior_seasons, first_lineups)


def iter_roster_notes(
    season_backtests: Sequence[SeasonBacktest], roster_scores: Sequence[RosterScore]
) -> Iterator[Note]:
    """Yield notes on the rosters that `season_backtests` used, which gave `roster_scores`."""
    if not any(result.has_rosters for result in season_backtests):
        return
    yield _HINDSIGHT_NOTE
    if any(score.rosters is RosterKind.FIRST_STARTERS for score in roster_scores):
        yield _NO_LINEUPS_NOTE
    if years := [result.game_trials.year for result in season_backtests if not result.has_rosters]:
        yield Note(
            kind="no_past_rosters",
            text=f"The players' file does not cover {format_year_ranges(years)}, which is scored "
            "without rosters, and left out where the kinds of roster are compared.",
        )
