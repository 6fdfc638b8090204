"""The headings, sentences and tables of a document, with a reader's columns, as plain text.

Markdown and the terminal both render them. No sentence starts with a name from a rules file, which
Markdown could read as a list or a quotation.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from pennant.forecasting.postseason.field import sort_divisions
from pennant.league.games import group_by
from pennant.league.rules import Rules
from pennant.league.stages import ROUND_STAGES, ClinchStatus, Stage
from pennant.presentation.formatting import (
    format_decimal,
    format_games_back,
    format_long_date,
    format_projected_record,
    format_record,
    format_record_percentage,
    format_streak,
    format_weekday_date,
)
from pennant.presentation.rooting_guide import RootingGuideRow, list_rooting_rows
from pennant.presentation.stages import (
    Badge,
    build_badge,
    build_badges,
    get_labels_by_stage,
    get_stage_labels,
    get_stage_odds,
    sort_by_stage_odds,
)
from pennant.reports.base import TeamReport
from pennant.reports.forecast import Forecast, Phase, TeamForecast
from pennant.reports.rooting_guide import RootingGuide
from pennant.reports.standings import Standings, TeamStanding
from pennant.text import format_possessive, join_with_and, pluralize

_REGULAR_SEASON_STAGES = (Stage.PLAYOFFS, Stage.DIVISION, Stage.PENNANT, Stage.CHAMPION)


class Heading(NamedTuple):
    """The title of the blocks that follow."""

    text: str


class TextTable(NamedTuple):
    """A table whose first column names each row."""

    headings: list[str]
    rows: list[list[str]]


type TextBlock = Heading | TextTable | str
type ReaderReport = Forecast | Standings | RootingGuide
# The function that formats each column's cells, by heading.
type Columns[Team] = dict[str, Callable[[Team], str]]


def iter_text_blocks(
    report: ReaderReport, rules: Rules, *, use_short_headings: bool = False
) -> Iterator[TextBlock]:
    """Yield the blocks of `report`, which was computed under `rules`, without its notes.

    `use_short_headings` abbreviates the stages' headings, so that a table fits in 80 columns.
    """
    match report:
        case Forecast():
            return _iter_forecast_blocks(report, rules, use_short_headings)
        case Standings():
            return _iter_standings_blocks(report, rules)
        case RootingGuide():
            return _iter_rooting_blocks(report, rules)


def _iter_forecast_blocks(
    forecast: Forecast, rules: Rules, use_short_headings: bool
) -> Iterator[TextBlock]:
    yield Heading(f"Odds for {format_long_date(forecast.date)}")
    assumptions = [
        *([pluralize(len(forecast.picks), "game")] if forecast.picks else []),
        *([f"{len(forecast.series_picks)} series"] if forecast.series_picks else []),
    ]
    if assumptions:
        yield f"A what-if, with {join_with_and(assumptions)} picked."
    if forecast.adjustments:
        yield f"Adjusted: {', '.join(adjustment.team for adjustment in forecast.adjustments)}."
    labels_by_stage = get_labels_by_stage(rules)
    columns: Columns[TeamForecast] = {"Record": format_record}
    if forecast.is_field_set:
        round_stages = {*ROUND_STAGES.values()} - {Stage.PLAYOFFS} | {rules.last_stage}
        stages = [stage for stage in labels_by_stage if stage in round_stages]
        qualifiers = (
            team for team in forecast.teams if team.status.playoffs is ClinchStatus.CLINCHED
        )
        groups, badges = {"The field": sort_by_stage_odds(qualifiers, stages)}, {}
    else:
        stages = [stage for stage in labels_by_stage if stage in _REGULAR_SEASON_STAGES]
        groups = sort_divisions(forecast.teams, rules)
        badges = build_badges(forecast, rules)
    if forecast.games_remaining:
        columns["Proj. record"] = format_projected_record
    for stage in stages:
        labels = labels_by_stage[stage]
        heading = labels.short_heading if use_short_headings else labels.heading
        columns[heading] = partial(_format_stage_odds, stage=stage)
    yield from _iter_team_tables(groups, columns, badges)
    if forecast.phase is not Phase.COMPLETE:
        yield _format_source(forecast)


def _format_stage_odds(team: TeamForecast, stage: Stage) -> str:
    return get_stage_odds(team, stage).text


def _format_source(report: Forecast | RootingGuide) -> str:
    return (
        f"From {pluralize(report.simulations, 'simulated season')}, with the {report.model} model."
    )


def _iter_standings_blocks(standings: Standings, rules: Rules) -> Iterator[TextBlock]:
    teams = standings.teams
    title = "Second-half standings" if teams[0].is_in_second_half else "Standings"
    yield Heading(f"{title}, {format_long_date(standings.date)}")
    columns: Columns[TeamStanding] = {
        "Record": lambda team: format_record(team.race_record),
        "Pct": lambda team: format_record_percentage(team.race_record),
        "GB": lambda team: format_games_back(team.games_back),
    }
    if any(team.wild_card_rank for team in teams):
        heading = "WC GB" if Stage.WILD_CARD in rules.distinct_stages else "Playoff GB"
        columns[heading] = lambda team: format_games_back(team.wild_card_games_back)
    if any(team.magic_number for team in teams):
        columns["Magic no."] = lambda team: format_decimal(team.magic_number, 0)
    columns["Last ten"] = lambda team: f"{team.last_ten.wins}–{team.last_ten.losses}"
    columns["Streak"] = lambda team: format_streak(team.streak)
    badges = {
        team.team: build_badge(
            {Stage(name): proof.verdict for name, proof in team.proofs if proof}, rules
        )
        for team in teams
    }
    groups = group_by(teams, lambda team: rules.get_division_title(team.team))
    yield from _iter_team_tables(groups, columns, badges)


def _iter_team_tables[Team: TeamReport](
    teams_by_title: Mapping[str, Iterable[Team]],
    columns: Columns[Team],
    badges: Mapping[str, Badge | None],
) -> Iterator[TextBlock]:
    """Yield a table for each group of teams, and then the legend of `badges`."""

    def format_name(team: Team) -> str:
        badge = badges.get(team.team)
        return f"{team.nickname} ({badge.letter})" if badge else team.nickname

    for title, teams in teams_by_title.items():
        rows = [
            [format_name(team), *(format_cell(team) for format_cell in columns.values())]
            for team in teams
        ]
        yield TextTable([title, *columns], rows)
    if distinct_badges := sorted(set(filter(None, badges.values())), reverse=True):
        yield " ".join(f"({letter}) {description}." for letter, description in distinct_badges)


def _iter_rooting_blocks(guide: RootingGuide, rules: Rules) -> Iterator[TextBlock]:
    if not guide.games or not guide.advice:
        yield f"As of {format_long_date(guide.date)}, no coming game changes these odds."
        return
    stage_by_team = {rules.get_team(advice.team): advice.prize for advice in guide.advice}
    for team in sorted(stage_by_team, key=lambda team: team.nickname):
        yield Heading(f"Whom {team.nickname} fans should cheer for")
        yield (
            f"The {format_possessive(team.nickname)} "
            f"{get_stage_labels(stage_by_team[team], rules).adjective} odds after each result on "
            f"{format_weekday_date(guide.games[0].date)}, {guide.season}."
        )
        rows = [row for row in list_rooting_rows(guide, team.code) if row.is_relevant]
        if rows:
            yield TextTable(
                ["Game", "Cheer for", "If they win", "If they lose", "Swing"],
                [_format_rooting_row(row, rules) for row in rows],
            )
        else:
            yield "No game makes a measurable difference."
    yield f"The swing is in percentage points. {_format_source(guide)}"


def _format_rooting_row(row: RootingGuideRow, rules: Rules) -> list[str]:
    away, home = rules.get_team(row.advice.away), rules.get_team(row.advice.home)
    suffix = f" ({row.time_label})" if row.time_label else ""
    return [
        f"{away.abbreviation} at {home.abbreviation}{suffix}",
        rules.get_team(row.preferred_team).nickname,
        row.odds_if_win.text,
        row.odds_if_loss.text,
        row.swing_text,
    ]
