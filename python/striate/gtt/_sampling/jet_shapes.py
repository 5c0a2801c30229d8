"""What is left of a second-order jet once level, contrast, rotation and reflection are removed.

A shape is three angles. With g the gradient's length and b that of (axial, diagonal):

- polarity, atan2(mean, √(g² + b²)), from −π/2 (a light blob) to π/2 (a dark blob);
- bend, atan2(b, g), from 0 (a slope) to π/2 (a line or saddle);
- twist, from 0 to π/2: the angle from the gradient to the direction that curves upward most.

Basic image features depend on the first two alone.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from striate._core import patches as _patches

Array = NDArray[np.floating[Any]]


def canonical_jets(shapes: Array) -> Array:
    """Return each shape's jet of level 0 and length 1, with its gradient along +x."""
    polarity, bend, twist = shapes.T
    slope, bent = np.cos(polarity) * np.cos(bend), np.cos(polarity) * np.sin(bend)
    curvature = np.sin(polarity), bent * np.cos(2 * twist), bent * np.sin(2 * twist)
    return np.stack([0 * slope, slope, 0 * slope, *curvature], axis=1)


def bif_labels(jets: Array) -> NDArray[np.uint8]:
    """Return the basic image feature of each of (n, 6) jets."""
    return _patches.classify(np.ascontiguousarray(jets, np.float32), None, 1)[1]


class Cells(NamedTuple):
    """A partition of the shapes into boxes of equal population: the core's `PatchCells`."""

    grid: list[int]
    cuts: list[list[float]]
    centres: list[list[float]]
