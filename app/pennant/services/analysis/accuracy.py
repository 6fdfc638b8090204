"""Builds the accuracy report from the bundled backtests and the published forecasts."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from pennant.evaluation.scoring import REFERENCE_MODEL, build_scorecard
from pennant.evaluation.trials import (
    ForecastTrials,
    TeamPredictions,
    build_game_trials,
    iter_opening_day_trials,
    iter_team_trials,
)
from pennant.league.games import Game
from pennant.league.season import Season
from pennant.model.ratings.registry import BUILT_IN_MODELS
from pennant.reports.accuracy import Accuracy, LiveScorecard, Scorecard
from pennant.reports.bundled_data import read_bundled_json
from pennant.reports.history import DaySummary
from pennant.services.queries.archive_reader import ArchiveReader
from pennant.services.season_cache import SeasonCache
from pennant.store.publications import Publication

BACKTEST_SPANS = ("2016-2022", "2023-2026", "1998-2015")
_TRIALS_CACHE_SIZE = 50


class _SeasonCacheKey(NamedTuple):
    """Everything that a season's score depends on. Equal keys give equal scores."""

    year: int
    games_version: int
    last_publication: Publication | None


def build_accuracy_report(archive: ArchiveReader, seasons: SeasonCache) -> Accuracy:
    """Return the bundled backtests and the scorecard of this installation's published forecasts."""
    versions, published_years = seasons.load_versions(), archive.list_years_published_on_time()
    cache_keys = tuple(
        _SeasonCacheKey(
            span.season, versions[span.season], archive.find_latest_publication(span.last)
        )
        for span in archive.list_seasons()
        if span.season in published_years
    )
    return Accuracy(
        backtests=[_load_bundled_backtest(span) for span in BACKTEST_SPANS],
        published=_score_published_forecasts(archive, seasons, cache_keys),
        live=LiveScorecard.model_validate_json(read_bundled_json("live")),
    )


@lru_cache(1)
def _score_published_forecasts(
    archive: ArchiveReader, seasons: SeasonCache, cache_keys: tuple[_SeasonCacheKey, ...]
) -> Scorecard:
    trials = [
        season_trials
        for cache_key in cache_keys
        for season_trials in _get_season_trials(archive, seasons, cache_key)
    ]
    return build_scorecard(trials, model_versions={})


@lru_cache(_TRIALS_CACHE_SIZE)
def _get_season_trials(
    archive: ArchiveReader, seasons: SeasonCache, cache_key: _SeasonCacheKey
) -> list[ForecastTrials]:
    return list(_iter_published_trials(archive, seasons.get_season(cache_key.year)))


@cache
def _load_bundled_backtest(span: str) -> Scorecard:
    return Scorecard.model_validate_json(read_bundled_json(f"backtest-{span}"))


def _iter_published_trials(archive: ArchiveReader, season: Season) -> Iterator[ForecastTrials]:
    models = (*BUILT_IN_MODELS, *archive.list_archived_models(season.year))
    summaries_by_model = {
        model: archive.load_on_time_summaries(season.year, model) for model in dict.fromkeys(models)
    }
    odds = {
        model: _find_last_home_win_probabilities(summaries, season.decided_games)
        for model, summaries in summaries_by_model.items()
    }
    yield build_game_trials(season.year, season.decided_games, odds)
    yield from _iter_team_trials(archive, season, summaries_by_model)


def _find_last_home_win_probabilities(
    summaries: Sequence[DaySummary], games: Sequence[Game]
) -> list[float]:
    """Return each game's last home win probability in `summaries`, or NaN if it has none."""
    probabilities = {
        (game_odds.id, team_code): probability
        for summary in summaries
        for game_odds in summary.games
        for team_code, probability in (
            (game_odds.home, game_odds.home_win),
            (game_odds.away, 1 - game_odds.home_win),
        )
    }
    return [probabilities.get((game.id, game.home), np.nan) for game in games]


def _iter_team_trials(
    archive: ArchiveReader, season: Season, summaries_by_model: Mapping[str, Sequence[DaySummary]]
) -> Iterator[ForecastTrials]:
    """Yield the trials of stage odds and win totals, or nothing until the regular season ends.

    The trials cover the regular-season dates on which every built-in model was published. A custom
    model is scored on those of them that it has.
    """
    season_end = season.regular_season_end
    last_date = max(archive.group_revisions_by_date(season.year))
    if not season.is_schedule_complete or season_end is None or last_date < season_end:
        return
    summary_index = {
        model: {day.date: day for day in summaries}
        for model, summaries in summaries_by_model.items()
        if summaries
    }
    dates = [
        day.date
        for day in summaries_by_model[REFERENCE_MODEL]
        if season.preseason_date <= day.date < season_end
        and all(
            day.date in summary_index[model] for model in BUILT_IN_MODELS.keys() & summary_index
        )
    ]
    if dates:
        odds = {
            model: [_to_team_odds(summaries_by_date.get(date)) for date in dates]
            for model, summaries_by_date in summary_index.items()
        }
        final_forecast = archive.load_forecast(last_date, REFERENCE_MODEL)
        yield from iter_team_trials(season, final_forecast, dates, odds)
        if dates[0] == season.preseason_date:
            opening_day_odds = {model: first for model, (first, *_) in odds.items() if first}
            yield from iter_opening_day_trials(season, final_forecast, opening_day_odds)


def _to_team_odds(summary: DaySummary | None) -> TeamPredictions | None:
    if summary is None:
        return None
    order = np.argsort(summary.teams)
    odds = {
        stage: np.array(probabilities, float)[order]
        for stage, probabilities in summary.odds.items()
    }
    return TeamPredictions(
        odds,
        np.array(summary.wins_low)[order],
        np.array(summary.wins_high)[order],
        np.array(summary.expected_wins)[order],
    )
