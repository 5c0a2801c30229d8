"""The paper's equations in float64, on whole maps and brute-force disks."""

import numpy as np
from scipy import ndimage, stats


def peaks(values):
    highest = (values == ndimage.maximum_filter(values, 3)) & (values >= 0.3 * values.max())
    return np.argwhere(highest)


def radii(values):
    return ndimage.distance_transform_edt(values > ndimage.minimum_filter(values, 3))


def features(response, share, radius, points):
    """T1-T5, as (5, points)."""
    y, x = np.indices(share.shape)
    rows = []
    for point in map(tuple, points):
        disk = share[np.hypot(y - point[0], x - point[1]) <= radius[point] + 1e-9]
        phase = np.arctan(response[point].real / response[point].imag)
        rows.append(
            (phase, share[point], disk.std(), disk.var() / disk.mean(), stats.entropy(disk))
        )
    return np.transpose(rows)


def differences(a, b):
    """Equations 8 and 9, for features on the first axis."""
    gaps = abs(a - b)
    gaps[0] = abs(np.arctan(np.tan(gaps[0])))
    return gaps
