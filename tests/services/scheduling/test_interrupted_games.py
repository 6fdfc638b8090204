"""End-to-end tests of delays, postponements, suspensions and inconsistent live responses."""

import datetime as dt

import pytest

from pennant.league.mlb import get_mlb_rules
from pennant.league.synthetic_season import generate_synthetic_season
from tests.support import mlb_responses
from tests.support.deployment import Deployment
from tests.support.espn_server import MockEspnServer

# The first day has fifteen games at 19:10, on March 30.
SEASON = generate_synthetic_season(get_mlb_rules(2024), 1, played_through=dt.date(2024, 1, 1))
MAKEUP_DATE = "2024-04-11"


class Evening:
    """The first day of `SEASON` at 22:00, on a feed whose games change only when a test says."""

    def __init__(self, deployment, rows):
        self.deployment, self._rows = deployment, rows
        self._makeup_rows = []

    def set_game(self, index, status_code, score=None, inning=None, detail="", **offense):
        """Set the row of game `index`. `inning` is `(state, number, outs)`, as ("Top", 9, 2)."""
        row = mlb_responses.with_fixed_status(self._rows[index], status_code)
        row.pop("linescore", None)
        row = mlb_responses.with_score(row, score) if score else row
        row["status"]["detailedState"] = detail
        if inning:
            names = ("inningState", "currentInning", "outs")
            row["linescore"] = dict(zip(names, inning, strict=True), offense=offense)
        self._rows[index] = row

    def postpone_game(self, index):
        """Postpone game `index` to `MAKEUP_DATE`, as MLB's feed lists that."""
        row, dates = self._rows[index], {"officialDate": MAKEUP_DATE}
        self._makeup_rows.append(
            row
            | dates
            | {"listed": MAKEUP_DATE, "gameDate": f"{MAKEUP_DATE}T17:10:00Z"}
            | {"rescheduledFromDate": row["listed"]}
        )
        self.set_game(index, "D")
        self._rows[index] |= dates | {"rescheduleGameDate": MAKEUP_DATE}

    def poll(self):
        """Poll once, and return the live report's games in the order of the rows."""
        self.deployment.feed.serve_rows(2024, [*self._rows, *self._makeup_rows])
        self.deployment.poll_scoreboard()
        games = {game["home"]: game for game in self.fetch_report()["games"]}
        return [games[game.home] for game in SEASON.games[:15]]

    def fetch_report(self):
        return self.deployment.client.get("/api/v1/live").raise_for_status().json()


@pytest.fixture(params=["MLB", "ESPN"])
def evening(request, sqlite_url, feed_server):
    rows = [
        mlb_responses.with_fixed_status(row, "S") for row in mlb_responses.iter_season_rows(SEASON)
    ]
    feed_server.serve_rows(2024, rows)
    feed_server.has_box_scores = False
    with MockEspnServer(feed_server) as espn:
        urls = {"feed_url": "", "backup_feed_url": espn.url} if request.param == "ESPN" else {}
        with Deployment(
            sqlite_url, feed_server, "2024-03-30 22:00", 2000, worker_count=1, **urls
        ) as deployment:
            deployment.run_update(dt.date(2024, 3, 30))
            yield Evening(deployment, rows)


def select_fields(game, *names):
    return tuple(game[name] for name in names)


def test_interruptions_are_shown_as_such(evening):
    evening.set_game(0, "P", detail="Delayed Start: Rain")
    evening.set_game(1, "I", (1, 4), ("End", 7, 3), "Delayed: Rain")
    evening.set_game(2, "I", (1, 4), detail="Delayed: Rain")
    evening.set_game(3, "U", (0, 9), ("Top", 8, 2), "Suspended: Rain")
    evening.set_game(4, "F", (4, 5), ("Bottom", 11, 1))
    evening.set_game(5, "D")
    evening.postpone_game(6)
    for _ in ("before the schedule is fetched", "after"):
        games = evening.poll()
        fields = ("status", "delay_reason", "away_score", "home_score", "inning", "rescheduled_to")
        assert [select_fields(game, *fields) for game in games[:8]] == [
            ("scheduled", "Rain", None, None, None, None),
            ("live", "Rain", 1, 4, 7, None),
            ("live", "Rain", 1, 4, None, None),
            ("suspended", None, 0, 9, 8, None),
            ("final", None, 4, 5, None, None),
            ("postponed", None, None, None, None, None),
            ("postponed", None, None, None, None, MAKEUP_DATE),
            ("scheduled", None, None, None, None, None),
        ]
        assert select_fields(games[6], "date", "start", "home_win") == ("2024-03-30", None, None)
        assert games[3]["home_win"] > 0.99
        assert games[3]["changes"][games[3]["home"]] > 0
        page = evening.deployment.client.get("/").text
        for status_text in (
            "Delayed (rain)<",
            "Delayed (rain), end 7th",
            "Suspended, top 8th",
            "Final/11",
            "Postponed<",
            "Postponed to Apr 11",
        ):
            assert status_text in page
        evening.deployment.fetch_current_season()


def test_one_inconsistent_response_does_not_swing_odds(evening):
    for index in range(4):
        evening.set_game(index, "I", (1, 8), ("Bottom", 7, 1))
    evening.set_game(4, "I", (4, 3), ("Top", 9, 2))
    evening.set_game(5, "I", (4, 4), ("Top", 10, 0), second={"id": 1})
    initial_games = evening.poll()

    evening.set_game(0, "S")
    evening.set_game(1, "I", (1, 7), ("Bottom", 7, 1))  # A review takes back a run.
    evening.set_game(2, "I", (9, 8), ("Bottom", 7, 1))  # The fielding team cannot score.
    evening.set_game(3, "I", (1, 8), detail="Delayed: Rain")
    evening.set_game(4, "I", (4, 3), ("Bottom", 9, 3))  # The outs are those of the top half.
    evening.set_game(5, "I", (4, 4), ("Top", 10, 0))
    games = evening.poll()
    fields = ("status", "away_score", "home_score", "inning", "bases", "home_win")
    for index in (0, 1, 2, 3, 5):
        assert select_fields(games[index], *fields) == select_fields(initial_games[index], *fields)
    assert select_fields(games[4], "inning", "half", "outs") == (9, "top", 3)
    assert 0.1 < games[4]["home_win"] < 0.25

    evening.set_game(2, "I", (1, 8), ("Bottom", 7, 2))
    evening.set_game(4, "I", (4, 3), ("End", 9, 3))
    evening.set_game(5, "I", (6, 4), ("Top", 10, 0))  # A home run clears the bases.
    games = evening.poll()
    assert [select_fields(game, "away_score", "home_score") for game in games[:3]] == [
        (1, 8),
        (1, 7),
        (1, 8),
    ]
    assert (games[4]["home_win"], games[5]["bases"]) == (0, [False] * 3)
