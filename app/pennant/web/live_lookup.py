"""Finds the live odds for a request, and records whether a poll can change its response."""

import datetime as dt
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request, Response

from pennant.services.queries.live import LiveDay
from pennant.web.dependencies import ServicesDep, SiteServices
from pennant.web.middleware.response_cache import mark_live_response
lazy from pennant.forecasting.game_impact.live_odds import LiveOdds


@dataclass(frozen=True)
class LiveLookup:
    """One request's access to `LiveService`.

    A response depends on the scoreboard on any day with games, even before it has live odds,
    because the next poll may have the first pitch.
    """

    request: Request
    services: SiteServices

    def get_day(self, model: str) -> LiveDay:
        """Return the current state of today's games under `model`."""
        return self._record_dependency(self.services.live.get_day(model))

    def find_odds(self, date: dt.date | None, model: str) -> LiveOdds | None:
        """Return the live odds if `date` is None or the latest day, and there are any."""
        live_day = self.services.live.find_day(date, model)
        return self._record_dependency(live_day).live_odds if live_day else None

    def mark_if_live[AnyResponse: Response](self, response: AnyResponse) -> AnyResponse:
        """Return `response`, marked so that polls invalidate it if it depends on today's games."""
        depends_on_scoreboard = getattr(self.request.state, "depends_on_scoreboard", False)
        return mark_live_response(response) if depends_on_scoreboard else response

    def _record_dependency(self, live_day: LiveDay) -> LiveDay:
        if live_day.games:
            self.request.state.depends_on_scoreboard = True
        return live_day


async def _build_live_lookup(request: Request, services: ServicesDep) -> LiveLookup:
    return LiveLookup(request, services)


LiveLookupDep = Annotated[LiveLookup, Depends(_build_live_lookup)]
