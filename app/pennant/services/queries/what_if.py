"""Computes what-if forecasts for the stored seasons."""

import datetime as dt
from weakref import WeakKeyDictionary

from pennant.forecasting.what_if.assumptions import EMPTY_WHAT_IF, WHAT_IF_SIMULATIONS, WhatIf
from pennant.reports.forecast import Forecast
from pennant.services.queries.live import LiveService
from pennant.services.season_cache import SeasonCache
lazy from pennant.forecasting.forecaster import Forecaster


class WhatIfService:
    """Runs each what-if on one thread, and caches each baseline as long as its forecaster."""

    def __init__(self, seasons: SeasonCache, live: LiveService | None = None) -> None:
        self._seasons, self._live = seasons, live
        self._baselines: WeakKeyDictionary[Forecaster, dict[str, Forecast]] = WeakKeyDictionary()

    def compute_forecast(self, date: dt.date, model: str, scenario: WhatIf) -> Forecast:
        """Return the forecast for `date` conditional on `scenario`, seeded from `date`.

        It counts the games in progress, if `date` has any.
        """
        live_odds = self._live and self._live.find_live_odds(date, model)
        forecaster = live_odds.forecaster if live_odds else self._seasons.get_forecaster(date)
        if scenario:
            return _simulate_scenario(forecaster, model, scenario)
        baselines = self._baselines.setdefault(forecaster, {})
        if model not in baselines:
            baselines[model] = _simulate_scenario(forecaster, model)
        return baselines[model]

    def get_baseline(self, date: dt.date, model: str) -> Forecast:
        """Return the unconditional forecast that a what-if for `date` is compared with.

        Both use the same random draws, so their difference is not just sampling error.
        """
        return self.compute_forecast(date, model, EMPTY_WHAT_IF)


def _simulate_scenario(
    forecaster: Forecaster, model: str, scenario: WhatIf = EMPTY_WHAT_IF
) -> Forecast:
    return forecaster.build_forecast(model, WHAT_IF_SIMULATIONS, what_if=scenario, thread_count=1)
