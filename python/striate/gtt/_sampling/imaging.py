"""From one image to a quad tree of linear light (section 3.1.1)."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from striate import io
from striate._arrays import as_image, thread_count
from striate._core import profiles as _profiles
from striate.gtt._sampling.sources import Fault, Picture

Encoding = Literal["srgb", "linear"]


@dataclass(frozen=True)
class Imaging:
    """How images become light. The fields are those of `ml_profiles`."""

    encoding: Encoding | None = None
    point_spread: float = _profiles.POINT_SPREAD
    blur: float = 0.0
    negate: bool = False
    keep_clipped: bool = False

    def __post_init__(self) -> None:
        if self.encoding not in (None, "srgb", "linear"):
            raise ValueError(f"encoding must be 'srgb' or 'linear', not {self.encoding!r}")
        self._tree(np.zeros((1, 1), np.uint8), False, 1, 0, 1)  # The core knows the ranges.

    def quad_tree(
        self,
        picture: Picture,
        seed: int,
        *,
        smallest: int = 1,
        levels: int = _profiles.LEVELS,
        threads: int | None = 1,
    ) -> list[NDArray[np.float32]] | Fault:
        """Return the dequantised, linear levels of an image, with NaN where it is clipped.

        A fault is returned, not raised, so that a study can report all of them at once.
        """
        try:
            content = picture.content
            pixels = io.read_pixels(content) if isinstance(content, Path) else content
        except (OSError, ValueError) as error:
            return Fault(str(error), unreadable=True)
        pixels = as_image(pixels, picture.name)
        if min(pixels.shape[:2]) < smallest:
            size = "{} x {}".format(*pixels.shape)
            needed = f"at least {smallest} x {smallest} pixels are needed"
            return Fault(f"{picture.name} is too small: it is {size}, and {needed}")
        eight_bit_file = isinstance(content, Path) and pixels.dtype == np.uint8
        srgb = self.encoding == "srgb" if self.encoding else eight_bit_file
        try:
            return self._tree(pixels, srgb, levels, seed, threads)
        except ValueError as error:
            return Fault(f"{picture.name}: {error}", unreadable=True)

    def _tree(
        self, pixels: NDArray[Any], srgb: bool, levels: int, seed: int, threads: int | None
    ) -> list[NDArray[np.float32]]:
        options = (self.point_spread, self.blur, self.negate, self.keep_clipped)
        return _profiles.quad_tree(
            pixels, None, srgb, levels, *options, seed, thread_count(threads)
        )
