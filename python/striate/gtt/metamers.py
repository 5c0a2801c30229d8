"""The simplest square patches that have a given 2-D jet."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arrays import as_numbers, require_memory, thread_count
from striate._core import metamers as _metamers
from striate.gtt.icons import Norm, check_norm
from striate.jets import derivative_orders, jet

_SIGMAS = (1, 32)
_ORDER_BY_TERMS = {len(derivative_orders(order)): order for order in range(5)}
_ITERATIVE = {
    "range": _metamers.minimise_range,
    "total-variation": _metamers.minimise_total_variation,
}


def icon_radius(sigma: float) -> int:
    """How far an icon reaches from its central pixel. Refuses a sigma that icons cannot have."""
    if not _SIGMAS[0] <= sigma <= _SIGMAS[1]:
        raise ValueError(f"sigma is {sigma}; icons need {_SIGMAS[0]} to {_SIGMAS[1]} pixels")
    return math.ceil(4 * sigma)


@lru_cache(maxsize=8)
def _filters(sigma: float, order: int) -> NDArray[np.float64]:
    """The weights that `jet` gives to an icon's rows or columns, at its centre."""
    radius = icon_radius(sigma)
    impulses = jet(np.eye(2 * radius + 1), sigma, order, profiles=True, threads=1)
    filters = np.ascontiguousarray(impulses[:, :, radius].T, np.float64)
    filters[0] /= filters[0].sum()
    filters[1:] -= filters[1:].sum(axis=1, keepdims=True) * filters[0]
    return filters


@lru_cache(maxsize=8)
def _unit_icons(sigma: float, order: int, smoothest: bool) -> NDArray[np.float32]:
    """For each derivative, the icon that has it at 1 and the rest of the jet at 0.

    Variance and roughness are quadratic, so any icon is a sum of these. By Lagrange's method they
    are sums of the filters: as they stand, or under the inverse Laplacian.
    """
    from scipy.fft import dctn, idctn

    rows = _filters(sigma, order)
    side = rows.shape[1]
    blur, *others = (np.outer(rows[j], rows[i]) for i, j in derivative_orders(order))
    shapes = filters = np.reshape(others, (-1, side, side))
    if smoothest and order > 0:
        eigenvalues = 2 - 2 * np.cos(np.arange(side) * np.pi / side)
        laplacian = eigenvalues[:, None] + eigenvalues
        laplacian[0, 0] = np.inf
        shapes = idctn(dctn(filters, axes=(1, 2)) / laplacian, axes=(1, 2))
    responses = np.tensordot(shapes, filters, axes=((1, 2), (1, 2)))
    icons = np.linalg.solve(responses, shapes.reshape(-1, side * side))
    return np.asarray(icons - (icons @ blur.ravel())[:, None], np.float32)


def patch_icons(
    jets: ArrayLike, sigma: float, norm: Norm = "total-variation", *, threads: int | None = None
) -> NDArray[np.float32]:
    """Return, for each 2-D jet, the square patch of least norm that measures to it.

    Parameters
    ----------
    jets : array_like, shape (..., terms)
        L, Lx, Ly, ... as from `striate.jet`, but along the last axis: 1, 3, 6, 10 or 15 of them.
    sigma : float
        The jets' scale, from 1 to 32 pixels.
    norm : {"variance", "range", "total-variation", "roughness"}
        What to minimise. Total variation sums the gradient's length, and roughness its square.
    threads : int, optional
        The default is ``STRIATE_THREADS``, else all CPUs.

    Returns
    -------
    ndarray of float32, shape (..., 2 r + 1, 2 r + 1)
        With r = ceil(4 σ). `striate.jet` of an icon gives back its jet at the central pixel.

    Examples
    --------
    >>> bar = patch_icons([0.5, 0, 0, -0.1, 0, 0], sigma=2, norm="range")
    >>> jet(bar, 2)[:, 8, 8].round(3) + 0
    array([ 0.5,  0. ,  0. , -0.1,  0. ,  0. ], dtype=float32)
    """
    check_norm(norm)
    side, workers = 2 * icon_radius(sigma) + 1, thread_count(threads)
    values = np.atleast_1d(as_numbers(jets, "jets")).astype(np.float32)
    if values.shape[-1] not in _ORDER_BY_TERMS:
        raise ValueError(f"jets must have 1, 3, 6, 10 or 15 terms, not {values.shape[-1]}")
    if not np.isfinite(values).all():
        raise ValueError("jets has non-finite values")
    order, rows = _ORDER_BY_TERMS[values.shape[-1]], values.reshape(-1, values.shape[-1])
    require_memory(4 * len(rows) * side**2, f"a set of {len(rows)} icons")

    # The level goes in last, so that it costs the solvers no precision.
    units = _unit_icons(float(sigma), order, norm != "variance")
    icons: NDArray[np.float32] = (rows[:, 1:] @ units).reshape(-1, side, side)
    if norm in _ITERATIVE:
        filters = _filters(float(sigma), order)
        _ITERATIVE[norm](filters, icons, workers)
        # Thousands of float32 steps move the jet a little; move it back.
        in_x, in_y = np.transpose(derivative_orders(order))
        measured = (filters @ icons @ filters.T)[:, in_y, in_x]
        icons += ((rows - measured)[:, 1:] @ units).reshape(icons.shape) - measured[:, :1, None]
    icons += rows[:, :1, None]
    return icons.reshape(*values.shape[:-1], side, side)
