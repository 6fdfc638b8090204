"""Reads the offseason's moves."""

import datetime as dt

from pennant.league.rosters import Transaction, iter_transactions
from pennant.reports.rosters import Offseason
from pennant.store.database import Database
from pennant.store.rosters import load_rosters


def load_offseason(database: Database, date: dt.date) -> Offseason:
    """Return the moves before the season of `date` that were known on `date`."""
    with database.read() as connection:
        rosters = load_rosters(connection, date.year, date)
    return Offseason.from_rosters(database.rules_provider(date.year), date, rosters)


def list_transactions(database: Database, since: dt.date, date: dt.date) -> list[Transaction]:
    """Return the transactions after `since` and through `date`, which are in the same year."""
    with database.read() as connection:
        earlier_rosters, later_rosters = (
            load_rosters(connection, date.year, day) for day in (since, date)
        )
    return list(iter_transactions(earlier_rosters, later_rosters))
