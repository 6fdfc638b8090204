"""Lays out every team's odds through the season as one SVG sprite, with a row for each team.

A page crops the sprite to one row per table cell. The browser loads it after the page, so the
season's history never delays the page itself.
"""

from typing import NamedTuple

from pennant.league.rules import Rules
from pennant.league.stages import Stage
from pennant.reports.history import SeasonHistory

WIDTH, ROW_HEIGHT = 72, 22
# At this width, more computed days would not be visible.
MAX_COMPUTED_DAYS = 24
_MAX_POINTS = 48
_PADDING = 3
BASELINE_Y = ROW_HEIGHT - _PADDING


class SparklineSprite(NamedTuple):
    """A reference to the sprite: its URL, and each team's row index, by team code."""

    url: str
    row_indexes: dict[str, int]

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the whole sprite."""
        return WIDTH, ROW_HEIGHT * len(self.row_indexes)

    def format_view_box(self, team_code: str) -> str:
        """Return the SVG `viewBox` that crops the sprite to the row of `team_code`."""
        return f"0 {ROW_HEIGHT * self.row_indexes[team_code]} {WIDTH} {ROW_HEIGHT}"


def build_sparklines(
    history: SeasonHistory, rules: Rules, stage: Stage
) -> list[list[tuple[float, float]]]:
    """Return each team's `(x, y)` points within its row, in the order of `rules.teams`.

    All rows share one scale: 0% to 100% for a berth, and up to the highest value for any other
    `stage`. The result is empty if `history` has fewer than two days.
    """
    days = history.drop_withheld_days(stage).days
    history = SeasonHistory(days[:: -(len(days) // _MAX_POINTS + 1)][::-1])
    if len(dates := history.dates) < 2:
        return []
    x_scale = (WIDTH - 2 * _PADDING) / (dates[-1] - dates[0]).days
    x_values = [round(_PADDING + x_scale * (date - dates[0]).days, 1) for date in dates]
    rows = [[odds or 0 for odds in history.list_odds(team.code, stage)] for team in rules.teams]
    max_odds = 1 if stage is Stage.PLAYOFFS else max(map(max, rows)) or 1
    y_scale = (BASELINE_Y - _PADDING) / max_odds
    return [
        [(x, round(BASELINE_Y - y_scale * odds, 1)) for x, odds in zip(x_values, row, strict=True)]
        for row in rows
    ]
