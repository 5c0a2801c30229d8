"""Distinctness across a scene, and across viewing distances."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

from striate.plot._figures import new_figure

Point = tuple[float, float]

# The colours span at least this much of the score, so that an even scene does not look eventful.
_LEAST_RANGE = 2.0
_MOST_DRAWN_PIXELS = 1000
_OUTLINED = [withStroke(linewidth=3, foreground="black")]


def _scene_and_map(
    picture: NDArray[Any], shape: tuple[int, ...], values: NDArray[Any], margin: float, low: float
) -> tuple[Figure, list[Axes]]:
    """Draw the scene, and beside it `values` over a grey copy, less a margin on every side."""
    height, width = shape
    figure = new_figure(12, 0.8 + min(max(5.4 * height / width, 2), 8))
    plain, overlaid = figure.subplots(1, 2)
    whole = (-0.5, width - 0.5, height - 0.5, -0.5)
    inner = (margin - 0.5, width - margin - 0.5, height - margin - 0.5, margin - 0.5)
    plain.imshow(picture, extent=whole)
    overlaid.imshow(picture.mean(axis=2), "gray", clim=(0, 1), extent=whole)
    step = -(-max(values.shape) // _MOST_DRAWN_PIXELS)
    limits = low, max(float(np.nanmax(values)), low + _LEAST_RANGE)
    image = overlaid.imshow(values[::step, ::step], "inferno", clim=limits, alpha=0.7, extent=inner)
    overlaid.set(xlim=whole[:2], ylim=whole[2:], yticks=[])
    figure.colorbar(image, ax=overlaid, shrink=0.8, label="distinctness")
    return figure, [plain, overlaid]


def _mark(panels: list[Axes], place: Point, width: float, label: str, colour: str) -> None:
    x, y = place
    for axes in panels:
        axes.add_artist(Circle(place, width / 2, fill=False, ec=colour, path_effects=_OUTLINED))
        below = y < axes.get_ylim()[0] / 2
        axes.annotate(
            label,
            (x, y + width / 2 if below else y - width / 2),
            (0, -3 if below else 3),
            textcoords="offset points",
            ha="center",
            va="top" if below else "bottom",
            color=colour,
            path_effects=_OUTLINED,
        )


def draw_distinct_places(
    picture: NDArray[Any], values: NDArray[Any], places: NDArray[Any], size: float, clutter: float
) -> Figure:
    """Draw a map of distinctness over its scene, and number the places given as x and y."""
    figure, panels = _scene_and_map(picture, values.shape, values, 0, float(np.nanmedian(values)))
    for rank, (x, y) in enumerate(places, 1):
        _mark(panels, (x, y), size, str(rank), "cyan")
    figure.suptitle(f"What stands out, in a scene with a clutter of {clutter:.2f}")
    return figure


def draw_placement(
    picture: NDArray[Any],
    shape: tuple[int, int],
    scores: NDArray[Any],
    best_and_worst: tuple[Point, Point],
    width: float,
) -> Figure:
    """Draw a cut-out's scores over the background, and its best and worst hiding places."""
    low, high = float(np.nanmin(scores)), float(np.nanmax(scores))
    figure, panels = _scene_and_map(picture, shape, scores, width / 2, low)
    _mark(panels, best_and_worst[0], width, "best", "cyan")
    _mark(panels, best_and_worst[1], width, "worst", "yellow")
    figure.suptitle(f"Hiding places: distinctness is {low:+.2f} at best, and {high:+.2f} at worst")
    return figure


def draw_distance_series(distances: NDArray[Any], scores: NDArray[Any]) -> Figure:
    """Draw distinctness against viewing distance."""
    figure = new_figure(6.4, 4)
    axes = figure.subplots()
    order = np.argsort(distances)
    axes.semilogx(distances[order], scores[order], "o-", base=2)
    axes.axhline(0, color="grey", linewidth=0.8, label="a middling target of the model's study")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="viewing distance", ylabel="distinctness")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return figure
