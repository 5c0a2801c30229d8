"""The scene, the mask and the keywords that every measure takes, made ready for the core."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_mask
from striate._core import target as core
from striate._polarity import compact_region
from striate.target._defects import mended, stored_values, stuck_points, without_gaps

Mask = NDArray[np.bool_]

Fixation = str | Sequence[float]
"""Where a search starts: "centre", or x and y in the scene's pixels."""

# A target or a background of fewer pixels may itself be a sharp point, and is not taken as stuck.
_POINT_AREA = 5


@dataclass(frozen=True)
class Viewing:
    """The keywords that `striate.target` describes, and the fixation, checked against a shape."""

    pixels_per_degree: float | None
    surround: Mask | None
    surround_degrees: float | None
    ignore: Mask | None
    fixation: tuple[float, float] | None = None

    @classmethod
    def of(
        cls,
        shape: tuple[int, ...],
        pixels_per_degree: float | None,
        surround: ArrayLike | None,
        ignore: ArrayLike | None,
        fixation: Fixation | None = None,
    ) -> Viewing:
        """Take the keywords as users give them."""
        mask, degrees = None, None
        if surround is not None and np.ndim(surround) == 0:
            degrees = float(np.asarray(surround))
        elif surround is not None:
            mask = as_mask(surround, shape[:2], "surround")
        hidden = None if ignore is None else as_mask(ignore, shape[:2], "ignore")
        return cls(pixels_per_degree, mask, degrees, hidden, _start(fixation, shape))

    def counted(self, target: Mask) -> Mask | None:
        """Return the target and its surround, less what is ignored; None if that is everything."""
        if self.surround_degrees is not None:
            scale = self.pixels_per_degree or max(target.shape) / core.DEFAULT_DEGREES
            counted = np.zeros_like(target)
            counted[box_around(target, self.surround_degrees * scale)] = True
        elif self.surround is not None:
            counted = self.surround | target
        else:
            return None if self.ignore is None else ~self.ignore
        return counted if self.ignore is None else counted & ~self.ignore

    def only(self, present: Mask | None) -> Viewing:
        """Return a viewing that also ignores every pixel that is not `present`."""
        if present is None:
            return self
        return replace(self, ignore=~present if self.ignore is None else self.ignore | ~present)

    def for_core(self) -> core.Viewing:
        """Return the same as the core takes it."""
        return core.Viewing(
            self.pixels_per_degree,
            marks(self.surround),
            self.surround_degrees,
            marks(self.ignore),
            self.fixation,
        )


def _start(fixation: Fixation | None, shape: tuple[int, ...]) -> tuple[float, float] | None:
    if fixation is None:
        return None
    if isinstance(fixation, str) and fixation.lower() in ("centre", "center"):
        return (shape[1] - 1) / 2, (shape[0] - 1) / 2
    try:
        # A command or a table gives the point as text.
        x, y = (
            re.split(r"[\s,;]+", fixation.strip("()[] ")) if isinstance(fixation, str) else fixation
        )
        return float(x), float(y)
    except (TypeError, ValueError):
        raise ValueError(f"fixation must be 'centre' or a point (x, y), not {fixation!r}") from None


class Prepared(NamedTuple):
    """The first arguments of the core's measures."""

    pixels: NDArray[Any]
    target: NDArray[np.uint8]
    viewing: core.Viewing


def prepare(
    scene: ArrayLike,
    mask: ArrayLike,
    pixels_per_degree: float | None,
    surround: ArrayLike | None,
    ignore: ArrayLike | None,
    threads: int | None,
    fixation: Fixation | None = None,
) -> Prepared:
    """Check a scene and its target. Missing pixels become ignored, and stuck ones are mended."""
    shape = stored_values(scene, "scene").shape[:2]
    viewing = Viewing.of(shape, pixels_per_degree, surround, ignore, fixation)
    target = as_mask(mask, shape)
    if viewing.surround is None or (viewing.surround & target).any():
        remedy = "pass ~mask if the target is the rest, or else say so with surround=~mask"
        compact_region(target, "the mask", remedy, "ask")
    pixels, present = without_gaps(scene, viewing.counted(target), "scene", threads)
    stuck = stuck_points(pixels, "scene")
    for part in (target, ~target) if len(stuck) else ():
        if np.count_nonzero(part) < _POINT_AREA:
            stuck = stuck[~part[*stuck.T]]
    return Prepared(mended(pixels, stuck), target.view(np.uint8), viewing.only(present).for_core())


@checked
def framing(shape: tuple[int, ...], pixels_per_degree: float | None) -> str:
    """Name the group of pictures within which scores can be compared.

    Without a scale, a picture is taken to fill a screen, so a crop scores higher than its original.
    """
    if pixels_per_degree:
        return "known scale"
    return "no scale, {} x {} pixels".format(*sorted(shape[:2], reverse=True))


def marks(mask: Mask | None) -> NDArray[np.uint8] | None:
    """Return a mask as the core takes it."""
    return None if mask is None else mask.view(np.uint8)


def box_around(mask: Mask, margin: float = 0) -> tuple[slice, slice]:
    """Return the slices that hold every selected pixel, and a margin."""
    top, left, rows, columns = core.bounding_region(marks(mask))
    reach = math.ceil(min(margin, max(mask.shape))) if margin > 0 else 0
    return (
        slice(max(top - reach, 0), top + rows + reach),
        slice(max(left - reach, 0), left + columns + reach),
    )
