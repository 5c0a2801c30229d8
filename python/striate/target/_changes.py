"""Finding a target from its empty scene."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate.target._viewing import as_pair, changed_marks


def changed_mask(
    scene: ArrayLike,
    empty: ArrayLike,
    *,
    ignore: ArrayLike | None = None,
    threads: int | None = None,
) -> NDArray[np.bool_]:
    """Find the target as the place where a scene differs from its empty scene.

    Compression noise and stray specks are passed over, and gaps inside the target are closed.

    Examples
    --------
    >>> empty = np.zeros((20, 20))
    >>> scene = empty.copy()
    >>> scene[5:9, 5:10] = 1
    >>> int(changed_mask(scene, empty).sum())
    20
    """
    mask = changed_marks(*as_pair(scene, empty), ignore, threads).view(np.bool_)
    if not mask.any():
        raise ValueError(
            "no target stands out between the scene and the empty scene: they are the same, or "
            "differ everywhere; give a mask"
        )
    return mask
