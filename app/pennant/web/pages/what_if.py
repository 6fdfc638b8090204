"""The what-if page: the odds given chosen winners of games and series, or adjusted strengths."""

import datetime as dt
from http import HTTPStatus

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from pennant.forecasting.schedule import build_remaining_schedule
from pennant.forecasting.what_if.assumptions import MAX_ADJUSTMENT
from pennant.forecasting.what_if.open_series import list_open_series
from pennant.limits import MAX_RATING, MIN_RATING
from pennant.web.page_state import CurrentPageState
from pennant.web.view_models.what_if import build_games_context, build_results_context, run_what_if
from pennant.web.view_models.what_if_form import (
    drop_conflicting_picks,
    drop_inapplicable_picks,
    is_form_submission,
    normalize_what_if,
    parse_form_submission,
)
from pennant.web.what_if_query import WhatIfQuery, to_query_parameters

router = APIRouter()


@router.get("/what-if")
def render_what_if_page(
    page_state: CurrentPageState,
    requested_what_if: WhatIfQuery,
    team: str = "",
    start: dt.date | None = None,
) -> Response:
    """Render the what-if form and its odds, or redirect a form submission to its canonical URL."""
    if is_form_submission(query := page_state.request.query_params):
        canonical_url = page_state.build_self_link(
            **to_query_parameters(parse_form_submission(query, requested_what_if)), start=start
        )
        return RedirectResponse(canonical_url, HTTPStatus.SEE_OTHER)
    page_state = page_state.follow_live_day()
    forecaster = page_state.get_forecaster()
    date = forecaster.snapshot.date
    rules = page_state.get_current_rules(date.year)
    open_series = list_open_series(forecaster)
    requested_what_if, dropped_pick_codes = drop_inapplicable_picks(
        normalize_what_if(requested_what_if, rules), forecaster.snapshot, open_series
    )
    team = team and rules.get_team(team).code
    applied_what_if, forecast, baseline, error_message = run_what_if(
        page_state, date, drop_conflicting_picks(requested_what_if)
    )
    schedule = build_remaining_schedule(forecaster, page_state.model, what_if=applied_what_if)
    return page_state.render(
        "what_if.html",
        rules,
        HTTPStatus.BAD_REQUEST if error_message else HTTPStatus.OK,
        error_message=error_message,
        what_if=requested_what_if,
        json_url=page_state.build_url(
            "/api/v1/what-if",
            date=date,
            model=page_state.model,
            **to_query_parameters(applied_what_if),
        ),
        preview_url=None
        if error_message
        else page_state.build_card_url(
            forecast, "/what-if", **to_query_parameters(applied_what_if)
        ),
        open_series=open_series,
        dropped_pick_codes=dropped_pick_codes,
        model_wins=dict(
            zip(
                rules.team_indexes,
                forecaster.get_estimate(page_state.model).strengths.wins,
                strict=True,
            )
        ),
        strength_limits=(MIN_RATING, MAX_RATING, MAX_ADJUSTMENT),
        schedule=schedule,
        live_game_ids=forecaster.live_probabilities.keys(),
        **build_games_context(schedule.games, requested_what_if, team, start),
        **build_results_context(forecast, baseline, rules),
    )
