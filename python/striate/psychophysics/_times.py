"""Search times: the detection curve of each target, and the targets' order and groups."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate.psychophysics._scoring import as_floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class DetectionCurve:
    """Equation 22, ``P(t) = 1 - exp(-(t - t0) / rho)``, fitted to one target's trials.

    Call it with times to get the probability that the target has been found by then.

    Attributes
    ----------
    t0 : float
        The least time that a response takes.
    rho : float
        The time constant; infinite if nobody found the target.
    times : ndarray
        The trials, sorted, with infinity for each that timed out.
    timeout : float
        When trials were stopped; infinite if they never were.
    """

    t0: float
    rho: float
    times: NDArray[np.float64] = field(repr=False)
    timeout: float

    def __call__(self, times: ArrayLike) -> NDArray[np.float64]:
        """Return the probability of detection by each of `times`."""
        searched = as_floats(times, "times") - self.t0
        if self.rho == 0:
            return np.asarray(searched >= 0, np.float64)
        return np.asarray(-np.expm1(-np.maximum(searched, 0) / self.rho))

    def plot(self) -> Figure:
        """Draw the trials' cumulative distribution and the fitted curve."""
        from striate.plot import draw_detection_curves

        return draw_detection_curves([self.times], [self], [0], self.timeout)


@dataclass(frozen=True, eq=False)
class Ranking:
    """Targets ordered and grouped by their search times. Arrays follow the input's order.

    Attributes
    ----------
    areas : ndarray
        Area under each observed detection curve, as a share of the largest possible.
    ranks : ndarray
        0 for the largest area, which is the most distinct target.
    groups : ndarray
        Targets that the trials cannot tell apart share a group; 0 is the most distinct.
    curves : tuple of DetectionCurve
        Equation 22 for each target.
    """

    areas: NDArray[np.float64]
    ranks: NDArray[np.intp]
    groups: NDArray[np.intp]
    curves: tuple[DetectionCurve, ...]

    def __repr__(self) -> str:
        return f"Ranking({len(self.ranks)} targets in {self.groups.max() + 1} groups)"

    def plot(self) -> Figure:
        """Draw every target's curve, coloured by group, as in the paper's figure 5."""
        from striate.plot import draw_detection_curves

        trials, timeout = [curve.times for curve in self.curves], self.curves[0].timeout
        return draw_detection_curves(trials, self.curves, self.groups.tolist(), timeout)


@checked
def fit_detection_curve(times: ArrayLike, timeout: float | None = None) -> DetectionCurve:
    """Fit equation 22 to one target's search times, by maximum likelihood.

    A trial that timed out says only that the search would have taken longer, so it is treated as
    censored: it adds its searching time to the estimate, but no detection.

    Parameters
    ----------
    times : array_like
        One time per trial. NaN, infinity or anything from `timeout` up is a trial that timed out.
    timeout : float, optional
        When trials were stopped, in the units of `times`.

    Examples
    --------
    >>> fit_detection_curve([1.0, 2.0, 4.0, 10.0], timeout=9)
    DetectionCurve(t0=1.0, rho=4.0, timeout=9.0)
    """
    trials = as_floats(times, "times")
    limit = np.inf if timeout is None else float(timeout)
    if trials.ndim != 1 or trials.size == 0:
        raise ValueError(f"times must list one or more trials, not have shape {trials.shape}")
    if not limit > 0:
        raise ValueError(f"timeout must be above 0, not {timeout}")
    if (trials < 0).any():
        raise ValueError(f"a search time is negative: {np.nanmin(trials)}")
    found = trials < limit
    if np.isinf(limit) and not found.all():
        raise ValueError("some trials have no time: give timeout=, the time when they were stopped")

    spent = np.where(found, trials, limit)
    t0 = float(spent.min())
    rho = float((spent - t0).sum() / found.sum()) if found.any() else np.inf
    return DetectionCurve(t0, rho, np.sort(np.where(found, trials, np.inf)), limit)


@checked
def rank_targets(
    times: Iterable[ArrayLike], timeout: float | None = None, *, alpha: float = 0.05
) -> Ranking:
    """Rank targets by the area under their detection curves, and group those that are alike.

    Going down the ranking, a target opens a new group when a two-sample Kolmogorov-Smirnov test
    tells it from the first target of the current group. Testing against the first, and not the
    previous, keeps a chain of small steps from joining targets that clearly differ.

    Parameters
    ----------
    times : iterable of array_like
        Each target's trials, as for `fit_detection_curve`. Their numbers may differ.
    timeout : float, optional
        When trials were stopped. Areas run to this time, or else to the slowest trial.
    alpha : float
        The tests' significance level.

    Examples
    --------
    >>> quick = np.linspace(1, 2, 20)
    >>> rank_targets([quick + 4, quick, quick + 0.1], timeout=10).groups
    array([1, 0, 0])
    """
    from scipy.stats import ks_2samp

    if not 0 < alpha < 1:
        raise ValueError(f"alpha must lie between 0 and 1, not {alpha}")
    curves = tuple(fit_detection_curve(trials, timeout) for trials in times)
    if not curves:
        raise ValueError("there are no targets to rank")
    horizon = curves[0].timeout
    if np.isinf(horizon):
        horizon = max(curve.times[-1] for curve in curves) or 1.0
    stopped = [np.minimum(curve.times, horizon) for curve in curves]
    areas = np.array([1 - trials.mean() / horizon for trials in stopped])

    order = np.argsort(-areas, kind="stable")
    groups = np.zeros(len(curves), np.intp)
    first = order[0]
    for target in order[1:]:
        groups[target] = groups[first]
        if ks_2samp(stopped[first], stopped[target]).pvalue < alpha:
            groups[target] += 1
            first = target
    return Ranking(areas, np.argsort(order), groups, curves)
