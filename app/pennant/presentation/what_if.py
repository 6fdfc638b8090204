"""Formats a what-if as a question: "What if the Tigers win out and the Twins lose out?"."""

from collections.abc import Iterator, Sequence

from pennant.forecasting.what_if.assumptions import WhatIf
from pennant.league.rules import Rules
from pennant.model.strengths import REFERENCE_GAME_COUNT
from pennant.presentation.formatting import format_decimal, format_short_date
from pennant.reports.forecast import Forecast
from pennant.reports.schedule import RemainingGame
from pennant.text import join_with_and, pluralize

MAX_CLAUSES = 3


def format_what_if_question(
    what_if: WhatIf, forecast: Forecast, remaining_games: Sequence[RemainingGame], rules: Rules
) -> str:
    """Format `what_if` as a question of at most `MAX_CLAUSES` clauses. `forecast` is its result."""
    clauses = [
        *_iter_streak_and_series_clauses(what_if, forecast, rules),
        *_iter_strength_clauses(what_if, forecast, rules),
    ]
    clauses += _iter_pick_clauses(what_if, remaining_games, rules)
    if not clauses:
        return "The picks are settled"
    if len(clauses) > MAX_CLAUSES:
        listed_clauses, omitted_count = clauses[: MAX_CLAUSES - 1], len(clauses) - MAX_CLAUSES + 1
        return (
            f"What if {join_with_and(listed_clauses)}, with "
            f"{pluralize(omitted_count, 'more pick')}?"
        )
    return f"What if {join_with_and(clauses)}?"


def list_named_teams(what_if: WhatIf) -> list[str]:
    """Return the distinct codes of the teams that `what_if` names."""
    adjusted_codes = [
        adjustment.team for adjustment in (*what_if.add_wins, *what_if.adjust, *what_if.ratings)
    ]
    winner_codes = [
        *(pick.team for pick in what_if.series),
        *(pick.winner for pick in what_if.picks),
    ]
    return [*dict.fromkeys([*what_if.win_out, *what_if.lose_out, *adjusted_codes, *winner_codes])]


def _iter_streak_and_series_clauses(
    what_if: WhatIf, forecast: Forecast, rules: Rules
) -> Iterator[str]:
    """Yield a clause for the teams that win out, for those that lose out, and for each series."""
    extent = "every game of their series" if forecast.is_postseason else "out"
    for verb, team_codes in (("win", what_if.win_out), ("lose", what_if.lose_out)):
        if team_codes:
            nicknames = [rules.get_team(team_code).nickname for team_code in team_codes]
            yield f"the {join_with_and(nicknames)} {verb} {extent}"
    for pick in what_if.series:
        yield (
            f"the {rules.get_team(pick.team).nickname} win the "
            f"{rules.get_round_name(pick.round).name}"
        )


def _iter_strength_clauses(what_if: WhatIf, forecast: Forecast, rules: Rules) -> Iterator[str]:
    """Yield a clause for each adjusted team: in real wins, unless it was given a strength."""
    rate_codes = {entry.team for entry in (*what_if.adjust, *what_if.ratings)}
    remaining_counts = {team.team: team.remaining for team in forecast.teams}
    for adjustment in forecast.adjustments:
        subject = f"the {rules.get_team(adjustment.team).nickname}"
        if adjustment.team in rate_codes:
            change = adjustment.wins - adjustment.model_wins
            comparative = "worse" if change < 0 else "better"
            unit = f"per {REFERENCE_GAME_COUNT} games"
            yield f"{subject} are {_format_wins(change)} {comparative} {unit}"
        else:
            change = adjustment.added_wins or 0
            span = pluralize(remaining_counts[adjustment.team], "game").removeprefix("1 ")
            verb = "give up" if change < 0 else "add"
            yield f"{subject} {verb} {_format_wins(change)} in their last {span}"


def _format_wins(change: float) -> str:
    """Format the size of `change`: "1 win" or "2.5 wins"."""
    amount = format_decimal(abs(change)).removesuffix(".0")
    return f"{amount} {'win' if amount == '1' else 'wins'}"


def _iter_pick_clauses(
    what_if: WhatIf, remaining_games: Sequence[RemainingGame], rules: Rules
) -> Iterator[str]:
    """Yield a clause for each `(winner, loser)` pair among the picked games."""
    winner_by_game = {pick.game: pick.winner for pick in what_if.picks}
    games_by_result: dict[tuple[str, str], list[RemainingGame]] = {}
    for game in remaining_games:
        if winner := winner_by_game.get(game.id):
            loser = game.away if winner == game.home else game.home
            games_by_result.setdefault((winner, loser), []).append(game)
    for (winner, loser), picked_games in games_by_result.items():
        time_phrase = {1: f"on {format_short_date(picked_games[0].date)}", 2: "twice"}.get(
            len(picked_games), f"{len(picked_games)} times"
        )
        yield (
            f"the {rules.get_team(winner).nickname} beat the {rules.get_team(loser).nickname} "
            f"{time_phrase}"
        )
