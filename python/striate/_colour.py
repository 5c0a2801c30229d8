"""Linear light, CIELAB and the balance by a grey card, for the measures that need a white."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arrays import as_image, as_mask, thread_count
from striate._core import appearance as core
from striate._light import Light

Planes = NDArray[np.float32]
"""(channels, H, W), with one channel or three."""

USUAL_REFLECTANCE = 0.18
"""That of a photographer's grey card."""

_MOST_CLIPPED = 0.1  # the share of a card that may be white, as from glints
_DARKEST_CARD = {"srgb": 0.005, "linear": 0}  # below 16 of 255, rounding swamps a card's colour


def linear_planes(
    light: Light,
    shape: tuple[int, int] | None = None,
    gains: ArrayLike = 1.0,
    *,
    with_lightness: bool = False,
    threads: int | None = None,
) -> Planes:
    """Return linear light times `gains`, averaged over the pixels of another `shape` if given.

    Integers count from 0 to 1. `with_lightness` appends a plane: the mean of L* in each pixel.
    """
    pixels = as_image(light.pixels)
    rows, columns = shape or pixels.shape[:2]
    if abs(pixels.strides[0]) < abs(pixels.strides[1]) and min(pixels.shape[:2]) > 1:
        # A photograph that was turned upright is read in the order in which it is stored.
        turned = Light(pixels.swapaxes(0, 1), light.encoding)
        planes = linear_planes(
            turned, (columns, rows), gains, with_lightness=with_lightness, threads=threads
        )
        return np.ascontiguousarray(planes.swapaxes(1, 2))
    channels = 3 if pixels.ndim == 3 else 1
    planes = np.empty((channels + with_lightness, rows, columns), np.float32)
    core.resample_light(
        pixels,
        light.encoding == "srgb",
        np.broadcast_to(gains, 3).tolist(),
        planes[:channels],
        planes[channels] if with_lightness else None,
        thread_count(threads),
    )
    return planes


def white_gain(light: Light, white: float | None) -> float:
    """Return the gain for `linear_planes` that makes 1 of a stored value of linear light."""
    if not white or light.encoding == "srgb":
        return 1
    return (np.iinfo(light.pixels.dtype).max if light.pixels.dtype in ("u1", "u2") else 1) / white


def to_lab(planes: Planes, threads: int | None = None) -> Planes:
    """Turn linear light, in which 1 is white, into L*, a* and b* in place. Grey has only L*."""
    core.light_to_lab(planes, thread_count(threads))
    return planes


def to_srgb(linear: NDArray[Any]) -> NDArray[Any]:
    """Encode linear values that are not negative."""
    curved = 1.055 * linear ** (1 / 2.4) - 0.055
    return np.asarray(np.where(linear <= 0.0031308, 12.92 * linear, curved))


def card_gains(
    card: Light, reflectance: float = USUAL_REFLECTANCE, white: float | None = None
) -> NDArray[np.float64]:
    """Return the factors by which a card's linear light becomes neutral, at its reflectance.

    `card` holds its pixels, as (n,) or (n, 3). Only the middle half by brightness count, so glints,
    dirt and a loose outline do no harm. `white` is where linear values clip, if not at full scale.
    """
    if not len(card.pixels):
        raise ValueError("the grey card has no pixels")
    some = card.pixels[:: 1 + len(card.pixels) // 20_000][None]
    if some.dtype in ("u1", "u2") or card.encoding == "srgb" or white:
        full = white or (np.iinfo(some.dtype).max if some.dtype.kind == "u" else 1)
        clipped = np.mean(np.atleast_3d(some).max(axis=2) >= 0.995 * full)
        if clipped > _MOST_CLIPPED:
            raise ValueError(
                f"the grey card is overexposed ({clipped:.0%} of it is clipped), so its colour is "
                "unknown; outline a darker card, or none"
            )
    values = linear_planes(Light(some, card.encoding), threads=1)[:, 0]
    order = values.sum(axis=0).argsort()
    level = values[:, order[len(order) // 4 : len(order) - len(order) // 4]].mean(1, np.float64)
    if level.min() <= _DARKEST_CARD[card.encoding]:
        raise ValueError("the grey card is black in some channel; outline a lighter card, or none")
    return np.asarray(reflectance / level)


def balanced(light: Light, card: ArrayLike, threads: int | None = None) -> Light:
    """Return linear light in which the grey card, given by its mask, is neutral and 0.18."""
    stored, missing = np.ma.getdata(light.pixels), np.ma.getmask(light.pixels)
    inside = as_mask(card, stored.shape[:2], "standard")
    sound = np.isfinite(stored) & ~missing
    real = np.asarray(np.atleast_3d(sound).all(axis=2))
    gains = card_gains(Light(stored[inside & real], light.encoding))
    if light.encoding == "linear":  # what is no measurement, such as NaN, stays for the caller
        with np.errstate(over="ignore"):
            full = np.iinfo(stored.dtype).max if stored.dtype in ("u1", "u2") else 1
            return Light(light.pixels * np.float32(gains / full), "linear")
    known = stored if sound.all() else np.where(sound, stored, 0)
    planes = linear_planes(Light(known, "srgb"), gains=gains, threads=threads)
    planes[:, ~real] = np.nan
    pixels = np.moveaxis(planes, 0, 2) if stored.ndim == 3 else planes[0]
    return Light(np.ma.MaskedArray(pixels, missing) if missing.any() else pixels, "linear")
