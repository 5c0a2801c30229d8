"""Whether a study of patches shows sharp classes, or only what noise would show.

The null is as for profiles: modes that are linear in the jet. There are no templates in 2-D, so
the two tests compare neighbouring cells, which have no patch in common:

1. The modes depart from the null. Neighbours share a real departure, but not a sampling error.
2. The form changes faster across the borders of `fit_patch_classes` than within its classes.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from striate.gtt._model.likeness import form_distances
from striate.gtt._model.patch_model import PATCH_CLASSES, group_cells
from striate.gtt._modes.patch_study import PatchStudy
from striate.gtt._modes.resampling import SIGNIFICANCE, root_mean_square
from striate.gtt._sampling.disk import APERTURE, as_samples

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FEWEST_CELLS = 2 * PATCH_CLASSES
"""With fewer, hardly any neighbours share a class."""

# Cells are wide, and a collection mixes spectra, so noise too shares a departure of about 0.03.
_LEAST_DEPARTURE = 0.06
_SHARP = 2


@dataclass(frozen=True, eq=False, repr=False)
class PatchEvidence:
    """The result of `class_evidence` for patches.

    Attributes
    ----------
    null_error : float
        The RMS normalised apodized distance from the modes to the null.
    sampling_error : float
        The same from the modes to those of halves of the images; NaN without halves.
    departure : float
        The part of `null_error` that neighbouring cells share.
    p_value : float
        Of their sharing none: a one-sided t-test over pairs of neighbours.
    changes : ndarray, (pairs,)
        The distance between each two neighbours' modes, over that between the null's.
    borders : ndarray of bool, (pairs,)
        Whether the two are in different classes.
    border_p_value : float
        Of changes being no greater across borders, by Mann and Whitney's test.
    modes, null : ndarray, (polarities, bends, twists, 19, 19)
    shapes : ndarray, (polarities, bends, twists, 3)
    """

    null_error: float
    sampling_error: float
    departure: float
    p_value: float
    changes: NDArray[np.float64]
    borders: NDArray[np.bool_]
    border_p_value: float
    modes: NDArray[np.float64]
    null: NDArray[np.float64]
    shapes: NDArray[np.float64]

    @property
    def beats_null(self) -> bool:
        """Whether neighbours share a departure of 0.06 or more, at the 5% level."""
        return self.p_value < SIGNIFICANCE and self.departure >= _LEAST_DEPARTURE

    @property
    def sharpness(self) -> float:
        """The median change across borders, over that within classes. A continuum gives 1."""
        if self.borders.all():
            return np.nan
        return float(np.median(self.changes[self.borders]) / np.median(self.changes[~self.borders]))

    @property
    def abrupt(self) -> bool:
        """Whether the `sharpness` is 2 or more, and not by chance."""
        return self.sharpness >= _SHARP and self.border_p_value < SIGNIFICANCE

    @property
    def supported(self) -> bool:
        """Whether the modes depart from the null, and change abruptly between classes."""
        return self.beats_null and self.abrupt

    @property
    def verdict(self) -> str:
        """The finding, in a few sentences."""
        if not self.beats_null:
            return (
                "The classes are not supported. The modes cannot be told from those of a Gaussian "
                f"process: neighbouring cells share a departure of only {self.departure:.2f}."
            )
        finding = "The classes are supported." if self.abrupt else "There are no sharp classes."
        return (
            f"{finding} The modes depart by {self.departure:.2f} from those of the nearest "
            f"Gaussian process, {'and' if self.abrupt else 'but'} the form changes "
            f"{self.sharpness:.1f} times as fast across the classes' borders as within them."
        )

    def __repr__(self) -> str:
        return (
            f"PatchEvidence(supported={self.supported}, departure={self.departure:.2f}, "
            f"sharpness={self.sharpness:.2f})"
        )

    def plot(self) -> Figure:
        """Draw the null beside the modes, and the changes between neighbours."""
        from striate.plot import draw_patch_evidence

        return draw_patch_evidence(self.modes, self.null, self.shapes, self.changes, self.borders)


def patch_evidence(study: PatchStudy) -> PatchEvidence:
    """Test a second-order study of patches against the null."""
    from scipy.stats import mannwhitneyu, ttest_1samp

    modes, null = study.mean, study.null
    first, second = _neighbours(study.grid)
    lengths = np.sqrt(as_samples(modes) ** 2 @ APERTURE)
    residuals = as_samples(modes - null) / lengths[:, None]
    shared = (residuals[first] * residuals[second]) @ APERTURE

    groups = group_cells(form_distances(modes), PATCH_CLASSES)
    borders = groups[first] != groups[second]
    # Cells are unevenly spaced, and the null says how much change that alone would bring.
    changes = study.distance(modes[first], modes[second]) / study.distance(
        null[first], null[second]
    )
    across, within = changes[borders], changes[~borders]
    return PatchEvidence(
        null_error=root_mean_square(study.distance(modes, null)),
        sampling_error=root_mean_square(study.distance(study.resampled, modes)),
        departure=float(np.sqrt(max(shared.mean(), 0))),
        p_value=float(ttest_1samp(shared, 0, alternative="greater").pvalue),
        changes=changes,
        borders=borders,
        border_p_value=float(mannwhitneyu(across, within, alternative="greater").pvalue)
        if len(within)
        else 1,
        modes=modes.reshape(*study.grid, *modes.shape[1:]),
        null=null.reshape(*study.grid, *null.shape[1:]),
        shapes=study.shapes.reshape(*study.grid, 3),
    )


def _neighbours(grid: tuple[int, ...]) -> NDArray[np.intp]:
    """Return the (2, pairs) cells that lie side by side along any axis."""
    cells = np.arange(np.prod(grid)).reshape(grid)
    sides = [[np.delete(cells, end, axis).ravel() for end in (-1, 0)] for axis in range(len(grid))]
    return np.concatenate(sides, axis=1)
