"""Measures what each offseason transaction did to every team's odds."""

from collections.abc import Sequence
from copy import replace
from math import copysign

import numpy as np

from pennant.forecasting.game_impact.counterfactuals import MIN_RIVAL_CHANGE, limit_simulation_count
from pennant.forecasting.simulation import Simulation
from pennant.league.games import group_by
from pennant.league.rosters import Transaction
from pennant.league.stages import Stage
from pennant.model.arrays import Floats
from pennant.reports.odds_changes import Cause, MovePart

# Each team with a transaction takes a simulation. They share this many seasons, to bound the work.
_TOTAL_SIMULATIONS = 100_000
# A smaller change in strength would be lost in simulation noise.
_MIN_STEP_WINS = 1.0


def build_transaction_parts(
    simulation: Simulation, transactions: Sequence[Transaction], stage: Stage
) -> list[list[MovePart]]:
    """Return each team's parts for its own `transactions` and other teams' notable ones.

    `simulation` is of a day after them. The largest part of each team is first.
    """
    effects = _compute_effects(simulation, transactions, stage)
    return [
        [
            MovePart(
                cause=Cause.TRANSACTION,
                player=transaction.player_name,
                player_team=transaction.team,
                player_wins=transaction.change,
                change=round(effect, 6),
            )
            for transaction, effect in sorted(
                zip(transactions, team_effects, strict=True), key=lambda pair: -abs(pair[1])
            )
            if transaction.team == team.code or abs(effect) >= MIN_RIVAL_CHANGE
        ]
        for team, team_effects in zip(
            simulation.planner.snapshot.teams, effects.T.tolist(), strict=True
        )
    ]


def _compute_effects(
    simulation: Simulation, transactions: Sequence[Transaction], stage: Stage
) -> Floats:
    """Return each transaction's effect on the odds of `stage`, with shape (transactions, teams).

    `simulation` is run again without each team's transactions, and the difference is divided among
    them in proportion to their wins.
    """
    team_indexes = simulation.planner.snapshot.team_indexes
    changes_by_team = group_by(transactions, lambda transaction: transaction.team)
    if not changes_by_team:
        return np.zeros((0, len(team_indexes)))
    baseline = limit_simulation_count(simulation, _TOTAL_SIMULATIONS, len(changes_by_team) + 1)
    strengths, odds_per_win = baseline.strengths, {}
    for team_code, team_transactions in changes_by_team.items():
        net_wins = sum(transaction.change for transaction in team_transactions)
        step_wins = copysign(max(abs(net_wins), _MIN_STEP_WINS), net_wins)
        index = team_indexes[team_code]
        counterfactual = replace(
            baseline, strengths=strengths.with_wins({index: strengths.wins[index] - step_wins})
        )
        odds_per_win[team_code] = (
            baseline.outcomes.odds[stage] - counterfactual.outcomes.odds[stage]
        ) / step_wins
    return np.array(
        [odds_per_win[transaction.team] * transaction.change for transaction in transactions]
    )
