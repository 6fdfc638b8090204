"""Monte Carlo simulation of the rest of a season.

`Planner` converts a snapshot to a `SimulationPlan` of arrays. `run_simulation` passes blocks of
seasons to compiled kernels, which play the games, break ties, seed the teams, play the postseason
and count the results. `Outcomes` converts the counts to probabilities. `simulate_raw_seasons`
returns the individual seasons instead, `run_grouped_simulation` also counts them by a team's record
in some of its games, and `GameEffectEstimator` measures single games' effects.
"""
