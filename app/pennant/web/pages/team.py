"""The team list, and the page of one team: its odds, win targets and rooting guide."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from pennant.forecasting.schedule import build_remaining_schedule
from pennant.league.stages import ClinchStatus
from pennant.presentation.stages import get_labels_by_stage, get_stage_labels, get_stage_odds
from pennant.presentation.team_summary import describe_remaining_games
from pennant.services.analysis.study import load_era_study
from pennant.study.team_streaks import compute_current_streak
from pennant.web.page_state import ArchivedPageState, CurrentPageState
from pennant.web.view_models.offseason import OffseasonView
from pennant.web.view_models.preseason import PreseasonView
from pennant.web.view_models.scoreboard import ScoreboardView
from pennant.web.view_models.standings import (
    get_first_tiebreak_name,
    list_started_series,
    summarize_proofs,
)
from pennant.web.view_models.team import TeamView, build_seed_odds, format_schedule_rank

router = APIRouter()


@router.get("/teams")
def render_team_list_page(page_state: CurrentPageState) -> HTMLResponse:
    """Render the list of the selected season's teams."""
    return page_state.render(
        "teams.html",
        page_state.get_current_rules(page_state.services.resolve_date(page_state.day).year),
    )


@router.get("/teams/{code}")
def render_team_page(page_state: ArchivedPageState, code: str) -> HTMLResponse:
    """Render the page of the team that `code` names."""
    team_view = TeamView(page_state, code)
    forecast, standings, rules = team_view.forecast, team_view.standings, team_view.rules
    team, code, game_night = team_view.team_forecast, team_view.code, team_view.game_night
    standing = next(team for team in standings.teams if team.team == code)
    # Before the first result, a win target such as 141 wins says nothing.
    is_in_contention = (
        team.status.playoffs is ClinchStatus.OPEN
        and standings.games_remaining
        and standings.games_played
    )
    schedule, streak, win_targets = None, None, standing.win_targets
    if game_night.is_current:
        forecaster = page_state.get_forecaster()
        schedule = build_remaining_schedule(forecaster, page_state.model, team=code)
        streak = compute_current_streak(
            forecaster, page_state.model, code, load_era_study(forecast.season)
        )
        if is_in_contention:
            win_targets = page_state.services.documents.load_win_targets(standings, code)
    return page_state.render(
        "team.html",
        rules,
        forecast=forecast,
        team=team,
        summary=team_view.summary,
        achievement=team_view.achievement,
        preseason=PreseasonView.from_forecast(page_state, forecast),
        win_targets=win_targets if is_in_contention else None,
        standing=standing,
        race_title=rules.get_division_title(team.team),
        labels_by_stage=get_labels_by_stage(rules),
        odds_by_stage={stage: get_stage_odds(team, stage) for stage in get_labels_by_stage(rules)},
        stage=game_night.stage,
        odds_changes=team_view.odds_changes,
        schedule_rank=format_schedule_rank(team, forecast),
        proof_summaries=summarize_proofs(standing, rules) if standings.games_remaining else [],
        season_series=[series for series in list_started_series(standings) if code in series.teams],
        first_tiebreak=get_first_tiebreak_name(rules),
        history=team_view.history,
        trend_chart=team_view.trend_chart,
        win_charts=team_view.win_charts,
        conditional_odds=team_view.conditional_odds,
        seed_odds=build_seed_odds(team, rules),
        playing_for_labels=team.playing_for and get_stage_labels(team.playing_for, rules),
        game_night=game_night,
        preview_url=page_state.build_card_url(forecast, f"/teams/{code}"),
        scoreboard=ScoreboardView.from_forecast(page_state, forecast),
        schedule=schedule,
        games=schedule.games if schedule else [],
        remaining_games_sentence=schedule
        and describe_remaining_games(code, schedule.games, forecast, rules),
        streak=streak,
        offseason=OffseasonView.from_forecast(page_state, forecast),
        json_url=page_state.build_url(
            f"/api/v1/teams/{code}/history",
            season=forecast.season,
            model=page_state.model,
            revision=page_state.revision,
        ),
    )
