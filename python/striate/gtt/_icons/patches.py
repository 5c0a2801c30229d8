"""The simplest patches that have a 2-D jet, and images redrawn from them: the paper's figure 2."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_image, as_numbers, output, split_shape, thread_count
from striate._core import icons as _icons
from striate.gtt._icons.profiles import Norm, norm_index


@checked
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
    >>> from striate import jet
    >>> bar = patch_icons([0.5, 0, 0, -0.1, 0, 0], sigma=2, norm="range")
    >>> jet(bar, 2)[:, 8, 8].round(3) + 0
    array([ 0.5,  0. ,  0. , -0.1,  0. ,  0. ], dtype=float32)
    """
    values, side = np.asarray(as_numbers(jets, "jets"), np.float32, "C"), _icons.icon_side(sigma)
    icons = output(None, (*values.shape[:-1], side, side), np.float32, values)
    _icons.patch_icons(values, sigma, norm_index(norm), icons, thread_count(threads))
    return icons


@checked
def iconize(
    image: ArrayLike,
    sigma: float,
    order: int = 4,
    norm: Norm = "total-variation",
    *,
    spacing: float = 4,
    threads: int | None = None,
) -> NDArray[np.float32]:
    """Replace each cell of a hexagonal grid by the simplest patch that has the same jet.

    The jet is measured at the cell's centre. Its icon, from `patch_icons`, is wider than the
    cell, which shows only the middle.

    Parameters
    ----------
    image : array_like
        (H, W) grey or (H, W, 3) RGB, which becomes luminance.
    sigma : float
        The jet's scale, from 1 to 32 pixels.
    order : int
        The jet's order, from 0 to 4.
    norm : {"variance", "range", "total-variation", "roughness"}
        What "simplest" minimises.
    spacing : float
        The distance between cell centres, from 2 to 6 times `sigma`.
    threads : int, optional
        The default is ``STRIATE_THREADS``, else all CPUs.

    Returns
    -------
    ndarray of float32, shape (H, W)
        In the image's units. Icons may overshoot the image's range.

    Examples
    --------
    >>> disk = np.hypot(*np.mgrid[-32:32, -32:32]) < 20
    >>> redrawn = iconize(disk, sigma=2)
    >>> bool(np.mean((redrawn > 0.5) == disk) > 0.99)
    True
    """
    index, pixels = norm_index(norm), as_image(image)
    mosaic = output(None, split_shape(pixels)[1], np.float32, pixels)
    _icons.iconize(pixels, sigma, order, index, spacing, mosaic, thread_count(threads))
    return mosaic
