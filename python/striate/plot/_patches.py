"""The atlas of a study of patches."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Patch
from numpy.typing import NDArray

from striate.plot._figures import new_figure
from striate.plot._labels import BIF_COLOURS
from striate.plot._profile_panels import RED, Array, colour_bar

_PITCH = np.array([23, 26])  # From one patch to the next, across and down, in samples.
_GAP = 8  # Between groups of one bend.


def draw_patch_atlas(
    patches: Array,
    shapes: Array,
    labels: NDArray[np.uint8],
    names: Sequence[str],
    images: Array,
    few: float,
) -> Figure:
    """Draw a row for each polarity, and in it a group of twists for each bend.

    All arrays begin with the axes (polarities, bends, twists). `shapes` has each cell's three
    angles, `labels` its basic image feature as an index into `names`, and `images` its effective
    images, which are red if under `few`.
    """
    rows, bends, twists = labels.shape
    group = twists * _PITCH[0] + _GAP
    width, height = bends * group - _GAP, rows * _PITCH[1]
    figure = new_figure(max(width / 28, 3) + 2, max(height / 28, 3) + 1.8)
    ax = figure.subplots()
    for cell in np.ndindex(labels.shape):
        x, y = cell[1] * group + cell[2] * _PITCH[0], cell[0] * _PITCH[1]
        patch = patches[cell] - np.nanmin(patches[cell])
        extent = (x - 9.5, x + 9.5, y + 9.5, y - 9.5)
        picture = ax.imshow(patch / np.nanmax(patch), "gray", extent=extent, interpolation="none")
        ax.add_patch(Circle((x, y), 9.5, fill=False, color=BIF_COLOURS[labels[cell]], linewidth=4))
        colour = RED if images[cell] < few else "black"
        ax.text(x, y + 11, f"{images[cell]:.0f}", ha="center", va="top", size=7, color=colour)
    ax.set(xlim=(-12, width - 11), ylim=(height - 10, -12), xticks=[], yticks=[])
    ax.set_facecolor("#ebe6dc")
    colour_bar(picture, "intensity, with each patch's range as 1")

    if labels.size > 1:
        polarity, bend, twist = np.moveaxis(np.degrees(shapes), -1, 0)
        lefts = np.arange(bends) * group
        columns = (lefts[:, None] + np.arange(twists) * _PITCH[0]).ravel()
        ax.set_yticks(np.arange(rows) * _PITCH[1], _degrees(np.median(polarity, axis=(1, 2))))
        ax.set_xticks(columns, _degrees(np.median(twist, axis=0).ravel()))
        ax.set(ylabel="polarity, from dark (bottom) to light (top)", xlabel="twist")
        top = ax.secondary_xaxis("top")
        top.set_ticks(lefts + (twists - 1) * _PITCH[0] / 2, _degrees(np.median(bend, axis=(0, 2))))
        top.set_xlabel("bend, from slopes to lines and saddles")
    keys = [Patch(fc=BIF_COLOURS[k], ec="k", label=names[k]) for k in np.unique(labels)]
    title = "Rings: basic image features. Numbers: effective images."
    figure.legend(handles=keys, loc="outside lower center", ncols=4, frameon=False, title=title)
    return figure


def _degrees(angles: Array) -> list[str]:
    return [f"{round(angle)}°".replace("-", "−") for angle in angles]
