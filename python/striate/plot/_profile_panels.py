"""The two kinds of panel in the GTT paper's figures: profiles as curves, and stacked by phase.

Positions are in units of the filters' scale σ. Phases run in equal steps from −π/2 to π/2.
"""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from numpy.typing import NDArray

Array = NDArray[np.float64]

RED, BLUE, PALE_BLUE, AMBER = "#c44e52", "#3b7dbd", "#cfe0f2", "#e0a030"

# The outermost inflexions of the second-order filter, which the paper marks.
_LANDMARK = np.sqrt(3 + np.sqrt(6))


def key_bins(phases: Array) -> tuple[int, int, int]:
    """Return the bins that the paper draws as curves: a light bar, an edge and a dark bar."""
    return 0, len(phases) // 2, len(phases) - 1


def phase_axis(axes: Axes, which: Literal["x", "y"], label: str = "phase") -> None:
    """Make one axis run from −π/2 to π/2, with ticks at multiples of π/4."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_ticks(np.arange(-2, 3) * np.pi / 4, ["−π/2", "−π/4", "0", "π/4", "π/2"])
    axes.set(**{f"{which}lim": (-np.pi / 2, np.pi / 2), f"{which}label": label})


def curve_axes(axes: Axes, positions: Array, title: str = "") -> Axes:
    """Prepare axes for profiles against position."""
    for x in (-_LANDMARK, _LANDMARK):
        axes.axvline(x, color="0.6", linestyle=":", linewidth=1)
    reach = positions[-1] + (positions[1] - positions[0]) / 2
    axes.set(xlim=(-reach, reach), xlabel="position / σ", title=title)
    return axes


def stacked(
    axes: Axes, positions: Array, profiles: Array, title: str = "", like: Array | None = None
) -> AxesImage:
    """Draw one profile in each row. `like` sets the grey scale, for panels to be compared."""
    low, high = np.percentile(profiles if like is None else like, [1, 99])
    left, right = curve_axes(axes, positions, title).get_xlim()
    picture = axes.imshow(
        profiles,
        "gray",
        vmin=low,
        vmax=high,
        origin="lower",
        extent=(left, right, -np.pi / 2, np.pi / 2),
        aspect="auto",
        interpolation="none",
    )
    phase_axis(axes, "y")
    return picture


def colour_bar(picture: AxesImage, label: str = "canonical intensity") -> None:
    """Put a picture's scale beside it."""
    scale = picture.axes.inset_axes((1.03, 0, 0.04, 1))
    picture.axes.figure.colorbar(picture, scale, label=label)


def mode_curve(
    axes: Axes, positions: Array, repeats: Array, margin: Array, null: Array | None = None
) -> None:
    """Draw one bin's mean mode, with its interval and the scatter of its (n, 64) repeats."""
    mean = repeats.mean(axis=0)
    if np.isfinite(margin).all():
        label = "95% interval"
        axes.fill_between(positions, mean - margin, mean + margin, color=PALE_BLUE, label=label)
    if len(repeats) > 1:
        scatter = repeats.std(axis=0, ddof=1)
        label = "sd of repeats"
        axes.errorbar(positions, mean, scatter, fmt="none", ecolor="0.4", lw=0.7, label=label)
    axes.plot(positions, mean, "k", label="mode")
    if null is not None:
        axes.plot(positions, null, "--", color=RED, label="Gaussian null")
