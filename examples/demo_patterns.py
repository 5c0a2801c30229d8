"""Split a photograph and a superposition into visual patterns: demo_patterns.py FOLDER."""

import sys
import time
from pathlib import Path

import numpy as np
import skimage.data

from striate import rgff
from striate.plot import write_figure


def superposition():
    """A photograph of grass, with thin rods and a patch of coarse stripes added."""
    y, x = np.mgrid[:384, :384]
    along, across = 0.8 * x + 0.6 * y, 0.8 * y - 0.6 * x
    rods = sum(np.exp(-(((across - c) / 2.5) ** 2)) for c in (-50, 20, 110))
    rods *= np.exp(-(((along - 270) / 150) ** 6))
    stripes = np.sin((x + 0.6 * y) / 3.5) * np.exp(-((np.hypot(x - 170, y - 220) / 100) ** 4))
    return skimage.data.grass()[:384, :384] / 255 + 0.7 * rods + 0.25 * stripes


def main(folder="demo"):
    for name, image in (
        ("photograph", skimage.data.astronaut()),
        ("superposition", superposition()),
    ):
        start = time.perf_counter()
        result = rgff.decompose(image)
        milliseconds = 1000 * (time.perf_counter() - start)
        path = Path(folder, f"patterns-{name}.png")
        write_figure(path, result.plot, dpi=130)
        print(f"{name}: {result} in {milliseconds:.0f} ms; see {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
