"""The status text of a game on the scoreboard."""

from pennant.league.game_state import (
    OUTS_PER_HALF_INNING,
    REGULATION_INNINGS,
    UNKNOWN_DELAY_REASON,
    Half,
)
from pennant.league.games import Status
from pennant.presentation.formatting import format_short_date, format_time
from pennant.reports.live import ScoreboardGame
from pennant.text import format_ordinal

_INNING_BREAK_LABELS = {Half.TOP: "middle", Half.BOTTOM: "end"}


def format_live_status(game: ScoreboardGame) -> str:
    """Return the status of `game`.

    Examples are "7:10 p.m. ET", "Top 8th", "Delayed (rain), end 7th", "Suspended, top 6th",
    "Postponed to Sep 3" and "Final/11".
    """
    inning = _format_inning(game)
    if game.delay_reason:
        is_unknown = game.delay_reason == UNKNOWN_DELAY_REASON
        delay = "Delayed" if is_unknown else f"Delayed ({game.delay_reason.lower()})"
        return f"{delay}, {inning}" if inning else delay
    match game.status:
        case Status.LIVE:
            return inning.capitalize() or "In progress"
        case Status.SUSPENDED if inning:
            return f"Suspended, {inning}"
        case Status.POSTPONED if game.rescheduled_to:
            return f"Postponed to {format_short_date(game.rescheduled_to)}"
        case Status.FINAL if game.final_inning and game.final_inning != REGULATION_INNINGS:
            return f"Final/{game.final_inning}"
        case Status.SCHEDULED if game.start:
            return format_time(game.start)
    return game.status.capitalize()


def _format_inning(game: ScoreboardGame) -> str:
    """Return "top 8th" or "end 7th"; "8th inning" if the half is unknown; "" if the inning is."""
    if not game.inning:
        return ""
    if not game.half:
        return f"{format_ordinal(game.inning)} inning"
    is_break = game.outs == OUTS_PER_HALF_INNING
    half_label = _INNING_BREAK_LABELS[game.half] if is_break else game.half
    return f"{half_label} {format_ordinal(game.inning)}"
