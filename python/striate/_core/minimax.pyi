import numpy as np
from numpy.typing import NDArray

MAX_ITEMS: int

def distances(distances: NDArray[np.float64], threads: int, /) -> NDArray[np.float64]: ...
def clusters(
    distances: NDArray[np.float64], min_size: int, threads: int, /
) -> NDArray[np.int32]: ...
def seeded_clusters(
    distances: NDArray[np.float64], seed: int, threads: int, /
) -> NDArray[np.int32]: ...
