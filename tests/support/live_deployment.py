"""Live games of Friday, 2024-09-27, on a mock feed.

The Tigers clinch with a win or a Twins loss.
"""

import datetime as dt
import shutil
from contextlib import contextmanager

import pytest

from pennant.clock import ONE_DAY
from pennant.league.game_state import Bases, GameState, Half
from pennant.services.scoreboard import read_scoreboard
from pennant.web.middleware import response_cache
from tests.support.deployment import Deployment
from tests.support.feed_server import MockFeedServer
from tests.support.site import reduce_graph_resolution

FRIDAY = dt.date(2024, 9, 27)
FIRST_PITCH = GameState()
# The home team leads 10-4 in the eighth.
HOME_BLOWOUT = GameState(inning=8, outs=1, bases=Bases(first=True), away_score=4, home_score=10)
TIED_GAME = GameState(inning=5, half=Half.BOTTOM, away_score=2, home_score=2)
HOME_TRAILING = GameState(inning=7, away_score=5, home_score=2)


class LiveDeployment(Deployment):
    """A deployment at 20:00 on `day`, in which games start only when the test sets their state.

    Attributes:
        game_ids: The ids of that day's games, by home team code.
    """

    def __init__(self, database_url, feed, day=FRIDAY):
        feed.serve_recorded_2024()
        feed.has_box_scores = False
        super().__init__(database_url, feed, f"{day} 08:00", simulations=10_000)
        reduce_graph_resolution(self.client.app)
        morning = self.now
        feed.clock = lambda: morning
        if not self.archive.find_latest_publication():
            self.run_update(day)
            self._updaters[0].publish_date(day - ONE_DAY)
        self.game_ids = {game["home"]: game["id"] for game in self.fetch_latest_forecast()["games"]}
        self.set_time(f"{day} 20:00")

    def set_game_states(self, final=False, **states):
        """Set the `GameState` of each game in `states`, keyed by home team code, and poll.

        It polls again if a state was rejected, because it cannot follow the one before.
        """
        for home, state in states.items():
            self.feed.set_game_state(self.game_ids[home], state, final=final)
        self.poll_scoreboard()
        if any(entry.rejection_count for entry in read_scoreboard(self.database).entries.values()):
            self.poll_scoreboard()

    def fetch_live_report(self):
        """Return the JSON of `/api/v1/live`."""
        return self.client.get("/api/v1/live").raise_for_status().json()


@contextmanager
def disable_stale_responses():
    """Make the response cache detect each write immediately, and wait for each refresh."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(response_cache, "POLL_INTERVAL_SECONDS", 0)
        patch.setattr(response_cache, "POLL_TIMEOUT_SECONDS", 30)
        patch.setattr(response_cache, "REFRESH_TIMEOUT_SECONDS", 30)
        yield


@pytest.fixture(scope="session")
def _friday_morning_database_path(tmp_path_factory):
    directory = tmp_path_factory.mktemp("friday")
    with MockFeedServer() as feed, LiveDeployment(f"sqlite:///{directory}/friday.db", feed):
        return directory / "friday.db"


@pytest.fixture
def live_deployment(_friday_morning_database_path, tmp_path, feed_server):
    """A `LiveDeployment` on a copy of the database as of that morning."""
    database_path = shutil.copy(_friday_morning_database_path, tmp_path)
    with (
        disable_stale_responses(),
        LiveDeployment(f"sqlite:///{database_path}", feed_server) as deployment,
    ):
        yield deployment
