"""The resumable runner behind every batch command."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import striate
from striate._arguments import checked
from striate.batch._executors import imap, worker_count
from striate.batch._jobs import Job, absolute_arguments, input_files, job_key
from striate.batch._journal import Journal, open_journal, to_json
from striate.batch._settings import differences, read_settings, write_settings
from striate.io import Outputs, PathLike, check_outputs


@dataclass(frozen=True)
class Results:
    """What `run` yields: an iterable of each job's ``(value, error)``, in order.

    Attributes
    ----------
    failures : dict
        The reason for each job that failed, by its index. Such a job's value is None.
    resumed : int
        How many values an earlier run had computed.
    """

    failures: dict[int, str]
    resumed: int
    _keys: list[bytes] = field(repr=False)
    _journal: Journal = field(repr=False)

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[tuple[Any, str | None]]:
        for index, key in enumerate(self._keys):
            error = self.failures.get(index)
            yield (json.loads(self._journal[key]) if error is None else None), error


@checked
@contextmanager
def run(
    function: Callable[..., Any],
    jobs: Sequence[Job],
    *,
    out: PathLike | None = None,
    sources: Iterable[PathLike] = (),
    settings: Mapping[str, Any] | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
    restart: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> Iterator[Results]:
    """Call ``function(**job, threads=n)`` for every job, then yield the `Results`.

    A job that raises is recorded as failed, and the rest go on. Values are kept on disk, not in
    memory, and can be read until the block ends.

    Parameters
    ----------
    function : callable
        Returns anything that JSON can hold, or NumPy's forms of it. It may use ``n`` threads.
    jobs : sequence of mapping or Exception
        Keyword arguments that JSON can hold. Those of type `Path` are the input files.
    out : path, optional
        The table that the caller writes inside the block. Values are kept in ``OUT.journal``, and
        a later run computes only the jobs that are new, that failed, or whose files have changed.
        When the block succeeds, ``OUT.json`` gets the version and `settings`.
    sources : iterable of path
        The manifests, folders and files that the jobs come from. A table that was made from
        quite other sources is another job's.
    settings : mapping, optional
        All else that the values depend on. Results made with other settings are refused. Include
        ``striate.__version__`` if values from two versions of Striate must not be mixed.
    executor : concurrent.futures.Executor, optional
        Where to run; each call then gets one thread. By default, threads of this process.
    threads : int, optional
        The number of those threads.
    restart : bool
        Discard an earlier run's values, and replace its table even if it was another job's.
    overwrite : bool
        Replace `out` and its side files whoever wrote them; see `striate.io.Outputs`.
    progress : bool
        Show a progress bar on standard error.

    Examples
    --------
    >>> def root(x, threads):
    ...     if x < 0:
    ...         raise ValueError("negative")
    ...     return x**0.5
    >>> with run(root, [{"x": 4}, {"x": -1}]) as results:
    ...     list(results)
    [(2.0, None), (None, 'negative')]
    """
    cores = worker_count(threads)
    settings = {"striate_version": striate.__version__, **(settings or {})}
    outputs: AbstractContextManager[object] = nullcontext()
    journal_path = None
    if out is not None:
        journal_path, files = Path(f"{out}.journal"), [out, f"{out}.json"]
        check_outputs([*files, journal_path], (path for job in jobs for path in input_files(job)))
        outputs = Outputs(
            files, sources, job="table", table=out, overwrite=overwrite, restart=restart
        )
        journal_path.parent.mkdir(parents=True, exist_ok=True)

    with open_journal(journal_path, overwrite) as journal:
        earlier = journal.settings() or read_settings(out)
        changes = differences(earlier, settings)
        if changes and not (restart or overwrite):
            raise ValueError(
                f"{out} has results made with other settings ({changes}); "
                "choose another output, or discard them with --restart (restart=True)"
            )
        outdated = _is_striates(function) and earlier.get("striate_version") != striate.__version__
        journal.begin(settings, keep_results=not (restart or changes or outdated))
        results = _compute(function, jobs, journal, executor, cores, progress)
        with outputs:
            yield results
            if out is not None:
                write_settings(out, settings)


def _is_striates(function: Callable[..., Any]) -> bool:
    """Whether Striate defines the function, so that its values may change with the version."""
    inner = function.func if isinstance(function, partial) else function
    return str(getattr(inner, "__module__", "")).startswith("striate.")


def _compute(
    function: Callable[..., Any],
    jobs: Sequence[Job],
    journal: Journal,
    executor: Executor | None,
    cores: int,
    progress: bool,
) -> Results:
    """Run the jobs that the journal lacks, and put their values in it."""
    keys = [job_key(job) for job in jobs]
    failures = {i: _reason(job) for i, job in enumerate(jobs) if isinstance(job, Exception)}
    todo = [i for i, key in enumerate(keys) if i not in failures and key not in journal]
    resumed = len(jobs) - len(todo) - len(failures)

    # Cores go to separate jobs first, and only the spare ones to threads within a job.
    workers = max(1, min(cores, len(todo)))
    inner_threads = cores // workers if executor is None else 1
    attempt = partial(_attempt, striate.__version__, function, inner_threads)
    work = ((i, absolute_arguments(jobs[i])) for i in todo)
    outcomes = imap(attempt, work, executor=executor, threads=workers, on_crash=_crashed)
    with closing(outcomes):
        shown = _with_progress(outcomes, len(jobs) - len(todo), len(jobs)) if progress else outcomes
        try:
            for index, value, error in shown:
                if error is None:
                    journal[keys[index]] = value
                else:
                    failures[index] = error
        except (BrokenExecutor, CancelledError) as error:
            raise OSError(
                f"the executor failed ({_reason(error)}); run again to continue"
            ) from error
    return Results(dict(sorted(failures.items())), resumed, keys, journal)


def _attempt(
    version: str, function: Callable[..., Any], threads: int, work: tuple[int, dict[str, Any]]
) -> tuple[int, str, str | None]:
    if version != striate.__version__:
        raise ValueError(f"a worker has Striate {striate.__version__}; install {version} on it")
    index, arguments = work
    try:
        value = function(**arguments, threads=threads)
    except ImportError:  # the installation is at fault, not this job
        raise
    except Exception as error:
        return index, "", _reason(error)
    return index, to_json(value), None


def _crashed(work: tuple[int, dict[str, Any]]) -> tuple[int, str, str | None]:
    return work[0], "", "every worker that took this row died; it may need more memory"


def _reason(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, ValueError | OSError) and str(error):
        return str(error)
    return f"{type(error).__name__}: {error}"


def _with_progress(outcomes: Iterator[Any], done: int, total: int) -> Iterator[Any]:
    from tqdm import tqdm

    interval = 0.1 if sys.stderr.isatty() else 10  # a log file keeps every update
    yield from tqdm(outcomes, initial=done, total=total, unit="image", mininterval=interval)
