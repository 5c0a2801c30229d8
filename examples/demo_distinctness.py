"""Predict how easily people would find three moths: demo_distinctness.py FOLDER."""

import sys
from pathlib import Path

import numpy as np
import skimage.data

from striate import target
from striate.plot import write_figure


def moth(shape, row, column):
    """Two pairs of wings and a body."""
    y, x = np.ogrid[-row : shape[0] - row, -column : shape[1] - column]
    fore = np.hypot((abs(x) - 13) / 13, (y + 0.35 * abs(x)) / 7) < 1
    hind = np.hypot((abs(x) - 8) / 8, (y - 7) / 7) < 1
    return fore | hind | (np.hypot(x / 2.5, y / 12) < 1)


def main(folder="demo"):
    grain = skimage.data.grass()[:340, :, None] / 255
    litter = (0.15 + 0.7 * grain) * [0.8, 0.68, 0.5]
    mask = moth(litter.shape, 140, 330)
    wings = {
        "mottled": litter[::-1] * [1.04, 1, 0.96],
        "plain": [0.4, 0.33, 0.24],
        "blue": [0.3, 0.4, 0.8],
    }
    for name, colours in wings.items():
        scene = np.where(mask[..., None], colours, litter)
        result = target.distinctness(scene, mask)
        path = Path(folder, f"distinctness-{name}.png")
        write_figure(path, result.plot)
        vp = target.vp(scene, target.empty_scene(scene, mask))
        print(
            f"{name} moth: distinctness {result.score:.2f}, "
            f"GabRat {target.gabrat(scene, mask):.2f}, VP_T {vp:.2f}; see {path}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
