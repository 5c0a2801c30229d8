"""The granularity spectrum in float64, with the transfer function of ImageJ's band-pass filter."""

import numpy as np
from scipy import fft, ndimage


def exact_spectrum(values, mask, sizes):
    """As micaToolbox: cut the region out, take away its mean, and mirror it at its bounding box."""
    (box,) = ndimage.find_objects(mask.astype(np.uint8))
    values, mask = values[box].astype(np.float64), mask[box]
    cosines = fft.dctn((values - values[mask].mean()) * mask)
    down, across = (np.arange(side) / (2 * side) for side in mask.shape)
    squared_frequency = down[:, None] ** 2 + across**2
    blurs = (np.exp(-4 * size**2 * squared_frequency) for size in sizes)
    return np.array([fft.idctn(cosines * blur * (1 - blur))[mask].std() for blur in blurs])
