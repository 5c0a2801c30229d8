"""How a signed pattern becomes grey levels."""

import numpy as np
from numpy.typing import NDArray


def grey_pattern(pattern: NDArray[np.float32]) -> NDArray[np.float32]:
    """From 0 to 1, with zero as mid-grey and the strongest 0.1% of the pixels clipped."""
    limit = float(np.quantile(abs(pattern), 0.999)) or float(abs(pattern).max()) or 1.0
    return np.asarray(np.clip(pattern / limit + 1, 0, 2) / 2)
