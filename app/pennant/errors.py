"""Errors that a user can act on. Their messages are displayed verbatim, without a traceback."""

import datetime as dt
from typing import Self
lazy from pathlib import Path
lazy from traceback import extract_tb


class PennantError(Exception):
    """The base class of user-facing errors. The message explains the cause."""


class BadInputError(PennantError):
    """A file, response or argument is invalid."""


class UnknownTeamError(BadInputError):
    """A name matches no team of the season, or more than one."""


class InvalidRatingsError(BadInputError):
    """A custom model's ratings are incomplete, or in the wrong unit."""


class ModelError(PennantError):
    """A custom model failed.

    Attributes:
        public_message: The message without any text from the model's exception, which may contain
            secrets.
    """

    def __init__(self, message: str, public_message: str | None = None) -> None:
        super().__init__(message)
        self.public_message = public_message or message

    @classmethod
    def from_exception(cls, summary: str, error: BaseException) -> Self:
        """Describe the model's exception `error`, after the clause `summary`."""
        if isinstance(error, InvalidRatingsError):
            return cls(f"{summary}. {error}")
        description = f"{summary}. It raised {type(error).__name__}"
        location = "".join(
            f" ({Path(frame.filename).name}, line {frame.lineno})"
            for frame in extract_tb(error.__traceback__)[1:][-1:]
            if not frame.filename.startswith("<frozen")
        )
        return cls(f"{description}: {error}{location}.", f"{description}.")


class NotFoundError(PennantError):
    """The requested season, date or game does not exist."""


class BusyError(PennantError):
    """The server has reached its limit of slow requests. The request can be retried shortly."""

    def __init__(self) -> None:
        super().__init__("The site is busy with other requests. Try again in a second.")


class NoOddsError(NotFoundError):
    """`date` has standings and ratings, but its schedule is too incomplete to compute odds.

    `revision` is the revision of `date` that was requested, if any.
    """

    def __init__(self, reason: str, date: dt.date, revision: int | None = None) -> None:
        super().__init__(reason)
        self.date, self.revision = date, revision
