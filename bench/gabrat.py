"""GabRat beside NumPy that gathers only the outline's own neighbourhoods."""

from harness import race, row, table  # isort: skip

from functools import partial

import cv2
import numpy as np

from gabrat_peer import numpy_gabrat
from striate.target import gabrat

if __name__ == "__main__":
    table("GabRat, ms", "scene", "target's radius", "angles", "NumPy", "Striate", "speed-up")
    rng = np.random.default_rng(0)
    for shape, radius in ((200, 300), 20), ((667, 1000), 40), ((4000, 6000), 400):
        scene = cv2.resize(rng.integers(0, 256, (100, 150, 3), np.uint8), shape[::-1])
        y, x = np.ogrid[: shape[0], : shape[1]]
        mask = np.hypot(y - shape[0] / 2.1, x - shape[1] / 2.1) < radius
        for angles in None, 4:
            theirs, ours = race(
                partial(numpy_gabrat, scene, mask, angles),
                partial(gabrat, scene, mask, angles=angles, threads=1),
                seconds=0.2,
            )
            size = f"{shape[1]}×{shape[0]} RGB"
            row(size, radius, angles or "default", 1e3 * theirs, 1e3 * ours, theirs / ours)
