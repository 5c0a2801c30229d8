"""Split a photograph and a superposition into visual patterns: demo_patterns.py FOLDER."""

import sys
import time
from pathlib import Path

import numpy as np
import skimage.data
from matplotlib.figure import Figure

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


def draw_overview(images, results):
    """The three strongest layers, and the regions under the face, the suit and the helmet."""
    figure = Figure((12, 6), layout="constrained")
    chosen = [0, 1, 2], results[1].regions[[110, 400, 430], [225, 130, 400]]
    for axes, image, result, three in zip(
        figure.subplots(2, 4), images, results, chosen, strict=True
    ):
        axes[0].imshow(image, cmap="gray")
        for axis, pattern in zip(axes[1:], result.patterns[three], strict=True):
            limit = np.quantile(abs(pattern), 0.998)
            axis.imshow(pattern, cmap="gray", vmin=-limit, vmax=limit)
        for axis in axes:
            axis.set_axis_off()
    return figure


def main(folder="demo"):
    images = {"superposition": superposition(), "photograph": skimage.data.astronaut()}
    results = []
    for name, image in images.items():
        start = time.perf_counter()
        results.append(result := rgff.decompose(image))
        milliseconds = 1000 * (time.perf_counter() - start)
        path = Path(folder, f"patterns-{name}.png")
        write_figure(path, result.plot, dpi=130)
        print(f"{name}: {result} in {milliseconds:.0f} ms; see {path}")
    write_figure(Path(folder, "patterns.png"), lambda: draw_overview(images.values(), results))


if __name__ == "__main__":
    main(*sys.argv[1:])
