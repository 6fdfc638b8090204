"""Validates the library's arguments and converts them to internal types."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

from pennant.errors import BadInputError
from pennant.forecasting.what_if.assumptions import TeamWins, WhatIf, parse_series_pick
from pennant.league.stages import Stage
from pennant.reports.forecast import Pick
from pennant.text import quote_untrusted

TeamNames = str | Iterable[str]
FilePath = str | PathLike[str]


def validate_integer(
    parameter_name: str, value: Any, minimum: int, maximum: int, number_format: str = ","
) -> int:
    """Return `value` as an int. An integral float such as 1e6 is accepted.

    Raises:
        BadInputError: `value` is not an integer from `minimum` to `maximum`, inclusive.
    """
    if not (_is_number(value) and minimum <= value <= maximum and value % 1 == 0):
        raise BadInputError(
            f"`{parameter_name}` must be an integer from {minimum:{number_format}} to "
            f"{maximum:{number_format}}, not {value!r}."
        )
    return int(value)


def to_list(values: object) -> list[object]:
    """Return the items of the iterable `values`. A string or any other value is a single item."""
    return [*values] if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def parse_date(date: object, parameter_name: str) -> dt.date:
    """Return the date of a date, a timestamp or an ISO string, or raise `BadInputError`."""
    try:
        return dt.datetime.fromisoformat(str(date)).date()
    except ValueError:
        raise BadInputError(
            f"`{parameter_name}` must be a date such as 2024-06-15, not "
            f"{quote_untrusted(str(date))}."
        ) from None


def parse_stage(stage: object, parameter_name: str) -> Stage:
    """Return the stage named `stage`, or raise `BadInputError`."""
    try:
        return Stage(str(stage))
    except ValueError:
        raise BadInputError(
            f"`{parameter_name}` must be one of {', '.join(Stage)}, not {stage!r:.40}."
        ) from None


def parse_path(path: object, parameter_name: str) -> Path:
    """Return `path` with `~` expanded, or raise `BadInputError` if it is not a path."""
    if not isinstance(path, str | PathLike):
        raise BadInputError(f"`{parameter_name}` must be a path, not {path!r:.40}.")
    return Path(path).expanduser()


def parse_paths(paths: object, parameter_name: str) -> list[Path]:
    """Return `parse_path` of each of `paths`, which may also be a single path."""
    return [parse_path(path, parameter_name) for path in to_list(paths)]


def build_what_if(
    adjust: Mapping[str, float] | None,
    ratings: Mapping[str, float] | None,
    picks: Mapping[str, str] | None,
    win_out: TeamNames,
    lose_out: TeamNames,
    series: Mapping[str, TeamNames] | None,
    home_win: Mapping[str, float] | None,
    add_wins: Mapping[str, float] | None,
) -> WhatIf:
    """Return the `WhatIf` that the arguments of `Day.forecast` describe."""
    return WhatIf(
        picks=[
            Pick(game=game_id, winner=str(team))
            for game_id, team in _list_mapping_items("picks", picks, '{game_id: "SEA"}')
        ],
        win_out=_list_team_names(win_out),
        lose_out=_list_team_names(lose_out),
        series=[
            parse_series_pick(round, team)
            for round, teams in _list_mapping_items("series", series, '{"world_series": "SEA"}')
            for team in _list_team_names(teams)
        ],
        add_wins=[*_parse_team_wins("add_wins", add_wins, '{"NYM": 3}')],
        adjust=[*_parse_team_wins("adjust", adjust, '{"SEA": 3}')],
        ratings=[*_parse_team_wins("ratings", ratings, '{"NYY": 93.5}')],
        home_win=frozendict(_parse_home_win(home_win)),
    )


def _parse_home_win(mapping: Any) -> Iterator[tuple[str, float]]:
    for game_id, probability in _list_mapping_items("home_win", mapping, "{game_id: 0.62}"):
        if not (_is_number(probability) and 0 <= probability <= 1):
            raise BadInputError(
                f"`home_win` for game {quote_untrusted(game_id)} must be a probability from 0 to "
                f"1, not {probability!r:.40}."
            )
        yield game_id, float(probability)


def _parse_team_wins(parameter_name: str, mapping: Any, example: str) -> Iterator[TeamWins]:
    for team, wins in _list_mapping_items(parameter_name, mapping, example):
        if not _is_number(wins):
            raise BadInputError(
                f"`{parameter_name}` for {quote_untrusted(team)} must be a number, not {wins!r}."
            )
        yield TeamWins(team, float(wins))


def _list_mapping_items(parameter_name: str, mapping: Any, example: str) -> list[tuple[str, Any]]:
    """Return the items of a dict or a pandas Series with string keys. A game id may be an int."""
    if mapping is None:
        return []
    if not hasattr(mapping, "items"):
        raise BadInputError(
            f"`{parameter_name}` must be a dictionary such as {example}, not "
            f"{type(mapping).__name__}."
        )
    return [(str(key), value) for key, value in mapping.items()]


def _list_team_names(teams: TeamNames) -> list[str]:
    return [teams] if isinstance(teams, str) else [str(team) for team in teams]


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
