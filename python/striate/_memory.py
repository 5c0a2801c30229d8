"""How much memory this process may still take."""

ALWAYS_FITS = 2**28  # bytes


def require_memory(size: int, what: str, advice: str = "") -> None:
    """Refuse at once a call that needs `size` bytes which this machine does not have."""
    if size < ALWAYS_FITS:
        return
    import psutil

    available = psutil.virtual_memory().available
    if size > available:
        raise MemoryError(
            f"{what} needs {size / 1e9:.1f} GB, and {available / 1e9:.1f} GB is available"
            + (f"; {advice}" if advice else "")
        )
