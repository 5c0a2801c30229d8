"""The features of one image."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_image, as_mask, split_shape, thread_count
from striate._core.grey import centre
from striate._missing import fill_missing
from striate.bank import LogGaborBank
from striate.features._memory import room_for
from striate.features._sets import SETS, Settings, Subject


@checked
@dataclass(frozen=True)
class Extractor:
    """A choice of feature sets and settings. Call it on an image to get one value per name.

    Parameters
    ----------
    sets : sequence of str
        Any of ``"log_gabor"`` (mean and standard deviation of each filter's energy), ``"bif"``
        and ``"gtt"`` (the share of each class at each sigma), ``"congruency"`` (mean and standard
        deviation of edges and corners), and the slower ``"rgff"`` (a summary of the patterns).
    wavelengths, orientations
        The bank for ``"log_gabor"`` and ``"rgff"``; see `striate.LogGaborBank`. The shortest
        wavelength is also the finest of ``"congruency"``.
    sigmas : sequence of float
        The scales for ``"bif"`` and ``"gtt"``.
    normalise : bool
        Divide energies by the standard deviation of the grey values, within any mask. No feature
        then depends on gain, offset or bit depth.

    Examples
    --------
    >>> extractor = Extractor(sets=["log_gabor"])
    >>> stripes = np.tile(np.cos(2 * np.pi * np.arange(96) / 12), (64, 1))
    >>> extractor.names[extractor(stripes).argmax()]
    'log_gabor_mean_w12_a0'
    """

    sets: str | Sequence[str] = ("log_gabor", "bif", "gtt", "congruency")
    wavelengths: Sequence[float] = LogGaborBank.wavelengths
    orientations: int = LogGaborBank.orientations
    sigmas: Sequence[float] = (1, 2, 4, 8)
    normalise: bool = True

    def __post_init__(self) -> None:
        given = [self.sets] if isinstance(self.sets, str) else self.sets
        sets = tuple(name.replace("-", "_") for names in given for name in names.split(","))
        if not sets or not set(sets) <= set(SETS):
            raise ValueError(f"sets is {list(sets)}; choose from {', '.join(SETS)}")
        object.__setattr__(self, "sets", sets)
        object.__setattr__(self, "orientations", operator.index(self.orientations))
        for name in ("wavelengths", "sigmas"):
            lengths = tuple(np.ravel(getattr(self, name)).astype(float).tolist())
            if not lengths or not all(0 < length < math.inf for length in lengths):
                raise ValueError(f"{name} is {list(lengths)}; give one or more positive numbers")
            object.__setattr__(self, name, lengths)
        LogGaborBank(orientations=self.orientations)  # refuses a count out of range
        if len(set(self.names)) < len(self.names):
            raise ValueError("a set, a wavelength or a sigma is given twice")

    @property
    def names(self) -> list[str]:
        """The features' names, such as ``log_gabor_mean_w12_a30`` or ``bif_s2_saddle``."""
        settings = Settings(self.wavelengths, self.orientations, self.sigmas)
        return [f"{key}_{name}" for key in self.sets for name in SETS[key].names(settings)]

    def __call__(
        self,
        image: ArrayLike,
        *,
        mask: ArrayLike | None = None,
        scale: float = 1.0,
        threads: int | None = None,
    ) -> NDArray[np.float64]:
        """Measure one grey or RGB image.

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
        threads : int, optional
            By default, every CPU.
        """
        if not 0 < scale < math.inf:
            raise ValueError(f"scale is {scale}; it must be a positive number of pixels per unit")
        pixels = as_image(image.data if isinstance(image, np.ma.MaskedArray) else image)
        _, shape = split_shape(pixels)
        region = None if mask is None else as_mask(mask, shape)
        if region is not None and region.all():
            raise ValueError("the mask is full: it selects every pixel, so leave it out")
        settings = Settings(self.wavelengths, self.orientations, self.sigmas)
        with room_for(math.prod(shape)):
            given = image if np.ma.isMaskedArray(image) else pixels
            pixels, present = fill_missing(given, region, stuck=True, threads=threads)
            if present is not None:
                region = present if region is None else region & present
                if not region.any():
                    raise ValueError("the mask selects no pixel that has data")
            grey, gain, deviation = centre(pixels, region, thread_count(threads))
            if self.normalise:
                gain = 1 / deviation if deviation else 0.0
            subject = Subject(grey, gain, region, settings, scale, threads)
            values = [np.ravel(SETS[key].measure(subject)) for key in self.sets]
        return np.concatenate(values, dtype=np.float64)
