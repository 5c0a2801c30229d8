"""Figures 3 to 8 of the GTT paper: filters, icons, and the most likely profiles.

Arrays of profiles are (bins, 64), or (repeats, bins, 64), with bins in order of phase.
"""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from striate.plot._figures import new_figure
from striate.plot._profile_panels import (
    RED,
    Array,
    colour_bar,
    curve_axes,
    key_bins,
    mode_curve,
    phase_axis,
    stacked,
)


def draw_profile_filters(positions: Array, filters: Array, aperture: Array) -> Figure:
    """Figure 3: the three filters and the aperture."""
    figure = new_figure(6, 3.5)
    axes = figure.subplots()
    for order, values in enumerate(filters):
        axes.plot(positions, values, label=f"order {order}")
    axes.plot(positions, aperture, "k--", label="aperture")
    curve_axes(axes, positions, "Filters, scaled by σ to their order").legend(frameon=False)
    axes.set_ylabel("weight")
    return figure


def draw_profile_icons(positions: Array, icons: Mapping[str, Array]) -> Figure:
    """Figure 4: the profile that minimises each norm, at every phase."""
    figure = new_figure(14, 6)
    grid = figure.subplots(2, len(icons))
    for (norm, profiles), (above, below) in zip(icons.items(), grid.T, strict=True):
        colour_bar(stacked(above, positions, profiles, f"least {norm.replace('-', ' ')}"))
        curve_axes(below, positions).plot(positions, profiles[0], "k", label="phase −π/2")
        below.plot(positions, profiles[len(profiles) // 2], color="0.6", label="phase 0")
    grid[1, 0].set_ylabel("canonical intensity")
    grid[1, 1].legend(frameon=False, loc="upper left", fontsize=9, handlelength=1)
    return figure


def draw_profile_jets(jets: NDArray[np.float32], phases: Array, counts: Array) -> Figure:
    """Figure 5: where the profiles lie in jet space, and their radii and phases."""
    figure = new_figure(11, 5)
    axes = figure.subplot_mosaic([["plane", "radii"], ["plane", "phases"]])
    radii = np.hypot(*jets.T)
    reach = np.percentile(radii, 90)
    # A line is as likely to run one way as the other, so the flip to m1 ≥ 0 is undone by mirroring.
    first, second = np.concatenate([jets, jets * [-1, 1]]).T
    roots = np.sqrt(np.histogram2d(second, first, 61, [(-reach, reach)] * 2)[0])
    white = np.percentile(roots, 99.5) or None  # The peak at zero would hide the rest.
    plane = axes["plane"].imshow(
        roots, "gray", vmax=white, origin="lower", extent=(-reach, reach) * 2, interpolation="none"
    )
    colour_bar(plane, "square root of the count")
    axes["plane"].set(xlabel="m1", ylabel="σ m2", title="The density of jets")
    axes["plane"].locator_params(nbins=5)
    axes["radii"].hist(radii, 60, range=(0, reach), color="0.4")
    axes["radii"].set(xlabel="radius, with each image's range as 1", ylabel="profiles")
    axes["radii"].locator_params("x", nbins=4)
    axes["phases"].bar(phases, counts, np.pi / len(phases), color="0.4")
    axes["phases"].set_ylabel("profiles")
    phase_axis(axes["phases"], "x")
    return figure


def draw_noise_modes(
    positions: Array, phases: Array, noises: Mapping[str, tuple[Array, Array]]
) -> Figure:
    """Figure 6: for each noise, its (modes, icons that theory predicts)."""
    figure = new_figure(11, 3 * len(noises))
    grid = figure.subplots(len(noises), 3, squeeze=False)
    bar, edge, _ = key_bins(phases)
    for (name, (modes, icons)), (whole, *keys) in zip(noises.items(), grid, strict=True):
        colour_bar(stacked(whole, positions, modes, name))
        for axes, k in zip(keys, (edge, bar), strict=True):
            curve_axes(axes, positions, f"Phase {phases[k]:.2f}")
            axes.plot(positions, icons[k], color="0.75", linewidth=4, label="theory")
            axes.plot(positions, modes[k], "k", label="mode")
    grid[0, 1].legend(frameon=False)
    return figure


def draw_first_order_mode(positions: Array, repeats: Array, margin: Array) -> Figure:
    """Draw the one mode of a first-order study, from its (n, 64) repeats."""
    figure = new_figure(6, 4)
    axes = curve_axes(figure.subplots(), positions, "The most likely first-order profile")
    mode_curve(axes, positions, repeats, margin)
    axes.set_ylabel("canonical intensity")
    axes.legend(frameon=False)
    return figure


def draw_profile_modes(
    positions: Array,
    phases: Array,
    repeats: Array,
    margin: Array,
    null: Array,
    images: Array,
    few: float,
) -> Figure:
    """Figure 7: the most likely profiles, their scatter, and the effective `images` of each bin.

    Bins with under `few` of those are red.
    """
    count, mean = len(repeats), repeats.mean(axis=0)
    figure = new_figure(14, 7.5)
    above, below = figure.subfigures(2, 1, squeeze=False)[:, 0]
    *pictures, support = above.subplots(1, 4 if count > 1 else 2)
    if count > 1:
        stacked(pictures[0], positions, repeats[0], "One repeat", like=mean)
        colour_bar(stacked(pictures[1], positions, mean, f"Mean of {count}"))
        scatter = stacked(pictures[2], positions, repeats.std(axis=0), "Scatter between repeats")
        colour_bar(scatter, "standard deviation")
    else:
        colour_bar(stacked(pictures[0], positions, mean, "One repeat"))
    support.barh(phases, images, np.pi / len(phases), color=np.where(images < few, RED, "0.4"))
    support.axvline(few, color="k", linestyle="--", linewidth=1)
    support.set(xlabel="effective images", xlim=(0, None), title="Images behind each mode")
    phase_axis(support, "y")
    curves = below.subplots(1, 3)
    for axes, k in zip(curves, key_bins(phases), strict=True):
        curve_axes(axes, positions, f"Phase {phases[k]:.2f}")
        mode_curve(axes, positions, repeats[:, k], margin[k], null[k])
    curves[0].set_ylabel("canonical intensity")
    curves[1].legend(frameon=False)
    return figure


def draw_profile_controls(positions: Array, phases: Array, studies: Mapping[str, Array]) -> Figure:
    """Figure 8: the modes of several studies, on the grey scale of the first."""
    figure = new_figure(max(13, 2.5 * len(studies)), 7.5)
    above, below = figure.subfigures(2, 1, squeeze=False)[:, 0]
    main = next(iter(studies.values()))
    wholes = above.subplots(1, len(studies), squeeze=False)[0]
    for axes, (name, modes) in zip(wholes, studies.items(), strict=True):
        picture = stacked(axes, positions, modes, name, like=main)
    colour_bar(picture)
    curves = below.subplots(1, 3)
    for axes, k in zip(curves, key_bins(phases), strict=True):
        curve_axes(axes, positions, f"Phase {phases[k]:.2f}")
        for name, modes in studies.items():
            axes.plot(positions, modes[k], color="k" if modes is main else None, label=name)
    curves[0].set_ylabel("canonical intensity")
    curves[1].legend(frameon=False)
    return figure
