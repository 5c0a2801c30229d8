"""How much memory this process may still take."""

from striate import _core

ALWAYS_FITS = 2**28  # bytes


def available_memory() -> int:
    """Return the bytes that are free on this machine, and within any container or Slurm job."""
    import psutil

    on_machine = int(psutil.virtual_memory().available)
    _, within_limits = _core.process_limits("/")
    return on_machine if within_limits is None else min(on_machine, within_limits)


def require_memory(size: int, what: str, advice: str = "") -> None:
    """Refuse at once a call that needs `size` bytes which this process cannot have."""
    if size >= ALWAYS_FITS and size > (available := available_memory()):
        raise MemoryError(
            f"{what} needs {size / 1e9:.1f} GB, and {available / 1e9:.1f} GB is available"
            + (f"; {advice}" if advice else "")
        )
