"""The one rule for a job's outputs: without `overwrite`, a job replaces only what it wrote itself.

A hidden record, ``.NAME.striate``, names the job and holds a digest of each file that it wrote. So
a file that the user has edited since no longer counts as the job's.
"""

from __future__ import annotations

import errno
import hashlib
import json
import math
import os
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from striate._arguments import checked
from striate.io._saving import PathLike, atomic, check_outputs

_FORMAT_VERSION = 1
_UNFINISHED = "unfinished"  # stands for the digest of a file that a running job has yet to write
_SUMMARY_SECONDS = 300  # the summaries of a table are written within this time of it


@checked
class Outputs:
    """The files that a job will write. Making one checks them; write them in its ``with`` block.

    A file that is an input, or not the job's to replace, raises `ValueError`. One that could not be
    written raises `OSError`.

    Parameters
    ----------
    files : iterable of path
        All that the job may write. The record is kept beside the first.
    inputs : iterable of path or None
        What the job reads. These are never replaced.
    job : object
        What tells this job from others: anything that JSON can hold, and paths. A run is the same
        job as an earlier one if `job` is equal and they share an input.
    overwrite : bool
        Replace other files too.
    restart : bool
        Replace what another job wrote, unless it has been edited since.
    stale : iterable of path
        Side files that must not outlive the run that wrote them. When the block succeeds, those
        that it did not write are deleted, if the job could have replaced them.
    gradual : bool
        For files that appear one by one during a long job: if the job is killed, the next run
        takes those that have appeared to be its own.
    table : path, optional
        The table from `striate.batch.run` that these files go with. If it has no record, as
        after Striate 0.1.0, the dates of its journal and settings tell which files are the job's.
    record : path, optional
        The file or folder to keep the record beside, in place of the first file.
    """

    def __init__(
        self,
        files: Iterable[PathLike],
        inputs: Iterable[PathLike | None] = (),
        *,
        job: object,
        overwrite: bool = False,
        restart: bool = False,
        stale: Iterable[PathLike] = (),
        gradual: bool = False,
        table: PathLike | None = None,
        record: PathLike | None = None,
    ) -> None:
        self._files, self._stale = [*map(Path, files)], [*map(Path, stale)]
        self._inputs = [Path(source) for source in inputs if source is not None]
        self._overwrite, self._gradual = overwrite, gradual
        self._record = _record_of(Path(record or self._files[0]))
        self._folder = self._record.parent.resolve()
        self._job = json.dumps(job, sort_keys=True, default=self._plain)
        check_outputs(self._files, self._inputs)
        _require_writable([*self._files, self._record])

        # Both spellings of an input are kept, so that a job survives a move of either folder.
        self._sources = {name for p in self._inputs for name in (self._name(p), str(p.resolve()))}
        earlier = _read_record(self._record)
        self._digests: dict[str, str] = earlier.get("files", {})
        shares_input = not earlier.get("inputs") or not self._sources.isdisjoint(earlier["inputs"])
        self._same_job = restart or not earlier or (earlier["job"] == self._job and shares_input)
        if table is not None and not earlier and not _record_of(Path(table)).exists():
            known = _written_with(Path(table), [*self._files, *self._stale])
            self._digests = {self._name(path): _digest(path) for path in known}
        self._refuse_others_files()

    def add(self, files: Iterable[PathLike]) -> None:
        """Check and include files whose names are known only after the work."""
        added = [*map(Path, files)]
        check_outputs(added, self._inputs)
        self._refuse_others_files(added)
        self._files += added
        self._states |= {path: _state(path) for path in added}

    def __enter__(self) -> Self:
        self._refuse_others_files()  # again, since hours may have passed
        self._states = {path: _state(path) for path in (*self._files, *self._stale)}
        if self._gradual:
            awaited = {self._name(path): _UNFINISHED for path in self._files if not path.exists()}
            self._save(self._own_digests() | awaited)
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        written = {path for path in self._files if _state(path) not in (None, self._states[path])}
        if failure is None:
            for path in set(self._stale) - written:
                if self._may_delete(path):
                    path.unlink()
        elif not written and not self._gradual:
            return  # the earlier record still holds
        digests = self._own_digests() | {self._name(path): _digest(path) for path in written}
        try:
            self._save(digests)
        except OSError:
            if failure is None:  # else the first error, such as a full disk, is the one to report
                raise

    def _refuse_others_files(self, files: Iterable[Path] | None = None) -> None:
        for path in () if self._overwrite else files or self._files:
            if not path.exists() or path.stat().st_size == 0:  # an empty file has nothing to lose
                continue
            if self._name(path) not in self._digests:
                cause = "exists, and is not on record as this job's"
            elif not self._unedited(path):
                cause = "has changed since Striate wrote it"
            elif not self._same_job:
                cause = "is the result of another job"
            else:
                continue
            raise ValueError(
                f"{path} {cause}; choose another output, or replace it with --overwrite "
                "(overwrite=True)"
            )

    def _unedited(self, path: Path) -> bool:
        recorded = self._digests.get(self._name(path))
        return recorded is not None and recorded in (_UNFINISHED, _digest(path))

    def _may_delete(self, path: Path) -> bool:
        if not path.is_file() or any(p.exists() and path.samefile(p) for p in self._inputs):
            return False
        if self._overwrite and path in self._files:
            return True
        return (self._same_job or self._overwrite) and self._unedited(path)

    def _own_digests(self) -> dict[str, str]:
        """Return the earlier record's entries that this job inherits."""
        inherited = self._digests if self._same_job or self._overwrite else {}
        return {
            name: _digest(self._folder / name) if digest == _UNFINISHED else digest
            for name, digest in inherited.items()
            if (self._folder / name).is_file()
        }

    def _save(self, digests: dict[str, str]) -> None:
        if not digests:
            self._record.unlink(missing_ok=True)
            return
        record = {"job": self._job, "inputs": sorted(self._sources), "files": digests}
        with atomic(self._record) as temporary:
            temporary.write_text(json.dumps({"format_version": _FORMAT_VERSION, **record}))

    def _name(self, path: Path) -> str:
        """Name a file as the record does: from the record's folder."""
        located = path.parent.resolve() / path.name
        with suppress(ValueError):  # on Windows, no relative path leads to another drive
            located = Path(os.path.relpath(located, self._folder))
        return located.as_posix()

    def _plain(self, value: Any) -> object:
        return self._name(value) if isinstance(value, Path) else value.tolist()


def _record_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.striate")


def _read_record(path: Path) -> dict[str, Any]:
    """Return a record, or nothing if it is absent, damaged or of another version."""
    with suppress(OSError, ValueError):
        record = json.loads(path.read_bytes())
        if isinstance(record, dict) and record.get("format_version") == _FORMAT_VERSION:
            return record
    return {}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _state(path: Path) -> tuple[int, int, int] | None:
    """Return what changes when a file is written, or None if there is no file."""
    if not path.is_file():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _require_writable(files: list[Path]) -> None:
    """Try each folder with a temporary file, and leave nothing behind."""
    for path in files:
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, "the file is read-only", str(path))
    for folder in {path.resolve().parent for path in files}:
        nearest = next((one for one in (folder, *folder.parents) if one.exists()), folder)
        if nearest.is_file():
            raise ValueError(f"{nearest} is a file, where the output needs a folder")
        try:
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError as error:
            reason = f"cannot write in this folder ({error.strerror})"
            raise OSError(error.errno, reason, str(nearest)) from error


def _written_with(table: Path, files: list[Path]) -> list[Path]:
    """Return the files that a batch wrote with a table that has no record, judged by their dates.

    A batch writes any pictures, in a folder of their own, while it fills its journal. Then come
    the table, its settings, and at once any summaries beside them.
    """
    settings = Path(f"{table}.json")
    is_ours = "striate_version" in _read_record(settings)
    finished = settings.stat().st_mtime if is_ours else -math.inf
    journals = filter(Path.exists, (Path(f"{table}.journal"), Path(f"{table}.journal-wal")))
    last_active = max([finished, *(journal.stat().st_mtime for journal in journals)])

    def in_time(path: Path) -> bool:
        modified = path.stat().st_mtime
        if path == table:
            return modified <= finished
        if path.parent == table.parent:
            return finished <= modified <= finished + _SUMMARY_SECONDS
        return modified <= last_active

    return [path for path in files if path.is_file() and in_time(path)]
