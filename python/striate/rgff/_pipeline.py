"""From an image to its visual patterns."""

from collections.abc import Iterable
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_image, output, thread_count
from striate._core import rgff as stages
from striate._core.bank import Spectrum
from striate._missing import fill_missing
from striate.bank import LogGaborBank
from striate.minimax import Method
from striate.rgff._decomposition import Arrangement, Decomposition, places_of_clusters
from striate.rgff._options import as_options, feature_names
from striate.rgff._stages import DEFAULT_BANK, attend, spectrum_of

_LUMINANCE = (0.2126, 0.7152, 0.0722)


@checked
def decompose(
    image: ArrayLike,
    count: int | None = None,
    *,
    arrangement: Arrangement | None = None,
    features: str | Iterable[str] | None = None,
    method: Method = "default",
    exponent: float | None = None,
    bank: LogGaborBank | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Decomposition:
    """Split an image into visual patterns, each with its own filters and its own place.

    Parameters
    ----------
    image : (H, W) or (H, W, 3) array_like
        Colour helps to find the patterns, which are parts of the luminance. Gain and offset do not
        change them. Masked and stuck pixels belong to no pattern.
    count : int, optional
        How many patterns, up to 24. By default it is chosen from the image, up to 8.
    arrangement : {"regions", "layers"}, optional
        Regions hide one another, as the things in a photograph do. Layers add up, as in a double
        exposure. By default it is chosen from the image.
    features : names, optional
        Group whole filters instead, as the paper does, by any of "phase", "energy", "std",
        "contrast" and "entropy" (its T1-T5). The published method uses all five by default.
    method : {"default", "published"}
        "published" groups whole filters by the paper's equations 7-21 and its appendix, and
        depends on `seed`.
    exponent : float, optional
        Group whole filters instead, pooling their differences with this exponent, from 1 to 64.
        It is 2 by default, and 3 as published.
    bank : LogGaborBank, optional
        Up to 256 filters. Structure coarser than its longest wavelength stays in the residual. By
        default, images of more than 1.3 megapixels get coarser octaves than the usual five.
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
    Decomposition(2 patterns of 96 x 96, as layers)
    >>> bool(np.corrcoef(result.patterns[0].ravel(), np.cos(x / 2).ravel())[0, 1] > 0.95)
    True
    >>> halves = decompose(np.where(x < 48, np.cos(x), np.cos(y)), 2).regions
    >>> bool(halves[50, 10] != halves[50, 80])
    True
    """
    options = as_options(features, method, exponent, seed)
    whole_filters = method == "published" or features is not None or exponent is not None
    _require_choices(count, arrangement, whole_filters)
    filled, present = fill_missing(image, stuck=True, threads=threads)
    pixels, workers = as_image(filled), thread_count(threads)
    if bank is None:
        wavelengths = stages.wavelengths_for(*pixels.shape[:2])
        bank = DEFAULT_BANK if whole_filters else LogGaborBank(wavelengths)

    spectrum = spectrum_of(pixels, bank, threads)
    if whole_filters:
        found = _clusters(spectrum, pixels, bank, options, workers)
    else:
        found = _patterns(spectrum, pixels, present, bank, count, arrangement, workers)
    residual = stages.residual(pixels, found["patterns"], workers)
    if present is not None:
        _set_aside(image, ~present, found["patterns"], residual)
    names = feature_names(options.features)
    return Decomposition(**found, residual=residual, bank=bank, features=names, method=method)


def _require_choices(count: int | None, arrangement: str | None, whole_filters: bool) -> None:
    if whole_filters and (count is not None or arrangement is not None):
        raise ValueError(
            "count and arrangement do not apply to clusters of whole filters; "
            "leave out features, exponent and method='published'"
        )
    if count is not None and not 1 <= count <= stages.MAX_PATTERNS:
        raise ValueError(f"count is {count}; it must be from 1 to {stages.MAX_PATTERNS}")
    if arrangement not in (None, *get_args(Arrangement)):
        raise ValueError(f"arrangement is {arrangement!r}; it must be 'regions' or 'layers'")


def _patterns(
    spectrum: Spectrum,
    pixels: NDArray[Any],
    present: NDArray[np.bool_] | None,
    bank: LogGaborBank,
    count: int | None,
    arrangement: Arrangement | None,
    workers: int,
) -> dict[str, Any]:
    """The fields of a decomposition into patterns with a place."""
    layered = None if arrangement is None else arrangement == "layers"
    marks = None if present is None else present.view(np.uint8)
    model = stages.find_patterns(spectrum, pixels, count, layered, marks, workers)
    shape = (2, model.count, *pixels.shape[:2])
    presence, patterns = output(None, shape, np.float32, pixels, "downsample")
    stages.render_patterns(spectrum, model, presence, patterns, workers)
    active = np.count_nonzero(model.labels >= 0)
    return {
        "patterns": patterns,
        "presence": presence,
        "regions": stages.map_regions(presence, workers),
        "labels": model.labels.reshape(bank.shape),
        "filter_shares": model.filter_shares.reshape(model.count, *bank.shape),
        "distances": model.distances.reshape(active, active),
        "arrangement": "layers" if model.layered else "regions",
    }


def _clusters(
    spectrum: Spectrum,
    pixels: NDArray[Any],
    bank: LogGaborBank,
    options: stages.Options,
    workers: int,
) -> dict[str, Any]:
    """The fields of a decomposition into whole filters: the stages of the paper's figure 1."""
    activity, table = attend(spectrum, options, workers)
    distances = stages.filter_distances(table, options, workers)
    clusters = stages.cluster_filters(activity, distances, options, workers)
    patterns = output(None, (clusters.count, *pixels.shape[:2]), np.float32, pixels)
    stages.synthesise_patterns(spectrum, clusters, patterns, workers)
    labels = clusters.labels.reshape(bank.shape)
    found = {"patterns": patterns, "labels": labels, "distances": distances.values}
    return found | places_of_clusters(patterns, labels, workers)


def _set_aside(
    image: ArrayLike,
    missing: NDArray[np.bool_],
    patterns: NDArray[np.float32],
    residual: NDArray[np.float32],
) -> None:
    """Take filled pixels out of the patterns. The residual gets a stuck value, or else NaN."""
    given: np.ma.MaskedArray[Any, Any] = np.ma.asarray(image)
    values = as_image(given.data)[missing]
    values = values / (np.iinfo(values.dtype).max if values.dtype.kind == "u" else 1)
    values = np.where(np.ma.getmaskarray(given)[missing], np.nan, values)
    patterns[:, missing] = 0
    residual[missing] = values @ _LUMINANCE if values.ndim == 2 else values
