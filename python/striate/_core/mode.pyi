from typing import Any

import numpy as np
from numpy.typing import NDArray

PESSIMISM: float
SHRINKAGE: float
STARTS: int
TOLERANCE: float
MAX_ITERATIONS: int

def find(
    pieces: list[NDArray[Any]],
    pessimism: float,
    shrinkage: float,
    starts: int,
    metric: NDArray[np.float64],
    tolerance: float,
    max_iterations: int,
    largest_share: float,
    threads: int,
    /,
) -> tuple[
    list[tuple[NDArray[np.float64], NDArray[np.float64], float, float, int, bool]],
    NDArray[np.float32],
]: ...
def samples_needed(pessimism: float, /) -> int: ...
