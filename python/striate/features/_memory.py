"""Make large images take turns, so that one per core cannot exhaust the memory."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from striate import _core
from striate._memory import ALWAYS_FITS, available_memory

_KEPT_PIXELS = 2**22  # the scratch memory of a smaller image may be kept for the next
_BYTES_PER_PIXEL = 130  # phase congruency needs the most

_turns = threading.Condition()
_admitted: list[int] = []


@contextmanager
def room_for(pixels: int) -> Iterator[None]:
    """Wait until an image's work fits beside the others' in this process. One always fits."""
    if _BYTES_PER_PIXEL * pixels < ALWAYS_FITS:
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
        with _turns:
            if pixels >= _KEPT_PIXELS or not fits():
                _core.release_workspaces()
            _admitted.remove(pixels)
            _turns.notify_all()
