"""Computes every team's odds while games are in progress.

A game in progress is simulated at its current win probability. The simulation reuses the random
draws of the day's forecast, so the odds change only when the state of a game does.
"""

import hashlib
from collections.abc import Iterable, Mapping
from copy import replace
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pennant.forecasting.forecaster import Forecaster
from pennant.forecasting.game_impact.odds_changes import MIN_LISTED_CHANGE
from pennant.forecasting.simulation import Simulation
from pennant.league.game_state import GameState, LiveGame
from pennant.league.games import Game, Status
from pennant.league.stages import Stage
from pennant.model.innings.win_probability import compute_home_win_probability
from pennant.reports.base import LIVE_KIND, DailyReport, Note
from pennant.reports.forecast import Forecast, LiveForecast
from pennant.reports.live import ScoreboardGame
from pennant.reports.standings import Standings

# These counts keep a poll under half a second. Late in the season, a season costs less to simulate.
# At first pitch, the odds are then within 0.1 to 0.2 points of the full forecast.
_MAX_SIMULATIONS, _MAX_LATE_SIMULATIONS, _MAX_LATE_REMAINING_GAMES = 100_000, 200_000, 450
_MAX_ATTRIBUTION_SIMULATIONS = 25_000


@dataclass(frozen=True, eq=False)
class LiveOdds:
    """One day's figures under one model, given the current state of its games.

    Attributes:
        forecaster: Counts the scoreboard's finals and the probabilities of the games in progress.
        document: Its forecast as the API gives it, with a note that it is live.
        changes: Each unstored game's share of the change in the odds of the headline stage, by game
            id and team code.
    """

    forecaster: Forecaster
    document: Forecast
    changes: dict[str, dict[str, float]]

    @cached_property
    def forecast(self) -> LiveForecast:
        """`document` as pages show it."""
        return LiveForecast(**dict(self.document) | {"notes": _drop_live_note(self.document)})

    @cached_property
    def standings(self) -> Standings:
        """The standings with the scoreboard's finals. They have no win targets."""
        standings = self.forecaster.build_standings(include_targets=False)
        return standings.model_copy(
            update={"demo": self.forecast.demo, "notes": _drop_live_note(standings)}
        )


def list_unstored_results(forecaster: Forecaster, games: Iterable[LiveGame]) -> tuple[Game, ...]:
    """Return the finals among `games` that `forecaster` still counts as remaining."""
    return tuple(
        replace(game, finished=forecaster.snapshot.date)
        for game, *_ in games
        if game.status is Status.FINAL and not game.finished and game.id in forecaster.planner.rows
    )


def build_scoreboard_games(
    forecaster: Forecaster, model: str, games: Iterable[LiveGame]
) -> list[ScoreboardGame]:
    """Return `games` with their win probabilities under `model`, ordered by start time.

    Canceled games are omitted, as are scheduled games of a series that is already decided.
    """
    scoreboard_games = [
        _build_scoreboard_game(live_game, _compute_live_probability(forecaster, model, live_game))
        for live_game in games
        if live_game.game.status is not Status.CANCELLED
        and (
            live_game.game.status is not Status.SCHEDULED
            or live_game.game.id in forecaster.planner.rows
        )
    ]
    return sorted(scoreboard_games, key=lambda game: (game.start is None, game.start))


def collect_live_probabilities(
    forecaster: Forecaster, games: Iterable[ScoreboardGame]
) -> dict[str, float]:
    """Return the home win probability of each game started since the day's forecast, by game id."""
    return {
        game.id: game.home_win
        for game in games
        if game.status is not Status.SCHEDULED
        and game.home_win is not None
        and game.id in forecaster.planner.rows
    }


def compute_live_odds(
    stored_forecaster: Forecaster,
    forecaster: Forecaster,
    home_win_probabilities: Mapping[str, float],
    published_forecast: Forecast,
) -> LiveOdds:
    """Return the odds with the games in progress fixed at their live probabilities.

    Args:
        stored_forecaster: The day, with only the stored results.
        forecaster: The same day, with the scoreboard's finals too.
        home_win_probabilities: The probability of a home win in each game in progress, by game id.
        published_forecast: Supplies the model, and an upper limit on the number of seasons.
    """
    model, simulation_count = published_forecast.model, published_forecast.simulations
    live_forecaster = forecaster.with_live_probabilities(home_win_probabilities)
    is_late = len(forecaster.snapshot.remaining) <= _MAX_LATE_REMAINING_GAMES
    max_count = _MAX_LATE_SIMULATIONS if is_late else _MAX_SIMULATIONS
    forecast = live_forecaster.build_forecast(
        model, min(simulation_count, max_count), thread_count=1
    )
    inputs = repr((forecast.inputs_digest, sorted(home_win_probabilities.items())))
    metadata = {
        "demo": published_forecast.demo,
        "inputs_digest": hashlib.sha256(inputs.encode()).hexdigest(),
    }
    unstored_probabilities = {
        game.id: float(game.winner == game.home)
        for game in forecaster.season.results
        if game.winner and game.id in stored_forecaster.planner.rows
    }
    unstored_probabilities |= {
        game_id: probability
        for game_id, probability in home_win_probabilities.items()
        if game_id in stored_forecaster.planner.rows
    }
    changes = _attribute_changes(
        stored_forecaster.build_simulation(
            model, min(simulation_count, _MAX_ATTRIBUTION_SIMULATIONS), thread_count=1
        ),
        unstored_probabilities,
        forecast.get_headline_stage(forecaster.rules),
    )
    return LiveOdds(live_forecaster, forecast.model_copy(update=metadata), changes)


def _drop_live_note(report: DailyReport) -> list[Note]:
    """Return the other notes of `report`. A page marks these documents as live itself."""
    return [note for note in report.notes if note.kind != LIVE_KIND]


def _compute_live_probability(
    forecaster: Forecaster, model: str, live_game: LiveGame
) -> float | None:
    """Return the current home win probability, or None for a started game with no known state."""
    game, state = live_game.game, live_game.state
    if game.status is Status.FINAL:
        return float(game.winner == game.home) if game.winner else None
    if live_game.last_inning and not state and game.status in (Status.LIVE, Status.SUSPENDED):
        # The start of the inning is the best guess.
        state = GameState(
            inning=live_game.last_inning,
            away_score=game.away_score or 0,
            home_score=game.home_score or 0,
        )
    if game.status is not Status.SCHEDULED and not state:
        return None
    probability = forecaster.get_estimate(model).predict_home_win(game)
    if state:
        probability = compute_home_win_probability(
            state, probability, forecaster.rules.has_runner_in_extras(game)
        )
    return round(probability, 6)


def _build_scoreboard_game(live_game: LiveGame, home_win: float | None) -> ScoreboardGame:
    game, state, delay_reason, last_inning, rescheduled_to = live_game
    if state:
        progress = {name: getattr(state, name) for name in ("inning", "half", "outs", "bases")}
    else:
        progress = {"final_inning" if game.status is Status.FINAL else "inning": last_inning}
    return ScoreboardGame.from_game(
        game,
        home_win=home_win,
        delay_reason=delay_reason,
        rescheduled_to=rescheduled_to,
        **progress,
    )


def _attribute_changes(
    simulation: Simulation, home_win_probabilities: Mapping[str, float], stage: Stage
) -> dict[str, dict[str, float]]:
    """Return each game's share of the change in the odds of `stage`, by game id and team code.

    A team that is not in the game is included only if its share reaches both `MIN_LISTED_CHANGE`
    and the simulation noise.
    """
    if not home_win_probabilities:
        return {}
    snapshot, shares = (
        simulation.planner.snapshot,
        simulation.compute_game_shares(home_win_probabilities, [stage])[stage],
    )
    pairs = {game.id: game.pair for game in (*snapshot.remaining, *snapshot.upcoming_series_games)}
    is_notable = abs(shares.contributions) >= np.maximum(MIN_LISTED_CHANGE, shares.noise)
    return {
        game_id: {
            team_code: round(float(shares.contributions[row, column]), 6)
            for team_code, column in snapshot.team_indexes.items()
            if team_code in pairs[game_id] or is_notable[row, column]
        }
        for row, game_id in enumerate(home_win_probabilities)
    }
