"""Real profiles that lie nearest to the modes, with their surroundings (figures 10, 12 and 13)."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from striate.gtt._sampling.settings import Settings
from striate.gtt._sampling.sources import Fault, Picture
from striate.gtt.geometry import SAMPLES

_PATCH_RADIUS = 3 * SAMPLES // 4
_OVERVIEW_SIDE = 256


@dataclass(frozen=True, eq=False)
class Example:
    """The real profile that is nearest to one bin's mode, of those with much weight in it.

    Attributes
    ----------
    bin : int
        Its phase bin.
    image : int
        Its image, as an index into the study's `images`.
    place : ndarray, (4,)
        x and y of its centre, and of the step between its samples, in the image's pixels.
    profile : ndarray, (64,)
        Its canonical form.
    patch : ndarray of uint8
        Its surroundings at its own level of the quad tree, with the profile at the centre.
    overview : ndarray of uint8
        The whole image, reduced.
    reduction : int
        Image pixels across one pixel of the overview.
    """

    bin: int
    image: int
    place: NDArray[np.float32]
    profile: NDArray[np.float64]
    patch: NDArray[np.uint8]
    overview: NDArray[np.uint8]
    reduction: int


def _for_display(light: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Return grey levels that show light well. Missing pixels, which are NaN, are white."""
    real = light[np.isfinite(light)]
    span = np.percentile(real, [0.5, 99.5]) if real.size else (0, 1)
    return np.asarray(np.sqrt(np.nan_to_num(np.interp(light, span, [0, 1]), nan=1)) * 255, np.uint8)


def surroundings(
    request: tuple[Picture, NDArray[np.float32], Settings],
) -> tuple[NDArray[np.uint8], NDArray[np.uint8], int]:
    """Return the patch, overview and reduction of the example at a place in a picture."""
    picture, place, settings = request
    grown = replace(settings.imaging, keep_clipped=True, log=False).quad_tree(picture, 0, levels=12)
    if isinstance(grown, Fault):
        raise ValueError(grown.message)
    tree = grown.levels
    level = round(np.log2(np.hypot(*place[2:])))
    x, y = np.rint(place[:2] / 2**level).astype(int)
    (top, left), (bottom, right) = np.add.outer([-_PATCH_RADIUS, _PATCH_RADIUS + 1], [y, x])
    inside = tree[level][max(top, 0) : bottom, max(left, 0) : right]
    patch = np.full((bottom - top, right - left), 255, np.uint8)  # White beyond the image.
    patch[max(-top, 0) :, max(-left, 0) :][: len(inside), : inside.shape[1]] = _for_display(inside)
    coarse = min(len(tree) - 1, max(0, int(np.log2(max(tree[0].shape) / _OVERVIEW_SIDE))))
    return patch, _for_display(tree[coarse]), 2**coarse
