"""Dead leaves: a synthetic scene whose edges have a known blur, to validate a study with."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

_OVERSAMPLING = 3
_COVERAGE = 5  # Layers of leaves over a typical pixel.


def dead_leaves(
    shape: tuple[int, int] = (512, 512),
    *,
    point_spread: float = 0.8,
    radii: tuple[float, float] = (8, 200),
    noise: float = 0.002,
    seed: int = 0,
) -> NDArray[np.float32]:
    """Return a linear photograph of opaque grey disks that hide one another.

    Parameters
    ----------
    shape : (int, int)
        Rows and columns.
    point_spread : float
        The camera's Gaussian blur, in pixels. Every edge has this blur.
    radii : (float, float)
        The smallest and largest radius, in pixels. Between them the density falls as radius⁻³,
        which makes the scene look alike at all scales.
    noise : float
        Standard deviation of the sensor's noise. The greys lie between 0.1 and 0.9.
    seed : int
        Picks the scene.

    Examples
    --------
    >>> dead_leaves((64, 96)).shape
    (64, 96)
    """
    from scipy.ndimage import gaussian_filter1d

    if not 1 <= radii[0] <= radii[1] or min(shape) < 1 or not point_spread >= 0.3:
        raise ValueError(
            "dead leaves need a size, rising radii from 1, and a point spread from 0.3"
        )
    rng = np.random.default_rng(seed)
    size = np.multiply(shape, _OVERSAMPLING)
    low, high = np.multiply(radii, _OVERSAMPLING, dtype=np.float64)
    mean_area = 2 * np.pi * low**2 * max(0.5, np.log(high / low))
    count = int(_COVERAGE * np.prod(size + 2 * high) / mean_area)
    sizes = rng.uniform(high**-2, low**-2, count) ** -0.5
    centres = rng.uniform(-high, size + high, (count, 2))
    starts = (centres - sizes[:, None]).astype(int).clip(0, size)
    ends = (centres + sizes[:, None] + 2).astype(int).clip(0, size)

    scene = np.full(size, 0.5, np.float32)
    for i in np.flatnonzero((ends > starts).all(axis=1)):
        (top, left), (bottom, right) = starts[i], ends[i]
        y, x = np.arange(top, bottom) - centres[i, 0], np.arange(left, right) - centres[i, 1]
        scene[top:bottom, left:right][x**2 < sizes[i] ** 2 - y[:, None] ** 2] = rng.uniform(
            0.1, 0.9
        )

    # Drawing on the fine grid has already blurred by a box one fine pixel wide.
    blur = np.sqrt((point_spread * _OVERSAMPLING) ** 2 - 1 / 12)
    for _ in range(2):
        scene = gaussian_filter1d(scene, blur, axis=1)[:, 1::_OVERSAMPLING].T
    return np.asarray(scene + rng.normal(0, noise, shape), dtype=np.float32, order="C")
