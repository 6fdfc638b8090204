"""View models for the latest results and the next games, on the front page and team pages."""

import datetime as dt
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from pennant.errors import ModelError, NotFoundError
from pennant.forecasting.rating_models import does_use_evidence
from pennant.league.games import Status
from pennant.league.stages import ClinchStatus, Stage
from pennant.presentation.odds_changes import OddsChangeExplanation
from pennant.presentation.rooting_guide import RootingGuideRow, list_rooting_rows
from pennant.presentation.scenarios import ScenarioLine, build_scenario_lines
from pennant.reports.events import Event
from pennant.reports.forecast import Forecast
from pennant.reports.odds_changes import Moves
from pennant.reports.rooting_guide import RootingGuide
from pennant.reports.scenarios import Scenarios
from pennant.reports.schedule import ListedGame, SeasonGame
from pennant.services.queries.freshness import Freshness
from pennant.web.dependencies import SiteServices

ChangeSpan = Literal["day", "week"]

MAX_AFFECTED_TEAMS = 2
# A team not playing in a game is listed with it if the game changed its probability this much.
MIN_AFFECTED_TEAM_CHANGE = 0.005


class GameResultRow(NamedTuple):
    """A finished game, with the changes in probability that are attributed to it.

    Attributes:
        game: The finished game.
        participant_changes: The change for each of the game's two teams, by team code.
        other_changes: The change for the other teams that it affected most, by team code.
    """

    game: SeasonGame
    participant_changes: dict[str, float]
    other_changes: dict[str, float]


class GameNightView:
    """The scores, odds changes, scenarios and rooting guides that accompany one forecast.

    Each part is loaded on first use.

    Args:
        services: The site's services.
        forecast: The forecast that the page shows.
        is_latest: Whether `forecast` was requested as the latest, rather than by date.
    """

    def __init__(self, services: SiteServices, forecast: Forecast, is_latest: bool) -> None:
        self._services, self._forecast, self._is_latest = services, forecast, is_latest
        self._rules = services.documents.load_rules(forecast)
        self.stage: Stage = forecast.get_headline_stage(self._rules)
        self._live_day = services.live.get_day(forecast.model) if forecast.is_live else None
        self._live_odds = self._live_day.live_odds if self._live_day else None

    @cached_property
    def is_current(self) -> bool:
        """Whether the forecast agrees with the stored games, so that a page may show both."""
        return self._services.documents.check_freshness(self._forecast) is Freshness.CURRENT

    @cached_property
    def day_before(self) -> Forecast | None:
        """The forecast from which the one-day change is measured, or None if there is none.

        A live forecast's one-day change is that of today's games.
        """
        if self._live_day:
            return self._services.live.load_baseline(self._live_day)
        return self._load_earlier_forecast(1 + self._lag_day_count)

    @cached_property
    def week_before(self) -> Forecast | None:
        """The forecast from which the seven-day change is measured, or None if there is none."""
        return self._load_earlier_forecast(7 + self._lag_day_count)

    @property
    def earlier_forecasts(self) -> tuple[Forecast | None, Forecast | None]:
        """`day_before` and `week_before`."""
        return self.day_before, self.week_before

    @cached_property
    def _lag_day_count(self) -> int:
        """1 on the latest day until a game ends, so that changes include yesterday's games."""
        if not self._forecast.games_played:
            return 0
        day_before = self._is_latest and not self._live_day and self._load_earlier_forecast(1)
        return int(bool(day_before and day_before.games_played == self._forecast.games_played))

    @cached_property
    def events(self) -> list[Event]:
        """The events since `day_before`, most important first."""
        return self._services.events.list_day_events(self._forecast, self.day_before)

    @cached_property
    def day_changes(self) -> Moves | None:
        """The odds changes over the last day, by cause, or None if there are none."""
        return self._compute_changes(self.day_before)

    @cached_property
    def week_changes(self) -> Moves | None:
        """The odds changes over the last week, by cause, or None if there are none."""
        return self._compute_changes(self.week_before)

    @cached_property
    def scenarios(self) -> Scenarios | None:
        """The clinch and elimination scenarios of the next games, or None if unavailable."""
        forecast, impact_service = self._forecast, self._services.game_impacts
        return self._try_compute(
            impact_service.get_scenarios, forecast.date, forecast.model, self._live_odds
        )

    @cached_property
    def rooting_guide(self) -> RootingGuide | None:
        """The rooting guide for the next games, or None if there are none or it is unavailable."""
        if not self._forecast.games:
            return None
        return self._try_compute(
            self._services.game_impacts.get_rooting_guide, self._forecast, self._live_odds
        )

    def get_previous_night(self, today: dt.date) -> GameNightView:
        """Return the view that has yesterday's scores: this one, until `today` has a result."""
        if self._live_day:
            view = GameNightView(self._services, self._live_day.published_forecast, is_latest=True)
            return view.get_previous_night(today)
        day_before = self.day_before
        if day_before and (today - day_before.date).days == 1:
            return GameNightView(self._services, day_before, is_latest=False)
        return self

    def warm_cache(self) -> None:
        """Compute every part in advance, so that no request has to wait for one."""
        _ = self.scenarios, self.rooting_guide, self.day_changes, self.week_changes

    def list_scenario_lines(self, team_code: str | None = None) -> list[ScenarioLine]:
        """Return the scenario sentences for `team_code`, or for every team if it is None."""
        eliminated_codes = {
            team.team
            for team in self._forecast.teams
            if team.status.playoffs is ClinchStatus.ELIMINATED
        }
        lines = (
            build_scenario_lines(self.scenarios, self._rules, eliminated_codes)
            if self.scenarios
            else []
        )
        return [line for line in lines if team_code in (None, line.scenario.team)]

    def list_rooting_rows(self, team_code: str) -> list[RootingGuideRow]:
        """Return `team_code`'s rooting guide: its own games, then the rest by descending swing."""
        return list_rooting_rows(self.rooting_guide, team_code) if self.rooting_guide else []

    def is_idle(self, team_code: str) -> bool:
        """Return whether `team_code` has no game on the day of the next games, ended or not."""
        forecaster = (
            self._live_odds.forecaster
            if self._live_odds
            else self._services.seasons.get_forecaster(self._forecast.date)
        )
        snapshot = forecaster.snapshot
        dates = {game.date for game in snapshot.next_games}
        return not any(
            team_code in game.pair
            and game.last_day in dates
            and game.status is not Status.POSTPONED
            for game in (*snapshot.played, *snapshot.postseason, *snapshot.remaining)
        )

    def explain_changes(self, team_code: str) -> dict[str, OddsChangeExplanation]:
        """Return the result of `explain_change` for each span that has one, keyed by span."""
        return {
            span: explanation
            for span in get_args(ChangeSpan)
            if (explanation := self.explain_change(team_code, span))
        }

    def explain_change(self, team_code: str, span: ChangeSpan) -> OddsChangeExplanation | None:
        """Explain the change in `team_code`'s odds over `span`, or return None if negligible."""
        odds_changes = self.day_changes if span == "day" else self.week_changes
        explanation = odds_changes and OddsChangeExplanation(odds_changes, team_code, self._rules)
        return explanation if explanation and explanation.is_notable else None

    def list_results(self) -> list[GameResultRow]:
        """Return the day's finished games, by descending total effect on the odds."""
        if not self.day_changes:
            return []
        changes_by_game = self.day_changes.group_changes_by_game()
        rows = [
            _build_result_row(game, changes_by_game.get(game.id, {}))
            for game in self.day_changes.games
        ]
        return sorted(
            rows, key=lambda row: -sum(map(abs, changes_by_game.get(row.game.id, {}).values()))
        )

    def _compute_changes(self, earlier_forecast: Forecast | None) -> Moves | None:
        """Return the odds changes since `earlier_forecast`, or None if nothing has happened since.

        Without a new result or new evidence, any change is only simulation noise.
        """
        forecast = self._live_day.published_forecast if self._live_day else self._forecast
        if earlier_forecast is None or not (
            earlier_forecast.games_played != forecast.games_played
            or self._has_evidence_after(earlier_forecast.date)
        ):
            return None
        changes = self._try_compute(
            self._services.game_impacts.get_odds_changes, earlier_forecast, forecast, self.stage
        )
        return changes.with_live_forecast(self._forecast) if changes and self._live_day else changes

    def _has_evidence_after(self, date: dt.date) -> bool:
        """Return whether the forecast uses any evidence that is dated after `date`."""
        forecast, seasons = self._forecast, self._services.seasons
        if not does_use_evidence(forecast.model) or forecast.season not in seasons.list_years():
            return False
        evidence = seasons.get_season(forecast.season).list_evidence(forecast.date)
        return any(item.date > date for item in evidence)

    def _try_compute[Document](
        self, compute_document: Callable[..., Document], *args: object
    ) -> Document | None:
        """Return `compute_document(*args)`, or None if it could contradict the forecast.

        That is so if the rules or the results have changed. The page then omits that part.
        """
        with suppress(NotFoundError, ModelError):
            if self.is_current and self._rules == self._services.get_rules(self._forecast.season):
                return compute_document(*args)
        return None

    def _load_earlier_forecast(self, day_count: int) -> Forecast | None:
        """Load the forecast of `day_count` days earlier, or return None if none is comparable."""
        forecast = self._forecast
        date = forecast.date - dt.timedelta(day_count)
        is_comparable = date.year == forecast.season and (
            forecast.games_played or self._has_evidence_after(date)
        )
        return (
            self._services.documents.load_earlier_forecast(forecast, day_count)
            if is_comparable
            else None
        )


def find_affected_teams(game: ListedGame, changes: dict[str, float]) -> dict[str, float]:
    """Return the largest of `changes`, by team code, among the teams not playing in `game`."""
    other_codes = [team_code for team_code in changes if team_code not in (game.away, game.home)]
    top_codes = sorted(other_codes, key=lambda team_code: -abs(changes[team_code]))[
        :MAX_AFFECTED_TEAMS
    ]
    return {
        team_code: changes[team_code]
        for team_code in top_codes
        if abs(changes[team_code]) >= MIN_AFFECTED_TEAM_CHANGE
    }


def _build_result_row(game: SeasonGame, changes: dict[str, float]) -> GameResultRow:
    participant_changes = {
        team_code: changes[team_code]
        for team_code in (game.away, game.home)
        if team_code in changes
    }
    return GameResultRow(game, participant_changes, find_affected_teams(game, changes))
