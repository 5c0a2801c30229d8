"""Hand work to an executor, with a bounded amount in flight, and take it back on Ctrl-C."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TypeVar

from striate import _core
from striate._arguments import checked
from striate._arrays import thread_count
from striate._optional import optional

Item = TypeVar("Item")
Value = TypeVar("Value")

# An executor does not say how many workers it has, so keep enough in flight for a large cluster.
_EXECUTOR_WINDOW = 1024
_WINDOW_PER_THREAD = 16
_POLL_SECONDS = 0.2


@checked
def imap(
    function: Callable[[Item], Value],
    items: Iterable[Item],
    *,
    executor: Executor | None = None,
    threads: int | None = None,
    window: int | None = None,
    on_crash: Callable[[Item], Value] | None = None,
) -> Generator[Value, None, None]:
    """Yield ``function(item)`` in order, drawing on `items` only as results are taken.

    On an exception, or when the iterator is closed, work that has not started is cancelled.

    Parameters
    ----------
    function : callable
        It should use one thread, since there is a call per core. An executor that runs other
        processes must be able to pickle it.
    items : iterable
        The arguments.
    executor : concurrent.futures.Executor, optional
        Where to run. By default, threads of this process.
    threads : int, optional
        The number of those threads.
    window : int, optional
        The most calls in flight: by default 16 a thread, or 1024 on an executor.
    on_crash : callable, optional
        Gives the value for an item whose Dask workers keep dying, even when it runs alone.

    Examples
    --------
    >>> list(imap(abs, [-3, 1, -2], threads=2))
    [3, 1, 2]
    """
    if executor is not None:
        yield from _ordered(executor, function, items, window or _EXECUTOR_WINDOW, on_crash)
    elif (count := worker_count(threads)) == 1:
        yield from map(function, items)
    else:
        with stoppable_threads(count) as pool:
            yield from _ordered(pool, function, items, window or _WINDOW_PER_THREAD * count)


@checked
def worker_count(threads: int | None) -> int:
    """The number of threads that a `threads=` argument stands for."""
    return thread_count(threads) or _core.default_threads()


def _ordered(
    executor: Executor,
    function: Callable[[Item], Value],
    items: Iterable[Item],
    window: int,
    on_crash: Callable[[Item], Value] | None = None,
) -> Iterator[Value]:
    pending: deque[tuple[Item, Future[Value]]] = deque()

    def oldest() -> Value:
        item, future = pending[0]
        if _lost_its_workers(future):
            # Dask blames every item that a dead worker held. So let the others finish, and then
            # try this one alone.
            for _, other in pending:
                _wait_for(other)
            future = executor.submit(function, item)
            pending[0] = item, future
        crashed = _lost_its_workers(future)
        pending.popleft()
        return on_crash(item) if crashed and on_crash else future.result()

    try:
        for item in items:
            pending.append((item, executor.submit(function, item)))
            while pending and (len(pending) >= window or pending[0][1].done()):
                yield oldest()
        while pending:
            yield oldest()
    finally:
        for _, future in pending:
            future.cancel()


def _wait_for(future: Future[Value]) -> None:
    while not future.done():  # on Windows, a wait without a timeout is deaf to Ctrl-C
        with suppress(TimeoutError):
            future.exception(_POLL_SECONDS)


def _lost_its_workers(future: Future[Value]) -> bool:
    """Wait for a call, and say whether Dask gave it up because its workers died."""
    _wait_for(future)
    return type(future.exception()).__name__ == "KilledWorker"


@checked
@contextmanager
def stoppable_threads(count: int) -> Iterator[Executor]:
    """A pool whose calls into the core give up when the block ends; signals never reach them."""
    stop = threading.Event()
    with ThreadPoolExecutor(count, "striate", _core.stop_when, (stop.is_set,)) as pool:
        try:
            yield pool
        finally:
            stop.set()


@checked
@contextmanager
def connect(scheduler: str | None) -> Iterator[Executor | None]:
    """Yield an executor on the Dask scheduler at an address, or None for None.

    Every worker needs Striate, and must see the input files under the same absolute paths.
    """
    if scheduler is None:
        yield None
        return
    with optional("distributed", "dask").Client(scheduler, set_as_default=False) as client:
        yield client.get_executor(pure=False)  # a file's name does not determine its contents
