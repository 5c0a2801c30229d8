"""How many images a result rests on, and how far it moves when they are resampled."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

FEW_IMAGES = 5
"""A mode with fewer effective images than this says more about them than about the collection."""

FEWEST_TO_RESAMPLE = 4
"""Images needed before halves of a collection mean anything."""

SIGNIFICANCE = 0.05
"""The level of every test and interval."""


def root_mean_square(values: NDArray[np.float64]) -> float:
    """Return the RMS of the values that are finite, or NaN if none is."""
    finite = values[np.isfinite(values)]
    return float(np.sqrt(np.mean(finite**2))) if finite.size else np.nan


def effective_images(shares: ArrayLike) -> float:
    """Return (ΣW)² / ΣW², where W is the total weight of one image's samples.

    Examples
    --------
    >>> effective_images([0.5, 0.5, 0])
    2.0
    """
    return float(np.sum(shares) ** 2 / np.sum(np.square(shares)))


def random_halves(images: int, count: int, seed: int) -> list[NDArray[np.intp]]:
    """Return `count` random halves of ``range(images)``, or none if there are too few images.

    An estimate from half of the images strays from the whole collection's as far as that strays
    from the population's. Unlike the bootstrap, halving makes no duplicate profiles, which a mode
    finder would take for peaks.
    """
    rng = np.random.default_rng(seed)
    count = count if images >= FEWEST_TO_RESAMPLE else 0
    return [np.sort(rng.permutation(images)[: images // 2]) for _ in range(count)]


def margin(estimate: ArrayLike, resampled: ArrayLike, images: int) -> NDArray[np.float64]:
    """Return the half-width of a 95% interval, from estimates on halves along the first axis.

    It is NaN where fewer than four halves gave an estimate.
    """
    from scipy.special import stdtrit

    squares = np.subtract(resampled, estimate, dtype=np.float64) ** 2
    count = np.isfinite(squares).sum(axis=0)
    count = np.where(count >= 4, count, np.nan)
    # The spread is uncertain both because the halves are few and because the images are.
    freedom = 1 / (1 / count + 1 / max(1, images - 1))
    return np.asarray(
        stdtrit(freedom, 1 - SIGNIFICANCE / 2) * np.sqrt(np.nansum(squares, axis=0) / count)
    )
