"""View models for lists of remaining games: pages that never split a day, and the empty list."""

import datetime as dt
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from pennant.errors import NotFoundError
from pennant.league.stages import ClinchStatus
from pennant.presentation.team_summary import describe_postseason_status
from pennant.reports.forecast import Phase
from pennant.reports.forecast_extracts import ScheduleStrengths, TeamSchedule
from pennant.reports.schedule import RemainingGame
from pennant.web.page_state import PageState
lazy from pennant.forecasting.forecaster import Forecaster

GamesByDate = dict[dt.date, list[RemainingGame]]


class GamePage(NamedTuple):
    """One page of games.

    Attributes:
        games_by_date: The page's games.
        previous_start: The first date of the previous page, or None on the first page.
        next_start: The first date of the next page, or None on the last page.
    """

    games_by_date: GamesByDate
    previous_start: dt.date | None
    next_start: dt.date | None


def paginate_games(
    games: Sequence[RemainingGame], start: dt.date | None, page_size: int
) -> GamePage:
    """Return the page of `games` that includes the date `start`, or the first page if it is None.

    Each page ends with the day that brings it to at least `page_size` games.
    """
    pages = _split_into_pages(games, page_size)
    start_dates = [min(page) for page in pages if page]
    page_index = sum(start_date <= start for start_date in start_dates[1:]) if start else 0
    previous_start, _, next_start = [None, *start_dates, None, None][page_index : page_index + 3]
    return GamePage(pages[page_index], previous_start, next_start)


def explain_empty_schedule(
    page_state: PageState, forecaster: Forecaster, league: str, team_code: str
) -> str:
    """Explain why no games are listed: all are played, or the next are not yet known.

    `league` and `team_code` are the page's filters, or "" for no filter.
    """
    if not forecaster.has_odds or forecaster.phase is Phase.COMPLETE:
        return "No games are left on the schedule."
    forecast = page_state.load_forecast()
    rules = page_state.get_report_rules(forecast)
    contenders = [
        team
        for team in forecast.teams
        if team_code in ("", team.team)
        and league in ("", team.league)
        and getattr(team.status, rules.last_stage) is ClinchStatus.OPEN
    ]
    if not contenders:
        return "No games are left on the schedule."
    if forecaster.phase is not Phase.POSTSEASON:
        return "No regular-season games are left, and the postseason's are not yet known."
    status_sentence = "The postseason is not over."
    if team_code:
        status_sentence = describe_postseason_status(
            contenders[0], forecast, rules, f"The {contenders[0].nickname}"
        )
    return f"{status_sentence} The next games will be listed once they are known."


def _split_into_pages(games: Sequence[RemainingGame], page_size: int) -> list[GamesByDate]:
    pages: list[GamesByDate] = [{}]
    for date, day_games in groupby(sorted(games, key=_get_start_sort_key), lambda game: game.date):
        if sum(map(len, pages[-1].values())) >= page_size:
            pages.append({})
        pages[-1][date] = list(day_games)
    return pages


def _get_start_sort_key(game: RemainingGame) -> tuple[dt.date, float]:
    return game.date, game.start.timestamp() if game.start else float("inf")


def list_schedule_strengths(page_state: PageState, league_code: str) -> list[TeamSchedule]:
    """Return the remaining strength of schedule of each team of `league_code`, or of all if "".

    The list is empty if the day has no forecast, or if all schedules are equally strong.
    """
    try:
        teams = ScheduleStrengths.from_forecast(page_state.load_forecast()).teams
    except NotFoundError:
        return []
    if all(team.rank == 1 for team in teams):
        return []
    return [team for team in teams if league_code in ("", team.league)]
