"""Distinctness, its maps beside the score, and its memory."""

from harness import peak_gigabytes, race, row, table  # isort: skip

from functools import partial

import cv2
import numpy as np

from striate import target

LARGE = """
import numpy as np
from striate import target
scene = np.random.default_rng(0).random((4000, 6000, 3), np.float32)
mask = np.zeros((4000, 6000), bool)
mask[1800:2200, 2800:3200] = True
target.{call}
"""


def scene_and_mask(rows, columns):
    """Noise with equal energy in each octave, in colour, and a disk of 1/16 of the width."""
    rng = np.random.default_rng(0)
    scene = np.full((rows, columns, 3), 0.45, np.float32)
    for side in (2, 4, 8, 16, 32):
        coarse = rng.normal(0, 0.03, (rows // side, columns // side, 3)).astype(np.float32)
        scene += cv2.resize(coarse + 2 * coarse[..., :1], (columns, rows))
    y, x = np.ogrid[:rows, :columns]
    mask = np.hypot(y - 0.4 * rows, x - 0.6 * columns) < columns / 32
    scene[mask] = (0.6, 0.3, 0.2)
    return np.uint8(255 * scene.clip(0, 1)), mask


def maps_against_the_score():
    table("1000 x 667 colour, ms", "call", "1 thread", "2", "1 thread, in scores")
    scene, mask = scene_and_mask(667, 1000)
    box = np.ix_(mask.any(axis=1), mask.any(axis=0))
    calls = {
        "`distinctness`": partial(target.distinctness, scene, mask),
        "`distinctness_map`": partial(target.distinctness_map, scene),
        "`placement_map`": partial(target.placement_map, scene, scene[box], mask[box]),
        "`distance_series`": partial(target.distance_series, scene, mask),
    }
    times = race(*(partial(call, threads=count) for call in calls.values() for count in (1, 2)))
    for name, one, two in zip(calls, times[::2], times[1::2], strict=True):
        row(name, 1e3 * one, 1e3 * two, one / times[0])


def main():
    maps_against_the_score()
    table("Peak memory, 6000 x 4000 float32 colour (0.29 GB)", "call", "GB")
    for call in ("distinctness(scene, mask)", "distinctness_map(scene)"):
        row(f"`{call}`", peak_gigabytes(LARGE.format(call=call)))


if __name__ == "__main__":
    main()
