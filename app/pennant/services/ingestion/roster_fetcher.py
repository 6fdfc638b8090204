"""Fetches the rosters, and the past seasons of players who are not yet stored."""

import logging
import time
from collections.abc import Callable, Iterable, Mapping
from itertools import batched
from typing import NamedTuple

from pennant.errors import BadInputError
from pennant.league.players import Rosters
from pennant.league.rules import Rules
from pennant.league.teams import Team
from pennant.sources.http_client import HttpClient, HttpClientError, HttpRefusedError
from pennant.sources.mlb.rosters import MlbRosterFeed
from pennant.store.database import Database
from pennant.store.rosters import load_player_ids, save_players

log = logging.getLogger(__name__)

REQUEST_DELAY_SECONDS = 0.25
# No request is started this long after the first. The next day's fetch resumes the work.
TIMEOUT_SECONDS = 300.0

_PLAYERS_PER_REQUEST = 50
_MAX_CONSECUTIVE_FAILURES = 3
# A roster is taken for a faulty response if it cannot field a lineup, or has lost half its players.
_MIN_ROSTER_SIZE, _MIN_RETAINED_FRACTION = 9, 0.5


class FetchedRosters(NamedTuple):
    """The result of `RosterFetcher.fetch_rosters`.

    Attributes:
        rosters: The rosters that are ready to be projected.
        listed_teams: The codes of the teams whose players of last season are now stored.
    """

    rosters: Rosters
    listed_teams: frozenset[str]


class RosterFetcher:
    """Makes one day's requests for the season of `rules`, through `http_client` to the Stats API.

    A failed request is logged, and leaves out the teams that it concerns.
    """

    def __init__(self, database: Database, http_client: HttpClient, rules: Rules) -> None:
        self._database, self._rules = database, rules
        self._feed = MlbRosterFeed(http_client, rules)
        self._deadline = time.monotonic() + TIMEOUT_SECONDS

    def fetch_rosters(
        self, stored_rosters: Rosters, listed_teams: frozenset[str]
    ) -> FetchedRosters:
        """Fetch every team's roster, and store the players that the projection lacks.

        Args:
            stored_rosters: The last known rosters, to which the responses are compared.
            listed_teams: The codes of the teams whose players of last season are stored.
        """

        def fetch_roster(team: Team) -> frozenset[str]:
            roster, stored_roster = self._feed.fetch_roster(team), stored_rosters.get(team.code, ())
            return _validate_roster_size(team, roster, len(stored_roster))

        def fetch_last_season_roster(team: Team) -> frozenset[str]:
            return _validate_roster_size(team, self._feed.fetch_last_season_roster(team), 0)

        teams = [team for team in self._rules.teams if team.mlb_id]
        rosters = self._send_requests(fetch_roster, teams)
        unlisted_teams = [
            team
            for team in rosters
            if team.code not in listed_teams and team.expansion_season != self._rules.year
        ]
        past_rosters = self._send_requests(fetch_last_season_roster, unlisted_teams)
        failed_ids = self._fetch_new_players(
            frozenset().union(*rosters.values(), *past_rosters.values())
        )
        listed_teams |= {
            team.code for team, roster in past_rosters.items() if failed_ids.isdisjoint(roster)
        }
        # A team whose free agents are unknown would be the only one to get no credit for them.
        waiting_codes = {team.code for team in unlisted_teams if listed_teams} - listed_teams
        return FetchedRosters(
            {
                team.code: roster
                for team, roster in rosters.items()
                if failed_ids.isdisjoint(roster)
                and (team.code in stored_rosters or team.code not in waiting_codes)
            },
            listed_teams,
        )

    def _fetch_new_players(self, player_ids: frozenset[str]) -> set[str]:
        """Store those of `player_ids` who are new, and return the ids whose request failed."""
        year = self._rules.year
        with self._database.read() as connection:
            new_ids = player_ids - load_player_ids(connection, year)
        responses = self._send_requests(
            self._feed.fetch_players, batched(sorted(new_ids), _PLAYERS_PER_REQUEST, strict=False)
        )
        new_players = {
            player.id: player
            for players in responses.values()
            for player in players
            if player.id in new_ids
        }
        if new_players:
            with self._database.write(invalidate_caches=False) as connection:
                save_players(connection, year, new_players.values())
        return set(new_ids).difference(*responses)

    def _send_requests[K, V](self, request: Callable[[K], V], keys: Iterable[K]) -> Mapping[K, V]:
        """Return the result of `request` for each of `keys` for which it succeeds.

        It stops at the deadline, or after a few consecutive failures. A refusal stops every later
        request too.
        """
        results, consecutive_failures = {}, 0
        for key in keys:
            if (
                consecutive_failures == _MAX_CONSECUTIVE_FAILURES
                or time.monotonic() >= self._deadline
            ):
                break
            try:
                results[key], consecutive_failures = request(key), 0
            except (HttpClientError, BadInputError) as error:
                log.warning("Could not fetch a roster or its players: %s", error)
                consecutive_failures += 1
                if isinstance(error, HttpRefusedError):
                    self._deadline = time.monotonic()
            time.sleep(REQUEST_DELAY_SECONDS)
        return results


def _validate_roster_size(team: Team, roster: frozenset[str], stored_size: int) -> frozenset[str]:
    """Return `roster`, or raise `BadInputError` if it is too small beside `stored_size`."""
    min_size = max(_MIN_ROSTER_SIZE, round(_MIN_RETAINED_FRACTION * stored_size))
    if len(roster) < min_size:
        raise BadInputError(
            f"The roster of {team.code} has {len(roster)} players; expected at least {min_size}."
        )
    return roster
