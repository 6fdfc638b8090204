"""Builds the front page's tables: the playoff picture, the races and the postseason field."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from pennant.league.games import group_by
from pennant.league.rules import League, Rules
from pennant.league.stages import ClinchStatus, Stage
from pennant.presentation.formatting import (
    MISSING,
    format_games_back,
    format_projected_record,
    format_record,
)
from pennant.presentation.odds_changes import get_odds_by_team
from pennant.presentation.playoff_picture import build_playoff_picture
from pennant.presentation.stages import get_labels_by_stage, get_stage_odds
from pennant.reports.forecast import Forecast, Phase, TeamForecast
from pennant.reports.standings import Standings, TeamStanding
from pennant.text import format_ordinal
from pennant.web.view_models.odds_table import (
    Grouping,
    OddsColumn,
    OddsTable,
    OddsTableBuilder,
    TextCell,
)

_AUGUST = 8
# A custom league's calendar may differ. MLB has played about this much of a season by August.
_LATE_SEASON_FRACTION = 2 / 3
# Sorts a team that holds a berth through its division ahead of any wild card.
_DIVISION_QUALIFIER_SORT_KEY = 1000


def shows_games_behind(forecast: Forecast, rules: Rules) -> bool:
    """Return whether it is late enough in the regular season to order tables by the standings.

    It is never so in a split season, whose games behind do not follow from the displayed records.
    """
    if forecast.phase is not Phase.REGULAR_SEASON or rules.is_split_on(forecast.date):
        return False
    if rules.is_mlb:
        return forecast.date.month >= _AUGUST
    game_count = forecast.games_played + forecast.games_remaining
    return forecast.games_played >= _LATE_SEASON_FRACTION * game_count


@dataclass(frozen=True)
class FrontTableBuilder:
    """Lays out a forecast as tables of at most eight columns, or six on a phone.

    Attributes:
        forecast: The forecast to display.
        rules: The rules that `forecast` was computed under.
        movement_columns: The sparkline column and the day's change column, where they exist.
        standings: The day's standings, given only if `shows_games_behind` is true.
        previous_season: The last forecast of the season before, given only in the preseason.
    """

    forecast: Forecast
    rules: Rules
    movement_columns: list[OddsColumn]
    standings: Standings | None
    previous_season: Forecast | None

    def build_picture_tables(self) -> list[OddsTable]:
        """Build each league's playoff picture. Empty without `standings` or wild cards."""
        has_wild_cards = all(league.format.wild_card_count for league in self.rules.leagues)
        is_field_known = Stage.PLAYOFFS not in self.forecast.withheld_stages
        if not (self.standings and has_wild_cards and is_field_known):
            return []
        return [self._build_picture_table(self.standings, league) for league in self.rules.leagues]

    def build_race_tables(self, grouping: Grouping) -> list[OddsTable]:
        """Build the tables of all teams under `grouping`, with eliminated teams folded."""
        tables = OddsTableBuilder(self.forecast, self.rules).build_tables(grouping)
        standings = self.standings if grouping is Grouping.DIVISION else None
        return [
            _fold_teams(
                self._order_by_standings(table, standings)
                if standings
                else table._replace(columns=self._race_columns),
                Stage.PLAYOFFS,
            )
            for table in tables
        ]

    def build_postseason_table(self) -> OddsTable:
        """Build the table of postseason teams, with those that have lost a series folded.

        A round that every remaining team has reached has no column.
        """
        table = OddsTableBuilder(self.forecast, self.rules).build_postseason_table(self.forecast)
        table = _fold_teams(table, self.rules.last_stage)
        short_headings = {
            labels.heading: labels.short_heading
            for stage, labels in get_labels_by_stage(self.rules).items()
            if any(
                get_stage_odds(team, stage).clinch_status is not ClinchStatus.CLINCHED
                for team in table.teams
            )
        }
        columns = [self._build_record_column(is_wide_only=True)] + [
            column._replace(heading=short_headings[column.heading])
            for column in table.columns
            if column.heading in short_headings
        ]
        return table._replace(columns=self._insert_movement_columns(columns, len(columns) - 1))

    def build_final_standings(self) -> list[OddsTable]:
        """Build each division's table of records, for a finished regular season."""
        return [
            table._replace(columns=[self._build_record_column()])
            for table in OddsTableBuilder(self.forecast, self.rules).build_final_standings()
        ]

    def group_by_league(self, tables: list[OddsTable]) -> list[list[OddsTable]]:
        """Split `tables` into the page's columns: one per league, or else one per table."""
        if len(self.rules.leagues) == 1:
            return [[table] for table in tables]
        return [
            *group_by(tables, lambda table: [*table.teams, *table.folded_teams][0].league).values()
        ]

    @cached_property
    def _race_columns(self) -> list[OddsColumn]:
        """The columns of a table that is ordered by odds."""
        if self.forecast.games_played:
            columns = [self._build_record_column(), self._projection_column]
            return self._append_odds_columns(columns, narrow_stage=self.rules.last_stage)
        ranges = {
            team.team: TextCell(f"{team.wins_low} to {team.wins_high}", team.wins_low)
            for team in self.forecast.teams
        }
        columns = [
            *self._list_previous_record_columns(),
            self._projection_column._replace(is_wide_only=False),
            OddsColumn("80% range", ranges, "secondary range-cell"),
        ]
        return self._append_odds_columns(columns, narrow_stage=self.rules.last_stage)

    def _build_picture_table(self, standings: Standings, league: League) -> OddsTable:
        positions = build_playoff_picture(standings, self.forecast, league)
        gaps = {standing.team: _build_gap_cell(standing, league) for standing, _ in positions}
        teams_by_code = {team.team: team for team in self.forecast.teams}
        columns = [
            self._build_record_column(),
            OddsColumn("GB", gaps, "games-behind", is_wide_only=False),
        ]
        table = OddsTable(
            league.name,
            [teams_by_code[standing.team] for standing, _ in positions],
            self._append_odds_columns(columns),
            league.format.berth_count,
            seeds={standing.team: seed for standing, seed in positions},
        )
        return _fold_teams(table, Stage.PLAYOFFS)

    def _order_by_standings(self, table: OddsTable, standings: Standings) -> OddsTable:
        """Return a division's `table` in the order of `standings`, with games behind."""
        ranks = {team.team: team.division_rank for team in standings.teams}
        teams = sorted(table.teams, key=lambda team: ranks[team.team])
        gaps = {
            team.team: TextCell(format_games_back(team.games_back), -team.games_back)
            for team in standings.teams
        }
        has_division_column = Stage.DIVISION in get_labels_by_stage(self.rules)
        columns = [
            self._build_record_column(),
            OddsColumn("GB", gaps, "games-behind", is_wide_only=has_division_column),
            self._projection_column,
        ]
        # The playoff picture has the title odds, and a ninth column would not fit.
        omitted_stage = self.rules.last_stage if has_division_column else None
        return table._replace(
            teams=teams, columns=self._append_odds_columns(columns, Stage.DIVISION, omitted_stage)
        )

    def _append_odds_columns(
        self,
        columns: list[OddsColumn],
        narrow_stage: Stage | None = None,
        omitted_stage: Stage | None = None,
    ) -> list[OddsColumn]:
        """Return `columns`, then the odds of a berth, the division and the title.

        A phone shows those of a berth and of `narrow_stage`.
        """
        odds_columns = [
            OddsColumn(
                labels.short_heading,
                get_odds_by_team(self.forecast, stage),
                is_wide_only=stage not in (Stage.PLAYOFFS, narrow_stage),
            )
            for stage, labels in get_labels_by_stage(self.rules).items()
            if stage in {Stage.PLAYOFFS, Stage.DIVISION, self.rules.last_stage} - {omitted_stage}
        ]
        return self._insert_movement_columns(columns + odds_columns, len(columns))

    def _insert_movement_columns(self, columns: list[OddsColumn], index: int) -> list[OddsColumn]:
        """Return `columns` with the sparklines before `columns[index]`, and the change after it."""
        columns_by_class = group_by(self.movement_columns, lambda column: column.css_class)
        return [
            *columns[:index],
            *columns_by_class.get("trend", []),
            columns[index],
            *columns_by_class.get("change", []),
            *columns[index + 1 :],
        ]

    def _build_record_column(self, is_wide_only: bool = False) -> OddsColumn:
        return OddsColumn(
            "Record", _build_record_cells(self.forecast.teams), "record", is_wide_only
        )

    @cached_property
    def _projection_column(self) -> OddsColumn:
        cells = {
            team.team: TextCell(format_projected_record(team), round(team.expected_wins, 2))
            for team in self.forecast.teams
        }
        return OddsColumn("Proj.", cells, "record")

    def _list_previous_record_columns(self) -> list[OddsColumn]:
        if not self.previous_season:
            return []
        cells = dict.fromkeys(self.rules.team_indexes, TextCell(MISSING, 0))
        cells |= _build_record_cells(self.previous_season.teams)
        heading = str(self.previous_season.season)
        return [OddsColumn(heading, cells, "record secondary", is_wide_only=False)]


def _build_record_cells(teams: Iterable[TeamForecast]) -> Mapping[str, TextCell]:
    return {team.team: TextCell(format_record(team), team.wins - team.losses) for team in teams}


def _build_gap_cell(standing: TeamStanding, league: League) -> TextCell:
    """Return the games behind the last wild card, or the place that gives the team its berth."""
    if (games_behind := standing.wild_card_games_back) is not None:
        return TextCell(format_games_back(games_behind), -games_behind)
    is_leader = standing.division_rank == 1 and league.has_divisions
    text = standing.division if is_leader else format_ordinal(standing.division_rank)
    return TextCell(text, _DIVISION_QUALIFIER_SORT_KEY)


def _fold_teams(table: OddsTable, stage: Stage) -> OddsTable:
    """Return `table` with the teams that are eliminated from `stage` in `folded_teams`."""
    teams_by_is_out = group_by(
        table.teams,
        lambda team: get_stage_odds(team, stage).clinch_status is ClinchStatus.ELIMINATED,
    )
    return table._replace(
        teams=teams_by_is_out.get(False, []), folded_teams=teams_by_is_out.get(True, [])
    )
