"""The long-form pages: the record book, the scorecard, the article on streaks and the method."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from pennant.errors import NotFoundError
from pennant.forecasting.what_if.assumptions import WHAT_IF_SIMULATIONS
from pennant.services.analysis.accuracy import BACKTEST_SPANS, build_accuracy_report
from pennant.study.team_streaks import STREAK_LIST_LENGTH, compute_season_streaks
from pennant.web.dependencies import MLB_ONLY
from pennant.web.page_state import CurrentPageState
from pennant.web.view_models.accuracy import build_accuracy_context
from pennant.web.view_models.study import build_article_context

router = APIRouter()


@router.get("/records", dependencies=MLB_ONLY)
def render_records_page(page_state: CurrentPageState) -> HTMLResponse:
    """Render the greatest collapses and comebacks."""
    return page_state.render(
        "records.html",
        record_book=page_state.services.record_books.load_record_book(page_state.model),
        json_url=page_state.build_url("/api/v1/records", model=page_state.model),
    )


@router.get("/accuracy", dependencies=MLB_ONLY)
def render_accuracy_page(
    page_state: CurrentPageState, seasons: str = BACKTEST_SPANS[0]
) -> HTMLResponse:
    """Render the scorecard of the backtest for `seasons`, and the live and published scores."""
    report = build_accuracy_report(page_state.services.documents, page_state.services.seasons)
    return page_state.render(
        "accuracy.html",
        span_options=page_state.build_options(
            "seasons", {span: span.replace("-", "–") for span in BACKTEST_SPANS}
        ),
        **build_accuracy_context(report, seasons),
    )


@router.get("/streaks")
def render_streaks_page(page_state: CurrentPageState) -> HTMLResponse:
    """Render the article, with the selected season's streaks if any games are stored.

    The article is about MLB, so another league's site has only the season's streaks.
    """
    is_mlb = page_state.services.is_mlb
    template_name = "streaks.html" if is_mlb else "league_streaks.html"
    article_context = build_article_context() if is_mlb else {}
    try:
        forecaster = page_state.services.seasons.get_forecaster(
            page_state.services.resolve_date(page_state.day)
        )
    except NotFoundError:  # The article itself needs no stored games.
        return page_state.render(template_name, season_streaks=None, **article_context)
    current_streaks = compute_season_streaks(forecaster)
    return page_state.render(
        template_name,
        forecaster.rules,
        season_streaks=current_streaks,
        max_rows=STREAK_LIST_LENGTH,
        **article_context,
    )


@router.get("/method")
def render_method_page(page_state: CurrentPageState) -> HTMLResponse:
    """Render the page that explains how the odds are computed."""
    return page_state.render(
        "method.html",
        settings=page_state.services.settings,
        what_if_simulations=WHAT_IF_SIMULATIONS,
    )
