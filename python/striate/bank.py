"""Banks of filters: log-Gabor, Gabor, and any kernels."""

import operator
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import output, thread_count
from striate._core.bank import Bank, Gabors, Kernels
from striate._filtering import FilterBank

_BOUNDARIES = ("reflect", "periodic", "mirror")  # in the order of the core's enumeration


def _settings(bank: "_OrientedBank | KernelBank", choices: Sequence[str]) -> tuple[int, float, int]:
    if bank.boundary not in choices:
        raise ValueError(
            f"boundary is {bank.boundary!r}; it must be {' or '.join(map(repr, choices))}"
        )
    return _BOUNDARIES.index(bank.boundary), bank.tolerance, bank.stride


def _listed(values: float | Sequence[float]) -> list[float]:
    return list(values) if isinstance(values, Sequence) else [values]


def _grid_shape(shape: Sequence[int]) -> tuple[int, int]:
    if len(shape) != 2 or min(map(operator.index, shape)) < 1:
        raise ValueError(f"shape must be two positive sizes, (rows, columns), not {shape}")
    return int(shape[0]), int(shape[1])


@checked
class _OrientedBank(FilterBank):
    """A filter for each wavelength and orientation."""

    wavelengths: Sequence[float]
    orientations: int | Sequence[float]
    boundary: str
    tolerance: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "wavelengths", np.atleast_1d(self.wavelengths))
        for name in ("wavelengths", "orientations", "bandwidth_octaves", "bandwidth_degrees"):
            value: Any = getattr(self, name, None)
            if np.ndim(value) > 1 or (np.size(value) == 0 and name != "wavelengths"):
                raise ValueError(f"{name} must be a list of one or more numbers, not {value}")
            if np.ndim(value) == 1:  # as a tuple, so that the bank can be hashed
                object.__setattr__(self, name, tuple(np.asarray(value, float).tolist()))
        if not 1 <= self.shape[1] <= 360:
            raise ValueError(f"orientations is {self.shape[1]}; it must be from 1 to 360")
        self._native()

    @property
    def shape(self) -> tuple[int, int]:
        """(scales, orientations)."""
        given = self.orientations
        return len(self.wavelengths), len(given) if isinstance(given, Sequence) else operator.index(
            given
        )

    @property
    def angles(self) -> NDArray[np.float64]:
        """Each orientation's wave vector, in radians."""
        if isinstance(self.orientations, Sequence):
            return np.array(self.orientations)
        return np.arange(self.orientations) * np.pi / self.orientations

    def transfer(self, shape: Sequence[int], *, threads: int | None = None) -> NDArray[np.float32]:
        """Gains on the FFT grid of `shape`: (scales, orientations, H, W), in ``fftfreq`` order.

        Under ``"reflect"``, an H x W image is filtered with ``transfer((2 * H, 2 * W))``.
        """
        gains = output(None, (*self.shape, *_grid_shape(shape)), np.float32, np.empty(0))
        self._native().transfer(gains, thread_count(threads))
        return gains

    def _grid(self) -> tuple[Sequence[float], int, Sequence[float]]:
        given = self.orientations
        return self.wavelengths, self.shape[1], given if isinstance(given, Sequence) else ()


@checked
@dataclass(frozen=True)
class LogGaborBank(_OrientedBank):
    """Filters that are Gaussian in log frequency and in angle (Garcia et al., equation 1).

    Each has a peak gain of 1, and none answers to the mean.

    Parameters
    ----------
    wavelengths
        One per scale, in pixels; 2 or more.
    orientations
        A count, or a list of the wave vectors' angles, in radians from +x toward +y. With a count,
        filter ``o`` is at ``o * pi / orientations``, so filter 0 answers to vertical lines.
    bandwidth_octaves, bandwidth_degrees
        Full widths at half maximum: one for all scales, or one for each. ``None`` means 180° over
        the number of orientations.
    boundary
        ``"reflect"`` mirrors the image, repeating the edge pixel; ``"periodic"`` wraps it.
    tolerance
        The error allowed, as a share of the largest exact response: from 1e-4 to 0.1.
    stride
        Compute only ``[..., ::stride, ::stride]`` of each map.

    Examples
    --------
    >>> stripes = np.tile(np.cos(2 * np.pi * np.arange(96) / 12), (64, 1))
    >>> energy = LogGaborBank(boundary="periodic").energy(stripes)
    >>> energy.shape
    (5, 12, 64, 96)
    >>> round(float(energy[2, 0].mean()), 3)
    0.5
    >>> LogGaborBank().energy(stripes[0]).shape
    (5, 96)
    """

    wavelengths: Sequence[float] = (3, 6, 12, 24, 48)
    orientations: int | Sequence[float] = 12
    bandwidth_octaves: float | Sequence[float] = 1.2
    bandwidth_degrees: float | Sequence[float] | None = None
    boundary: Literal["reflect", "periodic"] = "reflect"
    _: KW_ONLY
    tolerance: float = 1e-4
    stride: int = 1

    @property
    def degrees(self) -> float | Sequence[float]:
        """The angular bandwidth in use."""
        return 180 / self.shape[1] if self.bandwidth_degrees is None else self.bandwidth_degrees

    def _native(self) -> Bank:
        bandwidths = _listed(self.bandwidth_octaves), _listed(self.degrees)
        return Bank(*self._grid(), *bandwidths, _settings(self, _BOUNDARIES[:2]))

    def _along_x(self) -> "LogGaborBank":
        # So narrow in angle that it has no gain at negative frequencies.
        return replace(self, orientations=1, bandwidth_degrees=15)


@checked
@dataclass(frozen=True)
class GaborBank(_OrientedBank):
    """Ordinary Gabor filters: those of `skimage.filters.gabor`, without its truncated window.

    Parameters
    ----------
    wavelengths, orientations, boundary, tolerance, stride
        As in `LogGaborBank`. scikit-image's `frequency` is 1 / wavelength, and `theta` the angle.
    bandwidth_octaves
        From 0.1 to 8: one for all scales, or one for each. It sets the envelope's standard
        deviation along the wave vector, scikit-image's `sigma_x`: 0.56 wavelengths at one octave.
    aspect
        ``sigma_x / sigma_y``, from 0.1 to 10, as OpenCV's `gamma`. Under 1, the envelope is longer
        along its stripes.

    Examples
    --------
    >>> stripes = np.tile(np.cos(2 * np.pi * np.arange(96) / 8), (64, 1))
    >>> GaborBank([4, 8], boundary="periodic").pooled_energy(stripes, None)[1, 0].round(3)
    np.float32(0.5)
    """

    wavelengths: Sequence[float]
    orientations: int | Sequence[float] = 8
    bandwidth_octaves: float | Sequence[float] = 1
    aspect: float = 1
    boundary: Literal["reflect", "periodic"] = "reflect"
    _: KW_ONLY
    tolerance: float = 1e-4
    stride: int = 1

    def _native(self) -> Gabors:
        octaves = _listed(self.bandwidth_octaves)
        return Gabors(*self._grid(), octaves, self.aspect, _settings(self, _BOUNDARIES[:2]))

    def _along_x(self) -> "GaborBank":
        return replace(self, orientations=1, aspect=0.1)  # so broad in y that its taps sum to 1


@checked
@dataclass(frozen=True, eq=False, repr=False)
class KernelBank(FilterBank):
    """Convolution with any real or complex kernels, as by `scipy.ndimage.convolve`.

    Parameters
    ----------
    kernels
        2-D arrays, which may differ in size, up to 2,047 on a side. They are copied. A 1-D kernel
        is one row, and a bank of those also filters 1-D signals.
    boundary
        ``"reflect"`` repeats the edge pixel and ``"mirror"`` does not; ``"periodic"`` wraps. For
        `cv2.filter2D`, which correlates, turn each kernel with ``[::-1, ::-1]`` and use
        ``"mirror"``.
    tolerance, stride
        As in `LogGaborBank`.

    Examples
    --------
    >>> bank = KernelBank([[[1, 0, -1]], np.ones((3, 3))])
    >>> bank.responses(np.tile(np.arange(5.0), (5, 1)))[:, 2, 2].round(3)
    array([ 2., 18.], dtype=float32)
    """

    kernels: Sequence[ArrayLike]
    boundary: Literal["reflect", "periodic", "mirror"] = "reflect"
    _: KW_ONLY
    tolerance: float = 1e-4
    stride: int = 1

    def __post_init__(self) -> None:
        kernels = [np.array(kernel) for kernel in self.kernels]
        for index, kernel in enumerate(kernels):
            if kernel.ndim not in (1, 2) or kernel.dtype.kind not in "buifc":
                raise ValueError(
                    f"kernel {index} must be a 2-D array of numbers, "
                    f"not {kernel.dtype} of shape {kernel.shape}"
                )
            kernel.flags.writeable = False
        if isinstance(self.kernels, np.ndarray) and self.kernels.ndim == 2:
            raise ValueError(
                "kernels is one 2-D array; pass [kernel], or list(rows) for 1-D kernels"
            )
        object.__setattr__(self, "kernels", tuple(map(np.atleast_2d, kernels)))
        self._native()

    def __repr__(self) -> str:
        return f"KernelBank({len(self.kernels)} kernels, boundary={self.boundary!r})"

    @property
    def shape(self) -> tuple[int]:
        """(kernels,)."""
        return (len(self.kernels),)

    def transfer(
        self, shape: Sequence[int], *, threads: int | None = None
    ) -> NDArray[np.complex64]:
        """Complex gains on the FFT grid of `shape`: (kernels, H, W), in ``fftfreq`` order."""
        rows, columns = _grid_shape(shape)
        gains = output(None, (*self.shape, rows, columns), np.complex64, np.empty(0))
        for gain, kernel in zip(gains, self.kernels, strict=True):
            down, across = (
                np.exp(-2j * np.pi * np.outer(np.fft.fftfreq(side), np.arange(taps) - taps // 2))
                for side, taps in zip((rows, columns), np.shape(kernel), strict=True)
            )
            gain[:] = down @ kernel @ across.T
        return gains

    @property
    def _response_type(self) -> type[np.generic]:
        return np.complex64 if any(map(np.iscomplexobj, self.kernels)) else np.float32

    def _bytes_needed(self, rows: int, columns: int) -> int:
        heights, widths = np.transpose([np.shape(kernel) for kernel in self.kernels]).tolist()
        return int((16 * (rows + max(heights)) + 8 * sum(heights)) * (columns + max(widths)))

    def _native(self) -> Kernels:
        taps = [np.ascontiguousarray(kernel, np.complex128) for kernel in self.kernels]
        return Kernels(taps, _settings(self, _BOUNDARIES))

    def _along_x(self) -> "KernelBank":
        if any(np.shape(kernel)[0] > 1 for kernel in self.kernels):
            raise ValueError("the image has one axis, and only 1-D kernels can filter a signal")
        return self

    def _filter_profiles(
        self, rows: NDArray[Any], energy: bool, maps: NDArray[Any], threads: int | None
    ) -> None:
        images = np.broadcast_to(
            rows[:, None, :, None], (len(rows), 1, rows.shape[1], 3)
        )  # any width
        self._plan((1, rows.shape[1]), threads).maps(
            images, energy, maps[..., None, :], thread_count(threads)
        )
