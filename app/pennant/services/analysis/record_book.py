"""Provides record books of collapses and comebacks, either bundled or from the stored games."""

import datetime as dt
from collections.abc import Sequence
from functools import cache

from pennant.errors import NotFoundError
from pennant.league.mlb import get_mlb_rules
from pennant.league.rules import FIRST_SEASON
from pennant.model.ratings.registry import BUILT_IN_MODELS, get_prior_years
from pennant.reports.base import Note
from pennant.reports.bundled_data import read_bundled_json
from pennant.reports.record_book import RecordBook, RecordEntry
from pennant.services.queries.documents import DocumentService
from pennant.services.queries.single_flight import SingleFlightCache
from pennant.services.season_cache import SeasonCache
from pennant.store.database import Database
from pennant.text import format_year_ranges, join_with_and
lazy from pennant.forecasting.record_book import ProgressTracker, search_record_book

_ENTRY_CACHE_SIZE = 256  # Twice the entries of all bundled books.


@cache
def load_bundled_record_book(model: str) -> RecordBook:
    """Load the precomputed record book for `model`. A custom model gets that of `calibrated`."""
    if model not in BUILT_IN_MODELS:
        text = f"The {model} model has no record book here, so this is the calibrated model's."
        book = load_bundled_record_book("calibrated")
        return book.model_copy(update={"notes": [Note(kind="other_model", text=text), *book.notes]})
    return RecordBook.model_validate_json(read_bundled_json(f"records-{model}"))


class RecordBookService:
    """Serves the bundled record books, with this site's own odds for each day that it has.

    A site's odds can differ from the bundled ones because it has other prior seasons, another
    schedule or another number of simulations. An entry always equals the forecast of its day.
    """

    def __init__(
        self, database: Database, seasons: SeasonCache, documents: DocumentService
    ) -> None:
        self._database, self._seasons, self._documents = database, seasons, documents
        self._entry_cache = SingleFlightCache(_ENTRY_CACHE_SIZE)

    def load_record_book(self, model: str) -> RecordBook:
        """Return the record book of `model`, sorted by this site's odds."""
        book, years = load_bundled_record_book(model), self._seasons.list_years()
        # In date order, so that consecutive entries share cached seasons.
        site_entries = {
            (entry.season, entry.team): self._get_site_entry(entry, book.model)
            for entry in sorted(book.collapses + book.comebacks, key=lambda entry: entry.date)
            if entry.season in years and self._is_real_season(entry.season)
        }
        collapses, comebacks = (
            [site_entries.get((entry.season, entry.team), entry) for entry in entries]
            for entries in (book.collapses, book.comebacks)
        )
        return book.model_copy(
            update={
                "collapses": sorted(collapses, key=lambda entry: -entry.odds),
                "comebacks": sorted(comebacks, key=lambda entry: entry.odds),
                "notes": book.notes + _build_missing_seasons_notes(collapses + comebacks),
            }
        )

    def find_record_dates(self, year: int, model: str) -> dict[str, dt.date]:
        """Return the date of each entry of `year` in the record book of `model`, by team code."""
        if model not in BUILT_IN_MODELS:
            return {}
        book = load_bundled_record_book(model)
        entries = book.collapses + book.comebacks
        dates = {entry.team: entry.date for entry in entries if entry.season == year}
        return dates if dates and self._is_real_season(year) else {}

    def _is_real_season(self, year: int) -> bool:
        """Return whether this site's `year` is not synthetic, and follows MLB's built-in rules."""
        rules = self._seasons.rules_provider(year)
        return not self._database.is_demo and rules == get_mlb_rules(year)

    def _get_site_entry(self, entry: RecordEntry, model: str) -> RecordEntry:
        versions = self._seasons.load_input_versions(entry.season)
        publication = self._documents.find_latest_publication(entry.date)
        return self._entry_cache.get_or_compute(
            (model, entry.date, entry.team, versions, publication),
            lambda: self._build_site_entry(entry, model),
        )

    def _build_site_entry(self, entry: RecordEntry, model: str) -> RecordEntry:
        """Return `entry` with the odds of its day, or unchanged if this site lacks that day."""
        try:
            forecast = self._documents.load_forecast(entry.date, model)
        except NotFoundError:
            return entry
        team = next(team for team in forecast.teams if team.team == entry.team)
        if team.odds.playoffs is None or (team.wins, team.losses) != (entry.wins, entry.losses):
            return entry
        prior_years = (
            get_prior_years(entry.season) if BUILT_IN_MODELS[model].uses_prior_seasons else ()
        )
        missing_years = set(prior_years) - set(self._seasons.list_years())
        return entry.model_copy(
            update={
                "odds": team.odds.playoffs,
                "bundled_odds": entry.odds,
                "missing_seasons": sorted(year for year in missing_years if year >= FIRST_SEASON),
            }
        )


def _build_missing_seasons_notes(entries: Sequence[RecordEntry]) -> list[Note]:
    """Return a note on the `missing_seasons` of `entries`, or no note if there are none."""
    affected_years = {entry.season for entry in entries if entry.missing_seasons}
    if not affected_years:
        return []
    missing_years = {year for entry in entries for year in entry.missing_seasons}
    missing_text, affected_text = (
        join_with_and(format_year_ranges(years, "–").split(","))
        for years in (missing_years, affected_years)
    )
    text = (
        f"This site has not stored {missing_text}, so the teams of {affected_text} start the year "
        "rated on less history. That changes their odds, and can change their rank."
    )
    return [Note(kind="missing_prior_seasons", text=text)]


def build_record_book(
    seasons: SeasonCache,
    years: Sequence[int],
    model: str,
    simulations: int,
    track_progress: ProgressTracker,
) -> RecordBook:
    """Return `search_record_book` for the stored seasons of `years`.

    Raises:
        NotFoundError: Some of `years` are not stored. It is raised before the search begins.
    """
    seasons.require_years(years)
    return search_record_book(seasons, years, model, simulations, track_progress)
