"""Link preview images (`og:image`), each built from the same data as its page."""

from copy import replace

from fastapi import APIRouter, Response

from pennant.forecasting.schedule import build_remaining_schedule
from pennant.forecasting.what_if.open_series import list_open_series
from pennant.league.rules import Rules
from pennant.league.stages import Stage
from pennant.presentation.headlines import build_headline, build_lede
from pennant.presentation.odds_changes import compute_odds_changes, find_daily_movers, find_movers
from pennant.presentation.stages import get_labels_by_stage, get_stage_odds
from pennant.presentation.what_if import format_what_if_question, list_named_teams
from pennant.reports.forecast import Forecast, Phase, TeamForecast
from pennant.web.page_state import ArchivedPageState, CurrentPageState
from pennant.web.sharing.images import render_image_response
from pennant.web.view_models.game_impact import GameNightView
from pennant.web.view_models.race import RaceView
from pennant.web.view_models.team import TeamView
from pennant.web.view_models.what_if_form import (
    drop_conflicting_picks,
    drop_inapplicable_picks,
    normalize_what_if,
)
from pennant.web.what_if_query import WhatIfQuery
lazy from pennant.forecasting.what_if.picks import GAME_ENDED_KIND

router = APIRouter()

MAX_CARD_ROWS = 6
MAX_RACE_CARD_ROWS = 10


@router.get("/teams/{code}/card.png")
def render_team_card(page_state: ArchivedPageState, code: str) -> Response:
    """Render a team's main odds and a chart."""
    team_view = TeamView(page_state, code)
    chart = team_view.trend_chart or next(iter(team_view.win_charts), None)
    labels_by_stage = get_labels_by_stage(team_view.rules)
    return render_image_response(
        page_state,
        "team",
        team_view.team_forecast.name,
        team_view.forecast,
        team_view=team_view,
        chart=chart,
        labels_by_stage=labels_by_stage,
    )


@router.get("/races/{name}/card.png")
def render_race_card(page_state: ArchivedPageState, name: str) -> Response:
    """Render a race's odds table and chart."""
    race = RaceView(page_state, name)
    teams, chart = race.table.teams[:MAX_RACE_CARD_ROWS], race.build_chart(race.stage)
    if chart:
        # Keep the leaders' lines, then the highest peaks, which include any collapse.
        leader_labels = {team.abbreviation for team in teams[:MAX_CARD_ROWS]}
        top_series = sorted(
            chart.series, key=lambda series: (series.label not in leader_labels, -max(series.y))
        )
        chart = replace(
            chart,
            series=[series for series in chart.series if series in top_series[:MAX_RACE_CARD_ROWS]],
        )
    stages = dict.fromkeys((race.stage, Stage.PLAYOFFS))
    return render_image_response(
        page_state,
        "race",
        race.table.title,
        race.forecast,
        race=race,
        teams=teams,
        chart=chart,
        columns={
            get_labels_by_stage(race.rules)[stage].heading: [
                get_stage_odds(team, stage) for team in teams
            ]
            for stage in stages
        },
    )


@router.get("/card.png")
def render_day_card(page_state: ArchivedPageState) -> Response:
    """Render the day's headline above its largest odds changes, or else the title favorites."""
    forecast = page_state.load_forecast()
    rules = page_state.get_report_rules(forecast)
    game_night = GameNightView(page_state.services, forecast, is_latest=page_state.day is None)
    earlier_forecast = game_night.day_before
    daily_movers = (
        find_daily_movers(forecast, earlier_forecast, rules)
        if forecast.phase is not Phase.COMPLETE
        else []
    )
    if daily_movers:
        table_context = _build_table_context(
            forecast,
            rules,
            game_night.stage,
            [mover.team for mover in daily_movers],
            earlier_forecast,
        )
    else:
        is_withheld = rules.last_stage in forecast.withheld_stages
        stage = game_night.stage if is_withheld else rules.last_stage
        table_context = _build_table_context(
            forecast, rules, stage, _list_favorites(forecast, rules), None
        )
    title = build_headline(forecast, earlier_forecast, rules, game_night.events)
    lede = build_lede(forecast, earlier_forecast, rules, game_night.events)
    text_context = {
        "kicker": "The odds",
        "title": title,
        "lede": lede,
        "change_heading": "In a day",
    }
    return render_image_response(
        page_state, "table", "odds", forecast, **text_context, **table_context
    )


@router.get("/what-if/card.png")
def render_what_if_card(page_state: CurrentPageState, requested_what_if: WhatIfQuery) -> Response:
    """Render the what-if's question above the teams that it names and those it affects most."""
    page_state = page_state.follow_live_day()
    services, forecaster = page_state.services, page_state.get_forecaster()
    date, rules = forecaster.snapshot.date, forecaster.rules
    what_if, _ = drop_inapplicable_picks(
        drop_conflicting_picks(normalize_what_if(requested_what_if, rules)),
        forecaster.snapshot,
        list_open_series(forecaster),
    )
    if not what_if:
        return render_day_card(page_state)
    forecast = services.what_ifs.compute_forecast(date, page_state.model, what_if)
    baseline = services.what_ifs.get_baseline(date, page_state.model)
    # The page shows a change for each of these stages. Use the first that changed, since picks for
    # a team that is certain to qualify may still change its division or title odds.
    candidate_stages = (baseline.get_headline_stage(rules), Stage.DIVISION, rules.last_stage)
    stages = [stage for stage in candidate_stages if stage in get_labels_by_stage(rules)]
    stage = next((stage for stage in stages if find_movers(forecast, baseline, stage)), stages[0])
    change_by_team = compute_odds_changes(forecast, baseline, stage)
    named_codes = list_named_teams(what_if)[: MAX_CARD_ROWS // 2]
    teams = sorted(
        _list_favorites(forecast, rules, len(forecast.teams)),
        key=lambda team: (team.team not in named_codes, -round(abs(change_by_team[team.team]), 3)),
    )[:MAX_CARD_ROWS]
    teams.sort(key=lambda team: -round(change_by_team[team.team], 3))
    games = build_remaining_schedule(forecaster, page_state.model).games
    title = format_what_if_question(what_if, forecast, games, rules)
    lede = " ".join(note.text for note in forecast.notes if note.kind == GAME_ENDED_KIND)
    text_context = {"kicker": "What if", "title": title, "lede": lede, "change_heading": "Change"}
    table_context = _build_table_context(forecast, rules, stage, teams, baseline)
    return render_image_response(
        page_state, "table", "what if", forecast, **text_context, **table_context
    )


def _list_favorites(
    forecast: Forecast, rules: Rules, limit: int = MAX_CARD_ROWS
) -> list[TeamForecast]:
    """Return the top `limit` teams by odds of the last stage, then of earlier stages, then wins."""
    stages = [*reversed(get_labels_by_stage(rules))]

    def get_sort_key(team: TeamForecast) -> list[float]:
        return [*(-get_stage_odds(team, stage).sort_key for stage in stages), -team.wins]

    return sorted(forecast.teams, key=get_sort_key)[:limit]


def _build_table_context(
    forecast: Forecast,
    rules: Rules,
    stage: Stage,
    teams: list[TeamForecast],
    earlier_forecast: Forecast | None,
) -> dict[str, object]:
    """Build the template context for the odds of `stage` and changes since `earlier_forecast`."""
    return {
        "teams": teams,
        "heading": get_labels_by_stage(rules)[stage].heading,
        "team_odds": [get_stage_odds(team, stage) for team in teams],
        "changes": compute_odds_changes(forecast, earlier_forecast, stage)
        if earlier_forecast
        else {},
    }
