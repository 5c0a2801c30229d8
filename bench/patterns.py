"""RGFF, VP_T and their primitives beside their peers, on one thread unless stated."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import peak_gigabytes, race, row, table

# isort: split
import cv2
import numpy as np
import skimage.data
from scipy import ndimage, special
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import pdist, squareform
from skimage.morphology import local_maxima
from sklearn.cluster import HDBSCAN

import striate
from peers import pyfftw_energy, scipy_energy
from striate.local import distance_to_minimum

decompose = partial(striate.rgff.decompose, threads=1)


def milliseconds(*calls):
    return [1e3 * seconds for seconds in race(*calls, seconds=0.3)]


def pipelines():
    columns = ("peer's bank", "decompose", "÷ peer", "2 threads", "published", "vp", "÷ decompose")
    table("RGFF and VP_T, ms", "image", *columns)
    for name, image in (
        ("camera", np.float32(skimage.data.camera()[::4, ::4] / 255)),
        ("camera", np.float32(skimage.data.camera()[::2, ::2] / 255)),
        ("grass", skimage.data.grass()[:256, :256] / 255),
        ("astronaut", skimage.data.astronaut()),
        ("rocket", skimage.data.rocket()),
        ("retina", skimage.data.retina()[:1024, :1024]),
    ):
        shape = image.shape[:2]
        grey = np.float32(image if image.ndim == 2 else image.mean(axis=2))
        empty = image.copy()
        empty[40:60, 40:70] = image[70:90, 40:70]
        fftw, scipy, ours, two, published, vp = milliseconds(
            partial(pyfftw_energy(shape), grey),
            partial(scipy_energy(shape), grey),
            partial(decompose, image),
            partial(decompose, image, threads=2),
            partial(decompose, image, method="published"),
            partial(striate.target.vp, image, empty, threads=1),
        )
        peer, kind = min(fftw, scipy), f"{image.dtype}{' RGB' * (image.ndim == 3)}"
        label = f"{name}, {shape[0]}×{shape[1]} {kind}"
        row(label, peer, ours, ours / peer, two, published, vp, vp / ours)


def opencv_peaks(values):
    """Unlike `local_peaks`, this reports every pixel of a plateau."""
    return cv2.findNonZero(cv2.compare(values, cv2.dilate(values, None), cv2.CMP_GE))


def opencv_radii(values, points):
    slopes = cv2.compare(values, cv2.erode(values, None), cv2.CMP_GT)
    return cv2.distanceTransform(slopes, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[tuple(points.T)]


def numpy_disks(values, points, radius):
    """The same prefix sums in NumPy, for one radius and disks that need no clipping."""
    values = values.astype(np.float64)
    terms = np.stack([values, values * values, special.xlogy(values, values)], axis=-1)
    prefix = np.pad(terms.cumsum(axis=1), ((0, 0), (1, 0), (0, 0)))
    dy = np.arange(-radius, radius + 1)
    half = np.sqrt(radius**2 - dy**2).astype(int)
    y, x = points[:, :1] + dy, points[:, 1:]
    total, squares, logs = (prefix[y, x + half + 1] - prefix[y, x - half]).sum(axis=1).T
    mean = total / (2 * half + 1).sum()
    variance = squares / (2 * half + 1).sum() - mean**2
    return mean, np.sqrt(variance), variance / mean, np.log(total) - logs / total


def scipy_minimax(distances):
    return squareform(cophenet(linkage(squareform(distances, checks=False), "single")))


def compare(function, size, arguments, peer_name, peer):
    ours, theirs = milliseconds(partial(function, *arguments, threads=1), partial(peer, *arguments))
    row(f"`{function.__name__}`", size, ours, peer_name, theirs, theirs / ours)


def primitives():
    table("Primitives, ms", "function", "size", "Striate", "peer", "peer's time", "speed-up")
    cv2.setNumThreads(1)
    rng = np.random.default_rng(0)
    for side in (127, 1531):
        values = ndimage.gaussian_filter(rng.random((side, side), np.float32), 2)
        points = rng.integers(12, side - 12, size=(side * side // 100, 2))
        size = f"{side}×{side}"
        compare(striate.local_peaks, size, [values], "scikit-image", local_maxima)
        compare(striate.local_peaks, size, [values], "OpenCV (no plateaus)", opencv_peaks)
        size += f", {len(points)} points"
        compare(distance_to_minimum, size, [values, points], "OpenCV", opencv_radii)
        compare(striate.disk_statistics, size, [values, points, 12], "NumPy", numpy_disks)
    for count in (60, 2000):
        distances = squareform(pdist(rng.normal(size=(count, 3))))
        compare(striate.minimax_distances, count, [distances], "SciPy", scipy_minimax)
        peer = HDBSCAN(metric="precomputed", min_samples=1, copy=True).fit_predict
        compare(striate.minimax_clusters, count, [distances], "scikit-learn HDBSCAN", peer)


def large():
    table("A 12-megapixel photograph", "call", "peak memory, GB")
    start = (
        "import numpy as np, skimage.data, striate\n"
        "image = np.tile(skimage.data.astronaut(), (6, 8, 1))[:3000, :4000]\n"
    )
    for call in ("rgff.decompose(image)", "target.vp(image, image[::-1])"):
        row(f"`{call}`", peak_gigabytes(f"{start}striate.{call}"))


def command():
    table("The command, with its figure", "image", "seconds")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rocket.png")
        striate.io.write_png(path, skimage.data.rocket() / 255)
        line = [sys.executable, "-m", "striate", "patterns", path, "--out", folder, "--overwrite"]
        row("rocket", *race(partial(subprocess.check_output, line), rounds=2))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("pipelines", "primitives", "large", "command"):
        globals()[part]()
