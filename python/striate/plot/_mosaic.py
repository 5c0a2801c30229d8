"""An image beside its icon mosaics: figure 2 of the GTT paper."""

import math
from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from striate.plot._figures import new_figure


def draw_mosaics(pictures: Mapping[str, NDArray[np.float32]]) -> Figure:
    """Draw titled pictures of one size, with values from 0 to 1, up to three in a row."""
    height, width = next(iter(pictures.values())).shape[:2]
    columns = min(len(pictures), 3)
    rows = math.ceil(len(pictures) / columns)
    size = (5 * columns, rows * (0.4 + 5 * min(max(height / width, 0.2), 2)))
    figure = new_figure(*size)
    axes = figure.subplots(rows, columns, squeeze=False)
    for ax in axes.flat:
        ax.set_axis_off()
    for ax, (title, picture) in zip(axes.flat, pictures.items(), strict=False):
        ax.imshow(picture, cmap="gray", vmin=0, vmax=1)
        ax.set_title(title)
    return figure
