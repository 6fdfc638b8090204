"""The rows of one team's rooting guide, for its page and for text tables."""

from typing import NamedTuple

from pennant.presentation.formatting import (
    format_decimal,
    format_doubleheader_label,
    format_short_date,
)
from pennant.presentation.odds_changes import MIN_VISIBLE_CHANGE
from pennant.presentation.stages import DisplayOdds
from pennant.reports.rooting_guide import Advice, RootingGame, RootingGuide


class RootingGuideRow(NamedTuple):
    """One game in a team's rooting guide.

    Attributes:
        advice: The entry of the rooting guide that this row displays.
        preferred_team: The code of the team to root for.
        opposing_team: The code of its opponent.
        odds_if_win: The odds of the guide's team if `preferred_team` wins.
        odds_if_loss: The odds of the guide's team if `preferred_team` loses.
        is_later: Whether the guide's team is idle and this is its own next game.
        time_label: The date of such a later game, or else which game of a doubleheader this is.
    """

    advice: Advice
    preferred_team: str
    opposing_team: str
    odds_if_win: DisplayOdds
    odds_if_loss: DisplayOdds
    is_later: bool
    time_label: str

    @property
    def is_own_game(self) -> bool:
        """Whether the guide's team plays in this game."""
        return self.advice.team in (self.preferred_team, self.opposing_team)

    @property
    def is_relevant(self) -> bool:
        """Whether the game is the team's own, or has a swing of at least `MIN_VISIBLE_CHANGE`."""
        return self.is_own_game or (
            bool(self.advice.cheer_for) and self.swing >= MIN_VISIBLE_CHANGE
        )

    @property
    def swing(self) -> float:
        """The probability after the preferred result minus the probability after the other."""
        return self.odds_if_win.probability - self.odds_if_loss.probability

    @property
    def swing_text(self) -> str:
        """`swing` in percentage points, or "slight" if it is within simulation noise."""
        if not self.advice.cheer_for:
            return "slight"
        return format_decimal(100 * self.swing) if self.swing >= MIN_VISIBLE_CHANGE else "<0.1"


def list_rooting_rows(guide: RootingGuide, team_code: str) -> list[RootingGuideRow]:
    """Return `team_code`'s rows of `guide`: its own games, then the rest by descending swing."""
    if not guide.games:
        return []
    rows = [
        _build_rooting_row(advice, guide.games)
        for advice in guide.advice
        if advice.team == team_code
    ]
    return sorted(rows, key=lambda row: -2 if row.is_own_game else -row.swing)


def _build_rooting_row(advice: Advice, next_games: list[RootingGame]) -> RootingGuideRow:
    game = next((game for game in next_games if game.id == advice.game), None)
    time_label = (
        format_doubleheader_label(game, next_games) if game else format_short_date(advice.game_date)
    )
    home_win_odds = DisplayOdds(advice.after_home_win, advice.status_after_home_win)
    away_win_odds = DisplayOdds(advice.after_away_win, advice.status_after_away_win)
    if (advice.cheer_for or advice.team) == advice.away:
        return RootingGuideRow(
            advice, advice.away, advice.home, away_win_odds, home_win_odds, not game, time_label
        )
    return RootingGuideRow(
        advice, advice.home, advice.away, home_win_odds, away_win_odds, not game, time_label
    )
