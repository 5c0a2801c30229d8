"""The stages that `decompose` and VP_T share."""

from typing import Any

from numpy.typing import NDArray

from striate._arrays import split_shape, thread_count
from striate._core import rgff as stages
from striate._core.bank import Spectrum
from striate._memory import require_memory
from striate.bank import LogGaborBank

DEFAULT_BANK = LogGaborBank()
_BYTES_PER_PIXEL = 80  # the plan, the spectrum and the workspaces


def spectrum_of(pixels: NDArray[Any], bank: LogGaborBank, threads: int | None) -> Spectrum:
    """One image's transform, unless the job is too large."""
    _, (rows, columns) = split_shape(pixels)
    if (filters := bank.shape[0] * bank.shape[1]) > stages.MAX_FILTERS:
        raise ValueError(f"the bank has {filters} filters; RGFF takes at most {stages.MAX_FILTERS}")
    require_memory(_BYTES_PER_PIXEL * rows * columns, f"RGFF at {rows} x {columns}", "downsample")
    return Spectrum(bank._plan((rows, columns), threads), pixels, thread_count(threads))


def attend(
    spectrum: Spectrum, options: stages.Options, threads: int
) -> tuple[stages.Activity, stages.FeatureTable]:
    """Sections 3 and 4.1: all the filtering that clustering needs."""
    activity = stages.scan_filters(spectrum, options, threads)
    fixations = stages.fixation_points(activity, stages.active_filters(activity))
    return activity, stages.measure_features(spectrum, fixations, options, threads)
