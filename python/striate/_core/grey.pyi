from typing import Any

import numpy as np
from numpy.typing import NDArray

def centre(
    image: NDArray[Any], mask: NDArray[np.bool_] | None, threads: int, /
) -> tuple[NDArray[np.float32], float, float]: ...
