"""The one treatment of pixels that do not count: fill them smoothly, then leave them out.

A filter needs a value everywhere, and any constant would make an edge. So `fill_missing` stretches
a membrane over the gaps, and says which pixels are real. Statistics use only those, and maps come
back masked where the input was.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arrays import as_images, as_mask, is_colour, split_shape, thread_count
from striate._core import grey as _grey

_WILD_SPANS = 1000  # so far outside the counted values, a number is a code and not a measurement


def fill_missing(
    image: ArrayLike,
    counted: ArrayLike | None = None,
    *,
    stuck: bool = False,
    name: str = "image",
    channel_axis: int | None = None,
    threads: int | None = None,
) -> tuple[NDArray[Any], NDArray[np.bool_] | None]:
    """Images as `as_images` gives them but with their gaps filled, and a map of the real pixels.

    The map is (..., H, W), or None if nothing is missing. These pixels are missing:

    - those that a masked array masks, in any channel;
    - outside the (H, W) mask `counted`, NaN, infinity and fill values (see `_fill_values`);
    - with `stuck`, sharp points far outside the usual range.
    """
    declared = None
    if type(image) is not np.ndarray and isinstance(image, np.ma.MaskedArray):
        declared = np.ma.getmaskarray(image) if np.ma.is_masked(image) else None
        image = np.ma.getdata(image)
    pixels = as_images(image, name, channel_axis)
    if declared is None and counted is None and not stuck:
        return pixels, None

    batch, shape = split_shape(pixels)
    present = np.ones((*batch, *shape), bool)
    if declared is not None:
        hidden = as_images(declared.view(np.uint8), name, channel_axis)
        present &= ~hidden.any(axis=-1) if is_colour(pixels) else hidden == 0
    inside = None if counted is None else as_mask(counted, shape)
    filled = pixels
    for index in np.ndindex(batch):
        real = present[index]
        if inside is not None:
            for channel in _channels(pixels[index]):
                real &= ~_fill_values(channel, real & inside, real & ~inside)
        if not real.any():
            raise ValueError(f"every pixel of {name} is masked as no-data")
        for last_round in (not stuck, True):
            if not real.all():
                filled = pixels.copy() if filled is pixels else filled
                for channel in _channels(filled[index]):
                    _fill_channel(channel, real, name, threads)
            if last_round or not _grey.drop_stuck_pixels(
                filled[index], real.view(np.uint8), thread_count(threads)
            ):
                break
    return (pixels, None) if filled is pixels else (filled, present)


def counted_parts(
    present: NDArray[np.bool_] | None, mask: ArrayLike | None, shape: tuple[int, int]
) -> Iterator[tuple[tuple[int, ...], NDArray[np.uint8] | None]]:
    """(index into the batch, the pixels that count there, or None for all), for the core.

    A batch without gaps shares one mask, and comes whole. Otherwise each image has its own.
    """
    chosen = None if mask is None else as_mask(mask, shape)
    if present is None:
        yield (), None if chosen is None else chosen.view(np.uint8)
        return
    for index in np.ndindex(present.shape[:-2]):
        counted = present[index] if chosen is None else present[index] & chosen
        if not counted.any():
            raise ValueError("the mask selects no pixel that has data")
        yield index, counted.view(np.uint8)


def masked_like(maps: NDArray[Any], present: NDArray[np.bool_] | None) -> NDArray[Any]:
    """Maps of shape (batch axes, any others, H, W), masked wherever a pixel was missing."""
    if present is None:
        return maps
    missing = np.expand_dims(~present, tuple(range(present.ndim - 2, maps.ndim - 2)))
    return np.ma.MaskedArray(maps, np.broadcast_to(missing, maps.shape).copy())


def _channels(image: NDArray[Any]) -> list[NDArray[Any]]:
    return list(np.moveaxis(image, -1, 0)) if image.ndim == 3 else [image]


def _fill_values(
    channel: NDArray[Any], inside: NDArray[np.bool_], outside: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """The pixels outside that hold no measurement, judged by the range of those inside.

    Besides wild values, that is one value beyond the range that was painted over the background:
    it covers half of the outside, or a tenth if it lies a whole range away.
    """
    found: NDArray[np.bool_] = outside & ~np.isfinite(channel)
    values, others = channel[inside], channel[outside & ~found]
    if not values.size or not others.size:
        return found
    low, high = float(values.min()), float(values.max())
    span = high - low
    reach = _WILD_SPANS * span if span > 0 else max(1e30, _WILD_SPANS * abs(low))
    for extreme in (others.min(), others.max()):
        distance = max(low - float(extreme), float(extreme) - high)
        share = np.mean(others == extreme)
        if distance > reach:
            found |= outside & (channel < np.float64(low - reach))
            found |= outside & (channel > np.float64(high + reach))
        elif min(distance, span) > 0 and share > (0.1 if distance > span else 0.5):
            found |= outside & (channel == extreme)
    return found


def _fill_channel(
    channel: NDArray[Any], real: NDArray[np.bool_], name: str, threads: int | None
) -> None:
    if (bad := real & ~np.isfinite(channel)).any():
        row, column = np.argwhere(bad)[0]
        word = "NaN" if np.isnan(channel[row, column]) else "infinity"
        raise ValueError(f"{name} has a non-finite value ({word}) at row {row}, column {column}")
    # The membrane is float32, so it works on departures from a typical value, scaled to 1 at most.
    values = channel[real].astype(np.float64)
    level = np.median(values[:: 1 + len(values) // 1000])
    values -= level
    scale = max(values.max(), -values.min()) or 1.0
    membrane = np.zeros(channel.shape, np.float32)
    membrane[real] = values / scale
    _grey.fill_missing(membrane, real.view(np.uint8), thread_count(threads))
    gaps = level + scale * membrane[~real].astype(np.float64)
    channel[~real] = gaps.round() if channel.dtype.kind == "u" else gaps
