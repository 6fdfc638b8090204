"""Builds a day's events and their sentences: the one definition of what is news.

The headlines, the Atom feeds, `/api/v1/events` and the notifications all use it.
"""

import datetime as dt
from collections.abc import Iterator, Sequence, Set

from pennant.forecasting.clinching.new_statuses import DayState, iter_newsworthy_statuses
from pennant.forecasting.clinching.retractions import ProvenStatus
from pennant.league.games import Round
from pennant.league.rules import Rules
from pennant.league.stages import ROUND_STAGES, ClinchStatus, Stage
from pennant.league.teams import Team
from pennant.presentation.formatting import format_odds, format_team_names
from pennant.presentation.retractions import describe_retractions
from pennant.presentation.stages import get_stage_labels
from pennant.reports.events import Event, EventKind
from pennant.text import format_possessive

# A change in probability over one day that is an event.
MIN_LARGE_CHANGE = 0.1

_ROUND_BY_STAGE = {stage: round for round, stage in ROUND_STAGES.items()}
_SERIES_STAGES = (Stage.DIVISION_SERIES, Stage.LEAGUE_SERIES, Stage.PENNANT, Stage.CHAMPION)


def build_day_events(previous: DayState, current: DayState, rules: Rules) -> list[Event]:
    """Return the events between two consecutive days, most important first.

    A team's change in odds is omitted if the team has another event.
    """
    events = build_status_events(current.statuses - previous.statuses, current.date, rules)
    team_codes = {event.team for event in events}
    return events + [
        event
        for event in _iter_odds_events(previous, current, rules)
        if event.team not in team_codes
    ]


def build_status_events(
    new_statuses: Set[ProvenStatus], date: dt.date, rules: Rules
) -> list[Event]:
    """Return the events that announce `new_statuses` on `date`, most important first."""
    events = []
    for team_code, stage, status in iter_newsworthy_statuses(new_statuses, rules):
        is_series_win = status is ClinchStatus.CLINCHED and stage in _SERIES_STAGES
        kind = EventKind.ADVANCED if is_series_win else EventKind(status)
        teams = [rules.get_team(team_code)]
        events.append(
            Event(
                id=f"{rules.year}-{team_code}-{kind}-{stage}",
                date=date,
                team=team_code,
                kind=kind,
                stage=stage,
                text=f"{format_team_names(teams)} {describe_status(kind, stage, teams, rules)}.",
            )
        )
    return events


def build_retraction_event(retraction: ProvenStatus, date: dt.date, rules: Rules) -> Event:
    """Return the event that withdraws the status `retraction` on `date`."""
    team_code, stage, status = retraction
    return Event(
        id=f"{rules.year}-{team_code}-retracted-{status}-{stage}",
        date=date,
        team=team_code,
        kind=EventKind.RETRACTED,
        stage=stage,
        text=describe_retractions([retraction], rules)[0],
    )


def describe_status(kind: EventKind, stage: Stage, teams: Sequence[Team], rules: Rules) -> str:
    """Return the verb phrase of an event of `kind` for `teams`, such as "clinch the AL East"."""
    is_single_team, has_leagues = len(teams) == 1, len(rules.leagues) > 1
    league = rules.get_league(teams[0].league)
    if kind is EventKind.ELIMINATED and stage is not Stage.DIVISION:
        return "are eliminated"
    noun_phrase = get_stage_labels(stage, rules).noun_phrase
    match rules.qualifying_stage if stage is Stage.PLAYOFFS else stage:
        case Stage.DIVISION if league.has_divisions:
            title = rules.get_division_title(teams[0].code)
            noun_phrase = f"the {title}" if is_single_team else "their divisions"
        case Stage.CHAMPION:
            return f"won the {rules.year} {rules.get_round_name(Round.WORLD_SERIES).name}"
        case Stage.PENNANT if has_leagues:
            noun_phrase = f"the {teams[0].league} pennant" if is_single_team else "the pennants"
        case Stage.DIVISION_SERIES | Stage.LEAGUE_SERIES:
            prefix = f"{teams[0].league} " if is_single_team and has_leagues else ""
            return f"reach the {prefix}{rules.get_round_name(_ROUND_BY_STAGE[stage]).name}"
        case _ if not (is_single_team or kind is EventKind.ELIMINATED):
            return f"each clinch {noun_phrase}"
    verb = "are out of the race for" if kind is EventKind.ELIMINATED else "clinch"
    return f"{verb} {noun_phrase}"


def describe_odds_change(nickname: str, adjective: str, change: float, odds_text: str) -> str:
    """Return a clause such as "The Tigers’ playoff odds rise to 69.5%"."""
    verb = "rise" if change > 0 else "fall"
    return f"The {format_possessive(nickname)} {adjective} odds {verb} to {odds_text}"


def _iter_odds_events(previous: DayState, current: DayState, rules: Rules) -> Iterator[Event]:
    """Yield each large change in playoff odds or, once the field is set, in the last stage's."""
    decided_count = sum(proven.stage is Stage.PLAYOFFS for proven in previous.statuses)
    stage = rules.last_stage if decided_count == len(rules.teams) else Stage.PLAYOFFS
    adjective = get_stage_labels(stage, rules).adjective
    changes = [
        (odds - previous_odds, odds, team)
        for team in rules.teams
        if (odds := current.odds[stage].get(team.code)) is not None
        and (previous_odds := previous.odds[stage].get(team.code)) is not None
    ]
    for change, odds, team in sorted(changes, key=lambda item: -abs(item[0])):
        if round(abs(change), 6) >= MIN_LARGE_CHANGE:
            clause = describe_odds_change(team.nickname, adjective, change, format_odds(odds))
            yield Event(
                id=f"{current.date}-{team.code}-{EventKind.ODDS_CHANGED}",
                date=current.date,
                team=team.code,
                kind=EventKind.ODDS_CHANGED,
                stage=stage,
                text=f"{clause}.",
            )
