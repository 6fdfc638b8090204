"""Converts an ESPN event to a `Game`."""

import datetime as dt
import re
from contextlib import suppress
from copy import replace
from functools import cache
from typing import Annotated, Literal

from pydantic import AliasPath, AwareDatetime, Field

from pennant.clock import EASTERN
from pennant.errors import BadInputError
from pennant.league.games import Game, GameSource, Pitcher, Round, Status
from pennant.league.rules import Rules, RulesProvider
from pennant.sources.feed_responses import FeedResponsePart, StatCount
from pennant.sources.game_validation import (
    get_leading_team,
    parse_pitcher,
    validate_game,
    validate_season_date,
)
from pennant.text import quote_untrusted

# Prefix of game and pitcher ids, which prevents collisions with other sources' ids.
ESPN_ID_PREFIX = "espn-"
REGULAR_SEASON_TYPE, POSTSEASON_TYPE = 2, 3

_ROUND_PATTERNS = {
    Round.WILD_CARD: re.compile(r"\b[AN]LWC\b|wild.?card", re.IGNORECASE),
    Round.DIVISION_SERIES: re.compile(r"\b[AN]LDS\b|division series", re.IGNORECASE),
    Round.LEAGUE_SERIES: re.compile(r"\b[AN]LCS\b|championship series", re.IGNORECASE),
    Round.WORLD_SERIES: re.compile(r"world series", re.IGNORECASE),
}
_DOUBLEHEADER_PATTERN = re.compile(r"doubleheader\W+game (\d)", re.IGNORECASE)
# These match "Makeup from May 9" and "Rescheduled from Sep. 26", or "Rain - Makeup date Sept 22",
# "Makeup on June 24" and "Rescheduled to June 24".
_MOVED_FROM_PATTERN, _MOVED_TO_PATTERN = (
    re.compile(rf"(?:make.?up|rescheduled){preposition} (\w{{3}})\w*\.? (\d\d?)", re.IGNORECASE)
    for preposition in (" from", "(?: date:?| on| to|(?<=rescheduled) for)")
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# These three have the same `state` as a finished game, and a score of 0-0.
_CALLED_OFF_STATUSES = {
    "STATUS_POSTPONED": Status.POSTPONED,
    "STATUS_CANCELED": Status.CANCELLED,
    "STATUS_SUSPENDED": Status.SUSPENDED,
}
# A start before 3 am Eastern is a delayed night game. Games in Tokyo start later than that.
_NIGHT_GAME_CUTOFF = dt.timedelta(hours=3)

EspnId = Annotated[int, Field(gt=0, lt=2**63)]


class EspnAthlete(FeedResponsePart):
    """A player in an ESPN response."""

    id: EspnId
    display_name: str = ""

    def to_pitcher(self) -> Pitcher:
        """Return this player as a `Pitcher` whose id has `ESPN_ID_PREFIX`."""
        return parse_pitcher(f"{ESPN_ID_PREFIX}{self.id}", self.display_name)


class _Competitor(FeedResponsePart):
    home_away: Literal["home", "away"]
    team_id: int = Field(validation_alias=AliasPath("team", "id"))
    score: StatCount | None = None
    winner: bool = False
    probable_starter: EspnAthlete | None = Field(
        None, validation_alias=AliasPath("probables", 0, "athlete")
    )


class _Note(FeedResponsePart):
    headline: str = ""


class EspnCompetition(FeedResponsePart):
    """The part of an event that holds its start time, status, notes and two teams."""

    date: AwareDatetime
    time_valid: bool = True
    type_abbreviation: str = Field("", validation_alias=AliasPath("type", "abbreviation"))
    status_name: str = Field(validation_alias=AliasPath("status", "type", "name"))
    state: Literal["pre", "in", "post"] = Field(
        validation_alias=AliasPath("status", "type", "state")
    )
    completed: bool = Field(validation_alias=AliasPath("status", "type", "completed"))
    notes: list[_Note] = Field([], fail_fast=True)
    competitors: tuple[_Competitor, _Competitor]

    @property
    def sides(self) -> tuple[_Competitor, _Competitor]:
        """The competitors, as `(away, home)`."""
        away, home = sorted(self.competitors, key=lambda side: side.home_away)
        if away.home_away == home.home_away:
            raise BadInputError(f"both teams are marked {home.home_away}")
        return away, home

    @property
    def status(self) -> Status:
        """The game's status. Raises `BadInputError` if ESPN's status is not recognized."""
        if self.status_name in _CALLED_OFF_STATUSES:
            return _CALLED_OFF_STATUSES[self.status_name]
        if self.state == "post" and not self.completed:
            raise BadInputError(f"the status {quote_untrusted(self.status_name)} is not known")
        return {"pre": Status.SCHEDULED, "in": Status.LIVE, "post": Status.FINAL}[self.state]

    @property
    def baseball_day(self) -> dt.date:
        """The baseball day to which the game belongs."""
        validate_season_date(self.date.date())
        eastern_time = self.date.astimezone(EASTERN)
        return validate_season_date(
            (eastern_time - _NIGHT_GAME_CUTOFF if self.time_valid else eastern_time).date()
        )


class EspnEvent(FeedResponsePart):
    """An entry of a scoreboard, or the header of a summary."""

    id: EspnId
    season_type: int = Field(validation_alias=AliasPath("season", "type"))
    competition: EspnCompetition = Field(validation_alias=AliasPath("competitions", 0))
    game_note: str = ""

    @property
    def headline(self) -> str:
        """The event's notes, concatenated. They name any round, doubleheader or makeup date."""
        return " ".join([self.game_note, *(note.headline for note in self.competition.notes)])

    def to_game(
        self, rules_provider: RulesProvider, *, include_called_off: bool = False
    ) -> Game | None:
        """Return the event as a `Game`, or None for an exhibition or an unusable postseason event.

        A postseason event is unusable if its teams are undecided, or if it was postponed or
        canceled and `include_called_off` is false.
        """
        competition, team_codes = (
            self.competition,
            get_team_codes_by_espn_id(rules_provider(self.competition.baseball_day.year)),
        )
        away, home = competition.sides
        unknown_team_ids = [side.team_id for side in (away, home) if side.team_id not in team_codes]
        if not self._should_include(not unknown_team_ids, include_called_off):
            return None
        if unknown_team_ids:
            raise BadInputError(
                f"no team had the id {unknown_team_ids[0]} in {competition.baseball_day.year}"
            )
        doubleheader_match = _DOUBLEHEADER_PATTERN.search(self.headline)
        game = Game(
            id=f"{ESPN_ID_PREFIX}{self.id}",
            espn_id=self.id,
            date=competition.baseball_day,
            start=competition.date.astimezone(dt.UTC) if competition.time_valid else None,
            away=team_codes[away.team_id],
            home=team_codes[home.team_id],
            source=GameSource.FEED,
            number=int(doubleheader_match[1]) if doubleheader_match else 1,
            round=self._parse_round(),
            status=competition.status,
            listed=True,
            moved_from=self._find_date_in_notes(_MOVED_FROM_PATTERN),
            moved_to=self._find_date_in_notes(_MOVED_TO_PATTERN),
            away_starter=away.probable_starter.to_pitcher() if away.probable_starter else None,
            home_starter=home.probable_starter.to_pitcher() if home.probable_starter else None,
        )
        return validate_game(
            _apply_result(game, away, home) if game.status is Status.FINAL else game
        )

    def _should_include(self, has_known_teams: bool, include_called_off: bool) -> bool:
        if self.season_type == POSTSEASON_TYPE:
            # A postseason game that is called off is either relisted or was not needed.
            is_called_off = self.competition.status in (Status.POSTPONED, Status.CANCELLED)
            return has_known_teams and (include_called_off or not is_called_off)
        # ESPN gives the All-Star Game the regular-season type.
        return (
            self.season_type == REGULAR_SEASON_TYPE
            and self.competition.type_abbreviation != "ALLSTAR"
        )

    def _find_date_in_notes(self, pattern: re.Pattern[str]) -> dt.date | None:
        with suppress(ValueError):
            if match := pattern.search(self.headline):
                month = _MONTHS.index(match[1].lower()) + 1
                return self.competition.baseball_day.replace(month=month, day=int(match[2]))
        return None

    def _parse_round(self) -> Round:
        if self.season_type == REGULAR_SEASON_TYPE:
            return Round.REGULAR
        for round_, pattern in _ROUND_PATTERNS.items():
            if pattern.search(self.headline):
                return round_
        raise BadInputError(
            f"{quote_untrusted(self.headline.strip())} names no round of the postseason"
        )


@cache
def get_team_codes_by_espn_id(rules: Rules) -> dict[int | None, str]:
    """Return the code of each team in `rules`, keyed by ESPN id."""
    return {team.espn_id: team.code for team in rules.teams}


def _apply_result(game: Game, away: _Competitor, home: _Competitor) -> Game:
    declared_winner = game.away if away.winner else game.home if home.winner else None
    # ESPN reports 0-0 before a game starts, so 0-0 without a winner is not a result.
    if (
        away.score is None
        or home.score is None
        or not (away.score or home.score or declared_winner)
    ):
        raise BadInputError("it is final, but has no score")
    winner = declared_winner or get_leading_team(game.away, game.home, away.score, home.score)
    return replace(
        game, finished=game.date, away_score=away.score, home_score=home.score, winner=winner
    )
