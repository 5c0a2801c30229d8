"""RGFF: split an image into visual patterns.

References
----------
J. A. Garcia, J. Fdez-Valdivia, X. R. Fdez-Vidal and R. Rodriguez-Sanchez, "Visual distinctness
determined by partially invariant features", in Search and Target Acquisition (DTIC ADP010532).
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
