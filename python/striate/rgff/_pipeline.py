"""The stages of the paper's figure 1, in order."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_image, output, split_shape, thread_count
from striate._core import rgff as stages
from striate._core.bank import Spectrum
from striate._memory import require_memory
from striate._missing import fill_missing
from striate.bank import LogGaborBank
from striate.minimax import Method
from striate.rgff._decomposition import Decomposition
from striate.rgff._options import as_options, feature_names

DEFAULT_BANK = LogGaborBank()
LUMINANCE = (0.2126, 0.7152, 0.0722)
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


def _set_aside(
    image: ArrayLike,
    missing: NDArray[np.bool_],
    patterns: NDArray[np.float32],
    residual: NDArray[np.float32],
) -> None:
    """Take filled pixels out of the patterns. The residual gets a stuck value, or else NaN."""
    values = as_image(np.ma.getdata(image))[missing]
    values = values / (np.iinfo(values.dtype).max if values.dtype.kind == "u" else 1)
    masked = np.ma.getmaskarray(image)[missing]
    values = np.where(masked, np.nan, values)
    patterns[:, missing] = 0
    residual[missing] = values @ LUMINANCE if values.ndim == 2 else values


@checked
def decompose(
    image: ArrayLike,
    *,
    features: str | Iterable[str] | None = None,
    method: Method = "default",
    exponent: float | None = None,
    bank: LogGaborBank = DEFAULT_BANK,
    seed: int = 0,
    threads: int | None = None,
) -> Decomposition:
    """Split an image into visual patterns: groups of filters that answer to the same structure.

    Parameters
    ----------
    image : (H, W) or (H, W, 3) array_like
        Colour becomes luminance. Gain and offset do not change the grouping. Masked and stuck
        pixels belong to no pattern.
    features : names, optional
        What filters are compared by: any of "phase", "energy", "std", "contrast" and "entropy"
        (the paper's T1-T5). The default is "energy" alone; for the published method, all five.
    method : {"default", "published"}
        The default is deterministic and separates better. "published" follows the paper's
        equations 7-21 and its appendix, and depends on `seed`.
    exponent : float, optional
        Of the pooling over fixation points, from 1 to 64: 2 by default, and 3 as published.
    bank : LogGaborBank
        Up to 256 filters. Structure coarser than its longest wavelength stays in the residual.
    seed : int
        For the published method only.
    threads : int, optional

    Returns
    -------
    Decomposition
        With no patterns if the image is constant.

    Examples
    --------
    >>> y, x = np.mgrid[:96, :96]
    >>> result = decompose(np.cos(x / 2) + 0.5 * np.cos(y / 3))
    >>> result
    Decomposition(2 patterns of 96 x 96, from 7 of 60 filters)
    >>> bool(np.corrcoef(result.patterns[0].ravel(), np.cos(x / 2).ravel())[0, 1] > 0.95)
    True
    """
    options = as_options(features, method, exponent, seed)
    filled, present = fill_missing(image, stuck=True, threads=threads)
    pixels, count = as_image(filled), thread_count(threads)

    spectrum = spectrum_of(pixels, bank, threads)
    activity, table = attend(spectrum, options, count)
    distances = stages.filter_distances(table, options, count)
    clusters = stages.cluster_filters(activity, distances, options, count)
    patterns = output(None, (clusters.count, *pixels.shape[:2]), np.float32, pixels)
    stages.synthesise_patterns(spectrum, clusters, patterns, count)
    residual = stages.residual(pixels, patterns, count)
    if present is not None:
        _set_aside(image, ~present, patterns, residual)

    return Decomposition(
        patterns=patterns,
        residual=residual,
        labels=clusters.labels.reshape(bank.shape),
        distances=distances.values,
        bank=bank,
        features=feature_names(options.features),
        method=method,
    )
