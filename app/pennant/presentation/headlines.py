"""Selects a day's lead story, and builds its headline and summary.

The day's page, its link preview and the Atom feed use them.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from pennant.forecasting.rating_models import has_too_few_games
from pennant.league.games import Round
from pennant.league.rules import Rules
from pennant.league.stages import ClinchStatus, Stage
from pennant.league.teams import Team
from pennant.presentation.events import describe_odds_change, describe_status
from pennant.presentation.formatting import (
    format_decimal,
    format_long_date,
    format_record,
    format_team_names,
)
from pennant.presentation.odds_changes import OddsMover, find_daily_movers
from pennant.presentation.stages import get_stage_labels, get_stage_odds
from pennant.presentation.ties import describe_tie_playoff
from pennant.reports.events import Event, EventKind
from pennant.reports.forecast import Forecast, Phase, TeamForecast, TiePlayoff
from pennant.text import join_with_and, pluralize

MAX_NAMED_TEAMS = 3
_NOISE_STANDARD_ERRORS = 2.5

_NUMBER_WORDS = dict(
    enumerate(("Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"), 2)
)


class ChampionshipStory(NamedTuple):
    """The teams that won the season's last stage."""

    teams: list[TeamForecast]


class StatusStory(NamedTuple):
    """The teams whose events have the same `kind` and `stage`."""

    kind: EventKind
    stage: Stage
    teams: list[Team]


class TiePlayoffStory(NamedTuple):
    """The tiebreaker playoffs that are about to begin."""

    playoffs: list[TiePlayoff]


class TitleFavorite(NamedTuple):
    """The team that is most likely to win the season's last stage."""

    team: TeamForecast


class FormatMismatchStory:
    """The title odds are withheld, because the postseason does not follow the rules."""


LeadStory = (
    ChampionshipStory
    | StatusStory
    | TiePlayoffStory
    | FormatMismatchStory
    | OddsMover
    | TitleFavorite
)


def select_lead_story(
    forecast: Forecast, previous_forecast: Forecast | None, rules: Rules, events: Sequence[Event]
) -> LeadStory:
    """Return the day's most important story.

    Args:
        forecast: The day's forecast.
        previous_forecast: The previous day's, or None.
        rules: The rules that `forecast` was computed under.
        events: The events between the two, most important first.
    """
    if forecast.phase is Phase.COMPLETE:
        return ChampionshipStory(list_clinched_teams(forecast, rules.last_stage))
    stories = _group_status_events(events, rules)
    if stories and stories[0].kind is not EventKind.ELIMINATED:
        return stories[0]
    eliminations = [story for story in stories if story.stage is not Stage.DIVISION]
    if playoffs := [playoff for playoff in forecast.tie_playoffs if not any(playoff.wins)]:
        return TiePlayoffStory(playoffs)
    if rules.last_stage in forecast.withheld_stages:
        return FormatMismatchStory()
    if movers := find_daily_movers(forecast, previous_forecast, rules):
        top_mover = max(movers, key=lambda mover: abs(mover.change))
        has_large_change = any(event.kind is EventKind.ODDS_CHANGED for event in events)
        if top_mover.odds.clinch_status is ClinchStatus.OPEN and (
            has_large_change or not eliminations
        ):
            return top_mover
    if eliminations:
        return eliminations[0]
    return TitleFavorite(list_title_contenders(forecast, rules)[0])


def list_clinched_teams(forecast: Forecast, stage: Stage) -> list[TeamForecast]:
    """Return the teams that have clinched `stage`."""
    return [team for team in forecast.teams if getattr(team.status, stage) is ClinchStatus.CLINCHED]


def list_title_contenders(forecast: Forecast, rules: Rules) -> list[TeamForecast]:
    """Return the teams that can still win the season's last stage, most likely first."""
    stage = rules.last_stage
    contenders = [
        team
        for team in forecast.teams
        if get_stage_odds(team, stage).clinch_status is not ClinchStatus.ELIMINATED
    ]
    return sorted(contenders, key=lambda team: -get_stage_odds(team, stage).sort_key)


def build_headline(
    forecast: Forecast, previous_forecast: Forecast | None, rules: Rules, events: Sequence[Event]
) -> str:
    """Build the day's headline. See `select_lead_story` for the arguments."""
    story = select_lead_story(forecast, previous_forecast, rules, events)
    match story:
        case ChampionshipStory(teams):
            return (
                f"{format_team_names(teams)} won the {forecast.season} {_format_title_name(rules)}"
            )
        case StatusStory(kind, stage, teams):
            subject = (
                f"{_format_number_word(len(teams))} teams"
                if len(teams) > MAX_NAMED_TEAMS
                else format_team_names(teams)
            )
            return f"{subject} {describe_status(kind, stage, teams, rules)}"
        case TiePlayoffStory([playoff]):
            tied_teams = [team for team in forecast.teams if team.team in playoff.teams]
            return f"{format_team_names(tied_teams)} must play off a tie"
        case TiePlayoffStory(playoffs):
            return f"{_format_number_word(len(playoffs))} ties must be played off"
        case FormatMismatchStory():
            return "The postseason format is not as expected"
        case TitleFavorite():
            if favorites := _list_clear_favorites(forecast, rules):
                verb_phrase = _get_title_verb_phrase(rules)
                return f"{format_team_names(favorites)} are likeliest to {verb_phrase}"
            return f"There is no clear favorite to {_get_title_verb_phrase(rules)}"
    adjective = get_stage_labels(forecast.get_headline_stage(rules), rules).adjective
    return describe_odds_change(story.team.nickname, adjective, story.change, story.odds.text)


def build_lede(
    forecast: Forecast, previous_forecast: Forecast | None, rules: Rules, events: Sequence[Event]
) -> str:
    """Build the lede: the sentences that follow the headline."""
    if forecast.phase is Phase.COMPLETE:
        return _describe_season_result(forecast)
    lead_story = select_lead_story(forecast, previous_forecast, rules, events)
    sentences = [
        *_describe_opening_day(forecast),
        *_describe_other_statuses(events, lead_story, rules),
        *_describe_tie_playoffs(forecast, previous_forecast, rules),
        *_describe_largest_changes(forecast, previous_forecast, rules),
        _describe_favorites(forecast, rules),
    ]
    return " ".join(sentences)


def build_season_summary(last_forecast: Forecast, rules: Rules, is_past: bool) -> str:
    """Describe how a season ended, or its state on the last stored day.

    Args:
        last_forecast: The forecast of the season's last stored day.
        rules: The rules that `last_forecast` was computed under.
        is_past: Whether the season will have no more games, even if it is incomplete.
    """
    if last_forecast.phase is Phase.COMPLETE:
        return (
            f"{build_headline(last_forecast, None, rules, [])}. "
            f"{_describe_season_result(last_forecast)}"
        )
    if not is_past or rules.last_stage in last_forecast.withheld_stages:
        return build_lede(last_forecast, None, rules, [])
    time_phrase = (
        "When play stopped" if rules.calendar.abandoned_on else "On the last day that is stored"
    )
    return (
        f"{time_phrase}, the {_format_top_contenders(last_forecast, rules)} had the best odds to "
        f"{_get_title_verb_phrase(rules)}."
    )


def _format_number_word(number: int) -> str:
    return _NUMBER_WORDS.get(number, str(number))


def _format_title_name(rules: Rules) -> str:
    if rules.final:
        return rules.get_round_name(Round.WORLD_SERIES).name
    return "pennants" if len(rules.leagues) > 1 else "pennant"


def _describe_season_result(forecast: Forecast) -> str:
    pennant_winners = sorted(
        list_clinched_teams(forecast, Stage.PENNANT), key=lambda team: -(team.odds.champion or 0)
    )
    final_series = [series for series in forecast.bracket if series.round is Round.WORLD_SERIES]
    if final_series:
        win_count, loss_count = sorted(
            (side.total_wins for side in final_series[0].sides), reverse=True
        )
        champion, runner_up = (f"{team.name} ({format_record(team)})" for team in pennant_winners)
        return (
            f"The {champion} beat the {runner_up}, {pluralize(win_count, 'game')} to "
            f"{loss_count or 'none'}."
        )
    return " ".join(
        f"The {team.name} went {format_record(team)} and took the {team.league} pennant."
        for team in pennant_winners
    )


def _group_status_events(events: Iterable[Event], rules: Rules) -> list[StatusStory]:
    """Merge the clinches or eliminations in `events` that are of one stage, keeping their order."""
    return [
        StatusStory(kind, stage, [rules.get_team(event.team) for event in group])
        for (kind, stage), group in groupby(events, lambda event: (event.kind, event.stage))
        if kind is not EventKind.ODDS_CHANGED
    ]


def _describe_opening_day(forecast: Forecast) -> list[str]:
    if forecast.phase is Phase.PRESEASON and forecast.games:
        return [f"The season opens on {format_long_date(forecast.games[0].date)}."]
    return []


def _describe_other_statuses(
    events: Sequence[Event], lead_story: LeadStory, rules: Rules
) -> list[str]:
    """Return a sentence for each clinch or elimination whose teams the headline does not name."""
    return [
        f"{format_team_names(story.teams)} {describe_status(*story, rules)}."
        for story in _group_status_events(events, rules)
        if story != lead_story or len(story.teams) > MAX_NAMED_TEAMS
    ]


def _describe_tie_playoffs(
    forecast: Forecast, previous_forecast: Forecast | None, rules: Rules
) -> list[str]:
    """Return a sentence for each tiebreaker playoff that is undecided or has just ended."""
    previous_playoffs = (previous_forecast or forecast).tie_playoffs
    return [
        describe_tie_playoff(playoff, rules)
        for playoff in forecast.tie_playoffs
        if not playoff.is_over or playoff not in previous_playoffs
    ]


def _describe_largest_changes(
    forecast: Forecast, previous_forecast: Forecast | None, rules: Rules
) -> list[str]:
    movers = find_daily_movers(forecast, previous_forecast, rules)
    extremes = [mover for mover in movers[:1] if mover.change > 0]
    extremes += [mover for mover in movers[-1:] if mover.change < 0]
    clauses = [
        f"the {mover.team.nickname} {'gained' if mover.change > 0 else 'lost'} "
        f"{format_decimal(100 * abs(mover.change))} points"
        for mover in extremes
    ]
    adjective = get_stage_labels(forecast.get_headline_stage(rules), rules).adjective
    return [f"In {adjective} odds, {join_with_and(clauses)}."] if clauses else []


def _describe_favorites(forecast: Forecast, rules: Rules) -> str:
    if rules.last_stage in forecast.withheld_stages:
        return (
            f"The odds to {_get_title_verb_phrase(rules)} are on hold until this site's rules "
            "match the postseason."
        )
    if (
        forecast.phase is Phase.POSTSEASON
        and len(list_title_contenders(forecast, rules)) < MAX_NAMED_TEAMS
    ):
        return f"It is down to the {_format_top_contenders(forecast, rules)}."
    if forecast.phase is Phase.PRESEASON and not _list_clear_favorites(forecast, rules):
        return "The best teams' odds are too close to tell apart."
    return (
        f"The {_format_top_contenders(forecast, rules)} have the best odds to "
        f"{_get_title_verb_phrase(rules)}."
    )


def _list_clear_favorites(forecast: Forecast, rules: Rules) -> list[TeamForecast]:
    """Return the teams whose title odds are within simulation noise of the best.

    The list is empty if that does not single out a few teams, or if the model has too few games.
    """
    contenders = list_title_contenders(forecast, rules)
    odds = [get_stage_odds(team, rules.last_stage).probability for team in contenders]
    # Two multinomial proportions p and q differ with a variance of at most (p + q) / n.
    favorites = [
        team
        for team, probability in zip(contenders, odds, strict=True)
        if odds[0] - probability
        <= _NOISE_STANDARD_ERRORS * math.sqrt((odds[0] + probability) / forecast.simulations)
    ]
    is_clear = len(favorites) <= min(MAX_NAMED_TEAMS, max(len(contenders) - 1, 1))
    return favorites if is_clear and not has_too_few_games(forecast.model, forecast) else []


def _format_top_contenders(forecast: Forecast, rules: Rules) -> str:
    top_teams, stage = (
        list_title_contenders(forecast, rules)[:MAX_NAMED_TEAMS],
        rules.last_stage,
    )
    return join_with_and(
        [f"{team.nickname} ({get_stage_odds(team, stage).text})" for team in top_teams]
    )


def _get_title_verb_phrase(rules: Rules) -> str:
    return get_stage_labels(rules.last_stage, rules).verb_phrase
