"""The features that pixel classifiers learn from, at many scales in one call."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import output, thread_count
from striate._core import pixels as _pixels
from striate._grids import Grids, as_grids, as_spacing
from striate._memory import require_memory

FEATURES = ("intensity", "gradient", "laplacian", "hessian", "structure_tensor", "sato", "frangi")
"""The features that can be chosen."""

_DEFAULT_FEATURES = ("intensity", "gradient", "hessian")
_EIGENVALUES = ("hessian", "structure_tensor")
_ADVICE = "use fewer sigmas or features, or work in chunks with striate.chunked"


@checked
def pixel_features(
    image: ArrayLike,
    sigmas: float | Sequence[float],
    features: str | Sequence[str] = _DEFAULT_FEATURES,
    volume: bool = False,
    *,
    spacing: float | Sequence[float] | None = None,
    window: float = 0.5,
    black_ridges: bool = True,
    gamma: float | Sequence[float] | None = None,
    channel_axis: int | None = None,
    out: NDArray[np.float32] | None = None,
    threads: int | None = None,
) -> NDArray[np.float32]:
    """Describe each pixel by the blurred image and its derivatives, at several scales.

    Parameters
    ----------
    image : array_like
        (..., H, W) grey or (..., H, W, 3) RGB, where leading axes are a batch. It is mirrored at
        its border. A masked image's masked pixels make no edges, and are masked in the result.
    sigmas : float or sequence of float
        Standard deviations of the Gaussian blur, each from 0.5 to 10,000 pixels.
    features : str or sequence of str
        Any of these, in any order. Derivatives are those of `jet`, so not scaled by sigma.

        - ``"intensity"``: the blurred image.
        - ``"gradient"``: the length of its gradient.
        - ``"laplacian"``: the sum of its second derivatives along the axes.
        - ``"hessian"``: the eigenvalues of its second derivatives, one for each axis.
        - ``"structure_tensor"``: the eigenvalues of the gradient's outer product with itself,
          once that is averaged under a Gaussian of ``window * sigma``.
        - ``"sato"``, ``"frangi"``: ridge strength, as scikit-image gives it at one sigma.
    volume : bool
        Read `image` as (..., D, H, W) or (..., D, H, W, 3), and filter along all three axes. A
        volume may not have masked values.
    spacing : float or sequence of float, optional
        The distance between samples along each axis, in the array's order: (y, x) or (z, y, x).
        Sigmas are then in the same unit, and derivatives are per that unit. The limits on sigma
        count steps of the finest axis.
    window : float
        The width of the structure tensor's average, from 0.1 to 10 times sigma.
    black_ridges : bool
        Whether ridges are darker than their surroundings, or else lighter.
    gamma : float or sequence of float, optional
        The norm of the Hessian at which ``"frangi"`` reaches 39% of its full strength: one for all
        sigmas, or one for each. The default is half of the largest norm at that sigma in each
        image, so fix it if a classifier is to see several images.
    channel_axis : int, optional
        Take each channel of an image alone; the channels become the first axis.
    out : ndarray, optional
        A C-contiguous float32 array for the result.
    threads : int, optional
        The default is ``STRIATE_THREADS``, else all CPUs.

    Returns
    -------
    ndarray of float32
        (..., H, W, n) or (..., D, H, W, n). The last axis is in order of sigma and then of feature,
        with the largest eigenvalue first. `pixel_feature_names` names its entries.

    References
    ----------
    Y. Sato et al., "Three-dimensional multi-scale line filter for segmentation and visualization
    of curvilinear structures in medical images", 1998.

    A. F. Frangi et al., "Multiscale vessel enhancement filtering", 1998.

    Examples
    --------
    >>> y, x = np.mgrid[-20:21, -20:21]
    >>> pixel_features(x**2 - 3 * y**2 + 5 * x, sigmas=1)[20, 20].round(2)
    array([-2.,  5.,  2., -6.], dtype=float32)
    >>> pixel_features(np.ones((8, 20, 30)), (1, 2, 4), volume=True, spacing=(2, 1, 1)).shape
    (8, 20, 30, 15)
    """
    scales, chosen = _as_sigmas(sigmas), _as_features(features)
    gammas = [] if gamma is None else _as_gammas(gamma, len(scales))
    grids = as_grids(image, volume, channel_axis, threads)
    steps, workers = as_spacing(spacing, len(grids.shape)), thread_count(threads)

    def request(names: Sequence[str], gammas: list[float]) -> _pixels.Request:
        numbers = [FEATURES.index(name) for name in names]
        return _pixels.Request(scales, numbers, steps, window, black_ridges, gammas)

    wanted = request(chosen, gammas)
    shape = (*grids.batch, *grids.shape, len(scales) * len(_channel_names(chosen, volume)))
    if volume:
        depth, rows, columns = grids.shape
        size = _pixels.volume_scratch(depth, rows, columns, wanted, workers)
        size += 4 * math.prod(shape) if out is None else 0
        require_memory(size, f"a result of shape {shape}", _ADVICE)
    result = output(out, shape, np.float32, image, _ADVICE)

    if grids.present is not None and "frangi" in chosen and gamma is None:
        for index in np.ndindex(grids.batch):  # only real pixels may set gamma
            values = np.empty((*grids.shape, 2 * len(scales)), np.float32)
            _fill(values, grids, index, request(["hessian"], []), workers)
            norms = np.hypot(values[..., ::2], values[..., 1::2])[grids.present[index]]
            own = request(chosen, (norms.max(axis=0) / 2).tolist())
            _fill(result[index], grids, index, own, workers)
    else:
        for index in grids.calls():
            _fill(result[index], grids, index, wanted, workers)
    if grids.present is None:
        return result
    return np.ma.MaskedArray(result, np.broadcast_to(~grids.present[..., None], shape).copy())


@checked
def pixel_feature_names(
    sigmas: float | Sequence[float],
    features: str | Sequence[str] = _DEFAULT_FEATURES,
    volume: bool = False,
) -> list[str]:
    """Name each entry along the last axis of `pixel_features` with these arguments.

    Examples
    --------
    >>> pixel_feature_names([1, 2.5], ["gradient", "hessian"])[:4]
    ['s1_gradient', 's1_hessian_1', 's1_hessian_2', 's2.5_gradient']
    """
    names = _channel_names(_as_features(features), volume)
    return [f"s{sigma:g}_{name}" for sigma in _as_sigmas(sigmas) for name in names]


def _fill(
    out: NDArray[np.float32],
    grids: Grids,
    index: tuple[int, ...],
    request: _pixels.Request,
    workers: int,
) -> None:
    """Write the features of part of the batch. To the core, a row's channels are its columns."""
    *planes, columns, channels = out.shape
    wide = np.asarray(out).reshape(*planes, columns * channels)
    _pixels.features(grids.pixels[index], request, len(grids.shape) == 3, wide, workers)


def _channel_names(features: list[str], volume: bool) -> list[str]:
    ranks = ["_1", "_2", "_3"] if volume else ["_1", "_2"]
    return [name + rank for name in features for rank in (ranks if name in _EIGENVALUES else [""])]


def _as_sigmas(sigmas: float | Sequence[float]) -> list[float]:
    scales = [float(sigma) for sigma in (sigmas if np.iterable(sigmas) else [sigmas])]
    if not scales:
        raise ValueError("sigmas is empty; give at least one")
    return scales


def _as_features(features: str | Sequence[str]) -> list[str]:
    names = [features] if isinstance(features, str) else list(features)
    for name in names:
        if name not in FEATURES:
            raise ValueError(f"there is no feature {name!r}; choose from {', '.join(FEATURES)}")
        if names.count(name) > 1:
            raise ValueError(f"features has {name!r} twice")
    if not names:
        raise ValueError(f"features is empty; choose from {', '.join(FEATURES)}")
    return names


def _as_gammas(gamma: float | Sequence[float], count: int) -> list[float]:
    gammas = np.asarray(gamma, np.float64)
    if gammas.shape not in ((), (count,)):
        raise ValueError(f"gamma must be one number or one for each of {count} sigmas, not {gamma}")
    return [float(one) for one in np.broadcast_to(gammas, count)]
