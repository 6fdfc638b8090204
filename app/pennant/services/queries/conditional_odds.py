"""Provides the conditional counts of a forecast: from the archive, or by replaying its seasons."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from pennant.errors import PennantError
from pennant.forecasting.conditional_odds.team_reports import TeamConditions
from pennant.reports.conditional_counts import NEXT_GAME_COUNTS, ConditionalCounts
from pennant.reports.forecast import Forecast
from pennant.services.queries.archive_reader import ArchiveReader
from pennant.services.queries.single_flight import SingleFlightCache
from pennant.services.season_cache import SeasonCache
lazy from pennant.forecasting.conditional_odds.counting import ConditionCounter
lazy from pennant.forecasting.forecaster import Forecaster
lazy from pennant.forecasting.game_impact.live_odds import LiveOdds

# One team's counts take up to 150 kB.
_MAX_CACHED_TEAMS = 160


class _CountScope(NamedTuple):
    """What a replay counts. `team_codes` is None for all teams."""

    team_codes: Sequence[str] | None = None
    next_game_counts: Sequence[int] = NEXT_GAME_COUNTS


class ConditionalOddsService:
    """Finds the counts of a forecast's own seasons. One replay serves all teams, and is cached."""

    def __init__(self, archive: ArchiveReader, seasons: SeasonCache) -> None:
        self._archive, self._seasons = archive, seasons
        self._cache = SingleFlightCache(
            _MAX_CACHED_TEAMS, lambda counts: len(counts.teams) if counts else 1
        )
        # Separate, so that new counts at every poll do not evict those of other dates.
        self._live_cache = SingleFlightCache(2 * len(seasons.models))

    def find_team_conditions(
        self,
        forecast: Forecast,
        team_code: str,
        next_game_count: int | None = None,
        *,
        allow_replay: bool = True,
    ) -> TeamConditions | None:
        """Return the conditional odds of `team_code`, or None if `forecast` cannot be reproduced.

        That is so if its counts are not archived, and its games, rules or model have changed.

        Args:
            forecast: A published or computed forecast, without a what-if or live scores.
            team_code: The code of one of its teams.
            next_game_count: A number of next games to count, if not one of `NEXT_GAME_COUNTS`.
            allow_replay: Whether to simulate the seasons again if their counts are not archived.
        """
        key: tuple[Hashable, ...] = (
            *(forecast.date, forecast.model, forecast.revision, forecast.computed_at),
            *(forecast.simulations, forecast.inputs_digest),
            self._seasons.load_input_versions(forecast.season),
        )
        counts, scope = None, _select_scope(forecast, team_code, next_game_count)
        if scope.team_codes is None:
            counts = self._cache.get_or_compute(
                (key, "archived"), partial(self._archive.find_conditional_counts, forecast)
            )
        if not counts and allow_replay:
            counts = self._cache.get_or_compute(
                (key, scope), partial(self._replay_seasons, forecast, scope)
            )
        return TeamConditions(forecast, counts, team_code) if counts else None

    def get_live_team_conditions(
        self, live_odds: LiveOdds, team_code: str, next_game_count: int | None = None
    ) -> TeamConditions:
        """Return the result of `find_team_conditions` for the seasons of `live_odds`.

        They are counted on first use, so that a poll does not wait for them.
        """
        forecast = live_odds.document
        scope = _select_scope(forecast, team_code, next_game_count)
        counts = self._live_cache.get_or_compute(
            (live_odds, scope),
            lambda: _build_counter(live_odds.forecaster, forecast, scope).build_counts(),
        )
        return TeamConditions(forecast, counts, team_code)

    def _replay_seasons(self, forecast: Forecast, scope: _CountScope) -> ConditionalCounts | None:
        """Return the counts from the stored games, or None if their odds differ from `forecast`."""
        # Raised if the season, its schedule or the model no longer exists.
        with suppress(PennantError):
            forecaster = self._seasons.get_forecaster(forecast.date)
            remaining_counts = forecaster.snapshot.records.remaining_counts
            if any(team.remaining != remaining_counts[team.team] for team in forecast.teams):
                return None
            counter = _build_counter(forecaster, forecast, scope)
            if counter.has_same_odds(forecast):
                return counter.build_counts()
        return None


def _select_scope(forecast: Forecast, team_code: str, next_game_count: int | None) -> _CountScope:
    """Return the scope of all teams if it has `next_game_count`, or else one for `team_code`."""
    remaining_count = next(team.remaining for team in forecast.teams if team.team == team_code)
    game_count = min(next_game_count or NEXT_GAME_COUNTS[0], remaining_count)
    if game_count in {min(count, remaining_count) for count in NEXT_GAME_COUNTS}:
        return _CountScope()
    return _CountScope((team_code,), (game_count,))


def _build_counter(
    forecaster: Forecaster, forecast: Forecast, scope: _CountScope
) -> ConditionCounter:
    """Return a counter of `scope` with the model, seed and simulation count of `forecast`."""
    simulation = forecaster.build_simulation(
        forecast.model, forecast.simulations, forecast.seed, thread_count=1
    )
    return ConditionCounter(forecaster, simulation, *scope)
