from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_ORDER: int
BIF_COLUMNS: int
PAPER_TRANSITIONS: tuple[float, float]

def jet(
    planes: NDArray[Any],
    sigma: float,
    order: int,
    spacing: tuple[float, float, float],
    volume: bool,
    out: NDArray[np.float32],
    threads: int,
) -> None: ...
def profile_jets(
    profiles: NDArray[Any],
    sigma: float,
    order: int,
    spacing: float,
    out: NDArray[np.float32],
    threads: int,
) -> None: ...
def basic_image_features(
    images: NDArray[Any],
    sigma: float,
    flatness: float,
    oriented: bool,
    out: NDArray[np.uint8],
    threads: int,
) -> None: ...
def bif_columns(
    images: NDArray[Any],
    sigma: float,
    flatness: float,
    mask: NDArray[np.uint8] | None,
    out: NDArray[np.int64],
    threads: int,
) -> None: ...
def gtt_classes(
    images: NDArray[Any],
    sigma: float,
    light: float,
    dark: float,
    flatness: float,
    out: NDArray[np.uint8],
    threads: int,
) -> None: ...
