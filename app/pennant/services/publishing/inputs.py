"""The inputs of one date's publication, their digests, and the documents computed from them."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from pennant.forecasting.clinching.retractions import collect_proven_statuses
from pennant.forecasting.digest import (
    add_evidence_to_digest,
    compute_evidence_digest,
    compute_prior_digest,
    compute_proof_digest,
    compute_publication_digest,
    compute_results_digest,
    compute_schedule_digest,
)
from pennant.forecasting.notes import iter_data_quality_notes
from pennant.forecasting.postseason.format_check import check_format
from pennant.forecasting.postseason.format_notes import build_format_notes
from pennant.league.mlb import get_mlb_rules
from pennant.league.rules import Rules
from pennant.league.season import Season
from pennant.model.ratings.registry import BUILT_IN_MODELS, ModelRegistry
from pennant.reports.conditional_counts import MAX_REPLAYED_SIMULATIONS, ConditionalCounts
from pennant.reports.forecast import Forecast
from pennant.reports.history import DaySummary
from pennant.services.ingestion.fetch_policy import is_awaiting_results
from pennant.store.publications import DocumentKind, Publication, StoredDocument, WithheldContent
lazy from pennant.forecasting.conditional_odds.counting import build_forecast_with_counts
lazy from pennant.forecasting.forecaster import Forecaster
lazy from pennant.sources.rules_file.writer import format_rules_toml

# Every model has the same clinch statuses, so they are verified with the cheapest.
STATUS_MODEL = "coinflip"
_STATUS_SIMULATIONS = 256


@dataclass(frozen=True)
class PublicationInputs:
    """Everything that one date's publication is computed from.

    Attributes:
        season: The season that contains `date`.
        date: The date to publish.
        prior_seasons: The earlier seasons that the models' priors use, oldest first.
        models: The models to publish.
        default_model: The site's default model, the only one whose conditional counts are archived.
    """

    season: Season
    date: dt.date
    prior_seasons: tuple[Season, ...]
    models: ModelRegistry = BUILT_IN_MODELS
    default_model: str | None = None

    @cached_property
    def forecaster(self) -> Forecaster:
        """The forecaster for `date`."""
        return Forecaster(self.season, self.date, self.prior_seasons, models=self.models)

    @cached_property
    def digest(self) -> str:
        """A hash of all inputs."""
        format_notes = build_format_notes(self.season.rules, self.forecaster.format_check)
        note_texts = (note.text for note in (*iter_data_quality_notes(self.season), *format_notes))
        digest = compute_publication_digest(
            self.results_digest, self.forecaster.inputs_digest, note_texts
        )
        return add_evidence_to_digest(digest, self.season.list_evidence(self.date))

    @cached_property
    def evidence_digest(self) -> str:
        """A hash of the evidence dated on or before `date`. Empty if there is none."""
        return compute_evidence_digest(self.season.list_evidence(self.date))

    @cached_property
    def results_digest(self) -> str:
        """A hash of the results through `date`, the model versions, the rules and prior years."""
        return self._compute_results_digest(self.season)

    @cached_property
    def schedule_digest(self) -> str:
        """A hash of the matchups that remain after `date`."""
        return compute_schedule_digest(self.forecaster.snapshot)

    @cached_property
    def proof_digest(self) -> str:
        """A hash of the inputs that determine the clinch statuses."""
        mismatches = self.forecaster.format_check.mismatches
        return compute_proof_digest(
            self.forecaster.confirmed_snapshot, (mismatch.description for mismatch in mismatches)
        )

    @cached_property
    def is_awaiting_results(self) -> bool:
        """Whether a game that is due on `date` has no result, and has not been called off."""
        return is_awaiting_results(self.season, self.forecaster.snapshot)

    @property
    def prior_digest(self) -> str:
        """A hash of the results of `prior_seasons`."""
        return compute_prior_digest(self.prior_seasons)

    @property
    def withheld_content(self) -> WithheldContent:
        """What the publication must omit because of missing or unconfirmed games, or the format."""
        if not self.season.has_schedule:
            return WithheldContent.ODDS
        return (
            WithheldContent.SOME_CLINCH_STATUSES
            if self.season.has_unconfirmed_games or check_format(self.season, self.date).mismatches
            else WithheldContent.NOTHING
        )

    def should_replace(self, publication: Publication) -> bool:
        """Return whether `publication` has other results, matchups or evidence, or omits too much.

        While the feed has anomalies, only a change to a confirmed result counts, because a revision
        is permanent and the next response may revert any other change.
        """
        if publication.prior_digest != self.prior_digest:
            return True
        if publication.evidence_digest != self.evidence_digest:
            return True
        if self.season.data_quality.has_feed_anomalies:
            return publication.results_digest not in (
                self.results_digest,
                self._compute_results_digest(_exclude_unconfirmed_games(self.season)),
            )
        return (
            publication.results_digest != self.results_digest
            or publication.schedule_digest not in ("", self.schedule_digest)
            or self.withheld_content < publication.withheld_content
        )

    def is_verified(self, publication: Publication) -> bool:
        """Return whether `publication` is known to need no replacement, without running a proof."""
        return (
            not self.should_replace(publication)
            and publication.proof_digest == self.proof_digest
            and (
                publication.is_frozen or publication.is_awaiting_results == self.is_awaiting_results
            )
        )

    def has_same_statuses(self, summary: DaySummary | None) -> bool:
        """Return whether these inputs prove exactly the clinches and eliminations in `summary`.

        `summary` is None for a publication without odds, which has none.
        """
        current_summary = (
            self.forecaster.build_summary(STATUS_MODEL, _STATUS_SIMULATIONS)
            if self.forecaster.has_odds
            else None
        )
        return collect_proven_statuses(current_summary) == collect_proven_statuses(summary)

    def iter_documents(
        self, publication: Publication, is_demo: bool, is_latest: bool
    ) -> Iterator[StoredDocument]:
        """Yield the standings, any custom rules, and each built-in model's documents.

        Win targets are slow to compute, so they are included only if `is_latest`.
        """
        metadata = _build_metadata(publication, is_demo)
        standings = self.forecaster.build_standings(include_targets=is_latest).model_copy(
            update=metadata
        )
        yield StoredDocument.from_content(DocumentKind.STANDINGS, "", standings)
        yield from (
            StoredDocument.from_content(DocumentKind.RULES, "", text)
            for text in serialize_custom_rules(self.season.rules)
        )
        for model in self.models:
            if model in BUILT_IN_MODELS:
                yield from self.iter_model_documents(model, publication, is_demo)

    def iter_model_documents(
        self, model: str, publication: Publication, is_demo: bool
    ) -> Iterator[StoredDocument]:
        """Yield `model`'s ratings and, if the date has odds, its forecast and summary."""
        metadata = _build_metadata(publication, is_demo)
        ratings = self.forecaster.build_ratings(model).model_copy(update=metadata)
        yield StoredDocument.from_content(DocumentKind.RATINGS, model, ratings)
        if self.forecaster.has_odds:
            forecast, counts = self._simulate_model(model, publication.simulation_count)
            forecast = forecast.model_copy(update=metadata)
            if counts:
                yield StoredDocument.from_content(DocumentKind.CONDITIONAL_COUNTS, model, counts)
            yield StoredDocument.from_content(DocumentKind.FORECAST, model, forecast)
            yield StoredDocument.from_content(
                DocumentKind.SUMMARY, model, DaySummary.from_reports(forecast, ratings)
            )

    def _simulate_model(
        self, model: str, simulation_count: int
    ) -> tuple[Forecast, ConditionalCounts | None]:
        """Return `model`'s forecast, and its conditional counts if they are to be archived."""
        if model == self.default_model and simulation_count > MAX_REPLAYED_SIMULATIONS:
            return build_forecast_with_counts(self.forecaster, model, simulation_count)
        return self.forecaster.build_forecast(model, simulation_count), None

    def _compute_results_digest(self, season: Season) -> str:
        return compute_results_digest(
            season,
            self.date,
            self.prior_seasons,
            model_versions=get_model_versions(),
            rules_texts=serialize_custom_rules(season.rules),
        )


def _build_metadata(publication: Publication, is_demo: bool) -> dict[str, object]:
    """Return the fields of a `DailyReport` that describe its `publication`."""
    return {
        "computed_at": publication.computed_at,
        "revision": publication.revision,
        "recomputed": publication.is_recomputed,
        "demo": is_demo,
    }


def get_model_versions() -> dict[str, object]:
    """Return the version of each built-in model, by name."""
    return {model.name: model.version for model in BUILT_IN_MODELS.values()}


@lru_cache(1)
def _exclude_unconfirmed_games(season: Season) -> Season:
    unconfirmed_ids = set(season.data_quality.unconfirmed_game_ids)
    return Season(season.rules, (game for game in season.games if game.id not in unconfirmed_ids))


@lru_cache(2)
def serialize_custom_rules(rules: Rules) -> tuple[str, ...]:
    """Return `rules` as TOML in a one-item tuple, or an empty tuple for the built-in rules."""
    if rules == get_mlb_rules(rules.year):
        return ()
    return (format_rules_toml(rules),)
