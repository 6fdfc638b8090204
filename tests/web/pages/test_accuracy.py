"""Tests for the accuracy page and the model checks on the ratings page."""

import csv
import datetime as dt

import pytest

from pennant.league.mlb import get_mlb_rules
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.reports.accuracy import Scorecard
from pennant.services.analysis.accuracy import BACKTEST_SPANS
from pennant.web.view_models.accuracy import _describe_comparison
from tests.support.databases import publish_days, store_seasons
from tests.support.site import create_test_client


@pytest.mark.parametrize("span", BACKTEST_SPANS)
def test_page_matches_api_with_empty_database(database, span):
    client = create_test_client(database)
    page = client.get("/accuracy", params={"seasons": span}).text
    rows = csv.DictReader(client.get("/api/v1/accuracy?format=csv").text.splitlines())
    values = [
        f"{float(row['value']):.{2 if row['measure'] == 'rmse' else 4}f}"
        for row in rows
        if row["seasons"] == span and row["measure"] != "held"
    ]
    assert len(values) >= 24
    assert all(f">{value}<" in page for value in values)
    assert all(text in page for text in ("What the rosters add", "hindsight", "Lahman"))
    assert "Nothing to score yet" in page
    assert ("flatter it" in page) == (span == "1998-2015") != ("played no part" in page)


def test_comparisons_follow_confidence_intervals(site_client):
    page = site_client.get("/accuracy").text
    assert "Classic</b>, Calibrated was ahead by more than luck on games, playoffs, div" in page
    assert "behind, but within luck, on divisions and titles" in page


def test_comparison_without_interval_claims_no_significance(database):
    backtests = create_test_client(database).get("/api/v1/accuracy").json()["backtests"]
    scorecard = Scorecard.model_validate(backtests[0])
    scores = [score.model_copy(update={"low": None, "high": None}) for score in scorecard.scores]
    text = _describe_comparison(scorecard.model_copy(update={"scores": scores}), "classic")
    assert text.startswith("ahead, with too few seasons to tell skill from luck, on games")


def test_unknown_span_returns_404(site_client):
    assert site_client.get("/accuracy?seasons=1901").status_code == 404


def test_published_score_and_model_checks_for_past_season(database):
    store_seasons(database, generate_synthetic_season(get_mlb_rules(1950), seed=1))
    publish_days(database, [dt.date(1950, 6, 15)], simulations=100, on_time=True)
    client = create_test_client(database)
    assert "on their own day in 1950" in client.get("/accuracy").text
    assert client.get("/api/v1/accuracy").json()["published"]["scores"][0]["forecasts"] == 8
    ratings = client.get("/api/v1/ratings/latest?model=classic").json()
    page = client.get("/ratings").text
    surprise = ratings["surprises"][0]
    assert f"{ratings['fit']['season']['p_value']:.3f}" in page
    assert f"{surprise['wins']}–{surprise['losses']}" in page
    assert f"{ratings['matchups']['next_season']['pairs']:,}" in page
    assert "cannot be compared" in page


def test_live_calibration_matches_api(site_client):
    page = site_client.get("/accuracy").text
    live = site_client.get("/api/v1/accuracy").json()["live"]
    assert len(live["calibration"]) == 10
    assert all(
        f"<td>{calibration_bin['observed']:.1%}</td>" in page
        for calibration_bin in live["calibration"]
    )
