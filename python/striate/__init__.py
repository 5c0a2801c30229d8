"""Fast early vision: log-Gabor visual patterns, target distinctness and geometric textons."""

import lazy_loader

from striate import _core

__version__ = _core.build_info()[0]

# The names in __init__.pyi load on first use, which keeps imports and commands quick to start.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
