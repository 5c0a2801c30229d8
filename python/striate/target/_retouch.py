"""Painting a target out of its scene."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import thread_count
from striate._core import target as core
from striate.target._defects import stored_values
from striate.target._viewing import box_around, prepare


@checked
def empty_scene(
    scene: ArrayLike,
    mask: ArrayLike,
    *,
    pixels_per_degree: float | None = None,
    surround: ArrayLike | None = None,
    ignore: ArrayLike | None = None,
    threads: int | None = None,
) -> NDArray[Any]:
    """Return the scene with its target replaced by background cloned from nearby.

    The clone keeps the background's texture, where a smooth fill would itself be a target. It is
    the place that best matches the target's border, shaded smoothly to meet that border.

    Parameters
    ----------
    scene : array_like, (H, W) or (H, W, 3)
    mask : array_like, (H, W)
        Exactly these pixels change, so include the target's shadow and any blurred rim.
    pixels_per_degree, surround, ignore
        See `striate.target`. Clones come only from the surround, and never from what is ignored.
    threads : int, optional
        Default: every CPU.

    Returns
    -------
    ndarray
        Of the scene's shape. uint8, uint16, float32 and float64 keep their type, and a masked array
        its mask.

    Examples
    --------
    >>> stripes = np.tile(np.array([0, 0, 200, 200], np.uint8), (60, 15))
    >>> mask = np.zeros((60, 60), bool)
    >>> mask[25:35, 25:35] = True
    >>> np.array_equal(empty_scene(np.where(mask, np.uint8(99), stripes), mask), stripes)
    True
    """
    pixels, target, viewing = prepare(scene, mask, pixels_per_degree, surround, ignore, threads)
    painted = np.array(pixels, order="C")
    core.paint_out(painted, target, viewing, thread_count(threads))
    # Outside the target, what was missing or stuck stays as it was given.
    given = stored_values(scene, "scene")
    if not np.may_share_memory(pixels, given):
        hole = target.view(bool)
        box = box_around(hole)
        patch, painted = painted[box], given.copy()
        painted[box][hole[box]] = patch[hole[box]]
    if isinstance(scene, np.ma.MaskedArray):
        return np.ma.MaskedArray(painted, np.ma.getmaskarray(scene).copy())
    return painted
