"""Builds game lists: the remaining games with their odds, and all games of a season."""

from collections.abc import Collection

from pennant.errors import BadInputError
from pennant.forecasting.what_if.assumptions import EMPTY_WHAT_IF, WhatIf
from pennant.league.games import Game
from pennant.league.rules import Rules
from pennant.league.season import Season
from pennant.league.snapshot import Snapshot
from pennant.reports.schedule import RemainingGame, Schedule, SeasonGame, SeasonGames
from pennant.text import quote_untrusted
lazy from pennant.forecasting.forecaster import Forecaster


def build_remaining_schedule(
    forecaster: Forecaster,
    model: str,
    league: str | None = None,
    team: str | None = None,
    what_if: WhatIf = EMPTY_WHAT_IF,
) -> Schedule:
    """Return the remaining games with their home win probabilities under `model` and `what_if`.

    `league` and `team`, if given, filter the games. An interleague game matches both leagues.
    """
    snapshot, estimate = forecaster.snapshot, forecaster.build_adjusted_estimate(model, what_if)
    upcoming_games = snapshot.remaining or snapshot.upcoming_series_games
    return Schedule(
        **forecaster.build_header(model),
        model=model,
        games=[
            RemainingGame.from_game(game, home_win=round(estimate.predict_home_win(game), 6))
            for game in _filter_games(upcoming_games, forecaster.rules, league, team)
        ],
    )


def build_season_games_report(season: Season, is_demo: bool) -> SeasonGames:
    """Return a report of every game of `season`."""
    games = [SeasonGame.from_game(game) for game in season.games]
    return SeasonGames(season=season.year, demo=is_demo, games=games)


def build_known_season(season: Season, snapshot: Snapshot) -> Season:
    """Return `season` as of `snapshot`: later games are unplayed, or absent if not yet certain."""
    upcoming_games = {
        game.id: game for game in (*snapshot.remaining, *snapshot.upcoming_series_games)
    }
    return Season(
        season.rules,
        (
            upcoming_games.get(game.id, game)
            for game in season.games
            if game.id in upcoming_games or game.last_day <= snapshot.date
        ),
    )


def resolve_league_code(rules: Rules, name: str) -> str:
    """Return the league code in `rules` that matches `name`, ignoring case.

    Raises:
        BadInputError: No league matches.
    """
    codes = {league.code.casefold(): league.code for league in rules.leagues}
    if name.casefold() not in codes:
        choices = " or ".join(codes.values())
        raise BadInputError(f"There is no league {quote_untrusted(name)}; choose {choices}.")
    return codes[name.casefold()]


def _filter_games(
    games: Collection[Game], rules: Rules, league: str | None, team_name: str | None
) -> list[Game]:
    league = league and resolve_league_code(rules, league)
    teams = [rules.get_team(team_name)] if team_name else rules.teams
    team_codes = {team.code for team in teams if league in (None, team.league)}
    return [game for game in games if not team_codes.isdisjoint(game.pair)]
