"""Spearman's correlation with each cluster of targets left out in turn, without ranking anew.

A target's *rank* here is the number of values below its own less the number above: twice its
usual rank, centred on zero. Spearman's correlation is then Σab / √(Σa² Σb²). Leaving out a
cluster lowers each rank a by p, the target's rank against that cluster alone, and each b by q:

    Σ (a − p)(b − q) = Σab − Σaq − Σbp + Σpq.

Σaq and Σbp have one term for each member of the cluster, and Σpq one for each pair of members.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

Levels = NDArray[np.intp]
"""Values replaced by 0, 1, 2 and so on, in their order. Ties share a level."""

_PAIR_COST = 64  # a pair of members takes about as long as ranking this many targets anew
_PAIRS_AT_ONCE = 2**16


def spearman_without_each(
    first: NDArray[Any], second: NDArray[Any], clusters: Levels
) -> NDArray[np.float64]:
    """Return the correlation without each cluster, or NaN where what remains is constant."""
    x, y = (np.unique(values, return_inverse=True)[1] for values in (first, second))
    sizes = np.bincount(clusters)
    products = np.empty(len(sizes))

    is_large = _PAIR_COST * sizes**2 > len(x)
    for cluster in np.flatnonzero(is_large):
        rest = (clusters != cluster).astype(np.float64)
        products[cluster] = (rest * _ranks(x, rest) * _ranks(y, rest)).sum()

    ranked = _Ranked(x, y)
    by_cluster, starts = np.argsort(clusters, kind="stable"), np.cumsum(sizes) - sizes
    for size in np.unique(sizes[~is_large]):
        alike = np.flatnonzero(sizes == size)
        for some in np.array_split(alike, 1 + len(alike) * size**2 // _PAIRS_AT_ONCE):
            members = by_cluster[starts[some, None] + np.arange(size)]
            products[some] = ranked.products_without(members)

    spread = np.sqrt(_squares_without(x, clusters) * _squares_without(y, clusters))
    return np.asarray(products / np.where(spread > 0, spread, np.nan))


def _ranks(levels: Levels, weights: NDArray[np.float64] | None = None) -> NDArray[np.float64]:
    """Return, for each target, the weight of the lower values less that of the higher ones."""
    at_level = np.bincount(levels, weights).astype(np.float64)
    return np.asarray((2 * at_level.cumsum() - at_level - at_level.sum())[levels])


def _squares_without(levels: Levels, clusters: Levels) -> NDArray[np.float64]:
    """Return Σa² without each cluster. It is (n³ − Σt³) / 3, where t counts each level's ties."""
    ties = np.bincount(levels).astype(np.float64)
    pairs, removed = np.unique(clusters * len(ties) + levels, return_counts=True)
    cluster, level = np.divmod(pairs, len(ties))
    lost = np.bincount(cluster, ties[level] ** 3 - (ties[level] - removed) ** 3)
    remaining = float(len(levels)) - np.bincount(clusters)
    return np.asarray((remaining**3 - (ties**3).sum() + lost) / 3)


class _Ranked:
    """All the targets, prepared for leaving out small clusters."""

    def __init__(self, x: Levels, y: Levels) -> None:
        self.x, self.y = x, y
        self.a, self.b = _ranks(x), _ranks(y)
        # What each member of a cluster adds to −Σaq − Σbp.
        self.single_terms = _ranks(y, self.a) + _ranks(x, self.b)
        self.below_x = np.append(0, np.bincount(x).cumsum())
        self.below_y = np.append(0, np.bincount(y).cumsum())

        # A wavelet matrix of y in the order of x: for each bit from the highest, a running count
        # of the values in which it is clear. Those values then move to the front.
        values = y[np.argsort(x)]
        self.clear_counts = {}
        for bit in reversed(range(len(self.below_y).bit_length())):
            clear = (values >> bit) & 1 == 0
            self.clear_counts[bit] = np.append(0, clear.cumsum())
            values = np.append(values[clear], values[~clear])

    def products_without(self, members: Levels) -> NDArray[np.float64]:
        """Return Σ(a − p)(b − q) over the other targets, for each row of members."""
        x, y = self.x[members], self.y[members]
        everyone = self.a @ self.b + self.single_terms[members].sum(axis=1)
        everyone += self._concordance(x[:, :, None], y[:, None, :]).sum(axis=(1, 2))
        p, q = (np.sign(own[:, :, None] - own[:, None, :]).sum(axis=2) for own in (x, y))
        return np.asarray(everyone - ((self.a[members] - p) * (self.b[members] - q)).sum(axis=1))

    def _concordance(self, x: Levels, y: Levels) -> Levels:
        """Return Σ sign(xᵢ − x) sign(yᵢ − y), using sign(u − v) = 1 − [u < v] − [u < v + 1]."""
        margins = sum(self.below_x[x + step] + self.below_y[y + step] for step in (0, 1))
        corners = sum(self._count_below(x + i, y + j) for i in (0, 1) for j in (0, 1))
        return np.asarray(len(self.x) - margins + corners)

    def _count_below(self, x: Levels, y: Levels) -> Levels:
        """Count the targets that are below both x and y, in one step for each bit of y."""
        end, y = np.broadcast_arrays(self.below_x[x], y)
        start, count = np.zeros_like(end), np.zeros_like(end)
        for bit, clear in self.clear_counts.items():
            is_set = (y >> bit) & 1 == 1
            clear_start, clear_end = clear[start], clear[end]
            count += is_set * (clear_end - clear_start)
            start = np.where(is_set, clear[-1] + start - clear_start, clear_start)
            end = np.where(is_set, clear[-1] + end - clear_end, clear_end)
        return count
