"""VP_T: how much a target changes a scene's visual patterns (RGFF equations 23-27)."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arrays import output, thread_count
from striate._core import rgff as stages
from striate.minimax import Method
from striate.rgff._options import FEATURES, as_options
from striate.rgff._pipeline import DEFAULT_BANK, attend, spectrum_of
from striate.target.viewing import ViewedPair, viewed_pair

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class PatternComparison:
    """VP_T, pattern by pattern.

    Attributes
    ----------
    contributions : (n,) ndarray
        Each pattern's term of equation 27.
    light : float
        The default method's term for light that varies too slowly for the bank.
    labels : (scales, orientations) ndarray
        Each filter's pattern, or -1 if it is inactive.
    scene_patterns, empty_patterns : (n, H, W) float32 ndarray
        Equation 23 for both images, as they were viewed.
    """

    contributions: NDArray[np.float64]
    light: float
    labels: NDArray[np.int32]
    scene_patterns: NDArray[np.float32]
    empty_patterns: NDArray[np.float32]

    def __repr__(self) -> str:
        return f"PatternComparison(score={self.score:.4g}, patterns={len(self.contributions)})"

    @property
    def score(self) -> float:
        """VP_T: the sum of `contributions` and `light`."""
        return float(self.contributions.sum()) + self.light

    @property
    def detector(self) -> int:
        """The "target detector": the pattern whose highest point the target raises most."""
        if not len(self.contributions):
            raise ValueError("the scene is constant, so it has no patterns")
        scene, empty = (p.max(axis=(1, 2)) for p in (self.scene_patterns, self.empty_patterns))
        rise = (scene - empty) / np.maximum(scene, np.finfo(np.float32).tiny)
        return int(np.lexsort((self.contributions, rise.round(2)))[-1])

    def detections(self, threshold: float = 0.6) -> NDArray[np.float32]:
        """The detector on the scene and on the empty scene, (2, H, W), as in figures 6-9.

        Values under `threshold` times its largest in the scene become zero.
        """
        if not 0 <= threshold <= 1:
            raise ValueError(f"threshold is {threshold}; it must be from 0 to 1")
        index = self.detector
        pair = np.stack([self.scene_patterns[index], self.empty_patterns[index]])
        pair[pair < threshold * pair[0].max()] = 0
        return pair

    def plot(self) -> "Figure":
        """Draw the thresholded detector and the patterns that contribute most, in both images."""
        from striate.plot.rgff import comparison_figure

        patterns = self.scene_patterns, self.empty_patterns
        share = f", of which light is {self.light:.3g}" if self.light else ""
        title = f"VP_T = {self.score:.3g}{share}"
        return comparison_figure(
            *patterns, self.contributions, self.detections(), self.detector, title
        )


def _compare(
    viewed: ViewedPair,
    subsets: list[tuple[str, ...]],
    method: Method,
    seed: int,
    threads: int | None,
    *,
    pictures: bool = False,
) -> list[PatternComparison]:
    """One comparison per subset, from one filtering. Pictures are for a single subset."""
    pooling = [as_options(subset, method, None, seed) for subset in subsets]
    count, published = thread_count(threads), method == "published"
    pair, blank = viewed[:2], viewed[2]
    spectra = [spectrum_of(pixels, DEFAULT_BANK, threads) for pixels in pair]

    measured = as_options(set().union(*subsets), method, None, seed)
    if published:  # the paper clusters by the features that it compares
        activity, table = attend(spectra[0], measured, count)
        clusterings = [
            stages.cluster_filters(activity, stages.filter_distances(table, one, count), one, count)
            for one in pooling
        ]
    else:
        plan = DEFAULT_BANK._plan(pair[0].shape[:2], threads)
        clusterings = [stages.target_clusters(plan, *pair, count)] * len(subsets)

    groups = list(dict.fromkeys(tuple(group) for one in clusterings for group in one.members))
    shape = (2, len(groups), *pair[0].shape[:2]) if pictures else (2, 0, 0, 0)
    maps = output(None, shape, np.float32, pair[0])
    compared = stages.compare_patterns(spectra[0], spectra[1], groups, measured, maps, blank, count)
    differences = dict(zip(groups, compared, strict=True))
    light = stages.light_contribution(*pair, measured, blank, count)
    return [
        PatternComparison(
            stages.pattern_contributions([differences[tuple(g)] for g in clusters.members], one),
            light if "energy" in subset else 0.0,
            clusters.labels.reshape(DEFAULT_BANK.shape),
            *maps,
        )
        for clusters, one, subset in zip(clusterings, pooling, subsets, strict=True)
    ]


def _subset(features: str | Iterable[str]) -> list[tuple[str, ...]]:
    return [(features,) if isinstance(features, str) else tuple(features)]


def vp(
    scene: ArrayLike,
    empty: ArrayLike,
    *,
    features: str | Iterable[str] = FEATURES,
    method: Method = "default",
    pixels_per_degree: float | None = None,
    surround: ArrayLike | None = None,
    ignore: ArrayLike | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> float:
    """Measure how much a target changes the scene's visual patterns: the paper's VP_T.

    It sees luminance alone, and averages over the whole view, so compare views of one size. To
    predict how soon people find a target, use `distinctness`.

    Parameters
    ----------
    scene, empty : (H, W) or (H, W, 3) array_like
        With and without the target. Values are used as stored, and their mean must be positive.
    features : names
        Any of "phase", "energy", "std", "contrast" and "entropy" (the paper's T1-T5).
    method : {"default", "published"}
        The default compares texture, in units of the empty scene's own variation, and rises with
        the target's contrast. "published" follows the text, which compares point by point and
        normalises by the pair's own largest difference, so cancelling that contrast.
    pixels_per_degree, surround, ignore : optional
        The scale, the region to compare and what to leave out, as for `distinctness`.
    seed : int
        For the published method's clustering.
    threads : int, optional

    Returns
    -------
    float
        0 for identical images. Multiplying both by one gain does not change it.

    See Also
    --------
    vp_comparison : Each pattern's contribution, and pictures.
    vp_subsets : All 31 subsets of the features at once.

    Examples
    --------
    >>> empty = 0.4 + 0.2 * np.random.default_rng(0).random((96, 96))
    >>> target = np.pad(np.ones((16, 16)), 40)
    >>> vp(empty, empty)
    0.0
    >>> vp(empty + 0.2 * target, empty) > vp(empty + 0.02 * target, empty)
    True
    """
    viewed = viewed_pair(scene, empty, pixels_per_degree, surround, ignore, threads)
    return _compare(viewed, _subset(features), method, seed, threads)[0].score


def vp_comparison(
    scene: ArrayLike,
    empty: ArrayLike,
    *,
    features: str | Iterable[str] = FEATURES,
    method: Method = "default",
    pixels_per_degree: float | None = None,
    surround: ArrayLike | None = None,
    ignore: ArrayLike | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> PatternComparison:
    """As `vp`, with each pattern's contribution and pictures.

    Examples
    --------
    >>> empty = 0.4 + 0.2 * np.random.default_rng(0).random((96, 96))
    >>> scene = empty + np.pad(np.full((16, 16), 0.3), 40)
    >>> with_target, without = vp_comparison(scene, empty).detections()
    >>> bool(with_target.any()), bool(without.any())
    (True, False)
    """
    viewed = viewed_pair(scene, empty, pixels_per_degree, surround, ignore, threads)
    return _compare(viewed, _subset(features), method, seed, threads, pictures=True)[0]


def vp_subsets(
    scene: ArrayLike,
    empty: ArrayLike,
    *,
    method: Method = "default",
    pixels_per_degree: float | None = None,
    surround: ArrayLike | None = None,
    ignore: ArrayLike | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> dict[tuple[str, ...], float]:
    """As `vp`, for all 31 subsets of the features (section 6.4), which share the filtering.

    Examples
    --------
    >>> empty = 0.4 + 0.2 * np.random.default_rng(0).random((96, 96))
    >>> scene = empty + np.pad(np.full((16, 16), 0.3), 40)
    >>> scores = vp_subsets(scene, empty)
    >>> scores["phase", "energy"] == vp(scene, empty, features=("phase", "energy"))
    True
    """
    subsets = [subset for size in range(1, 6) for subset in combinations(FEATURES, size)]
    viewed = viewed_pair(scene, empty, pixels_per_degree, surround, ignore, threads)
    results = _compare(viewed, subsets, method, seed, threads)
    return {subset: result.score for subset, result in zip(subsets, results, strict=True)}
