"""Each feature set: the names of its columns, and how to measure them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

import striate
from striate import bif, gtt
from striate.bank import LogGaborBank
from striate.congruency import phase_congruency

_STATISTICS = ("mean", "std")
_CONGRUENCY_MAPS = ("edges", "corners")
_RGFF_SHARES = 3


class Settings(NamedTuple):
    """The filters, with lengths in the user's unit."""

    wavelengths: Sequence[float]
    orientations: int
    sigmas: Sequence[float]


@dataclass(frozen=True)
class Subject:
    """An image ready to be measured."""

    grey: NDArray[np.float32]  # centred, and of about unit range
    gain: float  # from the units of `grey` to those in which energy is reported
    mask: NDArray[np.bool_] | None  # the pixels that count, unless all do
    settings: Settings
    scale: float  # pixels per unit
    threads: int | None

    @cached_property
    def bank(self) -> LogGaborBank:
        """The bank, in this image's pixels."""
        wavelengths = [self.scale * wavelength for wavelength in self.settings.wavelengths]
        return LogGaborBank(wavelengths, self.settings.orientations)

    def within_mask(self, values: NDArray[Any]) -> NDArray[Any]:
        """The pixels of a map that count, as a vector."""
        return values.ravel() if self.mask is None else values[self.mask]


class FeatureSet(NamedTuple):
    """`names(settings)` and the flattened `measure(subject)` run in the same order."""

    names: Callable[[Settings], Iterable[str]]
    measure: Callable[[Subject], ArrayLike]


def _log_gabor_names(settings: Settings) -> Iterable[str]:
    return (
        f"{statistic}_w{wavelength:g}_a{angle:.4g}"
        for statistic in _STATISTICS
        for wavelength in settings.wavelengths
        for angle in np.arange(settings.orientations) * 180 / settings.orientations
    )


def _log_gabor(subject: Subject) -> ArrayLike:
    pooled = subject.bank.pooled_energy(
        subject.grey,
        cell=None,
        mask=subject.mask,
        statistic=_STATISTICS,
        sampled=subject.mask is None,
        threads=subject.threads,
    )
    return subject.gain * np.asarray(pooled, np.float64)


def _histograms(classes: Sequence[str], classify: Callable[..., NDArray[np.uint8]]) -> FeatureSet:
    """The share of the pixels in each class, at each sigma."""

    names = [name.replace(" ", "_") for name in classes]

    def shares(subject: Subject, sigma: float) -> list[float]:
        labels = subject.within_mask(classify(subject.grey, sigma, threads=subject.threads))
        # np.bincount would first widen every label to 64 bits.
        return [np.count_nonzero(labels == k) / labels.size for k in range(len(classes))]

    return FeatureSet(
        lambda settings: (f"s{sigma:g}_{name}" for sigma in settings.sigmas for name in names),
        lambda subject: [
            shares(subject, subject.scale * sigma) for sigma in subject.settings.sigmas
        ],
    )


def _congruency_names(_: Settings) -> Iterable[str]:
    return (f"{name}_{statistic}" for name in _CONGRUENCY_MAPS for statistic in _STATISTICS)


def _congruency(subject: Subject) -> ArrayLike:
    finest = min(subject.bank.wavelengths)
    found = phase_congruency(
        subject.grey, min_wavelength=finest, mask=subject.mask, threads=subject.threads
    )
    maps = (subject.within_mask(getattr(found, name)) for name in _CONGRUENCY_MAPS)
    return [(values.mean(), values.std()) for values in maps]


def _rgff_names(_: Settings) -> Iterable[str]:
    shares = (f"share_{rank + 1}" for rank in range(_RGFF_SHARES))
    return ("patterns", "active_filters", *shares, "share_residual")


def _rgff(subject: Subject) -> ArrayLike:
    found = striate.rgff.decompose(subject.grey, bank=subject.bank, threads=subject.threads)
    *patterns, residual = (
        float(subject.within_mask(part).var()) for part in (*found.patterns, found.residual)
    )
    strongest = [*sorted(patterns, reverse=True), *[0.0] * _RGFF_SHARES][:_RGFF_SHARES]
    total = sum(patterns) + residual or 1.0
    shares = (variance / total for variance in (*strongest, residual))
    return [len(patterns), float(np.count_nonzero(found.labels >= 0)), *shares]


SETS = {
    "log_gabor": FeatureSet(_log_gabor_names, _log_gabor),
    "bif": _histograms(bif.CLASSES, bif.basic_image_features),
    "gtt": _histograms(gtt.CLASSES, gtt.classify),
    "congruency": FeatureSet(_congruency_names, _congruency),
    "rgff": FeatureSet(_rgff_names, _rgff),
}
