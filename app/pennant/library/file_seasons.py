"""The seasons in a set of game files, for the library's use without a database."""

import logging
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from pennant.clock import read_system_clock
from pennant.errors import NotFoundError
from pennant.forecasting.postseason.series_rounds import infer_rounds_from_bracket
from pennant.league.rules import RulesProvider
from pennant.league.season import Season
from pennant.model.ratings.registry import ModelRegistry, get_prior_years
from pennant.reconciliation.import_validation import derive_season_with_files
from pennant.reconciliation.round_inference import infer_game_rounds, split_files_by_season
from pennant.reconciliation.year_boundary import validate_year_boundaries
from pennant.sources.files.import_report import format_import_report
from pennant.sources.files.reader import GameFileLoader
from pennant.text import format_year_ranges

_logger = logging.getLogger(__name__)


class FileSeasons:
    """Reads `paths` with `loader`, and builds each season on first use.

    Attributes:
        rules_provider: Returns the rules of each season.
        models: The models that may run on these seasons.

    Raises:
        PennantError: A file is invalid, or the files hold no games.
    """

    def __init__(
        self,
        loader: GameFileLoader,
        paths: Iterable[Path],
        rules_provider: RulesProvider,
        models: ModelRegistry,
    ) -> None:
        self._loader, self.rules_provider, self.models = loader, rules_provider, models
        for path in paths:
            loader.add_path(path)
        for reason in loader.skip_reasons:
            _logger.warning("Skipped %s", reason)
        self._parts_by_year = split_files_by_season(loader.files)
        if not self._parts_by_year:
            raise NotFoundError("The files hold no games.")
        validate_year_boundaries(self._parts_by_year, rules_provider)
        self._build_season_cached = cache(self._build_season)

    def list_years(self) -> list[int]:
        """Return the years that have games, in ascending order."""
        return sorted(self._parts_by_year)

    def require_years(self, years: Sequence[int]) -> None:
        """Raise `NotFoundError` unless each of `years` has games."""
        if missing_years := set(years) - self._parts_by_year.keys():
            raise NotFoundError(
                f"The files hold games of {format_year_ranges(self._parts_by_year)}, but none of "
                f"{format_year_ranges(missing_years)}."
            )

    def get_season(self, year: int) -> Season:
        """Return the season of `year`, or raise `NotFoundError`."""
        self.require_years([year])
        return self._build_season_cached(year)

    def get_prior_seasons(self, year: int) -> tuple[Season, ...]:
        """Return the seasons that the prior for `year` uses, oldest first."""
        years = self._parts_by_year
        return tuple(self.get_season(prior) for prior in get_prior_years(year) if prior in years)

    def log_import_report(self) -> None:
        """Log what each file held. Building a season adds to that report."""
        for line in format_import_report(self._loader.files):
            _logger.info("%s", line)

    def _build_season(self, year: int) -> Season:
        rules, parts = self.rules_provider(year), self._parts_by_year[year]
        return derive_season_with_files(
            rules,
            [],
            infer_game_rounds(
                parts, Season(rules, []), [], read_system_clock(), infer_rounds_from_bracket
            ),
        )
