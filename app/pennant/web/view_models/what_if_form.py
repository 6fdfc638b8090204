"""Normalizes a what-if for the form's controls, and parses the form when sent without scripts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import replace
from itertools import chain

from starlette.datastructures import QueryParams

from pennant.forecasting.what_if.assumptions import TeamWins, WhatIf
from pennant.forecasting.what_if.open_series import OpenSeries
from pennant.league.rules import Rules
from pennant.league.snapshot import Snapshot
from pennant.reports.forecast import Pick


def normalize_what_if(what_if: WhatIf, rules: Rules) -> WhatIf:
    """Return `what_if` with team names resolved to codes, as the form's controls need.

    Duplicate picks and win-out or lose-out teams are removed, and each team's adjustments are
    summed.
    """

    def resolve_code(name: str) -> str:
        return rules.get_team(name).code

    def sum_by_team(entries: Sequence[TeamWins]) -> list[TeamWins]:
        totals: dict[str, float] = {}
        for team_name, wins in entries:
            totals[resolve_code(team_name)] = totals.get(resolve_code(team_name), 0) + wins
        return [TeamWins(*total) for total in totals.items()]

    return WhatIf(
        picks=[
            *dict.fromkeys(
                Pick(game=pick.game, winner=resolve_code(pick.winner)) for pick in what_if.picks
            )
        ],
        win_out=[*dict.fromkeys(map(resolve_code, what_if.win_out))],
        lose_out=[*dict.fromkeys(map(resolve_code, what_if.lose_out))],
        series=[
            pick.model_copy(update={"team": resolve_code(pick.team)}) for pick in what_if.series
        ],
        adjust=sum_by_team(what_if.adjust),
        add_wins=sum_by_team(what_if.add_wins),
        ratings=[TeamWins(resolve_code(team_name), wins) for team_name, wins in what_if.ratings],
    )


def drop_conflicting_picks(what_if: WhatIf) -> WhatIf:
    """Return `what_if` without the picks of any game in which both teams are picked."""
    pick_counts = Counter(pick.game for pick in what_if.picks)
    return replace(what_if, picks=[pick for pick in what_if.picks if pick_counts[pick.game] == 1])


def drop_inapplicable_picks(
    what_if: WhatIf, snapshot: Snapshot, open_series: Sequence[OpenSeries]
) -> tuple[WhatIf, list[str]]:
    """Remove the picks that do not apply on the day of `snapshot`, as after a change of day.

    They are the picks of games that the day does not have, and of series not in `open_series`.

    Returns:
        The rest of `what_if`, and the team code of each removed pick.
    """
    games = chain(
        snapshot.played, snapshot.remaining, snapshot.postseason, snapshot.upcoming_series_games
    )
    game_ids = {game.id for game in games} if what_if.picks else set()
    open_keys = {(series.round, code) for series in open_series for code in series.team_codes}
    picks = [pick for pick in what_if.picks if pick.game in game_ids]
    series_picks = [pick for pick in what_if.series if (pick.round, pick.team) in open_keys]
    dropped_codes = [
        *(pick.winner for pick in what_if.picks if pick.game not in game_ids),
        *(pick.team for pick in what_if.series if pick not in series_picks),
    ]
    return replace(what_if, picks=picks, series=series_picks), dropped_codes


def is_form_submission(query: QueryParams) -> bool:
    """Return whether `query` is a raw form submission, rather than a canonical what-if URL."""
    return any(name.startswith(("add_wins.", "adjust.")) for name in query)


def parse_form_submission(query: QueryParams, what_if: WhatIf) -> WhatIf:
    """Parse the what-if in a form submission. `what_if` holds `query`'s standard parameters.

    The form repeats its previous picks in the `was` parameter. If a game has both a previous pick
    and a new one, the new pick replaces the previous.
    """
    previous_keys = set(query.getlist("was"))
    previous_picks = [
        pick for pick in what_if.picks if f"{pick.game}:{pick.winner}" in previous_keys
    ]
    new_picks = [
        pick for pick in what_if.picks if f"{pick.game}:{pick.winner}" not in previous_keys
    ]
    repicked_ids = {pick.game for pick in new_picks}
    return replace(
        what_if,
        picks=[*(pick for pick in previous_picks if pick.game not in repicked_ids), *new_picks],
        add_wins=[*_parse_team_fields(query, "add_wins")],
        adjust=[*_parse_team_fields(query, "adjust")],
        ratings=[*_parse_team_fields(query, "ratings")],
    )


def _parse_team_fields(query: QueryParams, parameter: str) -> Iterator[TeamWins]:
    """Parse the non-empty per-team fields of `parameter`, which have names like "adjust.SEA"."""
    for name, value in query.items():
        if value and name.startswith(f"{parameter}."):
            yield TeamWins.parse(f"{name.removeprefix(f'{parameter}.')}:{value}")
