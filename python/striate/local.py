"""Local structure of a map: its peaks, the distance to its minima, and statistics over disks."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_image, as_numbers, thread_count
from striate._core import local as _local

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class DiskStatistics:
    """One value per disk in each field.

    Attributes
    ----------
    points : (n, 2) ndarray
        Row and column of each centre.
    mean, std : (n,) ndarray
        `std` divides by the number of pixels.
    contrast : (n,) ndarray
        Variance over mean; 0 on a constant disk.
    entropy : (n,) ndarray
        In nats, of the values taken as a distribution over the disk: ln(pixels) if they are
        constant, and NaN if any is negative.
    """

    points: NDArray[np.intp]
    mean: NDArray[np.float64]
    std: NDArray[np.float64]
    contrast: NDArray[np.float64]
    entropy: NDArray[np.float64]

    def __repr__(self) -> str:
        return f"DiskStatistics({len(self.mean)} disks)"

    def plot(self) -> "Figure":
        """Each statistic as a colour at its disk's centre."""
        from striate.plot import draw_disk_statistics

        names = ("mean", "std", "contrast", "entropy")
        return draw_disk_statistics(self.points, {name: getattr(self, name) for name in names})


def _as_map(values: ArrayLike) -> NDArray[Any]:
    array = as_numbers(values, "values")
    if array.ndim != 2:
        raise ValueError(f"values must be a 2-D map, but its shape is {array.shape}")
    if array.dtype.char in "fd" and array.dtype.isnative and array.flags.carray:
        return array  # ready as it is; the core checks its size
    array = as_image(array, "values")
    return np.require(array, np.promote_types(array.dtype, np.float32), ["C", "A"])


def _as_points(points: ArrayLike) -> NDArray[np.intp]:
    array = as_numbers(points, "points")
    if array.shape in ((0,), (2,)):
        array = array.reshape(-1, 2)
    if array.ndim != 2 or array.shape[1] != 2:
        raise ValueError(f"points must be (n, 2) rows and columns, but its shape is {array.shape}")
    if array.dtype.kind == "f" and not (np.isfinite(array) & (array == np.rint(array))).all():
        raise ValueError("points must be whole numbers of pixels; round them first")
    return np.array(array, np.intp, order="C")


@checked
def local_peaks(values: ArrayLike, *, threads: int | None = None) -> NDArray[np.intp]:
    """Find the pixels that are higher than their 8 neighbours.

    A plateau that is higher than all around it counts once, at its first pixel. Border pixels are
    compared with the neighbours that they have. A constant map has no peak.

    Parameters
    ----------
    values : (H, W) array_like
    threads : int, optional

    Returns
    -------
    (n, 2) ndarray
        Rows and columns, in raster order.

    Examples
    --------
    >>> local_peaks([[0, 0, 0, 0, 1], [0, 5, 5, 0, 0]]).tolist()
    [[0, 4], [1, 1]]
    """
    return _local.peaks(_as_map(values), thread_count(threads))


@checked
def distance_to_minimum(
    values: ArrayLike, points: ArrayLike, *, threads: int | None = None
) -> NDArray[np.float64]:
    """Measure from each point to the nearest pixel that has no lower neighbour.

    Parameters
    ----------
    values : (H, W) array_like
    points : (n, 2) array_like
        Rows and columns.
    threads : int, optional

    Returns
    -------
    (n,) ndarray
        Euclidean distances in pixels: the radii of the disks in RGFF's equation 5.

    Examples
    --------
    >>> distance_to_minimum([[0, 1, 2, 3, 2, 1]], [(0, 3)]).tolist()
    [2.0]
    """
    return _local.distance_to_minimum(_as_map(values), _as_points(points), thread_count(threads))


@checked
def disk_statistics(
    values: ArrayLike, points: ArrayLike, radii: ArrayLike, *, threads: int | None = None
) -> DiskStatistics:
    """Measure mean, deviation, contrast and entropy over disks, each in time O(radius).

    Parameters
    ----------
    values : (H, W) array_like
        As for images, uint8 is divided by 255 and uint16 by 65535.
    points : (n, 2) array_like
        Row and column of each centre.
    radii : float or (n,) array_like
        A disk holds the pixels at this distance or less, and is clipped at the border.
    threads : int, optional

    Returns
    -------
    DiskStatistics

    Examples
    --------
    >>> disk_statistics([[1.0, 2.0, 6.0]], [(0, 0), (0, 1)], 1).mean.tolist()
    [1.5, 3.0]
    """
    array = as_numbers(values, "values")
    centres = _as_points(points)
    sizes = as_numbers(radii, "radii")
    if sizes.shape not in ((), (1,), (len(centres),)):
        raise ValueError(f"there are {len(centres)} points, but radii has shape {sizes.shape}")
    sizes = np.full(len(centres), sizes, np.float64)
    table = _local.disk_statistics(_as_map(array), centres, sizes, thread_count(threads))
    if array.dtype.kind == "u" and array.itemsize <= 2:
        table[:, :3] /= np.iinfo(array.dtype).max
    return DiskStatistics(centres, *table.T)
