from typing import Any

import numpy as np
from numpy.typing import NDArray

from striate._core.bank import Bank, Plan

def make_bank(
    scales: int,
    orientations: int,
    min_wavelength: float,
    ratio: float,
    sigma_ratio: float,
    periodic: bool,
    /,
) -> Bank: ...
def measure(
    plan: Plan,
    images: NDArray[Any],
    k: float,
    cutoff: float,
    gain: float,
    mask: NDArray[np.uint8] | None,
    out: NDArray[np.float32],
    threads: int,
) -> None: ...
