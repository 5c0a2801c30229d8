"""The search for the feature subset whose VP_T agrees best with people (section 6.4)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate.psychophysics._scoring import as_floats, correctly_classified, paired, spearman
from striate.target import vp_subsets

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Subset = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class SubsetSearch:
    """The outcome of choosing among feature subsets.

    Attributes
    ----------
    best : tuple of str
        The subset with the highest P_cc.
    in_sample : float
        Its P_cc on the targets that chose it. The best of 31 tries flatters itself.
    cross_validated : float
        P_cc when each target is judged by the subset that the other targets choose. Quote this.
    fractions : dict
        Every subset's P_cc.
    scores : dict
        Every subset's score for each target.
    """

    best: Subset
    in_sample: float
    cross_validated: float
    fractions: dict[Subset, float] = field(repr=False)
    scores: dict[Subset, NDArray[np.float64]] = field(repr=False)

    def plot(self) -> Figure:
        """Draw every subset's P_cc beside the cross-validated score."""
        from striate.plot import draw_subset_bars

        return draw_subset_bars(self.fractions, self.cross_validated)


@checked
def choose_subset(scores: Mapping[Subset, ArrayLike], groups: ArrayLike) -> SubsetSearch:
    """Choose among measures already computed, and cross-validate the choice.

    P_cc moves in steps, so ties are common. They go to the higher rank correlation with the
    groups, and then to the subset with fewer features.

    Parameters
    ----------
    scores : mapping
        Each subset's score for every target.
    groups : array_like
        People's groups for three or more targets; 0 is the most distinct.

    Examples
    --------
    >>> choose_subset({("phase",): [1, 2, 4, 3], ("energy",): [4, 3, 2, 1]}, [0, 0, 1, 1])
    SubsetSearch(best=('energy',), in_sample=1.0, cross_validated=1.0)
    """
    table = {subset: paired(values, groups, "groups")[0] for subset, values in scores.items()}
    labels = as_floats(groups, "groups")
    if not table or len(labels) < 3:
        raise ValueError("choosing a subset needs scores for 3 or more targets")

    subsets, matrix = list(table), np.array(list(table.values()))

    def best_on(kept: NDArray[np.intp]) -> int:
        fractions = correctly_classified(matrix[:, kept], labels[kept]).mean(axis=1)
        correlations = np.nan_to_num(spearman(matrix[:, kept], -labels[kept]))
        merits = np.array([*map(len, subsets)]), -correlations.round(12), -fractions.round(12)
        return int(np.lexsort(merits)[0])

    everyone, correct = np.arange(len(labels)), correctly_classified(matrix, labels)
    held_out = [correct[best_on(np.delete(everyone, target)), target] for target in everyone]
    fractions = dict(zip(subsets, correct.mean(axis=1).tolist(), strict=True))
    best = subsets[best_on(everyone)]
    return SubsetSearch(best, fractions[best], float(np.mean(held_out)), fractions, table)


@checked
def search_subsets(
    pairs: Iterable[tuple[ArrayLike, ArrayLike]], groups: ArrayLike, **options: Any
) -> SubsetSearch:
    """Find which of the 31 subsets of VP_T's five features ranks targets most as people do.

    Each scene is filtered once for all subsets, and only one is held at a time.

    Parameters
    ----------
    pairs : iterable of (scene, empty)
        Each target's scene, with and without it.
    groups : array_like
        People's groups, as from `rank_targets`; 0 is the most distinct.
    **options
        Passed to `striate.target.vp_subsets`.
    """
    scores: dict[Subset, list[float]] = {}
    for scene, empty in pairs:
        for subset, value in vp_subsets(scene, empty, **options).items():
            scores.setdefault(subset, []).append(value)
    return choose_subset(scores, groups)
