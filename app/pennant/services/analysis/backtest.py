"""Backtests the models on stored seasons."""

from collections.abc import Iterator, Sequence
from copy import replace
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from pennant.errors import BadInputError, NotFoundError
from pennant.evaluation.external import ExternalForecasts
from pennant.evaluation.fitting import TrainingSet
from pennant.evaluation.opening_day import apply_weaker_rosters, score_rosters
from pennant.evaluation.predictions import GamePrediction, ModelPredictions
from pennant.evaluation.roster_fitting import RosterSample
from pennant.evaluation.scoring import REFERENCE_MODEL, build_scorecard
from pennant.evaluation.walk_forward import SeasonBacktest, backtest_season
from pennant.league.season import Season
from pennant.model.ratings.calibrated.constants import TRAINING_YEARS
from pennant.model.ratings.registry import BUILT_IN_MODELS, ModelRegistry, get_prior_years
from pennant.reports.accuracy import EXTERNAL_MODEL, Event, Measure, Scorecard
from pennant.reports.base import Note
from pennant.reports.flattening import TableRow
from pennant.services.analysis.past_rosters import PastRosterLoader, iter_roster_notes
from pennant.text import format_year_ranges, pluralize

_PARTIAL_EXTERNAL_COVERAGE_NOTE = Note(
    kind="rival_rows",
    text="FiveThirtyEight's files cover only some rows. Its differences are taken on those alone.",
)


class SeasonSource(Protocol):
    """The seasons of a database or of some files, and the models that may run on them."""

    models: ModelRegistry

    def list_years(self) -> list[int]:
        """Return the years that have games, in ascending order."""

    def require_years(self, years: Sequence[int]) -> object:
        """Raise `NotFoundError` unless each of `years` has games."""

    def get_season(self, year: int) -> Season:
        """Return the season of `year`."""

    def get_prior_seasons(self, year: int) -> tuple[Season, ...]:
        """Return the seasons that the prior for `year` uses, oldest first."""


@dataclass(frozen=True)
class Backtest:
    """The results of backtesting several seasons.

    Attributes:
        season_backtests: The walk-forward result of each season.
        stored_years: The years that were in the database when the backtest ran.
        models: The models that were scored.
        prediction_notes: Notes on the coverage of the files that `with_predictions` added.
    """

    season_backtests: Sequence[SeasonBacktest]
    stored_years: Sequence[int]
    models: ModelRegistry = BUILT_IN_MODELS
    prediction_notes: Sequence[Note] = ()

    def with_predictions(self, file_predictions: Sequence[ModelPredictions]) -> Backtest:
        """Return a copy that also scores the games of each of `file_predictions`.

        A model whose name is in use gains its file's name, as in "calibrated (games.csv)".

        Raises:
            BadInputError: A row contradicts the games, or none of a model's rows matches one.
        """
        results, notes = list(self.season_backtests), list(self.prediction_notes)
        for predictions in file_predictions:
            name, unmatched_rows = predictions.model, []
            while name == EXTERNAL_MODEL or name in results[0].game_trials.forecasts:
                name += f" ({predictions.file_name})"
            for index, result in enumerate(results):
                aligned = predictions.align_with_games(result.game_trials.year, result.games)
                game_trials = result.game_trials.with_model(name, aligned.probabilities)
                results[index] = result._replace(game_trials=game_trials)
                unmatched_rows += aligned.unmatched_rows
            game_count = sum(len(result.games) for result in results)
            notes += _iter_coverage_notes(name, predictions, unmatched_rows, game_count)
        return replace(self, season_backtests=results, prediction_notes=notes)

    def build_scorecard(self) -> Scorecard:
        """Return the models' scores, with notes on their limitations."""
        trials = [
            event_trials
            for season_backtest in self.season_backtests
            for event_trials in (season_backtest.game_trials, *season_backtest.team_trials)
        ]
        roster_trials = [
            event_trials
            for result in self.season_backtests
            for event_trials in result.roster_trials
        ]
        roster_scores = score_rosters(roster_trials)
        trials = apply_weaker_rosters(trials, roster_trials, roster_scores)
        versions = {name: model.version for name, model in self.models.items()}
        card, notes = (
            build_scorecard(trials, versions),
            [*self._iter_notes(), *self.prediction_notes],
        )
        if EXTERNAL_MODEL in trials[0].forecasts and not _has_full_external_coverage(card):
            notes.append(_PARTIAL_EXTERNAL_COVERAGE_NOTE)
        notes += iter_roster_notes(self.season_backtests, roster_scores)
        return card.model_copy(update={"notes": notes, "roster_scores": roster_scores})

    def build_game_rows(self) -> list[TableRow]:
        """Return one row per game and model, for `--games-csv`."""
        return [
            {
                "date": game.date,
                "home": game.home,
                "away": game.away,
                "model": model,
                "home_win": round(float(probabilities[game_index]), 6),
                "home_won": int(game.winner == game.home),
            }
            for season_backtest in self.season_backtests
            for game_index, game in enumerate(season_backtest.games)
            for model, probabilities in season_backtest.game_trials.forecasts.items()
            if not np.isnan(probabilities[game_index])
        ]

    def _iter_notes(self) -> Iterator[Note]:
        events_by_year = {
            result.game_trials.year: {trials.event for trials in result.team_trials}
            for result in self.season_backtests
        }
        warnings = {
            "games_only": (
                "Season odds are not scored for {}: that takes games from April to late September.",
                [year for year, events in events_by_year.items() if not events],
            ),
            "no_champion": (
                "Title odds are not scored for {}: no World Series result was among the games.",
                [
                    year
                    for year, events in events_by_year.items()
                    if events and Event.CHAMPION not in events
                ],
            ),
            "flat_prior": (
                "No season before {} is stored, so calibrated began it with every team level.",
                [
                    year
                    for year in events_by_year
                    if not set(get_prior_years(year)) & set(self.stored_years)
                ],
            ),
            "fitted_seasons": (
                "The constants of calibrated were fitted on {}, so those seasons flatter it.",
                [year for year in events_by_year if year in TRAINING_YEARS],
            ),
        }
        for kind, (template, years) in warnings.items():
            if years:
                yield Note(kind=kind, text=template.format(format_year_ranges(years)))


def iter_played_seasons(seasons: SeasonSource, years: Sequence[int]) -> Iterator[Season]:
    """Return an iterator that loads the seasons of `years` one at a time.

    They have no evidence, because a host may have dated it with hindsight.

    Raises:
        NotFoundError: Immediately, if a year is not stored; during iteration, if a season has no
            regular-season result.
    """
    seasons.require_years(years)
    return (_require_results(seasons.get_season(year).with_evidence(())) for year in years)


def iter_season_backtests(
    seasons: SeasonSource,
    years: Sequence[int],
    simulations: int,
    external: ExternalForecasts | None = None,
    roster_loader: PastRosterLoader | None = None,
) -> Iterator[SeasonBacktest]:
    """Return an iterator that backtests each season of `years`.

    Args:
        seasons: The stored seasons.
        years: The seasons to backtest.
        simulations: The number of simulated seasons per forecast.
        external: Third-party forecasts to score alongside the models, if any.
        roster_loader: Supplies each season's reconstructed rosters, if any.
    """

    def run_backtest(season: Season) -> SeasonBacktest:
        prior_seasons = seasons.get_prior_seasons(season.year)
        rosters = roster_loader.load_rosters(season, prior_seasons) if roster_loader else None
        return backtest_season(
            season, prior_seasons, simulations, external, seasons.models, rosters
        )

    return map(run_backtest, iter_played_seasons(seasons, years))


def load_fitting_sample(seasons: SeasonSource, years: Sequence[int]) -> TrainingSet:
    """Load the seasons of `years` for fitting, with the stored seasons that their priors use."""
    stored_prior_years = {
        prior_year for year in years for prior_year in get_prior_years(year)
    } & set(seasons.list_years())
    scored_seasons = list(iter_played_seasons(seasons, years))
    return TrainingSet.from_seasons(
        years, [*scored_seasons, *map(seasons.get_season, stored_prior_years - set(years))]
    )


def _iter_coverage_notes(
    name: str, predictions: ModelPredictions, unmatched_rows: list[GamePrediction], game_count: int
) -> Iterator[Note]:
    """Yield notes on the rows and the games, of `game_count`, that the model `name` leaves out."""
    matched_count = len(predictions.rows) - len(unmatched_rows)
    if unmatched_rows:
        row = unmatched_rows[0]
        text = (
            f"{predictions.file_name}: no regular-season result matches "
            f"{pluralize(len(unmatched_rows), 'row')} of {predictions.model}. The first is line "
            f"{row.line_number}, {row.away} at {row.home} on {row.date}."
        )
        if not matched_count:
            raise BadInputError(text)
        yield Note(kind="unmatched_predictions", text=text)
    if matched_count < game_count:
        yield Note(
            kind="partial_predictions",
            text=f"{name} covers {matched_count:,} of {game_count:,} games. Its differences are "
            "taken on those alone, so compare them and not its overall scores.",
        )


def iter_roster_samples(
    seasons: SeasonSource, years: Sequence[int], roster_loader: PastRosterLoader
) -> Iterator[RosterSample]:
    """Yield the sample of each season of `years` that `roster_loader` covers, for fitting."""
    for season in iter_played_seasons(seasons, years):
        prior_seasons = seasons.get_prior_seasons(season.year)
        if past_rosters := roster_loader.load_rosters(season, prior_seasons):
            yield RosterSample.from_season(past_rosters, season, prior_seasons)


def _require_results(season: Season) -> Season:
    if not any(game.winner and season.rules.is_on_schedule(game) for game in season.games):
        raise NotFoundError(f"No regular-season result of {season.year} is stored.")
    return season


def _has_full_external_coverage(card: Scorecard) -> bool:
    def count_forecasts(model: str, event: Event) -> int:
        score = card.get_score(model, event, Measure.BRIER)
        return score.forecasts if score else 0

    return all(
        count_forecasts(EXTERNAL_MODEL, event) == count_forecasts(REFERENCE_MODEL, event)
        for event in Event
    )
