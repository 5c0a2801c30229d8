"""The atlas of a study of patches."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from striate.bif import CLASSES
from striate.plot._figures import new_figure
from striate.plot._labels import BIF_COLOURS

if TYPE_CHECKING:
    from striate.gtt.patches.study import PatchStudy

_PITCH = np.array([24, 27])  # From one patch to the next, across and down, in samples.
_GAP = 8  # Between groups of one bend.


def draw_atlas(study: PatchStudy) -> Figure:
    """Draw a row for each polarity, and in it a group of twists for each bend."""
    polarities, bends, twists = study.grid
    width, height = bends * (twists * _PITCH[0] + _GAP) - _GAP, polarities * _PITCH[1]
    size = (max(width / 22, 3) + 0.6, max(height / 22, 3) + 1)
    figure = new_figure(*size)
    ax = figure.subplots()
    cells = zip(study.mean, study.bif_labels, study.effective_images.mean(axis=0), strict=True)
    for cell, (patch, label, images) in enumerate(cells):
        row, bend, twist = np.unravel_index(cell, study.grid)
        x, y = _PITCH * (bend * twists + twist, row) + (bend * _GAP, 0)
        ax.imshow(patch, cmap="gray", extent=(x - 9.5, x + 9.5, y + 9.5, y - 9.5))
        ax.add_patch(Circle((x, y), 9.3, fill=False, color=BIF_COLOURS[label], linewidth=5))
        colour = "firebrick" if study.fragile[cell] else "black"
        ax.text(
            x, y + 11, f"{CLASSES[label]}, {images:.0f}", ha="center", va="top", size=8, c=colour
        )
    ax.set(xlim=(-12, width - 12), ylim=(height - 11, -12), xticks=[], yticks=[])
    ax.set_facecolor("#ebe6dc")
    if study.order == 2:
        ax.set_xlabel("groups: bend, from slopes to lines and saddles; within a group: twist")
        ax.set_ylabel("polarity: from dark (bottom) to light (top)")
    unit = "images" if study.images else "samples"
    ax.set_title(f"Most likely patches, each with its\nbasic image feature and effective {unit}")
    return figure
