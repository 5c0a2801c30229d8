"""Each feature set: the names of its columns, and how to measure them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import striate
from striate import bif, gtt
from striate._arrays import thread_count
from striate._filtering import FilterBank
from striate._phase import PhaseFilters
from striate.bank import GaborBank, LogGaborBank
from striate.features._subject import Settings, Subject

_STATISTICS = ("mean", "std")
_CONGRUENCY_MAPS = ("edges", "corners")
_RGFF_SHARES = 3
_TOLERANCE = 5e-3  # for filters whose maps are only summarised; it moves a mean by under 0.1%


class FeatureSet(NamedTuple):
    """`measure` gives the values that `names` lists: for each cell in turn, if it is `by_cell`."""

    names: Callable[[Settings], Iterable[str]]
    measure: Callable[[Subject], ArrayLike]
    by_cell: bool = True


def feature_set(choice: str | FilterBank) -> FeatureSet:
    """The set that one item of `Extractor.sets` stands for."""
    if isinstance(choice, str):
        return SETS[choice]
    return FeatureSet(
        lambda _: _bank_names(choice),
        lambda subject: _energies(subject, _in_pixels(choice, subject.scale)),
    )


def _bank_names(bank: FilterBank) -> Iterable[str]:
    if isinstance(bank, LogGaborBank | GaborBank):
        return _oriented_names(type(bank), bank.wavelengths, np.degrees(bank.angles))
    return (f"kernel_{name}_k{k}" for name in _STATISTICS for k in range(bank.shape[0]))


def _oriented_names(
    kind: type, wavelengths: Sequence[float], degrees: Iterable[float]
) -> Iterable[str]:
    prefix = "gabor" if issubclass(kind, GaborBank) else "log_gabor"
    return (
        f"{prefix}_{statistic}_w{wavelength:g}_a{angle:.4g}"
        for statistic, wavelength, angle in product(_STATISTICS, wavelengths, degrees)
    )


def _in_pixels(bank: FilterBank, scale: float) -> FilterBank:
    if scale == 1:
        return bank
    if isinstance(bank, LogGaborBank | GaborBank):
        return replace(bank, wavelengths=[scale * wavelength for wavelength in bank.wavelengths])
    raise ValueError(f"scale is {scale}, but kernels have a fixed size; resize the image instead")


def _energies(subject: Subject, bank: FilterBank, sampled: bool = False) -> ArrayLike:
    plan = bank._plan(subject.grey.shape, subject.threads, sampled)
    grid, threads = subject.settings.grid, thread_count(subject.threads)
    pooled = subject.spectrum.pooled_energy(plan, grid, subject.marks, threads)
    return subject.gain * pooled.reshape(len(pooled), -1).T.astype(np.float64)


def _standard_bank(kind: type[LogGaborBank | GaborBank]) -> FeatureSet:
    """A bank with the extractor's wavelengths and orientations."""

    def names(settings: Settings) -> Iterable[str]:
        degrees = np.arange(settings.orientations) * 180 / settings.orientations
        return _oriented_names(kind, settings.wavelengths, degrees)

    def measure(subject: Subject) -> ArrayLike:
        filters = _wavelengths(subject), subject.settings.orientations
        if kind is LogGaborBank and subject.mask is None and subject.settings.grid == (1, 1):
            return _energies(subject, kind(*filters, tolerance=_TOLERANCE), sampled=True)
        return _energies(subject, kind(*filters))

    return FeatureSet(names, measure)


def _wavelengths(subject: Subject) -> list[float]:
    return [subject.scale * wavelength for wavelength in subject.settings.wavelengths]


def _words(classes: Sequence[str]) -> list[str]:
    return [name.replace(" ", "_") for name in classes]


def _histograms(key: str, classes: Sequence[str]) -> FeatureSet:
    """The share of the pixels in each class, at each sigma."""
    return FeatureSet(
        lambda settings: (
            f"{key}_s{sigma:g}_{name}" for sigma, name in product(settings.sigmas, _words(classes))
        ),
        lambda subject: subject.label_shares[key],
    )


def _column_names(settings: Settings) -> Iterable[str]:
    start = f"bif_columns_s{min(settings.sigmas):g}"
    return ("_".join((start, *column)) for column in product(_words(bif.CLASSES[1:]), repeat=4))


def _congruency_names(_: Settings) -> Iterable[str]:
    return (f"congruency_{name}_{what}" for name, what in product(_CONGRUENCY_MAPS, _STATISTICS))


def _congruency(subject: Subject) -> ArrayLike:
    threads = thread_count(subject.threads)
    filters = PhaseFilters(min_wavelength=min(_wavelengths(subject)), tolerance=_TOLERANCE)
    plan = filters.plan(subject.grey.shape, threads)
    maps = subject.spectrum.congruency_maps(plan, subject.marks, threads)
    return [
        [(values.mean(), values.std()) if values.size else (np.nan, np.nan) for values in cell]
        for cell in zip(*map(subject.by_cell, maps), strict=True)
    ]


def _rgff_names(_: Settings) -> Iterable[str]:
    shares = (f"share_{rank + 1}" for rank in range(_RGFF_SHARES))
    return (f"rgff_{name}" for name in ("patterns", "active_filters", *shares, "share_residual"))


def _rgff(subject: Subject) -> ArrayLike:
    bank = LogGaborBank(_wavelengths(subject), subject.settings.orientations)
    found = striate.rgff.decompose(subject.grey, bank=bank, threads=subject.threads)
    *patterns, residual = (
        float(part.var() if subject.mask is None else part[subject.mask].var())
        for part in (*found.patterns, found.residual)
    )
    strongest = [*sorted(patterns, reverse=True), *[0.0] * _RGFF_SHARES][:_RGFF_SHARES]
    total = sum(patterns) + residual or 1.0
    shares = (variance / total for variance in (*strongest, residual))
    return [len(patterns), float(np.count_nonzero(found.labels >= 0)), *shares]


SETS = {
    "log_gabor": _standard_bank(LogGaborBank),
    "gabor": _standard_bank(GaborBank),
    "bif": _histograms("bif", bif.CLASSES),
    "bif_columns": FeatureSet(_column_names, lambda subject: subject.label_shares["bif_columns"]),
    "gtt": _histograms("gtt", gtt.CLASSES),
    "congruency": FeatureSet(_congruency_names, _congruency),
    "rgff": FeatureSet(_rgff_names, _rgff, by_cell=False),
}
