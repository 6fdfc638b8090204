"""Counts a forecast's simulated seasons by each team's next games, series and opponents."""

import datetime as dt
from collections.abc import Collection, Iterator, Sequence
from copy import replace

import numpy as np

from pennant.forecasting.forecaster import Forecaster
from pennant.forecasting.simulation import Simulation
from pennant.forecasting.team_odds import build_team_odds
from pennant.league.games import Game, Round, Status
from pennant.league.snapshot import Snapshot
from pennant.league.stages import Stage
from pennant.model.simulation.conditioning import GameGroup
from pennant.model.simulation.layout import SERIES_PER_LEAGUE, WORLD_SERIES_INDEX
from pennant.reports.conditional_counts import (
    NEXT_GAME_COUNTS,
    ConditionalCounts,
    CountTable,
    MeetingCounts,
    SeriesCounts,
    TeamCounts,
)
from pennant.reports.forecast import Forecast

# The longest interval between two games of one series, which allows for days off and rain.
_MAX_SERIES_GAP = dt.timedelta(days=3)


class ConditionCounter:
    """Runs one simulation that gives both a forecast and its conditional counts.

    Args:
        forecaster: The day.
        simulation: A simulation that `forecaster` built.
        team_codes: The teams to count, or None for all.
        next_game_counts: The numbers of next games by whose record to count.

    Attributes:
        simulation: A copy of the argument that also counts. Its `outcomes` are the same.
    """

    def __init__(
        self,
        forecaster: Forecaster,
        simulation: Simulation,
        team_codes: Collection[str] | None = None,
        next_game_counts: Sequence[int] = NEXT_GAME_COUNTS,
    ) -> None:
        self._forecaster, snapshot = forecaster, forecaster.snapshot
        self._next_games: dict[str, dict[int, list[Game]]] = {}
        self._series: dict[str, list[list[Game]]] = {}
        for code, games in _group_remaining_games(snapshot).items():
            if team_codes is None or code in team_codes:
                prefixes = (games[:game_count] for game_count in next_game_counts)
                self._next_games[code] = {len(prefix): prefix for prefix in prefixes if prefix}
                self._series[code] = _split_into_series(
                    [game for game in games if not _is_undated(game, snapshot.date)]
                )
        rows = simulation.planner.rows
        groups = [
            GameGroup(snapshot.team_indexes[code], [rows[game.id] for game in games])
            for code, series in self._series.items()
            for games in (*self._next_games[code].values(), *series)
        ]
        self.simulation = replace(simulation, game_groups=groups)

    def build_counts(self) -> ConditionalCounts:
        """Return the counts, running the simulation if it has not run."""
        tables = (table.tolist() for table in self.simulation.group_tables)
        meetings = self._count_meetings()
        teams = {
            code: TeamCounts(
                next_games={game_count: next(tables) for game_count in self._next_games[code]},
                series=[self._build_series(code, games, next(tables)) for games in series],
                meetings=meetings[code],
            )
            for code, series in self._series.items()
        }
        return ConditionalCounts(stages=list(Stage), teams=teams)

    def has_same_odds(self, forecast: Forecast) -> bool:
        """Return whether the simulation gives exactly the odds that `forecast` has."""
        odds_by_team = build_team_odds(self.simulation.outcomes)
        return odds_by_team.keys() == {team.team for team in forecast.teams} and all(
            odds in (None, getattr(odds_by_team[team.team], stage))
            for team in forecast.teams
            for stage, odds in team.odds
        )

    def _build_series(self, team_code: str, games: list[Game], table: CountTable) -> SeriesCounts:
        is_first_series = games is self._series[team_code][0]
        played_games = (
            _iter_played_series_games(self._forecaster.snapshot, team_code, games[0])
            if is_first_series
            else ()
        )
        winners, opponent = [game.winner for game in played_games], games[0].get_opponent(team_code)
        return SeriesCounts(
            opponent=opponent,
            is_home=games[0].home == team_code,
            start_date=games[0].last_day,
            end_date=games[-1].last_day,
            game_ids=[game.id for game in games],
            wins=winners.count(team_code),
            losses=winners.count(opponent),
            table=table,
        )

    def _count_meetings(self) -> dict[str, list[MeetingCounts]]:
        """Return each team's postseason series by team code, except those that are withheld."""
        rules, tally = self._forecaster.rules, self.simulation.outcomes.tally
        series_indexes: dict[Round, list[int]] = {Round.WORLD_SERIES: [WORLD_SERIES_INDEX]}
        for league_index, league in enumerate(rules.leagues):
            for index, series in enumerate(league.format.bracket, league_index * SERIES_PER_LEAGUE):
                series_indexes.setdefault(series.round, []).append(index)
        codes = list(rules.team_indexes)
        meetings: dict[str, list[MeetingCounts]] = {code: [] for code in codes}
        for round, indexes in series_indexes.items():
            if self._forecaster.withholding.is_round_withheld(round):
                continue
            guest_won, host_won = tally.meetings[indexes].sum(axis=0).transpose(2, 0, 1)
            win_counts = host_won + guest_won.T
            season_counts = win_counts + win_counts.T
            for team, opponent in np.argwhere(season_counts).tolist():
                counts = int(season_counts[team, opponent]), int(win_counts[team, opponent])
                meetings[codes[team]].append(MeetingCounts(round, codes[opponent], *counts))
        return meetings


def build_forecast_with_counts(
    forecaster: Forecaster,
    model: str,
    simulation_count: int,
    seed: int | None = None,
    next_game_counts: Sequence[int] = NEXT_GAME_COUNTS,
    *,
    include_games: bool = True,
) -> tuple[Forecast, ConditionalCounts]:
    """Return the result of `Forecaster.build_forecast` and all teams' counts, from one run."""
    simulation = forecaster.build_simulation(model, simulation_count, seed)
    counter = ConditionCounter(forecaster, simulation, next_game_counts=next_game_counts)
    forecast = forecaster.to_forecast(counter.simulation, model, include_games=include_games)
    return forecast, counter.build_counts()


def _group_remaining_games(snapshot: Snapshot) -> dict[str, list[Game]]:
    """Return each team's remaining games in playing order, those without a date last."""
    games_by_team: dict[str, list[Game]] = {code: [] for code in snapshot.team_indexes}
    for game in sorted(
        snapshot.remaining,
        key=lambda game: (_is_undated(game, snapshot.date), game.last_day, game.date, game.number),
    ):
        games_by_team[game.home].append(game)
        games_by_team[game.away].append(game)
    return games_by_team


def _is_undated(game: Game, date: dt.date) -> bool:
    """Return whether `game` was called off by `date` and has no new date."""
    return game.status in (Status.POSTPONED, Status.SUSPENDED) and game.date <= date


def _is_same_series(earlier_game: Game, later_game: Game) -> bool:
    return (
        earlier_game.home == later_game.home
        and earlier_game.away == later_game.away
        and later_game.last_day - earlier_game.last_day <= _MAX_SERIES_GAP
    )


def _split_into_series(games: Sequence[Game]) -> list[list[Game]]:
    """Split one team's `games`, which are in playing order, into series."""
    series: list[list[Game]] = []
    for game in games:
        if series and _is_same_series(series[-1][-1], game):
            series[-1].append(game)
        else:
            series.append([game])
    return series


def _iter_played_series_games(
    snapshot: Snapshot, team_code: str, next_game: Game
) -> Iterator[Game]:
    """Yield the finished games of the series that `team_code` continues with `next_game`."""
    for game in reversed(snapshot.played):
        if team_code in (game.home, game.away):
            if not _is_same_series(game, next_game):
                return
            yield (next_game := game)
