"""Converts between a what-if and query parameters, for both the API and the page."""

from typing import Annotated, Any

from fastapi import Depends, Query

from pennant.errors import BadInputError
from pennant.forecasting.what_if.assumptions import TeamWins, WhatIf, parse_series_pick
from pennant.league.rules import MAX_TEAMS
from pennant.reports.forecast import Pick
from pennant.text import quote_untrusted

MAX_PICKS = 1_000


def _build_team_list_query(description: str) -> Any:
    return Query(default_factory=list, max_length=2 * MAX_TEAMS, description=description)


async def _parse_what_if(
    pick: Annotated[
        list[str],
        Query(
            default_factory=list,
            description=f"GAME_ID:TEAM, a game and who wins it. At most {MAX_PICKS:,}.",
        ),
    ],
    win_out: Annotated[
        list[str],
        _build_team_list_query("A team that wins all its other games; in October, its series."),
    ],
    lose_out: Annotated[
        list[str],
        _build_team_list_query("A team that loses all its other games; in October, its series."),
    ],
    series: Annotated[
        list[str],
        _build_team_list_query("ROUND:TEAM, a postseason round and a team that wins its series."),
    ],
    adjust: Annotated[
        list[str],
        _build_team_list_query("TEAM:WINS, wins per 162 games to add to a team's strength."),
    ],
    ratings: Annotated[
        list[str], _build_team_list_query("TEAM:WINS, a team's strength in wins per 162 games.")
    ],
    add_wins: Annotated[
        list[str],
        _build_team_list_query("TEAM:WINS, real wins to add over a team's remaining games."),
    ],
) -> WhatIf:
    if len(pick) > MAX_PICKS:
        raise BadInputError(
            f"pick has {len(pick):,} values; a what-if takes at most {MAX_PICKS:,}."
        )
    # A form submits an empty value for each field left blank.
    return WhatIf(
        picks=[
            Pick(game=game, winner=winner) for game, winner in _parse_pairs(pick, "GAME_ID:TEAM")
        ],
        win_out=[team for team in win_out if team],
        lose_out=[team for team in lose_out if team],
        series=[
            parse_series_pick(round, team) for round, team in _parse_pairs(series, "ROUND:TEAM")
        ],
        adjust=[TeamWins.parse(text) for text in adjust if text],
        ratings=[TeamWins.parse(text) for text in ratings if text],
        add_wins=[TeamWins.parse(text) for text in add_wins if text],
    )


def _parse_pairs(texts: list[str], expected_format: str) -> list[tuple[str, str]]:
    """Split each non-empty item of `texts` at its last colon, or raise `BadInputError`."""
    pairs = []
    for text in filter(None, texts):
        subject, _, team = text.rpartition(":")
        if not subject or not team:
            raise BadInputError(f"A pick is {expected_format}, not {quote_untrusted(text)}.")
        pairs.append((subject, team))
    return pairs


WhatIfQuery = Annotated[WhatIf, Depends(_parse_what_if)]


def to_query_parameters(what_if: WhatIf) -> dict[str, list[str]]:
    """Return the query parameters that encode `what_if`."""
    return {
        "win_out": list(what_if.win_out),
        "lose_out": list(what_if.lose_out),
        "series": [f"{pick.round}:{pick.team}" for pick in what_if.series],
        "add_wins": [f"{team}:{wins:.15g}" for team, wins in what_if.add_wins],
        "adjust": [f"{team}:{wins:.15g}" for team, wins in what_if.adjust],
        "ratings": [f"{team}:{wins:.15g}" for team, wins in what_if.ratings],
        "pick": [f"{pick.game}:{pick.winner}" for pick in what_if.picks],
    }
