"""The two estimators of a study's modes, and the defaults that each implies.

"published" follows the paper: it pools all samples, from all five levels of the quad tree. One
photograph can then decide a mode. "robust" differs in three ways, for reasons that
docs/gtt-paper.md gives with their measurements:

1. No image, and no region of one, has more than a small share of a mode's weight.
2. Only the finest level is sampled. Reducing an image averages away its noise, which leaves smooth
   shading as near-perfect ramps, denser than any edge.
3. The aperture holds a fixed fraction of the samples, so that more samples give a steadier mode.
"""

from __future__ import annotations

import math
from typing import Literal

from striate._core import mode as _mode
from striate._core import profiles as _profiles

Method = Literal["robust", "published"]
Levels = Literal["all", "finest", "coarser"]

LEVELS = {
    "all": range(_profiles.LEVELS),
    "finest": range(1),
    "coarser": range(1, _profiles.LEVELS),
}
"""The levels of the quad tree that each choice samples."""

_GROUPS = 32  # The samples are split into up to this many groups, if there are fewer images.
_APERTURE_FRACTION = 1 / 400
_MOST_PESSIMISM = 16  # More would only blur.


def chosen_levels(method: str, levels: str | None) -> str:
    """Return the levels asked for, or else the method's own. Refuse unknown names of either."""
    if method not in ("robust", "published"):
        raise ValueError(f"method must be 'robust' or 'published', not {method!r}")
    if levels not in (None, *LEVELS):
        raise ValueError(f"levels must be one of {', '.join(LEVELS)}, not {levels!r}")
    return levels or ("finest" if method == "robust" else "all")


def chosen_pessimism(method: str, pessimism: float | None, samples: float) -> float:
    """Return the pessimism z asked for, or else the method's own for a bin of so many samples."""
    if pessimism is not None:
        return pessimism
    wanted = math.sqrt(max(samples, 0) * _APERTURE_FRACTION)  # An aperture holds about z² samples.
    return (
        min(max(wanted, _mode.PESSIMISM), _MOST_PESSIMISM)
        if method == "robust"
        else _mode.PESSIMISM
    )


def regions_per_image(method: str, images: int) -> int:
    """Return how many horizontal strips of each image count as groups of their own."""
    return max(1, _GROUPS // images) if method == "robust" and images else 1


def largest_share(method: str, images: int) -> float:
    """Return the most that one group may have of a mode: twice an equal share, or a sixteenth."""
    if method != "robust" or not images:
        return 1
    return 2 / min(images * regions_per_image(method, images), _GROUPS)
