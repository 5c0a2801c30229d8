"""Find coins from a few strokes, with a random forest on pixel features: classify_pixels.py FOLDER.

The light falls off across the picture, so no single grey level tells the coins from the table.
"""

import sys
from pathlib import Path

import numpy as np
import skimage.data
from matplotlib import pyplot
from sklearn.ensemble import RandomForestClassifier

import striate

SIGMAS = (1, 2, 4, 8)
FEATURES = ("intensity", "gradient", "hessian", "structure_tensor")
TABLE, COIN = 1, 2


def strokes(shape):
    """What a user might paint: a cross on each of six coins, and some lines on the table."""
    labels = np.zeros(shape, np.uint8)
    for y, x, radius in (
        (54, 44, 20), (44, 335, 27), (124, 205, 17), (198, 43, 16), (260, 172, 26), (264, 301, 21),
    ):  # fmt: skip
        for side in (-radius - 7, radius + 7):  # just outside the rim
            labels[y + side, x - 8 : x + 8] = labels[y - 8 : y + 8, x + side] = TABLE
        labels[y - 1 : y + 2, x - radius : x + radius] = COIN
        labels[y - radius : y + radius, x - 1 : x + 2] = COIN
    labels[[4, 5, 88, 89, 226, 227]] = TABLE
    labels[:, [72, 73, 74, -2, -1]] = TABLE
    labels[30:215, [127, 128, 129]] = TABLE
    return labels


def classify(features, labels):
    """Learn from the labelled pixels, and label them all."""
    forest = RandomForestClassifier(30, max_depth=10, random_state=0)
    forest.fit(features[labels > 0], labels[labels > 0])
    return forest.predict(features.reshape(-1, features.shape[-1])).reshape(labels.shape)


def main(folder="demo"):
    image = skimage.data.coins()
    labels = strokes(image.shape)
    features = striate.pixel_features(image, SIGMAS, FEATURES)
    found = classify(features, labels)

    figure, panels = pyplot.subplots(1, 3, figsize=(11, 3.2), layout="constrained")
    shown = "s2_structure_tensor_1"
    channel = striate.pixel_feature_names(SIGMAS, FEATURES).index(shown)
    panels[0].imshow(image, "gray")
    panels[0].imshow(np.ma.masked_equal(labels, 0), "cool", interpolation="nearest")
    panels[1].imshow(np.sqrt(features[..., channel]), "magma")
    panels[2].imshow(image, "gray")
    panels[2].imshow(np.ma.masked_equal(found, TABLE), "cool", vmin=TABLE, vmax=COIN, alpha=0.45)
    titles = "Strokes", f"One of {features.shape[-1]} features: {shown}", "Pixels called coin"
    for axes, title in zip(panels, titles, strict=True):
        axes.set(title=title, xticks=[], yticks=[])
    path = Path(folder, "pixel-features.jpg")
    with striate.io.atomic(path) as temporary:
        figure.savefig(temporary, dpi=100, format="jpg")
    print(f"{np.mean(found == COIN):.0%} of the pixels are coin; see {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
