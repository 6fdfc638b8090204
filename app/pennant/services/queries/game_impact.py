"""Computes the effect of one day's games and the next day's on the odds, cached across requests."""

import datetime as dt
from collections.abc import Callable, Hashable

from pennant.errors import BadInputError
from pennant.forecasting.rating_models import does_use_evidence
from pennant.league.stages import Stage
from pennant.presentation.scenarios import add_scenario_sentences
from pennant.reports.forecast import Forecast
from pennant.reports.odds_changes import Moves
from pennant.reports.rooting_guide import RootingGuide
from pennant.reports.scenarios import Scenarios
from pennant.services.queries.single_flight import SingleFlightCache
from pennant.services.season_cache import SeasonCache
lazy from pennant.forecasting.clinching.scenarios import (
    ScenarioConditions,
    build_scenarios,
    find_scenario_conditions,
)
lazy from pennant.forecasting.game_impact.live_odds import LiveOdds
lazy from pennant.forecasting.game_impact.odds_changes import attribute_odds_changes
lazy from pennant.forecasting.game_impact.rooting_guide import build_rooting_guide
lazy from pennant.services.queries.offseason import list_transactions
lazy from pennant.store.database import Database

# A row takes about 1 kB, and one date's documents have about 2,000 rows.
_MAX_CACHED_ROWS = 12_000


class GameImpactService:
    """Computes a date's scenarios, rooting guide and odds changes.

    Each document is cached until the games of its season or prior seasons change.
    """

    def __init__(self, database: Database, seasons: SeasonCache) -> None:
        self._database, self._seasons = database, seasons
        self._cache = SingleFlightCache(_MAX_CACHED_ROWS, _estimate_row_count)
        # Separate, so that a new document at every poll does not evict those of other dates.
        self._live_cache = SingleFlightCache(2 * len(seasons.models))

    def get_scenarios(
        self, date: dt.date, model: str, live_odds: LiveOdds | None = None
    ) -> Scenarios:
        """Return the clinch and elimination scenarios as of `date`.

        With `live_odds`, their chances are live. Their conditions use only stored results.
        """
        forecaster = self._seasons.get_forecaster(date)

        def compute_scenarios() -> Scenarios:
            conditions = self._get_or_compute(
                date, ScenarioConditions, lambda: find_scenario_conditions(forecaster)
            )
            report = build_scenarios(
                live_odds.forecaster if live_odds else forecaster, model, conditions
            )
            return add_scenario_sentences(report, forecaster.rules, forecaster.proofs)

        if live_odds:
            return self._live_cache.get_or_compute((Scenarios, live_odds), compute_scenarios)
        return self._get_or_compute(date, (Scenarios, model), compute_scenarios)

    def get_rooting_guide(
        self, forecast: Forecast, live_odds: LiveOdds | None = None
    ) -> RootingGuide:
        """Return the rooting guide for the games that follow `forecast`.

        With `live_odds`, whose forecast `forecast` must be, it counts the games in progress.
        """
        date = forecast.date
        if live_odds:
            return self._live_cache.get_or_compute(
                (RootingGuide, live_odds),
                lambda: build_rooting_guide(live_odds.forecaster, forecast),
            )
        key = RootingGuide, _build_forecast_key(forecast)
        return self._get_or_compute(
            date, key, lambda: build_rooting_guide(self._seasons.get_forecaster(date), forecast)
        )

    def get_odds_changes(self, before: Forecast, after: Forecast, stage: Stage) -> Moves:
        """Explain the change in the odds of `stage` between two forecasts of a season and model."""

        def compute_changes() -> Moves:
            earlier_forecaster, later_forecaster = (
                self._seasons.get_forecaster(before.date),
                self._seasons.get_forecaster(after.date),
            )
            transactions = (
                list_transactions(self._database, before.date, after.date)
                if does_use_evidence(after.model)
                else []
            )
            return attribute_odds_changes(
                earlier_forecaster, later_forecaster, before, after, stage, transactions
            )

        key = Moves, stage, _build_forecast_key(before), _build_forecast_key(after)
        return self._get_or_compute(after.date, key, compute_changes)

    def _get_or_compute[Document](
        self, date: dt.date, key: Hashable, compute: Callable[[], Document]
    ) -> Document:
        versions = self._seasons.load_input_versions(date.year)
        return self._cache.get_or_compute((date, versions, key), compute)


def resolve_comparison_date(date: dt.date, since: dt.date | None) -> dt.date:
    """Return the date from which odds changes are measured: `since`, or the day before `date`.

    Raises:
        BadInputError: `since` is after `date`, or in another year.
    """
    since = since or max(date - dt.timedelta(days=1), dt.date(date.year, 1, 1))
    if since > date or since.year != date.year:
        raise BadInputError(
            f"`since` is {since}; it must be a day of {date.year}, and no later than {date}."
        )
    return since


def _build_forecast_key(forecast: Forecast) -> Hashable:
    return (
        forecast.date,
        forecast.model,
        forecast.revision,
        forecast.simulations,
        forecast.inputs_digest,
    )


def _estimate_row_count(document: object) -> int:
    """Return the approximate number of rows in `document`, used as its size in the cache."""
    if isinstance(document, Moves):
        return len(document.games) + sum(len(team.parts) for team in document.teams)
    return len(document.advice) + 100 if isinstance(document, RootingGuide) else 100
