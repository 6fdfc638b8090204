"""Publishes the custom models of one date, so that none can affect the built-in models.

Custom models are in no digest, so adding, removing or editing one revises nothing. A model's
documents are added to the date's newest revision, and are immutable once that is frozen. Only a
change of the model's `version` adds a revision.
"""

import datetime as dt
import logging
from collections.abc import Sequence
from copy import replace
from functools import cached_property

from pennant.errors import ModelError
from pennant.model.ratings.registry import list_custom_models
from pennant.reports.forecast import Forecast
from pennant.reports.history import DaySummary
from pennant.reports.ratings import Ratings
from pennant.services.publishing.inputs import STATUS_MODEL, PublicationInputs
from pennant.services.run_status import format_public_error
from pennant.store.database import Database
from pennant.store.model_runs import ModelRun, load_model_runs, save_model_runs
from pennant.store.publications import (
    DocumentKind,
    Publication,
    StoredDocument,
    load_document,
    load_latest_publication,
    save_documents,
)
from pennant.store.serialization import decompress

log = logging.getLogger(__name__)


class CustomModelPublisher:
    """Runs each custom model of `inputs` at most once, and records its documents or its failure.

    Args:
        database: The database that has the archive.
        inputs: The date to publish, its games and the models.
        now: The time of publication.
        is_latest: Whether this is the latest date, on which every model is run again.
    """

    def __init__(
        self, database: Database, inputs: PublicationInputs, now: dt.datetime, is_latest: bool
    ) -> None:
        self._database, self._inputs, self._is_latest = database, inputs, is_latest
        self._now = now.replace(microsecond=0)
        self._model_names = list_custom_models(inputs.models)
        self._new_runs: dict[str, ModelRun] = {}

    def has_new_version(self) -> bool:
        """Return whether a working model's version differs from that of its archived documents."""
        return not self._inputs.season.data_quality.has_feed_anomalies and any(
            self._is_version_changed(model) and not self._run_model(model).failure
            for model in self._model_names
        )

    def build_documents(
        self,
        publication: Publication,
        previous: Publication | None,
        built_in_documents: Sequence[StoredDocument],
    ) -> tuple[list[StoredDocument], list[ModelRun]]:
        """Return the custom models' documents and runs for `publication`, which follows `previous`.

        A model that failed or was removed keeps its documents of `previous`, if they agree with
        `built_in_documents`.
        """
        documents: list[StoredDocument] = []
        runs = {model: self._run_model(model) for model in self._model_names}
        for model, run in runs.items():
            if not run.failure:
                documents += self._compute_documents(model, publication)
        for model, stored_run in self._stored_runs.items():
            run = runs.get(model, replace(stored_run, version=None, failure=None))
            if previous and stored_run.version and not run.version:
                kept_documents = self._copy_documents(
                    model, previous, publication.revision, built_in_documents
                )
                if kept_documents:
                    documents += kept_documents
                    runs[model] = replace(run, version=stored_run.version)
        return documents, list(runs.values())

    def update_publication(self, is_late: bool) -> Publication | None:
        """Add the missing models to the newest revision, which is otherwise up to date.

        Args:
            is_late: Whether the date has ended, which makes new documents count as recomputed.

        Returns:
            That revision, or None if it gained no document.
        """
        models = [model for model in self._model_names if self._should_run(model)]
        if not models:
            return None
        with self._database.read() as connection:
            publication = load_latest_publication(connection, self._inputs.date)
        if publication is None:
            return None
        is_mutable = not (publication.is_frozen or is_late)
        metadata = replace(
            publication,
            computed_at=self._now,
            is_recomputed=publication.is_recomputed or not is_mutable,
        )
        documents: list[StoredDocument] = []
        runs = dict(self._stored_runs)
        for model in models:
            run = self._run_model(model)
            if not run.failure and self._should_write(model, publication, is_mutable):
                documents += self._compute_documents(model, metadata)
                runs[model] = run
            else:
                runs[model] = replace(run, version=self._get_archived_version(model))
        is_changed = bool(documents) or _get_failures(runs) != _get_failures(self._stored_runs)
        with self._database.write(invalidate_caches=is_changed) as connection:
            if (
                load_latest_publication(connection, publication.date) != publication
                or load_model_runs(connection, publication.date) != self._stored_runs
            ):
                return None  # Another process published first.
            save_documents(connection, publication, documents)
            save_model_runs(connection, publication.date, runs.values())
        return publication if documents else None

    @cached_property
    def _stored_runs(self) -> dict[str, ModelRun]:
        with self._database.read() as connection:
            return load_model_runs(connection, self._inputs.date)

    def _get_archived_version(self, model: str) -> int | None:
        return run.version if (run := self._stored_runs.get(model)) else None

    def _is_version_changed(self, model: str) -> bool:
        try:
            return self._get_archived_version(model) not in (
                None,
                self._inputs.models[model].version,
            )
        except ModelError:
            return False

    def _should_run(self, model: str) -> bool:
        run = self._stored_runs.get(model)
        is_archived = run is not None and run.version is not None and not run.failure
        return self._is_latest or not is_archived or self._is_version_changed(model)

    def _should_write(self, model: str, publication: Publication, is_mutable: bool) -> bool:
        """Return whether `publication` should get new documents of `model`, which works."""
        inputs = self._inputs
        if (publication.results_digest, publication.proof_digest, publication.withheld_content) != (
            inputs.results_digest,
            inputs.proof_digest,
            inputs.withheld_content,
        ):
            return False  # They could contradict the other documents.
        body = self._load_document(DocumentKind.RATINGS, model, publication)
        if body is None:
            return True
        if inputs.forecaster.has_same_ratings(Ratings.model_validate_json(body)):
            return False
        if not is_mutable:
            log.warning(
                "The %s model no longer gives its archived ratings of %s, which is frozen. "
                "To revise the archive, increment the function's `version` attribute.",
                model,
                inputs.date,
            )
        return is_mutable

    def _run_model(self, model: str) -> ModelRun:
        """Return the run of `model`. If it succeeded, the forecaster has cached its estimate."""
        if model not in self._new_runs:
            date = self._inputs.date
            try:
                self._inputs.forecaster.get_estimate(model)
                run = ModelRun(date, model, self._inputs.models[model].version, None, self._now)
            except ModelError as error:
                # A backfill could otherwise log the same traceback for every date.
                level = logging.ERROR if self._is_latest else logging.INFO
                log.log(level, "%s", error, exc_info=error.__cause__ if self._is_latest else None)
                run = ModelRun(date, model, None, format_public_error(error), self._now)
            self._new_runs[model] = run
        return self._new_runs[model]

    def _compute_documents(self, model: str, publication: Publication) -> list[StoredDocument]:
        return list(self._inputs.iter_model_documents(model, publication, self._database.is_demo))

    def _copy_documents(
        self,
        model: str,
        previous: Publication,
        revision: int,
        built_in_documents: Sequence[StoredDocument],
    ) -> list[StoredDocument]:
        """Return `model`'s documents of `previous` as those of `revision`.

        The list is empty if `built_in_documents` have other rules, records or clinch statuses.
        """
        new_bodies = {
            document.kind: decompress(document.body)
            for document in built_in_documents
            if document.model in ("", STATUS_MODEL)
        }
        ratings, forecast, summary = (
            self._load_document(kind, model, previous)
            for kind in (DocumentKind.RATINGS, DocumentKind.FORECAST, DocumentKind.SUMMARY)
        )
        new_summary = new_bodies.get(DocumentKind.SUMMARY)
        if not (
            ratings
            and forecast
            and summary
            and new_summary
            and _parse_shared_values(summary) == _parse_shared_values(new_summary)
            and self._load_document(DocumentKind.RULES, "", previous)
            == new_bodies.get(DocumentKind.RULES)
        ):
            return []
        update = {"revision": revision}
        contents = {
            DocumentKind.RATINGS: Ratings.model_validate_json(ratings).model_copy(update=update),
            DocumentKind.FORECAST: Forecast.model_validate_json(forecast).model_copy(update=update),
            DocumentKind.SUMMARY: DaySummary.model_validate_json(summary),
        }
        return [
            StoredDocument.from_content(kind, model, report) for kind, report in contents.items()
        ]

    def _load_document(
        self, kind: DocumentKind, model: str, publication: Publication
    ) -> bytes | None:
        with self._database.read() as connection:
            return load_document(connection, kind, model, publication.date, publication.revision)


def _parse_shared_values(summary_json: bytes) -> tuple[object, ...]:
    """Return the values of a `DaySummary` that are the same under every model."""
    summary = DaySummary.model_validate_json(summary_json)
    withheld_stages = [stage for stage in summary.odds if summary.is_withheld(stage)]
    records = summary.teams, summary.wins, summary.losses
    return summary.games_played, records, summary.status, withheld_stages


def _get_failures(runs: dict[str, ModelRun]) -> dict[str, str]:
    return {model: run.failure for model, run in runs.items() if run.failure}
