"""Parts of a photograph, kept as small patches: a mask of 24 megapixels is slow to pass over."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arrays import as_mask
from striate._polarity import compact_region
from striate.io import Patch

Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]


class Box(NamedTuple):
    """A rectangle of a photograph's pixels. The last row is above `bottom`."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def around(cls, patches: Sequence[Patch]) -> Box:
        rows, columns = zip(*(patch.box for patch in patches), strict=True)
        starts = (min(span.start for span in spans) for spans in (rows, columns))
        stops = (max(span.stop for span in spans) for spans in (rows, columns))
        return cls(*starts, *stops)

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top, self.right - self.left

    @property
    def slices(self) -> tuple[slice, slice]:
        return np.s_[self.top : self.bottom, self.left : self.right]

    def grown(self, margin: float, frame: Box) -> Box:
        reach = math.ceil(margin)
        return Box(
            max(self.top - reach, frame.top),
            max(self.left - reach, frame.left),
            min(self.bottom + reach, frame.bottom),
            min(self.right + reach, frame.right),
        )

    def snapped(self, step: float, frame: Box) -> Box:
        """Return it widened to a grid of this step, so that all boxes are resampled alike."""
        top, left = (round(math.floor(edge / step) * step) for edge in self[:2])
        bottom, right = (round(math.ceil(edge / step) * step) for edge in self[2:])
        return Box(top, left, min(bottom, frame.bottom), min(right, frame.right))

    def reduced(self, step: float) -> tuple[int, int]:
        """Return its shape in pixels that are `step` of the photograph's wide."""
        rows, columns = self.shape
        return max(round(rows / step), 1), max(round(columns / step), 1)

    def centres(self, shape: tuple[int, int], within: float = 0.5) -> tuple[Indices, Indices]:
        """Divide it into `shape` cells, and return the row and the column at each one's centre."""
        rows, columns = (
            start + ((np.arange(count) + within) * (side / count)).astype(np.intp)
            for start, side, count in zip(self[:2], self.shape, shape, strict=True)
        )
        return rows, columns


@dataclass(frozen=True)
class Region:
    """What some patches cover, or else all of a box, less other patches."""

    name: str
    box: Box
    patches: Sequence[Patch] = ()
    without: Sequence[Patch] = ()
    disc: tuple[float, float, float] | None = None  # limits it: a centre's row and column, a radius

    def at(self, rows: Indices, columns: Indices) -> Mask:
        """Return its mask at the crossings of these rows and columns, which are in order."""
        if self.patches:
            inside = covered(self.patches, rows, columns)
        else:
            inside = np.ones((len(rows), len(columns)), bool)
        if self.disc:
            y, x, radius = self.disc
            inside &= (columns - x) ** 2 <= (radius**2 - (rows - y) ** 2)[:, None]
        if self.without:
            inside &= ~covered(self.without, rows, columns)
        return inside

    def on(self, box: Box, shape: tuple[int, int]) -> Mask:
        """Return its mask on a box that has been resampled to `shape`."""
        return self.at(*box.centres(shape))


def covered(patches: Sequence[Patch], rows: Indices, columns: Indices) -> Mask:
    """Return whether any patch holds each crossing of these rows and columns."""
    inside = np.zeros((len(rows), len(columns)), bool)
    for patch in patches:
        down, across = (
            slice(*np.searchsorted(places, (span.start, span.stop)))
            for places, span in zip((rows, columns), patch.box, strict=True)
        )
        own_rows = patch.inside[rows[down] - patch.top]
        inside[down, across] |= own_rows.take(columns[across] - patch.left, axis=1)
    return inside


@dataclass(frozen=True)
class Layout:
    """One target among the other things that are marked on its photograph."""

    frame: Box
    outline: Patch
    others: Sequence[Patch] = ()  # targets, cards and rulers, which are no background
    ignored: Sequence[Patch] = ()  # these do not count even inside the target
    grounds: Sequence[Patch] = ()  # the background, if it is not all the rest

    @classmethod
    def of_masks(
        cls,
        shape: tuple[int, ...],
        mask: ArrayLike,
        *unwanted: ArrayLike | None,
        ignored: list[Patch],
    ) -> Layout:
        """Take a target, and what to ignore besides the `ignored` patches, as users' masks."""
        target = as_mask(mask, shape[:2])
        if not target.any():
            raise ValueError("the mask is empty")
        compact_region(target, "the mask", "pass ~mask if the target is the rest", "ask")
        hidden = [as_mask(one, shape[:2], "ignore") for one in unwanted if one is not None]
        patches = [Patch(0, 0, one).trimmed() for one in (target, *hidden)]
        return cls(Box(0, 0, *shape[:2]), patches[0], ignored=patches[1:] + ignored)

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.outline.inside))

    @property
    def target(self) -> Region:
        return Region("target", Box.around([self.outline]), [self.outline], self.ignored)

    @property
    def background(self) -> Region:
        box = Box.around(self.grounds) if self.grounds else self.frame
        return Region("background", box, self.grounds, [self.outline, *self.others, *self.ignored])

    @property
    def near(self) -> Region:
        """The disc about the target, whether or not a background has been outlined there."""
        inside, corner = self.outline.inside, np.array(self.outline[:2])
        counts = (np.count_nonzero(inside, axis=other) for other in (1, 0))
        y, x = corner + [np.average(np.arange(len(one)), weights=one) for one in counts]
        radius = 2 * np.hypot(*(self.outline.corners() - (x + 0.5, y + 0.5)).T).max()
        box = Box(round(y), round(x), round(y) + 1, round(x) + 1).grown(radius, self.frame)
        return replace(self.background, name="near", box=box, patches=(), disc=(y, x, radius))

    def hidden(self, box: Box, shape: tuple[int, int]) -> Mask | None:
        """Return the pixels of a resampled box that are neither target nor background, if any.

        Outside the target, any share of such a thing hides a pixel, lest its colour leak.
        """
        if not (self.others or self.ignored):
            return None
        edges = [
            box.centres(shape, end) for end in ((0.5,) if shape == box.shape else (0.01, 0.99))
        ]
        touched = np.zeros(shape, bool)
        for rows, _ in edges:
            for _, columns in edges:
                touched |= covered([*self.others, *self.ignored], rows, columns)
        touched &= ~self.target.on(box, shape)
        return touched if touched.any() else None
