"""Describes the highest stage that a team has clinched, for the banner of its page and its card."""

from typing import NamedTuple

from pennant.league.games import Round
from pennant.league.rules import Rules
from pennant.league.stages import ROUND_STAGES, ClinchStatus, Stage
from pennant.presentation.stages import get_stage_labels, get_stage_odds
from pennant.reports.forecast import Forecast, TeamForecast

_ROUND_BY_STAGE = {stage: round for round, stage in ROUND_STAGES.items()}


class Achievement(NamedTuple):
    """A clinch or a title.

    Attributes:
        text: Such as "2024 AL East champions" or "On to the Division Series".
        is_new: Whether it was still open in the previous forecast.
    """

    text: str
    is_new: bool


def find_achievement(
    team: TeamForecast, forecast: Forecast, previous_forecast: Forecast | None, rules: Rules
) -> Achievement | None:
    """Return `team`'s highest achievement, or None if it has none or has since been eliminated."""
    if get_stage_odds(team, rules.last_stage).clinch_status is ClinchStatus.ELIMINATED:
        return None
    stages = [Stage.CHAMPION, Stage.PENNANT]
    if forecast.is_postseason:
        # A team that reaches a round without winning a series is known by its division title.
        stages += [
            ROUND_STAGES[round]
            for round in (Round.LEAGUE_SERIES, Round.DIVISION_SERIES)
            if _has_won_series_before(team, round, forecast)
        ]
    for stage in (*stages, Stage.DIVISION, Stage.PLAYOFFS):
        if _has_clinched(team, stage):
            previous_teams = previous_forecast.teams if previous_forecast else []
            is_new = any(
                previous_team.team == team.team and not _has_clinched(previous_team, stage)
                for previous_team in previous_teams
            )
            return Achievement(_describe_stage(team, stage, rules), is_new)
    return None


def _has_clinched(team: TeamForecast, stage: Stage) -> bool:
    return get_stage_odds(team, stage).clinch_status is ClinchStatus.CLINCHED


def _has_won_series_before(team: TeamForecast, round: Round, forecast: Forecast) -> bool:
    return any(
        side.team == team.team and 2 * side.total_wins > series.best_of
        for series in forecast.bracket
        if series.round.order < round.order
        for side in series.sides
    )


def _describe_stage(team: TeamForecast, stage: Stage, rules: Rules) -> str:
    league = rules.get_league(team.league)
    match stage:
        case Stage.CHAMPION:
            return f"{rules.year} {rules.get_round_name(Round.WORLD_SERIES).name} champions"
        case Stage.PENNANT if len(rules.leagues) > 1 or not rules.final:
            return f"{rules.year} {league.name} champions"
        case Stage.DIVISION if league.has_divisions and not rules.second_half_start:
            return f"{rules.year} {rules.get_division_title(team.team)} champions"
        case Stage.DIVISION if not league.has_divisions:
            return f"Clinched first place in the {league.name}"
        case Stage.DIVISION | Stage.PLAYOFFS:
            return f"Clinched {get_stage_labels(Stage.PLAYOFFS, rules).noun_phrase}"
    return f"On to the {rules.get_round_name(_ROUND_BY_STAGE[stage]).name}"
