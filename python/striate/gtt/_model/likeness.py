"""How alike two patches are in form: whatever their place, turn, handedness and contrast."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from striate.gtt._sampling.disk import APERTURE, OFFSETS, RADIUS, SIGMA, as_samples

_TURNS = 16
_SHIFT_STEP = SIGMA / 2
_FARTHEST_SHIFT = 2 * SIGMA


def form_distances(patches: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the least distance between each two of (n, 19, 19) patches, over all poses of either.

    It is the apodized distance once both have mean 0 and length 1, so it runs from 0 to 2.
    """
    from scipy.ndimage import distance_transform_edt

    # Beyond its disk, a patch continues as its nearest sample.
    rows, columns = distance_transform_edt(np.isnan(patches[0]), None, False, True)
    pixels = np.ascontiguousarray(patches[:, rows, columns].transpose(1, 2, 0), np.float32)
    upright = _unit(as_samples(patches).T.astype(np.float32))
    match = np.full((len(patches),) * 2, -1, np.float32)
    for x, y in _poses():
        np.maximum(match, upright.T @ _unit(_interpolate(pixels, x, y)), out=match)
    distances = np.sqrt((2 - 2 * np.maximum(match, match.T)).clip(0), dtype=np.float64)
    np.fill_diagonal(distances, 0)
    return np.asarray(distances)


def _poses() -> Iterator[NDArray[np.float32]]:
    """Yield the x and y of the samples for each turn, reflection and shift."""
    steps = np.arange(-_FARTHEST_SHIFT, _FARTHEST_SHIFT + _SHIFT_STEP, _SHIFT_STEP)
    shifts = (steps + 1j * steps[:, None]).ravel()
    places = OFFSETS[0] + 1j * OFFSETS[1]
    for turn in np.exp(2j * np.pi * np.arange(_TURNS) / _TURNS):
        for handed in (places, places.conj()):
            for shift in shifts[np.abs(shifts) <= _FARTHEST_SHIFT]:
                moved = turn * handed + shift
                yield np.array([moved.real, moved.imag], np.float32)


def _interpolate(
    pixels: NDArray[np.float32], x: NDArray[np.float32], y: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Read (19, 19, n) pictures bilinearly, at places measured from their centre."""
    (across, down), corner = np.modf(np.clip(np.array([x, y]) + RADIUS, 0, 2 * RADIUS - 1e-3))
    left, top = corner.astype(int)
    upper, lower = (
        pixels[row, left] + across[:, None] * (pixels[row, left + 1] - pixels[row, left])
        for row in (top, top + 1)
    )
    return np.asarray(upper + down[:, None] * (lower - upper))


def _unit(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """Give each column an apodized mean of 0 and length of 1, as a Euclidean vector."""
    weights = APERTURE.astype(np.float32)
    relief = (samples - weights @ samples) * np.sqrt(weights)[:, None]
    return np.asarray(relief / np.maximum(np.linalg.norm(relief, axis=0), np.float32(1e-20)))
