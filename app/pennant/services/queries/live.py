"""Serves the latest day with today's games applied: its forecast, standings and live report."""

import datetime as dt
from contextlib import suppress
from dataclasses import dataclass

from pennant.clock import ONE_DAY, Clock, to_baseball_day
from pennant.errors import NoOddsError
from pennant.league.game_state import LiveGame
from pennant.league.scoreboard import SCOREBOARD_STALE_AFTER, Scoreboard, iter_live_games
from pennant.reports.forecast import Forecast, Odds
from pennant.reports.live import Live, LiveTeam, ScoreboardGame
from pennant.reports.standings import Standings
from pennant.services.ingestion.fetch_policy import has_active_games
from pennant.services.queries.documents import DocumentService
from pennant.services.queries.game_impact import GameImpactService
from pennant.services.queries.single_flight import SingleFlightCache
from pennant.services.scoreboard import read_scoreboard
from pennant.services.season_cache import SeasonCache
from pennant.store.database import Database
lazy from pennant.forecasting.game_impact.live_odds import (
    LiveOdds,
    build_scoreboard_games,
    collect_live_probabilities,
    compute_live_odds,
    list_unstored_results,
)

# An alias is evaluated lazily. The dataclass would evaluate the union, and so import numba.
type _OptionalLiveOdds = LiveOdds | None


@dataclass(frozen=True)
class LiveDay:
    """The state of today's games under one model, as of one scoreboard.

    Attributes:
        date: The baseball day.
        scoreboard: That day's scoreboard, or None before its first poll.
        live_games: The day's games, updated from `scoreboard`.
        games: The same games with their win probabilities.
        published_forecast: The latest forecast, which counts only stored results.
        live_odds: None if no game has started or ended since `published_forecast`.
    """

    date: dt.date
    scoreboard: Scoreboard | None
    live_games: list[LiveGame]
    games: list[ScoreboardGame]
    published_forecast: Forecast
    live_odds: _OptionalLiveOdds

    @property
    def forecast(self) -> Forecast:
        """The live forecast, or `published_forecast` if there are no live odds."""
        return self.live_odds.forecast if self.live_odds else self.published_forecast


class LiveService:
    """Computes live odds once per state of the games, rather than once per request."""

    def __init__(
        self,
        database: Database,
        clock: Clock,
        archive: DocumentService,
        seasons: SeasonCache,
        game_impact: GameImpactService,
    ) -> None:
        self._database, self._clock = database, clock
        self._archive, self._seasons, self._game_impact = archive, seasons, game_impact
        # Requests that began before a poll still read the previous state, so two are cached.
        self._day_cache = SingleFlightCache(2 * len(seasons.models))
        self._live_odds_cache = SingleFlightCache(2 * len(seasons.models))
        self._forecaster_cache = SingleFlightCache(2)

    def get_day(self, model: str) -> LiveDay:
        """Return the current state of today's games under `model`."""
        today = to_baseball_day(self._clock())
        return self._day_cache.get_or_compute(
            (self._database.load_change_counters(), today, model),
            lambda: self._build_day(today, model),
        )

    def find_day(self, date: dt.date | None, model: str) -> LiveDay | None:
        """Return `get_day` if `date` is None or the latest day, and scores were ever polled."""
        scoreboard = read_scoreboard(self._database)
        if scoreboard is None or (date and date < scoreboard.date - ONE_DAY):
            return None
        with suppress(NoOddsError):
            day = self.get_day(model)
            return day if date in (None, day.date, day.published_forecast.date) else None
        return None

    def find_live_odds(self, date: dt.date | None, model: str) -> LiveOdds | None:
        """Return the live odds if `date` is None or the latest day, and there are any."""
        day = self.find_day(date, model)
        return day.live_odds if day else None

    def load_standings(self, model: str) -> Standings:
        """Load the latest standings, with the results that `model`'s live forecast counts."""
        day = self.get_day(model)
        if day.live_odds and day.forecast.games_played != day.published_forecast.games_played:
            return day.live_odds.standings
        return self._archive.load_standings(None)

    def load_baseline(self, day: LiveDay) -> Forecast:
        """Load the last forecast that counts none of `day`'s games, to measure changes from."""
        forecast = day.published_forecast
        has_result = any(
            live_game.game.finished == forecast.date == day.date for live_game in day.live_games
        )
        return (has_result and self._archive.load_earlier_forecast(forecast, 1)) or forecast

    def build_report(self, model: str) -> Live:
        """Return the current live report under `model`.

        Each game's odds changes are those of the forecast's headline stage.
        """
        now, day = self._clock(), self.get_day(model)
        forecast, scoreboard, baseline = day.forecast, day.scoreboard, self.load_baseline(day)
        stage = forecast.get_headline_stage(self._archive.load_rules(forecast))
        changes: dict[str, dict[str, float]] = {}
        if stage not in forecast.withheld_stages | baseline.withheld_stages:
            if baseline is not day.published_forecast:
                changes |= self._game_impact.get_odds_changes(
                    baseline, day.published_forecast, stage
                ).group_changes_by_game()
            changes |= day.live_odds.changes if day.live_odds else {}
        games = (live_game.game for live_game in day.live_games)
        return Live(
            season=forecast.season,
            date=day.date,
            as_of=scoreboard.as_of.replace(microsecond=0) if scoreboard else None,
            stale=has_active_games(games, now - SCOREBOARD_STALE_AFTER)
            and (scoreboard is None or scoreboard.is_stale(now)),
            model=model,
            prize=stage,
            ahead_of_forecast=forecast.is_live,
            evidence_sources=forecast.evidence_sources,
            games=[
                game.model_copy(update={"changes": changes.get(game.id, {})}) for game in day.games
            ],
            teams=[
                LiveTeam(
                    team=team.team,
                    odds=team.odds,
                    change=_subtract_odds(team.odds, baseline_team.odds),
                    status=team.status,
                )
                for team, baseline_team in zip(forecast.teams, baseline.teams, strict=True)
            ],
        )

    def _build_day(self, today: dt.date, model: str) -> LiveDay:
        published, scoreboard = (
            self._archive.load_forecast(None, model),
            read_scoreboard(self._database),
        )
        date = scoreboard.date if scoreboard and self._database.is_demo else today
        scoreboard = scoreboard if scoreboard and scoreboard.date == date else None
        live_games = self._list_live_games(published, date, scoreboard)
        if not (live_games and self._archive.can_run_model(model, published.date)):
            return LiveDay(date, scoreboard, [], [], published, None)
        stored_forecaster = self._seasons.get_forecaster(date if scoreboard else published.date)
        results = list_unstored_results(stored_forecaster, live_games)
        forecaster = self._forecaster_cache.get_or_compute(
            (stored_forecaster, results), lambda: stored_forecaster.with_live_results(results)
        )
        games = build_scoreboard_games(forecaster, model, live_games)
        probabilities = collect_live_probabilities(forecaster, games)
        snapshot = forecaster.snapshot
        # A result is stored a few seconds before the forecast that includes it is published.
        has_new_results = len(snapshot.played) + len(snapshot.postseason) > published.games_played
        live_odds = None
        if scoreboard and forecaster.has_odds and (probabilities or has_new_results):
            live_odds = self._live_odds_cache.get_or_compute(
                (forecaster, model, published.simulations, tuple(probabilities.items())),
                lambda: compute_live_odds(stored_forecaster, forecaster, probabilities, published),
            )
        return LiveDay(date, scoreboard, live_games, games, published, live_odds)

    def _list_live_games(
        self, forecast: Forecast, date: dt.date, scoreboard: Scoreboard | None
    ) -> list[LiveGame]:
        """Return the games of `date`, or [] if `forecast` is for another season or other rules."""
        is_current = self._archive.load_rules(forecast) == self._database.rules_provider(date.year)
        return (
            [*iter_live_games(self._seasons.get_season(date.year), date, scoreboard)]
            if is_current and date.year in self._seasons.list_years()
            else []
        )


def _subtract_odds(current: Odds, baseline: Odds) -> Odds:
    changes = {
        stage: None
        if None in (odds, getattr(baseline, stage))
        else round(odds - getattr(baseline, stage), 6)
        for stage, odds in current
    }
    return Odds.model_validate(changes)
