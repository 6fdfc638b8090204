"""The view model of one team on one day, shared by its page, its images and its widget."""

from functools import cached_property

from pennant.league.rules import Rules
from pennant.league.stages import ClinchStatus, Stage
from pennant.presentation.achievements import Achievement, find_achievement
from pennant.presentation.odds_changes import compute_odds_changes
from pennant.presentation.stages import (
    DisplayOdds,
    get_stage_odds,
)
from pennant.presentation.team_summary import build_team_summary
from pennant.reports.forecast import Forecast, TeamForecast
from pennant.reports.history import SeasonHistory
from pennant.reports.standings import Standings
from pennant.text import format_ordinal
from pennant.web.charts import Chart
from pennant.web.charts.trends import build_team_odds_chart, list_graphed_stages
from pennant.web.charts.win_totals import build_win_charts
from pennant.web.page_state import PageState
from pennant.web.view_models.conditional_odds import ConditionalOddsView, find_conditional_odds_view
from pennant.web.view_models.game_impact import GameNightView


class TeamView:
    """One team's data for the day and model of `page_state`. Each part is loaded on first use.

    Args:
        page_state: The state of the page request.
        name: Any name or code that identifies the team.
    """

    def __init__(self, page_state: PageState, name: str) -> None:
        self._page_state = page_state
        self.forecast = forecast = page_state.load_forecast()
        self.rules = page_state.get_report_rules(forecast)
        # The team must also exist under the current rules, which its history and schedule use.
        self.code = (
            page_state.get_current_rules(forecast.season)
            .get_team(self.rules.get_team(name).code)
            .code
        )
        self.team_forecast = next(team for team in forecast.teams if team.team == self.code)
        self.game_night = GameNightView(
            page_state.services, forecast, is_latest=page_state.day is None
        )

    @cached_property
    def standings(self) -> Standings:
        """The standings of all teams on the selected day."""
        return self._page_state.load_standings()

    @cached_property
    def history(self) -> SeasonHistory:
        """The season's odds history through the selected day."""
        return self._page_state.load_history(self.forecast)

    @cached_property
    def conditional_odds(self) -> ConditionalOddsView | None:
        """The charts of the team's next games, series and opponents, if it has any."""
        return find_conditional_odds_view(self._page_state, self.forecast, self.code)

    @property
    def achievement(self) -> Achievement | None:
        """The team's highest clinch, if it is still playing or has won the title."""
        day_before = self.game_night.day_before
        return find_achievement(self.team_forecast, self.forecast, day_before, self.rules)

    @property
    def summary(self) -> str:
        """One or two sentences on the team's record and projection."""
        return build_team_summary(self.team_forecast, self.standings, self.forecast, self.rules)

    @property
    def main_odds(self) -> dict[Stage, DisplayOdds]:
        """The team's odds of the main stages, from a playoff berth to the title."""
        return {
            stage: get_stage_odds(self.team_forecast, stage)
            for stage in list_graphed_stages(self.rules)
        }

    @property
    def featured_stage(self) -> Stage:
        """The stage to show first: the earliest undecided one, or else the highest clinched."""
        odds_by_stage = self.main_odds
        for stage in (self.game_night.stage, Stage.DIVISION, self.rules.last_stage):
            if stage in odds_by_stage and odds_by_stage[stage].clinch_status is ClinchStatus.OPEN:
                return stage
        clinched_stages = [
            stage
            for stage, odds in odds_by_stage.items()
            if odds.clinch_status is ClinchStatus.CLINCHED
        ]
        return clinched_stages[-1] if clinched_stages else Stage.PLAYOFFS

    @property
    def odds_changes(self) -> dict[str, float]:
        """The change in the team's headline-stage probability, keyed by "day" and "week".

        Empty if that stage is decided. A span with no earlier forecast is omitted.
        """
        stage = self.game_night.stage
        if get_stage_odds(self.team_forecast, stage).clinch_status is not ClinchStatus.OPEN:
            return {}
        earlier_by_span = zip(("day", "week"), self.game_night.earlier_forecasts, strict=True)
        return {
            span: compute_odds_changes(self.forecast, earlier_forecast, stage)[self.code]
            for span, earlier_forecast in earlier_by_span
            if earlier_forecast
        }

    @property
    def trend_chart(self) -> Chart | None:
        """The chart of the team's odds through the season, or None with fewer than two days."""
        return build_team_odds_chart(self.history, self.rules, self.code)

    @property
    def win_charts(self) -> list[Chart]:
        """The charts of the team's final win total."""
        return build_win_charts(self.team_forecast, self.forecast, self.rules)


def format_schedule_rank(team: TeamForecast, forecast: Forecast) -> str | None:
    """Format the rank of `team`'s remaining schedule, such as "3rd-hardest".

    Returns None if the team has no games left, or if all schedules are equally strong.
    """
    strengths = [
        other_team.schedule_strength
        for other_team in forecast.teams
        if other_team.schedule_strength
    ]
    if not team.schedule_strength or len(set(strengths)) == 1:
        return None
    harder_count = sum(strength > team.schedule_strength for strength in strengths)
    easier_count = sum(strength < team.schedule_strength for strength in strengths)
    preceding_count, superlative = min((harder_count, "hardest"), (easier_count, "easiest"))
    return (
        f"{format_ordinal(preceding_count + 1)}-{superlative}" if preceding_count else superlative
    )


def build_seed_odds(team: TeamForecast, rules: Rules) -> list[DisplayOdds]:
    """Return `team`'s odds of each seed, top seed first.

    The list is empty if the team is eliminated or has no games left, and in seasons without wild
    cards, when a seed only identified a division.
    """
    wild_card_count = rules.get_league(team.league).format.wild_card_count
    if not wild_card_count or not team.remaining or team.status.playoffs is ClinchStatus.ELIMINATED:
        return []
    impossible_seeds = _find_impossible_seeds(team, rules)
    return [
        DisplayOdds(
            probability,
            ClinchStatus.ELIMINATED if seed_index in impossible_seeds else ClinchStatus.OPEN,
        )
        for seed_index, probability in enumerate(team.seeds)
        if probability is not None
    ]


def _find_impossible_seeds(team: TeamForecast, rules: Rules) -> set[int]:
    """Return the zero-based seeds that `team` is proven unable to get.

    Byes and division titles go to the top seeds, so a clinch or elimination for either excludes
    some seeds.
    """
    format, impossible_seeds = rules.get_league(team.league).format, set[int]()
    for clinch_status, top_seed_count in (
        (team.status.bye, format.bye_count),
        (team.status.division, format.division_count),
    ):
        if clinch_status is ClinchStatus.CLINCHED:
            impossible_seeds.update(range(top_seed_count, format.berth_count))
        elif clinch_status is ClinchStatus.ELIMINATED:
            impossible_seeds.update(range(top_seed_count))
    return impossible_seeds
