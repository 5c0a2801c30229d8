"""What is left of a second-order jet once level, contrast, rotation and reflection are removed.

A shape is three angles. With g the gradient's length and b that of (axial, diagonal):

- polarity, atan2(mean, √(g² + b²)), from −π/2 (a light blob) to π/2 (a dark blob);
- bend, atan2(b, g), from 0 (a slope) to π/2 (a line or saddle);
- twist, from 0 to π/2: the angle from the gradient to the direction that curves upward most.

Basic image features depend on the first two alone.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from striate.bif import basic_image_features

Array = NDArray[np.floating[Any]]


def _signed_twist(jets: Array) -> Array:
    _, gx, gy, _, axial, diagonal = jets.T
    twist = np.arctan2(diagonal, axial) / 2 - np.arctan2(gy, gx)
    return np.asarray((twist + np.pi / 2) % np.pi - np.pi / 2)


def shapes_of(jets: Array) -> Array:
    """Return the (n, 3) polarity, bend and twist of (n, 6) jets."""
    _, gx, gy, mean, axial, diagonal = jets.T
    slope, bent = np.hypot(gx, gy), np.hypot(axial, diagonal)
    polarity = np.arctan2(mean, np.hypot(slope, bent))
    return np.stack([polarity, np.arctan2(bent, slope), np.abs(_signed_twist(jets))], axis=1)


def canonical_jets(shapes: Array) -> Array:
    """Return each shape's jet of level 0 and length 1, with its gradient along +x."""
    polarity, bend, twist = shapes.T
    slope, bent = np.cos(polarity) * np.cos(bend), np.cos(polarity) * np.sin(bend)
    curvature = np.sin(polarity), bent * np.cos(2 * twist), bent * np.sin(2 * twist)
    return np.stack([0 * slope, slope, 0 * slope, *curvature], axis=1)


def aligning_axes(jets: Array, targets: Array) -> Array:
    """Return the axes (ux, uy, vx, vy) in which each jet is nearest to its target's canonical jet.

    Where the twists differ, the gradient and the curvature ask for different turns. The distance
    is least, to second order, when each has a say in proportion to its size.
    """
    _, gx, gy, *_ = jets.T
    twist, bend = _signed_twist(jets), shapes_of(jets)[:, 1]
    handedness = np.where(twist < 0, -1, 1)
    # Turning by an angle turns the curvature's pair by twice that, hence 4.
    curvature_say = 4 * np.sin(bend) * np.sin(targets[:, 1])
    share = curvature_say / (curvature_say + np.cos(bend) * np.cos(targets[:, 1]))
    angle = np.arctan2(gy, gx) + share * (twist - handedness * targets[:, 2])
    cosine, sine = np.cos(angle), np.sin(angle)
    return np.stack([cosine, sine, -handedness * sine, handedness * cosine], axis=1)


def bif_labels(jets: Array) -> NDArray[np.uint8]:
    """Return the basic image feature of each jet: that of a quadratic with this jet at σ = 1."""
    y, x = np.indices((11, 11), np.float32) - 5
    monomials = np.stack([x, y, (x * x + y * y) / 2, (x * x - y * y) / 2, x * y])
    return basic_image_features(np.tensordot(jets[:, 1:], monomials, 1), 1, threads=1)[:, 5, 5]


@dataclass(frozen=True, eq=False)
class Cells:
    """A partition of the shapes into boxes of equal population.

    It cuts by polarity, then each slab by bend, then each column by twist. `cuts` has a table for
    each of those, with a row of thresholds for each part that is being cut.
    """

    cuts: tuple[Array, ...]
    centres: Array

    @classmethod
    def fit(cls, shapes: Array, counts: tuple[int, ...]) -> Cells:
        """Cut a sample of shapes into `counts` parts along each angle. Centres are medians."""
        parts, cuts = [shapes], []
        for axis, count in enumerate(counts):
            ranked = [np.array_split(part[part[:, axis].argsort()], count) for part in parts]
            cuts.append(np.array([[piece[0, axis] for piece in row[1:]] for row in ranked]))
            parts = [piece for row in ranked for piece in row]
        return cls(tuple(cuts), np.array([np.median(part, axis=0) for part in parts]))

    def index(self, shapes: Array) -> NDArray[np.intp]:
        """Return the cell of each shape."""
        cells = np.zeros(len(shapes), np.intp)
        for angles, cuts in zip(shapes.T, self.cuts, strict=False):
            cells = cells * (cuts.shape[1] + 1) + (angles[:, None] >= cuts[cells]).sum(axis=1)
        return cells
