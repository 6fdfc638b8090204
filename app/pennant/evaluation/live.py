"""Scores the win probabilities of games in progress."""

from collections.abc import Sequence

import numpy as np

from pennant.errors import NotFoundError
from pennant.evaluation.scoring import REFERENCE_MODEL, build_scorecard
from pennant.evaluation.trials import ForecastTrials, build_game_trials
from pennant.evaluation.walk_forward import predict_games
from pennant.league.game_state import GameState, LineScore
from pennant.league.season import Season
from pennant.model.innings.win_probability import compute_home_win_probability
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.reports.accuracy import LiveScorecard, MlbComparison

# The state after each play of one game, with MLB's probability of a home win.
RecordedProbabilities = Sequence[tuple[GameState, float]]


def build_half_inning_trials(
    season: Season, prior_seasons: Sequence[Season], line_scores: Sequence[LineScore]
) -> ForecastTrials:
    """Return the home win probability at the start of each half-inning, with the game's outcome.

    Each game's pregame probability is the reference model's at the end of the previous day.

    Raises:
        NotFoundError: If no decided game of `season` is in `line_scores`.
    """
    line_scores_by_game = {
        (line_score.date, line_score.home): line_score for line_score in line_scores
    }
    games = [game for game in season.decided_games if (game.date, game.home) in line_scores_by_game]
    if not games:
        raise NotFoundError(f"No stored game of {season.year} matches a game in its game log.")
    reference_models = frozendict({REFERENCE_MODEL: BUILT_IN_MODELS[REFERENCE_MODEL]})
    pregame_trials = build_game_trials(
        season.year, games, predict_games(season, prior_seasons, games, reference_models)
    )
    runner_in_extras = season.rules.runner_in_extras
    probabilities = [
        [
            compute_home_win_probability(state, pregame_probability, runner_in_extras)
            for state, _ in line_scores_by_game[game.date, game.home].iter_half_innings(
                runner_in_extras
            )
        ]
        for game, pregame_probability in zip(
            games, pregame_trials.forecasts[REFERENCE_MODEL], strict=True
        )
    ]
    game = np.repeat(pregame_trials.subject_id, list(map(len, probabilities)))
    month, outcomes = pregame_trials.month[game], pregame_trials.outcomes[game]
    forecasts = {REFERENCE_MODEL: np.concatenate(probabilities)}
    return ForecastTrials(pregame_trials.event, season.year, month, game, outcomes, forecasts)


def build_live_scorecard(
    trials: Sequence[ForecastTrials], recorded_games: Sequence[RecordedProbabilities]
) -> LiveScorecard:
    """Return the calibration of `trials`, and a comparison with any `recorded_games`."""
    base_scorecard = build_scorecard(trials, model_versions={})
    return LiveScorecard(
        seasons=base_scorecard.season_range,
        games=sum(len(np.unique(season_trials.subject_id)) for season_trials in trials),
        calibration=base_scorecard.calibration,
        mlb=compare_with_mlb(recorded_games) if recorded_games else None,
    )


def compare_with_mlb(recorded_games: Sequence[RecordedProbabilities]) -> MlbComparison:
    """Return the differences between Pennant's win probabilities and MLB's in `recorded_games`.

    Pennant's are computed for equal teams under the current rules, as MLB's are.
    """
    differences = [
        abs(compute_home_win_probability(state, 0.5, runner_in_extras=True) - mlb_probability)
        for game in recorded_games
        for state, mlb_probability in game
    ]
    return MlbComparison(
        games=len(recorded_games),
        plays=len(differences),
        mean_difference=round(float(np.mean(differences)), 4),
        largest_difference=round(max(differences), 4),
    )
