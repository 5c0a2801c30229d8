"""One image ready to be measured, and the work on it that several feature sets share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from striate._arrays import thread_count
from striate._core.extractor import SharedSpectrum, count_classes
from striate._filtering import FilterBank

LABEL_SETS = ("bif", "gtt", "bif_columns")  # in the order of `count_classes`


class Settings(NamedTuple):
    """An extractor's choices, with lengths in the user's unit."""

    sets: Sequence[str | FilterBank]
    wavelengths: Sequence[float]
    orientations: int
    sigmas: Sequence[float]
    flatness: float
    grid: tuple[int, int]


@dataclass(frozen=True)
class Subject:
    """One grey image or channel."""

    grey: NDArray[np.float32]  # centred, and of about unit range
    deviation: float  # of `grey`, over the pixels that count
    spectrum: SharedSpectrum
    gain: float  # from the units of `spectrum` to those in which energy is reported
    mask: NDArray[np.bool_] | None  # the pixels that count, unless all do
    settings: Settings
    scale: float  # pixels per unit
    threads: int | None

    @property
    def marks(self) -> NDArray[np.uint8] | None:
        """The mask as the core takes it."""
        return None if self.mask is None else self.mask.view(np.uint8)

    @cached_property
    def label_shares(self) -> dict[str, NDArray[np.float64]]:
        """(cells, classes) for each chosen set of labels, all from one jet at each sigma."""
        settings = self.settings
        counts = count_classes(
            self.grey,
            [self.scale * sigma for sigma in settings.sigmas],
            settings.flatness * self.deviation,
            settings.grid,
            self.marks,
            [name in settings.sets for name in LABEL_SETS],
            thread_count(self.threads),
        )
        sizes = np.array([[values.size or np.nan] for values in self.by_cell(self.grey)])
        return {name: each / sizes for name, each in zip(LABEL_SETS, counts, strict=True)}

    def by_cell(self, values: NDArray[Any]) -> Iterator[NDArray[Any]]:
        """The pixels of a map that count, for each cell in reading order."""
        rows, columns = (
            [slice(*ends) for ends in pairwise(i * side // count for i in range(count + 1))]
            for side, count in zip(values.shape, self.settings.grid, strict=True)
        )
        for cell in product(rows, columns):
            yield values[cell] if self.mask is None else values[cell][self.mask[cell]]
