"""What an array's values mean as light: the one check for every function that models light."""

from __future__ import annotations

import math
import weakref
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Encoding = Literal["srgb", "linear"]

# Cameras store 10, 12 or 14 bits in 16, and so never pass this count.
_FOURTEEN_BITS = 2**14 - 1


class Light(NamedTuple):
    """A picture whose meaning as light is known.

    Attributes
    ----------
    pixels : ndarray, (H, W) or (H, W, 3)
        Grey, or red, green and blue with sRGB's primaries. A masked array if some are missing.
    encoding : {"srgb", "linear"}
        sRGB runs from 0 to 1, or over the range of uint8 or uint16. Linear light has any unit.
    """

    pixels: NDArray[Any]
    encoding: Encoding


class Origin(NamedTuple):
    """What a reader knew about the array that it returned."""

    file: str
    encoding: Encoding | None  # None if the file does not say, or says something else
    white_is_known: bool = False


# A plain array cannot carry its origin, so that is kept here for as long as its memory lives.
# In `as_light` it only decides whether to ask a question, and never changes a number.
_origins: dict[int, Origin] = {}


def remember_origin(pixels: NDArray[Any], origin: Origin) -> None:
    """Let `as_light` recognise `pixels`, and any crop of them, as the contents of a file."""
    owner = _owner(pixels)
    _origins[id(owner)] = origin
    weakref.finalize(owner, _origins.pop, id(owner), None)


def as_light(
    pixels: NDArray[Any],
    encoding: str | None = None,
    white: float | None = None,
    *,
    name: str = "image",
    default: Encoding = "srgb",
) -> Light:
    """Settle an array's encoding and white level, or raise a ValueError that asks for them.

    Call it on the user's array, before any copy or change of type. `encoding` and `white` are the
    user's arguments, None if not given. `default` is the encoding that the caller documents for
    arrays; it is not assumed of a file's pixels unless the file agrees. `white` is the value of
    full intensity, by which sRGB is rescaled. Linear light needs none.
    """
    if encoding not in (None, "srgb", "linear"):
        raise ValueError(f"encoding must be 'srgb' or 'linear', not {encoding!r}")
    if white is not None and not 0 < white < math.inf:
        raise ValueError(f"white must be a positive number, not {white}")
    origin = _origins.get(id(_owner(pixels)))
    if encoding is None and origin and origin.encoding != default:
        known = f"is {origin.encoding}" if origin.encoding else f"need not be {default}"
        raise ValueError(
            f"{name} comes from {origin.file}, which {known}; pass encoding='srgb' or 'linear', "
            "or read the file with striate.io.read_light"
        )
    if (encoding or default) == "linear":
        return Light(pixels, "linear")
    if white is not None:
        return Light(_scaled_to_white(pixels, white, name), "srgb")
    if not (origin and origin.white_is_known) and _may_have_fewer_bits(pixels):
        top, full = brightest(pixels), 65535 if pixels.dtype.kind == "u" else 1
        likely = (2 ** round(top * 65535 / full).bit_length() - 1) * full / 65535
        raise ValueError(
            f"{name} reaches only {top:g} of {full}, so it may hold fewer than 16 bits; give the "
            f"value of white, such as white={likely:g}, or white={full} if it is just dim"
        )
    return Light(pixels, "srgb")


def file_encoding(pixels: NDArray[Any]) -> Encoding | None:
    """Return the encoding of the file that a reader took these pixels from, if that is known."""
    origin = _origins.get(id(_owner(pixels)))
    return origin.encoding if origin else None


def brightest(pixels: NDArray[Any]) -> float:
    """The highest value that is neither masked nor NaN, or 0 if none is positive."""
    return float(np.fmax.reduce(np.ma.filled(pixels, 0), axis=None, initial=0))


def _owner(array: NDArray[Any]) -> NDArray[Any]:
    """The array whose memory a view shows."""
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array


def _may_have_fewer_bits(pixels: NDArray[Any]) -> bool:
    """Tell whether these are low 16-bit counts, as integers or divided by 65535."""
    if pixels.dtype.kind != "f" and (pixels.dtype.kind, pixels.itemsize) != ("u", 2):
        return False
    to_counts = 65535 if pixels.dtype.kind == "f" else 1
    # Nearly every picture is cleared by a few of its rows.
    for rows in (pixels[::32], pixels):
        if brightest(rows) * to_counts > _FOURTEEN_BITS + 0.5:
            return False
    counts = np.ma.compressed(pixels).astype(np.float64) * to_counts
    counts = counts[counts > 0]
    whole = np.rint(counts)
    # A dim picture of 8 bits, when stretched to 16, has only multiples of 257.
    return bool((np.abs(counts - whole) < 0.01).all() and (whole % 257).any())


def _scaled_to_white(pixels: NDArray[Any], white: float, name: str) -> NDArray[Any]:
    if (top := brightest(pixels)) > white * 1.0001:  # allows for a rounded fraction
        raise ValueError(f"{name} reaches {top:g}, which is more than white={white:g}")
    if pixels.dtype.kind == "u" and pixels.itemsize <= 2 and white == np.iinfo(pixels.dtype).max:
        return pixels
    return np.asanyarray(pixels.astype(np.float32) / np.float32(white))
