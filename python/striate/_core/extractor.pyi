from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .bank import Plan

class SharedSpectrum:
    def __init__(self, image: NDArray[Any], /) -> None: ...
    @property
    def transforms(self) -> int: ...
    def pooled_energy(
        self, plan: Plan, grid: tuple[int, int], mask: NDArray[np.uint8] | None, threads: int, /
    ) -> NDArray[np.float32]: ...
    def congruency_maps(
        self, plan: Plan, mask: NDArray[np.uint8] | None, threads: int, /
    ) -> NDArray[np.float32]: ...

def count_classes(
    image: NDArray[Any],
    sigmas: Sequence[float],
    faintest: float,
    grid: tuple[int, int],
    mask: NDArray[np.uint8] | None,
    wanted: Sequence[bool],
    threads: int,
    /,
) -> list[NDArray[np.int64]]: ...
