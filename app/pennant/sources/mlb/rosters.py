"""Fetches and parses the Stats API's rosters, and its players' past seasons."""

import codecs
import datetime as dt
import logging
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, AliasPath, Field

from pennant.errors import BadInputError
from pennant.league.players import (
    PLAYER_SEASON_COUNT,
    BattingStint,
    PitchingStint,
    Player,
    to_birth_year,
)
from pennant.league.rules import Rules
from pennant.league.teams import Team
from pennant.sources.errors import add_error_context
from pennant.sources.feed_responses import FeedResponsePart, parse_json, validate_response_part
from pennant.sources.http_client import HttpClient
from pennant.text import replace_unprintable

log = logging.getLogger(__name__)

# A team uses about 55 players in a season.
_MAX_ROSTER_SIZE = 150
_MAX_NAME_LENGTH = 60
_MAJOR_LEAGUE_SPORT_ID = 1
_STATS_HYDRATION = "stats(type=yearByYear,group=[hitting,pitching])"

_Count = Annotated[int, Field(ge=0, le=2000)]
_PlayerId = Annotated[int, Field(ge=1, lt=10**9)]
_Name = Annotated[str, AfterValidator(lambda name: replace_unprintable(name[:_MAX_NAME_LENGTH]))]


class _RosterEntry(FeedResponsePart):
    id: _PlayerId = Field(validation_alias=AliasPath("person", "id"))


class _RosterResponse(FeedResponsePart):
    roster: list[_RosterEntry] = Field(max_length=_MAX_ROSTER_SIZE)


class _Statistics(FeedResponsePart):
    plate_appearances: _Count = Field(
        0, validation_alias=AliasChoices("battersFaced", "plateAppearances")
    )
    at_bats: _Count = 0
    runs: _Count = 0
    hits: _Count = 0
    doubles: _Count = 0
    triples: _Count = 0
    home_runs: _Count = 0
    base_on_balls: _Count = 0
    hit_by_pitch: _Count = Field(0, validation_alias=AliasChoices("hitByPitch", "hitBatsmen"))
    strike_outs: _Count = 0
    stolen_bases: _Count = 0
    caught_stealing: _Count = 0


class _Split(FeedResponsePart):
    season: int
    stat: _Statistics
    game_type: str = "R"
    team_id: int | None = Field(None, validation_alias=AliasPath("team", "id"))
    sport_id: int = Field(_MAJOR_LEAGUE_SPORT_ID, validation_alias=AliasPath("sport", "id"))


class _StatisticsGroup(FeedResponsePart):
    name: str = Field(validation_alias=AliasPath("group", "displayName"))
    splits: list[_Split] = []


class _Person(FeedResponsePart):
    id: _PlayerId
    full_name: _Name
    birth_date: dt.date | None = None
    stats: list[_StatisticsGroup] = []


class _PeopleResponse(FeedResponsePart):
    people: list[Any] = Field(min_length=1)


class MlbRosterFeed:
    """Requests the inputs that project the season of `rules`. Failures raise `PennantError`."""

    def __init__(self, http_client: HttpClient, rules: Rules) -> None:
        self._http_client, self._rules = http_client, rules

    def fetch_roster(self, team: Team) -> frozenset[str]:
        """Return the ids of the players who are on the 40-man roster of `team` now."""
        return self._fetch_roster(team, {"rosterType": "40Man"})

    def fetch_last_season_roster(self, team: Team) -> frozenset[str]:
        """Return the ids of everyone who was on the roster of `team` during last season."""
        return self._fetch_roster(
            team, {"rosterType": "fullSeason", "season": str(self._rules.year - 1)}
        )

    def fetch_players(self, player_ids: Iterable[str]) -> list[Player]:
        """Return the players of `player_ids`, except any that the response lacks or garbles."""
        query = {"personIds": ",".join(player_ids), "hydrate": _STATS_HYDRATION}
        body = self._http_client.get("people", query)
        with add_error_context(self._http_client.format_url("people")):
            return parse_mlb_players(_parse_body(body), self._rules)

    def _fetch_roster(self, team: Team, query: dict[str, str]) -> frozenset[str]:
        path = f"teams/{team.mlb_id}/roster"
        body = self._http_client.get_once(path, query)
        with add_error_context(self._http_client.format_url(path)):
            entries = validate_response_part(_RosterResponse, _parse_body(body)).roster
        return frozenset(str(entry.id) for entry in entries)


def parse_mlb_players(document: Any, rules: Rules) -> list[Player]:
    """Return the players in the `people` response `document`, as projected for `rules.year`.

    An invalid person is logged and omitted.
    """
    players = []
    for entry in validate_response_part(_PeopleResponse, document).people:
        try:
            players.append(_to_player(validate_response_part(_Person, entry), rules))
        except BadInputError as error:
            log.warning("Skipping an invalid player: %s", error)
    return players


def _parse_body(body: bytes) -> Any:
    return parse_json(body.removeprefix(codecs.BOM_UTF8))


def _to_player(person: _Person, rules: Rules) -> Player:
    birth_date = person.birth_date
    return Player(
        id=str(person.id),
        name=person.full_name,
        birth_year=to_birth_year(birth_date.year, birth_date.month) if birth_date else None,
        batting=tuple(
            BattingStint(
                at_bats=statistics.at_bats,
                hits=statistics.hits,
                doubles=statistics.doubles,
                triples=statistics.triples,
                stolen_bases=statistics.stolen_bases,
                caught_stealing=statistics.caught_stealing,
                **fields,
            )
            for statistics, fields in _iter_stints(person, "hitting", rules)
        ),
        pitching=tuple(
            PitchingStint(runs=statistics.runs, **fields)
            for statistics, fields in _iter_stints(person, "pitching", rules)
        ),
    )


def _iter_stints(
    person: _Person, group_name: str, rules: Rules
) -> Iterator[tuple[_Statistics, dict[str, Any]]]:
    """Yield each recent stint in the group `group_name`, with the fields that both roles have."""
    team_codes = {team.mlb_id: team.code for team in rules.teams}
    splits = [
        split
        for group in person.stats
        if group.name == group_name
        for split in group.splits
        if 0 < rules.year - split.season <= PLAYER_SEASON_COUNT
        and (split.game_type, split.sport_id) == ("R", _MAJOR_LEAGUE_SPORT_ID)
    ]
    # A traded player also has a row of totals, without a team.
    itemized_years = {split.season for split in splits if split.team_id}
    for split in splits:
        statistics = split.stat
        if statistics.plate_appearances and (split.team_id or split.season not in itemized_years):
            yield (
                statistics,
                {
                    "year": split.season,
                    "team": team_codes.get(split.team_id or 0),
                    "plate_appearances": statistics.plate_appearances,
                    "home_runs": statistics.home_runs,
                    "walks": statistics.base_on_balls + statistics.hit_by_pitch,
                    "strikeouts": statistics.strike_outs,
                },
            )
