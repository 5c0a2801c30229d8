"""The mode of one phase bin or cell, and the images that it rests on (section 3.1.3)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from striate._core import mode as _mode
from striate.gtt._modes.resampling import effective_images
from striate.mode import mode_of_pieces

# Halves differ from one another by far more than this leaves undone.
_HALF_TOLERANCE = 0.01


class BinMode(NamedTuple):
    """What a bin gave. `nearest` is the piece and row of the sample with the most weight."""

    location: NDArray[np.float64]
    converged: bool
    effective_samples: float
    effective_images: float
    leading_image: int
    leading_share: float
    nearest: tuple[int, int]
    resampled: NDArray[np.float64]


@dataclass(frozen=True)
class BinSearch:
    """Finds the mode of a bin's black coordinates, which come in one piece for each image.

    `halves` has the sets of pieces to try on their own.
    """

    pessimism: float
    shrinkage: float
    threads: int
    halves: Sequence[NDArray[np.intp]] = ()

    def __call__(self, pieces: Sequence[NDArray[np.float32]]) -> BinMode:
        """Return the mode of all the pieces, and of each half that has enough samples."""
        estimator = self.pessimism, self.shrinkage
        mode = mode_of_pieces(pieces, *estimator, threads=self.threads)
        starts = np.cumsum([0, *map(len, pieces)])
        shares = np.bincount(np.repeat(np.arange(len(pieces)), np.diff(starts)), mode.weights)
        heaviest = mode.weights.argmax()
        piece = starts.searchsorted(heaviest, "right") - 1

        resampled = np.full((len(self.halves), len(mode.location)), np.nan)
        for half, location in zip(self.halves, resampled, strict=True):
            chosen = [pieces[index] for index in half]
            if sum(map(len, chosen)) >= _mode.samples_needed(self.pessimism):
                location[:] = mode_of_pieces(
                    chosen, *estimator, tolerance=_HALF_TOLERANCE, threads=self.threads
                ).location
        return BinMode(
            mode.location,
            mode.converged,
            mode.effective_samples,
            effective_images(shares),
            int(shares.argmax()),
            float(shares.max()),
            (int(piece), int(heaviest - starts[piece])),
            resampled,
        )


def gather(modes: Sequence[Sequence[BinMode]], field: str) -> NDArray[Any]:
    """Return one field of every mode, as (repeats, bins, ...)."""
    return np.array([[getattr(mode, field) for mode in repeat] for repeat in modes])


def support(modes: Sequence[Sequence[BinMode]], images: Sequence[str]) -> dict[str, Any]:
    """Return the fields that studies share. Without images, each sample of noise counts as one."""
    return {
        "effective_images": gather(modes, "effective_images" if images else "effective_samples"),
        "leading_images": np.where(bool(images), gather(modes, "leading_image"), -1),
        "converged": gather(modes, "converged"),
        "images": tuple(images),
    }
