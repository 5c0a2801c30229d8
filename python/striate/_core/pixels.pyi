from typing import Any

import numpy as np
from numpy.typing import NDArray

class Request:
    def __init__(
        self,
        sigmas: list[float],
        features: list[int],
        spacing: tuple[float, float, float],
        window: float,
        black_ridges: bool,
        gammas: list[float],
    ) -> None: ...

def features(
    planes: NDArray[Any], request: Request, volume: bool, out: NDArray[np.float32], threads: int
) -> None: ...
def volume_scratch(depth: int, rows: int, columns: int, request: Request, threads: int) -> int: ...
