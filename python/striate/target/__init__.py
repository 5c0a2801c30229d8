"""How easily people will find a target in a scene.

`distinctness` is the measure to reach for. `vp` is the RGFF paper's, and `gabrat` the usual
measure of edge disruption. They share three keywords:

pixels_per_degree : float, optional
    The scene's pixels per degree of the observer's visual angle. With it, the camera's resolution
    does not change the answer.
surround : array_like or float, optional
    What the target is compared against: a mask, or a margin in degrees around the target's
    bounding box. By default, the rest of the scene.
ignore : array_like, optional
    A mask of rulers, grey cards and the like, whose pixels then have no effect.
"""

from striate.target._changes import changed_mask
from striate.target._comparison import PatternComparison
from striate.target._edges import gabrat
from striate.target._measure import Distinctness, distinctness
from striate.target._model import PARTS, DistinctnessModel, fit_distinctness
from striate.target._retouch import empty_scene
from striate.target._table import DistinctnessTable, distinctness_table
from striate.target._vp import vp, vp_comparison, vp_subsets

__all__ = [
    "PARTS",
    "Distinctness",
    "DistinctnessModel",
    "DistinctnessTable",
    "PatternComparison",
    "changed_mask",
    "distinctness",
    "distinctness_table",
    "empty_scene",
    "fit_distinctness",
    "gabrat",
    "vp",
    "vp_comparison",
    "vp_subsets",
]
