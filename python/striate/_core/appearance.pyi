from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

def resample_light(
    image: NDArray[Any],
    srgb: bool,
    gains: Sequence[float],
    light: NDArray[np.float32],
    lightness: NDArray[np.float32] | None,
    threads: int,
) -> None: ...
def light_to_lab(light: NDArray[np.float32], threads: int) -> None: ...
def granularity(
    values: NDArray[np.float32],
    region: NDArray[np.uint8],
    bands: int,
    sigma: float,
    blurred: float,
    counted: NDArray[np.uint8] | None,
    threads: int,
    /,
) -> list[float]: ...
