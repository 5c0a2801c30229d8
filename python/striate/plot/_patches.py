"""The atlas of a study of patches, and the classes that it gives.

Arrays of cells begin with the axes (polarities, bends, twists), and `shapes` has each cell's three
angles. A sheet has a row for each polarity, and in it a group of twists for each bend.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Circle, Patch
from matplotlib.typing import ColorType
from numpy.typing import NDArray

from striate.plot._figures import new_figure
from striate.plot._labels import BIF_COLOURS
from striate.plot._profile_panels import RED, Array, colour_bar

_SIDE = 19
_PITCH = (23, 26)  # From one patch to the next, across and down, in samples.
_GAP = 8  # Between groups of one bend.


def class_colours(classes: int) -> list[ColorType]:
    """Return a colour for flat pixels, and then one for each class."""
    palette = colormaps["tab10"] if classes <= 10 else colormaps["turbo"].resampled(classes)
    return ["white", *(palette(label) for label in range(classes))]


def patch_sheet(ax: Axes, patches: Array, shapes: Array) -> AxesImage:
    """Draw every cell's patch, each with its own range as black to white."""
    x, y = _lay_out(ax, shapes)
    sheet = np.full((y.max() + _SIDE, x.max() + _SIDE), np.nan)
    for cell in np.ndindex(x.shape):
        sheet[y[cell] :, x[cell] :][:_SIDE, :_SIDE] = _full_range(patches[cell])
    left, (bottom, right) = -_SIDE / 2, np.subtract(sheet.shape, _SIDE / 2)
    return ax.imshow(sheet, "gray", extent=(left, right, bottom, left), interpolation="none")


def draw_patch_atlas(
    patches: Array,
    shapes: Array,
    labels: NDArray[np.uint8],
    names: Sequence[str],
    images: Array,
    few: float,
) -> Figure:
    """Draw each cell's patch, its basic image feature and its effective `images`.

    `labels` are indices into `names`. Numbers of images under `few` are red.
    """
    x, y = _centres(labels.shape)
    figure = new_figure(max(x.max() / 28, 3) + 3, max(y.max() / 28, 2) + 2.8)
    ax = figure.subplots()
    colour_bar(patch_sheet(ax, patches, shapes), "intensity, with each patch's range as 1")
    for cell in np.ndindex(labels.shape):
        across, down = float(x[cell]), float(y[cell])
        ring = BIF_COLOURS[labels[cell]]
        ax.add_patch(Circle((across, down), _SIDE / 2, fill=False, color=ring, linewidth=4))
        colour = RED if images[cell] < few else "black"
        ax.text(across, down + 11, f"{images[cell]:.0f}", ha="center", va="top", size=7, c=colour)
    keys = [Patch(fc=BIF_COLOURS[k], ec="k", label=names[k]) for k in np.unique(labels)]
    title = "Rings: basic image features. Numbers: effective images."
    figure.legend(handles=keys, loc="outside lower center", ncols=4, frameon=False, title=title)
    return figure


def draw_patch_classes(forms: Array, shapes: Array, labels: NDArray[np.uint8]) -> Figure:
    """Draw each class's typical form, above a sheet of the cells' `labels`, which run from 1."""
    figure = new_figure(9, 8.5)
    above, below = figure.subfigures(2, 1, squeeze=False, height_ratios=(1, 4))[:, 0]
    colours = class_colours(len(forms))
    for label, ax in enumerate(above.subplots(1, len(forms), squeeze=False)[0], 1):
        picture = ax.imshow(_full_range(forms[label - 1]), "gray", interpolation="none")
        ax.set(title=f"class {label}", xticks=[], yticks=[], facecolor=colours[label])
    colour_bar(picture, "intensity")
    ax = below.subplots()
    x, y = _lay_out(ax, shapes)
    for cell in np.ndindex(labels.shape):
        across, down = float(x[cell]), float(y[cell])
        ax.add_patch(Circle((across, down), _SIDE / 2, color=colours[labels[cell]]))
        ax.text(across, down, str(labels[cell]), ha="center", va="center", color="white")
    return figure


def _centres(grid: tuple[int, ...]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the x and y of each cell on a sheet."""
    row, bend, twist = np.indices(grid)
    return bend * (grid[2] * _PITCH[0] + _GAP) + twist * _PITCH[0], row * _PITCH[1]


def _lay_out(ax: Axes, shapes: Array) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Give a sheet its limits, and ticks at its cells' median angles. Return their centres."""
    x, y = _centres(shapes.shape[:3])
    ax.set(xlim=(-12, x.max() + 12), ylim=(y.max() + 16, -12), xticks=[], yticks=[])
    ax.set(facecolor="#ebe6dc", aspect="equal")
    if x.size > 1:
        polarity, bend, twist = np.moveaxis(np.degrees(shapes), -1, 0)
        ax.set_yticks(y[:, 0, 0], _degrees(np.median(polarity, axis=(1, 2))))
        ax.set_xticks(x[0].ravel(), _degrees(np.median(twist, axis=0).ravel()))
        ax.set(ylabel="polarity, from dark (bottom) to light (top)", xlabel="twist")
        top = ax.secondary_xaxis("top")
        top.set_ticks(x[0].mean(axis=1), _degrees(np.median(bend, axis=(0, 2))))
        top.set_xlabel("bend, from slopes to lines and saddles")
    return x, y


def _full_range(patch: Array) -> Array:
    return np.asarray((patch - np.nanmin(patch)) / (np.nanmax(patch) - np.nanmin(patch)))


def _degrees(angles: Array) -> list[str]:
    return [f"{round(angle)}°".replace("-", "−") for angle in angles]
