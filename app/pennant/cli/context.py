"""The settings and database that a command uses. Import lazily: it is too slow for --help."""

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pennant.clock import read_system_clock
from pennant.services.season_cache import SeasonCache, get_league_date
from pennant.settings import Settings, read_settings
from pennant.sources.rules_file import load_rules_provider
from pennant.store.database import Database


@dataclass(frozen=True)
class CommandContext:
    """The settings, the open database and its season cache."""

    settings: Settings
    database: Database
    seasons: SeasonCache

    @cached_property
    def today(self) -> dt.date:
        """The current baseball day in the league's calendar."""
        return get_league_date(self.seasons, read_system_clock())


def open_database(settings: Settings) -> Database:
    """Open the database that `settings` names, with the rules and models that it names."""
    return Database(
        settings.database_url,
        rules_provider=load_rules_provider(settings.rules),
        models=settings.build_model_registry(),
    )


@contextmanager
def open_context(rules_path: Path | None) -> Iterator[CommandContext]:
    """Read the settings and open the database. `rules_path` is the --rules option, or None."""
    settings = read_settings(rules_path)
    with open_database(settings) as database:
        yield CommandContext(settings, database, SeasonCache(database))
