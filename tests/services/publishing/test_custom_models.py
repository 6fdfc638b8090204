"""Tests for publishing the models of PENNANT_MODELS, as seen through the site and the commands."""

import datetime as dt
import re
import sys
import threading
from contextlib import contextmanager
from copy import replace
from types import ModuleType

import pytest

from pennant import PennantError, TeamRatings
from pennant.cli.context import open_database
from pennant.clock import ONE_DAY, get_day_end
from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.services.scheduling.update import open_updater
from pennant.settings import Settings
from tests.support.commands import run_pennant
from tests.support.databases import store_seasons
from tests.support.site import create_test_client

RULES = get_mlb_rules(1950)
OPENING_DAY = generate_synthetic_season(RULES, seed=1).games[0].date
EVE, DAY = OPENING_DAY - ONE_DAY, OPENING_DAY + ONE_DAY
MODELS = "mine=host_models:estimate"
SECRET = "password=hunter2"


def rate_yankees(wins):
    """Return a model that gives the Yankees `wins`, and every other team 81."""
    return lambda games, teams: TeamRatings.from_wins(dict.fromkeys(teams, 81) | {"NYY": wins})


def raise_secret(games, teams):
    raise ValueError(SECRET)


class Host:
    """A host whose season has results through `OPENING_DAY`, on the morning of `DAY`."""

    def __init__(self, database_url, module):
        self.database_url, self.module = database_url, module
        self.now = get_day_end(DAY) - dt.timedelta(hours=18)
        self.season = generate_synthetic_season(RULES, seed=1, played_through=OPENING_DAY)

    @contextmanager
    def start(self, function, **options):
        """Start a process with `function` as the model `mine`, if any. Yield its site's client."""
        self.module.estimate = function
        settings = Settings(
            database_url=self.database_url,
            feed_url="",
            backup_feed_url="",
            simulations=256,
            backfill_simulations=256,
            **{"models": MODELS if function else ""} | options,
        )
        with (
            open_database(settings) as database,
            open_updater(settings, database, lambda: self.now) as self.updater,
        ):
            store_seasons(database, self.season)
            self.update()
            yield create_test_client(database, self.now, **settings.model_dump())

    def update(self):
        """Publish `DAY` and the dates before it, as the scheduler does."""
        self.updater.publish_and_freeze(DAY, fetched_today=True)
        for date in self.updater.iter_pending_dates(DAY):
            self.updater.publish_date(date)


@pytest.fixture
def module(monkeypatch):
    monkeypatch.setitem(sys.modules, "host_models", ModuleType("host_models"))
    return sys.modules["host_models"]


@pytest.fixture
def host(sqlite_url, module):
    return Host(sqlite_url, module)


def get_forecast(client, date, model="mine", **parameters):
    response = client.get(f"/api/v1/forecasts/{date}", params={"model": model, **parameters})
    return response.raise_for_status().json()


def get_yankees_wins(forecast):
    return next(team["expected_wins"] for team in forecast["teams"] if team["team"] == "NYY")


def test_adding_and_removing_a_model_revises_nothing(any_database_url, module):
    host = Host(any_database_url, module)
    with host.start(None) as client:
        built_in_forecasts = [get_forecast(client, date, "calibrated") for date in (EVE, DAY)]
        assert client.get("/?model=mine").status_code == 400
    with host.start(rate_yankees(120)) as client:
        past, latest = forecasts = [get_forecast(client, date) for date in (EVE, DAY)]
        assert (past["revision"], past["recomputed"], latest["recomputed"]) == (0, True, False)
        assert past["computed_at"]
        assert get_yankees_wins(past) == pytest.approx(120, abs=2)
        assert '"mine"' in client.get("/openapi.json").text
    with host.start(None) as client:
        assert [get_forecast(client, date) for date in (EVE, DAY)] == forecasts
        assert [get_forecast(client, d, "calibrated") for d in (EVE, DAY)] == built_in_forecasts
        for path in ("/", "/teams/NYY", "/ratings", "/graphs", "/standings", "/card.png"):
            assert client.get(f"{path}?model=mine&date={OPENING_DAY}").status_code == 200, path
        assert len(client.get("/api/v1/teams/NYY/history?model=mine").json()["days"]) == 3
        response = client.get("/api/v1/forecasts/1950-01-01?model=mine")
        assert (response.status_code, "no longer runs" in response.text) == (404, True)


def test_every_linked_page_works_with_a_custom_model(host):
    with host.start(rate_yankees(100)) as client:
        links = set(re.findall(r'href="(/[^"#]*model=mine[^"#]*)', client.get("/?model=mine").text))
        urls = {re.sub(r"[A-Z]{2,}|\d+", "", link): link for link in sorted(links)}.values()
        assert len(urls) > 10
        for url in (*urls, "/records?model=mine", "/api/v1/what-if?model=mine&adjust=NYY:3"):
            assert client.get(url.replace("&amp;", "&")).status_code == 200, url


def test_request_cannot_load_code(host):
    host.module.other = lambda *arguments: pytest.fail("A request called a function")
    with host.start(rate_yankees(100)) as client:
        for model in ("host_models:other", "x=host_models:other", "\0"):
            response = client.get("/api/v1/forecasts/latest", params={"model": model})
            assert response.status_code == 400


@pytest.mark.parametrize(
    ("function", "options", "reason"),
    [
        (raise_secret, {}, "It raised ValueError."),
        (lambda games, teams: sys.exit(SECRET), {}, "It raised SystemExit."),
        (rate_yankees(float("nan")), {}, "The rating of NYY is nan"),
        (raise_secret, {"models": "mine=no_such_module:estimate"}, "could not be imported"),
    ],
    ids=["exception", "exit", "nan", "import"],
)
def test_failing_model_shows_in_status_and_stops_nothing(host, function, options, reason):
    with host.start(function, default_model="mine", **options) as client:
        assert all(get_forecast(client, date, "classic")["computed_at"] for date in (EVE, DAY))
        assert client.get("/api/v1/forecasts/latest").json()["model"] == "calibrated"
        for url in ("/api/v1/status", "/api/v1/forecasts/latest?model=mine", "/?model=mine"):
            response = client.get(url)
            assert response.status_code == 503
            assert reason in response.text
            assert SECRET not in response.text
    with pytest.raises(PennantError, match="The mine model"):
        run_pennant("status", database_url=host.database_url)
    with host.start(None) as client:
        assert client.get("/api/v1/status").json()["model_failures"] == []


def test_model_that_hangs_times_out_once_and_recovers(host):
    release_event, threads = threading.Event(), []

    def wait_for_release(games, teams):
        threads.append(threading.current_thread())
        release_event.wait()
        return rate_yankees(100)(games, teams)

    try:
        with host.start(wait_for_release, model_timeout_seconds=0.5) as client:
            assert "did not return within 0.5 seconds" in client.get("/api/v1/status").text
            [thread] = threads
            release_event.set()
            thread.join()
            host.update()
            assert client.get("/api/v1/status").json()["ok"]
    finally:
        release_event.set()


def test_failure_on_a_past_date_is_retried_daily(any_database_url, module):
    host, failed_dates = Host(any_database_url, module), []

    def fail_twice_without_games(games, teams, date):
        if not games and len(failed_dates) < 2:
            failed_dates.append(date)
            raise IndexError
        return rate_yankees(100)(games, teams)

    with host.start(fail_twice_without_games) as client:
        host.update()
        assert failed_dates == [EVE]
        [failure] = client.get("/api/v1/status").raise_for_status().json()["model_failures"]
        assert (failure["model"], failure["date"], failure["date_count"]) == ("mine", str(EVE), 1)
        assert len(client.get("/api/v1/teams/NYY/history?model=mine").json()["days"]) == 2
        host.now += dt.timedelta(hours=25)
        host.update()
        assert client.get("/api/v1/status").json()["model_failures"] == []
        assert get_forecast(client, EVE)["computed_at"]


def test_edit_changes_only_the_open_date_until_the_version_changes(host):
    with host.start(rate_yankees(120)) as client:
        original = get_forecast(client, EVE)
        assert "Whom to cheer for" in client.get(f"/teams/NYY?model=mine&date={EVE}").text
    edited_function = rate_yankees(60)
    with host.start(edited_function) as client:
        assert get_forecast(client, EVE) == original
        assert get_yankees_wins(get_forecast(client, DAY)) < 70
        # The edited function would contradict the archived odds.
        assert "Whom to cheer for" not in client.get(f"/teams/NYY?model=mine&date={EVE}").text
    edited_function.version = 2
    for _ in range(2):
        with host.start(edited_function) as client:
            revised = get_forecast(client, EVE)
            assert (revised["revision"], revised["model_version"]) == (1, 2)
            assert get_yankees_wins(revised) < 70
            assert get_forecast(client, EVE, revision=0) == original


def test_revision_keeps_a_removed_model_unless_its_results_changed(host):
    with host.start(rate_yankees(120)) as client:
        originals = [get_forecast(client, date) for date in (EVE, OPENING_DAY)]
    game, *other_games = host.season.games
    corrected_game = replace(
        game, winner=game.loser, home_score=game.away_score, away_score=game.home_score
    )
    host.season = Season(RULES, [corrected_game, *other_games])
    with host.start(None):
        host.updater.settings = host.updater.settings.model_copy(
            update={"simulations": 512}  # More simulations revise a frozen date.
        )
        host.updater.publish_date(EVE, is_latest=True)
    with host.start(None) as client:
        assert get_forecast(client, EVE) == originals[0] | {"revision": 1}
        assert client.get(f"/api/v1/forecasts/{OPENING_DAY}?model=mine").status_code == 404
        assert get_forecast(client, OPENING_DAY, revision=0) == originals[1]


def test_published_scorecard_includes_a_custom_model(host):
    with host.start(rate_yankees(120)) as client:
        games = get_forecast(client, DAY)["games"]
    host.season = generate_synthetic_season(RULES, seed=1)
    winners = {game.id: game.winner for game in host.season.games}
    errors = [(game["home_win"] - (winners[game["id"]] == game["home"])) ** 2 for game in games]
    with open_database(Settings(database_url=host.database_url)) as database:
        store_seasons(database, host.season)
        client = create_test_client(database)
        scores = client.get("/api/v1/accuracy").json()["published"]["scores"]
        assert "Mine" in client.get("/accuracy").text
    [score] = (s for s in scores if (s["model"], s["measure"]) == ("mine", "brier"))
    assert score["value"] == pytest.approx(sum(errors) / len(errors), abs=1e-5)
