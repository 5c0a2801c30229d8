"""Filters that run lazily on Dask arrays, and so on Zarr stores and clusters, without seams."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
