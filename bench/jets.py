"""Jets beside OpenCV, DIPlib and an FFT; pixel features beside bioimage-cpp and fastfilters2.

Name sections as arguments to run only those.
"""

import sys
from functools import partial
from itertools import product

import harness  # isort: skip
import diplib
import numpy as np
from scipy.stats import gmean

from jet_peers import fft_jet, opencv_jet
from oracles.jets import SECOND_ORDER
from pixel_peers import DEFAULT, ILASTIK, bioimage_features, fastfilters_features
from striate.jets import jet
from striate.pixels import pixel_features

rng = np.random.default_rng(0)
race = partial(harness.race, seconds=0.15)
SIGMAS = (1, 2, 4, 8, 16)


def noise(*shape):
    return rng.random(shape, np.float32)


def diplib_jet(image, sigma):
    diplib.SetNumberOfThreads(1)
    return [diplib.Gauss(image, [sigma], list(orders)) for orders in SECOND_ORDER]


def by_sigma():
    harness.table(
        "Second-order jet of 1024 x 1024, ms",
        *("sigma", "jet", "with out=", "two threads", "OpenCV", "DIPlib", "scipy.fft"),
    )
    image, out = noise(1024, 1024), np.empty((6, 1024, 1024), np.float32)
    for sigma in (0.5, 1, 2, 3.7, 4, 8, 16, 64, 1000):
        ours = race(
            partial(jet, image, sigma, threads=1),
            partial(jet, image, sigma, out=out, threads=1),
            partial(jet, image, sigma, out=out, threads=2),
        )
        peers = [partial(peer, image, sigma) for peer in (opencv_jet, diplib_jet)]
        near = [1e3 * t for t in race(*peers, rounds=2)] if sigma <= 16 else ["", ""]
        (fft,) = race(partial(fft_jet(image.shape, sigma), image))
        harness.row(sigma, *(1e3 * t for t in ours), *near, 1e3 * fft)


def by_input():
    harness.table(
        "Speed-up over OpenCV", "image", *(f"sigma {s}" for s in SIGMAS), "geometric mean"
    )
    images = [noise(32, 32), noise(256, 256), noise(321, 481), noise(512, 512), noise(1021, 1531)]
    for image in [*images, np.uint8(255 * noise(480, 640))]:
        times = [
            race(partial(jet, image, s, threads=1), partial(opencv_jet, image, s)) for s in SIGMAS
        ]
        ratios = [peer / ours for ours, peer in times]
        harness.row(f"{image.shape} {image.dtype}", *ratios, gmean(ratios))


def by_order():
    sigmas = 0.5, 1, 2, 4
    harness.table(
        "Speed-up over OpenCV, by order", "image", "order", *(f"sigma {s}" for s in sigmas)
    )
    for shape, order in product([(72, 96), (750, 1000), (3000, 4000)], range(3)):
        image = noise(*shape)
        times = [
            race(partial(jet, image, s, order, threads=1), partial(opencv_jet, image, s, order))
            for s in sigmas
        ]
        harness.row("×".join(map(str, shape)), order, *(peer / ours for ours, peer in times))


def feature_table(title, cases):
    """Each case is a shape, the features, the peer's name and the peer."""
    sigmas = 1, 1.6, 2.5, 3.5, 5, 7, 10
    harness.table(
        f"{title}: ms, and speed-up over the peer",
        *("input", "features", "peer", *(f"sigma {s}" for s in sigmas), "all in one call"),
    )
    for shape, features, name, peer in cases:
        image, cells = noise(*shape), []
        for chosen in [*([sigma] for sigma in sigmas), sigmas]:
            call = partial(pixel_features, image, chosen, features, len(shape) == 3, threads=1)
            ours, theirs = race(call, partial(peer, image, chosen), rounds=2)
            cells.append(f"{1e3 * ours:.3g} ({theirs / ours:.1f}×)")
        kind = "default" if features == DEFAULT else "ilastik's"
        harness.row("×".join(map(str, shape)), kind, name, *cells)


def bioimage_cases(*shapes):
    for shape, features in product(shapes, (DEFAULT, ILASTIK)):
        yield shape, features, "bioimage-cpp", partial(bioimage_features, features=features)


def bioimage_array(image, sigmas):
    return np.concatenate(bioimage_features(image, sigmas), axis=-1)


def image_features():
    shapes = (128, 128), (480, 640), (1021, 1531)
    fast = [(shape, ILASTIK, "fastfilters2", fastfilters_features) for shape in shapes]
    joined = [(shape, DEFAULT, "bioimage-cpp, joined", bioimage_array) for shape in shapes]
    feature_table("Pixel features of images", [*bioimage_cases(*shapes), *joined, *fast])


def volume_features():
    feature_table("Pixel features of volumes", bioimage_cases((48, 48, 48), (50, 90, 130)))


def volume_memory():
    sigmas = 1, 3.5, 10
    harness.table(
        "Scratch memory for 100 x 512 x 512 on one thread, MB",
        *("feature", *(f"sigma {s}" for s in sigmas)),
    )
    setup = (
        "import numpy as np; from striate import pixel_features\n"
        "volume = np.random.default_rng(0).integers(0, 256, (100, 512, 512), np.uint8)\n"
        "out = np.ones((*volume.shape, 3), np.float32)\n"
        "pixel_features(volume[:1, :9], 1, volume=True, threads=1); import psutil\n"
    )
    before = harness.peak_gigabytes(setup)
    for name in ("hessian", "structure_tensor"):
        calls = (f"pixel_features(volume, {s}, {name!r}, True, out=out, threads=1)" for s in sigmas)
        harness.row(
            name, *(round(1e3 * (harness.peak_gigabytes(setup + c) - before)) for c in calls)
        )


if __name__ == "__main__":
    for section in by_sigma, by_input, by_order, image_features, volume_features, volume_memory:
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()
