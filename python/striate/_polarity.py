"""Which of a mask's two regions is the target: the one rule for files and arrays."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

IfInverted = Literal["flip", "ask", "keep"]


def compact_region(
    marked: NDArray[np.bool_], name: str, remedy: str, if_inverted: IfInverted = "flip"
) -> NDArray[np.bool_]:
    """Return `marked`, or the rest of the frame if `marked` is plainly the ground around it.

    A ground holds most of the frame's border and of its area. A region with only one of these
    marks might be either, and raises a ValueError that ends with `remedy`. With "ask" so does a
    plain ground, for callers to whom a background is a fair choice. With "keep" nothing is judged.
    """
    if if_inverted == "keep" or marked.all() or min(marked.shape) < 3:
        return marked
    border = np.concatenate([marked[0], marked[-1], marked[:, 0], marked[:, -1]]).mean()
    area = np.count_nonzero(marked) / marked.size
    if border <= 2 / 3 and area <= 0.95:
        return marked
    if border > 2 / 3 and area > 1 / 2 and if_inverted == "flip":
        return ~marked
    raise ValueError(
        f"{name} may be inverted: it marks {area:.1%} of the frame and {border:.0%} of its "
        f"border; {remedy}"
    )
