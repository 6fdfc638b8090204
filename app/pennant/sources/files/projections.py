"""Reads projected final win totals, and checks them against a season's schedule."""

from pathlib import Path

from pennant.errors import BadInputError
from pennant.league.snapshot import Snapshot
from pennant.sources.errors import add_error_context
from pennant.sources.tabular.headers import HeaderAliases
from pennant.sources.tabular.team_tables import TEAM_HEADERS, TeamRow, read_team_rows

_HEADER_ALIASES: HeaderAliases = {
    "team": TEAM_HEADERS,
    "wins": (
        *("projected wins", "proj wins", "proj w", "expected wins", "sim w", "xw", "win total"),
        *("wins total", "wins", "w", "over under", "o u", "total", "line"),
    ),
    "losses": ("projected losses", "proj losses", "proj l", "expected losses", "sim l", "xl"),
    "current_losses": ("losses", "l"),
    "current_wins": ("wins", "w"),
}
# A sportsbook's totals are about 1% over. Those of a 162-game season are 5% over a 154-game one.
_MAX_SUM_ERROR = 0.04
# The range of winning percentages of one team, and of all the teams without a total together.
_MIN_TEAM_RATE, _MAX_TEAM_RATE = 0.15, 0.85
_MIN_GROUP_RATE, _MAX_GROUP_RATE = 0.3, 0.7
# Allows for rounding, and for games that were canceled.
_MAX_GAME_COUNT_ERROR = 4


def read_projections(path: Path, snapshot: Snapshot) -> dict[str, float]:
    """Return the final wins in the CSV file or workbook `path`, by team code.

    Raises:
        BadInputError: The file is invalid, or its totals do not fit the season as of `snapshot`.
    """
    if not snapshot.remaining:
        raise BadInputError(
            f"No regular-season game of {snapshot.rules.year} remains after {snapshot.date}, so "
            "there are no wins to project. Give an earlier --date."
        )
    totals: dict[str, float] = {}
    with add_error_context(str(path)):
        for row in read_team_rows(path, _HEADER_ALIASES, ("team", "wins"), snapshot.rules):
            with add_error_context(f"line {row.line_number}"):
                team_code = snapshot.rules.get_team(row.cells["team"]).code
                wins = _parse_total(row, team_code, snapshot)
                if totals.setdefault(team_code, wins) != wins:
                    raise BadInputError(
                        f"{team_code} has two totals, {totals[team_code]:g} and {wins:g}; give one"
                    )
        if not totals:
            raise BadInputError("it has a header but no teams")
        _validate_sum(totals, snapshot)
    return totals


def count_total_wins(snapshot: Snapshot) -> float:
    """Return the number of wins that the teams of `snapshot` will have in all."""
    return snapshot.records.game_counts.total() / 2


def _parse_total(row: TeamRow, team_code: str, snapshot: Snapshot) -> float:
    records, wins = snapshot.records, row.parse_number("wins")
    game_count, current_wins = records.game_counts[team_code], records.wins[team_code]
    # Beside a column of projected wins, a plain `losses` belongs to the current record.
    has_current_record = row.cells.get("current_wins", row.cells["wins"]) != row.cells["wins"]
    losses_column = "losses" if "losses" in row.cells or has_current_record else "current_losses"
    if row.cells.get(losses_column):
        losses = row._replace(cells={"losses": row.cells[losses_column]}).parse_number("losses")
        if abs(wins + losses - game_count) > _MAX_GAME_COUNT_ERROR:
            raise BadInputError(
                f"{wins:g} wins and {losses:g} losses are not a final record: {team_code} plays "
                f"{game_count} games in {snapshot.rules.year}"
            )
    minimum = max(_MIN_TEAM_RATE * game_count, current_wins)
    maximum = min(_MAX_TEAM_RATE * game_count, current_wins + records.remaining_counts[team_code])
    if not minimum <= wins <= maximum:
        record = f", after {current_wins} wins by {snapshot.date}" if snapshot.played else ""
        raise BadInputError(
            f"`wins` is {wins:g}; expected {team_code}'s final total in {game_count} games{record}"
            f", from {round(minimum, 1):g} to {round(maximum, 1):g}"
        )
    return wins


def _validate_sum(totals: dict[str, float], snapshot: Snapshot) -> None:
    """Raise `BadInputError` unless `totals` leave about the right wins for the other teams."""
    total_wins, given_wins = count_total_wins(snapshot), sum(totals.values())
    other_game_count = sum(
        count for code, count in snapshot.records.game_counts.items() if code not in totals
    )
    minimum = (total_wins - _MAX_GROUP_RATE * other_game_count) * (1 - _MAX_SUM_ERROR)
    maximum = (total_wins - _MIN_GROUP_RATE * other_game_count) * (1 + _MAX_SUM_ERROR)
    if not minimum <= given_wins <= maximum:
        raise BadInputError(
            f"its {len(totals)} totals add up to {given_wins:,g} wins, and {snapshot.rules.year} "
            f"has {total_wins:,g} for {len(snapshot.teams)} teams; expected a sum from "
            f"{minimum:,.0f} to {maximum:,.0f}"
        )
