"""Tests of the scheduler over a few simulated days. `tests.fast_forward` runs a full season."""

import datetime as dt
from collections import Counter

import pytest

from pennant.league.mlb import get_mlb_rules
from pennant.league.season import Season
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.services.publishing.inputs import PublicationInputs
from tests.support.databases import store_seasons
from tests.support.deployment import Deployment, parse_eastern_time
from tests.support.feed_server import FATAL_FAULTS, FeedFault

# Five days of fifteen games, from March 30.
SEASON = Season(get_mlb_rules(2024), generate_synthetic_season(get_mlb_rules(2024), 1).games[:75])
HALF_DAY = dt.timedelta(hours=12)


@pytest.fixture
def feed(feed_server):
    feed_server.serve_season(SEASON)
    return feed_server


def count_fetches(feed):
    return sum("schedule" in path and "season=2024" in path for path in feed.requests)


def test_archive_is_complete_after_faults_crash_and_outage(postgres_url, feed):
    with Deployment(postgres_url, feed, "2024-03-29 06:00") as deployment:
        deployment.run_schedulers()
        deployment.run_until("2024-03-30 18:00", HALF_DAY)
        last_good_forecast = deployment.fetch_latest_forecast()
        for fault_index, feed.fault in enumerate(FATAL_FAULTS):
            deployment.now = parse_eastern_time("2024-03-30 19:30") + fault_index * dt.timedelta(
                minutes=15
            )
            deployment.run_schedulers()
            assert "fetch failed" in deployment.fetch_status_error()
            assert deployment.fetch_latest_forecast() == last_good_forecast
        feed.fault = None
        deployment.kill_worker_in_transaction("2024-03-30 23:00", "INSERT INTO documents")
        assert deployment.fetch_latest_forecast() == last_good_forecast
        deployment.run_until("2024-03-31 20:00", HALF_DAY / 2)

        last_good_forecast, feed.fault = deployment.fetch_latest_forecast(), FeedFault.OUTAGE
        deployment.run_until("2024-04-03 12:00", HALF_DAY)
        assert deployment.fetch_latest_forecast() == last_good_forecast
        assert "stale" in deployment.fetch_status_error()

        first_game, feed.fault = SEASON.games[0], None
        feed.correct_score(2024_0000, first_game.home_score, first_game.away_score)
        deployment.run_until("2024-04-04 00:00", HALF_DAY)
        assert deployment.fetch_status_error() is None
        missed_dates = [dt.date(2024, 3, 31), dt.date(2024, 4, 1), dt.date(2024, 4, 2)]
        deployment.assert_archive_matches(
            Counter(game.date for game in SEASON.games), disrupted_dates=missed_dates
        )
        assert deployment.archive.find_latest_publication(first_game.date).revision == 1
        wins = Counter([first_game.loser, *(game.winner for game in SEASON.games[1:])])
        assert wins == Counter(
            {team["team"]: team["wins"] for team in deployment.fetch_latest_forecast()["teams"]}
        )


def test_first_start_backfills_season_and_retries_prior_seasons(sqlite_url, feed):
    with Deployment(sqlite_url, feed, "2024-03-31 08:00") as deployment:
        deployment.run_schedulers()
        assert [day.recomputed for day in deployment.archive.build_index().days] == [
            True,
            True,
            False,
        ]
        assert any("prior" in note["kind"] for note in deployment.fetch_latest_forecast()["notes"])
        feed.serve_game_log(
            Season(
                get_mlb_rules(2023), generate_synthetic_season(get_mlb_rules(2023), 1).games[:75]
            )
        )
        deployment.run_schedulers("2024-03-31 19:10")
        assert deployment.season_cache.list_years() == [2023, 2024]
        assert [day.last_revision for day in deployment.archive.build_index().days] == [1, 1, 0]


def test_two_schedulers_fetch_once_and_only_when_due(sqlite_url, feed):
    with Deployment(sqlite_url, feed, "2024-03-30 06:00") as deployment:
        deployment.run_schedulers()
        fetch_counts = []
        for time in ("19:09", "19:10", "19:24", "19:25", "22:15", "23:59"):
            feed.requests.clear()
            deployment.run_schedulers(f"2024-03-30 {time}")
            fetch_counts.append(count_fetches(feed))
        assert fetch_counts == [0, 1, 0, 1, 1, 1]
        publication = deployment.archive.find_latest_publication()
        assert (publication.is_frozen, publication.revision) == (True, 0)
        assert all(game.home_batting for game in deployment.season_cache.get_season(2024).results)


@pytest.mark.parametrize("year", [2025, 2027])
def test_partial_season_is_completed_after_long_downtime(sqlite_url, feed, year):
    feed.serve_season(
        Season(get_mlb_rules(year), generate_synthetic_season(get_mlb_rules(year), 1).games[:15])
    )
    with Deployment(sqlite_url, feed, "2024-04-02 06:00") as deployment:
        deployment.run_schedulers()
        deployment.run_schedulers(f"{year}-01-10 06:00")
        assert deployment.fetch_latest_forecast()["season"] == year
        assert deployment.archive.load_standings(dt.date(2024, 4, 3)).games_played == 75


def test_fast_clock_publishes_no_future_date(sqlite_url, feed):
    with Deployment(sqlite_url, feed, "2024-03-30 23:00") as deployment:
        deployment.clock_skew = dt.timedelta(days=3)
        deployment.run_schedulers()
        assert deployment.fetch_latest_forecast()["date"] == "2024-03-30"


def test_imports_are_published_while_feed_refuses_requests(sqlite_url, feed):
    feed.fault = FeedFault.REFUSED
    with Deployment(sqlite_url, feed, "2024-04-10 12:00") as deployment:
        deployment.run_schedulers()
        assert "MLB Stats API answered 406" in deployment.fetch_status_error()
        assert "127.0.0.1" not in deployment.fetch_status_error()
        store_seasons(
            deployment.database,
            generate_synthetic_season(get_mlb_rules(2024), 1, played_through=dt.date(2024, 3, 30)),
        )
        deployment.run_schedulers("2024-04-10 12:02")
        assert (
            deployment.fetch_latest_forecast()["date"],
            deployment.fetch_latest_forecast()["games_played"],
        ) == ("2024-03-30", 15)


def test_shortened_season_is_published_after_accept_shorter(sqlite_url, feed):
    with Deployment(sqlite_url, feed, "2024-03-01 06:00") as deployment:
        deployment.run_schedulers()
        feed.serve_season(Season(get_mlb_rules(2024), SEASON.games[:45]))
        deployment.run_schedulers("2024-03-02 06:00")
        assert "stopped listing 30 games" in deployment.fetch_status_error()
        deployment.run_update(accept_shorter=True)
        deployment.run_schedulers("2024-03-03 06:00")
        assert (
            deployment.fetch_status_error(),
            deployment.fetch_latest_forecast()["games_remaining"],
        ) == (None, 45)


def test_update_backfills_box_scores_missed_dates_and_corrections(sqlite_url, feed):
    def count_box_scores():
        return sum(
            bool(game.home_batting) for game in deployment.season_cache.get_season(2024).results
        )

    with Deployment(sqlite_url, feed, "2024-04-01 08:00") as deployment:
        deployment.run_update(dt.date(2024, 3, 31))
        assert count_box_scores() == 20
        deployment.run_update()
        corrected_game = SEASON.games[15]  # on March 31
        expected_revision = (
            deployment.archive.find_latest_publication(corrected_game.date).revision + 1
        )
        feed.correct_score(2024_0015, corrected_game.home_score, corrected_game.away_score)
        deployment.now = parse_eastern_time("2024-04-03 08:00")
        deployment.run_update()
        assert count_box_scores() == 60
        revisions = {
            day.date.day: day.last_revision for day in deployment.archive.build_index().days
        }
        assert revisions == {31: expected_revision, 1: 0, 2: 0, 3: 0}


def test_unwritable_database_causes_no_feed_requests(sqlite_url, feed):
    with Deployment(sqlite_url, feed, "2024-03-01 06:00") as deployment:
        with deployment.database.write() as connection:
            connection.exec_driver_sql(
                "CREATE TRIGGER disk BEFORE UPDATE ON state BEGIN SELECT RAISE(FAIL, 'full'); END"
            )
        for seconds in range(0, 60, 10):
            deployment.run_schedulers(f"2024-03-01 06:00:{seconds:02}")
        assert count_fetches(feed) == 0


def test_unexpected_error_is_reported_and_retried(sqlite_url, feed, monkeypatch):
    with Deployment(sqlite_url, feed, "2024-03-01 06:00") as deployment:
        with monkeypatch.context() as patch:
            patch.setattr(
                PublicationInputs,
                "iter_documents",
                lambda *_: {}["private detail"],
            )
            deployment.run_schedulers()
        assert "unexpected KeyError" in deployment.fetch_status_error()
        assert "private detail" not in deployment.fetch_status_error()
        deployment.run_schedulers("2024-03-01 06:15")
        assert deployment.fetch_status_error() is None


def test_status_reports_stalled_scheduler(sqlite_url, feed):
    with Deployment(sqlite_url, feed, "2024-03-01 06:00") as deployment:
        deployment.run_schedulers()
        version = deployment.database.load_version()
        deployment.run_schedulers("2024-03-01 09:00")
        assert (deployment.fetch_status_error(), deployment.database.load_version()) == (
            None,
            version,
        )
        with deployment.database.lock("scheduler", wait=True):  # Simulates a hung scheduler.
            deployment.run_schedulers("2024-03-01 10:05")
            assert "no progress since 2024-03-01 14:00 UTC" in deployment.fetch_status_error()
        deployment.run_update()
        assert deployment.fetch_status_error() is None
