"""Tests of the sentences of a team's summary."""

from pennant.forecasting.forecaster import Forecaster
from pennant.league.stages import ClinchStatus
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.presentation.team_summary import describe_postseason_status
from pennant.sources.rules_file import parse_rules
from tests.support.rules_files import build_rules_text


def test_finalist_of_single_league_has_not_won_a_pennant():
    keys = 'postseason.berths = 2\nfinal.sites = "HAH"\nround_names.final.name = "Cup"'
    rules = parse_rules(build_rules_text([4], extra_keys=keys))
    season = generate_synthetic_season(rules, seed=1)
    forecast = Forecaster(season, season.games[-3].date).build_forecast("coinflip", 256)
    team = next(team for team in forecast.teams if team.status.pennant is ClinchStatus.CLINCHED)
    sentence = describe_postseason_status(team, forecast, rules, "They")
    assert sentence == "They clinched a place in the Cup."
