"""The public library for notebooks and scripts, exported by `pennant`. See docs/library.md."""

from pennant.library.day import Day
from pennant.library.loading import load
from pennant.library.simulated import SimulatedSeasons
lazy from pennant.library.backtesting import backtest

__all__ = ["Day", "SimulatedSeasons", "backtest", "load"]
