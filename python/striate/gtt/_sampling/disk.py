"""The round patch: its samples, filters and aperture.

A patch's jet is (level, gx, gy, mean, axial, diagonal): with s_ij the derivatives times σ^(i+j),
that is s00, s10, s01, (s20 + s02)/2, (s20 − s02)/2 and s11. Along the direction at angle a, the
curvature is mean + axial cos 2a + diagonal sin 2a. Turning a patch keeps the length of the last
five, and white noise gives them equal variance.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate.gtt.black import BlackSpace

SIGMA = 3
RADIUS = 3 * SIGMA

_SQUARE = np.indices((2 * RADIUS + 1,) * 2)[::-1] - RADIUS
_INSIDE = (_SQUARE**2).sum(axis=0) <= RADIUS**2

OFFSETS: NDArray[np.float32] = np.ascontiguousarray(_SQUARE[:, _INSIDE], np.float32)
"""The x and the y of the 253 samples."""


def _gaussian(sigma: float) -> NDArray[np.float64]:
    values = np.exp(-0.5 * (_SQUARE[:, _INSIDE] ** 2).sum(axis=0) / sigma**2)
    return np.asarray(values / values.sum())


def _filters() -> NDArray[np.float64]:
    x, y = _SQUARE[:, _INSIDE] / SIGMA
    blur, squares = _gaussian(SIGMA), x * x + y * y
    # Centred on its own mean, so that cutting it off at the rim leaks none of the level.
    laplacian = (squares - blur @ squares) / 2
    return np.asarray(blur * np.stack([x**0, x, y, laplacian, (x * x - y * y) / 2, x * y]))


FILTERS = _filters()
"""``FILTERS @ patch`` is the jet."""

APERTURE = _gaussian(2**0.5 * SIGMA)
"""Weights of the apodized metric."""

TERMS = {1: 3, 2: 6}
"""How much of the jet a study of each order fixes."""


@cache
def black_space(order: int) -> BlackSpace:
    """Return the black space of the filters up to an order."""
    return BlackSpace.of(FILTERS[: TERMS[order]], APERTURE)


@cache
def basis(order: int) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.float32], int]:
    """Return the core's `PatchBasis`, whose coordinates are those of the black space."""
    projection = np.ascontiguousarray(black_space(order).projection, np.float32)
    return OFFSETS, np.ascontiguousarray(FILTERS, np.float32), projection, order


def as_squares(patches: ArrayLike) -> NDArray[np.float64]:
    """Lay (..., 253) samples out as (..., 19, 19) pictures, with NaN outside the disk."""
    samples = np.asarray(patches)
    squares = np.full((*samples.shape[:-1], *_INSIDE.shape), np.nan)
    squares[..., _INSIDE] = samples
    return squares


def as_samples(squares: ArrayLike) -> NDArray[Any]:
    """Undo `as_squares`."""
    return np.asarray(squares)[..., _INSIDE]
