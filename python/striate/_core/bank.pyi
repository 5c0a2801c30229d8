from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Settings = tuple[int, float, int]

class Bank:
    def __init__(
        self,
        wavelengths: Sequence[float],
        orientations: int,
        angles: Sequence[float],
        octaves: Sequence[float],
        degrees: Sequence[float],
        settings: _Settings,
        /,
    ) -> None: ...
    def transfer(self, out: NDArray[np.float32], threads: int) -> None: ...

class Gabors:
    def __init__(
        self,
        wavelengths: Sequence[float],
        orientations: int,
        angles: Sequence[float],
        octaves: Sequence[float],
        aspect: float,
        settings: _Settings,
        /,
    ) -> None: ...
    def transfer(self, out: NDArray[np.float32], threads: int) -> None: ...

class Kernels:
    def __init__(
        self, kernels: Sequence[NDArray[np.complex128]], settings: _Settings, /
    ) -> None: ...

class Plan:
    def __init__(
        self,
        bank: Bank | Gabors | Kernels,
        rows: int,
        columns: int,
        threads: int,
        sampled: bool = False,
    ) -> None: ...
    @property
    def bytes(self) -> int: ...
    def maps(self, images: NDArray[Any], energy: bool, out: NDArray[Any], threads: int) -> None: ...
    def signals(self, rows: NDArray[Any], out: NDArray[Any], threads: int) -> None: ...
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
