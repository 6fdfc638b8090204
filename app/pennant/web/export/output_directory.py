"""Updates a directory of static files, and never changes a file that it did not write.

A manifest in the directory has the hash of each file that an export wrote. New content is staged
first, and then renamed into the site in an order that leaves no link without its target.
"""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from pennant.errors import BadInputError, PennantError
from pennant.web.path_form import INDEX_FILE_NAME

STATE_DIRECTORY_NAME = ".pennant-export"


class FileRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """The manifest's entry for one file.

    Attributes:
        digests: The hash of the content that was written. During an update, that of the content
            that it replaces is listed too.
        fingerprint: The hash of its inputs, or "" if it must be rendered again.
        links: The URLs of the resources that it links to.
    """

    digests: tuple[str, ...]
    fingerprint: str = ""
    links: tuple[str, ...] = ()


@dataclass
class ExportSummary:
    """What an export did. `kept_names` are the files that it would otherwise have overwritten."""

    written_count: int = 0
    unchanged_count: int = 0
    deleted_count: int = 0
    kept_names: list[str] = field(default_factory=list)


@contextmanager
def open_output_directory(path: Path) -> Iterator[OutputDirectory]:
    """Create the directory `path` if it is missing, and yield it once no other export is using it.

    Raises:
        PennantError: A file cannot be read or written.
    """
    try:
        path.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(path, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            directory = OutputDirectory(path)
            try:
                yield directory
            finally:
                directory.clear_staging()
        finally:
            os.close(descriptor)
    except OSError as error:
        cause = "Not a directory" if isinstance(error, FileExistsError) else error.strerror
        raise PennantError(f"Cannot export to {error.filename or path}: {cause}.") from None


class OutputDirectory:
    """The directory `root`, which the caller has locked. Names are relative paths within it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._checked_directories = {root}
        self._manifest_path = self._resolve_name(f"{STATE_DIRECTORY_NAME}/manifest.json")
        self._staging_path = self._resolve_name(f"{STATE_DIRECTORY_NAME}/staging/file").parent
        self._records = self._read_manifest()
        self.clear_staging()
        self._staging_path.mkdir(parents=True)

    def find_record(self, name: str) -> FileRecord | None:
        """Return the record of the file `name`, or None unless the file is as it was written."""
        record = self._records.get(name)
        return record if record and self._read_digest(name) in record.digests else None

    def stage_file(self, name: str, content: bytes) -> str:
        """Keep `content` for `commit` to write to the file `name`, and return its hash."""
        digest = hashlib.sha256(content).hexdigest()
        if digest != self._read_digest(name):
            self._write_staged_file(name, content)
        return digest

    def commit(self, records: Mapping[str, FileRecord]) -> ExportSummary:
        """Make the site consist of `records`, each of which is staged or already in the site."""
        summary, final_records, old_digests = ExportSummary(), {}, {}
        for name, record in records.items():
            digest = self._read_digest(name)
            is_owned = name in self._records and digest in self._records[name].digests
            if digest in record.digests:
                summary.unchanged_count += 1
            elif digest is None or is_owned:
                old_digests[name] = digest
            else:
                summary.kept_names.append(name)
            if digest is None or is_owned:
                final_records[name] = record
            elif name in self._records:  # The user may yet revert the edit.
                final_records[name] = self._records[name]
        pending_records = {
            name: FileRecord((*records[name].digests, *filter(None, [digest])))
            for name, digest in old_digests.items()
        }
        if pending_records:
            self._write_manifest(self._records | pending_records)
        # New files come first: no existing page links to them, and a changed page may.
        for name in sorted(old_digests, key=lambda name: (bool(old_digests[name]), _rank(name))):
            self._move_into_site(name)
        for name in sorted(self._records.keys() - records.keys(), key=_rank, reverse=True):
            summary.deleted_count += self._delete_file(name)
        if pending_records or final_records != self._records:
            self._write_manifest(final_records)
        summary.written_count = len(old_digests)
        return summary

    def clear_staging(self) -> None:
        """Delete the staged files, including those of an export that was killed."""
        with suppress(FileNotFoundError):
            shutil.rmtree(self._staging_path)

    def _resolve_name(self, name: str) -> Path:
        """Return the path of the file `name`.

        Raises:
            BadInputError: The path leaves the directory, or passes through a symbolic link or file.
        """
        if {"", ".", ".."} & {*name.split("/")}:
            raise BadInputError(f"The file name {name!r} is not a path within {self._root}.")
        path = self._root / name
        directory = path.parent
        while directory not in self._checked_directories:
            if directory.is_symlink() or (directory.exists() and not directory.is_dir()):
                raise BadInputError(
                    f"{directory} is a symbolic link or a file, and the export needs a directory "
                    "there. Move it, or choose another DIRECTORY."
                )
            self._checked_directories.add(directory)
            directory = directory.parent
        return path

    def _read_digest(self, name: str) -> str | None:
        """Return the hash of the file `name`: None if it is missing, "" if it is not regular."""
        path = self._resolve_name(name)
        if not path.exists(follow_symlinks=False):
            return None
        is_regular = path.is_file(follow_symlinks=False)
        return hashlib.sha256(path.read_bytes()).hexdigest() if is_regular else ""

    def _get_staged_path(self, name: str) -> Path:
        return self._staging_path / hashlib.sha256(name.encode()).hexdigest()

    def _write_staged_file(self, name: str, content: bytes) -> None:
        with self._get_staged_path(name).open("wb") as file:
            file.write(content)
            file.flush()
            # After a power failure, a renamed file could otherwise be empty, and look edited.
            os.fsync(file.fileno())

    def _move_into_site(self, name: str) -> None:
        path = self._resolve_name(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        self._get_staged_path(name).replace(path)

    def _delete_file(self, name: str) -> bool:
        """Delete the file `name` unless it was edited, and any directories that this empties."""
        with suppress(BadInputError):
            if self.find_record(name):
                (self._root / name).unlink()
                with suppress(OSError):
                    for directory in Path(name).parents[:-1]:
                        (self._root / directory).rmdir()
                return True
        return False

    def _read_manifest(self) -> dict[str, FileRecord]:
        try:
            return msgspec.json.decode(self._manifest_path.read_bytes(), type=dict[str, FileRecord])
        except FileNotFoundError:
            return {}
        except msgspec.DecodeError:
            raise BadInputError(
                f"{self._manifest_path} is not a manifest that `pennant export` wrote. Restore it, "
                "or export to an empty DIRECTORY."
            ) from None

    def _write_manifest(self, records: Mapping[str, FileRecord]) -> None:
        name = self._manifest_path.relative_to(self._root).as_posix()
        self._write_staged_file(name, msgspec.json.encode(records, order="sorted"))
        self._move_into_site(name)


def _rank(name: str) -> tuple[bool, bool, str]:
    """Return a sort key that puts pages and feeds after other files, and the front page last."""
    return name.endswith((INDEX_FILE_NAME, ".atom")), name == INDEX_FILE_NAME, name
