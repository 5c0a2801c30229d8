"""Minimax paths, and clusters cut from them."""

import operator
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_numbers, thread_count
from striate._core import minimax as _minimax
from striate._memory import require_memory

Method = Literal["default", "published"]


def is_published(method: Method) -> bool:
    """Whether `method` asks for the paper's own rules."""
    if method not in ("default", "published"):
        raise ValueError(f"method is {method!r}; it must be 'default' or 'published'")
    return method == "published"


def as_seed(seed: int) -> int:
    """`seed`, once it is known to suit the core's generator."""
    if not 0 <= operator.index(seed) < 2**64:
        raise ValueError(f"seed is {seed}; it must be from 0 to 2**64 - 1")
    return operator.index(seed)


def _as_distances(distances: ArrayLike) -> NDArray[np.float64]:
    array = as_numbers(distances, "distances")
    if array.ndim != 2 or array.shape[0] != array.shape[1]:
        hint = "; expand it with scipy.spatial.distance.squareform" if array.ndim == 1 else ""
        raise ValueError(f"distances must be square, but its shape is {array.shape}{hint}")
    if len(array) > _minimax.MAX_ITEMS:
        raise ValueError(f"there are {len(array)} items; the limit is {_minimax.MAX_ITEMS}")
    require_memory(8 * array.size, f"a matrix of {len(array)} items")
    return np.require(array, np.float64, ["C", "A"])


@checked
def minimax_distances(distances: ArrayLike, *, threads: int | None = None) -> NDArray[np.float64]:
    """For each pair, find the least over all paths of the path's longest step.

    These are RGFF's equations 17-19, and the merge heights of single linkage.

    Parameters
    ----------
    distances : (n, n) array_like
        Symmetric and non-negative, with a zero diagonal. Infinity means "no link".
    threads : int, optional

    Returns
    -------
    (n, n) ndarray

    Examples
    --------
    >>> x = np.array([0, 2, 4, 4, 10])
    >>> minimax_distances(abs(x[:, None] - x))[0].tolist()
    [0.0, 2.0, 2.0, 2.0, 6.0]
    """
    return _minimax.distances(_as_distances(distances), thread_count(threads))


@checked
def minimax_clusters(
    distances: ArrayLike,
    *,
    min_size: int | None = None,
    method: Method = "default",
    seed: int = 0,
    threads: int | None = None,
) -> NDArray[np.int32]:
    """Find clusters of any shape and density, without being told how many.

    A cluster is a branch of the single-linkage tree whose gap to the rest is too wide to be
    chance, given the number and lengths of its own links. Of nested clusters the smallest are
    taken. An outlier joins its nearest neighbour's cluster, unless no path links it to one.

    Parameters
    ----------
    distances : (n, n) array_like
        As for `minimax_distances`.
    min_size : int, optional
        The fewest items in a cluster: by default 3. Fewer than 10 items may also come in pairs.
    method : {"default", "published"}
        "published" is the RGFF paper's cut instead, for up to 1024 items: from a random item, take
        all up to the first rise in minimax cost, and repeat. It has no `min_size`.
    seed : int
        For the published cut only.
    threads : int, optional

    Returns
    -------
    (n,) ndarray
        Labels from 0, in order of first appearance.

    Examples
    --------
    >>> x = np.array([0, 1, 2, 20, 21, 23])
    >>> minimax_clusters(abs(x[:, None] - x)).tolist()
    [0, 0, 0, 1, 1, 1]
    """
    matrix = _as_distances(distances)
    if is_published(method):
        return _minimax.seeded_clusters(matrix, as_seed(seed), thread_count(threads))
    if min_size is not None and operator.index(min_size) < 2:
        raise ValueError(f"min_size is {min_size}; it must be 2 or more")
    return _minimax.clusters(matrix, min_size or 0, thread_count(threads))
