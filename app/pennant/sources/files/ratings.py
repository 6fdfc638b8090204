"""Reads user-supplied team strengths from a `team,wins` table."""

from pathlib import Path

from pennant.errors import BadInputError
from pennant.forecasting.what_if.assumptions import TeamWins
from pennant.league.rules import Rules
from pennant.model.strengths import REFERENCE_GAME_COUNT
from pennant.sources.errors import add_error_context
from pennant.sources.tabular.headers import HeaderAliases
from pennant.sources.tabular.team_tables import TEAM_HEADERS, TeamRow, read_team_rows

_HEADER_ALIASES: HeaderAliases = {
    "team": TEAM_HEADERS,
    "wins": (
        f"wins per {REFERENCE_GAME_COUNT}",
        "projected wins",
        "wins",
        "w",
        "strength",
        "rating",
    ),
    "losses": ("projected losses", "losses", "l"),
}


def read_ratings(path: Path, rules: Rules) -> list[TeamWins]:
    """Return the strengths in the CSV file or workbook `path`, in wins per 162 games."""
    with add_error_context(str(path)):
        if not (rows := read_team_rows(path, _HEADER_ALIASES, ("team", "wins"), rules)):
            raise BadInputError("it has a header but no rating rows")
        return [_parse_rating(row, rules) for row in rows]


def _parse_rating(row: TeamRow, rules: Rules) -> TeamWins:
    with add_error_context(f"line {row.line_number}"):
        cells = row.cells
        team_code, wins = rules.get_team(cells["team"]).code, row.parse_number("wins")
        if "losses" in cells and abs(wins + row.parse_number("losses") - REFERENCE_GAME_COUNT) > 1:
            raise BadInputError(
                f"{cells['wins']} wins and {cells['losses']} losses look like a record, "
                f"and a strength is wins per {REFERENCE_GAME_COUNT} games"
            )
        return TeamWins(team_code, wins)
