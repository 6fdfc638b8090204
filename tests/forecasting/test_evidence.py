"""How dated evidence changes the calibrated model's forecasts."""

import datetime as dt
from copy import replace

import numpy as np
import pytest

from pennant.clock import ONE_DAY
from pennant.forecasting.forecaster import Forecaster
from pennant.league.evidence import Evidence, EvidenceKind
from pennant.league.mlb import get_mlb_rules
from pennant.league.stages import Stage
from pennant.league.synthetic_season import generate_synthetic_season

RULES = get_mlb_rules(2024)
SEASON = generate_synthetic_season(RULES, 1)
PRIOR_SEASONS = [generate_synthetic_season(get_mlb_rules(2023), 2)]
NYY = RULES.team_indexes["NYY"]
MARCH_1, JUNE_1, JUNE_30, SEPTEMBER_1 = (
    dt.date(2024, *day) for day in [(3, 1), (6, 1), (6, 30), (9, 1)]
)
# From 96 wins down to 67, which add up to 2,445: half a win per team more than exist.
WIN_TOTALS = {team.code: 96 - index for index, team in enumerate(RULES.teams)}


def build_forecaster(date, *evidence, season=SEASON):
    return Forecaster(season.with_evidence(evidence), date, PRIOR_SEASONS)


def build_roster(date, wins):
    return Evidence(EvidenceKind.ROSTER, "NYY", date, wins, "Rosters", "Signed A")


def build_adjustment(wins, start, end=None):
    return Evidence(EvidenceKind.ADJUSTMENT, "NYY", start, wins, "injuries.csv", "Knee", end)


def build_projections(date, totals, weight=1):
    return [
        Evidence(EvidenceKind.PROJECTION, team, date, wins, "Sportsbook", weight=weight)
        for team, wins in totals.items()
    ]


def simulate_wins(date, *evidence):
    forecast = build_forecaster(date, *evidence).build_forecast(
        "calibrated", 20_000, include_games=False
    )
    return np.array([team.expected_wins for team in forecast.teams])


def compute_strength_gain(date, *evidence):
    """Return how much `evidence` adds to NYY's strength on `date`, in wins per 162 games."""
    before, after = (
        build_forecaster(date, *items).get_estimate("calibrated").strengths.wins[NYY]
        for items in ((), evidence)
    )
    return after - before


def test_roster_evidence_replaces_the_earlier_shift():
    december = build_roster(dt.date(2023, 12, 10), 3)
    february = build_roster(dt.date(2024, 2, 1), 5)
    baseline = simulate_wins(MARCH_1)[NYY]
    assert simulate_wins(MARCH_1, december)[NYY] - baseline == pytest.approx(3, abs=0.35)
    assert simulate_wins(MARCH_1, december, february)[NYY] - baseline == pytest.approx(5, abs=0.55)


@pytest.mark.parametrize(("weight", "expected_gain"), [(1, 0), (0.5, 2)])
def test_first_roster_is_not_added_to_totals_that_knew_it(weight, expected_gain):
    projections = build_projections(MARCH_1, WIN_TOTALS, weight)
    date = MARCH_1 + ONE_DAY
    gain = compute_strength_gain(date, *projections, build_roster(date, 4))
    assert gain - compute_strength_gain(date, *projections) == pytest.approx(expected_gain, abs=0.2)


@pytest.mark.parametrize(("team_count", "has_note"), [(2, True), (30, False)])
def test_note_on_missing_rosters_stays_until_most_teams_have_totals(team_count, has_note):
    totals = dict([*WIN_TOTALS.items()][:team_count])
    ratings = build_forecaster(MARCH_1, *build_projections(MARCH_1, totals)).build_ratings(
        "calibrated"
    )
    assert ("no_rosters" in {note.kind for note in ratings.notes}) == has_note


def test_evidence_fades_as_games_are_played():
    gains = [
        compute_strength_gain(date, build_roster(MARCH_1, 8))
        for date in (MARCH_1, JUNE_1, SEPTEMBER_1)
    ]
    assert gains[0] > 7
    assert gains[0] > gains[1] > gains[2] > 0
    assert gains[2] < 0.6 * gains[0]


@pytest.mark.parametrize(
    ("model", "date"),
    [("calibrated", JUNE_1 - ONE_DAY), ("classic", JUNE_30), ("coinflip", JUNE_30)],
)
def test_earlier_dates_and_other_models_ignore_evidence(model, date):
    evidence = [
        build_roster(JUNE_1, 5),
        build_adjustment(-9, JUNE_1),
        *build_projections(JUNE_1, WIN_TOTALS),
    ]
    assert build_forecaster(date, *evidence).build_forecast(
        model, 256, include_games=False
    ) == Forecaster(SEASON, date, PRIOR_SEASONS).build_forecast(model, 256, include_games=False)


def test_next_season_ignores_evidence():
    injury = build_adjustment(-9, dt.date(2023, 6, 1))
    strengths = [
        Forecaster(SEASON, MARCH_1, [PRIOR_SEASONS[0].with_evidence(evidence)])
        .get_estimate("calibrated")
        .strengths.mean.tolist()
        for evidence in ([], [injury])
    ]
    assert strengths[0] == strengths[1]


@pytest.mark.parametrize("date", [MARCH_1, dt.date(2024, 4, 20)], ids=str)
def test_full_weight_returns_the_scaled_totals(date):
    expected = np.array(list(WIN_TOTALS.values())) * 2430 / 2445
    wins = simulate_wins(date, build_adjustment(-9, date), *build_projections(date, WIN_TOTALS))
    assert wins == pytest.approx(expected, abs=0.3)


def test_weight_closes_its_share_of_the_gap_for_some_teams():
    baseline = simulate_wins(MARCH_1)
    wins = simulate_wins(MARCH_1, *build_projections(MARCH_1, {"NYY": baseline[NYY] + 10}, 0.8))
    assert wins[NYY] - baseline[NYY] == pytest.approx(8, abs=0.2)
    assert abs(np.delete(wins - baseline, NYY)).max() < 1.5  # The most frequent opponent.


def test_surplus_of_29_teams_does_not_fall_on_the_other():
    baseline = simulate_wins(MARCH_1)
    totals = {team.code: wins + 1 for team, wins in zip(RULES.teams, baseline, strict=True)}
    del totals["NYY"]
    wins = simulate_wins(MARCH_1, *build_projections(MARCH_1, totals))
    assert wins[NYY] - baseline[NYY] == pytest.approx(-5, abs=0.3)


def test_adjustment_changes_only_the_simulated_games_in_its_span():
    injury = build_adjustment(-20, JUNE_1 + ONE_DAY, JUNE_30)
    date = injury.date
    game_count = sum("NYY" in game.pair and date < game.date <= JUNE_30 for game in SEASON.games)
    baseline, forecaster = build_forecaster(date), build_forecaster(date, injury)
    change = simulate_wins(date, injury)[NYY] - simulate_wins(date)[NYY]
    assert change == pytest.approx(-20 / 162 * game_count, rel=0.15)
    # With all its games picked, only NYY's strength in the postseason can differ.
    picks = {game.id: "NYY" for game in baseline.snapshot.remaining if "NYY" in game.pair}
    titles = []
    for variant in (baseline, forecaster, build_forecaster(date, injury._replace(end=None))):
        simulation = variant.build_simulation("calibrated", 20_000)
        outcomes = replace(simulation, picks=picks).outcomes
        titles.append(outcomes.odds[Stage.CHAMPION][NYY])
    assert titles[1] == pytest.approx(titles[0], rel=0.05)
    assert titles[2] < 0.5 * titles[0]


def test_adjustment_changes_only_the_game_probabilities_in_its_span():
    games = [game for game in SEASON.games if game.home == "NYY" and game.date > JUNE_1]
    injury = build_adjustment(-20, JUNE_1, games[0].date)
    with_span, with_ended_span = (
        build_forecaster(JUNE_1, item).get_estimate("calibrated")
        for item in (injury, injury._replace(end=JUNE_1))
    )
    changes = [
        with_span.predict_home_win(game) - with_ended_span.predict_home_win(game)
        for game in games[:2]
    ]
    assert changes == pytest.approx([-20 / 162, 0], abs=0.01)


def test_filter_does_not_count_a_true_adjustment_again():
    """NYY is really 20 wins worse than the prior says, and the adjustment says so."""
    injury, errors = build_adjustment(-20, MARCH_1), []
    for seed in range(4):
        strengths = -20 * 4 / 162 * np.eye(30)[NYY]
        season = generate_synthetic_season(RULES, seed, strengths=strengths.tolist())
        forecaster = Forecaster(season.with_evidence([injury]), SEPTEMBER_1)
        errors.append(forecaster.get_estimate("calibrated").strengths.wins[NYY] - 61)
    assert abs(np.mean(errors)) < 6  # Counting it twice would give about -15.


def test_games_in_an_ended_span_are_not_held_against_the_team():
    assert compute_strength_gain(SEPTEMBER_1, build_adjustment(-20, JUNE_1, JUNE_30)) > 0.5
