"""Figures 9 and 11 of the GTT paper: the edge and bar model, and how it answers to blur.

The templates are always in the order light bar, edge, dark bar.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from striate.plot._figures import new_figure
from striate.plot._profile_panels import (
    AMBER,
    BLUE,
    RED,
    Array,
    colour_bar,
    curve_axes,
    phase_axis,
    stacked,
)

_NAMES = ("light bar", "edge", "dark bar")


def draw_template_model(
    positions: Array,
    phases: Array,
    *,
    profiles: Array,
    templates: Array,
    weights: Array,
    shifts: Array,
    half_widths: tuple[float, float],
    transitions: tuple[float, float],
    error: float,
) -> Figure:
    """Figure 9: each template's weight and place at every phase, and the three templates."""
    figure = new_figure(11, 6.5)
    layout: Any = [["weights", "model", name] for name in reversed(_NAMES)]
    axes = figure.subplot_mosaic(layout, width_ratios=(1, 5, 3))
    lefts = weights.cumsum(axis=1) - weights
    for t, colour in enumerate(("white", "0.6", "black")):
        axes["weights"].barh(phases, weights[:, t], np.pi / len(phases), lefts[:, t], color=colour)
    axes["weights"].set(xlim=(0, 1), xlabel="share", title="Weights")
    phase_axis(axes["weights"], "y")

    model = axes["model"]
    colour_bar(stacked(model, positions, profiles, f"Model, {error:.0%} from the data"))
    model.plot(shifts[:, 1], phases, color=RED)
    for t, half_width in zip((0, 2), half_widths, strict=True):
        model.plot(shifts[:, t, None] + [-half_width, half_width], phases, color=BLUE)
    for phase in transitions:
        model.axhline(phase, color=AMBER, linestyle="--")

    for name, template, shares in zip(_NAMES, templates, weights.T, strict=True):
        used = shares.any()
        panel = curve_axes(axes[name], positions, name if used else f"{name}: not found")
        if used:
            panel.plot(positions, template, "k")
    return figure


def draw_blur_series(spreads: Array, series: Mapping[str, Array]) -> Figure:
    """Figure 11: the model's parameters against the point spread, all in units of σ.

    `series` has the (value, low, high) of each model, by the name of the parameter.
    """
    figure = new_figure(13, 3.5)
    panels = figure.subplots(1, 4)

    def plot(panel: int, name: str, style: str, colour: str, label: str, sign: int = 1) -> None:
        value, low, high = series[name].T
        reach = np.array([value - low, high - value])[::sign]
        panels[panel].errorbar(
            spreads, sign * value, reach, fmt=style, color=colour, capsize=3, label=label
        )

    plot(0, "edge_blur", "s-", "k", "edge")
    panels[0].plot(spreads, spreads, ":", color="0.5", label="the point spread")
    for panel, name in enumerate(("bar_blur", "bar_half_width", "transition"), 1):
        plot(panel, f"light_{name}", "o-", "0.6", "light bar", -1 if name == "transition" else 1)
        plot(panel, f"dark_{name}", "^-", "k", "dark bar")
    labels = ("edge blur / σ", "bar blur / σ", "bar half-width / σ", "size of the transition phase")
    for axes, label in zip(panels, labels, strict=True):
        axes.set(ylabel=label, xlabel="point spread / σ", xlim=(0, 1.08 * spreads.max()))
        axes.set_ylim(0, 1.15 * axes.get_ylim()[1])
    panels[3].set_yticks(np.arange(5) * np.pi / 8, ["0", "π/8", "π/4", "3π/8", "π/2"])
    panels[3].set_ylim(0, np.pi / 2)
    for axes in panels[:2]:
        axes.legend(frameon=False)
    return figure
