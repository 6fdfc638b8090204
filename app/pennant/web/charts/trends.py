"""Charts of odds and ratings through a season."""

from collections.abc import Sequence
from copy import replace
from itertools import cycle
from typing import Literal

from pennant.league.rules import Rules
from pennant.league.stages import ClinchStatus, Stage
from pennant.league.teams import Team
from pennant.presentation.formatting import format_decimal
from pennant.presentation.stages import get_labels_by_stage, list_daily_odds
from pennant.reports.history import SeasonHistory
from pennant.web.charts import Axis, Chart, DataSeries, Mark, build_date_axis
from pennant.web.team_colors import has_similar_colors
from pennant.web.urls import build_race_path

TrendMeasure = Stage | Literal["rating"]

QUARTER_TICKS = {quarter / 4: f"{quarter / 4:.0%}" for quarter in range(5)}

_POSTSEASON_STAGES = (Stage.PENNANT, Stage.CHAMPION)
_GRAPHED_STAGES = (Stage.PLAYOFFS, Stage.DIVISION, *_POSTSEASON_STAGES)
_LINE_STYLES = (Mark.LINE, Mark.LINE, Mark.DASHED, Mark.DOTTED)


def list_graphed_stages(rules: Rules) -> list[Stage]:
    """Return those of the playoffs, division, pennant and title that are distinct under `rules`."""
    return [stage for stage in get_labels_by_stage(rules) if stage in _GRAPHED_STAGES]


def build_division_charts(
    history: SeasonHistory, rules: Rules, measure: TrendMeasure
) -> list[Chart]:
    """Build a chart of `measure` for each division that has at least two days to plot."""
    charts = (
        build_race_chart(history, rules, *division, measure)
        for division in rules.teams_by_division.items()
    )
    return [chart for chart in charts if chart]


def build_race_chart(
    history: SeasonHistory, rules: Rules, title: str, teams: Sequence[Team], measure: TrendMeasure
) -> Chart | None:
    """Build a chart of `measure` with a line per team, or return None before the second day."""
    if isinstance(measure, Stage):
        history = history.drop_withheld_days(measure)
    if measure in (Stage.PLAYOFFS, Stage.DIVISION):
        history = _truncate_when_decided(history)
    if len(history.days) < 2:
        return None
    return Chart(
        title,
        _build_history_axis(history),
        _build_measure_axis(measure, rules),
        _build_race_series(history, teams, measure),
        image_path=f"{build_race_path(title)}/charts/{measure}.png",
        height=max(230, 16 * len(teams)),  # Leave 16 pixels for each team's label.
        has_end_labels=True,
    )


def build_team_odds_chart(history: SeasonHistory, rules: Rules, team_code: str) -> Chart | None:
    """Build a chart of `team_code`'s odds of up to three stages, or None before the second day."""
    if len(history.days) < 2:
        return None
    labels_by_stage = get_labels_by_stage(rules)
    stages = list_graphed_stages(rules)
    del stages[2:-1]
    histories = {stage: history.drop_withheld_days(stage) for stage in stages}
    colors = (f"team-{team_code}", "color-muted", "color-foreground")
    stage_styles = zip(stages, colors, (Mark.LINE, Mark.DASHED, Mark.DOTTED), strict=False)
    lines = [
        replace(
            _build_team_series(histories[stage], team_code, stage),
            label=labels_by_stage[stage].heading,
            color=color,
            mark=mark,
        )
        for stage, color, mark in stage_styles
        if histories[stage].days
    ]
    if not lines:
        return None
    odds_axis = Axis("Chance", low=0, high=1, ticks=QUARTER_TICKS)
    image_path = f"/teams/{team_code}/charts/odds.png"
    return Chart(
        "Odds through the season",
        _build_history_axis(history),
        odds_axis,
        lines,
        image_path=image_path,
    )


def _truncate_when_decided(history: SeasonHistory) -> SeasonHistory:
    """Truncate `history` at the day that the last race was decided, after which it is constant."""
    for day in history.days:
        if ClinchStatus.OPEN not in day.status[Stage.PLAYOFFS] + day.status[Stage.DIVISION]:
            return history.truncate_after(day.date)
    return history


def _build_history_axis(history: SeasonHistory) -> Axis:
    return build_date_axis(history.dates[0], history.dates[-1])


def _build_measure_axis(measure: TrendMeasure, rules: Rules) -> Axis:
    if not isinstance(measure, Stage):
        return Axis("Rating, where 1 is average", lambda rating: format_decimal(rating, 2))
    label = f"Chance to {get_labels_by_stage(rules)[measure].verb_phrase}"
    if measure in _POSTSEASON_STAGES:
        return Axis(label, "{:.0%}".format, low=0)
    return Axis(label, low=0, high=1, ticks=QUARTER_TICKS)


def _build_race_series(
    history: SeasonHistory, teams: Sequence[Team], measure: TrendMeasure
) -> list[DataSeries]:
    """Build a series for each of `teams`, by descending final value."""
    series_by_team = {team: _build_team_series(history, team.code, measure) for team in teams}
    ranked_teams = sorted(
        teams, key=lambda team: (-series_by_team[team].y[-1], -sum(series_by_team[team].y))
    )
    marks = assign_line_styles([team.code for team in ranked_teams])
    return [
        replace(series_by_team[team], label=team.abbreviation, mark=marks[team.code])
        for team in ranked_teams
    ]


def assign_line_styles(ranked_codes: Sequence[str]) -> dict[str, Mark]:
    """Assign a line style to each of `ranked_codes`, so that color is never the only distinction.

    The first teams get solid lines, but a team avoids the style of any team with a similar color.
    """
    marks: dict[str, Mark] = {}
    for team_code, default_mark in zip(ranked_codes, cycle(_LINE_STYLES)):
        conflicting_marks = [
            mark for other_code, mark in marks.items() if has_similar_colors(team_code, other_code)
        ]
        marks[team_code] = min((default_mark, *_LINE_STYLES), key=conflicting_marks.count)
    return marks


def _build_team_series(history: SeasonHistory, team_code: str, measure: TrendMeasure) -> DataSeries:
    ordinals, color = [date.toordinal() for date in history.dates], f"team-{team_code}"
    if not isinstance(measure, Stage):
        return DataSeries(team_code, ordinals, history.list_ratings(team_code), color=color)
    daily_odds = list_daily_odds(history, team_code, measure)
    values, texts = [odds.probability for odds in daily_odds], [odds.text for odds in daily_odds]
    return DataSeries(team_code, ordinals, values, color=color, value_labels=texts)


def build_measure_headings(rules: Rules) -> dict[TrendMeasure, str]:
    """Return the heading of each measure that can be graphed under `rules`."""
    stage_headings: dict[TrendMeasure, str] = {
        stage: get_labels_by_stage(rules)[stage].heading for stage in list_graphed_stages(rules)
    }
    return stage_headings | {"rating": "Rating"}
