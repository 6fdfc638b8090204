"""Loads a `Day` from files, a DataFrame or the database."""

import datetime as dt
from collections.abc import Iterable, Mapping
from functools import partial
from numbers import Integral
from typing import Any

lazy import pandas as pd  # It is optional, so annotations name it in quotes.

from pennant.clock import read_system_clock
from pennant.errors import BadInputError, NotFoundError
from pennant.league.rosters import Transaction
from pennant.league.rules import FIRST_SEASON, LAST_SEASON, RulesProvider
from pennant.league.season import Season
from pennant.library.arguments import FilePath, parse_date, parse_path, parse_paths
from pennant.library.day import Day
from pennant.library.file_seasons import FileSeasons
from pennant.services.season_cache import NO_GAMES_MESSAGE, SeasonCache, get_league_date
from pennant.settings import read_settings
from pennant.sources.files.reader import GameFileLoader
from pennant.sources.rules_file import load_rules_provider
lazy from pennant.services.queries.offseason import list_transactions
lazy from pennant.store.database import Database

# (season, date, prior_seasons)
_LoadedSeason = tuple[Season, dt.date, tuple[Season, ...]]


def load(
    date: dt.date | str | None = None,
    *,
    files: FilePath | Iterable[FilePath] | None = None,
    games: "pd.DataFrame | None" = None,  # noqa: UP037
    rules: FilePath | None = None,
    season: int | None = None,
    columns: Mapping[str, str] | None = None,
) -> Day:
    """Return a season as of the end of one day.

    Args:
        date: A date, a timestamp, or a string such as "2024-06-15". No later result is used.
            Defaults to today while the newest season has games to play, and else to its last day.
        files: Game files or directories, in any format that `pennant import` reads. Games of the
            three previous seasons set each team's initial strength. Without `files` and `games`,
            the games are read from the database at PENNANT_DATABASE_URL.
        games: A pandas DataFrame with the columns that `pennant import` reads from a CSV file. It
            may be combined with `files`.
        rules: The path of a rules file, for a league or a format other than MLB's. Defaults to
            PENNANT_RULES.
        season: The year of the dates in `files` that have no year or a two-digit one.
        columns: The header in `files` to read each column from, such as {"away_score": "R1"}. A
            column whose header is empty is ignored.

    Raises:
        PennantError: `date` or a file is invalid, or there are no games of that season.
    """
    _check_file_arguments(season, columns)
    day = None if date is None else parse_date(date, "date")
    settings = read_settings(None if rules is None else parse_path(rules, "rules"))
    rules_provider, models = load_rules_provider(settings.rules), settings.build_model_registry()
    if files is None and games is None:
        with (
            Database(settings.database_url, rules_provider=rules_provider) as database,
            database.share_read_transaction(),
        ):
            loaded_season = _load_season(SeasonCache(database), day)
        transaction_source = partial(
            _list_stored_transactions, settings.database_url, rules_provider
        )
        return Day(*loaded_season, settings.default_model, models, transaction_source)
    loader = GameFileLoader(rules_provider, season=season, columns=columns)
    if games is not None:
        loader.add_bytes("`games`, as CSV", _read_frame(games))
    paths = [] if files is None else parse_paths(files, "files")
    seasons = FileSeasons(loader, paths, rules_provider, models)
    current_season, day, prior_seasons = _load_season(seasons, day)
    seasons.log_import_report()
    if not current_season.games:
        raise NotFoundError(f"The files hold no games of {day.year} but those before opening day.")
    return Day(current_season, day, prior_seasons, settings.default_model, models)


def _check_file_arguments(season: object, columns: object) -> None:
    if season is not None and not (
        isinstance(season, Integral) and FIRST_SEASON <= int(season) <= LAST_SEASON
    ):
        raise BadInputError(
            f"`season` must be an integer from {FIRST_SEASON} to {LAST_SEASON}, not {season!r:.40}."
        )
    if columns is not None and not (
        isinstance(columns, Mapping)
        and all(isinstance(text, str) for text in (*columns, *columns.values()))
    ):
        raise BadInputError(
            '`columns` must be a dictionary of strings, such as {"away_score": "R1"}, '
            f"not {columns!r:.40}."
        )


def _read_frame(frame: Any) -> bytes:
    """Return the pandas DataFrame `frame` as CSV. A named index counts as columns."""
    if not hasattr(frame, "columns") or not hasattr(frame, "to_csv"):
        raise BadInputError(f"`games` must be a pandas DataFrame, not {type(frame).__name__}.")
    has_index_columns = any(name and name not in frame for name in frame.index.names)
    text: str = frame.to_csv(index=has_index_columns)
    return text.encode()


def _load_season(seasons: SeasonCache | FileSeasons, date: dt.date | None) -> _LoadedSeason:
    date = date or _choose_default_date(seasons)
    return seasons.get_season(date.year), date, seasons.get_prior_seasons(date.year)


def _choose_default_date(seasons: SeasonCache | FileSeasons) -> dt.date:
    """Return the commands' default date or, if all seasons are in the future, the last result's."""
    today, years = get_league_date(seasons, read_system_clock()), seasons.list_years()
    if not years:
        raise NotFoundError(NO_GAMES_MESSAGE)
    season = seasons.get_season(
        max((year for year in years if year <= today.year), default=years[-1])
    )
    return season.get_current_date(today)


def _list_stored_transactions(
    database_url: str, rules_provider: RulesProvider, since: dt.date, date: dt.date
) -> list[Transaction]:
    with Database(database_url, rules_provider=rules_provider) as database:
        return list_transactions(database, since, date)
