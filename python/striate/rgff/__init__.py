"""RGFF: split an image into visual patterns.

References
----------
J. A. Garcia, J. Fdez-Valdivia, X. R. Fdez-Vidal and R. Rodriguez-Sanchez, "Visual distinctness
determined by partially invariant features", in Search and Target Acquisition (DTIC ADP010532).
"""

from striate.rgff._decomposition import Decomposition
from striate.rgff._options import FEATURES
from striate.rgff._pipeline import decompose

__all__ = ["FEATURES", "Decomposition", "decompose"]
