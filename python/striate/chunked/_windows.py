"""A Dask array cut into overlapping windows, and work mapped over them.

A *core* is one chunk of the result. Its *window* is the core with a *halo* of its surroundings on
each side. A window stops at the array's border, where the filter itself mirrors the image, unless
the image is periodic: then it wraps.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from striate._arrays import as_numbers
from striate._grids import as_grids
from striate.chunked._dask import bind, chunk_limit, da

Core = tuple[slice, ...]  # the core's place in its window
_MODEST_SIDE = 2**15


def require_error(error: float) -> None:
    """Check an `error=` argument."""
    if not 1e-4 <= error <= 0.1:
        raise ValueError(f"error is {error}; it must be from 0.0001 to 0.1")


class Images(NamedTuple):
    """A lazy array whose axes are a batch, then a grid of 2 or 3 axes, and then perhaps RGB."""

    array: da.Array
    batch: tuple[int, ...]
    shape: tuple[int, ...]

    @classmethod
    def of(cls, array: Any, channel_axis: int | None, volume: bool = False) -> "Images":
        """Read the axes as the whole-image functions would, without computing anything."""
        if not hasattr(array, "shape") or not hasattr(array, "dtype"):
            raise TypeError(
                f"array must be a Dask, Zarr or NumPy array, not {type(array).__name__}"
            )
        lazy = da.from_array(array) if isinstance(array, np.ndarray) else da.asarray(array)
        if any(map(math.isnan, lazy.shape)):
            raise ValueError("the array's shape is unknown; call its compute_chunk_sizes() first")
        as_numbers(np.empty(0, lazy.dtype), "array")
        # A stand-in holds no memory, and its sides are within the limits on whole images.
        stand_in = np.broadcast_to(np.uint8(0), np.minimum(lazy.shape, _MODEST_SIDE).astype(int))
        grids = as_grids(stand_in, volume, channel_axis, 1)
        if channel_axis is not None:
            lazy = da.moveaxis(lazy, channel_axis, 0)
        first, count = len(grids.batch), len(grids.shape)
        if 0 in lazy.shape:
            raise ValueError(f"the array is empty: its shape is {lazy.shape}")
        return cls(lazy, lazy.shape[:first], lazy.shape[first : first + count])

    def read_after(self, statistics: da.Array) -> "Images":
        """The same images for a later pass, which needs `statistics` of an earlier one.

        Dask would hold every chunk from one pass to the next. So a large image is read again
        instead, and not before the statistics are there.
        """
        if self.array.nbytes <= math.prod(self.batch) * chunk_limit():
            return self
        return self._replace(array=bind(self.array, statistics))


class Cut(NamedTuple):
    """One window along one axis."""

    start: int  # in the array; negative if it wraps
    stop: int
    before: int  # the samples between the window's start and the core's
    size: int  # the core's


class Windows:
    """The windows of a batch of images.

    Parameters
    ----------
    halos
        One for each axis of the grid.
    result_bytes
        For each pixel of a result. With the array's chunks and the halos, it decides the cores.
    transformed
        Whether windows should grow to lengths that are quick for an FFT.
    step
        Cores and windows start at multiples of this.
    """

    def __init__(
        self,
        images: Images,
        halos: Sequence[int],
        result_bytes: float,
        *,
        wraps: bool = False,
        transformed: bool = False,
        step: int = 1,
    ) -> None:
        first = len(images.batch)
        halos = [_round_up(halo, step) for halo in halos]
        sizes = _core_sizes(images, halos, result_bytes)
        self.images = images
        self.batch_chunks = da.core.normalize_chunks(tuple(sizes[:first]), images.batch)
        self.cuts = [
            _cuts(length, _round_up(size, step), halo, wraps, transformed, step)
            for length, size, halo in zip(images.shape, sizes[first:], halos, strict=True)
        ]
        self._step = step

    @property
    def are_whole(self) -> bool:
        """Whether each image is one window."""
        return all(len(cuts) == 1 for cuts in self.cuts)

    def map(
        self,
        work: Callable[..., NDArray[Any]],
        *statistics: da.Array,
        before: tuple[int, ...] = (),
        after: tuple[int, ...] = (),
    ) -> da.Array:
        """Join the float32 results of ``work(window, core, *that image's statistics)``.

        Each has the shape (*before, *core, *after). Statistics have the shape (*batch, n).
        """
        sizes = [tuple(-(-cut.size // self._step) for cut in cuts) for cuts in self.cuts]
        return self._apply(work, statistics, before, sizes, after, np.float32)

    def summarise(
        self, work: Callable[..., NDArray[Any]], *statistics: da.Array, count: int
    ) -> da.Array:
        """As `map` for work that gives `count` float64 numbers: (*batch, *windows, count)."""
        sizes = [(1,) * len(cuts) for cuts in self.cuts]
        return self._apply(work, statistics, (), sizes, (count,), np.float64)

    def _apply(
        self,
        work: Callable[..., NDArray[Any]],
        statistics: Sequence[da.Array],
        before: tuple[int, ...],
        sizes: list[tuple[int, ...]],
        after: tuple[int, ...],
        dtype: DTypeLike,
    ) -> da.Array:
        def named(name: str, values: Sequence[Any]) -> dict[str, Any]:
            return {f"{name}{i}": value for i, value in enumerate(values)}

        images = self.images.read_after(statistics[0]) if statistics else self.images
        batch, grid = named("batch", images.batch), named("grid", sizes)
        leading, trailing = named("before", before), named("after", after)
        inputs = [self._gather(images.array), (*batch, *grid, "rgb")[: images.array.ndim]]
        for axis, cuts in zip(grid, self.cuts, strict=True):
            inputs += [da.from_array(np.array(cuts), chunks=(1, -1)), (axis, f"{axis} cut")]
        for i, values in enumerate(statistics):
            inputs += [values.rechunk((*self.batch_chunks, -1)), (*batch, f"statistic{i}")]
        axes = (*batch, *leading, *grid, *trailing)
        joined: da.Array = da.blockwise(
            partial(_work_on_block, work, len(batch), len(grid)),
            axes,
            *inputs,
            new_axes=leading | trailing,
            adjust_chunks=grid,
            align_arrays=False,
            concatenate=True,
            meta=np.empty((0,) * len(axes), dtype),
            token="striate",
        )
        return joined

    def _gather(self, array: da.Array) -> da.Array:
        """The windows side by side, one to a chunk."""
        first = len(self.images.batch)
        colour = dict.fromkeys(range(first + len(self.cuts), array.ndim), -1)
        array = array.rechunk(dict(enumerate(self.batch_chunks)) | colour)
        for axis, cuts in enumerate(self.cuts, first):
            array = da.concatenate([_window(array, axis, cut) for cut in cuts], axis)
        return array


def _work_on_block(
    work: Callable[..., NDArray[Any]], batch_axes: int, grid_axes: int, block: Any, *others: Any
) -> NDArray[Any]:
    """Work on each image of one chunk of windows. `others` are its cuts, then its statistics."""
    cuts = [Cut(*row[0].tolist()) for row in others[:grid_axes]]
    core = tuple(slice(cut.before, cut.before + cut.size) for cut in cuts)
    windows = as_numbers(block, "the array")
    try:
        results = [
            work(windows[index], core, *(values[index] for values in others[grid_axes:]))
            for index in np.ndindex(windows.shape[:batch_axes])
        ]
    except ValueError as error:
        corner = tuple(cut.start for cut in cuts)
        raise ValueError(f"{error} (in the window that starts at {corner})") from error
    # Stacking copies, so that no view keeps a whole window's result alive.
    return np.stack(results).reshape(*windows.shape[:batch_axes], *results[0].shape)


def _window(array: da.Array, axis: int, cut: Cut) -> da.Array:
    length = array.shape[axis]
    pieces = [
        array[(slice(None),) * axis + (slice(max(cut.start - turn, 0), cut.stop - turn),)]
        for turn in range(cut.start // length * length, cut.stop, length)
    ]
    window: da.Array = da.concatenate(pieces, axis).rechunk({axis: -1})
    return window


def _core_sizes(images: Images, halos: Sequence[int], result_bytes: float) -> list[int]:
    """A chunk's size along each batch and grid axis.

    The array's own chunks are joined until they span two halos, so that little work is repeated.
    Then they are halved, down to one halo, while a result exceeds Dask's ``array.chunk-size``.
    """
    lengths = (*images.batch, *images.shape)
    least = [1] * len(images.batch) + [max(halo, 1) for halo in halos]
    wanted = [1] * len(images.batch) + [max(2 * halo, 1) for halo in halos]
    sizes = [
        min(length, _round_up(size, int(chunk)))
        for length, size, chunk in zip(lengths, wanted, images.array.chunksize, strict=False)
    ]
    while math.prod(sizes) * result_bytes > chunk_limit():
        divisible = [axis for axis, size in enumerate(sizes) if size >= 2 * least[axis]]
        if not divisible:
            break
        # The batch goes first, since cutting it repeats no work.
        axis = max(divisible, key=lambda i: (i < len(images.batch), sizes[i] / least[i]))
        sizes[axis] = -(-sizes[axis] // 2)
    return sizes


def _cuts(
    length: int, size: int, halo: int, wraps: bool, transformed: bool, step: int
) -> list[Cut]:
    from scipy.fft import next_fast_len  # here, since workers import this module and never cut

    if size + 2 * halo >= length:  # a window would be no smaller than the whole, which is exact
        return [Cut(0, length, 0, length)]
    cuts = []
    for first in range(0, length, size):
        last = min(first + size, length)
        start, stop = first - halo, last + halo
        if not wraps:
            start, stop = max(start, 0), min(stop, length)
        extra = next_fast_len(stop - start, real=True) - (stop - start) if transformed else 0
        if wraps or stop + extra <= length:
            stop += extra
        else:
            start = max(start - extra, 0) // step * step
        cuts.append(Cut(start, stop, first - start, last - first))
    return cuts


def _round_up(count: int, step: int) -> int:
    return -(-count // step) * step
