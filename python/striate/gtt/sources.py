"""From a folder, paths or arrays to quad trees of linear light, one image at a time."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate import io
from striate._arrays import as_image, as_images, split_shape, thread_count
from striate._core import profiles as _profiles

Source = io.PathLike | Iterable[io.PathLike | ArrayLike] | ArrayLike
Encoding = Literal["srgb", "linear"]

_FAULTS_SHOWN = 5


class Picture(NamedTuple):
    """One image of a collection, not yet read."""

    name: str
    content: Path | NDArray[Any]


class Fault(NamedTuple):
    """Why an image gave no samples. A study can go on without it unless it is `unreadable`."""

    message: str
    unreadable: bool = False


def list_pictures(source: Source) -> list[Picture]:
    """Name the images of a folder, a file, an array or stack, or a list of files and arrays."""
    if isinstance(source, str | os.PathLike):
        source = [source]
    elif not isinstance(source, Iterable) or hasattr(source, "__array__"):
        array = np.asanyarray(source)
        if array.dtype.kind not in "UO":
            array = as_images(array if array.ndim else source)  # type: ignore[arg-type]
            array = array if split_shape(array)[0] else array[None]
        source = array
    pictures = []
    for index, item in enumerate(source):
        if not isinstance(item, str | os.PathLike):
            pictures.append(Picture(f"image {index}", as_image(item, f"image {index}")))
        elif not Path(item).exists():
            raise FileNotFoundError(f"{item} does not exist; give a folder of images, or files")
        else:
            paths = io.list_images(item) if Path(item).is_dir() else [Path(item)]
            pictures += [Picture(str(path), path.resolve()) for path in paths]
    if not pictures:
        raise ValueError("there are no images; give at least one")
    # One file listed twice would pass for two independent images.
    first = {p.content if isinstance(p.content, Path) else p.name: p for p in pictures}
    return list(first.values())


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
        return _profiles.quad_tree(pixels, srgb, levels, *options, seed, thread_count(threads))


def barren(picture: Picture, clipped: int, flat: int) -> Fault:
    """Return the fault of an image whose samples were all dropped."""
    if clipped > flat:
        return Fault(f"{picture.name} is clipped throughout; unsaturated regions are needed")
    return Fault(f"{picture.name} is flat; images with some structure are needed")


def report_faults(faults: Sequence[Fault], images: int) -> None:
    """Raise if an image is unreadable or none is usable, and warn of any that are skipped."""

    def listed(chosen: Sequence[Fault]) -> str:
        more = len(chosen) - _FAULTS_SHOWN
        lines = [fault.message for fault in chosen[:_FAULTS_SHOWN]]
        return "\n  ".join(["", *lines, *([f"and {more} more"] if more > 0 else [])])

    if unreadable := [fault for fault in faults if fault.unreadable]:
        raise ValueError(
            f"{len(unreadable)} of {images} images cannot be read; repair or remove them:"
            + listed(unreadable)
        )
    if len(faults) == images:
        raise ValueError("no image can be used:" + listed(faults))
    if faults:
        warnings.warn(f"skipped {len(faults)} of {images} images:{listed(faults)}", stacklevel=4)


def seeds(seed: int, *task: int) -> tuple[int, int]:
    """Return two independent seeds for one task of a study, the same wherever it runs."""
    first, second = np.random.SeedSequence(seed, spawn_key=task).generate_state(2, np.uint64)
    return int(first), int(second)
