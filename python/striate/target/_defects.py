"""Pixels of a scene that show nothing of it: missing ones, and stuck ones."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arrays import as_image
from striate._missing import fill_missing

Points = NDArray[np.intp]
"""(n, 2): each pixel's row and column."""

FILL_CODES = 1e19
"""Files mark missing data with numbers from this size up, such as 1e20, 9.97e36 and -3.4e38."""

LOW_CODES = -999
"""This, and anything lower, marks missing data and is no luminance."""

_NEIGHBOURS = np.array([(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x])
_MOST_STUCK = 1e-4  # a larger share of sharp points is the scene's own texture


def stored_values(image: ArrayLike, name: str) -> NDArray[Any]:
    """Return one picture as the core takes it, whether or not some of it is masked."""
    return as_image(image.data if isinstance(image, np.ma.MaskedArray) else image, name)


def without_gaps(
    image: ArrayLike, counted: NDArray[np.bool_] | None, name: str, threads: int | None
) -> tuple[NDArray[Any], NDArray[np.bool_] | None]:
    """As `fill_missing`, but quick for the usual scene, which has nothing to fill."""
    pixels = stored_values(image, name)
    if counted is not None:
        step = _sampling_step(pixels)
        usual = pixels[::step, ::step][counted[::step, ::step]]
        if usual.size:
            low, high = float(usual.min()), float(usual.max())
            if float(pixels.min()) >= 2 * low - high and float(pixels.max()) <= 2 * high - low:
                counted = None
    source = image if np.ma.is_masked(image) else pixels
    return fill_missing(source, counted, name=name, threads=threads)


def stuck_points(pixels: NDArray[Any], name: str) -> Points:
    """Find the pixels that are stuck at an extreme of the picture's range, or far beyond it.

    A lens spreads real light over a pixel's neighbours, so a stuck one stands far out of their
    range. It need not be wild: one white pixel in an 8-bit photograph makes white a known colour.
    Refuses fill values that are too many to be stuck pixels.
    """
    samples = np.atleast_3d(pixels)
    lows, highs = samples.min(axis=(1, 2)), samples.max(axis=(1, 2))
    lowest, highest = float(lows.min()), float(highs.max())
    found = np.empty((0, 2), np.intp)
    if min(samples.shape[:2]) < 3 or not np.isfinite([lowest, highest]).all():
        return found  # the core says where a NaN is
    step = _sampling_step(pixels)
    kind: Any = "stable" if samples.itemsize == 1 else None  # for bytes, a radix sort
    usual = np.sort(samples[::step, ::step], axis=None, kind=kind).astype(np.float64)
    low, high = usual[[len(usual) // 500, -1 - len(usual) // 500]].tolist()
    span = high - low
    ends: list[tuple[Any, ...]] = [(highs, np.greater_equal, min(highest, high + span))]
    if lowest < low:  # where black is common, as in shadows, one more black pixel changes nothing
        ends.append((lows, np.less_equal, max(lowest, low - span)))
    for rows, beyond, limit in ends:
        chosen = np.flatnonzero(beyond(rows, pixels.dtype.type(limit)))
        extreme = beyond(samples[chosen], pixels.dtype.type(limit))
        extreme[:, 1:] &= ~extreme[:, :-1]  # a run is judged by its first pixel
        row, column, channel = np.unravel_index(np.flatnonzero(extreme), extreme.shape)
        points = np.stack([chosen[row], column], axis=1)
        found = np.concatenate([found, _sharp(samples, points, channel, span)])
    found = np.unique(found, axis=0)
    if len(found) > 8 + _MOST_STUCK * samples[..., 0].size:
        found = found[:0]
    if max(-lowest, highest) >= FILL_CODES:
        _refuse_fill_values(mended(pixels, found), name)
    return found


def _sharp(
    samples: NDArray[Any], points: Points, channels: NDArray[np.intp], span: float
) -> Points:
    """Return the points at which the given channel lies far outside its neighbours' range."""
    own = samples[*points.T, channels].astype(np.float64)
    beside = samples[points[:, 0], np.abs(points[:, 1] - 1), channels]
    likely = np.abs(own - beside) > span / 4  # one neighbour rules most of them out
    points, channels, own = points[likely], channels[likely], own[likely]
    around = _around(samples, points)[np.arange(len(points)), :, channels].astype(np.float64)
    excess = np.maximum(own - around.max(axis=1), around.min(axis=1) - own)
    sharp = excess > np.maximum(1.5 * np.ptp(around, axis=1), span / 4)
    if sharp.any():  # in a grainy picture, neighbours that agree do so by chance
        step = 3 * _sampling_step(samples)
        places = np.mgrid[: len(samples) : step, : samples.shape[1] : step].reshape(2, -1).T
        sharp &= excess > 2 * np.median(np.ptp(_around(samples, places).astype(float), axis=1))
    return np.asarray(points[sharp])


def mended(pixels: NDArray[Any], points: Points) -> NDArray[Any]:
    """Return the picture with a middling neighbour's values at each of the points."""
    if not len(points):
        return pixels
    copy = pixels.copy()
    copy[*points.T] = np.sort(_around(pixels, points), axis=1)[:, len(_NEIGHBOURS) // 2]
    return copy


def _around(pixels: NDArray[Any], points: Points) -> NDArray[Any]:
    """Return each point's eight neighbours, mirrored at the border."""
    last = np.array(pixels.shape[:2]) - 1
    places = last - np.abs(last - np.abs(points[:, None] + _NEIGHBOURS))
    return np.asarray(pixels[places[..., 0], places[..., 1]])


def _sampling_step(pixels: NDArray[Any]) -> int:
    """Return the step between rows, and between columns, that leaves a few thousand pixels."""
    return int((pixels.shape[0] * pixels.shape[1] / 2000) ** 0.5) | 1


def _refuse_fill_values(pixels: NDArray[Any], name: str) -> None:
    sizes = np.abs(pixels)
    largest = sizes.max()
    if largest >= FILL_CODES and np.quantile(sizes[sizes > 0], 0.01) < largest / 1e12:
        place = np.unravel_index(sizes.argmax(), sizes.shape)
        raise ValueError(
            f"{name} has the fill value {pixels[place]:g} at row {place[0]}, column {place[1]}; "
            "mask such pixels as no-data, or leave them out with ignore or surround"
        )
