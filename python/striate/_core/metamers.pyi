import numpy as np
from numpy.typing import NDArray

def minimise_range(
    filters: NDArray[np.float64], patches: NDArray[np.float32], threads: int
) -> None: ...
def minimise_total_variation(
    filters: NDArray[np.float64], patches: NDArray[np.float32], threads: int
) -> None: ...
