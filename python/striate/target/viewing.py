"""The scale, the surround and what to ignore, as every measure takes them."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arrays import as_image, as_mask, thread_count
from striate._core import target as core

ViewedPair = tuple[NDArray[Any], NDArray[Any], NDArray[np.uint8] | None]

WHITE = {np.dtype(np.uint8): 255, np.dtype(np.uint16): 65535}

# A pixel has changed if it differs by this many times the median, which measures compression
# noise, and by this share of the largest difference, which passes over ringing beside the target.
_TIMES_NOISE = 8
_SHARE_OF_LARGEST = 0.08


def marks(mask: ArrayLike, scene: NDArray[Any], name: str = "mask") -> NDArray[np.uint8]:
    """Return a mask of the scene as the core takes it."""
    return as_mask(mask, scene.shape[:2], name).view(np.uint8)


def viewing(
    scene: NDArray[Any],
    pixels_per_degree: float | None,
    surround: ArrayLike | None,
    ignore: ArrayLike | None,
) -> core.Viewing:
    """Return the three shared keywords as the core takes them."""
    mask, degrees = None, None
    if surround is not None and np.ndim(surround) == 0:
        degrees = float(np.asarray(surround))
    elif surround is not None:
        mask = marks(surround, scene, "surround")
    hidden = None if ignore is None else marks(ignore, scene, "ignore")
    return core.Viewing(pixels_per_degree, mask, degrees, hidden)


def _pair(scene: ArrayLike, empty: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    first, second = as_image(scene, "scene"), as_image(empty, "empty")
    if first.shape[:2] != second.shape[:2]:
        raise ValueError(
            f"the scene has size {first.shape[:2]}, but the empty scene has size {second.shape[:2]}"
        )
    return first, second


def _changed(
    scene: NDArray[Any], empty: NDArray[Any], ignore: ArrayLike | None
) -> NDArray[np.bool_]:
    from scipy import ndimage

    def band(image: NDArray[Any], index: int) -> NDArray[Any]:
        plane = image[..., index] if image.ndim == 3 else image
        return np.asarray(plane / np.float32(WHITE.get(image.dtype, 1)))

    difference = np.abs(band(scene, 0) - band(empty, 0))
    for index in (1, 2) if max(scene.ndim, empty.ndim) == 3 else ():
        np.maximum(difference, np.abs(band(scene, index) - band(empty, index)), out=difference)
    if not np.isfinite(difference).all():
        row, column = np.argwhere(~np.isfinite(difference))[0]
        raise ValueError(f"a scene has a non-finite value at row {row}, column {column}")
    if ignore is not None:
        difference[as_mask(ignore, difference.shape, "ignore")] = 0

    noise = np.median(difference[::3, ::3])
    changed = difference > max(_TIMES_NOISE * noise, _SHARE_OF_LARGEST * difference.max())
    if not changed.any():
        return np.asarray(changed)
    # Parts of a camouflaged target match what lay beneath: close the gaps, and drop stray specks.
    box = ndimage.find_objects(changed.view(np.uint8))[0]
    closed = ndimage.binary_closing(np.pad(changed[box], 2), iterations=2)[2:-2, 2:-2]
    labels, _ = ndimage.label(ndimage.binary_fill_holes(closed))
    areas = np.bincount(labels.ravel())
    areas[0] = 0
    changed[box] = (areas > areas.max() / 20)[labels]
    return np.asarray(changed)


def changed_mask(
    scene: ArrayLike, empty: ArrayLike, *, ignore: ArrayLike | None = None
) -> NDArray[np.bool_]:
    """Find the target as the place where a scene differs from its empty scene.

    Compression noise and stray specks are passed over, and gaps inside the target are closed.

    Examples
    --------
    >>> empty = np.zeros((20, 20))
    >>> scene = empty.copy()
    >>> scene[5:9, 5:10] = 1
    >>> int(changed_mask(scene, empty).sum())
    20
    """
    mask = _changed(*_pair(scene, empty), ignore)
    if not mask.any():
        raise ValueError(
            "no target stands out between the scene and the empty scene: they are the same, or "
            "differ everywhere; give a mask"
        )
    return mask


def viewed_pair(
    scene: ArrayLike,
    empty: ArrayLike,
    pixels_per_degree: float | None = None,
    surround: ArrayLike | None = None,
    ignore: ArrayLike | None = None,
    threads: int | None = None,
) -> ViewedPair:
    """Apply the shared keywords to a scene and its empty scene.

    If any is given, both become grey, cropped to the surround and at 32 pixels per degree. What is
    ignored or outside the surround takes one plain value in both; the third result marks it.
    """
    pair = _pair(scene, empty)
    if pixels_per_degree is None and surround is None and ignore is None:
        return *pair, None
    target = None
    if surround is not None:
        target = _changed(*pair, ignore).view(np.uint8)
        if np.ndim(surround) == 0 and not target.any():
            target, surround = None, None
    seen = viewing(pair[0], pixels_per_degree, surround, ignore)
    first, second = (core.viewed_grey(one, target, seen, thread_count(threads)) for one in pair)
    blank = np.isnan(second)
    first[blank] = second[blank] = second.mean(where=~blank)
    return first, second, blank.view(np.uint8)
