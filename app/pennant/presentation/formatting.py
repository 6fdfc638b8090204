"""Formats numbers, dates, times and team names. Every function here is also a Jinja filter.

A value of None is formatted as `MISSING`.
"""

import datetime as dt
from collections.abc import Iterable, Sequence

from pennant.clock import EASTERN
from pennant.league.games import Status
from pennant.league.teams import Team
from pennant.reports.base import TeamReport
from pennant.reports.forecast import GameForecast, TeamForecast
from pennant.reports.health import IMPORTS_SOURCE, Health
from pennant.reports.schedule import ListedGame
from pennant.reports.standings import TeamStanding, WinLossTie
from pennant.text import join_with_and, pluralize

MISSING = "–"


def format_percent(fraction: float | None, digits: int = 1) -> str:
    """Format `fraction` as a percentage. Use `format_odds` for a probability."""
    return MISSING if fraction is None else f"{fraction:.{digits}%}"


def format_odds(probability: float | None) -> str:
    """Format an unproven `probability`, never rounding it to 0% or 100%: "<0.1%", "42.5%"."""
    if probability is not None and not 0.001 <= probability <= 0.999:
        return "<0.1%" if probability < 0.5 else ">99.9%"
    return format_percent(probability)


def format_game_odds(probability: float) -> str:
    """Format a single game's `probability` as a whole percentage, never as 0% or 100%."""
    if not 0.01 <= probability <= 0.99:
        return "<1%" if probability < 0.5 else ">99%"
    return format_percent(probability, 0)


def format_one_in(probability: float, simulation_count: int) -> str:
    """Format a small `probability` to two significant figures: "1 in 1,300".

    Zero is formatted as "0 in `simulation_count`".
    """
    if not probability:
        return f"0 in {simulation_count:,}"
    return f"1 in {float(f'{1 / probability:.2g}'):,.12g}"


def format_decimal(value: float | None, digits: int = 1) -> str:
    """Format `value` with `digits` decimals, thousands separators and a Unicode minus sign."""
    return MISSING if value is None else f"{value:z,.{digits}f}".replace("-", "−")


def format_signed(value: float | None, digits: int = 1) -> str:
    """Format `value` as `format_decimal` does, with a plus sign if it rounds above zero."""
    sign = "+" if value is not None and round(value, digits) > 0 else ""
    return sign + format_decimal(value, digits)


def format_points(change: float | None) -> str:
    """Format a `change` in probability as percentage points: 0.025 is "+2.5"."""
    return MISSING if change is None else format_signed(100 * change)


def format_win_percentage(fraction: float | None) -> str:
    """Format `fraction` as a baseball winning percentage: ".583"."""
    return format_decimal(fraction, 3).removeprefix("0")


def format_record(record: TeamForecast | TeamStanding | WinLossTie) -> str:
    """Format `record` as "80–46", or as "80–46–7" if it has ties."""
    return f"{record.wins}–{record.losses}" + (f"–{record.ties}" if record.ties else "")


def format_record_percentage(record: WinLossTie) -> str:
    """Format the winning percentage of `record`, or `MISSING` if it has no win or loss."""
    decision_count = record.wins + record.losses
    return format_win_percentage(record.wins / decision_count if decision_count else None)


def format_projected_record(team: TeamForecast) -> str:
    """Format `team`'s projected record, rounded so that wins and losses sum to its game count."""
    wins = round(team.expected_wins)
    losses = round(team.expected_wins + team.expected_losses) - wins
    return format_record(WinLossTie(wins=wins, losses=losses, ties=team.ties))


def format_games_back(games: float | None) -> str:
    """Format `games` behind: 2.5 is "2½", −2.5 (ahead) is "+2½", and 0 is `MISSING`."""
    if not games:
        return MISSING
    return f"{'+' if games < 0 else ''}{int(abs(games)) or ''}{'½' if games % 1 else ''}"


def format_score(first_score: int | None, second_score: int | None) -> str:
    """Format a game's or a series' score, higher number first: "4–3". None counts as 0."""
    low_score, high_score = sorted((first_score or 0, second_score or 0))
    return f"{high_score}–{low_score}"


def format_team_names(teams: Iterable[Team | TeamReport]) -> str:
    """Format `teams` as the subject of a sentence: "The Mets and Braves"."""
    return f"The {join_with_and([team.nickname for team in teams])}"


def format_streak(streak: int) -> str:
    """Format `streak`: 3 is "W3", −2 is "L2", and 0 is `MISSING`."""
    return f"{'W' if streak > 0 else 'L'}{abs(streak)}" if streak else MISSING


def format_count(number: float) -> str:
    """Format `number` as an integer with thousands separators."""
    return format_decimal(number, 0)


def format_long_date(day: dt.date) -> str:
    """Format `day` as "August 12, 2024"."""
    return f"{day:%B} {day.day}, {day.year}"


def format_short_date(day: dt.date) -> str:
    """Format `day` as "Aug 12"."""
    return f"{day:%b} {day.day}"


def format_weekday_date(day: dt.date) -> str:
    """Format `day` as "Monday, August 12"."""
    return f"{day:%A, %B} {day.day}"


def format_time(timestamp: dt.datetime) -> str:
    """Format the time of day of `timestamp` in Eastern Time: "7:10 p.m. ET"."""
    eastern_time = timestamp.astimezone(EASTERN)
    period = "a.m." if eastern_time.hour < 12 else "p.m."
    return f"{eastern_time.hour % 12 or 12}:{eastern_time:%M} {period} ET"


def format_game_time(game: ListedGame) -> str:
    """Return a short label for `game`: a status such as "Postponed", "7:10", "G2" or ""."""
    if game.status is not Status.SCHEDULED:
        return game.status.capitalize()
    if game.start:
        return format_time(game.start).split()[0]
    return f"G{game.game_number}" if game.game_number > 1 else ""


def format_doubleheader_label(
    game: GameForecast | ListedGame, day_games: Sequence[GameForecast | ListedGame]
) -> str:
    """Return "game 1" or "game 2" if `game` is part of a doubleheader, or else "".

    `day_games` must be in playing order.
    """
    matchup_games = [
        other_game
        for other_game in day_games
        if {other_game.away, other_game.home} == {game.away, game.home}
    ]
    return f"game {matchup_games.index(game) + 1}" if len(matchup_games) > 1 else ""


def format_timestamp(timestamp: dt.datetime) -> str:
    """Format `timestamp` in Eastern Time: "August 12, 2024, 7:10 p.m. ET"."""
    return f"{format_long_date(timestamp.astimezone(EASTERN))}, {format_time(timestamp)}"


def format_stale_reasons(health: Health) -> str:
    """Return the sentences that say why the latest odds are out of date, given `health`."""
    sentences = []
    if health.overdue_games:
        sentences.append(
            f"No result is in for {pluralize(health.overdue_games, 'scheduled game')}, "
            "which the odds still count as unplayed."
        )
    if health.fetched_at and health.source != IMPORTS_SOURCE:
        sentences.append(f"Scores were last fetched on {format_timestamp(health.fetched_at)}.")
    return " ".join(sentences)
