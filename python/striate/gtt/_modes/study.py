"""What the studies of profiles and of patches have in common."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from striate.gtt._modes.resampling import FEW_IMAGES
from striate.gtt._saved import Saved


@dataclass(frozen=True, eq=False, repr=False)
class Study(Saved):
    """Modes by repeat and by bin or cell. Each kind of study describes these fields."""

    effective_images: NDArray[np.float64]
    leading_images: NDArray[np.int64]
    counts: NDArray[np.int64]
    converged: NDArray[np.bool_]
    drawn: int
    images: tuple[str, ...]
    skipped: tuple[str, ...]
    encoding: str = field(default="", kw_only=True)

    @property
    def fragile(self) -> NDArray[np.bool_]:
        """The bins or cells whose modes rest on fewer than five effective images."""
        return np.asarray(self.effective_images.mean(axis=0) < FEW_IMAGES)

    @property
    def origin(self) -> str:
        """What was studied, in a word or two."""
        return f"{len(self.images)} image{'s' * (len(self.images) > 1)}" if self.images else "noise"


def rms_scatter(modes: NDArray[np.float64], distance: Callable[..., NDArray[np.float64]]) -> float:
    """Return the RMS distance between all pairs of repeats, or NaN if there is one repeat."""
    squares = [np.mean(distance(modes[i], modes[:i]) ** 2) * i for i in range(1, len(modes))]
    return float(np.sqrt(sum(squares) / sum(range(len(modes))))) if squares else np.nan


def linear_fit(jets: NDArray[np.floating[Any]], modes: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the least-squares fit to (..., bins, samples) modes that is linear in their jets.

    Given its jet, a Gaussian process is Gaussian about a mean that is linear in that jet. So these
    are the modes of the Gaussian process, of any spectrum, that is most like the data.
    """
    return np.asarray(jets @ (np.linalg.pinv(jets) @ modes))
