from typing import Any

import numpy as np
from numpy.typing import NDArray

def centre(
    image: NDArray[Any], mask: NDArray[np.bool_] | None, threads: int, /
) -> tuple[NDArray[np.float32], float, float]: ...
def fill_missing(image: NDArray[np.float32], present: NDArray[np.uint8], threads: int) -> None: ...
def drop_stuck_pixels(image: NDArray[Any], present: NDArray[np.uint8], threads: int) -> int: ...
