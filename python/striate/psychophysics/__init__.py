"""Human search times, and how well a measure of distinctness agrees with them.

The equations are those of Garcia, Fdez-Valdivia, Fdez-Vidal and Rodriguez-Sanchez, *Visual
distinctness determined by partially invariant features*, sections 6.2 and 6.4.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
