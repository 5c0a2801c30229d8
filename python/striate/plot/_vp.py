"""The picture of the patterns behind VP_T."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from striate.plot._figures import new_figure


def draw_vp_patterns(
    scene: NDArray[np.float32],
    empty: NDArray[np.float32],
    contributions: NDArray[np.float64],
    detections: NDArray[np.float32],
    detector: int,
    heading: str,
) -> Figure:
    """The scene above the empty scene: the thresholded detector, then the leading patterns."""
    panels = [(detections[0], detections[1], f"detector (pattern {detector}, thresholded)")]
    for label in np.argsort(-contributions, kind="stable")[:5]:
        panels.append((scene[label], empty[label], f"pattern {label}: {contributions[label]:.3g}"))
    tall = float(np.clip(scene.shape[1] / scene.shape[2], 0.4, 1.6))
    figure = new_figure(3.2 * len(panels), 6.4 * tall + 1)
    figure.suptitle(heading)
    for column, (with_target, without, title) in enumerate(panels, 1):
        for row, (image, caption) in enumerate(
            [(with_target, title), (without, "without the target")]
        ):
            axes = figure.add_subplot(2, len(panels), column + row * len(panels))
            axes.imshow(image, "gray", vmin=0, vmax=float(with_target.max()) or 1)
            axes.set_title(caption, fontsize=10)
            axes.set_axis_off()
    return figure
