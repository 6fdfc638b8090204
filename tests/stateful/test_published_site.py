"""A stateful property test of what the site publishes while its sources fail.

Each seed generates the end of a season and a sequence of faults. The invariants are:

1. A clinch or elimination that the true ending contradicts is served only while a source is
   asserting a false result.
2. Once the sources are right, every URL for every date gives what a fresh installation would.
3. No page fails.

`PENNANT_TEST_SEEDS=100-199` replaces the default seeds. A failure prints the run's action log.
"""

import datetime as dt
import difflib
import os
from random import Random

import pytest

from pennant.clock import ONE_DAY
from tests.stateful.actions import START_TIME, generate_steps
from tests.stateful.fresh_installation import (
    ResponseNormalizer,
    fetch_atom_lines,
    open_fresh_installation,
)
from tests.stateful.ground_truth import OPENING_DAY, TEAM_CODES, YEAR, generate_ground_truth
from tests.stateful.site_under_test import SiteUnderTest

# 940 has a wrong final that is soon corrected, and an import of the wrong season. 299 has an
# undated makeup and two short responses that decide a race. Choose again if a generator changes.
DEFAULT_SEEDS = "299,940"
# The fraction of `DATED_URLS` that is compared for each date. The forecast always is.
URL_FRACTION = float(os.environ.get("PENNANT_TEST_URL_FRACTION", "0.04"))

FORECAST_URL = "/api/v1/forecasts/{date}"
DATED_URLS = [
    "/archive/{date}",
    "/standings?date={date}",
    "/schedule?date={date}",
    "/ratings?date={date}",
    "/graphs?date={date}",
    "/races/fl?date={date}",
    "/teams/{team}?date={date}",
    "/embed/teams/{team}?date={date}",
    "/what-if?date={date}",
    "/card.png?date={date}",
    "/teams/{team}/card.png?date={date}",
    "/api/v1/forecasts/{date}?model=classic",
    "/api/v1/standings/{date}",
    "/api/v1/ratings/{date}",
    "/api/v1/schedule?date={date}",
    "/api/v1/scenarios?date={date}",
    "/api/v1/rooting-guide?date={date}",
    "/api/v1/moves?date={date}",
    "/api/v1/finals?date={date}",
    "/api/v1/teams/{team}/series?date={date}",
    "/api/v1/streaks?date={date}",
]
SEASON_URLS = [
    "/",
    "/feed.atom",
    "/teams/{team}/feed.atom",
    f"/archive/{YEAR}",
    "/api/v1/forecasts/latest",
    "/api/v1/games",
    "/api/v1/history",
    "/api/v1/teams/{team}/history",
]
LATEST_PAGE_URLS = [
    "/",
    "/standings",
    "/schedule",
    "/ratings",
    "/graphs",
    "/archive",
    "/teams/{team}",
    "/what-if",
    "/api/v1/live",
]


def parse_seeds(text):
    """Return the seeds in `text`, a list of numbers and ranges such as `3,10-19`."""
    bounds = (part.split("-") for part in text.split(","))
    return [seed for ends in bounds for seed in range(int(ends[0]), int(ends[-1]) + 1)]


@pytest.mark.parametrize("seed", parse_seeds(os.environ.get("PENNANT_TEST_SEEDS", DEFAULT_SEEDS)))
def test_the_published_site_keeps_its_invariants(seed, tmp_path, caplog, record_property):
    rng = Random(seed)
    truth = generate_ground_truth(rng)
    steps = generate_steps(rng, truth)
    record_property("step_count", len(steps))
    print(f"PENNANT_TEST_SEEDS={seed}. Seeds: {truth.seeds}. Finalists: {truth.finalists}.")
    print(*(game.describe_disruption() for game in truth.games if game.disruption), sep="\n")
    with SiteUnderTest(f"sqlite:///{tmp_path / 'tested.db'}", truth, START_TIME) as site:
        for actions in steps:
            print(*actions, sep="\n")
            site.run_step(actions)
            assert_no_false_status(site)
            assert_no_failure(site, rng, caplog)
        dates = list_dates(OPENING_DAY - ONE_DAY, truth.end.date())
        with open_fresh_installation(
            f"sqlite:///{tmp_path / 'fresh.db'}", site, dates
        ) as fresh_site:
            assert_sites_match(site, fresh_site, list_compared_urls(rng, dates))
        assert site.deployment.fetch_status_error() is None, "Invariant 2: the status fails"


def list_dates(first_date, last_date):
    return [first_date + offset * ONE_DAY for offset in range((last_date - first_date).days + 1)]


def assert_no_false_status(site):
    """Check invariant 1 on the latest forecast, and on every date of the season's history."""
    teams_by_stage = site.truth.teams_by_stage
    for date, team_code, stage, status in iter_served_statuses(site):
        if status in ("clinched", "eliminated") and date < site.first_false_date:
            assert (status == "clinched") == (team_code in teams_by_stage[stage]), (
                f"Invariant 1: {date} has the false status {status} for {team_code}, stage {stage}"
            )


def iter_served_statuses(site):
    """Yield `(date, team_code, stage, status)` for each status that the site serves for `YEAR`."""
    history = fetch_json(site, f"/api/v1/history?season={YEAR}")
    for team in history.get("teams", ()):
        for stage, statuses in team["status"].items():
            for date, status in zip(history["dates"], statuses, strict=True):
                yield dt.date.fromisoformat(date), team["team"], stage, status
    forecast = fetch_json(site, "/api/v1/forecasts/latest")
    for team in forecast["teams"] if forecast.get("season") == YEAR else ():
        for stage, status in team["status"].items():
            yield dt.date.fromisoformat(forecast["date"]), team["team"], stage, status


def fetch_json(site, url):
    return fetch_response(site, url).json()


def fetch_response(site, url):
    """Return the response to `url`, and check invariant 3 on it."""
    response = site.client.get(url)
    assert response.is_success or not site.has_games, (
        f"Invariant 3: {url} returned {response.status_code}: {response.text[:300]}"
    )
    return response


def assert_no_failure(site, rng, caplog):
    """Check invariant 3 on a random page, and that the worker logged no unexpected exception."""
    fetch_response(site, rng.choice(LATEST_PAGE_URLS).format(team=rng.choice(TEAM_CODES)))
    failures = [
        record.message
        for record in caplog.records
        if record.exc_info or record.message.startswith("The run failed")
    ]
    assert not failures, f"Invariant 3: {failures}"


def list_compared_urls(rng, dates):
    return [
        url.format(date=date, team=rng.choice(TEAM_CODES))
        for date in dates
        for url in [FORECAST_URL, *(url for url in DATED_URLS if rng.random() < URL_FRACTION)]
    ] + [url.format(team=rng.choice(TEAM_CODES)) for url in SEASON_URLS]


def assert_sites_match(site, fresh_site, urls):
    """Check invariant 2 on `urls`. Both sites use the same random draws, so odds must be equal."""
    actual, expected = ResponseNormalizer(site), ResponseNormalizer(fresh_site)
    differences = []
    for url in urls:
        actual_lines, expected_lines = (
            fetch_atom_lines(site, fresh_site, url)
            if url.endswith(".atom")
            else (actual.fetch_lines(url), expected.fetch_lines(url))
        )
        diff = difflib.unified_diff(expected_lines, actual_lines, "fresh", url, n=0, lineterm="")
        differences += [line[:300] for line in diff if not line.startswith(("@@", "---"))][:7]
    assert not differences, "\n".join(["Invariant 2:", *differences[:60]])
