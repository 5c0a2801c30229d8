"""One page of an image file, and the steps that its decoders share."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from striate.io._profiles import Profile

MAX_PIXELS = 2**28
"""The most pixels in one page of a file: 268 million."""

EXIF_ORIENTATION = 274
_MAX_SAMPLES = 4 * MAX_PIXELS


class Page(NamedTuple):
    """The samples as they are stored, turned upright, and what the file says about them."""

    samples: NDArray[Any]  # (H, W, channels)
    model: Literal["colour", "negative", "inks", "bands"] = "colour"  # "colour" is grey or RGB
    alpha: NDArray[Any] | None = None  # (H, W, 1)
    premultiplied: bool = False
    palette: NDArray[Any] | None = None  # (entries, 3), indexed by the samples
    missing: NDArray[np.bool_] | None = None  # (H, W, channels), or (H, W, 1) for all of them
    lossy: bool = False
    profile: Profile | None = None
    bits_used: int | None = None  # how many bits of each sample the file says are in use

    def colours(self) -> NDArray[Any]:
        """Return grey or RGB: the samples with their palette, inversion or inks applied."""
        samples = self.samples
        if self.palette is not None:
            return self.palette.take(samples[..., 0], axis=0, mode="clip")
        if self.model == "negative":
            return 1 - samples if samples.dtype.kind == "f" else ~samples
        if self.model == "inks" and self.profile and self.profile.is_for_inks:
            return self.profile.convert(samples)
        if self.model == "inks":
            paper = 1 - samples / np.float32(full_scale(samples))
            return stored_like(paper[..., :3] * paper[..., 3:] * full_scale(samples), samples)
        return samples

    def band(self, channel: int | None) -> Page:
        """Return one channel as stored, with alpha counted last, or the whole page for None."""
        if channel is None:
            return self
        bands = self.samples if self.palette is None else self.colours()
        count = bands.shape[2]
        choose("channel", channel, count + (self.alpha is not None))
        if self.alpha is not None and channel == count:
            return Page(self.alpha)
        one = np.s_[..., channel : channel + 1]
        missing = None if self.missing is None else np.broadcast_to(self.missing, bands.shape)[one]
        return Page(bands[one], missing=missing, profile=self.profile, bits_used=self.bits_used)


class RefusedError(ValueError):
    """Why a file is not read, as the rest of a sentence that starts with its name."""


def choose(what: Literal["page", "channel"], index: int | None, count: int) -> int:
    """Return the page or channel to read, which must be named if there are several."""
    if index is None and count > 1:
        raise RefusedError(f"is a stack of {count} {what}s; choose {what}=0 to {count - 1}")
    if index is not None and not 0 <= index < count:
        raise RefusedError(f"has no {what} {index}; its {what}s are 0 to {count - 1}")
    return index or 0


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


def is_lookup_table(palette: NDArray[Any]) -> bool:
    """Tell a smooth ramp of false colours, which only tints one channel, from a true palette."""
    steps = np.abs(np.diff(palette.astype(int), axis=0)).max(axis=1, initial=0)
    coloured = (palette != palette[:, :1]).any()
    return bool(coloured and np.count_nonzero(steps) > 200 and steps.max() <= 16)


def full_scale(samples: NDArray[Any]) -> int:
    """Return the value of full intensity, or of full opacity, in the type of `samples`."""
    return int(np.iinfo(samples.dtype).max) if samples.dtype.kind in "ui" else 1


def stretched(samples: NDArray[Any], bits: int) -> NDArray[Any]:
    """Scale unsigned samples of so many `bits` to fill their type."""
    if samples.dtype.kind != "u" or bits >= 8 * samples.itemsize:
        return samples
    return stored_like(samples * np.float32(full_scale(samples) / (2**bits - 1)), samples)


def stored_like(values: NDArray[Any], samples: NDArray[Any]) -> NDArray[Any]:
    """Round `values` to the type of `samples`."""
    if samples.dtype.kind != "f":
        values = np.rint(values).clip(max=full_scale(samples))
    return values.astype(samples.dtype)
