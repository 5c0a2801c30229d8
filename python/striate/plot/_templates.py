"""Figures 9 and 11 of the GTT paper: the edge and bar model, and how it answers to blur."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from striate.gtt.geometry import SIGMA
from striate.gtt.model import TemplateModel
from striate.gtt.templates import TEMPLATES, X
from striate.plot._figures import new_figure
from striate.plot._panels import KEY_PHASES, PHASE_TICKS, curve_axes, density


def draw_model(model: TemplateModel) -> Figure:
    """Figure 9: each template's weight and place at every phase, and the three templates."""
    figure = new_figure(10, 6.5)
    axes = figure.subplot_mosaic("wm2;wm1;wm0", width_ratios=(1, 5, 3))
    lefts = model.weights.cumsum(axis=1) - model.weights
    height = np.pi / len(model.phases)
    for t, colour in enumerate(("white", "0.6", "black")):
        axes["w"].barh(model.phases, model.weights[:, t], height, lefts[:, t], color=colour)
    axes["w"].set(xlim=(0, 1), ylim=(-np.pi / 2, np.pi / 2), title="Weights")
    axes["w"].set_yticks(*PHASE_TICKS)

    density(axes["m"], model.profiles, f"Model, {model.error:.0%} from the data")
    axes["m"].plot(model.shifts[:, 1], model.phases, color="#c44e52")
    for t, half_width in zip((0, 2), model.bar_half_widths, strict=True):
        flanks = model.shifts[:, t, None] + [-half_width, half_width]
        axes["m"].plot(flanks, model.phases, color="#4c9be8")
    for phase in model.transitions:
        axes["m"].axhline(phase, color="#e8b84c", linestyle="--")

    light, dark = np.transpose([model.bar_blurs, model.bar_half_widths])
    for t, (name, shape) in enumerate(
        zip(KEY_PHASES, (light, model.edge_shape, dark), strict=True)
    ):
        used = model.weights[:, t].any()
        panel = curve_axes(axes[str(t)], name if used else f"{name}: not found")
        panel.plot(X, TEMPLATES[t].at(shape, 0 if used else np.nan), "k")
    return figure


def draw_blur_series(models: Mapping[float, TemplateModel]) -> Figure:
    """Figure 11: the model's parameters against the point spread, given in pixels."""
    figure = new_figure(13, 3.5)
    panels = figure.subplots(1, 4)
    spreads = np.array(list(models)) / SIGMA
    panels[0].plot(spreads, [model.edge_blur for model in models.values()], "ks-", label="edge")
    panels[0].plot(spreads, spreads, ":", color="0.5", label="the point spread")
    for axes, field in zip(
        panels[1:], ("bar_blurs", "bar_half_widths", "transitions"), strict=True
    ):
        light, dark = np.abs([getattr(model, field) for model in models.values()]).T
        axes.plot(spreads, light, "o-", color="0.6", label="light bar")
        axes.plot(spreads, dark, "k^-", label="dark bar")
    titles = ("Edge blur / σ", "Bar blur / σ", "Bar half-width / σ", "Size of the transition phase")
    for axes, title in zip(panels, titles, strict=True):
        axes.set(title=title, xlabel="point spread / σ", xlim=(0, None))
        axes.set_ylim(0, 1.15 * axes.get_ylim()[1])
    for axes in panels[:2]:
        axes.legend(frameon=False)
    return figure
