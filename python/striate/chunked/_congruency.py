"""Phase congruency, chunk by chunk, with the whole image's noise threshold and floor.

Three lazy passes follow the steps of the C++ header ``striate/congruency_parts.hpp``:

1. The image's usual values, or *levels*, from a sample of it.
2. Each chunk's extremes and histogram of amplitudes, which add up to the range and the thresholds.
3. The maps.
"""

import inspect
import math
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from striate import congruency
from striate._arguments import checked
from striate._arrays import as_image, thread_count
from striate._core import congruency as _parts
from striate._phase import PhaseFilters, fixed_thresholds
from striate.chunked._dask import compute, da
from striate.chunked._windows import Core, Images, Windows, require_error

_SAMPLE_SIDE = 2048  # the levels of an image up to this size come from all its pixels
_LEVELS = 4  # low, high, range, and the blank value or NaN


@dataclass(frozen=True, eq=False, repr=False)
class LazyCongruency:
    """The fields of `striate.congruency.Congruency`, as Dask arrays.

    They share their work, so compute or store together all that you need.
    """

    edges: da.Array
    corners: da.Array
    orientation: da.Array
    phase: da.Array
    by_orientation: da.Array | None
    amplitudes: da.Array | None

    def __repr__(self) -> str:
        return f"LazyCongruency(shape={self.edges.shape})"

    def compute(self, **options: Any) -> congruency.Congruency:
        """All the maps, in memory. The options are those of `dask.compute`."""
        maps = (getattr(self, field.name) for field in fields(self))
        return congruency.Congruency(*compute(*maps, **options))


@checked
def phase_congruency(
    array: Any,
    *,
    error: float = 1e-3,
    channel_axis: int | None = None,
    threads: int | None = 1,
    **options: Any,
) -> LazyCongruency:
    """`striate.phase_congruency` as lazy Dask arrays. All of an image's chunks share its noise.

    Parameters
    ----------
    array
        A Dask or Zarr array, (..., H, W) or (..., H, W, 3), with any chunks.
    error
        From 1e-4 to 0.1: the share of each filter that may lie outside a chunk's halo.
    threads
        For each task. Dask already runs one task on each core.
    **options
        Those of `striate.phase_congruency`, but for `mask`, `out` and `tile_above`.

    Examples
    --------
    >>> phase_congruency(da.ones((30_000, 20_000), chunks=2000), k=3).edges.chunksize
    (2000, 2000)
    """
    require_error(error)
    if refused := {"mask", "out", "tile_above"} & set(options):
        raise TypeError(f"chunked congruency takes no {min(refused)}")
    congruency.phase_congruency(np.zeros((1, 1)), threads=threads, **options)  # checks the options
    parameters = inspect.signature(congruency.phase_congruency).parameters
    settings = {name: each.default for name, each in parameters.items()} | options
    job = _Job(settings, thread_count(threads))

    images = Images.of(array, channel_axis)
    halo = _parts.halo(job.filters.native(), error, (max(images.shape) + 1) // 2)
    wraps = job.filters.boundary == "periodic"
    # What limits a chunk is the memory to measure it, of which the maps are about a quarter.
    windows = Windows(images, (halo, halo), 16 + 4 * job.planes, wraps=wraps, transformed=True)
    if windows.are_whole:
        maps = windows.map(partial(_whole_maps, options, threads), before=(job.planes,))
    else:
        maps = windows.map(job.maps, _statistics(job, windows), before=(job.planes,))
    edges, corners, orientation, phase = (maps[..., i, :, :] for i in range(4))
    middle = 4 + job.filters.orientations
    extra = (maps[..., 4:middle, :, :], maps[..., middle:, :, :]) if job.planes > 4 else (None,) * 2
    return LazyCongruency(edges, corners, orientation, phase, *extra)


class _Job:
    """The work on one image's sample, windows and totals. It travels to the workers."""

    def __init__(self, settings: dict[str, Any], threads: int) -> None:
        names = PhaseFilters._fields
        self.filters = PhaseFilters(**{name: settings[name] for name in names if name in settings})
        self.k, self.cutoff, self.gain = settings["k"], settings["cutoff"], settings["gain"]
        self.fixed = fixed_thresholds(settings["noise_threshold"])
        self.planes = 4 + (2 * self.filters.orientations if settings["by_orientation"] else 0)
        self.bins = (self.filters.orientations, _parts.NOISE_BINS)
        self.threads = threads

    def levels(self, sample: NDArray[Any], _: Core) -> NDArray[np.float64]:
        return np.array([[_parts.levels(as_image(sample), self.threads)]], float)

    def tally(self, window: NDArray[Any], core: Core, levels: Any) -> NDArray[np.float64]:
        """The lowest value, the highest, and the counts."""
        counts = np.zeros(self.bins, np.int64)
        extremes = _parts.tally_noise(*self._part(window, core, levels), counts, self.threads)
        return np.concatenate([extremes, counts.ravel()])[None, None]

    def conclude(self, totals: NDArray[np.float64]) -> NDArray[np.float64]:
        """From the levels and the combined tallies, the final levels and the thresholds."""
        levels, (low, high), counts = np.split(totals, [_LEVELS, _LEVELS + 2])
        counted = counts.astype(np.int64).reshape(self.bins)
        thresholds = self.fixed or _parts.noise_thresholds(
            self.filters.native(), _as_levels(levels), counted, self.k
        )
        usual_low, usual_high, _, blank = levels
        each = np.broadcast_to(thresholds, self.filters.orientations)
        return np.array([usual_low, usual_high, high - low, blank, *each])

    def maps(self, window: NDArray[Any], core: Core, statistics: Any) -> NDArray[np.float32]:
        maps = np.empty((self.planes, *(part.stop - part.start for part in core)), np.float32)
        out = [*maps[:4], *(np.split(maps[4:], 2) if self.planes > 4 else [])]
        settings = self.cutoff, self.gain, statistics[_LEVELS:].tolist()
        _parts.measure_part(*self._part(window, core, statistics), *settings, out, self.threads)
        return maps

    def _part(self, window: NDArray[Any], core: Core, levels: Any) -> tuple[Any, Any, Any, Any]:
        rows, columns = core
        place = rows.start, columns.start, rows.stop - rows.start, columns.stop - columns.start
        plan = self.filters.plan(window.shape[:2], self.threads)
        return plan, as_image(window), place, _as_levels(levels)


def _statistics(job: _Job, windows: Windows) -> da.Array:
    """Passes 1 and 2. Each image's levels and thresholds: (*batch, 4 + orientations)."""
    sample = _sample(windows.images)
    levels = Windows(sample, sample.shape, 8).summarise(job.levels, count=_LEVELS)[..., 0, 0, :]
    tallies = windows.summarise(job.tally, levels, count=2 + math.prod(job.bins))
    grid = (-3, -2)
    combined = tallies[..., :1].min(grid), tallies[..., 1:2].max(grid), tallies[..., 2:].sum(grid)
    totals = da.concatenate([levels, *combined], axis=-1).rechunk({-1: -1})
    count = _LEVELS + job.filters.orientations
    found: da.Array = da.apply_along_axis(job.conclude, -1, totals, dtype=float, shape=(count,))
    return found


def _sample(images: Images) -> Images:
    """Evenly spaced bands of rows and of columns, whose crossings are whole blocks of the image."""
    array, block = images.array, _parts.LEVELS_BLOCK
    for axis, length in enumerate(images.shape, len(images.batch)):
        if (every := math.ceil(length / _SAMPLE_SIDE)) > 1:
            chosen = np.arange(length) // block % every == every // 2
            array = da.take(array, np.flatnonzero(chosen), axis)
    return images._replace(array=array, shape=array.shape[len(images.batch) :][:2])


def _whole_maps(
    options: dict[str, Any], threads: int | None, image: NDArray[Any], _: Core
) -> NDArray[np.float32]:
    found = congruency.phase_congruency(image, threads=threads, **options)
    extra = [maps for maps in (found.by_orientation, found.amplitudes) if maps is not None]
    return np.concatenate([[found.edges, found.corners, found.orientation, found.phase], *extra])


def _as_levels(values: NDArray[np.float64]) -> tuple[float, float, float, float | None]:
    low, high, whole, blank = values[:_LEVELS].tolist()
    return low, high, whole, None if math.isnan(blank) else blank
