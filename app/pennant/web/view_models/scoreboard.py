"""The view model of today's live scoreboard, on the front page and team pages."""

import re
from dataclasses import dataclass
from typing import Self

from pennant.league.games import PENDING_STATUSES, Status
from pennant.league.rules import Rules
from pennant.presentation.formatting import format_doubleheader_label
from pennant.presentation.live_status import format_live_status
from pennant.reports.forecast import Forecast
from pennant.reports.live import Live, ScoreboardGame
from pennant.services.season_cache import has_remote_source
from pennant.text import join_with_and
from pennant.web.page_state import PageState
from pennant.web.view_models.game_impact import find_affected_teams

_BASE_NAMES = ("first", "second", "third")
# A team's page shows another team's game if it changed the team's probability this much.
_MIN_DISPLAYED_CHANGE = 0.002


@dataclass(frozen=True)
class ScoreboardView:
    """The live report, combined with the latest forecast for display."""

    live: Live
    forecast: Forecast
    rules: Rules

    @classmethod
    def from_forecast(cls, page_state: PageState, forecast: Forecast) -> Self | None:
        """Build today's scoreboard, or None if a date was requested or there is no game or feed."""
        services = page_state.services
        has_feed = services.settings.has_feed and has_remote_source(
            services.database.rules_provider, services.clock()
        )
        if page_state.day or not (has_feed or services.is_demo):
            return None
        live = services.live.build_report(forecast.model)
        return cls(live, forecast, page_state.get_report_rules(forecast)) if live.games else None

    @property
    def has_started(self) -> bool:
        """Whether any of today's games is in progress, suspended or final."""
        return any(
            game.status in (Status.LIVE, Status.SUSPENDED, Status.FINAL) for game in self.live.games
        )

    @property
    def is_over(self) -> bool:
        """Whether none of today's games remains to be played."""
        return not any(game.status in PENDING_STATUSES for game in self.live.games)

    @property
    def has_next_games(self) -> bool:
        """Whether the forecast's next games are today's, and so need no separate list."""
        return any(game.date == self.live.date for game in self.forecast.games)

    def format_game_status(self, game: ScoreboardGame) -> str:
        """Return the status, such as "Top 8th" or "Final/11", and the number in a doubleheader."""
        is_postponed = game.status is Status.POSTPONED
        game_label = "" if is_postponed else format_doubleheader_label(game, self.live.games)
        return ", ".join(filter(None, [format_live_status(game), game_label]))

    def format_short_status(self, game: ScoreboardGame) -> str:
        """Return the first clause of `format_game_status`, shortened: "Bot 8th" or "7:10 p.m."."""
        status_text = re.split(r", | \(| to | ET", self.format_game_status(game))[0]
        return status_text.replace("Bottom", "Bot").replace("Middle", "Mid")

    def format_runners(self, game: ScoreboardGame) -> str:
        """Return "Runners on first and third", or "Bases empty"."""
        occupied_bases = [
            base
            for base, is_occupied in zip(_BASE_NAMES, game.bases or (), strict=False)
            if is_occupied
        ]
        return (
            f"Runner{'s' * (len(occupied_bases) > 1)} on {join_with_and(occupied_bases)}"
            if occupied_bases
            else "Bases empty"
        )

    def format_starters(self, game: ScoreboardGame) -> str:
        """Return "Skubal v. Cole." if the forecast has both starting pitchers, or else ""."""
        game_forecast = next(
            (candidate for candidate in self.forecast.games if candidate.id == game.id), None
        )
        if game_forecast and game_forecast.away_starter and game_forecast.home_starter:
            return f"{game_forecast.away_starter} v. {game_forecast.home_starter}."
        return ""

    def find_affected_teams(self, game: ScoreboardGame) -> dict[str, float]:
        """Return the largest changes in probability that `game` caused for other teams, by code."""
        return find_affected_teams(game, game.changes)

    def list_relevant_games(self, team_code: str) -> list[ScoreboardGame]:
        """Return the games of `team_code`, then the other games that have changed its odds."""
        own_games = [game for game in self.live.games if team_code in (game.home, game.away)]
        influential_games = (
            game
            for game in self.live.games
            if abs(game.changes.get(team_code, 0)) >= _MIN_DISPLAYED_CHANGE
        )
        return [*own_games, *(game for game in influential_games if game not in own_games)]
