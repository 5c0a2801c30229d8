"""Distinctness at every place of a scene, with no mask."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import thread_count
from striate._core import target as core
from striate._light import Encoding
from striate.local import local_peaks
from striate.target._model import DistinctnessModel, for_core
from striate.target._scenes import WholeScene, thumbnail, whole_scene

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@checked
def distinctness_map(
    scene: ArrayLike,
    *,
    size: float | Sequence[float] | None = None,
    encoding: Encoding | None = None,
    white: float | None = None,
    pixels_per_degree: float | None = None,
    surround: ArrayLike | None = None,
    ignore: ArrayLike | None = None,
    model: DistinctnessModel | None = None,
    threads: int | None = None,
) -> NDArray[np.float32]:
    """Say how distinct a target-sized region is at each place: where people will look.

    Each value is the `distinctness` of a disc of the scene itself. Discs lie a radius apart, or
    half of that around the peaks, and the map is interpolated between them.

    Parameters
    ----------
    scene : array_like, (H, W) or (H, W, 3)
    size : float or sequence of float, optional
        The width in pixels of what is sought. Of several, each place takes the best, with no credit
        for area. The default is 1.8 and 3.6 degrees, which is 1/17 and 1/9 of the longer side if no
        scale is given.
    encoding, white, pixels_per_degree, ignore, model, threads
        As for `distinctness`.
    surround : array_like, optional
        A mask of the part of the scene to search.

    Returns
    -------
    ndarray, (H, W)
        NaN where the scene is ignored, missing or outside the surround.

    See Also
    --------
    distinct_places : The map with its peaks, the scene's clutter and a picture.

    Examples
    --------
    >>> scene = np.random.default_rng(0).uniform(0.5, 1, (200, 300, 1)) * [0.3, 0.6, 0.2]
    >>> scene[50:66, 200:216] = 0.8, 0.1, 0.1
    >>> y, x = np.unravel_index(distinctness_map(scene).argmax(), (200, 300))
    >>> bool(50 <= y < 66 and 200 <= x < 216)
    True
    """
    seen = whole_scene(scene, encoding, white, pixels_per_degree, surround, ignore, threads)
    return _map(seen, _sizes(seen, size), model, threads)[0]


@dataclass(frozen=True, eq=False)
class DistinctPlaces:
    """What stands out in a scene.

    Attributes
    ----------
    map : ndarray, (H, W)
        The `distinctness_map`.
    places : ndarray, (n, 2)
        The x and y of its highest peaks, from the top down, at least a target's width apart.
    scores : ndarray, (n,)
        The map's values there.
    clutter : float
        The scene's ``clutter`` part: 0 for a plain scene, and about 2 for undergrowth.
    sizes : tuple of float
        The widths that were sought, in pixels.
    picture : ndarray
        The scene, reduced for display.
    """

    map: NDArray[np.float32]
    places: NDArray[np.intp]
    scores: NDArray[np.float32]
    clutter: float
    sizes: tuple[float, ...]
    picture: NDArray[np.float32]

    def __repr__(self) -> str:
        return f"DistinctPlaces(places={self.places.tolist()}, clutter={self.clutter:.2f})"

    def plot(self) -> Figure:
        """Draw the map over the scene, and number the strongest places."""
        from striate.plot import draw_distinct_places

        return draw_distinct_places(
            self.picture, self.map, self.places, min(self.sizes), self.clutter
        )


@checked
def distinct_places(
    scene: ArrayLike,
    count: int = 5,
    *,
    size: float | Sequence[float] | None = None,
    encoding: Encoding | None = None,
    white: float | None = None,
    pixels_per_degree: float | None = None,
    surround: ArrayLike | None = None,
    ignore: ArrayLike | None = None,
    model: DistinctnessModel | None = None,
    threads: int | None = None,
) -> DistinctPlaces:
    """Find the `count` places of a scene that stand out most, or as many as it has.

    The keywords are those of `distinctness_map`.
    """
    if count < 1:
        raise ValueError(f"count must be 1 or more, not {count}")
    seen = whole_scene(scene, encoding, white, pixels_per_degree, surround, ignore, threads)
    sizes = _sizes(seen, size)
    values, clutter = _map(seen, sizes, model, threads)
    peaks = _strongest(values, count, min(sizes), threads)
    return DistinctPlaces(values, peaks[:, ::-1], values[*peaks.T], clutter, sizes, thumbnail(seen))


def _sizes(seen: WholeScene, size: float | Sequence[float] | None) -> tuple[float, ...]:
    if size is None:
        rows, columns = seen.pixels.shape[:2]
        return tuple(core.default_map_sizes(rows, columns, seen.viewing))
    sizes = np.ravel(np.asarray(size, np.float64))
    if not (sizes.size and np.isfinite(sizes).all()):
        raise ValueError(f"size must be one or more widths in pixels, not {size}")
    return tuple(sizes.tolist())


def _map(
    seen: WholeScene, sizes: Sequence[float], model: DistinctnessModel | None, threads: int | None
) -> tuple[NDArray[np.float32], float]:
    return core.distinctness_map(*seen, sizes, for_core(model), thread_count(threads))


def _strongest(
    values: NDArray[Any], count: int, spacing: float, threads: int | None
) -> NDArray[np.intp]:
    """Return the rows and columns of the highest peaks that have no higher one within `spacing`."""
    peaks = local_peaks(np.nan_to_num(values, nan=np.nanmin(values)), threads=threads)
    peaks = peaks[np.argsort(-values[*peaks.T], kind="stable")]
    kept = 0
    while kept < min(count, len(peaks)):
        apart = np.hypot(*(peaks - peaks[kept]).T) >= spacing
        apart[: kept + 1] = True
        peaks, kept = peaks[apart], kept + 1
    return peaks[:kept]
