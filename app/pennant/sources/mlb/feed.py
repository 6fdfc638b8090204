"""The `Feed` implementation for the MLB Stats API."""

import datetime as dt
from collections.abc import Callable, Mapping
from typing import Any

from pennant.league.game_state import LiveGame
from pennant.league.games import Game
from pennant.league.rules import RulesProvider
from pennant.sources.errors import add_error_context
from pennant.sources.feed import DateRange, build_year_range
from pennant.sources.feed_responses import FeedResponse, parse_json
from pennant.sources.http_client import HttpClient
from pennant.sources.mlb import responses
from pennant.sources.mlb.game_state import parse_mlb_live_game
from pennant.sources.mlb.status_and_game_type import ROUNDS_BY_GAME_TYPE

_BASE_SCHEDULE_QUERY = {"sportId": "1", "gameTypes": ",".join(ROUNDS_BY_GAME_TYPE)}


class MlbFeed:
    """A `Feed` for the MLB Stats API, which returns a full season in one small response."""

    name = "MLB Stats API"
    id_source = "mlb"
    is_paginated_by_date = False

    def __init__(self, http_client: HttpClient, rules_provider: RulesProvider) -> None:
        self.http_client, self._rules_provider = http_client, rules_provider

    def fetch_schedule(self, date_range: DateRange) -> FeedResponse:
        """Fetch the schedule and scores for `date_range`."""
        return self._request_schedule(self.http_client.get, _build_date_query(date_range))[0]

    def fetch_probable_starters(self, date_range: DateRange) -> list[Game]:
        """Fetch the games in `date_range`, with their probable starters."""
        return self._request_schedule(
            self.http_client.get, _build_date_query(date_range) | {"hydrate": "probablePitcher"}
        )[0].games

    def fetch_box_score(self, game: Game) -> Game:
        """Fetch `game`'s box score, and return `game` with batting lines and starters."""
        path = f"game/{game.feed_id}/boxscore"
        body = self.http_client.get_once(path)
        with add_error_context(self.http_client.format_url(path)):
            return responses.apply_mlb_box_score(
                game, parse_json(body), self._rules_provider(game.season)
            )

    def fetch_live_games(self, day: dt.date) -> list[LiveGame]:
        """Fetch the games on `day`, with the state of those in progress."""
        query = _build_date_query((day, day)) | {"hydrate": "linescore(runners)"}
        response, document = self._request_schedule(self.http_client.get_once, query)
        all_rows = (row for date_entry in document["dates"] for row in date_entry["games"])
        rows_by_id = {str(row.get("gamePk")): row for row in all_rows if isinstance(row, dict)}
        return [
            parse_mlb_live_game(game, rows_by_id.get(game.id, {}), day) for game in response.games
        ]

    def get_game_key(self, game: Game) -> str | None:
        """Return MLB's gamePk for `game`, or None if it has none."""
        return str(game.feed_id) if game.feed_id else None

    def _request_schedule(
        self, fetch: Callable[[str, Mapping[str, str]], bytes], query: dict[str, str]
    ) -> tuple[FeedResponse, Any]:
        """Request the schedule for `query` with `fetch`. Return it parsed, and as decoded JSON."""
        body = fetch("schedule", _BASE_SCHEDULE_QUERY | query)
        with add_error_context(self.http_client.format_url("schedule")):
            document = parse_json(body)
            return responses.parse_mlb_schedule(document, self._rules_provider), document


def _build_date_query(date_range: DateRange) -> dict[str, str]:
    first_date, last_date = date_range
    if date_range == build_year_range(first_date.year):
        return {"season": str(first_date.year)}
    return {"startDate": str(first_date), "endDate": str(last_date)}
