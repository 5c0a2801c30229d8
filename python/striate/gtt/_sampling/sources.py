"""The images of a study, from a folder, paths or arrays, and what may be wrong with them."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate import io
from striate._arrays import as_image, as_images, split_shape

Source = io.PathLike | Iterable[io.PathLike | ArrayLike] | ArrayLike

_FAULTS_SHOWN = 20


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
            pixels = as_images(np.ma.getdata(array) if array.ndim else source)  # type: ignore[arg-type]
            array = array if split_shape(pixels)[0] else array[None]
        source = array
    pictures = []
    for index, item in enumerate(source):
        if not isinstance(item, str | os.PathLike):
            name = f"image {index}"
            as_image(item.data if isinstance(item, np.ma.MaskedArray) else item, name)
            pictures.append(Picture(name, np.asanyarray(item)))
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


def barren(picture: Picture, clipped: int, flat: int) -> Fault:
    """Return the fault of an image whose samples were all dropped."""
    if clipped > flat:
        return Fault(f"{picture.name} is clipped or missing throughout; intact regions are needed")
    return Fault(f"{picture.name} is flat; images with some structure are needed")


def report_faults(faults: Sequence[Fault], images: int) -> None:
    """Raise if an image is unreadable or none is usable, and warn of any that are skipped."""

    def listed(chosen: Sequence[Fault]) -> str:
        more = len(chosen) - _FAULTS_SHOWN
        lines = [fault.message for fault in chosen[:_FAULTS_SHOWN]]
        return "\n  ".join(["", *lines, *([f"and {more} more"] if more > 0 else [])])

    if unreadable := [fault for fault in faults if fault.unreadable]:
        raise ValueError(
            f"{len(unreadable)} of {images} images cannot be read as given; repair or remove them:"
            + listed(unreadable)
        )
    if len(faults) == images:
        raise ValueError("no image can be used:" + listed(faults))
    if faults:
        warnings.warn(f"skipped {len(faults)} of {images} images:{listed(faults)}", stacklevel=5)
