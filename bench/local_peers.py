"""Peaks, disks and minimax paths, as other libraries give them."""

import cv2
import numpy as np
from scipy import special
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import squareform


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
