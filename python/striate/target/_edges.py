"""GabRat, the ratio of false edges to true ones along a target's outline."""

from __future__ import annotations

from numpy.typing import ArrayLike

from striate._arguments import checked
from striate._arrays import thread_count
from striate._core import target as core
from striate.target._viewing import prepare


@checked
def gabrat(
    scene: ArrayLike,
    mask: ArrayLike,
    *,
    sigma: float = 3.0,
    angles: int | None = None,
    pixels_per_degree: float | None = None,
    surround: ArrayLike | None = None,
    ignore: ArrayLike | None = None,
    threads: int | None = None,
) -> float:
    """Measure how much false edges disrupt the target's outline (Troscianko et al. 2017).

    At each outline pixel, one odd Gabor filter lies along the outline and one across it. GabRat is
    the mean of ``across / (across + along)``: 0 for a clean outline, 0.5 for none at all, and more
    where markings cut through it. Lower is easier to see.

    Parameters
    ----------
    scene : array_like, (H, W) or (H, W, 3)
        Values are used as stored, and colour becomes grey. Pass one channel to measure it.
    mask : array_like, (H, W)
        The target.
    sigma : float
        The filters' size, in pixels at 32 per degree, or in the scene's own without a scale.
    angles : int, optional
        4 gives the classic measure, which is micaToolbox's if the scene is L*. Its fixed angles
        make it depend on how the target is turned. By default the filters turn with the outline.
    pixels_per_degree, surround, ignore
        See `striate.target`. Outline within 4 sigma of anything ignored is left out. If a surround
        mask touches the target, only the outline that it touches counts.
    threads : int, optional
        Default: every CPU.

    Examples
    --------
    >>> import numpy as np
    >>> y, x = np.mgrid[-50:50, -50:50]
    >>> disk = np.hypot(x, y) < 30
    >>> spokes = np.sin(20 * np.arctan2(y, x))
    >>> gabrat(disk, disk) < 0.05, gabrat(disk * spokes, disk) > 0.5
    (True, True)
    """
    pixels, target, viewing = prepare(scene, mask, pixels_per_degree, surround, ignore, threads)
    return core.gabrat(pixels, target, sigma, angles, viewing, thread_count(threads))
