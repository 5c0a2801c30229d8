"""The arguments of functions that take both images and volumes. A grid is either of those."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arrays import as_images, as_numbers, split_shape
from striate._missing import fill_missing


@dataclass(slots=True)
class Grids:
    """A batch of images or of volumes, as the core reads them."""

    pixels: NDArray[Any]
    batch: tuple[int, ...]
    shape: tuple[int, ...]  # (H, W) or (D, H, W)
    present: NDArray[np.bool_] | None  # as from `fill_missing`

    def calls(self) -> Iterable[tuple[int, ...]]:
        """The index of each call to the core, which takes all images but one volume at a time."""
        return np.ndindex(self.batch) if len(self.shape) == 3 else [()]


def as_grids(
    image: ArrayLike, volume: bool, channel_axis: int | None, threads: int | None
) -> Grids:
    """Check images and fill their missing pixels, or check volumes, which may have none."""
    if not volume:
        pixels, present = fill_missing(image, channel_axis=channel_axis, threads=threads)
        batch, shape = split_shape(pixels)
        return Grids(pixels, batch, shape, present)

    array = as_numbers(image, "the volume")
    if array.ndim < (3 if channel_axis is None else 4):
        axes = "slices, rows and columns" + (
            "" if channel_axis is None else " besides its channels"
        )
        raise ValueError(f"a volume must have {axes}, but the shape is {array.shape}")
    # Three axes leave none for colour, and naming the first keeps a narrow last one from being so.
    pixels = as_images(array, "volume", 0 if array.ndim == 3 else channel_axis)
    batch, shape = split_shape(pixels)
    if batch[-1] == 0:
        raise ValueError(f"volume is empty: its shape is {array.shape}")
    return Grids(pixels, batch[:-1], (batch[-1], *shape), None)


def as_spacing(spacing: float | Sequence[float] | None, axes: int) -> tuple[float, float, float]:
    """The steps along x, y and z, from one for all axes or one for each in the array's order."""
    if spacing is None:
        return 1.0, 1.0, 1.0
    steps = np.asarray(spacing, np.float64)
    if steps.shape not in ((), (axes,)):
        names = ", ".join("zyx"[-axes:])
        hint = "; for a volume, pass volume=True" if steps.shape == (3,) else ""
        raise ValueError(f"spacing must be one number or ({names}), not {steps.tolist()}{hint}")
    x, y, z = np.append(np.broadcast_to(steps, axes)[::-1], [1, 1])[:3]
    return float(x), float(y), float(z)
