"""The maps of phase congruency, phase symmetry and the monogenic signal."""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from striate.plot._figures import new_figure

Map = NDArray[np.float32]


class _Panel(NamedTuple):
    title: str
    values: Map
    colours: str = "gray"
    limits: tuple[float, float] | None = None  # given for angles only


def draw_congruency(edges: Map, corners: Map, orientation: Map, phase: Map) -> Figure:
    """Four panels. Angles fade out where there is no edge, since they mean nothing there."""
    phases = _Panel(
        "phase: dark line, step, light line", phase, "coolwarm", (-np.pi / 2, np.pi / 2)
    )
    panels = _Panel("edges", edges), _Panel("corners", corners), _normals(orientation), phases
    return _draw_panels(2, *panels)


def draw_symmetry(symmetry: Map, orientation: Map) -> Figure:
    """Two panels. Orientation fades out where there is no symmetry."""
    return _draw_panels(1, _Panel("symmetry", symmetry), _normals(orientation))


def draw_monogenic(amplitude: Map, phase: Map, orientation: Map) -> Figure:
    """Three panels. Angles fade out with the amplitude."""
    phases = _Panel("|phase|: light line, step, dark line", np.abs(phase), "coolwarm_r", (0, np.pi))
    return _draw_panels(1, _Panel("amplitude", amplitude), phases, _normals(orientation))


def _normals(orientation: Map) -> _Panel:
    return _Panel("orientation of the normal (rad)", orientation, "hsv", (0, np.pi))


def _draw_panels(rows: int, *panels: _Panel) -> Figure:
    """The first panel's values are the strength with which angles are shown."""
    first = np.ma.filled(panels[0].values, 0)
    if first.ndim != 2:
        raise ValueError(f"only one image can be drawn, and this batch is {first.shape[:-2]}")
    strength = np.clip(first / (float(np.quantile(first, 0.98)) or float(first.max()) or 1), 0, 1)
    columns = len(panels) // rows
    figure = new_figure(5 * columns, 4.25 * rows)
    for axis, panel in zip(figure.subplots(rows, columns).flat, panels, strict=True):
        low, high = panel.limits or (0, None)
        alpha = strength if panel.limits else None
        shown = axis.imshow(panel.values, cmap=panel.colours, vmin=low, vmax=high, alpha=alpha)
        axis.set(title=panel.title, xticks=[], yticks=[], facecolor="black")
        figure.colorbar(shown, shrink=0.7)
    return figure
