"""The modes of a study beside those of the nearest Gaussian process, and the tests of classes."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from striate.plot._figures import new_figure
from striate.plot._patches import patch_sheet
from striate.plot._profile_panels import BLUE, RED, Array, colour_bar, phase_axis, stacked


def draw_profile_evidence(
    positions: Array,
    phases: Array,
    *,
    modes: Array,
    null: Array,
    steps: tuple[Array, Array],
    distances: tuple[Array, Array],
) -> Figure:
    """Draw the `steps` of the (modes, null), and the modes' `distances` to (templates, null)."""
    figure = new_figure(12, 7.5)
    above, below = figure.subfigures(2, 1, squeeze=False)[:, 0]
    data, linear, difference = above.subplots(1, 3)
    stacked(data, positions, modes, "The modes")
    colour_bar(stacked(linear, positions, null, "The nearest Gaussian process", like=modes))
    residual = stacked(difference, positions, modes - null, "The difference")
    reach = np.ptp(np.percentile(modes, [1, 99])) / 4
    residual.set(cmap="RdBu_r", clim=(-reach, reach))
    colour_bar(residual)

    fit, fall = below.subplots(1, 2)
    fit.plot(phases, distances[0], "o-", ms=3, color=BLUE, label="edges and bars")
    fit.plot(phases, distances[1], "o--", ms=3, color=RED, label="Gaussian null")
    fit.set(title="Which is nearer to the modes?", ylabel="normalised distance", ylim=(0, None))
    fall.axhline(0, color="0.8", linewidth=1)
    fall.plot(phases, steps[0], "ko-", ms=3, label="modes")
    fall.plot(phases, steps[1], "--", color=RED, label="Gaussian null")
    fall.set(title="Does the form change abruptly?", ylabel="step between a profile's ends")
    for axes in (fit, fall):
        phase_axis(axes, "x")
        axes.legend(frameon=False)
    return figure


def draw_patch_evidence(
    modes: Array, null: Array, shapes: Array, changes: Array, borders: NDArray[np.bool_]
) -> Figure:
    """Draw two sheets of patches, and the `changes` between neighbours at `borders` and not."""
    figure = new_figure(14, 9)
    axes = figure.subplot_mosaic([["modes", "null"], ["changes", "changes"]], height_ratios=(5, 2))
    patch_sheet(axes["modes"], modes, shapes)
    colour_bar(patch_sheet(axes["null"], null, shapes), "intensity, with each patch's range as 1")
    axes["modes"].set_title("The modes")
    axes["null"].set_title("The nearest Gaussian process")
    edges = np.histogram_bin_edges(changes, 40).tolist()
    for chosen, colour, label in (
        (~borders, "k", "within a class"),
        (borders, RED, "across a border"),
    ):
        axes["changes"].hist(changes[chosen], edges, histtype="step", color=colour, label=label)
    axes["changes"].set(xlabel="change between neighbouring cells, over the null's", ylabel="pairs")
    axes["changes"].legend(frameon=False)
    return figure
