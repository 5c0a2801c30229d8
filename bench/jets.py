"""Jets beside OpenCV, DIPlib and an FFT; and the classifiers beside the jet that they contain."""

from functools import partial
from itertools import product

import harness  # isort: skip
import diplib
import numpy as np
from scipy.stats import gmean

from jet_peers import SECOND_ORDER, fft_jet, numpy_bifs, opencv_jet
from striate.bif import basic_image_features, bif_columns
from striate.gtt import classify
from striate.jets import jet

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
    for section in (by_sigma, by_input, by_order, profiles, classifiers, others):
        section()
