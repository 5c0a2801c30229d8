"""The simplest profiles that have a given second-order jet (section 2 of the GTT paper).

Every norm ignores an added constant, and so do the two derivative filters. Each minimiser
therefore meets (m1, m2) alone, and `icon` then shifts it to m0 = 0.
"""

from __future__ import annotations

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_numbers
from striate.gtt.geometry import FILTERS, SAMPLES, canonical_jet

Norm = Literal["variance", "range", "total-variation", "roughness"]
_Vector = NDArray[np.float64]

# (m1, m2) of a unit impulse at each sample, and of a unit step after each sample but the last.
_IMPULSES = FILTERS[1:]
_STEPS = -np.cumsum(_IMPULSES, axis=1)[:, :-1]


def _cross(a: _Vector, b: _Vector) -> _Vector:
    return np.asarray(a[0] * b[1] - a[1] * b[0])


def _from_jumps(jumps: _Vector) -> _Vector:
    return np.concatenate([np.zeros((len(jumps), 1)), jumps.cumsum(axis=1)], axis=1)


# Each minimiser takes rows of (m1, m2) to profiles. These parts of them depend on no target.
_UNIT_PROFILES = np.linalg.pinv(_IMPULSES).T
_UNIT_JUMPS = np.linalg.pinv(_STEPS).T
_TURNS = _cross(_IMPULSES[:, :, None], _IMPULSES[:, None, :])
_PAIRS = np.array(np.triu_indices(SAMPLES - 1, k=1))
_PAIR_AREAS = _cross(_STEPS[:, _PAIRS[0]], _STEPS[:, _PAIRS[1]])


def _least_variance(targets: _Vector) -> _Vector:
    """Section 2.1: a weighted sum of the derivative filters."""
    return np.asarray(targets @ _UNIT_PROFILES)


def _least_roughness(targets: _Vector) -> _Vector:
    """Section 2.4: the same for the jumps, which gives a Gaussian plus an error function."""
    return _from_jumps(targets @ _UNIT_JUMPS)


def _least_range(targets: _Vector) -> _Vector:
    """Section 2.2: two values, and one sample in between where a jump falls inside it.

    The jets of all profiles within ±1 fill a polygon with a pair of sides parallel to each
    sample's impulse. The ray through the target leaves by the side that it meets first. Along
    that side one sample varies, and all others are at ±1.
    """
    half_ranges = _cross(_IMPULSES, targets.T[..., None]) / np.abs(_TURNS).sum(axis=1)
    rows, free = np.arange(len(targets)), np.abs(half_ranges).argmax(axis=1)
    profiles: _Vector = half_ranges[rows, free, None] * np.sign(_TURNS[free])
    impulses, missing = _IMPULSES.T[free], targets - profiles @ _IMPULSES.T
    profiles[rows, free] = (impulses * missing).sum(axis=1) / (impulses**2).sum(axis=1)
    return profiles


def _least_total_variation(targets: _Vector) -> _Vector:
    """Section 2.3: two constraints need at most two jumps, so take the cheapest pair.

    Jumps on either side of one sample are the paper's single jump, falling inside that sample.
    """
    jumps = np.zeros((len(targets), SAMPLES - 1))
    for target, row in zip(targets, jumps, strict=True):
        heights = _cross(target, _STEPS)[_PAIRS[::-1]] / _PAIR_AREAS
        best = np.abs(heights).sum(axis=0).argmin()
        row[_PAIRS[:, best]] = heights[:, best] * (1, -1)
    return _from_jumps(jumps)


_MINIMISERS = (_least_variance, _least_range, _least_total_variation, _least_roughness)
NORMS: tuple[Norm, ...] = ("variance", "range", "total-variation", "roughness")
"""The paper's four meanings of "simplest", in the order of its figure 4."""


def norm_index(norm: Norm) -> int:
    """Return the place of `norm` in `NORMS`, which is also the core's order."""
    if norm not in NORMS:
        raise ValueError(f"norm must be one of {', '.join(map(repr, NORMS))}; got {norm!r}")
    return NORMS.index(norm)


@checked
def icon(phase: ArrayLike, norm: Norm) -> NDArray[np.float64]:
    """Return the profile of least norm among all that have the canonical jet of a phase.

    The result is the exact minimiser for the 64 sampled positions, and measures back to
    (0, cos θ, sin θ / σ) under the sampled filters, with σ = √48.

    Parameters
    ----------
    phase : float or array_like
        θ in radians: -π/2 is a light bar, 0 a rising edge and π/2 a dark bar.
    norm : {"variance", "range", "total-variation", "roughness"}
        What to minimise. Total variation sums the absolute differences of neighbouring
        samples, and roughness their squares.

    Returns
    -------
    ndarray of float64, shape (..., 64)
        One profile for each phase.

    References
    ----------
    L. D. Griffin, "Feature classes for 1-D, 2nd order image structure arise from natural image
    maximum likelihood statistics", section 2 and figure 4.

    Examples
    --------
    >>> step = icon(0.0, "total-variation")
    >>> step[30:34].round(1)
    array([-8.7, -8.7,  8.7,  8.7])
    >>> icon([-1.0, 0.0, 1.0], "range").shape
    (3, 64)
    """
    minimise = _MINIMISERS[norm_index(norm)]
    phases = as_numbers(phase, "phase").astype(np.float64)
    if not np.isfinite(phases).all():
        raise ValueError("phase must be finite, in radians")
    targets = canonical_jet(phases.ravel())[:, 1:]
    profiles = minimise(targets).reshape(*phases.shape, SAMPLES)
    return np.asarray(profiles - (profiles @ FILTERS[0])[..., None])
