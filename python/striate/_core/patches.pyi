from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float32]
_Basis: TypeAlias = tuple[_Floats, _Floats, _Floats, int]
_Cells: TypeAlias = tuple[list[int], list[list[float]], list[list[float]]]

MAX_CELLS: int
SHAPE_TABLE: tuple[int, int, int]

def shape_classes(
    images: NDArray[Any],
    sigma: float,
    table: NDArray[np.uint8],
    flatness: float,
    out: NDArray[np.uint8],
    threads: int,
    /,
) -> None: ...
def fit_cells(jets: _Floats, grid: Sequence[int], threads: int, /) -> _Cells: ...
def classify(
    jets: _Floats, cells: _Cells | None, threads: int, /
) -> tuple[NDArray[np.int32], NDArray[np.uint8]]: ...
def sample_jets(
    levels: Sequence[_Floats], basis: _Basis, count: int, seed: int, threads: int, /
) -> tuple[_Floats, int]: ...
def sample(
    levels: Sequence[_Floats],
    basis: _Basis,
    cells: _Cells | None,
    count: int,
    seed: int,
    threads: int,
    /,
) -> tuple[_Floats, _Floats, list[int]]: ...
