"""VP_T, pattern by pattern."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from striate._arguments import checked

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@checked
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
        from striate.plot._vp import draw_vp_patterns

        patterns = self.scene_patterns, self.empty_patterns
        share = f", of which light is {self.light:.3g}" if self.light else ""
        title = f"VP_T = {self.score:.3g}{share}"
        return draw_vp_patterns(
            *patterns, self.contributions, self.detections(), self.detector, title
        )
