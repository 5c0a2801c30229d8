"""What every bank of filters can do: responses, energy and pooling, on the one engine."""

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_image, as_profiles, is_profile, output, split_shape, thread_count
from striate._core.bank import Plan, Spectrum, pooled_shape
from striate._memory import require_memory
from striate._missing import counted_parts, fill_missing, masked_like
from striate._plans import cached_plan

_STATISTICS = ("mean", "std", "rms", "max")  # in the order of the core's enumeration
_LEANER = "pooled_energy, iter_responses and striate.chunked never hold all the maps"


@checked
class FilterBank(ABC):
    """The methods that `LogGaborBank`, `GaborBank` and `KernelBank` share."""

    stride: int

    @property
    @abstractmethod
    def shape(self) -> tuple[int, ...]:
        """The axes that the filters add to a result."""

    @abstractmethod
    def _native(self) -> Any:
        """The core's description of the bank, which it has checked."""

    @abstractmethod
    def _along_x(self) -> "FilterBank":
        """The bank that filters 1-D signals."""

    @property
    def _response_type(self) -> type[np.generic]:
        return np.complex64

    def _bytes_needed(self, rows: int, columns: int) -> int:
        return 24 * rows * columns  # the plan, the spectrum and the strips

    def responses(
        self,
        image: ArrayLike,
        out: NDArray[Any] | None = None,
        *,
        profiles: bool = False,
        channel_axis: int | None = None,
        threads: int | None = None,
    ) -> NDArray[Any]:
        """Every filter's even + i odd response: complex64, (..., *bank.shape, H, W).

        A bank of real kernels gives float32.

        Parameters
        ----------
        image
            (..., H, W) grey or (..., H, W, 3) RGB, where leading axes are a batch; or a 1-D signal.
            A masked image's masked pixels make no edges, and are masked in the result.
        out
            A C-contiguous array to reuse.
        profiles
            Read `image` as a batch of 1-D signals, (..., N). Signals have no orientation, so their
            result is (..., scales, N).
        channel_axis
            Filter each channel alone; the channels become the first axis.
        """
        return self._maps(self._response_type, False, image, out, profiles, channel_axis, threads)

    def energy(
        self,
        image: ArrayLike,
        out: NDArray[np.float32] | None = None,
        *,
        profiles: bool = False,
        channel_axis: int | None = None,
        threads: int | None = None,
    ) -> NDArray[np.float32]:
        """The magnitude of `responses` (Garcia et al., equation 2), as float32 of its shape."""
        return self._maps(np.float32, True, image, out, profiles, channel_axis, threads)

    def pooled_energy(
        self,
        image: ArrayLike,
        cell: int | tuple[int, int] | None = 16,
        *,
        mask: ArrayLike | None = None,
        statistic: str | Sequence[str] = "mean",
        sampled: bool = False,
        channel_axis: int | None = None,
        out: NDArray[np.float32] | None = None,
        threads: int | None = None,
    ) -> NDArray[np.float32]:
        """A statistic of `energy` over each cell, taken without ever holding the full maps.

        Parameters
        ----------
        cell
            A side, or (rows, columns). Cells start at the top left, and the last in each
            direction may be smaller. ``None`` pools the whole image, and drops the two cell axes.
            With a stride, sides are multiples of it.
        mask
            (H, W). Only its true pixels count; a cell with none gives NaN. Outside it the
            filters still see the picture, but NaN and fill values make no edges. Nor do a masked
            array's masked pixels, which never count.
        statistic
            ``"mean"``, ``"std"``, ``"rms"`` or ``"max"``. Several add a first axis, at the cost
            of one.
        sampled
            Estimate the whole image's mean, std and rms from a grid only as fine as each filter's
            band, which is several times quicker. Photographs come within 1%; a beat between two
            pure gratings can fall in step with a grid, and err by a few percent.

        Returns
        -------
        float32, (..., *bank.shape, ceil(H / cell), ceil(W / cell)).

        Examples
        --------
        >>> from striate import LogGaborBank
        >>> image = np.random.default_rng(0).random((64, 100))
        >>> LogGaborBank().pooled_energy(image).shape
        (5, 12, 4, 7)
        >>> mean, std = LogGaborBank().pooled_energy(image, None, statistic=("mean", "std"))
        >>> std.shape
        (5, 12)
        """
        images, present = fill_missing(image, mask, channel_axis=channel_axis, threads=threads)
        batch, shape = split_shape(images)
        names = [statistic] if isinstance(statistic, str) else list(statistic)
        if not names or not set(names) <= set(_STATISTICS):
            raise ValueError(f"statistic is {statistic!r}; choose from {', '.join(_STATISTICS)}")
        sides = shape if cell is None else tuple(map(operator.index, np.broadcast_to(cell, 2)))
        cells = pooled_shape(*shape, *sides)
        first = () if isinstance(statistic, str) else (len(names),)
        size = (*first, *batch, *self.shape, *(() if cell is None else cells))
        pooled = output(out, size, np.float32, image, "use larger cells")
        codes = [_STATISTICS.index(name) for name in names]
        gaps = present is not None and mask is None  # which a sampled plan could not leave out
        plan = self._plan(shape, threads, sampled and self.stride == 1 and not gaps)
        by_image = pooled.reshape(len(names), *batch, math.prod(self.shape), *cells)
        for index, counted in counted_parts(present, mask, shape):
            place: tuple[Any, ...] = (slice(None), *index)
            part = np.ascontiguousarray(by_image[place])
            planes = part.reshape(-1, *cells)
            plan.pooled_energy(images[index], sides, counted, codes, planes, thread_count(threads))
            by_image[place] = part  # nothing is copied if the part was the whole
        return pooled

    def iter_responses(
        self, image: ArrayLike, *, threads: int | None = None
    ) -> Iterator[tuple[Any, ...]]:
        """Yield (scale, orientation, response) for one image, one filter at a time.

        A `KernelBank` yields (index, response).

        Examples
        --------
        >>> from striate import LogGaborBank
        >>> image = np.random.default_rng(0).random((32, 32))
        >>> peaks = [abs(response).max() for _, _, response in LogGaborBank().iter_responses(image)]
        >>> len(peaks)
        60
        """
        filled, present = fill_missing(image, threads=threads)
        pixels, count = as_image(filled), thread_count(threads)
        _, shape = split_shape(pixels)
        spectrum = Spectrum(self._plan(shape, threads), pixels, count)

        def each() -> Iterator[tuple[Any, ...]]:
            for number, index in enumerate(np.ndindex(self.shape)):
                response = np.empty(self._strided(shape), np.complex64)
                spectrum.response(number, response, count)
                kept = response if self._response_type is np.complex64 else response.real.copy()
                yield *index, self._masked(kept, present)

        return each()

    def _plan(
        self, shape: Sequence[int], threads: int | None = None, sampled: bool = False
    ) -> Plan:
        rows, columns = shape

        def make() -> Plan:
            what = f"filtering {rows} x {columns} pixels"
            require_memory(self._bytes_needed(rows, columns), what, "use striate.chunked")
            return Plan(self._native(), rows, columns, thread_count(threads), sampled)

        return cached_plan((self, rows, columns, sampled), make)

    def _strided(self, shape: Sequence[int]) -> list[int]:
        return [-(-side // self.stride) for side in shape]

    def _masked(self, maps: NDArray[Any], present: NDArray[np.bool_] | None) -> NDArray[Any]:
        if present is None:
            return maps
        return masked_like(maps, present[..., :: self.stride, :: self.stride])

    def _maps(
        self,
        dtype: type[np.generic],
        energy: bool,
        image: ArrayLike,
        out: NDArray[Any] | None,
        profiles: bool,
        channel_axis: int | None,
        threads: int | None,
    ) -> NDArray[Any]:
        if is_profile(image, profiles, channel_axis):
            batch, rows = as_profiles(image)
            bank, length = self._along_x(), rows.shape[1]
            maps = output(out, (*batch, bank.shape[0], *self._strided([length])), dtype, image)
            bank._filter_profiles(rows, energy, maps, threads)
            return maps
        images, present = fill_missing(image, channel_axis=channel_axis, threads=threads)
        batch, shape = split_shape(images)
        maps = output(out, (*batch, *self.shape, *self._strided(shape)), dtype, image, _LEANER)
        self._plan(shape, threads).maps(images, energy, maps, thread_count(threads))
        return self._masked(maps, present)

    def _filter_profiles(
        self, rows: NDArray[Any], energy: bool, maps: NDArray[Any], threads: int | None
    ) -> None:
        length = rows.shape[1]
        require_memory(1000 * length, f"a signal of {length} samples")  # it fills a vector's lanes
        self._plan((1, length), threads).signals(rows, maps, thread_count(threads))
