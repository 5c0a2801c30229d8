"""Finding a target from its empty scene."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate.target._pairs import Pair, make_pair


@checked
def changed_mask(
    scene: ArrayLike,
    empty: ArrayLike,
    *,
    ignore: ArrayLike | None = None,
    threads: int | None = None,
) -> NDArray[np.bool_]:
    """Find the target as the place where a scene differs from its empty scene.

    The empty scene may be a second photograph: it is first matched to the scene in shift and
    exposure. Noise and stray specks are passed over, and gaps inside the target are closed.

    Raises
    ------
    ValueError
        If the two are on different scales, or no compact change remains.

    Examples
    --------
    >>> empty = np.zeros((20, 20))
    >>> scene = empty.copy()
    >>> scene[5:9, 5:10] = 1
    >>> int(changed_mask(scene, empty).sum())
    20
    """
    return required_target(make_pair(scene, empty, ignore=ignore, threads=threads), threads)


def required_target(pair: Pair, threads: int | None) -> NDArray[np.bool_]:
    """Return where a pair differs, or refuse it."""
    if not (mask := pair.target(threads)).any():
        raise ValueError(
            "no target stands out between the scene and the empty scene: they are the same, or "
            "differ everywhere; give a mask"
        )
    return mask
