"""A mock of the Stats API's rosters and players, in the layout of its recorded responses."""

import re

from pennant.league.mlb import get_mlb_rules

PLAYERS_PER_ROLE = 6
AVERAGE_BATTING = {
    "plateAppearances": 600, "atBats": 540, "hits": 135, "doubles": 27, "triples": 2,
    "homeRuns": 18, "baseOnBalls": 52, "hitByPitch": 5, "strikeOuts": 126,
}  # fmt: skip
STAR_BATTING = AVERAGE_BATTING | {"atBats": 500, "hits": 160, "homeRuns": 45, "baseOnBalls": 92}
AVERAGE_PITCHING = {
    "battersFaced": 600, "runs": 72, "homeRuns": 18, "baseOnBalls": 52, "hitByPitch": 5,
    "strikeOuts": 126,
}  # fmt: skip


class MockRosters:
    """The offseason before `year`. At first, every team has kept last season's average players.

    Attributes:
        rosters: The ids on each team's 40-man roster, by team code.
        last_season_rosters: The same for last season, or None if that request is not supported.
        people: Each player's entry in the `people` response, by id.
    """

    def __init__(self, year):
        self._year, self._teams = year, {team.code: team for team in get_mlb_rules(year).teams}
        self.rosters = {team_code: [] for team_code in self._teams}
        self.last_season_rosters = {team_code: [] for team_code in self._teams}
        self.people = {}
        for team_code in self._teams:
            for number in range(PLAYERS_PER_ROLE):
                self.add_player(f"{team_code} Batter {number}", team_code, AVERAGE_BATTING)
                self.add_player(f"{team_code} Pitcher {number}", team_code, AVERAGE_PITCHING)

    def add_player(self, name, team_code, statistics):
        """Add a player with three seasons of `statistics` for `team_code`, and return his id."""
        player_id = 600_000 + len(self.people)
        splits = [
            {"season": str(year), "stat": statistics, "team": {"id": self._teams[team_code].mlb_id}}
            for year in range(self._year - 3, self._year)
        ]
        group_name = "pitching" if "battersFaced" in statistics else "hitting"
        self.people[player_id] = {
            "id": player_id,
            "fullName": name,
            "birthDate": f"{self._year - 28}-07-01",
            "stats": [{"group": {"displayName": group_name}, "splits": splits}],
        }
        self.rosters[team_code].append(player_id)
        self.last_season_rosters[team_code].append(player_id)
        return player_id

    def move_player(self, player_id, team_code):
        """Put `player_id` on the roster of `team_code`, or on no roster if that is None."""
        for roster in self.rosters.values():
            roster[:] = [other_id for other_id in roster if other_id != player_id]
        if team_code:
            self.rosters[team_code].append(player_id)

    def get_roster_path(self, team_code):
        """Return the path at which the rosters of `team_code` are served."""
        return f"/api/v1/teams/{self._teams[team_code].mlb_id}/roster"

    def build_response(self, path, query):
        """Return the JSON value for `path` and `query`, or None if there is no such resource."""
        if path == "/api/v1/people":
            player_ids = map(int, query["personIds"].split(","))
            return {"people": [self.people[key] for key in player_ids if key in self.people]}
        rosters = self.last_season_rosters if "season" in query else self.rosters
        if rosters and re.fullmatch(r"/api/v1/teams/\d+/roster", path):
            team_code = next(code for code in rosters if self.get_roster_path(code) == path)
            return {"roster": [{"person": {"id": player_id}} for player_id in rosters[team_code]]}
        return None
