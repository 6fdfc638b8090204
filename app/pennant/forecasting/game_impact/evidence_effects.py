"""Measures what each new projection and adjustment did to every team's odds."""

import datetime as dt
from collections.abc import Sequence
from copy import replace
from itertools import chain

import numpy as np

from pennant.forecasting.forecaster import Forecaster
from pennant.forecasting.game_impact.counterfactuals import MIN_RIVAL_CHANGE, limit_simulation_count
from pennant.forecasting.simulation import Simulation
from pennant.league.evidence import Evidence, EvidenceKind, filter_by_kind, group_projections
from pennant.league.stages import Stage
from pennant.model.arrays import Floats
from pennant.reports.odds_changes import Cause, MovePart

# Each step takes a simulation. They share this many seasons, to bound the work.
_TOTAL_SIMULATIONS = 150_000
# In a span with more, the earliest evidence is measured in one step and is not named.
_MAX_NAMED_STEPS = 20


def build_evidence_parts(
    forecaster: Forecaster, model: str, simulation: Simulation, since: dt.date, stage: Stage
) -> list[list[MovePart]]:
    """Return each team's parts for the projections and adjustments dated after `since`.

    `simulation`, which `forecaster` built for `model`, is run without that evidence, and again as
    each piece is added in the order that it entered the filter. The parts that are not named are
    summed in a last one.
    """
    new_evidence = [item for item in forecaster.list_evidence(model) if item.date > since]
    steps = [[item] for item in filter_by_kind(new_evidence, EvidenceKind.ADJUSTMENT)]
    steps = sorted([*steps, *group_projections(new_evidence)], key=lambda step: step[0].date)
    if not steps:
        return [[] for _ in forecaster.rules.teams]
    named_steps = steps[-_MAX_NAMED_STEPS:]
    # For each run, the steps that it leaves out.
    exclusions = [named_steps[index:] for index in range(len(named_steps) + 1)]
    exclusions = [steps, *exclusions] if len(steps) > len(named_steps) else exclusions
    simulation = limit_simulation_count(simulation, _TOTAL_SIMULATIONS, len(exclusions))
    odds = np.array(
        [
            _simulate_without(forecaster, model, simulation, set(chain(*excluded)), stage)
            for excluded in exclusions
        ]
    )
    effects = np.diff(odds, axis=0)[-len(named_steps) :]
    return [
        _build_team_parts(
            team.code, named_steps, effects[:, index], odds[-1, index] - odds[0, index]
        )
        for index, team in enumerate(forecaster.rules.teams)
    ]


def _simulate_without(
    forecaster: Forecaster,
    model: str,
    simulation: Simulation,
    excluded: set[Evidence],
    stage: Stage,
) -> Floats:
    """Return the odds of `stage` in `simulation` if the estimate did not have `excluded`."""
    season = forecaster.season
    season = season.with_evidence(item for item in season.evidence if item not in excluded)
    snapshot = season.build_snapshot(forecaster.snapshot.date)
    estimate = forecaster.models[model].estimate_ratings(snapshot, forecaster.prior_seasons)
    probabilities = {game.id: estimate.predict_home_win(game) for game in snapshot.next_games}
    counterfactual = replace(
        simulation, strengths=estimate.strengths, pregame_probabilities=probabilities
    )
    return counterfactual.outcomes.odds[stage]


def _build_team_parts(
    team_code: str, steps: Sequence[Sequence[Evidence]], effects: Floats, total_effect: float
) -> list[MovePart]:
    parts = []
    for (item, *_), effect in zip(steps, effects.tolist(), strict=True):
        is_projection = item.kind is EvidenceKind.PROJECTION
        if is_projection or item.team == team_code or abs(effect) >= MIN_RIVAL_CHANGE:
            part = MovePart(
                cause=Cause.PROJECTION if is_projection else Cause.ADJUSTMENT,
                label=item.label or item.source,
                adjusted_team=None if is_projection else item.team,
                change=round(effect, 6),
            )
            parts.append(part)
    parts.sort(key=lambda part: -abs(part.change))
    if other_effect := round(total_effect - sum(part.change for part in parts), 5):
        parts.append(MovePart(cause=Cause.OTHER_EVIDENCE, change=other_effect))
    return parts
