"""Figures 10 and 13 of the GTT paper: real profiles near the modes, and where they lie."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from striate.plot._figures import new_figure
from striate.plot._profile_panels import Array, curve_axes

_MARK = "#ff3b30"
_LONGEST_NAME = 36


class ExampleColumn(NamedTuple):
    """A real profile, its bin's mode, and two pictures with the profile's (start, end) in each."""

    phase: float
    mode: Array
    profile: Array
    patch: NDArray[np.uint8]
    ends_in_patch: Array
    overview: NDArray[np.uint8]
    ends_in_overview: Array
    name: str


def draw_profile_examples(positions: Array, columns: Sequence[ExampleColumn]) -> Figure:
    """Draw each example over its mode, in its patch, and in its image."""
    figure = new_figure(3.8 * len(columns), 9)
    grid = figure.subplots(3, len(columns), squeeze=False)
    for column, (curve, patch, whole) in zip(columns, grid.T, strict=True):
        curve_axes(curve, positions, f"Phase {column.phase:.2f}")
        curve.plot(positions, column.mode, color="0.75", linewidth=4, label="mode")
        curve.plot(positions, column.profile, "k", label="nearest profile")

        start, end = column.ends_in_patch
        patch.imshow(column.patch, "gray", vmin=0, vmax=255, interpolation="none")
        patch.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": _MARK})
        whole.imshow(column.overview, "gray", vmin=0, vmax=255, interpolation="none")
        whole.plot(*column.ends_in_overview.T, color=_MARK)
        whole.plot(*column.ends_in_overview.mean(axis=0), "o", ms=20, mfc="none", mec=_MARK)
        name = column.name[-_LONGEST_NAME:].encode(errors="replace").decode()
        whole.set_title(name, parse_math=False)
        for axes in (patch, whole):
            axes.set_axis_off()
    grid[0, 0].set_ylabel("canonical intensity")
    grid[0, 0].legend(frameon=False, fontsize=8)
    return figure
