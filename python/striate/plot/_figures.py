"""Making figures, and writing them to files."""

import threading
from collections.abc import Callable
from contextvars import ContextVar

from matplotlib.figure import Figure

from striate import io

_for_file = ContextVar("for_file", default=False)


def new_figure(width: float = 6.4, height: float = 4.8) -> Figure:
    """Return a figure of this size in inches, which `matplotlib.pyplot.show` will show.

    One for a file, or made on another thread, stays out of pyplot, which would keep it alive and
    might open a window.
    """
    if _for_file.get() or threading.current_thread() is not threading.main_thread():
        return Figure((width, height), layout="constrained")
    from matplotlib import pyplot

    return pyplot.figure(figsize=(width, height), layout="constrained")


def write_figure(path: io.PathLike, draw: Callable[[], Figure], dpi: int = 110) -> None:
    """Write the figure that `draw` makes, atomically."""
    token = _for_file.set(True)
    try:
        figure = draw()
    finally:
        _for_file.reset(token)
    with io.atomic(path) as temporary:
        figure.savefig(temporary, dpi=dpi)
