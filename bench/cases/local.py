"""Peaks, disks, minimax paths and modes."""

from functools import partial

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import pdist, squareform
from skimage.morphology import local_maxima
from sklearn.cluster import HDBSCAN

import local_peers
import striate
from cases.registry import SHAPES, case, colour, size
from mode_peer import numpy_mode
from striate.local import distance_to_minimum


def smooth_map(shape):
    """It has no plateaus, on which OpenCV's peaks would be wrong."""
    return ndimage.gaussian_filter(np.random.default_rng(0).random(shape, np.float32), 2)


def points_in(shape):
    return np.random.default_rng(0).integers(12, np.subtract(shape, 12), (np.prod(shape) // 100, 2))


@case("local_peaks", (127, 127), *SHAPES, (1531, 1531))
def peaks(shape):
    values = smooth_map(shape)
    yield size(shape), partial(striate.local_peaks, values)
    yield "OpenCV", partial(local_peers.opencv_peaks, values)
    yield "scikit-image", partial(local_maxima, values)


@case("local_peaks")
def plateaus(shape):
    values = colour(shape)[..., 1].copy()
    yield f"{size(shape)} uint8, with plateaus", partial(striate.local_peaks, values)
    yield "scikit-image", partial(local_maxima, values)


@case("local.distance_to_minimum")
def radii(shape):
    values, points = smooth_map(shape), points_in(shape)
    yield f"{size(shape)}, {len(points)} points", partial(distance_to_minimum, values, points)
    yield "OpenCV", partial(local_peers.opencv_radii, values, points)


@case("disk_statistics")
def disks(shape):
    arguments = smooth_map(shape), points_in(shape), 12
    yield f"{size(shape)}, {len(arguments[1])} disks", partial(striate.disk_statistics, *arguments)
    yield "NumPy", partial(local_peers.numpy_disks, *arguments)


def distances(count):
    return squareform(pdist(np.random.default_rng(0).normal(size=(count, 3))))


@case("minimax_distances", 60, 2000)
def paths(count):
    matrix = distances(count)
    yield f"{count} items", partial(striate.minimax_distances, matrix)
    yield "SciPy", partial(local_peers.scipy_minimax, matrix)


@case("minimax_clusters", 60, 2000)
def clusters(count):
    matrix = distances(count)
    yield f"{count} items", partial(striate.minimax_clusters, matrix)
    peer = HDBSCAN(metric="precomputed", min_samples=1, copy=True)
    yield "scikit-learn", partial(peer.fit_predict, matrix)


@case("find_mode", (300, 3), (50_000, 30))
def mode(shape):
    samples = np.random.default_rng(0).gamma(3, size=shape).astype(np.float32)
    yield size(shape), partial(striate.find_mode, samples)
    yield "NumPy", partial(numpy_mode, samples)
