"""The figure of a mode."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from striate.plot._figures import new_figure


def draw_mode(peaks: NDArray[np.float64], covariance: NDArray[np.float64]) -> Figure:
    """Draw the first peak's coordinates with the aperture's width, and the others in grey."""
    figure = new_figure(6, 3.5)
    axes = figure.subplots()
    coordinates = np.arange(peaks.shape[1])
    for peak in peaks[1:]:
        axes.plot(coordinates, peak, "o", color="0.7")
    axes.errorbar(coordinates, peaks[0], np.sqrt(covariance.diagonal()), fmt="ko", elinewidth=0.8)
    axes.set(xlabel="coordinate", ylabel="mode ± aperture")
    axes.locator_params("x", integer=True, min_n_ticks=1)
    return figure
