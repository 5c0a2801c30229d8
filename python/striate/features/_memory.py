"""Make large images take turns, so that one per core cannot exhaust the memory."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from striate import _core
from striate._memory import available_memory

# Below this, an image needs no more memory than any machine has for one core.
_LARGE_PIXELS = 2**22
_BYTES_PER_PIXEL = 160  # phase congruency needs the most

_turns = threading.Condition()
_admitted: list[int] = []


@contextmanager
def room_for(pixels: int) -> Iterator[None]:
    """Wait until an image's work fits beside the others' in this process. One always fits."""
    if pixels < _LARGE_PIXELS:
        yield
        return

    def fits() -> bool:
        # The others' whole needs are counted, although what they have taken so far is already
        # missing from the available memory. That errs on the safe side.
        needed = _BYTES_PER_PIXEL * (sum(_admitted) + pixels)
        return not _admitted or needed <= available_memory()

    with _turns:
        _turns.wait_for(fits)
        _admitted.append(pixels)
    try:
        yield
    finally:
        _core.release_workspaces()  # else every thread would keep a large image's scratch
        with _turns:
            _admitted.remove(pixels)
            _turns.notify_all()
