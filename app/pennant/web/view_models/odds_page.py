"""The view model of one day's odds page: its headline, tables, bracket and scoreboard."""

from contextlib import suppress
from enum import StrEnum
from functools import cached_property

from pennant.errors import NotFoundError
from pennant.forecasting.rating_models import has_too_few_games
from pennant.league.games import Round, Status
from pennant.league.stages import Stage
from pennant.presentation.bracket import BracketLayout, build_bracket_layout
from pennant.presentation.headlines import (
    ChampionshipStory,
    StatusStory,
    build_headline,
    build_lede,
    select_lead_story,
)
from pennant.presentation.odds_changes import compute_odds_changes, get_odds_by_team
from pennant.presentation.stages import (
    Badge,
    StageLabels,
    build_badges,
    get_labels_by_stage,
    get_stage_labels,
)
from pennant.presentation.ties import build_tie_playoff_labels, describe_ties
from pennant.reports.base import Note
from pennant.reports.events import EventKind
from pennant.reports.forecast import Forecast, GameForecast, Phase
from pennant.reports.standings import Standings
from pennant.web.charts.sparklines import SparklineSprite
from pennant.web.page_state import PageState
from pennant.web.view_models.front_tables import FrontTableBuilder, shows_games_behind
from pennant.web.view_models.game_impact import GameNightView, GameResultRow
from pennant.web.view_models.odds_table import (
    Grouping,
    OddsColumn,
    OddsTable,
    OddsTableBuilder,
    format_wild_card_title,
    list_wild_card_leagues,
)
from pennant.web.view_models.offseason import OffseasonView
from pennant.web.view_models.preseason import PreseasonView
from pennant.web.view_models.scoreboard import ScoreboardView
from pennant.web.view_models.team_panels import TeamPanel, build_team_panels

# Notes of these kinds qualify the odds only slightly, so they follow the tables.
_FOOTNOTE_KINDS = (
    *("game_log_only", "format_assumed"),
    *("flat_prior", "no_last_season", "box_scores_missing"),
)


class ColumnSet(StrEnum):
    """Which columns the odds tables have."""

    MAIN = "main"
    ALL = "all"


class OddsPageView:
    """The odds page for the day, model and revision of `page_state`.

    Each part is loaded on first use. Only `ColumnSet.ALL` loads another model's forecast or that
    of a week earlier, and nothing loads the season's history or the rooting guide.

    Args:
        page_state: The state of the page request.
        grouping: How the teams are split into tables.
        column_set: Which columns the tables have.
    """

    def __init__(self, page_state: PageState, grouping: Grouping, column_set: ColumnSet) -> None:
        self._page_state, self.grouping = page_state, grouping
        self.has_all_columns = column_set is ColumnSet.ALL
        self.forecast = forecast = page_state.load_forecast()
        self.rules = rules = page_state.get_report_rules(forecast)
        self.game_night = GameNightView(page_state.services, forecast, page_state.day is None)
        self.scoreboard = ScoreboardView.from_forecast(page_state, forecast)
        self.preseason = PreseasonView.from_forecast(page_state, forecast)
        self.offseason = self.preseason and OffseasonView.from_forecast(page_state, forecast)
        story_inputs = forecast, self.game_night.day_before, rules, self.game_night.events
        self._lead_story = select_lead_story(*story_inputs)
        self.headline, self.lede = build_headline(*story_inputs), build_lede(*story_inputs)
        self.badges = build_badges(forecast, rules)
        self.labels_by_stage = get_labels_by_stage(rules)
        self.stage_labels = get_stage_labels(self.game_night.stage, rules)
        self.tie_sentences = describe_ties(forecast.tiebreaks, forecast.tie_playoffs, rules)
        self.tie_playoff_labels = build_tie_playoff_labels(forecast, rules)

    @property
    def celebrated_codes(self) -> list[str]:
        """The codes of the teams whose clinch or title the headline reports."""
        match self._lead_story:
            case ChampionshipStory(champions):
                return [team.team for team in champions]
            case StatusStory(kind, _, teams) if kind is not EventKind.ELIMINATED:
                return [team.code for team in teams]
        return []

    @property
    def is_grouping_requested(self) -> bool:
        """Whether the URL names a grouping, as it does after the user has chosen one."""
        return "group" in self._page_state.request.query_params

    @property
    def warnings(self) -> list[Note]:
        """The notes that a reader must see before the odds."""
        return [note for note in self.forecast.notes if note.kind not in _FOOTNOTE_KINDS]

    @property
    def footnotes(self) -> list[Note]:
        """The other notes."""
        return [note for note in self.forecast.notes if note.kind in _FOOTNOTE_KINDS]

    @property
    def displayed_badges(self) -> list[Badge]:
        """The badges that the race tables show. Folded teams have none."""
        badges = filter(None, self.badges.values())
        return [badge for badge in badges if self.has_all_columns or badge.letter != "e"]

    @cached_property
    def sparklines(self) -> SparklineSprite | None:
        """The sprite of the season's odds, or None before the first result."""
        forecast, page_state = self.forecast, self._page_state
        if forecast.is_live:
            forecast = page_state.services.live.get_day(forecast.model).published_forecast
        if not forecast.games_played:
            return None
        url = page_state.build_image_url(forecast, "/sparklines.svg")
        return SparklineSprite(url, self.rules.team_indexes)

    @cached_property
    def day_changes(self) -> dict[str, float]:
        """The day's change in each team's headline-stage odds. Empty without an earlier day."""
        return self._compute_changes(self.game_night.day_before)

    @property
    def earlier_forecasts(self) -> list[Forecast | None]:
        """The forecasts from which the page's changes are measured."""
        if self.forecast.phase is Phase.COMPLETE:
            return []
        day_before = self.game_night.day_before
        return [day_before, self.game_night.week_before] if self.has_all_columns else [day_before]

    @cached_property
    def picture_tables(self) -> list[OddsTable]:
        """Each league's playoff picture, or [] if the page has none."""
        return self._table_builder.build_picture_tables()

    @property
    def race_table_groups(self) -> list[list[OddsTable]]:
        """The tables of all teams, split into the page's columns."""
        builder = self._table_builder
        if self.forecast.is_postseason:
            return builder.group_by_league(builder.build_final_standings())
        if self.has_all_columns:
            return [self._build_full_table_builder().build_tables(self.grouping)]
        return builder.group_by_league(builder.build_race_tables(self.grouping))

    @cached_property
    def postseason_table(self) -> OddsTable | None:
        """The odds of each round, or None unless a postseason with a known field is under way."""
        forecast = self.forecast
        if forecast.phase is not Phase.POSTSEASON or Stage.PLAYOFFS in forecast.withheld_stages:
            return None
        if self.has_all_columns:
            return self._build_full_table_builder().build_postseason_table(forecast)
        return self._table_builder.build_postseason_table()

    @cached_property
    def bracket(self) -> BracketLayout:
        """The layout of the forecast's bracket."""
        return build_bracket_layout(self.forecast, self.rules)

    @property
    def team_panels(self) -> list[TeamPanel]:
        """Every team's panel, of which the browser shows the chosen one."""
        return build_team_panels(self._page_state, self.forecast, self.game_night, self.scoreboard)

    @property
    def is_offseason(self) -> bool:
        """Whether opening day is too far away for its games to be previewed."""
        return bool(self.preseason and self.preseason.is_offseason)

    @cached_property
    def next_games(self) -> list[GameForecast]:
        """The next games that have not started, highest stakes first. Empty in the offseason."""
        board_games = self.scoreboard.live.games if self.scoreboard else []
        excluded_ids = {game.id for game in board_games if game.status is not Status.SCHEDULED}
        games = [game for game in self.forecast.games if game.id not in excluded_ids]
        return [] if self.is_offseason else sorted(games, key=lambda game: -(game.stakes or 0))

    @property
    def stakes(self) -> dict[str, float]:
        """The stakes of each of the forecast's games, by game ID. Withheld ones are omitted."""
        return {game.id: game.stakes for game in self.forecast.games if game.stakes is not None}

    @property
    def stake_labels(self) -> StageLabels:
        """The labels of the stage that the next games are for. A tiebreaker is for a berth."""
        has_postseason_games = any(game.round is not Round.REGULAR for game in self.forecast.games)
        stage = Stage.CHAMPION if has_postseason_games else Stage.PLAYOFFS
        return get_stage_labels(stage, self.rules)

    @cached_property
    def previous_night(self) -> GameNightView:
        """The view that has the latest finished day's scores."""
        game_night, scoreboard = self.game_night, self.scoreboard
        return game_night.get_previous_night(scoreboard.live.date) if scoreboard else game_night

    @cached_property
    def results(self) -> list[GameResultRow]:
        """The games of `previous_night`, largest effect first. Empty once the season is over."""
        return [] if self.forecast.phase is Phase.COMPLETE else self.previous_night.list_results()

    @property
    def grouping_labels(self) -> dict[Grouping, str]:
        """The label of each grouping that gives a distinct layout."""
        rules = self.rules
        league_option = {Grouping.LEAGUE: "Leagues"} if len(rules.leagues) > 1 else {}
        if len(rules.teams_by_division) > len(rules.leagues):
            return {Grouping.DIVISION: "Divisions", **league_option, Grouping.ALL: "All teams"}
        return {Grouping.DIVISION: "Leagues", Grouping.ALL: "All teams"} if league_option else {}

    @property
    def wild_card_titles(self) -> list[str]:
        """The title of each wild-card race."""
        return [*map(format_wild_card_title, list_wild_card_leagues(self.rules))]

    @cached_property
    def comparison_columns(self) -> list[OddsColumn]:
        """One column of another model's odds, or none if it is missing or has too few games."""
        model = "calibrated" if self.forecast.model == "classic" else "classic"
        if self.has_all_columns and not has_too_few_games(model, self.forecast):
            with suppress(NotFoundError):
                forecast = self._page_state.load_forecast(model)
                odds = get_odds_by_team(forecast, self.game_night.stage)
                return [OddsColumn(f"{model.capitalize()} model", odds, "secondary")]
        return []

    @cached_property
    def _table_builder(self) -> FrontTableBuilder:
        columns = []
        if self.sparklines:
            cells = dict.fromkeys(self.rules.team_indexes, self.sparklines)
            columns.append(OddsColumn("Season", cells, "trend", is_wide_only=False))
        if self.day_changes:
            heading = "Today" if self.forecast.is_live else "1 day"
            columns.append(OddsColumn(heading, self.day_changes, "change", is_wide_only=False))
        previous_season = self.preseason.previous_season if self.preseason else None
        is_late_season = shows_games_behind(self.forecast, self.rules) and not self.has_all_columns
        standings = self._load_standings() if is_late_season else None
        return FrontTableBuilder(self.forecast, self.rules, columns, standings, previous_season)

    def _load_standings(self) -> Standings:
        """Load the standings. Those of an unarchived day skip the win targets, which are slow."""
        if self.forecast.is_computed_on_request and not self.forecast.is_live:
            return self._page_state.get_forecaster().build_standings(include_targets=False)
        return self._page_state.load_standings()

    def _build_full_table_builder(self) -> OddsTableBuilder:
        changes_by_heading = {
            "1-day change": self.day_changes,
            "7-day change": self._compute_changes(self.game_night.week_before),
        }
        columns = [
            OddsColumn(heading, changes, "change")
            for heading, changes in changes_by_heading.items()
            if changes
        ]
        extra_columns = {self.game_night.stage: columns + self.comparison_columns}
        return OddsTableBuilder(self.forecast, self.rules, extra_columns)

    def _compute_changes(self, earlier_forecast: Forecast | None) -> dict[str, float]:
        if earlier_forecast is None:
            return {}
        return compute_odds_changes(self.forecast, earlier_forecast, self.game_night.stage)
