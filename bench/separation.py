"""How well `rgff.decompose` separates. Name some of: superposed targets pieced steady.

All but the first need STRIATE_DATA to name the folder that holds `butterflies/` and `camoevo/`.
"""

import os
import sys
from pathlib import Path

from harness import row, table

# isort: split
import numpy as np
from scipy.ndimage import distance_transform_edt
from sklearn.metrics import adjusted_rand_score

import butterfly_scenes as study
import mosaics
import striate
import superpositions as scenes
from striate.rgff import decompose

FIRST_SEED = 40200
UNSEEN_HABITATS = ("smallrock", "tree")  # these played no part in the method's design


def data(name):
    if "STRIATE_DATA" not in os.environ:
        sys.exit(f"set STRIATE_DATA to the folder that holds {name}/")
    return Path(os.environ["STRIATE_DATA"], name)


def superposed():
    def scores(image, sources):
        default = decompose(image).patterns
        published = decompose(image, method="published").patterns
        candidates = ([default.sum(axis=0)], published, default)
        return [*(scenes.separation(patterns, sources) for patterns in candidates), len(default)]

    table("Mean separation", "scenes", "count", "unsplit", "published", "default", "its patterns")
    for family, count in (
        (scenes.two_shapes, 60),
        (scenes.unequal_shapes, 48),
        (scenes.three_shapes, 24),
        (scenes.shape_on_texture, 48),
        (scenes.two_shapes_on_texture, 48),
        (scenes.unlike_textures, 72),
        (scenes.two_textures, 48),
    ):
        means = np.mean([scores(*family(FIRST_SEED + i)) for i in range(count)], axis=0)
        row(family.__name__.replace("_", " "), count, *means)


def butterflies(count, unseen):
    """(scene, mask) at 256 x 256."""
    folder, rng = data("butterflies"), np.random.default_rng(FIRST_SEED)
    cells = [c for c in study.cells(folder) if (c["habitat"] in UNSEEN_HABITATS) == unseen]
    for index in rng.permutation(len(cells))[:count]:
        yield study.close_up(study.stimulus(folder, cells[index], rng))[:2]


def targets():
    def scores(scene, mask):
        grey = scene @ [0.2126, 0.7152, 0.0722]
        seen = striate.LogGaborBank().responses(grey).real.sum(axis=(0, 1))
        alone = (seen * (distance_transform_edt(~mask) <= 8)).ravel()
        results = decompose(scene, method="published"), decompose(grey), decompose(scene)
        candidates = [[seen], *(result.patterns for result in results)]
        return [max(np.corrcoef(p.ravel(), alone)[0, 1] for p in one) for one in candidates]

    table("Mean isolation", "habitats", "count", "unsplit", "published", "in grey", "default")
    for name, unseen in (("five used in the design", False), ("two others", True)):
        row(name, 60, *np.mean([scores(*pair) for pair in butterflies(60, unseen)], axis=0))


def texture_sets():
    def photographs(folder, *names):
        paths = (data(folder) / "backgrounds" / f"{name}.jpg" for name in names)
        pictures = [striate.io.read_pixels(path) / 255 for path in paths]
        steps = [max(1, picture.shape[1] // 1000) for picture in pictures]
        return [picture[::step, ::step] for picture, step in zip(pictures, steps, strict=True)]

    unseen = photographs("butterflies", "smallrock1", "tree1", "tree2")
    unseen += photographs("camoevo", "leaf0", "scrub0")
    yield "brick, grass and gravel", mosaics.grey_textures()
    yield "unseen habitats", unseen
    yield "the same, in grey", [picture @ [0.2126, 0.7152, 0.0722] for picture in unseen]


def pieced():
    def scores(image, labels):
        count, truth = labels.max() + 1, labels[2::4, 2::4].ravel()
        results = (decompose(image), decompose(image, count, arrangement="regions"))
        found = [result.regions[2::4, 2::4].ravel() for result in results]
        found += mosaics.k_means_variants(image, count)
        return [adjusted_rand_score(truth, one) for one in found]

    columns = ("default", "told the count and arrangement", "the best k-means, told the count")
    table("Mean adjusted Rand index on mosaics", "textures", "count", *columns)
    for name, textures in texture_sets():
        means = np.mean([scores(*mosaics.mosaic(FIRST_SEED + i, textures)) for i in range(24)], 0)
        row(name, 24, *means[:2], means[2:].max())


def steady():
    def agrees(first, second):
        count = len(first)
        if count != len(second):
            return False
        matrix = np.corrcoef(np.concatenate([first, second]).reshape(2 * count, -1))
        return matrix[:count, count:].max(axis=1).min() > 0.9

    def kept(image, rng):
        plain = decompose(image[:, 1:]).patterns
        noise = rng.normal(0, 0.02 * image.std(), image[:, 1:].shape)
        return (
            agrees(plain, decompose(image[:, :0:-1]).patterns[..., ::-1]),
            agrees(plain[..., :-1], decompose(image[:, :-1]).patterns[..., 1:]),
            agrees(plain, decompose(image[:, 1:] + noise).patterns),
        )

    table("Share of scenes that keep every pattern", "scenes", "flip", "shift", "noise")
    rng, textures = np.random.default_rng(0), dict(texture_sets())["unseen habitats"]
    for name, images in (
        ("a shape on a texture", (scenes.shape_on_texture(FIRST_SEED + i)[0] for i in range(40))),
        ("mosaics", (mosaics.mosaic(FIRST_SEED + i, textures)[0] for i in range(40))),
        ("butterflies", (scene / 255 for scene, _ in butterflies(40, unseen=True))),
    ):
        row(name, *np.mean([kept(image, rng) for image in images], axis=0))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("superposed", "targets", "pieced", "steady"):
        globals()[part]()
