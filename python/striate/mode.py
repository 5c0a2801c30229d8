"""The mode of a density in any dimension, estimated from samples."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_numbers, thread_count
from striate._core import mode as _mode
from striate._memory import require_memory

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Mode:
    """The result of `find_mode`.

    Attributes
    ----------
    location : ndarray, (d,)
        The mode.
    covariance : ndarray, (d, d)
        The Gaussian aperture around it. Zero if the mode is a repeated sample.
    effective_samples : float
        (Σw)² / Σw² of the aperture's weights.
    converged : bool
        Whether the climb came to rest.
    iterations : int
        Its number of steps.
    weights : ndarray, (n,)
        Each sample's share of the aperture.
    peaks : ndarray, (climbs, d)
        Where each climb ended, best first.
    scores : ndarray, (climbs,)
        Their pessimistic log densities, J.
    """

    location: NDArray[np.float64]
    covariance: NDArray[np.float64]
    effective_samples: float
    converged: bool
    iterations: int
    weights: NDArray[np.float32]
    peaks: NDArray[np.float64]
    scores: NDArray[np.float64]

    def __repr__(self) -> str:
        location = np.array2string(self.location, precision=4, threshold=4, edgeitems=2)
        return (
            f"Mode(location={location}, effective_samples={self.effective_samples:.0f}, "
            f"converged={self.converged})"
        )

    def plot(self) -> Figure:
        """Draw each coordinate of the mode with the aperture's width, and any lesser peaks."""
        from striate.plot import draw_mode

        return draw_mode(self.peaks, self.covariance)


@checked
def find_mode(
    samples: ArrayLike,
    pessimism: float = _mode.PESSIMISM,
    shrinkage: float = _mode.SHRINKAGE,
    *,
    metric: ArrayLike | None = None,
    starts: int = _mode.STARTS,
    tolerance: float = _mode.TOLERANCE,
    max_iterations: int = _mode.MAX_ITERATIONS,
    threads: int | None = None,
) -> Mode:
    """Find the densest place among samples, by pessimistic, anisotropic mean shift.

    A Gaussian aperture, with weights w and covariance Σ, starts wide. Its position, size and shape
    then climb ``J = log(Σw − z √Σw²) − ½ log det Σ``. There is no bandwidth to choose.
    Where columns are constant, or linear in others, J is the density within the samples' flat.

    Parameters
    ----------
    samples : array_like, (n, d) or (n,)
        At least ``2 * pessimism**2`` rows, unless all are equal, and at most 1024 columns.
    pessimism : float, default 5
        z, the standard errors taken off the aperture's count. Higher is steadier, but blurs more.
    shrinkage : float, default 0.3
        From 0 to 1: how far the aperture's shape is drawn toward a sphere of the metric.
    metric : array_like, (d,) or (d, d), optional
        Weights, or a positive definite matrix M, for the distance √(xᵀMx). Give
        ``1 / samples.var(axis=0)`` when the columns have unrelated units.
    starts : int, default 4
        The most climbs. The first starts at the median, and each further one at a dense sample
        across a valley from the peaks found so far, if there is one. The highest J wins.
        By default, a peak is found if it holds 2% of the samples in up to 16 dimensions, or 5%
        above 32. More starts find smaller ones.
    tolerance : float, default 0.002
        A climb ends when a step is shorter than this fraction of the aperture's radius. Light
        samples are thinned in proportion, which by default moves the result by a fraction of
        its sampling error.
    max_iterations : int, default 1000
        The most steps in a climb.
    threads : int, optional
        The result does not depend on it.

    References
    ----------
    L. D. Griffin, "Feature classes for 1-D, 2nd order image structure arise from natural image
    maximum likelihood statistics", section 3.1.3.1.

    Examples
    --------
    >>> samples = np.random.default_rng(0).gamma(3, size=(100_000, 2))  # the mean is 3
    >>> find_mode(samples).location.round()
    array([2., 2.])
    """
    values = as_numbers(samples, "samples")
    if values.ndim not in (1, 2):
        raise ValueError(f"samples must have shape (n, d) or (n,), not {values.shape}")
    rows = values[:, None] if values.ndim == 1 else values
    return mode_of_pieces(
        [rows], pessimism, shrinkage, metric, starts, tolerance, max_iterations, threads
    )


def mode_of_pieces(
    pieces: Sequence[NDArray[Any]],
    pessimism: float,
    shrinkage: float,
    metric: ArrayLike | None = None,
    starts: int = _mode.STARTS,
    tolerance: float = _mode.TOLERANCE,
    max_iterations: int = _mode.MAX_ITERATIONS,
    threads: int | None = None,
    largest_share: float = 1,
) -> Mode:
    """As `find_mode` of the 2-D `pieces` one after another, without the copy that joins them.

    No piece gets more than `largest_share` of the aperture's weight.
    """
    require_memory(sum(6 * piece.size + 64 * len(piece) for piece in pieces), "finding the mode")
    single = all(piece.dtype.kind == "f" and piece.itemsize <= 4 for piece in pieces)
    rows = [np.require(p, np.float32 if single else np.float64, ["C", "A"]) for p in pieces]
    dims = rows[0].shape[1]
    matrix = (
        np.empty(0)
        if metric is None
        else np.ascontiguousarray(as_numbers(metric, "metric"), np.float64)
    )
    if metric is not None and matrix.shape not in ((dims,), (dims, dims)):
        raise ValueError(f"metric must have shape {(dims,)} or {(dims, dims)}, not {matrix.shape}")
    limits = tolerance, max_iterations, largest_share
    peaks, weights = _mode.find(
        rows, pessimism, shrinkage, starts, matrix, *limits, thread_count(threads)
    )
    location, covariance, _, effective_samples, iterations, converged = peaks[0]
    return Mode(
        location,
        covariance.reshape(dims, dims),
        effective_samples,
        converged,
        iterations,
        weights,
        np.array([peak[0] for peak in peaks]),
        np.array([peak[2] for peak in peaks]),
    )
