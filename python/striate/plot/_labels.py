"""Maps of per-pixel classes, with a legend."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike

from striate.plot._figures import new_figure


def _shades(name: str, low: float, high: float, count: int) -> list[ColorType]:
    return [tuple(colour) for colour in colormaps[name](np.linspace(low, high, count))]


GTT_COLOURS = ("pink", "grey", "white", "black")
BIF_COLOURS = ("pink", "grey", "black", "white", "royalblue", "gold", "seagreen")
ORIENTED_BIF_COLOURS = (
    "pink",
    *_shades("gray", 0.25, 0.8, 8),
    "black",
    "white",
    *_shades("Blues", 0.4, 0.95, 4),
    *_shades("YlOrBr", 0.2, 0.7, 4),
    *_shades("Greens", 0.35, 0.9, 4),
)


def label_map(
    labels: ArrayLike, names: Sequence[str], colours: Sequence[ColorType], ax: Axes | None
) -> Figure:
    """Draw a 2-D array of indices into `names` and `colours`."""
    indices = np.asarray(labels)
    if indices.ndim != 2 or indices.size == 0 or indices.dtype.kind not in "iu":
        raise ValueError(f"labels must be (H, W) integers, not {indices.dtype} of {indices.shape}")
    if indices.min() < 0 or indices.max() >= len(names):
        raise ValueError(
            f"labels run from {indices.min()} to {indices.max()}, but there are {len(names)} "
            "classes; oriented features need oriented=True"
        )
    if ax is None:
        ax = new_figure(8, 5.5).add_subplot()
    ax.imshow(
        (255 * to_rgba_array(list(colours))).astype(np.uint8)[indices], interpolation="nearest"
    )
    ax.set(xticks=[], yticks=[])
    keys = [
        Patch(facecolor=colour, edgecolor="black", linewidth=0.5, label=name)
        for name, colour in zip(names, colours, strict=True)
    ]
    ax.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
    return cast(Figure, ax.figure)
