from typing import Any

import numpy as np
from numpy.typing import NDArray

def icon_side(sigma: float, /) -> int: ...
def patch_icons(
    jets: NDArray[np.float32], sigma: float, norm: int, out: NDArray[np.float32], threads: int
) -> None: ...
def iconize(
    image: NDArray[Any],
    sigma: float,
    order: int,
    norm: int,
    spacing: float,
    out: NDArray[np.float32],
    threads: int,
) -> None: ...
