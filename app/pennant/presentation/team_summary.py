"""Builds the short text summary of a team's season."""

from collections.abc import Sequence

from pennant.league.rules import Rules
from pennant.league.stages import ClinchStatus, Stage
from pennant.presentation.bracket import BracketMatchup, find_latest_matchup, find_pending_matchup
from pennant.presentation.formatting import (
    format_games_back,
    format_projected_record,
    format_record,
    format_score,
)
from pennant.presentation.stages import build_all_stage_labels
from pennant.presentation.ties import describe_tie_playoff
from pennant.reports.forecast import Forecast, TeamForecast
from pennant.reports.schedule import RemainingGame
from pennant.reports.standings import Standings, TeamStanding
from pennant.text import format_ordinal, pluralize

# A wild-card contender's gap to first place is stated only if its division odds exceed this
# fraction of its playoff odds.
_MIN_DIVISION_ODDS_RATIO = 0.2
_WITHHELD_SENTENCE = "Some of their odds are on hold: the postseason format is not as expected."


def build_team_summary(
    team: TeamForecast, standings: Standings, forecast: Forecast, rules: Rules
) -> str:
    """Describe `team`'s record and rank, then its projected record or its postseason status."""
    standing = next(
        team_standing for team_standing in standings.teams if team_standing.team == team.team
    )
    return " ".join(
        filter(
            None,
            [
                _describe_record(team, standing, standings, rules),
                _describe_projection(team, forecast, rules),
                _WITHHELD_SENTENCE if team.withheld_stages else "",
            ],
        )
    )


def describe_postseason_status(
    team: TeamForecast, forecast: Forecast, rules: Rules, subject: str
) -> str:
    """Describe `team`'s tiebreaker or latest series, and any series whose opponent is undecided.

    `subject` starts the sentence: "They" or "The Tigers". Returns "" if there is nothing to report.
    """
    for playoff in forecast.tie_playoffs:
        is_latest = not playoff.is_over or team.status.playoffs is ClinchStatus.ELIMINATED
        if team.team in playoff.teams and is_latest:
            return describe_tie_playoff(playoff, rules)
    latest_matchup, pending_matchup = (
        find_latest_matchup(forecast, rules, team.team),
        find_pending_matchup(forecast, rules, team),
    )
    nicknames = {other_team.team: other_team.nickname for other_team in forecast.teams}
    sentences = (
        [f"{subject} {_describe_series(latest_matchup, team.team, nicknames)}."]
        if latest_matchup
        else []
    )
    if pending_matchup:
        sentences.append(
            f"The {team.nickname} await their opponent in the {pending_matchup.title}."
        )
    if not sentences and team.status.pennant is ClinchStatus.CLINCHED:
        verb = "clinched" if rules.final and len(rules.leagues) == 1 else "won"
        return f"{subject} {verb} {build_all_stage_labels(rules)[Stage.PENNANT].noun_phrase}."
    return " ".join(sentences)


def describe_remaining_games(
    team_code: str, games: Sequence[RemainingGame], forecast: Forecast, rules: Rules
) -> str:
    """Describe how many games `team_code` has left. `games` are those certain to be played.

    A series may go on after those, so its sentence gives the range.
    """
    matchup = find_latest_matchup(forecast, rules, team_code) if forecast.is_postseason else None
    series_states = [
        ("tiebreaker", playoff.best_of, playoff.wins)
        for playoff in forecast.tie_playoffs
        if team_code in playoff.teams and not playoff.is_over
    ]
    if matchup and not matchup.is_over:
        first, second = matchup.series.sides
        series_states.append(
            (matchup.title, matchup.series.best_of, (first.total_wins, second.total_wins))
        )
    if not series_states:
        home_count = sum(game.home == team_code for game in games)
        return f"{pluralize(len(games), 'game')} to play, {home_count} at home."
    title, best_of, wins = series_states[0]
    min_count, max_count = best_of // 2 + 1 - max(wins), best_of - sum(wins)
    if min_count == max_count:
        return f"The {title} has {pluralize(max_count, 'game')} left."
    separator = "or" if max_count == min_count + 1 else "to"
    return (
        f"The {title} has {min_count} {separator} {max_count} games left. Those listed are certain "
        "to be played."
    )


def _describe_record(
    team: TeamForecast, standing: TeamStanding, standings: Standings, rules: Rules
) -> str:
    """Return a sentence on `team`'s record and its rank in the division and wild-card races."""
    if not team.wins + team.losses:
        return f"The {team.nickname} have yet to play."
    is_in_progress = team.remaining or team.status.division is ClinchStatus.OPEN
    record_text = format_record(team)
    if standing.is_in_second_half:
        half_record = format_record(standing.race_record)
        record_text = f"{half_record} in the second half ({record_text} in all)"
    record = f"The {team.nickname} {'are' if is_in_progress else 'finished'} {record_text}"
    race_name = f"the {rules.get_division_title(team.team)}"
    division_standings = [
        team_standing
        for team_standing in standings.teams
        if (team_standing.league, team_standing.division) == (team.league, team.division)
    ]
    division_phrase = _describe_division_rank(
        standing, race_name, leader_count=sum(not rival.games_back for rival in division_standings)
    )
    if wild_card_phrase := _describe_wild_card_rank(team, standing, standings, rules):
        if standing.games_back and not _is_division_contender(team):
            division_phrase = f"{format_ordinal(standing.division_rank)} in {race_name}"
        return f"{record}, {division_phrase}, and {wild_card_phrase}."
    return f"{record}, {division_phrase}."


def _is_division_contender(team: TeamForecast) -> bool:
    return (team.odds.division or 0) > _MIN_DIVISION_ODDS_RATIO * (team.odds.playoffs or 0)


def _describe_wild_card_rank(
    team: TeamForecast, standing: TeamStanding, standings: Standings, rules: Rules
) -> str | None:
    """Describe `team`'s position in the wild-card race, or return None if it is not in it."""
    league, rank = rules.get_league(team.league), standing.wild_card_rank
    if rank is None or team.status.division is ClinchStatus.CLINCHED:
        return None
    wild_card_count, games_behind = (
        league.format.wild_card_count,
        standing.wild_card_games_back or 0,
    )
    berth = f"{league.code} wild card" if league.has_divisions else "playoff spot"
    last_berth = (
        f"the last {berth}" if wild_card_count > 1 or not league.has_divisions else f"the {berth}"
    )
    held_berth = f"the {format_ordinal(rank)} {berth}" if wild_card_count > 1 else last_berth
    held_berth = held_berth if league.has_divisions else "a playoff spot"
    if team.status.playoffs is ClinchStatus.ELIMINATED:
        was_tied = not standings.games_remaining and games_behind <= 0
        return f"missed {last_berth} on a tiebreak" if was_tied else None
    if team.status.playoffs is ClinchStatus.CLINCHED and not standings.games_remaining:
        return f"took {held_berth}" if team.status.division is ClinchStatus.ELIMINATED else None
    if games_behind > 0:
        return f"are {_format_game_gap(games_behind)} out of {last_berth}"
    trailing_gaps = [
        team_standing.wild_card_games_back or 0
        for team_standing in standings.teams
        if team_standing.league == team.league
        and (team_standing.wild_card_rank or 0) > wild_card_count
    ]
    lead = min(trailing_gaps, default=games_behind) - games_behind
    return (
        f"hold {held_berth}, {_format_game_gap(lead)} clear"
        if lead > 0
        else f"are tied for {last_berth}"
    )


def _format_game_gap(gap: float) -> str:
    return f"{format_games_back(gap)} {'game' if gap <= 1 else 'games'}"


def _describe_division_rank(standing: TeamStanding, race_name: str, leader_count: int) -> str:
    rank, games_behind = standing.division_rank, standing.games_back
    if games_behind > 0:
        return f"{format_ordinal(rank)} in {race_name} and {_format_game_gap(games_behind)} behind"
    if leader_count == 1:
        return f"1st in {race_name}"
    if standing.remaining or standing.proofs.division.verdict is ClinchStatus.OPEN:
        return f"tied for 1st in {race_name}"
    return f"{format_ordinal(rank)} in {race_name} on a tiebreak"


def _describe_projection(team: TeamForecast, forecast: Forecast, rules: Rules) -> str:
    """Describe `team`'s projected record, or its postseason status if it has no games left."""
    if team.remaining:
        return (
            f"They project to finish {format_projected_record(team)}, "
            f"with an 80% range of {team.wins_low} to {team.wins_high} wins."
        )
    return describe_postseason_status(team, forecast, rules, "They")


def _describe_series(matchup: BracketMatchup, team_code: str, nicknames: dict[str, str]) -> str:
    """Return a verb phrase on the state of `matchup`, with `team_code` as its subject."""
    team_side, opponent_side = sorted(matchup.series.sides, key=lambda side: side.team != team_code)
    opponent, title = f"the {nicknames[opponent_side.team]}", f"the {matchup.title}"
    wins, losses = team_side.total_wins, opponent_side.total_wins
    score = format_score(wins, losses)
    head_start = max(team_side.head_start, opponent_side.head_start)
    head_start_phrase = f"a {format_score(head_start, 0)} head start"
    if not matchup.has_started:
        suffix = f", {'with' if team_side.head_start else 'giving up'} {head_start_phrase}"
        return f"meet {opponent} in {title}{suffix if head_start else ''}"
    suffix = f", counting {head_start_phrase}" if head_start else ""
    if wins == losses:
        return f"are tied {score} with {opponent} in {title}{suffix}"
    if matchup.is_over:
        outcome = f"won {title} against" if wins > losses else f"lost {title} to"
        return f"{outcome} {opponent}, {score}{suffix}"
    return f"{'lead' if wins > losses else 'trail'} {opponent} {score} in {title}{suffix}"
