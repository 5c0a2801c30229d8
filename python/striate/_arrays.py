"""The one place where users' arrays and counts become what the core takes."""

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from striate import _core
from striate._memory import ALWAYS_FITS, require_memory
from striate._recycling import empty

_NATIVE = tuple(map(np.dtype, (np.uint8, np.uint16, np.float32, np.float64)))


def as_numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    """`values` as an array of real numbers, without a copy where it is one already."""
    if type(values) is np.ndarray and values.dtype.kind in "buif":
        return values
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise ValueError(
            f"{name} has masked (no-data) values, which this call cannot skip; fill them first"
        )
    if getattr(values, "mode", "") in ("P", "PA", "CMYK", "HSV", "LAB", "YCbCr", "LA"):
        raise ValueError(f"{name} is a Pillow image that is not grey or RGB; use .convert('RGB')")
    array = np.asarray(values)
    if array.dtype.kind not in "buif":
        hint = "; read a file with striate.imread" if array.dtype.kind in "UO" else ""
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}{hint}")
    return array


def is_colour(images: NDArray[Any]) -> bool:
    """Whether the last axis is red, green and blue."""
    return images.ndim > 2 and images.shape[-1] == 3


def split_shape(images: NDArray[Any]) -> tuple[tuple[int, ...], tuple[int, int]]:
    """The batch axes and the (rows, columns) of grey or RGB images."""
    *batch, rows, columns = images.shape[:-1] if is_colour(images) else images.shape
    return tuple(batch), (rows, columns)


def as_images(
    images: ArrayLike, name: str = "image", channel_axis: int | None = None
) -> NDArray[Any]:
    """(..., H, W) or (..., H, W, 3) in a type that the core reads, with its strides kept.

    A `channel_axis` becomes the first axis of a batch of grey images.
    """
    array = as_numbers(images, name)
    if array.ndim < 2:
        raise ValueError(f"{name} must have rows and columns, but its shape is {array.shape}")
    if channel_axis is not None:
        array = _channels_first(array, name, channel_axis)
    elif array.ndim > 2 and array.shape[-1] != 3:
        _refuse_trailing_channels(array.shape, name)
    _, (rows, columns) = split_shape(array)
    if rows == 0 or columns == 0:
        raise ValueError(f"{name} is empty: its shape is {array.shape}")
    if rows * columns > _core.MAX_PIXELS or max(rows, columns) > _core.MAX_SIDE:
        raise ValueError(
            f"{name} is {rows} x {columns}; the limits are {_core.MAX_PIXELS} pixels "
            f"and {_core.MAX_SIDE} on a side"
        )
    return _readable(array, -3 if is_colour(array) else -2)


def _readable(array: NDArray[Any], row_axis: int) -> NDArray[Any]:
    """The array in a type that the core reads, and copied if its rows overlap, as windows do."""
    if not array.flags.c_contiguous:
        rows, columns = array.shape[row_axis:][:2]
        down, across = map(abs, array.strides[row_axis:][:2])
        if 0 < down <= (columns - 1) * across and across <= (rows - 1) * down:
            require_memory(array.nbytes, "a copy of these overlapping windows")
            array = array.copy()
    native = array.dtype.newbyteorder("=")
    if native not in _NATIVE:
        native = np.dtype(np.float32 if native.itemsize <= 2 else np.float64)
    return array.astype(native, copy=False)


def _channels_first(array: NDArray[Any], name: str, axis: int) -> NDArray[Any]:
    if array.ndim < 3 or not -array.ndim <= operator.index(axis) < array.ndim:
        raise ValueError(
            f"channel_axis is {axis}, but {name} has shape {array.shape}; "
            "it must name an axis besides the rows and columns"
        )
    array = np.moveaxis(array, axis, 0)
    if is_colour(array):  # images three pixels wide must not pass for RGB, so make them grey RGB
        return np.broadcast_to(array[..., None], (*array.shape, 3))
    return array


def _refuse_trailing_channels(shape: tuple[int, ...], name: str) -> None:
    if shape[-1] == 4:
        raise ValueError(
            f"{name} has shape {shape}, and a last axis of 4 may be alpha or a fourth band; pass "
            f"{name}[..., :3] for RGB, or one band, or give a filter channel_axis=-1"
        )
    if shape[-1] in (1, 2) or 0 < 3 * shape[-1] < min(shape[-3:-1]):
        raise ValueError(
            f"{name} has shape {shape}, which may be channels or a batch of narrow images; pass "
            f"one channel, as in {name}[..., 0], or give a filter channel_axis=-1 (0 for a batch)"
        )


def as_image(image: ArrayLike, name: str = "image") -> NDArray[Any]:
    """As `as_images`, for a function that takes no batch."""
    array = as_images(image, name)
    if split_shape(array)[0]:
        raise ValueError(f"{name} must be one image, (H, W) or (H, W, 3), not {array.shape}")
    return array


def is_profile(image: ArrayLike, profiles: bool, channel_axis: int | None) -> bool:
    """Whether a filter's input is one or more 1-D signals."""
    if profiles and (channel_axis is not None or np.ndim(image) == 0):
        raise ValueError("profiles=True needs an array, and takes no channel_axis")
    return profiles or (channel_axis is None and np.ndim(image) == 1)


def as_profiles(profiles: ArrayLike) -> tuple[tuple[int, ...], NDArray[Any]]:
    """The batch axes of (..., N) signals, and the signals as rows in a type that the core reads."""
    array = as_numbers(profiles, "image")
    *batch, length = array.shape
    if length == 0:
        raise ValueError(f"the profile is empty: its shape is {array.shape}")
    return tuple(batch), _readable(array.reshape(math.prod(batch), length), -2)


def as_mask(mask: ArrayLike, shape: tuple[int, ...], name: str = "mask") -> NDArray[np.bool_]:
    """A contiguous boolean mask of `shape`, from booleans or from zero and one other value."""
    array = as_numbers(mask, name)
    if array.shape != shape:
        raise ValueError(f"{name} has size {array.shape}, but the image has size {shape}")
    if array.dtype.kind == "b":  # as bytes, which is quicker, and mends any that are not 0 or 1
        return np.ascontiguousarray(array.view(np.uint8) != 0)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} has non-finite values")
    chosen = np.ascontiguousarray(array != 0)
    if len(labels := np.unique(array[chosen])) > 1:
        raise ValueError(
            f"{name} has {len(labels)} labels, from {labels[0]} to {labels[-1]}; "
            f"say which label is meant, as in {name} == {labels[-1]}"
        )
    return chosen


def thread_count(threads: int | None) -> int:
    """The core's thread count for a `threads=` argument: 0 is its default."""
    if threads is None:
        return 0
    if not 1 <= operator.index(threads) <= _core.MAX_THREADS:
        raise ValueError(f"threads is {threads}; it must be None or from 1 to {_core.MAX_THREADS}")
    return operator.index(threads)


def output(
    out: NDArray[Any] | None,
    shape: tuple[int, ...],
    dtype: DTypeLike,
    source: ArrayLike,
    advice: str = "",
) -> NDArray[Any]:
    """A new result array, or the user's `out` once it is known to be safe to write."""
    if out is None:
        if 16 * (count := math.prod(shape)) >= ALWAYS_FITS:  # else no need to format the message
            require_memory(count * np.dtype(dtype).itemsize, f"a result of shape {shape}", advice)
        return empty(shape, dtype)
    dtype = np.dtype(dtype)
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
    if out.shape != shape or out.dtype != dtype:
        raise ValueError(f"out must be {dtype} of shape {shape}, not {out.dtype} of {out.shape}")
    if not (out.flags.c_contiguous and out.flags.aligned and out.flags.writeable):
        raise ValueError("out must be C-contiguous, aligned and writeable")
    if np.may_share_memory(out, source):
        raise ValueError("out overlaps the input, which is never written to")
    return out
