"""The mode of one phase bin or cell, and the images that it rests on (section 3.1.3)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from striate._core import mode as _mode
from striate.gtt._modes.resampling import effective_images
from striate.gtt._sampling.estimator import largest_share, regions_per_image
from striate.mode import Mode, mode_of_pieces

# Halves differ from one another by far more than this leaves undone.
_HALF_TOLERANCE = 0.01
_CANDIDATES = 50


class BinMode(NamedTuple):
    """What a bin gave. `nearest` is the piece and row of a sample very like the mode."""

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

    `images` is 0 for noise. `halves` has the sets of pieces to try on their own.
    """

    method: str
    images: int
    pessimism: float
    shrinkage: float
    threads: int
    halves: Sequence[NDArray[np.intp]] = ()

    def __call__(self, pieces: Sequence[NDArray[np.float32]]) -> BinMode:
        """Return the mode of all the pieces, and of each half that has enough samples."""
        mode = self._mode(pieces, _mode.TOLERANCE)
        starts = np.cumsum([0, *map(len, pieces)])
        shares = np.bincount(np.repeat(np.arange(len(pieces)), np.diff(starts)), mode.weights)

        resampled = np.full((len(self.halves), len(mode.location)), np.nan)
        for half, location in zip(self.halves, resampled, strict=True):
            chosen = [pieces[index] for index in half]
            if sum(map(len, chosen)) >= _mode.samples_needed(self.pessimism):
                location[:] = self._mode(chosen, _HALF_TOLERANCE).location
        return BinMode(
            mode.location,
            mode.converged,
            mode.effective_samples,
            effective_images(shares),
            int(shares.argmax()),
            float(shares.max()),
            _nearest(pieces, starts, mode),
            resampled,
        )

    def _mode(self, pieces: Sequence[NDArray[np.float32]], tolerance: float) -> Mode:
        regions = regions_per_image(self.method, self.images)
        # A piece's rows run down its image, so a stretch of them is a horizontal strip.
        groups = [group for piece in pieces for group in np.array_split(piece, regions)]
        # The same fraction of the images must share a mode in a half as in the whole, and in a
        # bin that only some of them reach.
        share = largest_share(self.method, self.images) * max(self.images, 1) * regions
        share /= sum(len(group) > 0 for group in groups)
        # Further climbs start from the densest samples, which are those of single images.
        starts = _mode.STARTS if self.method == "published" else 1
        return mode_of_pieces(
            groups,
            self.pessimism,
            self.shrinkage,
            starts=starts,
            tolerance=tolerance,
            threads=self.threads,
            largest_share=min(share, 1) if self.images else 1,
        )


def _nearest(
    pieces: Sequence[NDArray[np.float32]], starts: NDArray[np.intp], mode: Mode
) -> tuple[int, int]:
    """Return the piece and row of the sample nearest to a mode, among those of most weight.

    The very heaviest may be only the best of a poor image, whose share the limit has raised.
    """
    heavy = mode.weights.argpartition(-min(_CANDIDATES, len(mode.weights)))[-_CANDIDATES:]
    owners = starts.searchsorted(heavy, "right") - 1
    places = list(zip(owners.tolist(), (heavy - starts[owners]).tolist(), strict=True))
    offsets = np.array([pieces[piece][row] for piece, row in places]) - mode.location
    return places[int(np.linalg.norm(offsets, axis=1).argmin())]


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


def gather_halves(modes: Sequence[Sequence[BinMode]]) -> NDArray[np.float64]:
    """Return the modes of the halves of all repeats, as (halves, bins, coordinates)."""
    return np.concatenate([np.stack([mode.resampled for mode in each], axis=1) for each in modes])
