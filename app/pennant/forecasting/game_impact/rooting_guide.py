"""Builds the rooting guide: each team's odds after either result of each of the next games."""

from collections.abc import Set

from pennant.forecasting.clinching.scenarios import ScenarioSolver
from pennant.forecasting.forecaster import Forecaster
from pennant.forecasting.game_impact.next_games import GameEffects
from pennant.forecasting.what_if.assumptions import WHAT_IF_SIMULATIONS
from pennant.league.games import Game, Status
from pennant.league.snapshot import Snapshot
from pennant.league.stages import ClinchStatus, Stage
from pennant.reports.forecast import Forecast
from pennant.reports.rooting_guide import Advice, RootingGame, RootingGuide


def build_rooting_guide(forecaster: Forecaster, forecast: Forecast) -> RootingGuide:
    """Return the rooting guide. `forecast` supplies the model, stakes and teams' target stages.

    It simulates the same seasons as a what-if, so picking a game in a what-if gives the same odds.
    """
    model, team_forecasts = forecast.model, forecast.teams
    estimate, next_games = forecaster.build_adjusted_estimate(model), forecaster.snapshot.next_games
    withholding = forecaster.withholding
    target_stages = {
        team.team: team.playing_for
        for team in team_forecasts
        if team.playing_for and team.playing_for not in withholding.stages
    }
    later_games = _find_idle_teams_games(forecaster.snapshot, target_stages.keys())
    games = [*dict.fromkeys([*next_games, *later_games.values()])]
    effects = GameEffects(
        forecaster.build_simulation(model, WHAT_IF_SIMULATIONS, thread_count=1),
        games,
        team_forecasts,
    )
    solver = ScenarioSolver(forecaster, games)
    # A game that was rescheduled after the forecast has no published stakes.
    stakes = {game.id: effects.compute_stakes(game) for game in next_games}
    stakes |= {game.id: game.stakes for game in forecast.games if game.stakes is not None}
    return RootingGuide(
        **forecaster.build_header(model),
        model=model,
        simulations=WHAT_IF_SIMULATIONS,
        advice=[
            _build_advice(team_code, stage, game, effects, solver)
            for team_code, stage in target_stages.items()
            for game in filter(None, [*next_games, later_games.get(team_code)])
        ],
        games=[
            RootingGame.from_game(
                game,
                home_win=round(estimate.predict_home_win(game), 6),
                stakes=None if withholding.should_withhold_stakes(game.round) else stakes[game.id],
            )
            for game in next_games
        ],
    )


def _find_idle_teams_games(snapshot: Snapshot, team_codes: Set[str]) -> dict[str, Game]:
    """Return the next game of each of `team_codes` that has none in `snapshot.next_games`."""
    idle_teams = team_codes - {team_code for game in snapshot.next_games for team_code in game.pair}
    return {
        team_code: game
        for game in reversed(snapshot.remaining or snapshot.upcoming_series_games)
        for team_code in game.pair
        if team_code in idle_teams and game.date > snapshot.date and game.status is Status.SCHEDULED
    }


def _build_advice(
    team_code: str, stage: Stage, game: Game, effects: GameEffects, solver: ScenarioSolver
) -> Advice:
    def prove_status(winner: str, odds: float) -> ClinchStatus:
        status = {0.0: ClinchStatus.ELIMINATED, 1.0: ClinchStatus.CLINCHED}.get(odds)
        is_proven = status and solver.is_proven(team_code, stage, status, {game.id: winner})
        return status if status and is_proven else ClinchStatus.OPEN

    after_home_win, after_away_win = effects.get_conditional_odds(game, team_code, stage)
    swing = effects.get_swing(game, team_code)
    return Advice(
        team=team_code,
        prize=stage,
        game=game.id,
        game_date=game.date,
        home=game.home,
        away=game.away,
        after_home_win=after_home_win,
        after_away_win=after_away_win,
        status_after_home_win=prove_status(game.home, after_home_win),
        status_after_away_win=prove_status(game.away, after_away_win),
        cheer_for=game.home if swing > 0 else game.away if swing < 0 else None,
    )
