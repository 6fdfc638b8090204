"""Searches seasons for the largest collapses and comebacks.

Every date is first simulated with a small sample. Only dates that could still set a record,
allowing for sampling error, are simulated in full. That uses the date's default seed, so an entry
equals the date's forecast with the same number of simulations.
"""

import datetime as dt
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from math import sqrt
from typing import NamedTuple, Protocol

from pennant.clock import ONE_DAY
from pennant.errors import BadInputError
from pennant.forecasting.forecaster import Forecaster
from pennant.league.season import Season
from pennant.league.stages import ClinchStatus, Stage
from pennant.model.ratings.registry import ModelRegistry, ModelWarning
from pennant.reports.base import Note
from pennant.reports.record_book import RecordBook, RecordEntry
from pennant.text import format_year_ranges

RECORD_LIST_LENGTH = 20
_SCREENING_SIMULATIONS = (1024, 32_768)
# Four standard errors: the square root of a rare event's count has a standard error of 0.5.
_SAMPLING_MARGIN = 2.0

# Takes the dates of one pass and a title, and yields the dates while reporting progress.
ProgressTracker = Callable[[Sequence[dt.date], str], Iterable[dt.date]]


class SeasonProvider(Protocol):
    """Provides seasons on demand, so that they need not all be in memory."""

    models: ModelRegistry

    def get_season(self, year: int) -> Season:
        """Return the season of `year`."""

    def get_prior_seasons(self, year: int) -> tuple[Season, ...]:
        """Return the seasons that the prior for `year` uses, oldest first."""


class RecordCandidate(NamedTuple):
    """One team on one date. `outcome_probability` is that date's probability of its actual outcome.

    The outcome is whether the team made the playoffs.
    """

    outcome_probability: float
    date: dt.date
    team_code: str
    made_playoffs: bool

    @property
    def team_season(self) -> tuple[int, str]:
        """`(year, team_code)`."""
        return self.date.year, self.team_code


def search_record_book(
    seasons: SeasonProvider,
    years: Sequence[int],
    model: str,
    simulations: int,
    track_progress: ProgressTracker,
) -> RecordBook:
    """Rank the teams of `years` whose playoff odds were furthest from their actual outcome.

    Args:
        seasons: Provides each season of `years`.
        years: The seasons to search. Those with undecided playoff berths are skipped.
        model: The name of the rating model.
        simulations: The number of simulated seasons per date in the final pass.
        track_progress: Wraps the dates of each pass to report progress.

    Raises:
        BadInputError: No season of `years` has all its playoff berths decided.
    """
    outcomes_by_year = {
        year: outcomes for year in years if (outcomes := _find_playoff_outcomes(seasons, year))
    }
    if not outcomes_by_year:
        raise BadInputError(
            f"The playoff field is not settled in {format_year_ranges(years)}, "
            "so it has no records."
        )
    dates = [
        date for year in outcomes_by_year for date in _list_regular_season_dates(seasons, year)
    ]
    for sample_size in [
        *(count for count in _SCREENING_SIMULATIONS if count < simulations),
        simulations,
    ]:
        candidates = [
            candidate
            for forecaster in _iter_forecasters(
                seasons, track_progress(dates, f"{sample_size:,} seasons a day")
            )
            for candidate in _iter_candidates(
                forecaster, outcomes_by_year[forecaster.season.year], model, sample_size
            )
        ]
        collapses = _filter_viable_candidates(
            [candidate for candidate in candidates if not candidate.made_playoffs], sample_size
        )
        comebacks = _filter_viable_candidates(
            [candidate for candidate in candidates if candidate.made_playoffs], sample_size
        )
        dates = sorted({candidate.date for candidate in (*collapses, *comebacks)})
    undecided_years = set(years) - set(outcomes_by_year)
    return RecordBook(
        model=model,
        model_version=seasons.models[model].version,
        seasons=list(outcomes_by_year),
        simulations=simulations,
        notes=[_build_skipped_seasons_note(undecided_years)] if undecided_years else [],
        collapses=[
            _build_record_entry(seasons, candidate)
            for candidate in _select_best_per_team_season(collapses)[:RECORD_LIST_LENGTH]
        ],
        comebacks=[
            _build_record_entry(seasons, candidate)
            for candidate in _select_best_per_team_season(comebacks)[:RECORD_LIST_LENGTH]
        ],
    )


def _find_playoff_outcomes(seasons: SeasonProvider, year: int) -> dict[str, bool] | None:
    """Return whether each team made the playoffs in `year`, or None if any is undecided."""
    season = seasons.get_season(year)
    last_result_date, season_end = season.last_result_date, season.regular_season_end
    if last_result_date is None or season_end is None:
        return None
    proofs = Forecaster(season, max(last_result_date, season_end)).proofs
    statuses = {
        team_code: team_proofs.playoffs.verdict for team_code, team_proofs in proofs.items()
    }
    if ClinchStatus.OPEN in statuses.values():
        return None
    return {team_code: status is ClinchStatus.CLINCHED for team_code, status in statuses.items()}


def _list_regular_season_dates(seasons: SeasonProvider, year: int) -> list[dt.date]:
    season = seasons.get_season(year)
    return season.list_days_through((season.regular_season_end or season.preseason_date) - ONE_DAY)


def _iter_forecasters(seasons: SeasonProvider, dates: Iterable[dt.date]) -> Iterator[Forecaster]:
    """Yield a forecaster for each of the sorted `dates`, querying `seasons` once per year."""
    for year, year_dates in groupby(dates, lambda date: date.year):
        season, prior_seasons = seasons.get_season(year), seasons.get_prior_seasons(year)
        for date in year_dates:
            yield Forecaster(season, date, prior_seasons, models=seasons.models)


def _iter_candidates(
    forecaster: Forecaster, made_playoffs: dict[str, bool], model: str, simulations: int
) -> Iterator[RecordCandidate]:
    """Yield a candidate for each team, or nothing if `model` has too few games on that date."""
    if ModelWarning.TOO_FEW_GAMES in forecaster.get_estimate(model).warnings:
        return
    odds = forecaster.simulate(model, simulations).odds[Stage.PLAYOFFS]
    for team_code, probability in zip(forecaster.rules.team_indexes, odds.tolist(), strict=True):
        yield RecordCandidate(
            probability if made_playoffs[team_code] else 1 - probability,
            forecaster.snapshot.date,
            team_code,
            made_playoffs[team_code],
        )


def _select_best_per_team_season(candidates: Sequence[RecordCandidate]) -> list[RecordCandidate]:
    """Return the least probable candidate of each team and season, least probable first."""
    best_candidates: dict[tuple[int, str], RecordCandidate] = {}
    for candidate in sorted(candidates):
        best_candidates.setdefault(candidate.team_season, candidate)
    return list(best_candidates.values())


def _filter_viable_candidates(
    candidates: Sequence[RecordCandidate], simulations: int
) -> list[RecordCandidate]:
    """Return the candidates that, within sampling error, could be a team's best and be listed."""
    best_candidates = _select_best_per_team_season(candidates)
    cutoff = max(
        (candidate.outcome_probability for candidate in best_candidates[:RECORD_LIST_LENGTH]),
        default=0,
    )
    thresholds = {
        candidate.team_season: min(candidate.outcome_probability, cutoff)
        for candidate in best_candidates
    }
    tolerance = _SAMPLING_MARGIN * sqrt(2 / simulations)  # Both estimates have sampling error.
    return [
        candidate
        for candidate in candidates
        if sqrt(candidate.outcome_probability)
        <= sqrt(thresholds[candidate.team_season]) + tolerance
    ]


def _build_record_entry(seasons: SeasonProvider, candidate: RecordCandidate) -> RecordEntry:
    snapshot = seasons.get_season(candidate.date.year).build_snapshot(candidate.date)
    wins, losses = snapshot.records.get_record(candidate.team_code)
    return RecordEntry(
        season=candidate.date.year,
        team=candidate.team_code,
        name=snapshot.rules.get_team(candidate.team_code).name,
        date=candidate.date,
        odds=round(
            candidate.outcome_probability
            if candidate.made_playoffs
            else 1 - candidate.outcome_probability,
            8,
        ),
        wins=wins,
        losses=losses,
    )


def _build_skipped_seasons_note(years: Iterable[int]) -> Note:
    text = f"Who got in was not settled in {format_year_ranges(years, '–')}, which is left out."
    return Note(kind="unsettled_seasons", text=text)
