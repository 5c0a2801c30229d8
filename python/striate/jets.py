"""Gaussian jets: the value and derivatives of a blurred image or profile."""

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_images, as_numbers, output, split_shape, thread_count
from striate._core import jets as _jets
from striate._missing import fill_missing, masked_like


@checked
def derivative_orders(order: int) -> list[tuple[int, int]]:
    """How often each plane of an image's jet is differentiated in x, and in y.

    Examples
    --------
    >>> derivative_orders(2)
    [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)]
    """
    if not 0 <= operator.index(order) <= _jets.MAX_ORDER:
        raise ValueError(f"order is {order}; it must be from 0 to {_jets.MAX_ORDER}")
    return [(total - in_y, in_y) for total in range(order + 1) for in_y in range(total + 1)]


@checked
def jet(
    image: ArrayLike,
    sigma: float,
    order: int = 2,
    *,
    profiles: bool = False,
    channel_axis: int | None = None,
    out: NDArray[np.float32] | None = None,
    threads: int | None = None,
) -> NDArray[np.float32]:
    """Blur an image with a Gaussian, and take its derivatives up to `order`.

    Parameters
    ----------
    image : array_like
        (..., H, W) grey or (..., H, W, 3) RGB, where leading axes are a batch; or a profile (N,).
        It is mirrored at its border. A masked image's masked pixels make no edges, and are masked
        in the result.
    sigma : float
        The Gaussian's standard deviation, from 0.5 to 10,000 pixels. Large ones cost no more.
    order : int
        The highest derivative, from 0 to 4.
    profiles : bool
        Read `image` as a batch of profiles, (..., N).
    channel_axis : int, optional
        Take each channel of an image alone; the channels become the first axis.
    out : ndarray, optional
        A C-contiguous float32 array for the result.
    threads : int, optional
        The default is ``STRIATE_THREADS``, else all CPUs.

    Returns
    -------
    ndarray of float32
        (..., terms, H, W), holding L, Lx, Ly, Lxx, Lxy, Lyy, Lxxx, ... with x the column and y the
        row. For profiles, (..., order + 1, N). Derivatives are per pixel: multiply the nth by
        ``sigma**n`` to compare scales. They are exactly zero where the image is constant.

    Notes
    -----
    From sigma 1 up, the filters are sampled Gaussian derivatives. Below, those would alias, so
    the filters match the continuous ones at low frequencies instead, and have small side lobes.

    Examples
    --------
    >>> y, x = np.mgrid[:40, :40]
    >>> jet(3 * x + x * y, sigma=2)[:, 20, 20].round(3) + 0
    array([460.,  23.,  20.,   0.,   1.,   0.], dtype=float32)
    >>> jet(np.arange(64), sigma=0.5, order=1).shape
    (2, 64)
    """
    terms = len(derivative_orders(order))
    if channel_axis is None and (np.ndim(image) == 1 or (profiles and np.ndim(image) > 1)):
        return _profile_jets(as_numbers(image, "image"), sigma, order, out, threads)
    if profiles:
        raise ValueError("profiles=True needs an array, and takes no channel_axis")
    images, present = fill_missing(image, channel_axis=channel_axis, threads=threads)
    batch, shape = split_shape(images)
    result = output(out, (*batch, terms, *shape), np.float32, image)
    _jets.jet(images, sigma, order, result, thread_count(threads))
    return masked_like(result, present)


def _profile_jets(
    array: NDArray[Any], sigma: float, order: int, out: NDArray[Any] | None, threads: int | None
) -> NDArray[np.float32]:
    *batch, length = array.shape
    if length == 0:
        raise ValueError(f"the profile is empty: its shape is {array.shape}")
    readable = as_images(np.zeros((1, 1), array.dtype)).dtype  # no rule on images' shapes applies
    rows = array.reshape(math.prod(batch), length).astype(readable, copy=False)
    result = output(out, (*batch, order + 1, length), np.float32, array)
    _jets.profile_jets(rows, sigma, order, result, thread_count(threads))
    return result
