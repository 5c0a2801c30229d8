"""One page of an image file, and the steps that its decoders share."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_PIXELS = 2**28
"""The most pixels in one page of a file: 268 million."""

EXIF_ORIENTATION = 274
_MAX_SAMPLES = 4 * MAX_PIXELS


class Page(NamedTuple):
    """Decoded samples, before a palette or transparency is applied."""

    samples: NDArray[Any]  # (H, W, channels)
    alpha: NDArray[Any] | None = None  # (H, W, 1)
    palette: NDArray[Any] | None = None  # (entries, 3), indexed by the samples
    premultiplied: bool = False
    bands: bool = False  # the channels are neither grey nor RGB
    lossy: bool = False

    def colours(self) -> NDArray[Any]:
        """Return the samples with the palette applied."""
        if self.palette is None:
            return self.samples
        return self.palette.take(self.samples[..., 0], axis=0, mode="clip")


class RefusedError(ValueError):
    """Why a file is not read, as the rest of a sentence that starts with its name."""


def choose_page(page: int | None, count: int) -> int:
    """Return the page to read, which must be named if there are several."""
    if page is None and count > 1:
        raise RefusedError(f"has {count} pages; choose one with page=0 to {count - 1}")
    if page is not None and not 0 <= page < count:
        raise RefusedError(f"has no page {page}; its pages are 0 to {count - 1}")
    return page or 0


def check_size(height: int, width: int, channels: int = 1) -> None:
    """Refuse a page by its declared size, before it is decoded."""
    if height * width > MAX_PIXELS or height * width * channels > _MAX_SAMPLES:
        raise RefusedError(
            f"is too large: it declares {width} x {height} pixels of {channels} channel(s), and "
            f"the limit is {MAX_PIXELS:,} pixels and {_MAX_SAMPLES:,} samples"
        )
    if height * width * channels == 0:
        raise RefusedError("has no pixels")


def upright(samples: NDArray[Any], orientation: object) -> NDArray[Any]:
    """Undo an EXIF or TIFF orientation, giving (H, W, channels)."""
    samples = np.atleast_3d(samples)
    if orientation in (5, 6, 7, 8):
        samples = samples.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        samples = samples[:, ::-1]
    if orientation in (3, 4, 7, 8):
        samples = samples[::-1]
    return samples


def from_inks(inks: NDArray[Any], profile: bytes | None) -> NDArray[Any]:
    """Convert CMYK to RGB, through the file's colour profile if it has one."""
    if profile:
        import imagecodecs

        srgb = imagecodecs.cms_profile("srgb")
        return imagecodecs.cms_transform(
            np.ascontiguousarray(inks), profile, srgb, colorspace="cmyk", outcolorspace="rgb"
        )
    paper = 1 - inks / np.float32(white(inks))
    return stored_like(paper[..., :3] * paper[..., 3:] * white(inks), inks)


def white(samples: NDArray[Any]) -> int:
    """Return the value of full intensity, or of full opacity, in the type of `samples`."""
    return int(np.iinfo(samples.dtype).max) if samples.dtype.kind in "ui" else 1


def stored_like(values: NDArray[Any], samples: NDArray[Any]) -> NDArray[Any]:
    """Round `values` to the type of `samples`."""
    if samples.dtype.kind != "f":
        values = np.rint(values).clip(max=white(samples))
    return values.astype(samples.dtype)
