"""Describe a photograph cell by cell, and draw three of the columns.

python examples/demo_features.py OUTPUT_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import skimage.data
from matplotlib.figure import Figure

from striate.features import Extractor

GRID = (8, 8)
COLUMNS = {
    "log_gabor_mean_w6_a0": "Energy of vertical lines",
    "log_gabor_mean_w6_a90": "Energy of horizontal lines",
    "bif_s1_flat": "Share that is flat",
}


def main(folder):
    photograph = skimage.data.camera()
    extractor = Extractor(grid=GRID)
    row = dict(zip(extractor.names, extractor(photograph), strict=True))

    figure = Figure(figsize=(11, 2.8), layout="constrained")
    first, *others = figure.subplots(1, 1 + len(COLUMNS), subplot_kw={"xticks": [], "yticks": []})
    first.imshow(photograph, cmap="gray")
    first.set_title("Photograph")
    for axes, (name, title) in zip(others, COLUMNS.items(), strict=True):
        cells = np.reshape([row[f"{name}_y{y}_x{x}"] for y, x in np.ndindex(GRID)], GRID)
        figure.colorbar(axes.imshow(cells, vmin=0), shrink=0.8)
        axes.set(title=title, xlabel=name)
    folder.mkdir(parents=True, exist_ok=True)
    figure.savefig(folder / "features.jpg")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "demo"))
