"""One row of features for each image."""

from functools import partial

import numpy as np
from PIL import Image

import features_peer
from cases.registry import case, colour, grey, scratch, size
from striate import features


def scripts(run):
    """The peers omit the `gtt` set, and have their plans and gains made already."""
    for name in "SciPy", "pyFFTW":
        yield name, partial(run, name.lower(), True, True)


@case("features.Extractor")
def extractor(shape):
    image = grey(shape)
    yield size(shape), partial(features.Extractor(), image)
    yield from scripts(lambda *options: features_peer.features(*options, image))


@case("features.FeatureTransformer", (50, 32, 32), (4, 300, 400))
def transformer(shape):
    images = np.array([np.roll(grey(shape[1:]), shift) for shift in range(shape[0])])
    yield size(shape), partial(features.FeatureTransformer().transform, images)
    yield from scripts(lambda *options: [features_peer.features(*options, one) for one in images])


@case("features.write_features", (20, 72, 96), (3, 750, 1000))
def table(shape):
    folder = scratch()
    paths = [folder / f"{index}.jpg" for index in range(shape[0])]
    for path in paths:
        Image.fromarray(colour(shape[1:])).save(path)
    write = partial(features.write_features, folder, folder / "table.csv", restart=True)
    yield f"{shape[0]} JPEGs of {size(shape[1:])}", write
    yield from scripts(lambda *options: [features_peer.describe(*options, p) for p in paths])
