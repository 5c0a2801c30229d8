"""The features of one image."""

from __future__ import annotations

import math
import operator
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_image, as_images, as_mask, split_shape, thread_count
from striate._core.extractor import SharedSpectrum
from striate._core.grey import centre
from striate._filtering import FilterBank
from striate._missing import fill_missing
from striate.bank import LogGaborBank
from striate.features._memory import room_for
from striate.features._sets import SETS, feature_set
from striate.features._subject import Settings, Subject

_MOST_COLUMNS = 10**6


@checked
@dataclass(frozen=True)
class Extractor:
    """A choice of feature sets and settings. Call it on an image to get one value per name.

    Parameters
    ----------
    sets : sequence of str or bank
        Any of ``"log_gabor"`` and ``"gabor"`` (mean and standard deviation of each filter's
        energy), ``"bif"`` and ``"gtt"`` (the share of each class at each sigma), ``"bif_columns"``
        (shares of `striate.bif.bif_columns`, from the smallest sigma), ``"congruency"`` (mean and
        standard deviation of edges and corners), and the slower ``"rgff"`` (a summary of the
        patterns). A `LogGaborBank`, `GaborBank` or `KernelBank` of your own is a set too.
    wavelengths, orientations
        The bank for ``"log_gabor"``, ``"gabor"`` and ``"rgff"``; see `striate.LogGaborBank`. The
        shortest wavelength is also the finest of ``"congruency"``.
    sigmas : sequence of float
        The scales for ``"bif"`` and ``"gtt"``.
    normalise : bool
        Subtract the mean of the grey values and divide by their standard deviation, both within
        any mask. No feature then depends on gain, offset or bit depth.
    grid : int or (rows, columns)
        Cut each image into so many cells each way, and give every set but ``"rgff"`` for each
        cell. A cell in which no pixel counts gets NaN.
    flatness : float
        In ``"bif"`` and ``"gtt"``, a pixel is flat if its structure is no stronger than this many
        standard deviations of the grey values.

    Examples
    --------
    >>> extractor = Extractor(sets=["log_gabor"])
    >>> stripes = np.tile(np.cos(2 * np.pi * np.arange(96) / 12), (64, 1))
    >>> extractor.names[extractor(stripes).argmax()]
    'log_gabor_mean_w12_a0'
    """

    sets: str | Sequence[str | FilterBank] = ("log_gabor", "bif", "gtt", "congruency")
    wavelengths: Sequence[float] = LogGaborBank.wavelengths
    orientations: int = 12
    sigmas: Sequence[float] = (1, 2, 4, 8)
    normalise: bool = True
    _: KW_ONLY
    grid: int | tuple[int, int] = 1
    flatness: float = 0.1

    def __post_init__(self) -> None:
        object.__setattr__(self, "sets", _chosen_sets(self.sets))
        object.__setattr__(self, "orientations", operator.index(self.orientations))
        for name in ("wavelengths", "sigmas"):
            lengths = tuple(np.ravel(getattr(self, name)).astype(float).tolist())
            if not lengths or not all(0 < length < math.inf for length in lengths):
                raise ValueError(f"{name} is {list(lengths)}; give one or more positive numbers")
            object.__setattr__(self, name, lengths)
        LogGaborBank(orientations=self.orientations)  # refuses a count out of range
        if not 0 <= self.flatness < math.inf:
            raise ValueError(f"flatness is {self.flatness}; it must be finite and at least 0")
        object.__setattr__(self, "flatness", float(self.flatness))
        if np.min(self.grid) < 1:
            raise ValueError(f"grid is {self.grid}; it must have one cell or more each way")
        object.__setattr__(self, "grid", tuple(map(int, np.broadcast_to(self.grid, 2))))

        settings = self._settings
        names = [name for one in self.sets for name in feature_set(one).names(settings)]
        _require_distinct(names, "a set, a wavelength, an angle or a sigma")
        _require_few(len(names) * math.prod(settings.grid), f"a grid of {self.grid}")

    @property
    def _settings(self) -> Settings:
        return Settings(*(getattr(self, name) for name in Settings._fields))

    @property
    def names(self) -> list[str]:
        """The features' names, such as ``log_gabor_mean_w12_a30`` or ``bif_s2_saddle``.

        With a grid, they end in the cell's row and column, as in ``bif_s2_saddle_y0_x1``.
        """
        settings = self._settings
        cells = [f"_y{y}_x{x}" for y, x in np.ndindex(settings.grid)]
        return [
            name + cell
            for chosen in map(feature_set, self.sets)
            for cell in (cells if chosen.by_cell and len(cells) > 1 else [""])
            for name in chosen.names(settings)
        ]

    def channel_names(self, channels: int | Sequence[str]) -> list[str]:
        """The names of the flattened result of a call with `channel_axis`.

        Parameters
        ----------
        channels : int or sequence of str
            The channels' names, or their number, which calls them ``ch0``, ``ch1`` and so on.

        Examples
        --------
        >>> Extractor(["congruency"]).channel_names(["red", "nir"])[3:5]
        ['congruency_corners_std_red', 'congruency_edges_mean_nir']
        """
        names, count = self.names, channel_count(channels)
        _require_few(len(names) * count, f"{count} channels")
        if isinstance(channels, Iterable):
            endings = [channels] if isinstance(channels, str) else list(channels)
        else:
            endings = [f"ch{index}" for index in range(count)]
        _require_distinct(endings, "a channel's name")
        return [f"{name}_{ending}" for ending in endings for name in names]

    def __call__(
        self,
        image: ArrayLike,
        *,
        mask: ArrayLike | None = None,
        scale: float = 1.0,
        channel_axis: int | None = None,
        threads: int | None = None,
    ) -> NDArray[np.float64]:
        """Measure one image.

        Parameters
        ----------
        image : array_like, (H, W) or (H, W, 3)
            Colour becomes luminance. A masked array's masked pixels, and stuck pixels, are left
            out.
        mask : array_like, (H, W), optional
            The pixels to summarise. Filters near its outline still see the picture outside, but
            NaN, a fill value or a blanked background there makes no edge.
        scale : float
            Pixels per unit of the wavelengths and sigmas. An image at twice the resolution of
            another has the same features if its scale is twice as large.
        channel_axis : int, optional
            Measure and normalise each of any number of channels alone. The result then has a row
            for each channel.
        threads : int, optional
            By default, every CPU.
        """
        if not 0 < scale < math.inf:
            raise ValueError(f"scale is {scale}; it must be a positive number of pixels per unit")
        if channel_axis is None:
            return self._measure(image, mask, scale, threads)
        as_images(_stored(image), channel_axis=channel_axis)  # for its checks
        channels = np.moveaxis(np.asanyarray(image), channel_axis, 0)
        if channels.ndim != 3:
            raise ValueError(f"image must be one image with channels, not {np.shape(image)}")
        _require_few(len(channels) * len(self.names), f"{len(channels)} channels")
        rows = np.empty((len(channels), len(self.names)))
        for index, channel in enumerate(channels):
            try:
                rows[index] = self._measure(channel, mask, scale, threads)
            except ValueError as error:
                raise ValueError(f"channel {index}: {error}") from error
        return rows

    def _measure(
        self, image: ArrayLike, mask: ArrayLike | None, scale: float, threads: int | None
    ) -> NDArray[np.float64]:
        pixels = as_image(_stored(image))
        _, shape = split_shape(pixels)
        region = None if mask is None else as_mask(mask, shape)
        if region is not None and region.all():
            raise ValueError("the mask is full: it selects every pixel, so leave it out")
        with room_for(math.prod(shape)):
            given = image if np.ma.isMaskedArray(image) else pixels
            pixels, present = fill_missing(given, region, stuck=True, threads=threads)
            if present is not None:
                region = present if region is None else region & present
                if not region.any():
                    raise ValueError("the mask selects no pixel that has data")
            grey, level, deviation = centre(pixels, region, thread_count(threads))
            if region is not None:  # Gabor filters and kernels answer to the level
                grey -= level
            if self.normalise:
                spectrum, gain = SharedSpectrum(grey), 1 / deviation if deviation else 0.0
            else:
                spectrum, gain = SharedSpectrum(pixels), 1.0
            subject = Subject(
                grey, deviation, spectrum, gain, region, self._settings, scale, threads
            )
            values = [np.ravel(feature_set(one).measure(subject)) for one in self.sets]
        return np.concatenate(values, dtype=np.float64)


@checked
def channel_count(channels: int | Sequence[str]) -> int:
    """The number of channels, given that number or their names."""
    if isinstance(channels, str):
        return 1
    count = len(channels) if isinstance(channels, Iterable) else operator.index(channels)
    if count < 1:
        raise ValueError(f"channels is {channels}; give their number, or a name for each")
    return count


def _chosen_sets(given: Any) -> tuple[str | FilterBank, ...]:
    sets: list[str | FilterBank] = []
    for item in [given] if isinstance(given, str | FilterBank) else given:
        sets += item.replace("-", "_").split(",") if isinstance(item, str) else [item]
    if not sets or not all(item in SETS or isinstance(item, FilterBank) for item in sets):
        raise ValueError(f"sets is {sets}; choose from {', '.join(SETS)}")
    return tuple(sets)


def _stored(image: ArrayLike) -> ArrayLike:
    return image.data if isinstance(image, np.ma.MaskedArray) else image


def _require_distinct(names: Sequence[str], what: str) -> None:
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{what} is given twice, so two columns would share the name {name}")


def _require_few(columns: int, cause: str) -> None:
    if columns > _MOST_COLUMNS:
        raise ValueError(f"{cause} would give {columns:,} columns; the limit is {_MOST_COLUMNS:,}")
