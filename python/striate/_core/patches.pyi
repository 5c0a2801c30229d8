import numpy as np
from numpy.typing import NDArray

def read(
    image: NDArray[np.float32],
    offsets: NDArray[np.float32],
    frames: NDArray[np.float64],
    threads: int,
) -> NDArray[np.float32]: ...
