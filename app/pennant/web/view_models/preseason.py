"""The view model of the preseason: the days until opening day, and the season before."""

import datetime as dt
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from pennant.errors import NotFoundError
from pennant.presentation.headlines import build_lede, list_clinched_teams
from pennant.reports.forecast import Forecast, Phase, TeamForecast
from pennant.web.page_state import PageState

# The first games are previewed from this many days before them.
MAX_PREVIEW_DAYS = 7


@dataclass(frozen=True)
class PreseasonView:
    """What the front page and team pages show before the season's first result.

    Attributes:
        opening_day: The date of the first games, or None if none is scheduled.
        days_until_opening: The days from the forecast's date to `opening_day`, or 0 without one.
        previous_season: The last forecast of the season before, or None unless its regular season
            is stored in full.
        champions: The teams that won that season's last stage.
        result_text: A sentence on how they won it, or "".
    """

    opening_day: dt.date | None
    days_until_opening: int
    previous_season: Forecast | None
    champions: list[TeamForecast]
    result_text: str

    @classmethod
    def from_forecast(cls, page_state: PageState, forecast: Forecast) -> Self | None:
        """Build the view for `forecast`, or return None once its season has a result."""
        if forecast.phase is not Phase.PRESEASON:
            return None
        opening_day = forecast.games[0].date if forecast.games else None
        day_count = max((opening_day - forecast.date).days, 0) if opening_day else 0
        previous_season = _load_previous_season(page_state, forecast)
        if not previous_season or previous_season.phase is not Phase.COMPLETE:
            return cls(opening_day, day_count, previous_season, [], "")
        rules = page_state.get_report_rules(previous_season)
        champions = list_clinched_teams(previous_season, rules.last_stage)
        result_text = build_lede(previous_season, None, rules, [])
        return cls(opening_day, day_count, previous_season, champions, result_text)

    @property
    def is_offseason(self) -> bool:
        """Whether opening day is too far away for its games to be worth previewing."""
        return self.days_until_opening > MAX_PREVIEW_DAYS

    def find_previous_team(self, team_code: str) -> TeamForecast | None:
        """Return `team_code`'s row in `previous_season`, or None if there is none."""
        teams = self.previous_season.teams if self.previous_season else []
        return next((team for team in teams if team.team == team_code), None)


def _load_previous_season(page_state: PageState, forecast: Forecast) -> Forecast | None:
    documents = page_state.services.documents
    with suppress(NotFoundError):
        last_date = documents.list_dates(forecast.season - 1)[-1]
        last_forecast = documents.load_forecast(last_date, forecast.model)
        is_abandoned = page_state.get_report_rules(last_forecast).calendar.abandoned_on
        if last_forecast.is_postseason or is_abandoned:
            return last_forecast
    return None
