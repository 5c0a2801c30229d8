from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

LEVELS: int
POINT_SPREAD: float
BINS: int

class QuadTree: ...

def quad_tree(
    image: NDArray[Any],
    missing: NDArray[np.uint8] | None,
    srgb: bool,
    levels: int,
    point_spread: float,
    blur: float,
    negate: bool,
    keep_clipped: bool,
    seed: int,
    logarithm: bool,
    threads: int,
    /,
) -> list[NDArray[np.float32]]: ...
def srgb_luminance(images: NDArray[Any], out: NDArray[np.float32], threads: int, /) -> None: ...
def sample(
    levels: Sequence[NDArray[np.float32]],
    given: bool,
    coordinates: NDArray[np.float32],
    filters: NDArray[np.float32],
    projection: NDArray[np.float32],
    bins: int,
    first_level: int,
    brightness: int,
    steepness: int,
    seed: int,
    threads: int,
    /,
) -> tuple[NDArray[np.float32], NDArray[np.float32], list[int], int, int, int]: ...
