"""Tests that a live season converges after each kind of fault.

Each test runs on a new deployment of a small league. `tests.fast_forward` also calls each one with
the recorded 2024 season, so they take only the `deployment` and `true_season` fixtures.
"""

import datetime as dt
from collections import Counter
from copy import replace
from xml.etree import ElementTree

import pytest

from pennant.clock import ONE_DAY
from pennant.errors import BadInputError, PennantError
from pennant.league.games import Status
from pennant.league.synthetic_season import generate_synthetic_season
from pennant.presentation.headlines import build_lede
from pennant.services.ingestion.imports import import_games
from pennant.sources.tabular.csv_export import format_games_csv
from tests.support import mlb_responses
from tests.support.deployment import Deployment
from tests.support.feed_server import FeedFault
from tests.support.small_season import YEAR, build_small_season

CSV_HEADER = "date,away,home,away_score,home_score"


@pytest.fixture
def true_season():
    return build_small_season()


@pytest.fixture
def deployment(true_season, sqlite_url, feed_server):
    with start_deployment(true_season, sqlite_url, feed_server) as deployment:
        yield deployment


def start_deployment(true_season, database_url, feed, simulations=100):
    """Return a deployment on the empty `database_url`, whose `feed` serves `true_season`."""
    feed.fault, feed.has_box_scores = None, False
    feed.serve_rows(YEAR, true_season.rows)
    return Deployment(
        database_url, feed, f"{YEAR}-01-05 06:00", simulations, true_season.rules_provider
    )


def extract_proven_statuses(forecast):
    """Return the clinches and eliminations in `forecast`'s JSON, keyed by `(team_code, stage)`."""
    return {
        (team["team"], stage): status
        for team in forecast["teams"]
        for stage, status in team["status"].items()
        if status in ("clinched", "eliminated")
    }


def extract_note_kinds(document):
    """Return the kinds of the notes in `document`'s JSON."""
    return {note["kind"] for note in document["notes"]}


def load_stored_games(deployment):
    """Return the games of `YEAR` in `deployment`'s database."""
    return deployment.season_cache.get_season(YEAR).games


def count_scores(games):
    """Return a multiset of the dates, teams and scores of `games`."""
    return Counter(
        (game.date, game.away, game.home, game.away_score, game.home_score) for game in games
    )


def format_results_csv(games):
    """Return `games` as a plain CSV with `CSV_HEADER`."""
    rows = ((game.date, game.away, game.home, game.away_score, game.home_score) for game in games)
    return f"{CSV_HEADER}\n{mlb_responses.format_csv(rows)}"


def test_temporarily_omitted_games_change_no_status(deployment, true_season):
    """The feed omits the last games for one fetch, which changes no clinch status."""
    forecast_before = deployment.run_update_at(f"{true_season.late_date} 06:00")
    deployment.feed.serve_rows(YEAR, true_season.rows[: -true_season.omitted_game_count])
    forecast_during = deployment.run_update_at(f"{true_season.late_date} 07:00")
    assert (
        extract_proven_statuses(forecast_during) == extract_proven_statuses(forecast_before) != {}
    )
    assert forecast_during["games_remaining"] == forecast_before["games_remaining"]
    assert "in doubt" in deployment.fetch_status_error()
    deployment.feed.serve_rows(YEAR, true_season.rows)
    assert (
        deployment.run_update_at(f"{true_season.late_date} 08:00")["teams"]
        == forecast_before["teams"]
    )
    assert deployment.fetch_status_error() is None


def test_permanently_dropped_games_shorten_season(deployment, true_season):
    """The feed omits the last games for the grace period, so the odds drop them. Only the
    operator's acceptance then settles the statuses that depend on them.
    """
    deployment.run_update_at(f"{true_season.late_date} 06:00")
    dropped_ids = {
        row["gamePk"] for row in true_season.rows if row["listed"] > str(true_season.late_date)
    }
    deployment.feed.serve_rows(
        YEAR, [row for row in true_season.rows if row["gamePk"] not in dropped_ids]
    )
    for hour in (7, 13, 19):
        deployment.run_update_at(f"{true_season.late_date} {hour:02}:00")
    deployment.run_update_at(f"{true_season.late_date + ONE_DAY} 01:00")
    assert (
        deployment.run_update_at(f"{true_season.late_date + ONE_DAY} 06:59")["phase"]
        == "regular_season"
    )
    forecast_after = deployment.run_update_at(f"{true_season.late_date + ONE_DAY} 07:00")
    assert (forecast_after["phase"], deployment.fetch_status_error()) == ("postseason", None)
    assert {"shortened_season", "games_missing"} <= extract_note_kinds(forecast_after)
    assert any(team["status"]["playoffs"] == "open" for team in forecast_after["teams"])
    deployment.run_update(accept_shorter=True)
    final_forecast = deployment.fetch_latest_forecast()
    assert all(team["status"]["playoffs"] != "open" for team in final_forecast["teams"])


def test_partial_import_without_feed_has_no_odds(deployment, true_season):
    """With no feed and only some results, there are standings and ratings but no odds."""
    deployment.feed.fault = FeedFault.REFUSED
    deployment.set_time(f"{true_season.late_date} 06:00")
    deployment.import_csv(
        format_results_csv(
            game
            for game in true_season.games
            if true_season.middle_date <= game.date < true_season.late_date and game.winner
        )
    )
    with pytest.raises(PennantError, match="406"):
        deployment.run_update(true_season.late_date)
    standings = deployment.client.get("/api/v1/standings/latest").json()
    assert "partial_schedule" in extract_note_kinds(standings)
    assert {team["proofs"]["playoffs"]["verdict"] for team in standings["teams"]} == {"open"}
    assert deployment.client.get("/api/v1/ratings/latest").is_success
    for format in ("json", "csv"):
        response = deployment.client.get(f"/api/v1/forecasts/latest?format={format}")
        assert (response.status_code, "no odds" in response.json()["message"]) == (404, True)
    assert "Standings, but no odds" in deployment.client.get("/").raise_for_status().text


def test_future_result_import_is_rejected(deployment, true_season):
    """A future result and a premature postseason result are both rejected."""
    forecast_before = deployment.run_update_at(f"{true_season.middle_date} 06:00")
    team_cells = f"{true_season.games[0].away},{true_season.games[0].home}"
    with pytest.raises(BadInputError, match="in the future"):
        deployment.import_csv(f"{CSV_HEADER},round\n{YEAR}-10-25,{team_cells},3,6,world_series")
    past_date = true_season.early_date + 4 * ONE_DAY
    with pytest.raises(BadInputError, match="the regular season goes on"):
        deployment.import_csv(f"{CSV_HEADER},round\n{past_date},{team_cells},3,6,world_series")
    assert deployment.run_update_at(f"{true_season.middle_date} 07:00") == forecast_before


def test_misdated_result_is_replaced_by_correction(deployment, true_season):
    """A result imported under the wrong date is replaced by its correction."""
    games = true_season.games
    deployment.set_time(f"{true_season.middle_date} 23:00")
    deployment.import_csv(
        format_results_csv(
            other if other.date < true_season.middle_date else other.to_unplayed()
            for other in games
        )
    )
    later_meeting_counts = Counter(
        other.pair for other in games if other.date > true_season.middle_date + 3 * ONE_DAY
    )
    game = next(
        other
        for other in games
        if other.date == true_season.middle_date and later_meeting_counts[other.pair]
    )
    meeting_dates = {other.date for other in games if other.pair == game.pair}
    wrong_date = max(
        other.date
        for other in games
        if other.date < true_season.middle_date and other.date not in meeting_dates
    )
    deployment.import_csv(format_results_csv([replace(game, date=wrong_date)]))
    deployment.import_csv(format_results_csv([game]))
    assert len(load_stored_games(deployment)) == len(games)
    assert wrong_date not in {
        other.date for other in load_stored_games(deployment) if other.pair == game.pair
    }
    deployment.set_time(f"{true_season.end_date} 23:59")
    deployment.import_csv(
        format_results_csv(other for other in games if other.date >= true_season.middle_date)
    )
    assert count_scores(load_stored_games(deployment)) == count_scores(games)


def test_retracted_result_is_cleared(deployment, true_season):
    """The feed changes a final to postponed, which clears its result."""
    forecast_before = deployment.run_update_at(f"{true_season.middle_date} 06:00")
    row = next(
        row for row in true_season.rows if row["listed"] == str(true_season.middle_date - ONE_DAY)
    )
    deployment.feed.serve_rows(
        YEAR,
        [
            mlb_responses.with_fixed_status(other_row, "D") if other_row is row else other_row
            for other_row in true_season.rows
        ],
    )
    forecast_after = deployment.run_update_at(f"{true_season.middle_date} 07:00")
    assert forecast_after["games_played"] == forecast_before["games_played"] - 1
    (game,) = (game for game in load_stored_games(deployment) if game.feed_id == row["gamePk"])
    assert (game.status, game.winner, game.home_batting) == (Status.POSTPONED, None, None)


def test_spurious_results_prove_no_status(deployment, true_season):
    """The feed briefly lists extra results, which prove no new clinch status."""
    forecast_before = deployment.run_update_at(f"{true_season.late_date} 06:00")
    final_rows = [row for row in true_season.rows if row["status"]["codedGameState"] == "F"]
    spurious_rows = [
        row | {"gamePk": feed_id}
        for feed_id, row in enumerate(final_rows[: 2 * true_season.omitted_game_count - 4], 1)
    ]
    deployment.feed.serve_rows(YEAR, [*true_season.rows, *spurious_rows])
    assert (
        extract_proven_statuses(deployment.run_update_at(f"{true_season.late_date} 07:00")).items()
        <= extract_proven_statuses(forecast_before).items()
    )
    assert "more games than" in deployment.fetch_status_error()
    deployment.feed.serve_rows(YEAR, true_season.rows)
    assert (
        deployment.run_update_at(f"{true_season.late_date} 08:00")["teams"]
        == forecast_before["teams"]
    )
    assert (len(load_stored_games(deployment)), deployment.fetch_status_error()) == (
        len(true_season.games),
        None,
    )


def test_lockout_cancellations_shorten_season(deployment, true_season):
    """A lockout cancels the first games, and the shorter season is still decided."""
    deployment.run_update_at(f"{YEAR}-03-09 12:00")
    rows, called_off_count = true_season.call_off_games_before(true_season.middle_date, "C")
    deployment.feed.serve_rows(YEAR, rows)
    forecast_after = deployment.run_update_at(f"{YEAR}-03-10 12:00")
    assert forecast_after["games_remaining"] == len(true_season.games) - called_off_count
    assert (
        "games_cancelled" in extract_note_kinds(forecast_after),
        deployment.fetch_status_error(),
    ) == (True, None)
    assert deployment.season_cache.get_forecaster(dt.date(YEAR, 3, 9)).build_header()[
        "games_remaining"
    ] == len(true_season.games)
    final_forecast = deployment.run_update_at(f"{true_season.end_date + ONE_DAY} 12:00")
    assert all(team["status"]["playoffs"] != "open" for team in final_forecast["teams"])


def test_lockout_postponements_delay_proofs(deployment, true_season):
    """A lockout postpones the first games, and nothing is proven until they are canceled."""
    deployment.run_update_at(f"{YEAR}-03-09 12:00")
    rows, called_off_count = true_season.call_off_games_before(true_season.middle_date, "D")
    deployment.feed.serve_rows(YEAR, rows)
    forecast_after = deployment.run_update_at(f"{YEAR}-03-10 12:00")
    assert forecast_after["games_remaining"] == len(true_season.games) - called_off_count
    assert "games_undated" in extract_note_kinds(forecast_after)
    assert extract_proven_statuses(deployment.run_update_at(f"{true_season.late_date} 06:00")) == {}
    undated_forecast = deployment.run_update_at(f"{true_season.end_date + 5 * ONE_DAY} 12:00")
    assert undated_forecast["games_remaining"] == 0
    assert any(team["status"]["playoffs"] == "open" for team in undated_forecast["teams"])
    deployment.feed.serve_rows(
        YEAR, true_season.call_off_games_before(true_season.middle_date, "C")[0]
    )
    final_forecast = deployment.run_update_at(f"{true_season.end_date + 6 * ONE_DAY} 12:00")
    assert all(team["status"]["playoffs"] != "open" for team in final_forecast["teams"])


def test_canceled_season_is_reported(deployment, true_season):
    """Every game is canceled, and the site reports that without an error."""
    deployment.run_update_at(f"{YEAR}-03-09 12:00")
    deployment.feed.serve_rows(YEAR, true_season.call_off_games_before(dt.date.max, "C")[0])
    deployment.set_time(f"{YEAR}-03-10 12:00")
    deployment.run_update()
    page = deployment.client.get("/").raise_for_status().text
    assert (f"The {YEAR} season has been cancelled" in page, "likeliest" in page) == (True, False)
    assert not any(
        team["proofs"]["playoffs"]["verdict"] != "open"
        for team in deployment.client.get("/api/v1/standings/latest").json()["teams"]
    )
    deployment.set_time(f"{YEAR}-03-11 12:00")
    deployment.run_update()
    assert (deployment.client.get("/feed.atom").is_success, deployment.fetch_status_error()) == (
        True,
        None,
    )


def serve_new_schedule(deployment, true_season):
    """Serve the games from `middle_date` on under new ids, and return how many there are."""
    rows = [
        row | {"gamePk": row["gamePk"] + 1_000_000}
        for row in true_season.rows
        if row["listed"] >= str(true_season.middle_date)
    ]
    deployment.feed.serve_rows(YEAR, rows)
    return len({row["gamePk"] for row in rows})


def test_withdrawn_schedule_has_no_odds_until_republished(deployment, true_season):
    """The feed lists no games from February, and a shorter schedule in April."""
    deployment.run_update_at(f"{YEAR}-02-14 06:00")
    deployment.feed.serve_rows(YEAR, [])
    for time in "15 06:00", "15 12:00", "15 18:00", "16 00:00":
        forecast = deployment.run_update_at(f"{YEAR}-02-{time}")
    assert forecast["games_remaining"] == len(true_season.games)
    for date in dt.date(YEAR, 2, 16), dt.date(YEAR, 4, 2):
        deployment.set_time(f"{date} 06:00")
        deployment.run_update(date)
        assert f"The {YEAR} schedule has been withdrawn" in deployment.client.get("/").text
        assert deployment.fetch_status_error() is None
    game_count = serve_new_schedule(deployment, true_season)
    assert deployment.run_update_at(f"{YEAR}-04-05 06:00")["games_remaining"] == game_count


def test_new_schedule_replaces_old_without_grace_period(deployment, true_season):
    deployment.run_update_at(f"{YEAR}-02-14 06:00")
    game_count = serve_new_schedule(deployment, true_season)
    assert deployment.run_update_at(f"{YEAR}-02-15 06:00")["games_remaining"] == game_count
    assert extract_proven_statuses(deployment.run_update_at(f"{YEAR}-02-17 06:00")) == {}


def test_archive_recovers_from_offseason_clock_skew(deployment, true_season):
    """The clock jumps 30 days ahead in the offseason, and the archive recovers when it is reset."""
    for today in (f"{YEAR}-01-10", f"{YEAR}-03-10"):
        deployment.run_schedulers(f"{today} 08:00")
        deployment.clock_skew = 30 * ONE_DAY
        deployment.run_schedulers(f"{today} 09:00")
        assert deployment.archive.get_latest_date() > dt.date.fromisoformat(today)
        deployment.clock_skew = dt.timedelta()
        deployment.run_schedulers(f"{today} 10:00")
        assert (deployment.fetch_latest_forecast()["date"], deployment.fetch_status_error()) == (
            today,
            None,
        )


def test_invalid_feed_row_leaves_game_unconfirmed(deployment, true_season):
    """One row is invalid, so its game is unconfirmed while the other games are updated."""
    row_counts = Counter(row["gamePk"] for row in true_season.rows)
    last_row = next(row for row in reversed(true_season.rows) if row_counts[row["gamePk"]] == 1)
    other_rows = [row for row in true_season.rows if row is not last_row]
    deployment.run_update_at(f"{true_season.late_date - ONE_DAY} 06:00")
    overrides_by_reason = {
        "no team had the id 9999": {"teams": last_row["teams"] | {"home": {"team": {"id": 9999}}}},
        "this is 0": {"gameNumber": 0},
        "officialDate": {"officialDate": None},
    }
    for minute, (reason, overrides) in enumerate(overrides_by_reason.items()):
        deployment.feed.serve_rows(YEAR, [*other_rows, last_row | overrides])
        latest_forecast = deployment.run_update_at(f"{true_season.late_date} 06:{2 * minute:02}")
        assert latest_forecast["games_played"] == sum(
            game.last_day < true_season.late_date for game in true_season.games
        )
        assert (reason in deployment.fetch_status_error(), len(load_stored_games(deployment))) == (
            True,
            len(true_season.games),
        )
    # By this time the game with the invalid row has been played, but its result is unknown.
    unconfirmed_forecast = deployment.run_update_at(f"{true_season.end_date + 3 * ONE_DAY} 06:00")
    deployment.feed.serve_rows(YEAR, true_season.rows)
    final_forecast = deployment.run_update_at(f"{true_season.end_date + 3 * ONE_DAY} 07:00")
    assert (
        {}
        != extract_proven_statuses(unconfirmed_forecast).items()
        <= extract_proven_statuses(final_forecast).items()
    )
    assert "games_in_doubt" in extract_note_kinds(unconfirmed_forecast) - extract_note_kinds(
        final_forecast
    )


def test_completed_prior_season_revises_forecasts(deployment, true_season):
    """Importing the rest of a prior season revises the frozen forecasts."""
    rules = true_season.rules_provider(YEAR - 1)
    prior_games = generate_synthetic_season(
        rules, 1, games_per_team=rules.leagues[0].games_per_team
    ).games
    import_games(deployment.database, [prior_games[: len(prior_games) // 4]])
    for day in (true_season.early_date, true_season.early_date + ONE_DAY):
        deployment.run_update_at(f"{day} 23:59")
    deployment.run_update()  # Freezes the first day, whose last games may have ended after 23:59.
    deployment.import_csv(format_games_csv(prior_games))
    deployment.run_update()
    original_forecast, revised_forecast = (
        deployment.archive.load_forecast(true_season.early_date, "calibrated", revision)
        for revision in (0, 1)
    )
    assert original_forecast.teams != revised_forecast.teams


def test_next_day_is_compared_with_completed_day_after_outage(deployment, true_season):
    """An outage leaves a morning forecast, and the next day is compared with its replacement."""
    first_day, second_day, third_day = (
        true_season.early_date + day_offset * ONE_DAY for day_offset in range(3)
    )
    deployment.run_update_at(f"{first_day} 06:00")
    deployment.run_update_at(f"{second_day} 06:00")
    morning_forecast = deployment.archive.load_forecast(second_day, "calibrated")
    for eastern_time in (f"{third_day} 23:59", f"{third_day + ONE_DAY} 06:00"):
        deployment.set_time(eastern_time)
        deployment.run_update()
    third_day_forecast = deployment.archive.load_forecast(third_day, "calibrated")
    night_forecast = deployment.archive.load_forecast(second_day, "calibrated", revision=0)
    expected_summary, stale_summary = (
        build_lede(third_day_forecast, previous_forecast, true_season.rules_provider(YEAR), [])
        for previous_forecast in (night_forecast, morning_forecast)
    )
    atom_feed = ElementTree.fromstring(deployment.client.get("/feed.atom").content)
    assert expected_summary != stale_summary
    assert expected_summary in [element.text for element in atom_feed.iterfind(".//{*}summary")]
    assert expected_summary in deployment.client.get(f"/archive/{third_day}").text
