"""How well a measure's scores agree with people."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate.psychophysics._jackknife import spearman_without_each

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FEWEST_TARGETS = 4
"""An interval for a rank correlation needs this many."""

_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")


@dataclass(frozen=True, eq=False)
class Agreement:
    """Spearman's correlation of scores with search speed: 1 if higher is always found sooner.

    Attributes
    ----------
    spearman, low, high : float
        The correlation and its confidence interval; NaN if the scores or times are all equal.
    scores, times : ndarray
        What was compared.
    """

    spearman: float
    low: float
    high: float
    scores: NDArray[np.float64] = field(repr=False)
    times: NDArray[np.float64] = field(repr=False)

    def plot(self) -> Figure:
        """Draw search time against score."""
        from striate.plot import draw_times_by_score

        title = f"Spearman {self.spearman:.2f} ({self.low:.2f} to {self.high:.2f})"
        return draw_times_by_score(self.scores, self.times, title)


def as_floats(values: ArrayLike, name: str) -> NDArray[np.float64]:
    """Return numbers as an array, in which None and masked values are NaN."""
    try:
        return np.asarray(np.ma.asarray(values, np.float64).filled(np.nan))
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers ({error})") from None


def paired(scores: ArrayLike, other: ArrayLike, name: str) -> NDArray[np.float64]:
    """Return two finite lists of one length as the rows of an array."""
    first, second = as_floats(scores, "scores"), as_floats(other, name)
    if first.ndim != 1 or first.shape != second.shape or first.size == 0:
        raise ValueError(
            f"scores and {name} must list one value per target; "
            f"their shapes are {first.shape} and {second.shape}"
        )
    for label, values in (("scores", first), (name, second)):
        if not np.isfinite(values).all():
            raise ValueError(f"{label}[{np.argmin(np.isfinite(values))}] is not finite")
    return np.stack([first, second])


def correctly_classified(
    scores: NDArray[np.float64], groups: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Return, for each target, the chance that its score ranks it among its own group's places.

    `scores` may have a row for each of several measures.
    """

    def places(keys: NDArray[np.float64]) -> NDArray[np.intp]:
        rows = np.atleast_2d(keys)
        pairs = list(zip(np.sort(rows), rows, strict=True))
        sides = [[ordered.searchsorted(row, side) for ordered, row in pairs] for side in _SIDES]
        return np.reshape(sides, (2, *keys.shape))

    (given_from, given_to), (due_from, due_to) = places(-scores), places(groups)
    shared = np.minimum(given_to, due_to) - np.maximum(given_from, due_from)
    return np.asarray(np.maximum(shared, 0) / (given_to - given_from), np.float64)


@checked
def fraction_correct(scores: ArrayLike, groups: ArrayLike) -> float:
    """Return P_cc: the share of targets that the scores rank within their own group.

    Swapping two targets of one group costs nothing. Tied scores earn what breaking the tie at
    random would earn on average, so the order of the input never matters.

    Parameters
    ----------
    scores : array_like
        One per target; higher means more distinct.
    groups : array_like
        People's groups, as from `rank_targets`; 0 is the most distinct.

    Examples
    --------
    >>> fraction_correct([8, 9, 1, 2], groups=[0, 0, 1, 2])
    0.5
    """
    return float(correctly_classified(*paired(scores, groups, "groups")).mean())


def spearman(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the rank correlation along the last axis, or NaN where either list is constant."""
    from scipy.stats import rankdata

    a, b = (rankdata(values, axis=-1) - (second.size + 1) / 2 for values in (first, second))
    spread = np.sqrt((a * a).sum(axis=-1) * (b @ b))
    return np.asarray(a @ b / np.where(spread > 0, spread, np.nan))


@checked
def agreement(
    scores: ArrayLike,
    times: ArrayLike,
    *,
    clusters: ArrayLike | None = None,
    confidence: float = 0.95,
) -> Agreement:
    """Correlate a measure with search speed, with a confidence interval.

    The interval is normal in Fisher's z, with variance ``(1 + r**2 / 2) / (n - 3)``.

    Parameters
    ----------
    scores, times : array_like
        One score and one typical search time per target; four or more.
    clusters : array_like, optional
        A label per target, such as its background. Targets that share one are not independent, so
        the interval widens to that of a jackknife over whole clusters, where that is wider.
        For n targets it takes time n log n if clusters are small, and n√n at worst.
    confidence : float
        The interval's coverage.

    Examples
    --------
    >>> round(agreement([5, 4, 3, 1, 2], times=[1.0, 1.5, 2.0, 4.0, 9.0]).spearman, 2)
    0.9
    """
    from scipy import stats

    values, seconds = paired(scores, times, "times")
    count = len(values)
    if count < FEWEST_TARGETS:
        raise ValueError(f"agreement needs {FEWEST_TARGETS} or more targets, not {count}")
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must lie between 0 and 1, not {confidence}")

    # A perfect order counts as half a swap short of perfect, or its interval would have no width.
    most = 1 - 6 / (count * (count**2 - 1))
    rho = float(spearman(values, -seconds))
    z = np.arctanh(np.clip(rho, -most, most))
    level = (1 + confidence) / 2
    reach = stats.norm.ppf(level) * np.sqrt((1 + rho**2 / 2) / (count - 3))
    if clusters is not None:
        labels = np.asarray(clusters)
        if labels.shape != values.shape:
            raise ValueError(f"clusters must give a label to each of the {count} targets")
        names, indices = np.unique(labels, return_inverse=True)
        if len(names) > 1:
            without = spearman_without_each(values, -seconds, indices)
            error = np.sqrt((len(names) - 1) * np.arctanh(np.clip(without, -most, most)).var())
            reach = np.fmax(reach, stats.t.ppf(level, len(names) - 1) * error)
    low, high = np.minimum(np.tanh(z - reach), rho), np.maximum(np.tanh(z + reach), rho)
    return Agreement(rho, float(low), float(high), values, seconds)
