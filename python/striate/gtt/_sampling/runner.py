"""Run the stages of a study on threads or an executor, behind one progress bar."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from striate.batch import imap, stoppable_threads, worker_count

Task = TypeVar("Task")
Value = TypeVar("Value")

MODES_IN_FLIGHT = 16
"""Bins or cells handed out at once: an executor copies each one to send it."""

_STAGE = 1000  # Steps of the bar.


@dataclass(frozen=True)
class Runner:
    """Where tasks run. `stages` makes one."""

    executor: Executor | None
    threads: int  # Of this process, to share among tasks. 1 on the user's executor.
    bar: Any

    def share(self, tasks: int) -> int:
        """Return the threads for each task: more than one only when tasks are few."""
        return max(1, self.threads // tasks)

    def add_stage(self) -> None:
        """Lengthen the bar by a stage that was not foreseen."""
        self.bar.total += _STAGE

    def map(
        self,
        function: Callable[[Task], Value],
        tasks: Sequence[Task],
        stage: str | None = None,
        window: int | None = None,
    ) -> list[Value]:
        """Return the tasks' values in order. Only a named stage moves the bar."""
        if stage:
            self.bar.set_description(stage)
        steps = _STAGE if stage else 0
        values = []
        results = imap(function, tasks, executor=self.executor, threads=1, window=window)
        with closing(results):
            for done, value in enumerate(results):
                values.append(value)
                self.bar.update(steps * (done + 1) // len(tasks) - steps * done // len(tasks))
        return values


@contextmanager
def stages(
    count: int, executor: Executor | None, threads: int | None, progress: bool | None
) -> Iterator[Runner]:
    """Yield a runner for `count` stages. With `progress` None, its bar shows on a terminal only."""
    from tqdm import tqdm

    hidden = None if progress is None else not progress
    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    local = worker_count(threads) if executor is None else 1
    with ExitStack() as stack:
        bar = tqdm(total=count * _STAGE, disable=hidden, leave=False, bar_format=layout)
        stack.enter_context(bar)
        if local > 1:  # One pool for all stages, whose threads keep their scratch memory.
            executor = stack.enter_context(stoppable_threads(local))
        yield Runner(executor, local, bar)


def seeds(seed: int, *task: int) -> tuple[int, int]:
    """Return two independent seeds for one task of a study, the same wherever it runs."""
    first, second = np.random.SeedSequence(seed, spawn_key=task).generate_state(2, np.uint64)
    return int(first), int(second)
