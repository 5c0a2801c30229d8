"""An image redrawn from its jets on a hexagonal grid: figure 2 of the GTT paper."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arrays import as_image
from striate.gtt.icons import Norm, check_norm
from striate.gtt.metamers import icon_radius, patch_icons
from striate.jets import jet

_SPACINGS = (2, 6)  # beyond 6 sigma, a cell would outgrow its icon


def hexagonal_sites(
    shape: tuple[int, ...], distance: float
) -> Iterator[tuple[int, NDArray[np.intp]]]:
    """Yield each row of a hexagonal grid that covers an image: its y, and its sites' x.

    Sites are about `distance` apart. Each lies on the pixel nearest to its ideal place.

    Examples
    --------
    >>> [(y, xs.tolist()) for y, xs in hexagonal_sites((8, 17), 8)]
    [(0, [0, 8, 16]), (7, [4, 12, 16])]
    """

    def places(size: int, start: float, step: float) -> NDArray[np.intp]:
        count = max(0, math.ceil((size - 1 - start) / step)) + 1
        return np.unique(np.minimum(np.rint(start + step * np.arange(count)), size - 1)).astype(int)

    for row, y in enumerate(places(shape[0], 0, distance * math.sqrt(3) / 2)):
        yield int(y), places(shape[1], row % 2 * distance / 2, distance)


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
    check_norm(norm)
    radius = icon_radius(sigma)
    if not _SPACINGS[0] <= spacing <= _SPACINGS[1]:
        raise ValueError(f"spacing is {spacing}; it must be from {_SPACINGS[0]} to {_SPACINGS[1]}")
    jets = jet(as_image(image), sigma, order, threads=threads)
    mosaic = np.zeros(jets.shape[1:], np.float32)
    nearest = np.full(mosaic.shape, np.iinfo(np.uint16).max, np.uint16)
    columns = np.arange(jets.shape[2])

    for y, xs in hexagonal_sites(mosaic.shape, spacing * sigma):
        icons = patch_icons(jets[:, y, xs].T, sigma, norm, threads=threads)

        rows = np.arange(max(y - radius, 0), min(y + radius + 1, len(mosaic)))
        site = np.searchsorted((xs[:-1] + xs[1:]) / 2, columns)
        dy, dx = (rows - y)[:, None], columns - xs[site]
        distance = dy**2 + dx**2
        closer = distance < nearest[rows]
        mosaic[rows] = np.where(closer, icons[site, radius + dy, radius + dx], mosaic[rows])
        nearest[rows] = np.minimum(distance, nearest[rows])
    return mosaic
