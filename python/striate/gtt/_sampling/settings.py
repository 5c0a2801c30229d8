"""What a study of profiles was asked to do."""

from __future__ import annotations

import json
import operator
from dataclasses import asdict, dataclass
from functools import cache

import numpy as np

from striate._core import mode as _mode
from striate._core import profiles as _profiles
from striate.gtt._sampling.imaging import Imaging
from striate.gtt.black import MEASURES, BlackSpace
from striate.gtt.geometry import APERTURE

SUBSETS = ("dark", "light", "flattish", "steep")

_MOST_REPEATS = 1000


def check_shared(repeats: int, resamples: int, seed: int, shrinkage: float) -> None:
    """Refuse, before any image is read, the bad arguments that all studies can be given."""
    if not 1 <= operator.index(repeats) <= _MOST_REPEATS:
        raise ValueError(f"repeats must be from 1 to {_MOST_REPEATS}")
    if not 0 <= operator.index(resamples) <= _MOST_REPEATS:
        raise ValueError(f"resamples must be from 0 to {_MOST_REPEATS}")
    if operator.index(seed) < 0:
        raise ValueError("seed must not be negative")
    if not 0 <= shrinkage <= 1:
        raise ValueError("shrinkage must be from 0 to 1")


@cache
def black_space(order: int) -> BlackSpace:
    """Return the black space of the filters up to an order."""
    return BlackSpace.of(MEASURES[: order + 1], APERTURE)


@dataclass(frozen=True)
class Settings:
    """The arguments of `ml_profiles` that decide its result."""

    count: int
    repeats: int
    seed: int
    order: int
    levels: str
    subset: str
    resamples: int
    pessimism: float
    shrinkage: float
    imaging: Imaging
    method: str = "published"  # As in saved studies that name none.

    def __post_init__(self) -> None:
        if self.order not in (1, 2):
            raise ValueError(f"order must be 1 or 2, not {self.order}")
        if len(self.subset.split()) != np.abs(self.halves).sum():
            raise ValueError(
                "subset must be 'dark' or 'light', 'flattish' or 'steep', or one of each as in "
                f"'light steep', not {self.subset!r}"
            )
        check_shared(self.repeats, self.resamples, self.seed, self.shrinkage)

    @property
    def bins(self) -> int:
        """The number of phase bins. A first-order jet has one phase only."""
        return _profiles.BINS if self.order == 2 else 1

    @property
    def needed(self) -> int:
        """The fewest profiles from which a bin's mode can be found."""
        return _mode.samples_needed(self.pessimism)

    @property
    def halves(self) -> tuple[int, int]:
        """Which half to keep by brightness, and by steepness: -1, 1, or 0 for both."""
        dark, light, flattish, steep = (word in self.subset.split() for word in SUBSETS)
        return light - dark, steep - flattish

    def to_json(self) -> str:
        """Return the settings as text."""
        return json.dumps(asdict(self), default=np.generic.item)

    @classmethod
    def from_json(cls, text: str) -> Settings:
        """Read what `to_json` wrote."""
        fields = json.loads(text)
        return cls(**{**fields, "imaging": Imaging(**fields["imaging"])})
