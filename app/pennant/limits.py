"""Defaults and limits for simulation arguments, shared by the command line and the library."""

DEFAULT_SIMULATIONS = 100_000
BACKTEST_SIMULATIONS = 20_000
# The default for a past day that is backfilled, computed on request or searched for records.
PAST_DAY_SIMULATIONS = 10_000
# Simulation releases the GIL, so one thread prepares a date of a history while another simulates.
SUMMARY_THREAD_COUNT = 2
MAX_SIMULATIONS = 100_000_000
# The largest integer that every JSON parser represents exactly.
MAX_SEED = 2**53 - 1
# A team's strength in wins per 162 games. The range admits any real team, and rejects an Elo rating
# or a winning percentage given by mistake.
MIN_RATING, MAX_RATING = 10, 152
