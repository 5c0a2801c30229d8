"""Shapes as a file of outlines holds them, and the pixels that they cover.

Coordinates are x and y from the picture's top left corner, so the first pixel's centre is at
(0.5, 0.5). As in ImageJ, a shape covers the pixels whose centres it holds.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
"""(n, 2): x and y."""

Size = tuple[int, int]
"""Rows and columns."""


class Patch(NamedTuple):
    """A set of pixels: those that are `inside` a box whose first pixel is at `top` and `left`."""

    top: int
    left: int
    inside: NDArray[np.bool_]

    @property
    def box(self) -> tuple[slice, slice]:
        """The box's rows and columns."""
        rows, columns = self.inside.shape
        return np.s_[self.top : self.top + rows, self.left : self.left + columns]

    def trimmed(self) -> Patch:
        """Return the same pixels in the smallest box."""
        rows, columns = (np.flatnonzero(self.inside.any(axis)) for axis in (1, 0))
        if not len(rows):
            return Patch(0, 0, self.inside[:0, :0])
        inside = self.inside[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        return Patch(self.top + int(rows[0]), self.left + int(columns[0]), inside.copy())

    def corners(self) -> Points:
        """Return the outer corners of each row's first and last pixel."""
        rows = np.flatnonzero(self.inside.any(axis=1))
        ends = self.inside[rows].argmax(1), self.inside.shape[1] - self.inside[rows, ::-1].argmax(1)
        sides = [np.stack([x, rows + below], axis=1) for x in ends for below in (0, 1)]
        return np.asarray(np.concatenate(sides) + np.array([self.left, self.top]), float)


class Shape(NamedTuple):
    """One drawing. A line has no `paint`, and its points are its course."""

    points: Points
    paint: Callable[[Size], Patch] | None = None  # within a picture of this size
    width: float = 0  # of a line


Entry = tuple[str, Shape | ValueError]
"""An outline's name, and its shape or what is wrong with it."""


def attempt(make: Callable[..., Shape], *arguments: Any) -> Shape | ValueError:
    """Return a shape or its fault, so that one bad outline does not cost a file its others."""
    try:
        shape = make(*arguments)
    except (ValueError, TypeError, LookupError, OSError) as error:
        return error if type(error) is ShapeError else ValueError(f"is damaged ({error})")
    if not len(shape.points) or not np.isfinite(shape.points).all():
        return ValueError("has no points, or one that is not a number")
    return shape


class ShapeError(ValueError):
    """Why a sound drawing is no outline, as the rest of a sentence that starts with its name."""


def area(*rings: Points) -> Shape:
    """Return what lies within an odd number of these polygons, so that an inner one is a hole."""
    return Shape(np.concatenate(rings), lambda size: _filled(rings, size))


def pixels(patch: Patch) -> Shape:
    """Return a shape that is given by its pixels."""
    top, left, inside = patch = patch.trimmed()
    if not inside.size:
        raise ShapeError("is empty")
    return Shape(
        patch.corners(),
        lambda size: Patch(top, left, inside[: max(size[0] - top, 0), : max(size[1] - left, 0)]),
    )


def union(shapes: Sequence[Shape]) -> Shape:
    """Return what any of these areas covers."""
    points = np.concatenate([shape.points for shape in shapes])

    def paint(size: Size) -> Patch:
        whole = _blank(points, size)
        for part in (shape.paint(size) for shape in shapes if shape.paint):
            whole.inside[Patch(part.top - whole.top, part.left - whole.left, part.inside).box] |= (
                part.inside
            )
        return whole

    return shapes[0] if len(shapes) == 1 else Shape(points, paint)


def box(
    left: float, top: float, width: float, height: float, corner: Sequence[float] = ()
) -> Shape:
    """Return a rectangle, whose corners may be quarters of an ellipse with these diameters."""
    origin = np.array([left, top], float)
    if not any(corner):
        return area(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (width, height) + origin)
    radii = np.minimum(corner, (width, height)) / 2
    turn = np.linspace(0, 2 * np.pi, 720, endpoint=False) + np.pi / 720
    circle = np.stack([np.cos(turn), np.sin(turn)], axis=1)
    half = np.array([width, height]) / 2
    return area(origin + half + np.sign(circle) * (half - radii) + circle * radii)


def stroke(course: Points, width: float, size: Size) -> Patch:
    """Return the pixels under a line of some width."""
    from PIL import Image, ImageDraw

    top, left, blank = _blank(np.concatenate([course - width, course + width]), size)
    canvas = Image.new("1", blank.shape[::-1])
    places = (course - (left + 0.5, top + 0.5)).round().ravel().tolist()
    ImageDraw.Draw(canvas).line(places, fill=1, width=max(round(width), 1), joint="curve")
    return Patch(top, left, np.array(canvas, bool).reshape(blank.shape))


def length(shape: Shape) -> float:
    """Return a line's length, or the longer side of the smallest rectangle around an area."""
    if shape.paint is None:
        return float(np.hypot(*np.diff(shape.points, axis=0).T).sum())
    turns = np.radians(np.arange(0, 180, 0.25))
    extents = np.ptp(shape.points @ [np.cos(turns), np.sin(turns)], axis=0).reshape(2, -1)
    return float(extents[:, extents.prod(axis=0).argmin()].max())


def _blank(points: Points, size: Size) -> Patch:
    """Return an empty patch that holds the points, as far as the picture goes."""
    left, top = np.floor(points.min(axis=0)).clip(0, size[::-1]).astype(int).tolist()
    right, bottom = np.ceil(points.max(axis=0)).clip(0, size[::-1]).astype(int).tolist()
    return Patch(top, left, np.zeros((bottom - top, right - left), bool))


def _filled(rings: Sequence[Points], size: Size) -> Patch:
    """Fill by rows: a pixel is inside if an odd number of edges cross its row to its left.

    Pillow would add every pixel that an edge touches, and so put background into the target.
    """
    top, left, crossed = _blank(np.concatenate(rings), size)
    rows, columns = crossed.shape
    start = np.concatenate(rings) - (left, top)
    end = np.concatenate([np.roll(ring, -1, axis=0) for ring in rings]) - (left, top)
    heights = np.sort([start[:, 1], end[:, 1]], axis=0)
    first, last = np.floor(heights + 0.5).clip(0, rows).astype(int)
    edge = np.repeat(np.arange(len(start)), last - first)
    row = np.arange(len(edge)) - np.cumsum(last - first)[edge] + last[edge]
    run, rise = (end - start)[edge].T
    x = start[edge, 0] + (row + 0.5 - start[edge, 1]) * run / rise
    column = np.floor(x + 0.5).clip(0, columns).astype(int)
    np.logical_xor.at(crossed, (row[column < columns], column[column < columns]), True)
    return Patch(top, left, np.logical_xor.accumulate(crossed, axis=1, out=crossed))
