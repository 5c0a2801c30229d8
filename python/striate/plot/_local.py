"""The figure of disk statistics."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from striate.plot._figures import new_figure


def draw_disk_statistics(
    points: NDArray[np.intp], fields: dict[str, NDArray[np.float64]]
) -> Figure:
    """One panel per field, with its values as colours at `points`."""
    figure = new_figure(3.4 * len(fields), 3)
    for index, (name, values) in enumerate(fields.items(), 1):
        axes = figure.add_subplot(1, len(fields), index, title=name, aspect="equal")
        figure.colorbar(axes.scatter(points[:, 1], points[:, 0], c=values, s=12))
        axes.invert_yaxis()
    return figure
