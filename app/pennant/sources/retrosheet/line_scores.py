"""Reads the line scores in Retrosheet game logs. They are not stored in the database."""

import datetime as dt
import re
from pathlib import Path

from pennant.league.game_state import LineScore, OffenseTotals
from pennant.league.rules import Rules
from pennant.sources.retrosheet.fields import (
    AWAY_LINE_INDEX,
    AWAY_OFFENSE_INDEX,
    DATE_INDEX,
    FORFEIT_INDEX,
    HOME_INDEX,
    HOME_LINE_INDEX,
    HOME_OFFENSE_INDEX,
    NUMBER_INDEX,
    OUTS_INDEX,
    REMARKS_INDEX,
)
from pennant.sources.retrosheet.log_files import read_game_log

_OFFENSE_FIELD_COUNT = 15


def read_line_scores(directory: Path, rules: Rules) -> list[LineScore]:
    """Return the line scores of `rules.year` from Retrosheet's `glYYYY.zip` in `directory`.

    Doubleheaders are excluded, because a log does not say which were scheduled for seven innings.
    Forfeits and games in which the home team batted first are excluded too.
    """
    return read_game_log(
        directory,
        rules.year,
        lambda rows: [_parse_line_score(row, rules) for row in rows if _is_standard_game(row)],
        "line scores and batting lines",
    )


def _is_standard_game(cells: list[str]) -> bool:
    return (
        cells[NUMBER_INDEX] == "0"
        and not cells[FORFEIT_INDEX]
        and "HTBF" not in cells[REMARKS_INDEX]
    )


def _parse_line_score(cells: list[str], rules: Rules) -> LineScore:
    date, home = dt.date.fromisoformat(cells[DATE_INDEX]), rules.get_team(cells[HOME_INDEX]).code
    return LineScore(
        date,
        home,
        _parse_inning_runs(cells[AWAY_LINE_INDEX]),
        _parse_inning_runs(cells[HOME_LINE_INDEX]),
        _parse_offense(cells),
    )


def _parse_inning_runs(line: str) -> tuple[int, ...]:
    """Parse `line`, such as 010000(10)0x, where x is a half-inning that was not played."""
    return tuple(int(runs.strip("()")) for runs in re.findall(r"\(\d+\)|\d", line))


def _parse_offense(cells: list[str]) -> OffenseTotals:
    totals = [
        int(cells[AWAY_OFFENSE_INDEX + offset]) + int(cells[HOME_OFFENSE_INDEX + offset])
        for offset in range(_OFFENSE_FIELD_COUNT)
    ]
    (
        at_bats,
        hits,
        doubles,
        triples,
        home_runs,
        _,
        sacrifice_bunts,
        sacrifice_flies,
        hit_batters,
        walks,
    ) = totals[:10]
    return OffenseTotals(
        plate_appearances=at_bats + sacrifice_bunts + sacrifice_flies + hit_batters + walks,
        strikeouts=totals[11],
        walks=walks + hit_batters,
        singles=hits - doubles - triples - home_runs,
        doubles=doubles,
        triples=triples,
        home_runs=home_runs,
        double_plays=totals[14],
        outs=int(cells[OUTS_INDEX]),
    )
