"""The view model of the panel that shows a fan's chosen team at the top of the front page.

The page has a hidden panel for every team, so that it is the same for every visitor.
"""

from collections.abc import Sequence
from typing import NamedTuple

from pennant.league.games import PENDING_STATUSES, Game, Status
from pennant.league.stages import ClinchStatus, Stage
from pennant.presentation.achievements import Achievement, find_achievement
from pennant.presentation.odds_changes import MIN_VISIBLE_CHANGE
from pennant.presentation.stages import DisplayOdds, get_labels_by_stage, get_stage_odds
from pennant.reports.forecast import Forecast, GameForecast, TeamForecast
from pennant.reports.live import ScoreboardGame
from pennant.web.page_state import PageState
from pennant.web.view_models.game_impact import GameNightView
from pennant.web.view_models.scoreboard import ScoreboardView

MAX_RECOMMENDATIONS = 3
_STARTED_STATUSES = (Status.LIVE, Status.SUSPENDED, Status.FINAL)


class Recommendation(NamedTuple):
    """Another game that affects a team, with the code of the side to cheer for and of the other."""

    preferred_team: str
    opposing_team: str


class TeamPanel(NamedTuple):
    """One team's panel.

    Attributes:
        team: The team's forecast.
        odds_by_stage: Its odds of the page's headline stage, then of the other main stages.
        achievement: Its highest clinch, if it is still playing or has won the title.
        live_game: Its game on today's scoreboard, if one has started.
        next_game: Its next game that has not started, or None if none is known.
        win_probability: Its probability of winning `next_game`, if the forecast has that game.
        recommendations: The other games that matter most to it.
    """

    team: TeamForecast
    odds_by_stage: dict[Stage, DisplayOdds]
    achievement: Achievement | None
    live_game: ScoreboardGame | None
    next_game: GameForecast | Game | None
    win_probability: float | None
    recommendations: list[Recommendation]


def build_team_panels(
    page_state: PageState,
    forecast: Forecast,
    game_night: GameNightView,
    scoreboard: ScoreboardView | None,
) -> list[TeamPanel]:
    """Build the panel of each team of `forecast`."""
    rules = page_state.get_report_rules(forecast)
    second_stage = Stage.PENNANT if forecast.is_field_set else Stage.DIVISION
    stages = [
        stage
        for stage in dict.fromkeys((game_night.stage, second_stage, rules.last_stage))
        if stage in get_labels_by_stage(rules)
    ]
    board_games = scoreboard.live.games if scoreboard else []
    started_games = [game for game in board_games if game.status in _STARTED_STATUSES]
    ended_ids = {game.id for game in board_games if game.status not in PENDING_STATUSES}
    open_games = [game for game in forecast.games if game.id not in ended_ids]
    upcoming_games: list[GameForecast | Game] = [
        *open_games,
        *_list_scheduled_games(page_state, forecast, game_night),
    ]
    excluded_ids = ended_ids | {game.id for game in started_games}
    next_games = _index_first_games(
        [game for game in upcoming_games if game.id not in excluded_ids]
    )
    live_games = _index_first_games(started_games[::-1])
    return [
        TeamPanel(
            team,
            {stage: get_stage_odds(team, stage) for stage in stages},
            find_achievement(team, forecast, None, rules),
            live_games.get(team.team),
            next_games.get(team.team),
            _get_win_probability(next_games.get(team.team), team.team),
            _list_recommendations(team, open_games),
        )
        for team in forecast.teams
    ]


def _list_scheduled_games(
    page_state: PageState, forecast: Forecast, game_night: GameNightView
) -> list[Game]:
    """Return the games scheduled after `forecast`'s date, or [] if they could contradict it."""
    if not game_night.is_current:
        return []
    snapshot = page_state.get_forecaster().snapshot
    return [
        game
        for game in snapshot.remaining or snapshot.upcoming_series_games
        if game.date > forecast.date
    ]


def _index_first_games[AnyGame: GameForecast | Game | ScoreboardGame](
    games: Sequence[AnyGame],
) -> dict[str, AnyGame]:
    """Return each team's first game in `games`, by team code."""
    return {code: game for game in reversed(games) for code in (game.home, game.away)}


def _get_win_probability(game: GameForecast | Game | None, team_code: str) -> float | None:
    if not isinstance(game, GameForecast):
        return None
    return game.home_win if game.home == team_code else 1 - game.home_win


def _list_recommendations(team: TeamForecast, games: list[GameForecast]) -> list[Recommendation]:
    """Return the results of other teams' `games` that help `team` most, largest swing first."""
    if team.status.playoffs is ClinchStatus.ELIMINATED:
        return []
    swings = [
        (game, game.swings.get(team.team, 0))
        for game in games
        if team.team not in (game.home, game.away)
    ]
    recommendations = (
        Recommendation(game.home, game.away) if swing > 0 else Recommendation(game.away, game.home)
        for game, swing in sorted(swings, key=lambda pair: -abs(pair[1]))
        if abs(swing) >= MIN_VISIBLE_CHANGE
    )
    return [*dict.fromkeys(recommendations)][:MAX_RECOMMENDATIONS]
