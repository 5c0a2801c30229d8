"""Figures 10 and 13 of the GTT paper: real profiles near the modes, and where they lie."""

from pathlib import PurePath

import numpy as np
from matplotlib.figure import Figure

from striate.gtt.geometry import POSITIONS
from striate.gtt.study import ProfileStudy
from striate.gtt.templates import X
from striate.plot._figures import new_figure
from striate.plot._panels import curve_axes

_MARK = "#ff3b30"
_LONGEST_NAME = 36


def draw_examples(study: ProfileStudy) -> Figure:
    """Draw each of a study's examples over its mode, in its patch, and in its image."""
    count = len(study.examples)
    figure = new_figure(3.8 * count, 9)
    grid = figure.subplots(3, count, squeeze=False)
    for example, (curve, patch, whole) in zip(study.examples, grid.T, strict=True):
        curve_axes(curve, f"Phase {study.phases[example.bin]:.2f}")
        curve.plot(X, study.profiles[0, example.bin], color="0.75", linewidth=4, label="mode")
        curve.plot(X, example.profile, "k", label="nearest profile")

        centre, step = example.place[:2], example.place[2:]
        ends = np.outer(step, POSITIONS[[0, -1]])
        patch.imshow(example.patch, "gray", vmin=0, vmax=255)
        start, end = (len(example.patch) // 2 + ends / np.hypot(*step)).T
        patch.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": _MARK})
        whole.imshow(example.overview, "gray", vmin=0, vmax=255)
        whole.plot(*(centre[:, None] + ends) / example.reduction, color=_MARK)
        whole.plot(*centre / example.reduction, "o", ms=20, mfc="none", mec=_MARK)
        name = PurePath(study.images[example.image]).name[-_LONGEST_NAME:]
        whole.set_title(name.encode(errors="replace").decode(), parse_math=False)
        for axes in (patch, whole):
            axes.set_axis_off()
    grid[0, 0].legend(frameon=False, fontsize=8)
    return figure
