"""The maps of phase congruency."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from striate.plot._figures import new_figure

Map = NDArray[np.float32]


def draw(edges: Map, corners: Map, orientation: Map, phase: Map) -> Figure:
    """Four panels. Angles fade out where there is no edge, since they mean nothing there."""
    if edges.ndim != 2:
        raise ValueError(f"only one image can be drawn, and this batch is {edges.shape[:-2]}")
    figure = new_figure(10, 8.5)
    axes = figure.subplots(2, 2)
    strength = np.clip(edges / max(float(np.quantile(edges, 0.98)), 1e-6), 0, 1)
    panels = (
        ("edges", edges, "gray", 0, None, None),
        ("corners", corners, "gray", 0, None, None),
        ("orientation of the normal (rad)", orientation, "hsv", 0, np.pi, strength),
        ("phase: dark line, step, light line", phase, "coolwarm", -np.pi / 2, np.pi / 2, strength),
    )
    for axis, (title, values, colours, low, high, alpha) in zip(axes.flat, panels, strict=True):
        shown = axis.imshow(values, cmap=colours, vmin=low, vmax=high, alpha=alpha)
        axis.set(title=title, xticks=[], yticks=[], facecolor="black")
        figure.colorbar(shown, shrink=0.7)
    return figure
