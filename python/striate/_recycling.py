"""Memory for large results, taken from the last one that was dropped.

The system clears fresh pages as they are first written, which can take as long as the filtering.
"""

import math
import weakref
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from striate import _core

LEAST_BYTES, MOST_BYTES = 2**22, 2**30

_idle: deque[NDArray[np.uint8]] = deque(maxlen=1)  # its steps are atomic, so it needs no lock


class _Lease:
    """The base of a result. Once no view refers to it, its block is idle."""

    def __init__(self, block: NDArray[np.uint8], shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self.__array_interface__ = block.view(dtype).reshape(shape).__array_interface__
        weakref.finalize(self, _idle.append, block).atexit = False


def empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """As `numpy.empty`."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < LEAST_BYTES:
        return np.empty(shape, dtype)
    block = _take_idle(size)
    if size > MOST_BYTES:
        return np.empty(shape, dtype)
    return np.asarray(_Lease(np.empty(size, np.uint8) if block is None else block, shape, dtype))


def _take_idle(size: int) -> NDArray[np.uint8] | None:
    """Return the idle block if it has this size. One of another size is freed."""
    try:
        block = _idle.pop()
    except IndexError:
        return None
    return block if block.size == size else None


def release_workspaces() -> None:
    """Free the memory that is kept for later calls: scratch space, and the last large result."""
    _idle.clear()
    _core.release_workspaces()
