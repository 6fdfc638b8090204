"""Attributes the change in odds between two days to individual games, evidence and the ratings.

The games' effects are measured first, with the earlier day's ratings. The effect of the new
ratings is then measured with the games' results included.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import replace

import numpy as np

from pennant.errors import BadInputError, NotFoundError
from pennant.forecasting.forecaster import Forecaster
from pennant.forecasting.game_impact.evidence_effects import build_evidence_parts
from pennant.forecasting.game_impact.transaction_effects import build_transaction_parts
from pennant.forecasting.simulation import Simulation
from pennant.league.games import Game
from pennant.league.rosters import Transaction
from pennant.league.rules import Rules
from pennant.league.stages import Stage
from pennant.model.arrays import Booleans, Floats
from pennant.model.simulation.plan import Planner
from pennant.reports.forecast import Forecast, TeamForecast
from pennant.reports.odds_changes import Cause, MovePart, Moves, TeamMove
from pennant.reports.schedule import SeasonGame

# A simulated season is replayed once for each game whose simulated winner differs from the real
# one, about half of them. To bound that work, a span with more games gets fewer seasons.
_MAX_REPLAYS = 1_000_000
_MIN_SIMULATIONS, _MAX_SIMULATIONS = 4096, 50_000
# A game between other teams is listed if its effect rounds to 0.1 points or more and exceeds noise.
MIN_LISTED_CHANGE = 0.0005


def attribute_odds_changes(
    start_forecaster: Forecaster,
    end_forecaster: Forecaster,
    start_forecast: Forecast,
    end_forecast: Forecast,
    stage: Stage,
    transactions: Sequence[Transaction] = (),
) -> Moves:
    """Split each team's change in the odds of `stage` into one part per cause.

    Args:
        start_forecaster: The earlier day.
        end_forecaster: The later day, of the same season.
        start_forecast: The earlier day's forecast.
        end_forecast: The later day's forecast, whose model is used for both days.
        stage: The stage whose odds are compared.
        transactions: The offseason transactions between the two days, if the model uses rosters.

    Raises:
        BadInputError: The season's format does not have `stage`.
        NotFoundError: Either forecast withholds the odds of `stage`.
    """
    rules, model = end_forecaster.rules, end_forecast.model
    if stage in start_forecast.withheld_stages | end_forecast.withheld_stages:
        raise NotFoundError(
            f"The {stage} odds of {start_forecast.date} or {end_forecast.date} are withheld, "
            "because the postseason does not follow the rules."
        )
    if all(getattr(team.odds, stage) is None for team in end_forecast.teams):
        raise BadInputError(f"The season of {rules.year} had no {stage} odds.")
    finished_games = [
        game
        for game in end_forecaster.season.results
        if start_forecast.date < game.last_day <= end_forecast.date
    ]
    simulation_count = _choose_simulation_count(len(finished_games), end_forecast.simulations)
    start_simulation = _add_postseason_games(
        start_forecaster.build_simulation(model, simulation_count, thread_count=1), finished_games
    )
    games = [
        game for game in finished_games if game.winner and game.id in start_simulation.planner.rows
    ]
    shares = start_simulation.compute_game_shares(
        {game.id: game.winner == game.home for game in games}, [stage]
    )[stage]
    game_shares = _average_equivalent_games(shares.contributions, games, rules)
    is_notable = abs(game_shares) >= np.maximum(
        MIN_LISTED_CHANGE, _average_equivalent_games(shares.noise, games, rules)
    )
    end_simulation = end_forecaster.build_simulation(model, simulation_count, thread_count=1)
    rating_effects = _compute_rating_effects(end_simulation, start_simulation, stage)
    evidence_parts = build_evidence_parts(
        end_forecaster, model, end_simulation, start_forecast.date, stage
    )
    transaction_parts = build_transaction_parts(end_simulation, transactions, stage)
    team_changes = []
    for team_index, (start_team, end_team) in enumerate(
        zip(start_forecast.teams, end_forecast.teams, strict=True)
    ):
        if getattr(end_team.odds, stage) is not None:
            parts = [
                *_iter_game_parts(
                    end_team.team, games, game_shares[:, team_index], is_notable[:, team_index]
                )
            ]
            named_parts = [*transaction_parts[team_index], *evidence_parts[team_index]]
            parts += named_parts
            rating_effects[team_index] -= sum(part.change for part in named_parts)
            parts.append(MovePart(cause=Cause.RATINGS, change=round(rating_effects[team_index], 6)))
            team_changes.append(_build_team_change(start_team, end_team, stage, parts))
    return Moves(
        **end_forecast.header_fields | {"computed_at": None},
        model=model,
        since=start_forecast.date,
        prize=stage,
        simulations=simulation_count,
        teams=team_changes,
        games=[SeasonGame.from_game(game) for game in finished_games],
    )


def _choose_simulation_count(game_count: int, published_count: int) -> int:
    """Return how many seasons to simulate for a span of `game_count` games.

    Exceeding `published_count`, the forecast's own number, would cost time and add little
    precision.
    """
    max_count = min(2 * _MAX_REPLAYS // max(game_count, 1), published_count, _MAX_SIMULATIONS)
    return max(max_count, _MIN_SIMULATIONS)


def _add_postseason_games(simulation: Simulation, finished_games: Sequence[Game]) -> Simulation:
    """Return `simulation` with the postseason games in `finished_games` scheduled as unplayed.

    The earlier day's schedule may not list them yet, and only a listed game can be given a result.
    """
    snapshot = simulation.planner.snapshot
    postseason_games = [
        game.to_unplayed()
        for game in finished_games
        if game.winner and not snapshot.rules.is_on_schedule(game)
    ]
    if not postseason_games:
        return simulation
    return replace(
        simulation,
        planner=Planner(replace(snapshot, upcoming_series_games=tuple(postseason_games))),
    )


def _average_equivalent_games(shares: Floats, games: Sequence[Game], rules: Rules) -> Floats:
    """Average `shares`, shape (games, teams), over games with the same home, away and winning team.

    Such regular-season games are interchangeable in the standings, so their effects should be
    equal.
    """
    rows_by_result = defaultdict(list)
    for row, game in enumerate(games):
        if rules.is_on_schedule(game):
            is_second_half = rules.second_half_start and game.date >= rules.second_half_start
            rows_by_result[game.home, game.away, game.winner, is_second_half].append(row)
    averaged_shares = shares.copy()
    for rows in rows_by_result.values():
        averaged_shares[rows] = shares[rows].mean(axis=0)
    return averaged_shares


def _compute_rating_effects(
    end_simulation: Simulation, start_simulation: Simulation, stage: Stage
) -> Floats:
    """Return each team's odds in `end_simulation` minus its odds with the earlier estimates.

    Those are the strengths and the pregame probabilities, which depend on the starters.
    """
    counterfactual = replace(
        end_simulation,
        strengths=start_simulation.strengths,
        pregame_probabilities=start_simulation.pregame_probabilities,
    )
    return end_simulation.outcomes.odds[stage] - counterfactual.outcomes.odds[stage]


def _iter_game_parts(
    team_code: str, games: Sequence[Game], shares: Floats, is_notable: Booleans
) -> Iterator[MovePart]:
    """Yield a part for each of the team's games and each notable game, then one for the rest."""
    is_listed = is_notable | np.array(
        [team_code in (game.home, game.away) for game in games], dtype=bool
    )
    for row in sorted(np.flatnonzero(is_listed).tolist(), key=lambda row: -abs(shares[row])):
        game = games[row]
        yield MovePart(
            cause=Cause.GAME,
            game=game.id,
            home=game.home,
            away=game.away,
            winner=game.winner,
            change=round(float(shares[row]), 6),
        )
    if not is_listed.all():
        yield MovePart(cause=Cause.OTHER_GAMES, change=round(shares[~is_listed].sum(), 6))


def _build_team_change(
    start_team: TeamForecast, end_team: TeamForecast, stage: Stage, parts: list[MovePart]
) -> TeamMove:
    """Return a team's change in odds, with a remainder part so that `parts` sum to it."""
    start_odds, end_odds = getattr(start_team.odds, stage), getattr(end_team.odds, stage)
    change = end_odds - start_odds
    remainder = round(change - sum(part.change for part in parts), 12)
    parts = [*parts, MovePart(cause=Cause.REMAINDER, change=remainder)]
    status = getattr(end_team.status, stage)
    return TeamMove(
        team=end_team.team,
        before=start_odds,
        after=end_odds,
        status=status,
        change=change,
        parts=parts,
    )
