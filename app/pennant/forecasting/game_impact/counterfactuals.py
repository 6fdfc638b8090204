"""The limits shared by the runs that measure the effects of evidence and of transactions."""

from copy import replace

from pennant.forecasting.simulation import Simulation

# Evidence about another team is listed if it changed the probability by this much.
MIN_RIVAL_CHANGE = 0.003
_MIN_SIMULATIONS = 4096


def limit_simulation_count(simulation: Simulation, total_count: int, run_count: int) -> Simulation:
    """Return `simulation` resized so that `run_count` runs take about `total_count` seasons.

    It keeps at least `_MIN_SIMULATIONS` seasons, and never gains any.
    """
    max_count = max(total_count // run_count, _MIN_SIMULATIONS)
    return replace(simulation, simulation_count=min(max_count, simulation.simulation_count))
