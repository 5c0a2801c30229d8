"""Draw a photograph's icons and per-pixel classes: demo_structure.py FOLDER."""

import sys
import time
from pathlib import Path

import skimage.data
from matplotlib import pyplot

from striate import basic_image_features, bif, gtt, io

SIGMA = 3
FLATNESS = 0.03


def main(folder="demo"):
    image = skimage.data.camera()
    start = time.perf_counter()
    icons = gtt.iconize(image, SIGMA)
    features = basic_image_features(image, SIGMA, FLATNESS)
    classes = gtt.classify(image, SIGMA, flatness=FLATNESS)
    seconds = time.perf_counter() - start

    figure, panels = pyplot.subplots(2, 2, figsize=(12.5, 10), layout="constrained")
    panels[0, 0].imshow(image, "gray", vmin=0, vmax=255)
    panels[0, 1].imshow(icons, "gray", vmin=0, vmax=1)
    bif.plot(features, ax=panels[1, 0])
    gtt.plot_classes(classes, ax=panels[1, 1])
    titles = "Photograph", "Icons of least total variation", "Basic image features", "GTT classes"
    for axes, title in zip(panels.flat, titles, strict=True):
        axes.set(title=title, xticks=[], yticks=[])
    path = Path(folder, "structure.png")
    with io.atomic(path) as temporary:
        figure.savefig(temporary, dpi=110)
    print(f"icons, basic image features and GTT classes in {seconds:.2f} s; see {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
