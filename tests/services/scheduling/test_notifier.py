"""Tests of the notifications that the scheduler sends during `tests.support.final_week`."""

import datetime as dt
import logging
from concurrent.futures import ThreadPoolExecutor
from copy import replace

import pytest

from pennant.errors import BadInputError
from pennant.services.publishing.publisher import publish_day
from pennant.services.scheduling.notifier import LEASE, Notifier, create_notifiers
from tests.support import final_week
from tests.support.commands import run_pennant
from tests.support.final_week import LAST_GAME_ID, YEAR, FinalWeekDeployment, to_date
from tests.support.webhook_server import WebhookServer

LAST_NIGHT_IDS = [f"{YEAR}-NYY-clinched-playoffs", f"{YEAR}-BOS-eliminated-playoffs"]


@pytest.fixture
def receiver():
    with WebhookServer() as server:
        yield server


@pytest.fixture
def deployment(sqlite_url, feed_server, receiver):
    with FinalWeekDeployment(sqlite_url, feed_server, notify_urls=receiver.url) as deployment:
        yield deployment


def send_pending(deployment):
    """Run the notifiers of two workers at once."""
    notifiers = [
        notifier
        for _ in range(2)
        for notifier in create_notifiers(
            deployment.settings, deployment.database, lambda: deployment.now
        )
    ]
    with ThreadPoolExecutor() as pool:
        list(pool.map(Notifier.send_pending, notifiers))


def list_received_ids(receiver):
    return [message["id"] for message in receiver.messages]


def fetch_events(deployment, **parameters):
    response = deployment.client.get("/api/v1/events", params=parameters)
    return response.raise_for_status().json()["events"]


def test_each_event_is_sent_once_as_the_api_lists_it(any_database_url, feed_server, receiver):
    settings = {"notify_urls": receiver.url, "public_url": "https://odds.example.org"}
    with FinalWeekDeployment(any_database_url, feed_server, **settings) as deployment:
        for day in range(25, 31):
            deployment.run_at(f"09-{day} 12:00", f"09-{day} 23:00")
            send_pending(deployment)
        events = fetch_events(deployment)
    assert [{name: message[name] for name in events[0]} for message in receiver.messages] == events
    assert {event["kind"] for event in events} == {"odds_changed", "eliminated", "clinched"}
    assert list_received_ids(receiver)[-2:] == LAST_NIGHT_IDS
    assert receiver.messages[-2]["message"].splitlines() == [
        "The Yankees clinch the pennant.",
        f"https://odds.example.org/teams/NYY?date={YEAR}-09-30",
        f"ID: {LAST_NIGHT_IDS[0]}",
    ]


def test_update_each_morning_sends_events_with_their_own_dates(deployment, receiver):
    for time in ("09-27", "09-28", "09-29", "09-30", "10-01"):
        deployment.set_time(f"{YEAR}-{time} 08:00")
        deployment.run_update()
        send_pending(deployment)
    events = [event for event in fetch_events(deployment) if event["date"] >= str(to_date(28))]
    assert [{name: message[name] for name in events[0]} for message in receiver.messages] == events
    assert {event["kind"] for event in events} == {"odds_changed", "eliminated", "clinched"}


def test_week_without_games_is_not_an_outage(sqlite_url, feed_server, receiver):
    settings = {"notify_urls": receiver.url, "feed_url": ""}
    with FinalWeekDeployment(sqlite_url, feed_server, **settings) as deployment:
        for last_day, time in ((29, "09-29 23:00"), (30, "10-06 23:00")):
            deployment.set_time(f"{YEAR}-{time}")
            text = final_week.format_season_csv(YEAR, last_day)
            deployment.import_csv(text.replace("-09-30", "-10-06"))
            deployment.run_update()
        send_pending(deployment)
    assert list_received_ids(receiver) == LAST_NIGHT_IDS


def test_change_from_an_uncorrected_day_is_not_sent(deployment, receiver, feed_server):
    deployment.run_at("09-26 23:00")
    feed_server.correct_score(1, 5, 2)
    deployment.run_at("09-27 23:00")
    send_pending(deployment)
    assert [message for message in receiver.messages if message["kind"] == "odds_changed"] == []


def test_poller_continues_from_an_odds_change_that_was_not_sent(deployment, feed_server):
    deployment.run_at("09-27 23:00", "09-28 23:00")
    feed_server.correct_score(7, 5, 2)
    deployment.run_at("09-28 23:15")
    last_event = fetch_events(deployment, model="coinflip")[-1]
    assert last_event["kind"] == "odds_changed"
    feed_server.correct_score(7, 2, 5)
    deployment.run_at("09-28 23:45")
    later_events = fetch_events(deployment, model="coinflip", since=last_event["id"])
    assert [event["id"] for event in later_events] == [
        f"{YEAR}-{team}-eliminated-playoffs-2" for team in ("BAL", "TOR")
    ]


@pytest.mark.parametrize("times", [["09-30 23:00"], ["09-25 12:00", "09-30 23:00"]])
def test_first_start_and_long_outage_send_no_history(deployment, receiver, times):
    deployment.run_at(*times, "10-01 12:00")
    send_pending(deployment)
    assert receiver.messages == []
    events = fetch_events(deployment)
    assert [event["id"] for event in events][-2:] == LAST_NIGHT_IDS
    assert [event["date"] for event in events] == sorted(event["date"] for event in events)


def test_failures_are_retried_in_order_and_keep_the_url_secret(deployment, receiver, caplog):
    deployment.run_at("09-30 12:00", "09-30 23:00")
    receiver.status_code = 500
    caplog.set_level(logging.DEBUG)
    request_counts = []
    for _ in range(4):
        send_pending(deployment)
        request_counts.append(receiver.request_count)
        deployment.now += dt.timedelta(seconds=6)
    assert request_counts == [1, 2, 2, 3]
    status = deployment.client.get("/api/v1/status")
    assert status.json()["delayed_notifications"] == 2
    receiver.status_code = 200
    deployment.now += dt.timedelta(minutes=1)
    send_pending(deployment)
    assert list_received_ids(receiver) == LAST_NIGHT_IDS
    assert "URL 1 of PENNANT_NOTIFY_URLS" in caplog.text
    assert receiver.SECRET not in caplog.text + status.text + repr(deployment.settings)


def test_crash_while_sending_loses_nothing(deployment, receiver, monkeypatch):
    def interrupt(*_, **__):
        raise SystemExit

    deployment.run_at("09-30 12:00", "09-30 23:00")
    with monkeypatch.context() as patch:
        patch.setattr("apprise.Apprise.notify", interrupt)
        with pytest.raises(SystemExit):
            send_pending(deployment)
    assert deployment.client.get("/api/v1/status").json()["delayed_notifications"] == 0
    deployment.now += LEASE
    send_pending(deployment)
    assert list_received_ids(receiver) == LAST_NIGHT_IDS


def test_retraction_follows_its_claim_even_from_a_backfill(sqlite_url, feed_server, receiver):
    settings = {"notify_urls": receiver.url, "notify_teams": "red sox"}
    with FinalWeekDeployment(sqlite_url, feed_server, **settings) as deployment:
        feed_server.correct_score(LAST_GAME_ID, 5, 2)
        deployment.run_at("09-30 12:00", "09-30 23:00")
        feed_server.correct_score(LAST_GAME_ID, 2, 5)
        deployment.fetch_current_season()
        inputs = deployment.season_cache.build_publication_inputs(to_date(30))
        assert publish_day(deployment.database, inputs, 100, deployment.now)
        send_pending(deployment)
    assert [message["text"] for message in receiver.messages] == [
        "The Red Sox clinch the pennant.",
        "We retract the report that the Red Sox had clinched the pennant.",
    ]


def test_team_name_cannot_mention_anyone(sqlite_url, feed_server, receiver, monkeypatch):
    rules = final_week.build_rules(YEAR)
    teams = tuple(replace(team, nickname="@everyone <!here> [a](b)") for team in rules.teams)
    monkeypatch.setattr(final_week, "build_rules", lambda y: replace(rules, year=y, teams=teams))
    with FinalWeekDeployment(sqlite_url, feed_server, notify_urls=receiver.url) as deployment:
        deployment.run_at("09-30 12:00", "09-30 23:00")
        send_pending(deployment)
    assert "everyone" in receiver.messages[0]["message"]
    assert not set("@<[") & set(receiver.messages[0]["message"] + receiver.messages[0]["text"])


@pytest.mark.parametrize(
    ("settings", "expected_message"),
    [
        ({"notify_urls": "json://127.0.0.1:9/a, nosuch://s3cr3t"}, "URL 2 of PENNANT_NOTIFY_URLS"),
        ({"notify_teams": "DET,Tigres"}, "PENNANT_NOTIFY_TEAMS is invalid"),
    ],
)
def test_invalid_setting_is_refused(sqlite_url, settings, expected_message):
    with pytest.raises(BadInputError, match=expected_message) as error:
        run_pennant("update", database_url=sqlite_url, **settings)
    assert "s3cr3t" not in str(error.value)
