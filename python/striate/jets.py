"""Gaussian jets: the value and derivatives of a blurred profile, image or volume."""

import math
import operator
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_profiles, is_profile, output, thread_count
from striate._core import jets as _jets
from striate._grids import as_grids, as_spacing
from striate._missing import masked_like


@checked
def derivative_orders(order: int, volume: bool = False) -> list[tuple[int, ...]]:
    """How often each plane of a jet is differentiated in x, in y, and for a volume in z.

    Examples
    --------
    >>> derivative_orders(2)
    [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)]
    >>> derivative_orders(1, volume=True)
    [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
    """
    _require_order(order)
    pairs = [(total - last, last) for total in range(order + 1) for last in range(total + 1)]
    if not volume:
        return list(pairs)
    return [(total - y - z, y, z) for total in range(order + 1) for y, z in pairs if y + z <= total]


@checked
def jet(
    image: ArrayLike,
    sigma: float,
    order: int = 2,
    *,
    volume: bool = False,
    spacing: float | Sequence[float] | None = None,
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
    volume : bool
        Read `image` as (..., D, H, W) or (..., D, H, W, 3), and filter along all three axes. A
        volume may not have masked values.
    spacing : float or sequence of float, optional
        The distance between samples along each axis, in the array's order: (y, x) or (z, y, x).
        Sigma is then in the same unit, and derivatives are per that unit. The limits on sigma
        count steps of the finest axis.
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
        row. For volumes, (..., terms, D, H, W), holding L, Lx, Ly, Lz, Lxx, Lxy, Lxz, Lyy, Lyz,
        Lzz, ... For profiles, (..., order + 1, N). Derivatives are per pixel: multiply the nth by
        ``sigma**n`` to compare scales. They are exactly zero where the image is constant.

    Notes
    -----
    From sigma 1 up, the filters are sampled Gaussian derivatives. Below, those would alias, so
    the filters match the continuous ones at low frequencies instead, and have small side lobes.
    Along a coarse axis on which sigma is under half a step, they are finite differences.

    Examples
    --------
    >>> y, x = np.mgrid[:40, :40]
    >>> jet(3 * x + x * y, sigma=2)[:, 20, 20].round(3) + 0
    array([460.,  23.,  20.,   0.,   1.,   0.], dtype=float32)
    >>> jet(np.arange(64), sigma=0.5, order=1).shape
    (2, 64)
    >>> jet(np.ones((8, 20, 30)), sigma=2, volume=True, spacing=(2, 1, 1)).shape
    (10, 8, 20, 30)
    """
    _require_order(order)
    if profiles and volume:
        raise ValueError("give either profiles=True or volume=True, not both")
    workers = thread_count(threads)
    if not volume and is_profile(image, profiles, channel_axis):
        batch, rows = as_profiles(image)
        result = output(out, (*batch, order + 1, rows.shape[1]), np.float32, image)
        _jets.profile_jets(rows, sigma, order, as_spacing(spacing, 1)[0], result, workers)
        return result
    grids, axes = as_grids(image, volume, channel_axis, threads), 3 if volume else 2
    steps, terms = as_spacing(spacing, axes), math.comb(order + axes, axes)
    result = output(out, (*grids.batch, terms, *grids.shape), np.float32, image)
    if volume:
        for index in grids.calls():
            _jets.jet(grids.pixels[index], sigma, order, steps, True, result[index], workers)
    else:  # without the loop, which small images would notice
        _jets.jet(grids.pixels, sigma, order, steps, False, result, workers)
    return masked_like(result, grids.present)


def _require_order(order: int) -> None:
    if not 0 <= operator.index(order) <= _jets.MAX_ORDER:
        raise ValueError(f"order is {order}; it must be from 0 to {_jets.MAX_ORDER}")
