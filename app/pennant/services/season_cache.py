"""Cached access to the stored seasons and their forecasters, and the league's current date.

Also determines whether the league's games can come from a feed.
"""

import datetime as dt
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Protocol

from pennant.clock import to_baseball_day
from pennant.errors import NotFoundError
from pennant.league.rules import RulesProvider
from pennant.league.season import Season
from pennant.model.ratings.registry import ModelRegistry, get_prior_years
from pennant.sources.rules_file import get_custom_rules
from pennant.text import format_year_ranges
lazy from pennant.forecasting.forecaster import Forecaster
lazy from pennant.services.publishing.inputs import PublicationInputs
lazy from pennant.store.database import Database
lazy from pennant.store.seasons import load_season, load_season_versions

NO_GAMES_MESSAGE = (
    "No games are stored yet. Get them with `pennant update`, `pennant download` or "
    "`pennant import`."
)

_SEASON_CACHE_SIZE = 8  # A season takes about 5 MB.
# A forecaster references its season and prior seasons, so few years are cached.
_FORECASTER_CACHE_YEARS, _FORECASTERS_PER_YEAR = 2, 5


class DatedSeasons(Protocol):
    """The seasons of a database or of a set of files, as `get_league_date` reads them."""

    rules_provider: RulesProvider

    def list_years(self) -> list[int]: ...

    def get_season(self, year: int) -> Season: ...


class SeasonCache:
    """Loads stored seasons, and caches recently used ones until any process changes their games."""

    def __init__(self, database: Database) -> None:
        self._database, self.rules_provider = database, database.rules_provider
        self.models = database.models
        self._load_season_cached = lru_cache(_SEASON_CACHE_SIZE)(self._load_season)
        self._get_forecaster_factory = lru_cache(_FORECASTER_CACHE_YEARS)(_build_forecaster_factory)

    def list_years(self) -> list[int]:
        """Return the years of the stored seasons, in ascending order."""
        return list(self.load_versions())

    def get_season(self, year: int) -> Season:
        """Return the season of `year`, or raise `NotFoundError` if it is not stored."""
        return self._load_season_cached(year, *self.require_years([year]))

    def require_years(self, years: Sequence[int]) -> tuple[int, ...]:
        """Return the version of each season of `years`.

        Raises:
            NotFoundError: Some of `years` are not stored. The message lists them all.
        """
        versions = self.load_versions()
        if missing_years := format_year_ranges(year for year in years if year not in versions):
            raise NotFoundError(
                f"No games of {missing_years} are stored. Get them with "
                f"`pennant download {missing_years}`, `pennant update` or `pennant import`."
            )
        return tuple(versions[year] for year in years)

    def get_prior_seasons(self, year: int) -> tuple[Season, ...]:
        """Return the stored seasons that the prior for `year` uses, oldest first."""
        versions = self.load_versions()
        return tuple(
            self._load_season_cached(prior_year, versions[prior_year])
            for prior_year in get_prior_years(year)
            if prior_year in versions
        )

    def get_forecaster(self, date: dt.date) -> Forecaster:
        """Return the forecaster for `date`. The most recently used ones are cached."""
        return self._get_forecaster_factory(
            self.get_season(date.year), self.get_prior_seasons(date.year), self.models
        )(date)

    def build_publication_inputs(
        self, date: dt.date, default_model: str | None = None
    ) -> PublicationInputs:
        """Return new, uncached publication inputs for `date` and the site's `default_model`."""
        season, prior_seasons = self.get_season(date.year), self.get_prior_seasons(date.year)
        return PublicationInputs(season, date, prior_seasons, self.models, default_model)

    def get_default_date(self, today: dt.date) -> dt.date:
        """Return the date to show by default: `today`, or the last date of a finished season."""
        return self.get_current_season(today).get_current_date(today)

    def get_current_season(self, today: dt.date) -> Season:
        """Return the newest stored season up to the year of `today`, or raise `NotFoundError`."""
        years = [year for year in self.list_years() if year <= today.year]
        if not years:
            raise NotFoundError(NO_GAMES_MESSAGE)
        return self.get_season(years[-1])

    def load_versions(self) -> dict[int, int]:
        """Return each stored year's version, a number that changes whenever its games change."""
        with self._database.read() as connection:
            return load_season_versions(connection)

    def load_input_versions(self, year: int) -> tuple[int | None, ...]:
        """Return a cache key: the versions of `year` and its prior seasons, None if missing."""
        return tuple(map(self.load_versions().get, (*get_prior_years(year), year)))

    def _load_season(self, year: int, _version: int) -> Season:
        with self._database.read() as connection:
            return load_season(connection, self.rules_provider(year))


def _build_forecaster_factory(
    season: Season, prior_seasons: tuple[Season, ...], models: ModelRegistry
) -> Callable[[dt.date], Forecaster]:
    return lru_cache(_FORECASTERS_PER_YEAR)(
        partial(Forecaster, season, prior_seasons=prior_seasons, models=models)
    )


def get_league_date(seasons: DatedSeasons, now: dt.datetime) -> dt.date:
    """Return the league's current date: normally the baseball day of `now`.

    If the rules set `calendar.follows_results`, it is the date of the newest result or, for a
    season with no results, the day before it opens.
    """
    rules_provider = seasons.rules_provider
    custom_rules = get_custom_rules(rules_provider)
    if custom_rules is None or not custom_rules.calendar.follows_results:
        return to_baseball_day(now)
    years = [year for year in seasons.list_years() if rules_provider(year).calendar.follows_results]
    if not years:
        return dt.date(custom_rules.year, 1, 1)
    season = seasons.get_season(years[-1])
    return season.last_result_date or season.preseason_date


def has_remote_source(rules_provider: RulesProvider, now: dt.datetime) -> bool:
    """Return whether the league's games can be fetched. If not, they must all be imported."""
    custom_rules = get_custom_rules(rules_provider)
    follows_results = custom_rules is not None and custom_rules.calendar.follows_results
    return not follows_results and rules_provider(to_baseball_day(now).year).has_feed
