"""A job's arguments, and what identifies it from one run to the next."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from striate.batch._journal import to_json

Job = Mapping[str, Any] | Exception
"""Keyword arguments for one call, or the reason why a row could not be made into any."""


def input_files(job: Job) -> list[Path]:
    """The arguments that are paths."""
    return [] if isinstance(job, Exception) else [v for v in job.values() if isinstance(v, Path)]


def absolute_arguments(job: Job) -> dict[str, Any]:
    """A job's arguments, made independent of a worker's current folder."""
    arguments = {} if isinstance(job, Exception) else job
    return {name: v.absolute() if isinstance(v, Path) else v for name, v in arguments.items()}


def job_key(job: Job) -> bytes:
    """Identify a job by its arguments and by the state of its files before they are read."""
    states = []
    for path in input_files(job):
        with suppress(OSError, ValueError):  # the job will say what is wrong with the file
            status = path.stat()
            # The change time also moves when a file is replaced by one of equal size and date.
            states.append((status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return hashlib.sha256(
        to_json([sorted(absolute_arguments(job).items()), states]).encode()
    ).digest()
