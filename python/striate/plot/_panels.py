"""The two kinds of panel in the GTT paper's figures: profiles as curves, and stacked by phase."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from striate.gtt.templates import X

Array = NDArray[np.float64]

PHASE_TICKS = (-np.pi / 2, 0, np.pi / 2), ("−π/2", "0", "π/2")

KEY_PHASES = {"light bar": 0, "edge": 16, "dark bar": 32}
"""The bins that the paper draws as curves."""

# The outermost inflexions of the second-order filter, in σ.
_LANDMARK = np.sqrt(3 + np.sqrt(6))
_REACH = X[-1] + (X[1] - X[0]) / 2


def curve_axes(axes: Axes, title: str = "") -> Axes:
    """Prepare axes for profiles against position."""
    for x in (-_LANDMARK, _LANDMARK):
        axes.axvline(x, color="0.6", linestyle=":", linewidth=1)
    axes.set(xlim=(-_REACH, _REACH), xlabel="position / σ", title=title)
    return axes


def density(axes: Axes, profiles: Array, title: str = "", like: Array | None = None) -> None:
    """Draw one profile in each row. `like` sets the grey scale, for panels to be compared."""
    low, high = np.percentile(profiles if like is None else like, [1, 99])
    extent = (-_REACH, _REACH, -np.pi / 2, np.pi / 2)
    axes.imshow(
        profiles,
        "gray",
        vmin=low,
        vmax=high,
        origin="lower",
        extent=extent,
        aspect="auto",
        interpolation="nearest",
    )
    curve_axes(axes, title).set_ylabel("phase")
    axes.set_yticks(*PHASE_TICKS)
