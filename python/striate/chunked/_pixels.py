"""Pixel features, chunk by chunk."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from striate import pixels
from striate._arguments import checked
from striate.chunked._dask import da
from striate.chunked._windows import Core, Images, Windows, require_error


@checked
def pixel_features(
    array: Any,
    sigmas: float | Sequence[float],
    features: str | Sequence[str] = ("intensity", "gradient", "hessian"),
    volume: bool = False,
    *,
    spacing: float | Sequence[float] | None = None,
    window: float = 0.5,
    black_ridges: bool = True,
    gamma: float | Sequence[float] | None = None,
    error: float = 1e-4,
    channel_axis: int | None = None,
    threads: int | None = 1,
) -> da.Array:
    """`striate.pixel_features` as a lazy Dask array, (..., H, W, n) or (..., D, H, W, n).

    Without a `gamma`, ``"frangi"`` takes each image's from a first pass, which is lazy too.

    Parameters
    ----------
    array
        A Dask or Zarr array, with any chunks.
    error
        From 1e-4 to 0.1: the share of the widest filter that may lie outside a chunk's halo.
    threads
        For each task. Dask already runs one task on each core.

    Examples
    --------
    >>> stack = da.ones((500, 2000, 2000), dtype=np.uint8, chunks=125)
    >>> pixel_features(stack, (1, 4), volume=True).chunksize
    (125, 125, 125, 10)
    """
    require_error(error)
    images = Images.of(array, channel_axis, volume)
    axes = len(images.shape)
    scales = np.atleast_1d(sigmas if np.isscalar(sigmas) else [*np.ravel(sigmas)]).tolist()
    chosen = [features] if isinstance(features, str) else list(features)
    options: dict[str, Any] = {"sigmas": scales, "volume": volume, "spacing": spacing}
    options |= {"window": window, "black_ridges": black_ridges, "threads": threads}
    work = partial(_core_features, options | {"features": chosen})
    count = work(np.zeros((1,) * axes), (), gamma).shape[-1]  # which also checks every option

    widest = max(scales) / np.broadcast_to(1 if spacing is None else spacing, axes)
    averaged = window if "structure_tensor" in chosen else 0
    halos = [_reach(sigma, error) + _reach(averaged * sigma, error) for sigma in widest]
    windows = Windows(images, halos, 4 * count)
    if "frangi" not in chosen or gamma is not None or windows.are_whole:
        return windows.map(partial(work, gamma=gamma), after=(count,))
    norms = windows.summarise(partial(_largest_norms, options), count=len(scales))
    gammas = norms.max(axis=tuple(range(-1 - axes, -1))) / 2
    return windows.map(work, gammas, after=(count,))


def _reach(sigma: float, error: float) -> int:
    """Where a Gaussian's second derivative has fallen to `error` of its peak, in pixels."""
    if sigma == 0:
        return 0
    deviations = math.sqrt(-2 * math.log(error))
    for _ in range(3):  # (z² - 1) exp(-z² / 2) = error, by fixed-point iteration
        deviations = math.sqrt(-2 * math.log(error / (deviations**2 - 1)))
    return max(5, math.ceil(deviations * sigma))  # the narrowest filters have side lobes


def _core_features(
    options: dict[str, Any], window: NDArray[Any], core: Core, gamma: Any = None
) -> NDArray[np.float32]:
    return pixels.pixel_features(window, gamma=gamma, **options)[core]


def _largest_norms(options: dict[str, Any], window: NDArray[Any], core: Core) -> NDArray[Any]:
    """The largest norm of the Hessian at each sigma."""
    eigenvalues = _core_features(options | {"features": "hessian"}, window, core)
    by_sigma = eigenvalues.reshape(-1, len(options["sigmas"]), len(core))
    largest = np.sqrt(np.einsum("psv,psv->ps", by_sigma, by_sigma, dtype=float).max(axis=0))
    return np.expand_dims(largest, tuple(range(len(core))))
