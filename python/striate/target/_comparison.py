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
        The default method's term for light that varies too slowly for the bank, and for colour.
    labels : (scales, orientations) ndarray
        Each filter's pattern, or -1 if it is inactive.
    scene_patterns, empty_patterns : (n, H, W) float32 ndarray
        Equation 23 for both images, as they were viewed.
    place : (H, W) float32 ndarray or None
        For the default method, the presence of the scene's region that the target changes most
        (see `striate.rgff.decompose`). The detector looks only there.
    picture : (H, W) float32 ndarray or None
        The grey scene, as it was viewed.
    """

    contributions: NDArray[np.float64]
    light: float
    labels: NDArray[np.int32]
    scene_patterns: NDArray[np.float32]
    empty_patterns: NDArray[np.float32]
    place: NDArray[np.float32] | None = None
    picture: NDArray[np.float32] | None = None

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
        scene, empty = np.transpose(
            [self._in_place(k).max(axis=(1, 2)) for k in range(len(self.contributions))]
        )
        rise = (scene - empty) / np.maximum(scene, np.finfo(np.float32).tiny)
        return int(np.lexsort((self.contributions, rise.round(2)))[-1])

    def detections(self, threshold: float = 0.6) -> NDArray[np.float32]:
        """The detector on the scene and on the empty scene, (2, H, W), as in figures 6-9.

        Values under `threshold` times its largest in the scene become zero.
        """
        if not 0 <= threshold <= 1:
            raise ValueError(f"threshold is {threshold}; it must be from 0 to 1")
        pair = self._in_place(self.detector)
        pair[pair < threshold * pair[0].max()] = 0
        return pair

    def _in_place(self, index: int) -> NDArray[np.float32]:
        pair = np.stack([self.scene_patterns[index], self.empty_patterns[index]])
        return pair if self.place is None else pair * self.place

    def plot(self) -> "Figure":
        """Draw where the target is, the detector, and the patterns that contribute most."""
        from striate.plot import draw_vp_patterns

        patterns = self.scene_patterns, self.empty_patterns
        share = f", of which light and colour are {self.light:.3g}" if self.light else ""
        title = f"VP_T = {self.score:.3g}{share}"
        return draw_vp_patterns(
            *patterns,
            self.contributions,
            self.detections(),
            self.detector,
            title,
            self.picture,
            self.place,
        )
