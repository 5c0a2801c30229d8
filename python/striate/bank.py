"""Banks of log-Gabor filters."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import (
    as_image,
    output,
    split_shape,
    thread_count,
)
from striate._core.bank import Bank, Plan, Spectrum, pooled_shape
from striate._memory import require_memory
from striate._missing import counted_parts, fill_missing, masked_like
from striate._plans import cached_plan, is_periodic

_STATISTICS = ("mean", "std", "rms", "max")  # in the order of the core's enumeration
_SCRATCH_BYTES_PER_PIXEL = 24  # the plan, the spectrum and the strips
_LEANER = "pooled_energy and iter_responses never hold all the maps"


@checked
@dataclass(frozen=True)
class LogGaborBank:
    """Filters that are Gaussian in log frequency and in angle (Garcia et al., equation 1).

    Each has a peak gain of 1. Results are within 1e-4 of the largest exact response.

    Parameters
    ----------
    wavelengths
        One per scale, in pixels; 2 or more.
    orientations
        Filter ``o`` has its wave vector at ``o * pi / orientations``, from +x toward +y, so
        filter 0 answers to vertical lines.
    bandwidth_octaves, bandwidth_degrees
        Full widths at half maximum. ``None`` means ``180 / orientations``.
    boundary
        ``"reflect"`` mirrors the image, repeating the edge pixel; ``"periodic"`` wraps it.

    Examples
    --------
    >>> stripes = np.tile(np.cos(2 * np.pi * np.arange(96) / 12), (64, 1))
    >>> energy = LogGaborBank(boundary="periodic").energy(stripes)
    >>> energy.shape
    (5, 12, 64, 96)
    >>> round(float(energy[2, 0].mean()), 3)
    0.5
    """

    wavelengths: Sequence[float] = (3, 6, 12, 24, 48)
    orientations: int = 12
    bandwidth_octaves: float = 1.2
    bandwidth_degrees: float | None = None
    boundary: Literal["reflect", "periodic"] = "reflect"

    def __post_init__(self) -> None:
        wavelengths = np.atleast_1d(np.asarray(self.wavelengths, float))
        if wavelengths.ndim != 1:
            raise ValueError(f"wavelengths must be a list of numbers, not {self.wavelengths}")
        if not 1 <= operator.index(self.orientations) <= 360:
            raise ValueError(f"orientations is {self.orientations}; it must be from 1 to 360")
        object.__setattr__(self, "wavelengths", tuple(wavelengths.tolist()))
        self._native()

    @property
    def shape(self) -> tuple[int, int]:
        """(scales, orientations)."""
        return len(self.wavelengths), self.orientations

    @property
    def angles(self) -> NDArray[np.float64]:
        """Each orientation's wave vector, in radians."""
        return np.arange(self.orientations) * np.pi / self.orientations

    @property
    def degrees(self) -> float:
        """The angular bandwidth in use."""
        return 180 / self.orientations if self.bandwidth_degrees is None else self.bandwidth_degrees

    def responses(
        self,
        image: ArrayLike,
        out: NDArray[np.complex64] | None = None,
        *,
        channel_axis: int | None = None,
        threads: int | None = None,
    ) -> NDArray[np.complex64]:
        """Every filter's even + i odd response: complex64, (..., scales, orientations, H, W).

        `image` is (..., H, W) or (..., H, W, 3). Pass `out` to reuse a C-contiguous array.
        With `channel_axis`, each channel is filtered alone, and they become the first axis.
        A masked array's masked pixels make no edges, and are masked in the result.
        """
        return self._maps(Plan.responses, np.complex64, image, out, channel_axis, threads)

    def energy(
        self,
        image: ArrayLike,
        out: NDArray[np.float32] | None = None,
        *,
        channel_axis: int | None = None,
        threads: int | None = None,
    ) -> NDArray[np.float32]:
        """The magnitude of `responses` (equation 2), as float32 of the same shape."""
        return self._maps(Plan.energy, np.float32, image, out, channel_axis, threads)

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
        float32, (..., scales, orientations, ceil(H / cell), ceil(W / cell)).

        Examples
        --------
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
        # A sampled plan takes no mask, so gaps call for the exact one.
        plan = self._plan(shape, threads, sampled and (present is None or mask is not None))
        by_image = pooled.reshape(len(names), *batch, math.prod(self.shape), *cells)
        for index, counted in counted_parts(present, mask, shape):
            part = np.ascontiguousarray(by_image[:, *index])
            planes = part.reshape(-1, *cells)
            plan.pooled_energy(images[index], sides, counted, codes, planes, thread_count(threads))
            by_image[:, *index] = part  # nothing is copied if the part was the whole
        return pooled

    def iter_responses(
        self, image: ArrayLike, *, threads: int | None = None
    ) -> Iterator[tuple[int, int, NDArray[np.complex64]]]:
        """Yield (scale, orientation, response) for one image, one filter at a time.

        Examples
        --------
        >>> image = np.random.default_rng(0).random((32, 32))
        >>> peaks = [abs(response).max() for _, _, response in LogGaborBank().iter_responses(image)]
        >>> len(peaks)
        60
        """
        filled, present = fill_missing(image, threads=threads)
        pixels, count = as_image(filled), thread_count(threads)
        _, shape = split_shape(pixels)
        spectrum = Spectrum(self._plan(shape, threads), pixels, count)

        def each() -> Iterator[tuple[int, int, NDArray[np.complex64]]]:
            for index in range(len(self.wavelengths) * self.orientations):
                response = np.empty(shape, np.complex64)
                spectrum.response(index, response, count)
                yield *divmod(index, self.orientations), masked_like(response, present)

        return each()

    def transfer(self, shape: Sequence[int], *, threads: int | None = None) -> NDArray[np.float32]:
        """Gains on the FFT grid of `shape`: (scales, orientations, H, W), in ``fftfreq`` order.

        Under ``"reflect"``, an H x W image is filtered with ``transfer((2 * H, 2 * W))``.
        """
        if len(shape) != 2 or min(map(operator.index, shape)) < 1:
            raise ValueError(f"shape must be two positive sizes, (rows, columns), not {shape}")
        gains = output(None, (*self.shape, *map(int, shape)), np.float32, np.empty(0))
        self._native().transfer(gains, thread_count(threads))
        return gains

    def _native(self) -> Bank:
        periodic = is_periodic(self.boundary)
        return Bank(
            self.wavelengths, self.orientations, self.bandwidth_octaves, self.degrees, periodic
        )

    def _plan(
        self, shape: Sequence[int], threads: int | None = None, sampled: bool = False
    ) -> Plan:
        rows, columns = shape

        def make() -> Plan:
            needed = _SCRATCH_BYTES_PER_PIXEL * rows * columns
            require_memory(needed, f"filtering {rows} x {columns} pixels", "work in tiles")
            return Plan(self._native(), rows, columns, thread_count(threads), sampled)

        return cached_plan((self, rows, columns, sampled), make)

    def _maps(
        self,
        write: Callable[..., None],
        dtype: type[np.generic],
        image: ArrayLike,
        out: NDArray[Any] | None,
        channel_axis: int | None,
        threads: int | None,
    ) -> NDArray[Any]:
        images, present = fill_missing(image, channel_axis=channel_axis, threads=threads)
        batch, shape = split_shape(images)
        maps = output(out, (*batch, *self.shape, *shape), dtype, image, _LEANER)
        write(self._plan(shape, threads), images, maps, thread_count(threads))
        return masked_like(maps, present)
