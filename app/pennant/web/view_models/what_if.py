"""The view model of the what-if page: its simulation, its list of games and its odds tables."""

import datetime as dt
from collections import Counter
from typing import NamedTuple

from pennant.errors import BadInputError
from pennant.forecasting.what_if.assumptions import (
    EMPTY_WHAT_IF,
    WhatIf,
)
from pennant.league.rules import Rules
from pennant.league.stages import Stage
from pennant.presentation.odds_changes import compute_odds_changes, find_movers
from pennant.presentation.stages import build_badges, get_labels_by_stage, get_stage_labels
from pennant.reports.forecast import Forecast
from pennant.reports.schedule import RemainingGame
from pennant.web.page_state import PageState
from pennant.web.view_models.odds_table import Grouping, OddsColumn, OddsTable, OddsTableBuilder
from pennant.web.view_models.schedule import paginate_games

WHAT_IF_PAGE_SIZE = 90
MAX_NAMED_MOVERS = 4


class WhatIfResult(NamedTuple):
    """The what-if that was simulated, its forecast, the baseline and any validation error."""

    applied_what_if: WhatIf
    forecast: Forecast
    baseline: Forecast
    error_message: str | None = None


def run_what_if(page_state: PageState, date: dt.date, what_if: WhatIf) -> WhatIfResult:
    """Simulate `what_if`. If it is invalid, return the page's forecast and an error message."""
    if not what_if:
        published_forecast = page_state.load_forecast()
        return WhatIfResult(what_if, published_forecast, published_forecast)
    baseline = page_state.services.what_ifs.get_baseline(date, page_state.model)
    try:
        return WhatIfResult(
            what_if,
            page_state.services.what_ifs.compute_forecast(date, page_state.model, what_if),
            baseline,
        )
    except BadInputError as error:
        return run_what_if(page_state, date, EMPTY_WHAT_IF)._replace(error_message=str(error))


def build_games_context(
    games: list[RemainingGame], requested_what_if: WhatIf, team_code: str, start: dt.date | None
) -> dict[str, object]:
    """Build the template context for the listed games, and for picks of games not on this page."""
    filtered_games = [game for game in games if team_code in ("", game.away, game.home)]
    page = paginate_games(filtered_games, start, len(games) if team_code else WHAT_IF_PAGE_SIZE)
    listed_ids = {game.id for day_games in page.games_by_date.values() for game in day_games}
    pick_counts = Counter(pick.game for pick in requested_what_if.picks)
    return {
        "game_page": page,
        "team_code": team_code,
        "start": start,
        "picks": {(pick.game, pick.winner) for pick in requested_what_if.picks},
        "unlisted_games": [
            game for game in games if pick_counts[game.id] and game.id not in listed_ids
        ],
        "conflicting_games": [game for game in games if pick_counts[game.id] > 1],
    }


def build_results_context(
    forecast: Forecast, baseline: Forecast, rules: Rules
) -> dict[str, object]:
    """Build the template context for the odds tables and their summary line."""
    stage = baseline.get_headline_stage(rules)
    top_movers = sorted(
        find_movers(forecast, baseline, stage), key=lambda mover: -abs(mover.change)
    )
    return {
        "forecast": forecast,
        "baseline": baseline,
        "tables": _build_tables(forecast, baseline, rules),
        "is_postseason": forecast.is_postseason,
        "badges": {} if forecast.is_postseason else build_badges(forecast, rules),
        "movers": top_movers[:MAX_NAMED_MOVERS],
        "stage_labels": get_stage_labels(stage, rules),
        "winner_by_game": {pick.game: pick.winner for pick in forecast.picks},
        "notes": [note for note in forecast.notes if note not in baseline.notes],
    }


def _build_tables(forecast: Forecast, baseline: Forecast, rules: Rules) -> list[OddsTable]:
    featured_stage, final_stage = baseline.get_headline_stage(rules), rules.last_stage
    change_columns = {
        stage: [
            OddsColumn(
                "Change",
                compute_odds_changes(forecast, baseline, stage),
                "change",
                is_wide_only=stage != featured_stage,
            )
        ]
        for stage in get_labels_by_stage(rules)
        if stage in (featured_stage, Stage.DIVISION, final_stage)
    }
    builder = OddsTableBuilder(
        forecast, rules, change_columns, narrow_stages=(featured_stage, Stage.DIVISION)
    )
    if forecast.is_postseason:
        return [builder.build_postseason_table(baseline)]
    # Rooting guides link here for bye odds, so show that column, with no room for its change.
    displayed_stages = (
        stage
        for stage in get_labels_by_stage(rules)
        if stage in change_columns or stage is Stage.BYE
    )
    return builder.build_tables(Grouping.DIVISION, *displayed_stages)
