"""VP_T: how much a target changes a scene's visual patterns (RGFF equations 23-27)."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import output, thread_count
from striate._core import rgff as stages
from striate._core import target as core
from striate.minimax import Method
from striate.rgff import DEFAULT_BANK, FEATURES, as_options, attend, decompose, spectrum_of
from striate.target._comparison import PatternComparison
from striate.target._pairs import ViewedPair, as_grey, make_pair

_REGIONS = 8


def _changed_place(viewed: ViewedPair, threads: int | None) -> NDArray[np.float32] | None:
    """The presence of the scene's region that best matches where the two pictures differ."""
    scene, empty, _ = viewed
    presence = decompose(scene, _REGIONS, arrangement="regions", threads=threads).presence
    if scene.ndim != empty.ndim:
        scene, empty = as_grey(scene), as_grey(empty)
    first, second = (
        one / (np.iinfo(one.dtype).max if one.dtype.kind == "u" else 1) for one in (scene, empty)
    )
    change = np.atleast_3d(abs(first - second)).sum(axis=-1)
    if not len(presence) or not change.any():
        return None
    change = (change / change.max()).astype(np.float32)
    matches = [np.vdot(one, change) / (np.linalg.norm(one) + 1e-9) for one in presence]
    return np.array(presence[np.argmax(matches)])


def compare_viewed(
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
        clusterings = [core.target_clusters(plan, *pair, count)] * len(subsets)

    groups = list(dict.fromkeys(tuple(group) for one in clusterings for group in core.members(one)))
    shape = (2, len(groups), *pair[0].shape[:2]) if pictures else (2, 0, 0, 0)
    maps = output(None, shape, np.float32, pair[0])
    compared = core.compare_patterns(spectra[0], spectra[1], groups, measured, maps, blank, count)
    differences = dict(zip(groups, compared, strict=True))
    light = core.light_contribution(*pair, measured, blank, count)
    picture = place = None
    if pictures:
        picture = as_grey(pair[0]).astype(np.float32)
        place = None if published else _changed_place(viewed, threads)
    return [
        PatternComparison(
            np.array(
                core.pattern_contributions(
                    [differences[tuple(g)] for g in core.members(clusters)], one
                )
            ),
            light if "energy" in subset else 0.0,
            clusters.labels.reshape(DEFAULT_BANK.shape),
            maps[0],
            maps[1],
            place,
            picture,
        )
        for clusters, one, subset in zip(clusterings, pooling, subsets, strict=True)
    ]


def _subset(features: str | Iterable[str]) -> list[tuple[str, ...]]:
    return [(features,) if isinstance(features, str) else tuple(features)]


@checked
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

    It averages over the whole view, so compare views of one size. To
    predict how soon people find a target, use `distinctness`.

    Parameters
    ----------
    scene, empty : (H, W) or (H, W, 3) array_like
        With and without the target. Values are used as stored, and their mean must be positive.
        A second photograph is first matched in shift and exposure, as for `changed_mask`.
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
    >>> import numpy as np
    >>> empty = 0.4 + 0.2 * np.random.default_rng(0).random((96, 96))
    >>> target = np.pad(np.ones((16, 16)), 40)
    >>> vp(empty, empty)
    0.0
    >>> vp(empty + 0.2 * target, empty) > vp(empty + 0.02 * target, empty)
    True
    """
    viewed = make_pair(scene, empty, pixels_per_degree, surround, ignore, threads).viewed(threads)
    return compare_viewed(viewed, _subset(features), method, seed, threads)[0].score


@checked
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
    >>> import numpy as np
    >>> empty = 0.4 + 0.2 * np.random.default_rng(0).random((96, 96))
    >>> scene = empty + np.pad(np.full((16, 16), 0.3), 40)
    >>> with_target, without = vp_comparison(scene, empty).detections()
    >>> bool(with_target.any()), bool(without.any())
    (True, False)
    """
    viewed = make_pair(scene, empty, pixels_per_degree, surround, ignore, threads).viewed(threads)
    return compare_viewed(viewed, _subset(features), method, seed, threads, pictures=True)[0]


@checked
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
    >>> import numpy as np
    >>> empty = 0.4 + 0.2 * np.random.default_rng(0).random((96, 96))
    >>> scene = empty + np.pad(np.full((16, 16), 0.3), 40)
    >>> scores = vp_subsets(scene, empty)
    >>> scores["phase", "energy"] == vp(scene, empty, features=("phase", "energy"))
    True
    """
    subsets = [subset for size in range(1, 6) for subset in combinations(FEATURES, size)]
    viewed = make_pair(scene, empty, pixels_per_degree, surround, ignore, threads).viewed(threads)
    results = compare_viewed(viewed, subsets, method, seed, threads)
    return {subset: result.score for subset, result in zip(subsets, results, strict=True)}
