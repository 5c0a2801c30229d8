"""Dead leaves: a synthetic scene whose edges have a known blur, to validate a study with."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from striate._arguments import checked
from striate._arrays import thread_count
from striate._core import leaves as _leaves
from striate._memory import require_memory

_FINE = 3  # Leaves are placed on the grid that they are drawn on, whose point 1 is pixel 0.
_BYTES_PER_PIXEL = 48
_COVERAGE = 5  # Layers of leaves over a typical pixel.


@checked
def dead_leaves(
    shape: tuple[int, int] = (512, 512),
    *,
    point_spread: float = 0.8,
    radii: tuple[float, float] = (8, 200),
    noise: float = 0.002,
    seed: int = 0,
    threads: int | None = None,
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
    threads : int, optional

    Examples
    --------
    >>> dead_leaves((64, 96)).shape
    (64, 96)
    """
    if not 1 <= radii[0] <= radii[1] or min(shape) < 1 or not point_spread >= 0.3:
        raise ValueError(
            "dead leaves need a size, rising radii from 1, and a point spread from 0.3"
        )
    if seed < 0:
        raise ValueError("seed must not be negative")
    require_memory(_BYTES_PER_PIXEL * shape[0] * shape[1], f"a scene of shape {shape}")
    rng, size = np.random.default_rng(seed), np.multiply(shape, _FINE)
    low, high = np.multiply(radii, _FINE, dtype=np.float64)
    mean_area = 2 * np.pi * low**2 * max(0.5, np.log(high / low))
    count = int(_COVERAGE * np.prod(size + 2 * high) / mean_area)
    sizes = rng.uniform(high**-2, low**-2, count) ** -0.5
    y, x = rng.uniform(-high, size + high, (count, 2)).T
    seen = (np.minimum(x, y) + sizes >= -1) & (x - sizes < size[1]) & (y - sizes < size[0])
    disks = np.column_stack([x[seen] - 1, y[seen] - 1, sizes[seen]]) / _FINE
    leaves = np.column_stack([disks, rng.uniform(0.1, 0.9, len(disks))])

    scene = np.empty(shape, np.float32)
    noise_seed = int(rng.integers(2**63))
    _leaves.paint(leaves, point_spread, noise, noise_seed, scene, thread_count(threads))
    return scene
