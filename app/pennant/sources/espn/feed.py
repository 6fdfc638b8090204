"""The `Feed` implementation for ESPN's API."""

import datetime as dt
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import groupby
from typing import Any

from pennant.errors import BadInputError
from pennant.league.game_state import LiveGame
from pennant.league.games import Game
from pennant.league.rules import RulesProvider
from pennant.sources.errors import add_error_context
from pennant.sources.espn.events import EspnEvent
from pennant.sources.espn.game_state import parse_espn_live_game
from pennant.sources.espn.scoreboards import extract_espn_events, parse_espn_events
from pennant.sources.espn.summaries import parse_espn_summary
from pennant.sources.feed import DateRange
from pennant.sources.feed_responses import FeedResponse, parse_json, validate_response_part
from pennant.sources.http_client import HttpClient

# ESPN truncates a scoreboard at this many events, and at far fewer if `limit` is much higher.
_MAX_EVENTS_PER_REQUEST = 500
# For more days than this, the entire month is requested. ESPN rejects other date ranges.
_MAX_SINGLE_DAY_REQUESTS = 4
_SEASON_MONTHS = range(3, 12)


class EspnFeed:
    """A `Feed` for ESPN's API, which returns one day or one month per response."""

    name = "ESPN"
    id_source = "espn"
    is_paginated_by_date = True

    def __init__(self, http_client: HttpClient, rules_provider: RulesProvider) -> None:
        self.http_client, self._rules_provider = http_client, rules_provider

    def fetch_schedule(self, date_range: DateRange) -> FeedResponse:
        """Fetch the schedule and scores for `date_range`."""
        first_date, last_date = date_range
        response = parse_espn_events(
            self._fetch_events(first_date, last_date), self._rules_provider
        )
        return response._replace(
            games=[game for game in response.games if first_date <= game.date <= last_date]
        )

    def fetch_probable_starters(self, date_range: DateRange) -> list[Game]:
        """Fetch the games in `date_range`. ESPN's schedule includes the probable starters."""
        return self.fetch_schedule(date_range).games

    def fetch_box_score(self, game: Game) -> Game:
        """Fetch `game`'s summary, and return its game with batting lines and starters."""
        body = self.http_client.get_once("summary", {"event": str(game.espn_id)})
        with add_error_context(f"{self.http_client.format_url('summary')}?event={game.espn_id}"):
            summary_game = parse_espn_summary(parse_json(body), self._rules_provider)
            if not summary_game or not summary_game.finished or summary_game.pair != game.pair:
                raise BadInputError(f"it is not the box score of {game.away} at {game.home}")
        return summary_game

    def fetch_live_games(self, day: dt.date) -> list[LiveGame]:
        """Fetch the games on `day`, with the state of those in progress."""
        events = self._fetch_scoreboard(self.http_client.get_once, f"{day:%Y%m%d}")
        live_games = []
        for event in events:
            # An invalid event is omitted here, and reported by the next schedule fetch.
            with suppress(BadInputError):
                game = validate_response_part(EspnEvent, event).to_game(
                    self._rules_provider, include_called_off=True
                )
                live_games += [parse_espn_live_game(game, event)] if game else []
        return live_games

    def get_game_key(self, game: Game) -> str | None:
        """Return ESPN's id for `game`, or None if it has none."""
        return str(game.espn_id) if game.espn_id else None

    def _fetch_events(self, first_date: dt.date, last_date: dt.date) -> Iterator[Any]:
        all_days = map(
            dt.date.fromordinal, range(first_date.toordinal(), last_date.toordinal() + 1)
        )
        for month, days in groupby(all_days, lambda day: day.month):
            if month in _SEASON_MONTHS:
                yield from self._fetch_month_events(list(days))

    def _fetch_month_events(self, days: list[dt.date]) -> Iterator[Any]:
        """Yield the events for `days`, which are in one month. Other days' events may be included.

        If the month's scoreboard may be truncated, each day is requested separately.
        """
        if len(days) > _MAX_SINGLE_DAY_REQUESTS:
            events = self._fetch_scoreboard(self.http_client.get, f"{days[0]:%Y%m}")
            if len(events) < _MAX_EVENTS_PER_REQUEST:
                yield from events
                return
        for day in days:
            yield from self._fetch_scoreboard(self.http_client.get, f"{day:%Y%m%d}")

    def _fetch_scoreboard(
        self, fetch: Callable[[str, Mapping[str, str]], bytes], dates: str
    ) -> list[Any]:
        body = fetch("scoreboard", {"dates": dates, "limit": str(_MAX_EVENTS_PER_REQUEST)})
        with add_error_context(self.http_client.format_url("scoreboard")):
            return extract_espn_events(parse_json(body))
