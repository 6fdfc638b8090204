"""A full-season soak test with injected faults: `python -m tests.fast_forward`.

Two schedulers process the recorded 2024 season and a synthetic postseason, from one offseason to
the next. Each fault scenario then runs against the same season, replayed as 2027, and
`tests.delayed_season` runs last. It requires `PENNANT_TEST_DATA` and the Postgres binaries, and
starts its own server.
"""

import datetime as dt
import json
import logging
import resource
from collections import Counter

import sqlalchemy as sa

from pennant.clock import EASTERN, ONE_DAY, get_day_end, to_baseball_day
from pennant.league.mlb import get_mlb_rules
from pennant.league.synthetic_season import generate_synthetic_season
from tests import delayed_season
from tests.services.scheduling import test_fault_scenarios
from tests.support import mlb_responses
from tests.support.databases import create_temporary_database
from tests.support.deployment import Deployment, parse_eastern_time
from tests.support.feed_server import (
    FATAL_FAULTS,
    FeedFault,
    MockFeedServer,
    load_2024_rows,
    load_statsapi_recording,
)
from tests.support.mlb_responses import TEAM_CODES_BY_MLB_ID
from tests.support.postgres_cluster import run_temporary_cluster
from tests.support.small_season import YEAR, TrueSeason

HOUR, WEEK = dt.timedelta(hours=1), dt.timedelta(weeks=1)
STEP, QUARTER_HOUR = 4 * HOUR, HOUR / 4
ROWS = load_2024_rows()
FINAL_ROWS = {row["gamePk"]: row for row in ROWS if row["status"]["codedGameState"] == "F"}


def fast_forward_to(deployment, end_time):
    """Advance to `end_time` with one fetch per day, an hour before each baseball day ends."""
    while (day_end := get_day_end(to_baseball_day(deployment.now + HOUR))) < parse_eastern_time(
        end_time
    ):
        fetch_time = (day_end - HOUR).astimezone(EASTERN)
        deployment.run_until(f"{fetch_time:%Y-%m-%d %H:%M}", ONE_DAY + HOUR)
    deployment.run_until(end_time, STEP)


def check_start_without_prior_seasons(deployment):
    deployment.run_schedulers()
    assert deployment.fetch_latest_forecast()["date"] == "2024-01-02"
    assert any("prior" in note["kind"] for note in deployment.fetch_latest_forecast()["notes"])
    deployment.feed.serve_retrosheet()
    deployment.run_until("2024-01-04 06:00", STEP)
    assert deployment.season_cache.list_years() == [2021, 2022, 2023, 2024]
    assert [note["kind"] for note in deployment.fetch_latest_forecast()["notes"]] == ["no_rosters"]
    deployment.run_until("2024-03-08 06:00", WEEK)


def check_daylight_saving_change(deployment):
    deployment.run_until("2024-03-10 05:45", STEP)
    assert deployment.fetch_latest_forecast()["date"] == "2024-03-09"
    deployment.run_until("2024-03-10 06:00", STEP)
    assert deployment.fetch_latest_forecast()["date"] == "2024-03-10"


def check_request_rate_over_one_day(deployment):
    fast_forward_to(deployment, "2024-04-10 06:00")
    deployment.feed.requests.clear()
    deployment.run_until("2024-04-11 05:45", QUARTER_HOUR)
    assert 30 < sum("season=2024" in path for path in deployment.feed.requests) < 70
    assert deployment.archive.find_latest_publication().is_frozen


def check_each_feed_fault(deployment):
    for day, fault in enumerate(FeedFault, 1):
        fast_forward_to(deployment, f"2024-05-{day:02} 18:00")
        previous_forecast, deployment.feed.fault = deployment.fetch_latest_forecast(), fault
        deployment.run_until(f"2024-05-{day:02} 23:00", STEP)
        if fault in FATAL_FAULTS:
            assert deployment.fetch_latest_forecast() == previous_forecast
        assert (
            "fetch failed" if fault in FATAL_FAULTS else "in doubt"
        ) in deployment.fetch_status_error()
        deployment.feed.fault = None
        deployment.run_until(f"2024-05-{day + 1:02} 05:00", STEP)
        assert deployment.fetch_status_error() is None


def check_three_day_outage(deployment):
    fast_forward_to(deployment, "2024-06-10 20:00")
    previous_forecast = deployment.fetch_latest_forecast()
    deployment.feed.fault = FeedFault.OUTAGE
    deployment.run_until("2024-06-13 20:00", STEP)
    assert deployment.fetch_latest_forecast() == previous_forecast
    assert "stale" in deployment.fetch_status_error()
    assert "out of date" in deployment.client.get("/").text
    deployment.feed.fault = None


def check_score_correction(deployment):
    row = next(row for row in FINAL_ROWS.values() if row["listed"] == "2024-06-20")
    away, home = (row["teams"][side]["score"] for side in ("away", "home"))
    deployment.feed.correct_score(row["gamePk"], home, away)
    deployment.run_until("2024-06-24 06:00", STEP)
    deployment.feed.correct_score(row["gamePk"], away, home)
    deployment.run_until("2024-06-25 06:00", STEP)
    for date in (dt.date(2024, 6, 20), dt.date(2024, 6, 23)):
        revised_standings = deployment.archive.load_standings(
            date, deployment.archive.find_latest_publication(date).revision
        )
        wins = [
            {t.team: t.wins for t in s.teams}
            for s in (deployment.archive.load_standings(date, 0), revised_standings)
        ]
        assert sorted(wins[0][team] - wins[1][team] for team in wins[0]) == [-1, *[0] * 28, 1]


def check_clock_skew(deployment):
    for date, skew in (("2024-07-02", -2 * ONE_DAY), ("2024-07-05", 3 * ONE_DAY)):
        fast_forward_to(deployment, f"{date} 10:00")
        deployment.clock_skew = skew
        deployment.run_until(f"{date} 14:00", STEP)
        deployment.clock_skew = dt.timedelta()
        deployment.run_until(f"{date} 18:00", STEP)
        assert (
            deployment.fetch_latest_forecast()["date"],
            deployment.fetch_status_error(),
        ) == (date, None)


def check_killed_workers(deployment):
    for day, sql_prefix in ((1, "INSERT INTO statements"), (2, "INSERT INTO documents")):
        fast_forward_to(deployment, f"2024-08-0{day} 18:00")
        previous_forecast = deployment.fetch_latest_forecast()
        deployment.kill_worker_in_transaction(f"2024-08-0{day} 23:00", sql_prefix)
        assert deployment.fetch_latest_forecast() == previous_forecast


def check_database_crash(deployment, cluster):
    fast_forward_to(deployment, "2024-08-20 18:00")
    previous_forecast = deployment.fetch_latest_forecast()
    cluster.kill()
    deployment.run_schedulers("2024-08-20 22:00")
    assert deployment.fetch_latest_forecast() == previous_forecast
    assert deployment.fetch_status_error()
    assert deployment.client.get("/healthz").is_success
    cluster.start()
    deployment.run_until("2024-08-21 02:00", STEP)
    assert deployment.fetch_status_error() is None


def check_standings_match_official(deployment):
    fast_forward_to(deployment, "2024-10-01 06:00")
    official_records = {
        TEAM_CODES_BY_MLB_ID[team["team"]["id"]]: (team["wins"], team["losses"])
        for division in load_statsapi_recording("standings_2024_final")["records"]
        for team in division["teamRecords"]
    }
    assert {
        t.team: (t.wins, t.losses) for t in deployment.archive.load_standings(None).teams
    } == official_records


def check_offseason_keeps_final_forecast(deployment):
    fast_forward_to(deployment, "2024-11-05 06:00")
    last_row = max(FINAL_ROWS.values(), key=lambda row: row["listed"])
    winner_id = next(side["team"]["id"] for side in last_row["teams"].values() if side["isWinner"])
    final_forecast = deployment.fetch_latest_forecast()
    assert final_forecast["date"] == last_row["listed"]
    assert [t["team"] for t in final_forecast["teams"] if t["odds"]["champion"] == 1] == [
        TEAM_CODES_BY_MLB_ID[winner_id]
    ]
    deployment.run_until("2025-01-05 06:00", WEEK)
    assert (deployment.fetch_latest_forecast(), deployment.fetch_status_error()) == (
        final_forecast,
        None,
    )
    deployment.feed.serve_season(generate_synthetic_season(get_mlb_rules(2025), 1))
    deployment.run_until("2025-01-06 06:00", ONE_DAY)
    assert (
        deployment.fetch_latest_forecast()["date"],
        deployment.fetch_latest_forecast()["phase"],
    ) == (
        "2025-01-06",
        "preseason",
    )


def check_every_date_is_archived(deployment):
    game_counts = Counter(dt.date.fromisoformat(row["listed"]) for row in FINAL_ROWS.values())
    disrupted_dates = [dt.date(2024, 6, day) for day in (10, 11, 12)] + [dt.date(2024, 7, 5)]
    deployment.assert_archive_matches(game_counts, disrupted_dates)
    days = deployment.archive.build_index(2024).days
    print(f"{len(days)} days, {sum(day.last_revision for day in days)} revisions")


def load_recorded_season():
    """Return the recorded 2024 season with its dates shifted to `YEAR`."""
    text = json.dumps(load_statsapi_recording("schedule_2024_regular_complete")).replace(
        '"2024-', f'"{YEAR}-'
    )
    early_date = dt.date(YEAR, 4, 9)
    middle_date = dt.date(YEAR, 6, 1)
    late_date = dt.date(YEAR, 9, 25)
    return TrueSeason(
        get_mlb_rules,
        mlb_responses.extract_schedule_rows(json.loads(text)),
        early_date,
        middle_date,
        late_date,
        32,
    )


def run_fault_scenarios(cluster, feed):
    """Run each fault scenario test against the recorded season, on a new database."""
    true_season = load_recorded_season()
    for name, run_scenario in vars(test_fault_scenarios).items():
        if name.startswith("test_"):
            with (
                create_temporary_database(cluster.url) as url,
                test_fault_scenarios.start_deployment(true_season, url, feed, 1_000) as deployment,
            ):
                run_scenario(deployment, true_season)
            print(f"{YEAR} passed: {name.removeprefix('test_').replace('_', ' ')}", flush=True)


def format_resource_usage(deployment):
    """Return the database's size, and the peak memory of this process, which runs every part."""
    with deployment.database.read() as connection:
        database_bytes = connection.scalar(sa.text("SELECT pg_database_size(current_database())"))
    peak_kibibytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return (
        f"database {database_bytes / 1e6:.0f} MB, peak memory {peak_kibibytes * 1024 / 1e6:.0f} MB"
    )


def main():
    logging.basicConfig(format="    %(levelname)s %(message).150s", level=logging.ERROR)
    with run_temporary_cluster() as cluster, MockFeedServer() as feed:
        feed.serve_rows(2024, ROWS)
        with Deployment(cluster.url, feed, "2024-01-02 06:00", simulations=1_000) as deployment:
            for check, *extra_arguments in (
                (check_start_without_prior_seasons,),
                (check_daylight_saving_change,),
                (check_request_rate_over_one_day,),
                (check_each_feed_fault,),
                (check_three_day_outage,),
                (check_score_correction,),
                (check_clock_skew,),
                (check_killed_workers,),
                (check_database_crash, cluster),
                (check_standings_match_official,),
                (check_offseason_keeps_final_forecast,),
                (check_every_date_is_archived,),
            ):
                check(deployment, *extra_arguments)
                description = check.__name__.removeprefix("check_").replace("_", " ")
                usage = format_resource_usage(deployment)
                print(f"{deployment.now:%Y-%m-%d} passed: {description} ({usage})", flush=True)
    with run_temporary_cluster() as cluster, MockFeedServer() as feed:
        run_fault_scenarios(cluster, feed)
    with run_temporary_cluster() as cluster, MockFeedServer() as feed:
        delayed_season.run_checks(cluster.url, feed)


if __name__ == "__main__":
    main()
