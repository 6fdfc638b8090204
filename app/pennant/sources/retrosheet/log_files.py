"""Opens a saved Retrosheet game log, for the fields that are not stored in the database."""

import csv
import zipfile
from collections.abc import Callable, Iterable, Sized
from pathlib import Path

from pennant.errors import BadInputError


def read_game_log[T: Sized](
    directory: Path, year: int, parse_rows: Callable[[Iterable[list[str]]], T], content_name: str
) -> T:
    """Return the result of `parse_rows` for the rows of `glYYYY.zip` of `year` in `directory`.

    Raises:
        BadInputError: The file is unreadable, or the result is empty. `content_name` names what
            the log should have had.
    """
    path = directory / f"gl{year}.zip"
    try:
        with zipfile.ZipFile(path) as archive:
            lines = archive.read(archive.namelist()[0]).decode(errors="replace").splitlines()
        if result := parse_rows(csv.reader(lines)):
            return result
    except OSError as error:
        raise BadInputError(f"{path}: {error.strerror}") from None
    except zipfile.BadZipFile, csv.Error, IndexError, ValueError:
        pass
    raise BadInputError(f"{path}: not a game log with {content_name}")
