"""Pennant: how the baseball season will end.

    day = pennant.load("2024-06-15", files=["gl2024.zip"])
    day.forecast().to_frame()                  # each team's odds
    day.simulate(100_000, add_wins={"SEA": 3}) # every simulated season, as arrays

See `load`, `Day` and `SimulatedSeasons`, and for your own model `TeamRatings` and `backtest`.
Bad input raises a `PennantError`.
"""

from pennant.errors import PennantError
lazy from pennant.library import Day, SimulatedSeasons, backtest, load
lazy from pennant.model.ratings.team_ratings import TeamRatings

__all__ = ["Day", "PennantError", "SimulatedSeasons", "TeamRatings", "backtest", "load"]
