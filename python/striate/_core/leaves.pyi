import numpy as np
from numpy.typing import NDArray

def paint(
    leaves: NDArray[np.float64],
    point_spread: float,
    noise: float,
    seed: int,
    out: NDArray[np.float32],
    threads: int,
) -> None: ...
