"""The mode of one phase bin, for the whole collection and for halves of it (section 3.1.3)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from striate.gtt.settings import Settings
from striate.gtt.support import effective_images
from striate.mode import find_mode

# Halves differ from one another by far more than this leaves undone.
_HALF_TOLERANCE = 0.01


class Bin(NamedTuple):
    """A bin's black coordinates, image by image, and the halves of those images to try."""

    pieces: list[NDArray[np.float32]]
    halves: list[NDArray[np.intp]]
    settings: Settings
    threads: int


class BinMode(NamedTuple):
    """What a bin gave. `nearest` is the piece and row of the profile with the most weight."""

    location: NDArray[np.float64]
    converged: bool
    effective_samples: float
    effective_images: float
    leading_image: int
    leading_share: float
    nearest: tuple[int, int]
    resampled: NDArray[np.float64]


def bin_mode(task: Bin) -> BinMode:
    """Find a bin's mode, and the images that it rests on."""
    pieces, halves, settings, threads = task
    estimator = settings.pessimism, settings.shrinkage
    samples = np.concatenate(pieces)
    mode = find_mode(samples, *estimator, threads=threads)
    images = np.repeat(np.arange(len(pieces)), [len(piece) for piece in pieces])
    shares = np.bincount(images, mode.weights)
    heaviest = mode.weights.argmax()

    resampled = np.full((len(halves), len(mode.location)), np.nan)
    for half, location in zip(halves, resampled, strict=True):
        chosen = [pieces[image] for image in half]
        if (count := sum(map(len, chosen))) >= settings.needed:
            np.concatenate(chosen, out=samples[:count])
            location[:] = find_mode(
                samples[:count], *estimator, tolerance=_HALF_TOLERANCE, threads=threads
            ).location
    return BinMode(
        mode.location,
        mode.converged,
        mode.effective_samples,
        effective_images(mode.weights, images),
        int(shares.argmax()),
        float(shares.max()),
        (int(images[heaviest]), int(heaviest - images.searchsorted(images[heaviest]))),
        resampled,
    )
