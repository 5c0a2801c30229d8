"""How well `rgff.decompose` separates superposed sources. Pass a first seed to try others."""

import sys

from harness import row, table

# isort: split
import numpy as np

import striate
import superpositions as scenes


def informed(image, sources):
    """Patterns from giving each filter to the source that it matches best, knowing them."""
    even = striate.LogGaborBank().responses(image).real.reshape(60, -1)
    owners = (np.float32([scenes.bandpass(s).ravel() for s in sources]) @ even.T).argmax(axis=0)
    return [even[owners == owner].sum(axis=0) for owner in set(owners)]


def scores(image, sources):
    default = striate.rgff.decompose(image).patterns
    published = striate.rgff.decompose(image, method="published").patterns
    candidates = ([default.sum(axis=0)], published, default, informed(image, sources))
    return [*(scenes.separation(patterns, sources) for patterns in candidates), len(default)]


def main(first=40200):
    columns = ("unsplit", "published", "default", "knowing the sources", "patterns (default)")
    table("Mean separation", "scenes", "count", *columns)
    for family, count in (
        (scenes.two_shapes, 60),
        (scenes.unequal_shapes, 24),
        (scenes.three_shapes, 24),
        (scenes.shape_on_texture, 48),
        (scenes.two_shapes_on_texture, 24),
        (scenes.unlike_textures, 72),
        (scenes.two_textures, 24),
    ):
        means = np.mean([scores(*family(seed)) for seed in range(first, first + count)], axis=0)
        row(family.__name__.replace("_", " "), count, *means)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
