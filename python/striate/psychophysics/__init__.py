"""Human search times, and how well a measure of distinctness agrees with them.

The equations are those of Garcia, Fdez-Valdivia, Fdez-Vidal and Rodriguez-Sanchez, *Visual
distinctness determined by partially invariant features*, sections 6.2 and 6.4.
"""

from striate.psychophysics._scoring import Agreement, agreement, fraction_correct
from striate.psychophysics._subsets import SubsetSearch, choose_subset, search_subsets
from striate.psychophysics._times import (
    DetectionCurve,
    Ranking,
    fit_detection_curve,
    rank_targets,
)

__all__ = [
    "Agreement",
    "DetectionCurve",
    "Ranking",
    "SubsetSearch",
    "agreement",
    "choose_subset",
    "fit_detection_curve",
    "fraction_correct",
    "rank_targets",
    "search_subsets",
]
