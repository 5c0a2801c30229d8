"""The picture of why a target is easy or hard to find."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from numpy.typing import NDArray

from striate.plot._figures import new_figure

_RARITY_RANGE = (1.5, 5.0)


class Panel(NamedTuple):
    """One part of the scene: its linear light and colour rarity, and three masks."""

    light: NDArray[np.float32]
    rarity: NDArray[np.float32]
    target: NDArray[np.bool_]
    surround: NDArray[np.bool_]
    ignored: NDArray[np.bool_]


def _bars(axes: Axes, values: Mapping[str, float]) -> None:
    colours = ["C1" if value > 0 else "C0" for value in values.values()]
    bars = axes.barh([n.replace("_", " ") for n in values], list(values.values()), color=colours)
    axes.bar_label(bars, fmt="%+.2f", padding=3)
    axes.axvline(0, color="black", linewidth=0.8)
    reach = 1.7 * max(1.0, *map(abs, values.values()))
    axes.set_xlim(-reach, reach)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)


def _show(axes: Axes, maps: Panel, white: float, title: str) -> None:
    from scipy.ndimage import binary_dilation

    shown = np.clip(maps.light / white, 0, 1) ** (1 / 2.2)
    unused = ~binary_dilation(maps.target | maps.surround)
    shown[unused] = 0.6 + 0.4 * shown[unused]
    axes.imshow(shown)
    axes.set_title(title)
    axes.set_axis_off()


def draw_distinctness(
    whole: Panel, close: Panel, score: float, contributions: Mapping[str, float]
) -> Figure:
    """Draw the scene and the target, the rarity of their colours, and the parts' contributions."""
    figure = new_figure(11, 6.4)
    panels = figure.subplot_mosaic("abe;cde", width_ratios=(1.5, 1, 1.1))
    white = max(float(np.quantile(whole.light, 0.995)), float(close.light.max()), 2.0)
    _show(panels["a"], whole, white, "The scene")
    _show(panels["b"], close, white, "The target")
    for key, maps, title in (("c", whole, "Colour rarity"), ("d", close, "Its colour rarity")):
        rarity = np.where(maps.ignored, np.nan, maps.rarity)
        image = panels[key].imshow(rarity, "magma", clim=_RARITY_RANGE)
        panels[key].set_title(title)
        panels[key].set_axis_off()
    figure.colorbar(image, ax=panels["d"], shrink=0.7)

    rows, columns = np.nonzero(whole.target)
    for key in "ac" if rows.size else "":
        radius = 3 + 0.8 * max(np.ptp(rows), np.ptp(columns))
        panels[key].add_artist(Circle((columns.mean(), rows.mean()), radius, fill=False, ec="cyan"))
    if min(close.target.shape) > 1:
        panels["d"].contour(close.target, [0.5], colors="cyan", linewidths=0.6)

    offset = score - sum(contributions.values())
    _bars(panels["e"], {**contributions, "(a typical target)": offset})
    panels["e"].set(title="What each part adds", xlabel="harder  ←  typical  →  easier")
    share = 0.5 + 0.5 * np.tanh(score / 2)
    figure.suptitle(
        f"Distinctness {score:+.2f}: easier to find than about {share:.0%} "
        "of the targets that the model was fitted to"
    )
    return figure


def draw_part_weights(weights: Mapping[str, float]) -> Figure:
    """Draw each part's weight."""
    figure = new_figure(6, 3)
    axes = figure.subplots()
    _bars(axes, weights)
    axes.set_xlabel("weight")
    return figure
