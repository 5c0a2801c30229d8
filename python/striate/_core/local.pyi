from typing import Any

import numpy as np
from numpy.typing import NDArray

def peaks(values: NDArray[Any], threads: int) -> NDArray[np.intp]: ...
def distance_to_minimum(
    values: NDArray[Any], points: NDArray[np.intp], threads: int
) -> NDArray[np.float64]: ...
def disk_statistics(
    values: NDArray[Any], points: NDArray[np.intp], radii: NDArray[np.float64], threads: int
) -> NDArray[np.float64]: ...
