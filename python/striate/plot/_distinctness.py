"""The picture of why a target is easy or hard to find."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from numpy.typing import NDArray

from striate.plot._figures import new_figure
from striate.target._measure import SURROUND, TARGET

if TYPE_CHECKING:
    from striate.target._measure import Distinctness, Maps
    from striate.target._model import DistinctnessModel

_RARITY_RANGE = (1.5, 5.5)


def _bars(axes: Axes, values: Mapping[str, float]) -> None:
    colours = ["C1" if value > 0 else "C0" for value in values.values()]
    bars = axes.barh([n.replace("_", " ") for n in values], list(values.values()), color=colours)
    axes.bar_label(bars, fmt="%+.2f", padding=3)
    axes.axvline(0, color="black", linewidth=0.8)
    reach = 1.7 * max(1.0, *map(abs, values.values()))
    axes.set_xlim(-reach, reach)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)


def _used(maps: Maps) -> NDArray[np.bool_]:
    return np.isin(maps.roles, (TARGET, SURROUND))


def _show(axes: Axes, maps: Maps, white: float, title: str) -> None:
    from scipy.ndimage import binary_dilation

    shown = np.clip(maps.light / white, 0, 1) ** (1 / 2.2)
    unused = ~binary_dilation(_used(maps))
    shown[unused] = 0.6 + 0.4 * shown[unused]
    axes.imshow(shown)
    axes.set_title(title)
    axes.set_axis_off()


def explanation(result: Distinctness) -> Figure:
    """Draw the scene and the target, the rarity of their colours, and the parts' contributions."""
    figure = new_figure(11, 6.4)
    panels = figure.subplot_mosaic("abe;cde", width_ratios=(1.5, 1, 1.1))
    whole, close = result.overview, result.close_up
    white = max(float(np.quantile(whole.light, 0.995)), float(close.light.max()), 2.0)
    _show(panels["a"], whole, white, "The scene")
    _show(panels["b"], close, white, "The target")
    for key, maps, title in (("c", whole, "Colour rarity"), ("d", close, "Its colour rarity")):
        rarity = np.where(maps.roles > SURROUND, np.nan, maps.rarity)
        image = panels[key].imshow(rarity, "magma", clim=_RARITY_RANGE)
        panels[key].set_title(title)
        panels[key].set_axis_off()
    figure.colorbar(image, ax=panels["d"], shrink=0.7)

    rows, columns = np.nonzero(whole.roles == TARGET)
    for key in "ac" if rows.size else "":
        radius = 3 + 0.8 * max(np.ptp(rows), np.ptp(columns))
        panels[key].add_artist(Circle((columns.mean(), rows.mean()), radius, fill=False, ec="cyan"))
    if min(close.roles.shape) > 1:
        panels["d"].contour(close.roles == TARGET, [0.5], colors="cyan", linewidths=0.6)

    offset = result.score - sum(result.contributions.values())
    _bars(panels["e"], {**result.contributions, "(a typical target)": offset})
    panels["e"].set(title="What each part adds", xlabel="harder  ←  typical  →  easier")
    share = 0.5 + 0.5 * np.tanh(result.score / 2)
    figure.suptitle(
        f"Distinctness {result.score:+.2f}: easier to find than about {share:.0%} "
        "of the targets that the model was fitted to"
    )
    return figure


def weight_bars(model: DistinctnessModel) -> Figure:
    """Draw each part's weight."""
    figure = new_figure(6, 3)
    axes = figure.subplots()
    _bars(axes, model.weights)
    axes.set_xlabel("weight")
    return figure
