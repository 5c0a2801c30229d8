"""What this package uses of Dask, which comes with an extra."""

from striate._optional import needs_extra

with needs_extra("dask"):
    import dask.array as da
    from dask import config
    from dask.base import compute
    from dask.graph_manipulation import bind
    from dask.utils import parse_bytes

__all__ = ["bind", "chunk_limit", "compute", "da"]


def chunk_limit() -> int:
    """The bytes that the user's Dask settings allow a chunk."""
    return int(parse_bytes(config.get("array.chunk-size")))
