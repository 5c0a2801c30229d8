"""The scale, the surround and what to ignore, as every measure takes them."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arrays import as_image, as_mask, thread_count
from striate._core import target as core

ViewedPair = tuple[NDArray[Any], NDArray[Any], NDArray[np.uint8] | None]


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


def as_pair(scene: ArrayLike, empty: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return a scene and its empty scene as the core takes them."""
    first, second = as_image(scene, "scene"), as_image(empty, "empty")
    if first.shape[:2] != second.shape[:2]:
        raise ValueError(
            f"the scene has size {first.shape[:2]}, but the empty scene has size {second.shape[:2]}"
        )
    return first, second


def changed_marks(
    scene: NDArray[Any], empty: NDArray[Any], ignore: ArrayLike | None, threads: int | None
) -> NDArray[np.uint8]:
    """Mark where a pair from `as_pair` differs. Nothing is marked if no target stands out."""
    hidden = None if ignore is None else marks(ignore, scene, "ignore")
    return core.changed_mask(scene, empty, hidden, thread_count(threads))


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
    pair = as_pair(scene, empty)
    if pixels_per_degree is None and surround is None and ignore is None:
        return *pair, None
    target = None
    if surround is not None:
        target = changed_marks(*pair, ignore, threads)
        if np.ndim(surround) == 0 and not target.any():
            target, surround = None, None
    seen = viewing(pair[0], pixels_per_degree, surround, ignore)
    first, second = (core.viewed_grey(one, target, seen, thread_count(threads)) for one in pair)
    blank = np.isnan(second)
    first[blank] = second[blank] = second.mean(where=~blank)
    return first, second, blank.view(np.uint8)
