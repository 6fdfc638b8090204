"""Reads players' seasons from the CSV edition of SABR's Lahman Baseball Database."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from pennant.errors import BadInputError, UnknownTeamError
from pennant.evaluation.past_rosters import PlayerHistory
from pennant.league.mlb import get_mlb_rules
from pennant.league.players import BattingStint, PitchingStint, Player, to_birth_year
from pennant.league.rules import FIRST_SEASON
from pennant.sources.errors import add_error_context
from pennant.sources.files.archives import InputFile, iter_input_files, open_archive, to_input_file
from pennant.sources.tabular.rows import (
    decode_text,
    normalize_cell,
    parse_delimited_text,
    parse_integer_cell,
)
from pennant.sources.zip_files import ZIP_MAGIC
from pennant.text import join_with_and

_STINT_COLUMNS = ("playerID", "yearID", "stint", "teamID", "HR", "BB", "HBP", "SO")
_COLUMNS_BY_FILE = {
    "Batting.csv": (*_STINT_COLUMNS, "AB", "H", "2B", "3B", "SB", "CS", "SH", "SF"),
    "Pitching.csv": (*_STINT_COLUMNS, "BFP", "R"),
    "People.csv": ("playerID", "birthYear", "birthMonth", "nameFirst", "nameLast", "retroID"),
    "Teams.csv": ("yearID", "lgID", "teamID", "teamIDretro"),
}
_TEXT_COLUMNS = {"playerID", "teamID", "lgID", "teamIDretro", "nameFirst", "nameLast", "retroID"}
_MAJOR_LEAGUES = ("AL", "NL")
_MAX_COUNT = 9999
_DEFAULT_BIRTH_MONTH = 7

# A row's cells by column: `str` for `_TEXT_COLUMNS`, and otherwise `int`.
type _Row = dict[str, Any]


def read_lahman_players(path: Path, years: range) -> PlayerHistory:
    """Return the American and National League players of `years` in the database at `path`.

    `path` is a .zip file or a directory that has the files of `_COLUMNS_BY_FILE` at any depth.

    Raises:
        BadInputError: A file is missing or invalid.
    """
    tables = _read_tables(path, years)
    team_codes = {
        (row["yearID"], row["teamID"]): _get_team_code(row, path)
        for row in tables["Teams.csv"]
        if row["lgID"] in _MAJOR_LEAGUES and row["yearID"] >= FIRST_SEASON
    }
    batting, pitching = defaultdict(list), defaultdict(list)
    for row, fields in _iter_stint_fields(tables["Batting.csv"], team_codes):
        batting[row["playerID"]].append(_to_batting_stint(row, fields))
    for row, fields in _iter_stint_fields(tables["Pitching.csv"], team_codes):
        pitching[row["playerID"]].append(
            PitchingStint(plate_appearances=row["BFP"], runs=row["R"], **fields)
        )
    people = [
        row
        for row in tables["People.csv"]
        if row["playerID"] in batting or row["playerID"] in pitching
    ]
    return PlayerHistory(
        players=[
            Player(
                id=row["playerID"],
                name=f"{row['nameFirst']} {row['nameLast']}".strip(),
                birth_year=to_birth_year(
                    row["birthYear"], row["birthMonth"] or _DEFAULT_BIRTH_MONTH
                )
                if row["birthYear"]
                else None,
                batting=tuple(batting[row["playerID"]]),
                pitching=tuple(pitching[row["playerID"]]),
            )
            for row in people
        ],
        id_by_retrosheet_id={row["retroID"]: row["playerID"] for row in people if row["retroID"]},
    )


def _read_tables(path: Path, years: range) -> dict[str, list[_Row]]:
    try:
        if path.is_dir():
            return _parse_tables(path, iter_input_files(path), years)
        content = to_input_file(path).read()
    except OSError as error:
        raise BadInputError(f"{path}: {error.strerror}") from None
    if not content.startswith(ZIP_MAGIC):
        raise BadInputError(f"{path}: expected a .zip file or a directory with Lahman's CSV files")
    with open_archive(str(path), content) as files:
        return _parse_tables(path, files, years)


def _parse_tables(path: Path, files: Iterable[InputFile], years: range) -> dict[str, list[_Row]]:
    files_by_name = {PurePosixPath(file.name).name.casefold(): file for file in files}
    if missing_names := [name for name in _COLUMNS_BY_FILE if name.casefold() not in files_by_name]:
        raise BadInputError(f"{path}: it lacks Lahman's {join_with_and(missing_names)}")
    return {
        name: _parse_table(files_by_name[name.casefold()], columns, years)
        for name, columns in _COLUMNS_BY_FILE.items()
    }


def _parse_table(file: InputFile, columns: tuple[str, ...], years: range) -> list[_Row]:
    """Return `columns` of the rows of `file`. If it has a `yearID`, only `years` are kept."""
    content = file.read()
    with add_error_context(file.name):
        rows = parse_delimited_text(decode_text(content))
        header = next((row.cells for row in rows), [])
        if missing_columns := [column for column in columns if column not in header]:
            raise BadInputError(f"its header lacks {join_with_and(missing_columns)}")
        indexes = {column: header.index(column) for column in columns}
        year_index, year_texts = indexes.get("yearID"), set(map(str, years))
        table = []
        for line_number, cells in rows:
            if len(cells) < len(header):
                raise BadInputError(
                    f"line {line_number}: it has {len(cells)} fields; the header has {len(header)}"
                )
            if year_index is None or cells[year_index] in year_texts:
                table.append(
                    {
                        column: cells[index]
                        if column in _TEXT_COLUMNS
                        else _parse_count(cells[index], column, line_number)
                        for column, index in indexes.items()
                    }
                )
        return table


def _parse_count(text: str, column: str, line_number: int) -> int:
    """Return `text` as an integer. An empty cell, a statistic that was not kept, is 0."""
    if len(text) < 4 and text.isdecimal():  # Nearly every cell, so the general parser is skipped.
        return int(text)
    with add_error_context(f"line {line_number}"):
        return parse_integer_cell(normalize_cell(text) or "0", column, _MAX_COUNT)


def _get_team_code(row: _Row, path: Path) -> str:
    try:
        return get_mlb_rules(row["yearID"]).get_team(row["teamIDretro"]).code
    except UnknownTeamError as error:
        raise BadInputError(f"{path}: Teams.csv: {error}") from None


def _iter_stint_fields(
    rows: list[_Row], team_codes: Mapping[tuple[int, str], str]
) -> Iterator[tuple[_Row, dict[str, Any]]]:
    """Yield each major-league row in chronological order, with the fields that both roles have."""
    for row in sorted(rows, key=lambda row: (row["yearID"], row["stint"])):
        if team_code := team_codes.get((row["yearID"], row["teamID"])):
            yield (
                row,
                {
                    "year": row["yearID"],
                    "team": team_code,
                    "home_runs": row["HR"],
                    "walks": row["BB"] + row["HBP"],
                    "strikeouts": row["SO"],
                },
            )


def _to_batting_stint(row: _Row, fields: dict[str, Any]) -> BattingStint:
    return BattingStint(
        plate_appearances=row["AB"] + fields["walks"] + row["SH"] + row["SF"],
        at_bats=row["AB"],
        hits=row["H"],
        doubles=row["2B"],
        triples=row["3B"],
        stolen_bases=row["SB"],
        caught_stealing=row["CS"],
        **fields,
    )
