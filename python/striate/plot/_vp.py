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
    picture: NDArray[np.float32] | None,
    place: NDArray[np.float32] | None,
) -> Figure:
    """Where the target is, and then the detector and leading patterns, with it and without."""
    panels = [(detections[0], detections[1], f"detector (pattern {detector}, thresholded)")]
    for label in np.argsort(-contributions, kind="stable")[:5]:
        panels.append((scene[label], empty[label], f"pattern {label}: {contributions[label]:.3g}"))
    tall = float(np.clip(scene.shape[1] / scene.shape[2], 0.4, 1.6))
    columns = 1 + len(panels)
    figure = new_figure(3.2 * columns, 6.4 * tall + 1)
    figure.suptitle(heading)
    if picture is not None:
        above, below = (figure.add_subplot(2, columns, 1 + row * columns) for row in (0, 1))
        for axes, caption in (above, "the scene"), (below, "where the detector answers"):
            axes.imshow(picture, "gray")
            axes.set_title(caption, fontsize=10)
            axes.set_axis_off()
        below.imshow(np.ma.masked_equal(detections[0], 0), "autumn")
        if place is not None and min(place.shape) > 1 and place.min() < 0.5 < place.max():
            below.contour(place, [0.5], colors="cyan", linewidths=1)
    for column, (with_target, without, title) in enumerate(panels, 2):
        for row, (image, caption) in enumerate(
            [(with_target, title), (without, "without the target")]
        ):
            axes = figure.add_subplot(2, columns, column + row * columns)
            axes.imshow(image, "gray", vmin=0, vmax=float(with_target.max()) or 1)
            axes.set_title(caption, fontsize=10)
            axes.set_axis_off()
    return figure
