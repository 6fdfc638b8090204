"""The view model of one race on one day, shared by its page and its images."""

from functools import cached_property

from pennant.errors import NotFoundError
from pennant.forecasting.postseason.field import select_likeliest_qualifiers
from pennant.league.rules import Rules
from pennant.league.stages import ClinchStatus, Stage
from pennant.league.teams import Team
from pennant.presentation.stages import get_labels_by_stage, get_stage_labels, get_stage_odds
from pennant.reports.history import SeasonHistory
from pennant.text import join_with_and, quote_untrusted, slugify
from pennant.web.charts import Chart
from pennant.web.charts.trends import TrendMeasure, build_race_chart
from pennant.web.page_state import PageState
from pennant.web.view_models.odds_table import (
    Grouping,
    OddsTableBuilder,
    format_wild_card_title,
    list_wild_card_leagues,
)

MAX_NAMED_CONTENDERS = 3
# A wild-card graph keeps each team whose playoff odds were once this high.
MIN_CONTENDER_ODDS = 0.3


class RaceView:
    """The view model of the race `name`, for the day and model of `page_state`.

    Attributes:
        titles: The titles of all of the season's races.
        table: The race's teams and their odds, as on the front page.
        stage: The stage that the teams are competing for.

    Raises:
        NotFoundError: If the season has no race called `name`.
    """

    def __init__(self, page_state: PageState, name: str) -> None:
        self._page_state = page_state
        self.forecast = page_state.load_forecast()
        self.rules = page_state.get_report_rules(self.forecast)
        builder = OddsTableBuilder(self.forecast, self.rules)
        division_tables = builder.build_tables(Grouping.DIVISION)
        wild_card_tables = builder.build_wild_card_tables()
        self.titles = [table.title for table in (*division_tables, *wild_card_tables)]
        tables_by_slug = {
            slugify(table.title): table for table in (*division_tables, *wild_card_tables)
        }
        if slugify(name) not in tables_by_slug:
            available_races = f"{self.forecast.season} had {join_with_and([*tables_by_slug])}"
            raise NotFoundError(
                f"There is no race {quote_untrusted(name)}. The season of {available_races}."
            )
        self.table = tables_by_slug[slugify(name)]
        # A table with a playoff line is a race for a berth, not for first place.
        is_division_race = (
            self.table.title in self.rules.teams_by_division
            and not self.table.berth_count
            and Stage.DIVISION in get_labels_by_stage(self.rules)
        )
        self.stage = Stage.DIVISION if is_division_race else Stage.PLAYOFFS

    @cached_property
    def history(self) -> SeasonHistory:
        """The season's odds history through the selected day."""
        return self._page_state.load_history(self.forecast)

    @property
    def is_in_latest_season(self) -> bool:
        """Whether the latest day's season also has this race."""
        rules = self._page_state.get_current_rules(
            self._page_state.services.documents.get_latest_date().year
        )
        wild_card_titles = map(format_wild_card_title, list_wild_card_leagues(rules))
        return self.table.title in (*rules.teams_by_division, *wild_card_titles)

    @property
    def summary(self) -> str:
        """A sentence on the teams that have clinched, and one on the top remaining contenders."""
        labels = get_stage_labels(self.stage, self.rules)
        team_odds = [(team.nickname, get_stage_odds(team, self.stage)) for team in self.table.teams]
        team_odds.sort(key=lambda pair: -pair[1].sort_key)
        clinched_names = [
            name for name, odds in team_odds if odds.clinch_status is ClinchStatus.CLINCHED
        ]
        contender_texts = [
            f"{name} {odds.text}"
            for name, odds in team_odds
            if odds.clinch_status is ClinchStatus.OPEN
        ]
        top_contenders = ", ".join(contender_texts[:MAX_NAMED_CONTENDERS])
        verb = "have each clinched" if len(clinched_names) > 1 else "have clinched"
        sentences = [
            clinched_names and f"The {join_with_and(clinched_names)} {verb} {labels.noun_phrase}.",
            contender_texts and f"The best odds to {labels.verb_phrase}: {top_contenders}.",
        ]
        return " ".join(sentence for sentence in sentences if sentence)

    def build_chart(self, measure: TrendMeasure) -> Chart | None:
        """Build the chart of `measure` through the season, under the current rules.

        Returns None if the history has fewer than two days.
        """
        title, rules = self.table.title, self._page_state.get_current_rules(self.forecast.season)
        teams = rules.teams_by_division.get(title) or self._list_wild_card_teams(rules)
        return build_race_chart(self.history, rules, title, teams, measure)

    def _list_wild_card_teams(self, rules: Rules) -> list[Team]:
        """Return the teams of `table`, and the former contenders that it no longer lists."""
        listed_codes = {team.team for team in self.table.teams}
        unqualified_codes: set[str] = set()
        for league in self.rules.leagues:
            if format_wild_card_title(league) == self.table.title:
                teams = [team for team in self.forecast.teams if team.league == league.code]
                qualifiers = select_likeliest_qualifiers(teams, league)
                unqualified_codes = {team.team for team in teams if team not in qualifiers}

        def is_former_contender(team_code: str) -> bool:
            daily_odds = self.history.list_odds(team_code, Stage.PLAYOFFS)
            return max(filter(None, daily_odds), default=0) >= MIN_CONTENDER_ODDS

        return [
            team
            for team in rules.teams
            if team.code in listed_codes
            or (team.code in unqualified_codes and is_former_contender(team.code))
        ]
