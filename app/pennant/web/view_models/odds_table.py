"""Builds the odds tables of the front page, the archive and the what-if page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from pennant.forecasting.postseason.field import (
    select_likeliest_qualifiers,
    sort_by_playoff_odds,
    sort_divisions,
)
from pennant.league.rules import League, Rules
from pennant.league.stages import ClinchStatus, Stage
from pennant.presentation.odds_changes import get_odds_by_team
from pennant.presentation.stages import (
    DisplayOdds,
    get_labels_by_stage,
    sort_by_stage_odds,
)
from pennant.reports.forecast import Forecast, TeamForecast
from pennant.web.charts.sparklines import SparklineSprite

MAX_WILD_CARD_CHASERS = 5

_POSTSEASON_STAGES = (Stage.DIVISION_SERIES, Stage.LEAGUE_SERIES, Stage.PENNANT, Stage.CHAMPION)


class Grouping(StrEnum):
    """How the teams are split into tables."""

    DIVISION = "division"
    LEAGUE = "league"
    ALL = "all"


class TextCell(NamedTuple):
    """A table cell that has plain `text`, and is sorted by `sort_key`."""

    text: str
    sort_key: float


class OddsColumn(NamedTuple):
    """A table column of odds, changes in probability, sparklines or text.

    Attributes:
        heading: The column heading.
        cells: Each team's value, by team code.
        css_class: "change" for changes in probability, "trend" for sparklines, or any other.
        is_wide_only: Whether narrow screens hide the column until the user asks for every column.
    """

    heading: str
    cells: Mapping[str, DisplayOdds | TextCell | SparklineSprite | float]
    css_class: str = "odds"
    is_wide_only: bool = True

    @property
    def css_classes(self) -> str:
        """The value of the `class` attribute of the column's cells."""
        return f"{self.css_class} optional-column" if self.is_wide_only else self.css_class


class OddsTable(NamedTuple):
    """One table of teams.

    Attributes:
        title: The heading of the column of teams.
        teams: The teams that have a row.
        columns: The columns that follow the team.
        berth_count: The row under which the playoff line is drawn, or 0 for no line.
        folded_teams: The eliminated teams, which share one line under the rows.
        seeds: The seed to show before each team, by team code, or None to show no seeds.
    """

    title: str
    teams: list[TeamForecast]
    columns: list[OddsColumn]
    berth_count: int = 0
    folded_teams: Sequence[TeamForecast] = ()
    seeds: Mapping[str, int | None] | None = None


def list_wild_card_leagues(rules: Rules) -> list[League]:
    """Return the leagues that have a wild-card race."""
    if Stage.WILD_CARD not in get_labels_by_stage(rules):
        return []
    return [
        league for league in rules.leagues if league.format.wild_card_count and league.has_divisions
    ]


def format_wild_card_title(league: League) -> str:
    """Return the title of `league`'s wild-card race, such as "AL wild card"."""
    return f"{league.code} wild card"


@dataclass(frozen=True)
class OddsTableBuilder:
    """Lays out a forecast as tables.

    Attributes:
        forecast: The forecast to display.
        rules: The rules that `forecast` was computed under.
        extra_columns: The columns to insert after each stage's own column.
        narrow_stages: The stages whose columns narrow screens show.
    """

    forecast: Forecast
    rules: Rules
    extra_columns: Mapping[Stage, list[OddsColumn]] = field(default_factory=dict)
    narrow_stages: Sequence[Stage] = (Stage.PLAYOFFS, Stage.DIVISION, Stage.CHAMPION)

    def build_tables(self, grouping: Grouping, *stages: Stage) -> list[OddsTable]:
        """Build tables of all teams, with a column for each of `stages` (default: every stage)."""
        columns = self._build_columns(
            stages or [*get_labels_by_stage(self.rules)], self.narrow_stages
        )
        berth_counts = {
            league.name: league.format.berth_count
            for league in self.rules.leagues
            if league.is_single_table
        }
        return [
            OddsTable(title, teams, columns, berth_counts.get(title, 0))
            for title, teams in self._group_teams(grouping).items()
        ]

    def build_final_standings(self) -> list[OddsTable]:
        """Build a table per division with no odds columns, for a finished regular season."""
        return [
            OddsTable(title, teams, [])
            for title, teams in self._group_teams(Grouping.DIVISION).items()
        ]

    def build_wild_card_tables(self) -> list[OddsTable]:
        """Build a table per wild-card race, without the projected division qualifiers."""
        if not (leagues := list_wild_card_leagues(self.rules)):
            return []
        columns = [
            self._build_column(stage)._replace(is_wide_only=False)
            for stage in (Stage.WILD_CARD, Stage.PLAYOFFS)
        ]
        return [self._build_wild_card_table(league, columns) for league in leagues]

    def build_postseason_table(self, baseline: Forecast) -> OddsTable:
        """Build the table of postseason teams, with a column for each round.

        The teams are those not eliminated in `baseline`, the forecast without any what-if. While a
        tiebreaker is pending, there is also a column for qualifying.
        """
        contender_codes = {team.team for team in baseline.teams if _is_in_contention(team)}
        teams = [team for team in self.forecast.teams if team.team in contender_codes]
        stages = [stage for stage in get_labels_by_stage(self.rules) if stage in _POSTSEASON_STAGES]
        if not stages or not baseline.is_field_set:
            stages.insert(0, Stage.PLAYOFFS)
        teams = sort_by_stage_odds(teams, stages)
        return OddsTable("The field", teams, self._build_columns(stages, stages[-2:]))

    def _group_teams(self, grouping: Grouping) -> dict[str, list[TeamForecast]]:
        ranked_teams = sort_by_playoff_odds(self.forecast.teams)
        match grouping:
            case Grouping.ALL:
                return {"All teams": ranked_teams}
            case Grouping.LEAGUE:
                return {
                    league.name: [team for team in ranked_teams if team.league == league.code]
                    for league in self.rules.leagues
                }
        return sort_divisions(self.forecast.teams, self.rules)

    def _build_wild_card_table(self, league: League, columns: list[OddsColumn]) -> OddsTable:
        format, teams = league.format, self.forecast.teams
        division_qualifier_codes = {
            team.team
            for team in select_likeliest_qualifiers(teams, league)[: -format.wild_card_count]
        }
        candidates = sort_by_playoff_odds(
            team
            for team in teams
            if team.league == league.code and team.team not in division_qualifier_codes
        )
        displayed_teams = [*filter(_is_in_contention, candidates)][
            : format.wild_card_count + MAX_WILD_CARD_CHASERS
        ]
        is_field_known = Stage.PLAYOFFS not in self.forecast.withheld_stages
        berth_count = format.wild_card_count if is_field_known else 0
        return OddsTable(format_wild_card_title(league), displayed_teams, columns, berth_count)

    def _build_columns(
        self, stages: Sequence[Stage], narrow_stages: Sequence[Stage]
    ) -> list[OddsColumn]:
        return [
            column
            for stage in stages
            for column in (
                self._build_column(stage)._replace(is_wide_only=stage not in narrow_stages),
                *self.extra_columns.get(stage, []),
            )
        ]

    def _build_column(self, stage: Stage) -> OddsColumn:
        return OddsColumn(
            get_labels_by_stage(self.rules)[stage].heading, get_odds_by_team(self.forecast, stage)
        )


def _is_in_contention(team: TeamForecast) -> bool:
    return team.status.playoffs is not ClinchStatus.ELIMINATED
