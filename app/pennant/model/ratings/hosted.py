"""Runs a model that the host's settings name, isolating the process from its failures."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pkgutil import resolve_name
from threading import Lock, Thread

from pennant.errors import ModelError
from pennant.model.ratings.registry import RatingEstimate
lazy from pennant.league.season import Season
lazy from pennant.league.snapshot import Snapshot
lazy from pennant.model.ratings.custom import FunctionModel


class HostedModel:
    """A `RatingModel` whose function is imported on first use, and called by one thread at a time.

    Any failure, including one to import or to return in time, raises `ModelError`.

    Args:
        name: The model's public name.
        import_path: The function, as `package.module:function`.
        timeout_seconds: How long to wait for the import, or for one call.
    """

    def __init__(self, name: str, import_path: str, timeout_seconds: float) -> None:
        self.name, self._import_path, self._timeout_seconds = name, import_path, timeout_seconds
        self._model: FunctionModel | None = None
        self._lock = Lock()
        self._timed_out_thread: Thread | None = None

    @property
    def version(self) -> int:
        """The function's `version` attribute, or 1."""
        return (self._model or self._call_with_timeout(self._load_model)).version

    def estimate_ratings(
        self, snapshot: Snapshot, prior_seasons: Sequence[Season]
    ) -> RatingEstimate:
        """Rate the teams from `snapshot` and `prior_seasons`, which may be empty."""
        return self._call_with_timeout(
            lambda: self._load_model().estimate_ratings(snapshot, prior_seasons)
        )

    def _load_model(self) -> FunctionModel:
        if self._model is None:
            try:
                self._model = FunctionModel(self.name, resolve_name(self._import_path))
            except Exception as error:
                summary = (
                    f"The {self.name} model could not be imported; check PENNANT_MODELS and "
                    "PYTHONPATH"
                )
                raise ModelError.from_exception(summary, error) from error
        return self._model

    def _call_with_timeout[Result](self, function: Callable[[], Result]) -> Result:
        """Return `function()`, called in a daemon thread so that a hang cannot block shutdown.

        A thread cannot be killed, so calls fail immediately until one that timed out has returned.
        """
        future = Future[Result]()

        def run_function() -> None:
            try:
                future.set_result(function())
            except ModelError as error:
                future.set_exception(error)
            except BaseException as error:  # such as `SystemExit`
                summary = f"The {self.name} model failed"
                future.set_exception(ModelError.from_exception(summary, error))

        with self._lock:
            if not (self._timed_out_thread and self._timed_out_thread.is_alive()):
                thread = Thread(target=run_function, name=f"model-{self.name}", daemon=True)
                thread.start()
                thread.join(self._timeout_seconds)
                if future.done():
                    return future.result()
                self._timed_out_thread = thread
        raise ModelError(
            f"The {self.name} model did not return within {self._timeout_seconds:g} seconds "
            "(PENNANT_MODEL_TIMEOUT_SECONDS)."
        )
