from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from striate._core.bank import Bank, Plan

_Levels = tuple[float, float, float, float | None]
_Core = tuple[int, int, int, int]

TILE_ABOVE: int
LEVELS_BLOCK: int
NOISE_BINS: int

def make_bank(
    symmetry: bool,
    scales: int,
    orientations: int,
    min_wavelength: float,
    ratio: float,
    sigma_ratio: float,
    periodic: bool,
    gaussian: bool,
    octaves: float | None,
    degrees: float | None,
    lowpass: float | None,
    tolerance: float,
    /,
) -> Bank: ...
def bytes_needed(bank: Bank, rows: int, columns: int, tile_above: int, /) -> int: ...
def measure_congruency(
    plan: Plan,
    images: NDArray[Any],
    k: float,
    cutoff: float,
    gain: float,
    mask: NDArray[np.uint8] | None,
    fixed: Sequence[float],
    tile_above: int,
    out: Sequence[NDArray[np.float32]],
    thresholds: NDArray[np.float64],
    threads: int,
) -> None: ...
def measure_symmetry(
    plan: Plan,
    images: NDArray[Any],
    k: float,
    polarity: int,
    mask: NDArray[np.uint8] | None,
    fixed: Sequence[float],
    tile_above: int,
    out: Sequence[NDArray[np.float32]],
    thresholds: NDArray[np.float64],
    threads: int,
) -> None: ...
def monogenic_plan(
    wavelength: float, sigma_ratio: float, periodic: bool, rows: int, columns: int, /
) -> Plan: ...
def measure_monogenic(
    plan: Plan, images: NDArray[Any], out: Sequence[NDArray[np.float32]], threads: int
) -> None: ...
def halo(bank: Bank, error: float, most: int, /) -> int: ...
def levels(sample: NDArray[Any], threads: int, /) -> _Levels: ...
def tally_noise(
    plan: Plan,
    window: NDArray[Any],
    core: _Core,
    levels: _Levels,
    counts: NDArray[np.int64],
    threads: int,
) -> tuple[float, float]: ...
def noise_thresholds(
    bank: Bank, levels: _Levels, counts: NDArray[np.int64], k: float, /
) -> list[float]: ...
def measure_part(
    plan: Plan,
    window: NDArray[Any],
    core: _Core,
    levels: _Levels,
    cutoff: float,
    gain: float,
    fixed: Sequence[float],
    out: Sequence[NDArray[np.float32]],
    threads: int,
) -> None: ...
