from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

class Bank:
    def __init__(
        self,
        wavelengths: Sequence[float],
        orientations: int,
        octaves: float,
        degrees: float,
        periodic: bool,
        /,
    ) -> None: ...
    def transfer(self, out: NDArray[np.float32], threads: int) -> None: ...

class Plan:
    def __init__(
        self, bank: Bank, rows: int, columns: int, threads: int, sampled: bool = False
    ) -> None: ...
    @property
    def bytes(self) -> int: ...
    def energy(self, images: NDArray[Any], out: NDArray[np.float32], threads: int) -> None: ...
    def responses(self, images: NDArray[Any], out: NDArray[np.complex64], threads: int) -> None: ...
    def pooled_energy(
        self,
        images: NDArray[Any],
        cell: Sequence[int],
        mask: NDArray[np.uint8] | None,
        statistics: Sequence[int],
        out: NDArray[np.float32],
        threads: int,
    ) -> None: ...

def pooled_shape(rows: int, columns: int, height: int, width: int, /) -> tuple[int, int]: ...

class Spectrum:
    def __init__(self, plan: Plan, image: NDArray[Any], threads: int, /) -> None: ...
    def response(self, filter: int, out: NDArray[np.complex64], threads: int) -> None: ...
