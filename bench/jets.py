"""Jets beside OpenCV, DIPlib and an FFT; pixel features beside bioimage-cpp and fastfilters2; and
the classifiers beside the jet that they contain. Name sections as arguments to run only those.
"""

import sys
from functools import partial
from itertools import product

import harness  # isort: skip
import diplib
import numpy as np
from scipy.stats import gmean

from jet_peers import SECOND_ORDER, fft_jet, numpy_bifs, opencv_jet
from pixel_peers import DEFAULT, ILASTIK, bioimage_features, fastfilters_features
from striate.bif import basic_image_features, bif_columns
from striate.gtt import classify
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


def profiles():
    harness.table("A profile of a million samples, ms", "sigma", "jet", "scipy.fft")
    profile = noise(2**20)
    for sigma in (1, 8, 14.9, 29, 1000):
        ours, fft = partial(jet, profile, sigma, threads=1), fft_jet(profile.shape, sigma)
        harness.row(sigma, *(1e3 * t for t in race(ours, partial(fft, profile))))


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


def classifiers():
    harness.table(
        "Classifiers, in units of the time of jet",
        *("image", "sigma", "jet, ms", "BIFs", "oriented", "classify", "OpenCV + NumPy BIFs"),
    )
    oriented = partial(basic_image_features, oriented=True)
    for image in (noise(64, 64), noise(256, 256), noise(512, 512), noise(1021, 1531)):
        for sigma in (1, 2, 8):
            calls = (jet, basic_image_features, oriented, classify)
            alone, *others = race(*(partial(call, image, sigma, threads=1) for call in calls))
            others += race(lambda i=image, s=sigma: numpy_bifs(opencv_jet(i, s), s), rounds=2)
            harness.row(image.shape, sigma, 1e3 * alone, *(t / alone for t in others))


def others():
    harness.table("Other inputs at sigma 2, ms", "call", "one thread", "two threads")
    calls = {
        "jet to order 4, 512 x 512": partial(jet, noise(512, 512), 2, 4),
        "jet, 512 x 512 float64": partial(jet, rng.random((512, 512)), 2),
        "jet, 512 x 512 RGB uint8": partial(jet, np.uint8(255 * noise(512, 512, 3)), 2),
        "jet, 1,000 of 32 x 32": partial(jet, noise(1000, 32, 32), 2),
        "jet, 10,000 profiles of 64": partial(jet, noise(10_000, 64), 2, profiles=True),
        "classify, 3000 x 4000": partial(classify, noise(3000, 4000), 2),
        "bif_columns, 512 x 512": partial(bif_columns, noise(512, 512), 2),
    }
    for name, call in calls.items():
        harness.row(name, *(1e3 * t for t in race(*(partial(call, threads=n) for n in (1, 2)))))


if __name__ == "__main__":
    sections = by_sigma, by_input, by_order, profiles, image_features, volume_features
    for section in (*sections, volume_memory, classifiers, others):
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()
