"""A scene that has no mask, made ready for the core and for display."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._core import target as core
from striate._light import Encoding, as_light
from striate.target._defects import mended, stored_values, stuck_points, without_gaps
from striate.target._viewing import Fixation, Viewing

_THUMBNAIL_SIDE = 1000


class WholeScene(NamedTuple):
    """The first arguments of the core's maps."""

    pixels: NDArray[Any]
    linear: bool
    viewing: core.Viewing


def whole_scene(
    scene: ArrayLike,
    encoding: Encoding | None,
    white: float | None,
    pixels_per_degree: float | None,
    surround: ArrayLike | None,
    ignore: ArrayLike | None,
    threads: int | None,
    fixation: Fixation | None = None,
) -> WholeScene:
    """Check a scene. Missing pixels become ignored, and stuck ones are mended."""
    shape = stored_values(scene, "scene").shape[:2]
    scene, encoding = as_light(np.asanyarray(scene), encoding, white, name="scene")
    viewing = Viewing.of(shape, pixels_per_degree, surround, ignore, fixation)
    if viewing.surround_degrees is not None:
        raise ValueError("with no target, the surround must be a mask, and not a margin in degrees")
    pixels, present = without_gaps(scene, viewing.counted(np.zeros(shape, bool)), "scene", threads)
    pixels = mended(pixels, stuck_points(pixels, "scene"))
    return WholeScene(pixels, encoding == "linear", viewing.only(present).for_core())


def thumbnail(scene: WholeScene) -> NDArray[np.float32]:
    """Return the scene for display: (h, w, 3) from 0 to 1, and no larger than a figure shows."""
    step = -(-max(scene.pixels.shape[:2]) // _THUMBNAIL_SIDE)
    values = np.atleast_3d(scene.pixels[step // 2 :: step, step // 2 :: step]).clip(0)
    if scene.linear:
        values = (values / (np.quantile(values, 0.995) or 1)) ** (1 / 2.2)
    elif values.dtype.kind == "u":
        values = values / np.iinfo(values.dtype).max
    return np.broadcast_to(values.clip(0, 1), (*values.shape[:2], 3)).astype(np.float32)
