"""The sampled profile of the GTT paper: positions, filters and aperture (its figure 3)."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

SAMPLES = 64
"""Samples in a profile."""

SIGMA = math.sqrt(48)
"""Scale of the filters, in samples."""

POSITIONS: NDArray[np.float64] = np.arange(SAMPLES, dtype=np.float64) - (SAMPLES - 1) / 2
"""Where the samples lie: -31.5 to 31.5."""

SCALED_POSITIONS = POSITIONS / SIGMA
"""The same in units of σ, as templates and figures have them."""


def _gaussian(sigma: float) -> NDArray[np.float64]:
    values = np.exp(-0.5 * (POSITIONS / sigma) ** 2)
    return np.asarray(values / values.sum())


def _filters() -> NDArray[np.float64]:
    blur = _gaussian(SIGMA)
    first = POSITIONS / SIGMA**2 * blur
    second = (POSITIONS**2 / SIGMA**2 - 1) / SIGMA**2 * blur
    # Cut off at 64 samples, the second derivative would leak some of the mean.
    return np.stack([blur, first, second - second.sum() * blur])


FILTERS = _filters()
"""``FILTERS @ profile`` is the jet (m0, m1, m2): the blurred profile's value and derivatives."""

APERTURE = _gaussian(math.sqrt(2) * SIGMA)
"""Weights of the apodized metric, summing to 1."""

for _shared in (POSITIONS, SCALED_POSITIONS, FILTERS, APERTURE):
    _shared.setflags(write=False)


def canonical_jet(phase: ArrayLike) -> NDArray[np.float64]:
    """Return the jet (0, cos θ, sin θ / σ) of each phase θ, along a new last axis.

    Examples
    --------
    >>> canonical_jet(0.0)
    array([0., 1., 0.])
    """
    angle = np.asarray(phase, dtype=np.float64)
    return np.stack([np.zeros_like(angle), np.cos(angle), np.sin(angle) / SIGMA], axis=-1)


def bin_phases(bins: int) -> NDArray[np.float64]:
    """Return the centres of equal bins from −π/2 to π/2."""
    return np.asarray((np.arange(bins) + 0.5 - bins / 2) * np.pi / bins)
