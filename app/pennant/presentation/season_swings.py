"""Finds a season's biggest comeback and collapse."""

import datetime as dt
from collections.abc import Mapping
from typing import NamedTuple

from pennant.league.rules import Rules
from pennant.league.stages import Stage
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.presentation.odds_changes import MIN_NOTABLE_CHANGE
from pennant.presentation.stages import DisplayOdds, list_daily_odds
from pennant.reports.history import SeasonHistory


class OddsSwing(NamedTuple):
    """A team's playoff odds on `date`, and on the last day of the season's history."""

    team_code: str
    date: dt.date
    start_odds: DisplayOdds
    end_odds: DisplayOdds

    @property
    def change(self) -> float:
        """The end probability minus the start probability."""
        return self.end_odds.probability - self.start_odds.probability


def find_largest_swings(
    history: SeasonHistory, rules: Rules, model: str, record_dates: Mapping[str, dt.date]
) -> tuple[OddsSwing | None, OddsSwing | None]:
    """Return the largest rise and the largest fall in playoff odds, from any day to the last.

    Either is None if it is smaller than `MIN_NOTABLE_CHANGE`.

    Args:
        history: The season's daily odds under `model`.
        rules: The season's rules.
        model: As in the record book, days on which it has too few games are excluded.
        record_dates: The date of each team's entry in the record book, by team code. Its swing
            starts on that date, so that both show the same figure.
    """
    days = history.drop_withheld_days(Stage.PLAYOFFS).days
    if built_in_model := BUILT_IN_MODELS.get(model):
        team_count = len(rules.teams)
        days = [
            day
            for day in days
            if not built_in_model.has_too_few_games(day.games_played, team_count)
        ]
    history, swings = SeasonHistory(days), []
    for team in rules.teams:
        daily_odds = list_daily_odds(history, team.code, Stage.PLAYOFFS)
        team_swings = {
            date: OddsSwing(team.code, date, odds, daily_odds[-1])
            for date, odds in zip(history.dates, daily_odds, strict=True)
        }
        record_swing = team_swings.get(record_dates.get(team.code, dt.date.min))
        swings += [record_swing] if record_swing else list(team_swings.values())
    rises = (swing for swing in swings if swing.change >= MIN_NOTABLE_CHANGE)
    falls = (swing for swing in swings if swing.change <= -MIN_NOTABLE_CHANGE)
    return (
        max(rises, key=lambda swing: swing.change, default=None),
        min(falls, key=lambda swing: swing.change, default=None),
    )
