"""Whether a study of profiles shows classes, or only what noise would show.

The null is a Gaussian process of any spectrum, whose modes are linear in the jet. Templates find
"transitions" in those too, so the transitions prove nothing. Classes must pass two tests:

1. The edge and bar templates lie nearer to the modes than the null does.
2. The form changes abruptly. Under the null, the step between a profile's ends falls as cos θ.
   With classes it holds while an edge slides off centre, and collapses when a bar takes over.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from striate.gtt._model.fitting import fit_templates
from striate.gtt._modes.profile_study import ProfileStudy
from striate.gtt._modes.resampling import SIGNIFICANCE, root_mean_square
from striate.gtt.black import apodized_distance
from striate.gtt.geometry import APERTURE, SCALED_POSITIONS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ZONE = 3  # Bins. The paper's transitions are this wide, and errors are shared about as far.
_ABRUPT_FALL = 0.5
_ENDS = 2  # A profile's ends lie beyond this many σ.
_MAD_TO_DEVIATION = 1.4826


@dataclass(frozen=True, eq=False, repr=False)
class ClassEvidence:
    """The result of `class_evidence` for profiles. Pairs are the (light, dark) side of phase 0.

    Attributes
    ----------
    null_distances, template_distances : ndarray, (bins,)
        The normalised apodized distance from each mode to the null, and to the fitted templates.
    p_value : float
        Of the templates being no nearer than the null: a one-sided t-test over runs of three bins.
    sampling_error : float
        The RMS distance from the modes to those of halves of the images; NaN without halves.
    falls, null_falls : (float, float)
        The most of its peak that the step between a profile's ends loses within three bins.
    fall_p_values : (float, float)
        Of a fall so far beyond the null's anywhere, given the scatter from bin to bin.
    phases : ndarray, (bins,)
    modes, null : ndarray, (bins, 64)
    """

    null_distances: NDArray[np.float64]
    template_distances: NDArray[np.float64]
    p_value: float
    sampling_error: float
    falls: tuple[float, float]
    null_falls: tuple[float, float]
    fall_p_values: tuple[float, float]
    phases: NDArray[np.float64]
    modes: NDArray[np.float64]
    null: NDArray[np.float64]

    @property
    def null_error(self) -> float:
        """The RMS of `null_distances`."""
        return root_mean_square(self.null_distances)

    @property
    def template_error(self) -> float:
        """The RMS of `template_distances`."""
        return root_mean_square(self.template_distances)

    @property
    def beats_null(self) -> bool:
        """Whether the templates are nearer to the modes than the null is, at the 5% level."""
        return self.p_value < SIGNIFICANCE and self.template_error < self.null_error

    @property
    def abrupt(self) -> tuple[bool, bool]:
        """Whether the step loses half of its peak within three bins, and not by chance."""
        light, dark = (
            fall >= _ABRUPT_FALL and p < SIGNIFICANCE
            for fall, p in zip(self.falls, self.fall_p_values, strict=True)
        )
        return light, dark

    @property
    def supported(self) -> bool:
        """Whether the templates beat the null, and the form changes abruptly on either side."""
        return self.beats_null and any(self.abrupt)

    @property
    def verdict(self) -> str:
        """The finding, in a few sentences."""
        fit = (
            f"The modes lie {self.template_error:.2f} from edges and bars, and "
            f"{self.null_error:.2f} from those of the nearest Gaussian process"
        )
        if not self.beats_null:
            return (
                f"The classes are not supported. {fit}, so noise explains them about as well or "
                "better, and the fitted transitions are no finding."
            )
        if not self.supported:
            return f"The classes are not supported. {fit}, but the form changes only gradually."
        light, dark = ("abruptly" if abrupt else "gradually" for abrupt in self.abrupt)
        return (
            f"The classes are supported. {fit}. Edges give way {light} to light bars, and {dark} "
            "to dark bars."
        )

    def __repr__(self) -> str:
        return (
            f"ClassEvidence(supported={self.supported}, template_error={self.template_error:.2f}, "
            f"null_error={self.null_error:.2f}, abrupt={self.abrupt})"
        )

    def plot(self) -> Figure:
        """Draw the null beside the modes, and both tests."""
        from striate.plot import draw_profile_evidence

        return draw_profile_evidence(
            SCALED_POSITIONS,
            self.phases,
            modes=self.modes,
            null=self.null,
            steps=(_steps(self.modes), _steps(self.null)),
            distances=(self.template_distances, self.null_distances),
        )


def profile_evidence(study: ProfileStudy) -> ClassEvidence:
    """Test a second-order study of profiles against the null."""
    modes, null = study.mean, study.null
    to_null = apodized_distance(modes, null)
    to_templates = apodized_distance(modes, fit_templates(modes).profiles)
    middle = len(modes) // 2
    steps, null_steps = _steps(modes), _steps(null)
    # A second difference has √6 times the scatter. Its median ignores the jumps that are sought.
    scatter = _MAD_TO_DEVIATION * np.median(np.abs(np.diff(steps - null_steps, 2))) / np.sqrt(6)
    light, dark = (
        _fall(steps[outward], null_steps[outward], float(scatter))
        for outward in (slice(middle, None, -1), slice(middle, None))
    )
    falls, null_falls, p_values = zip(light, dark, strict=True)
    return ClassEvidence(
        null_distances=to_null,
        template_distances=to_templates,
        p_value=_p_of_no_nearer(to_templates, to_null),
        sampling_error=root_mean_square(apodized_distance(study.resampled, modes)),
        falls=falls,
        null_falls=null_falls,
        fall_p_values=p_values,
        phases=study.phases,
        modes=modes,
        null=null,
    )


def _steps(profiles: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return how much higher each profile's right end is than its left."""
    weights = APERTURE * (np.abs(SCALED_POSITIONS) > _ENDS)
    return np.asarray(profiles @ (2 * np.sign(SCALED_POSITIONS) * weights / weights.sum()))


def _p_of_no_nearer(first: NDArray[np.float64], second: NDArray[np.float64]) -> float:
    """Return the p-value of the first distances being no smaller than the second."""
    from scipy.special import stdtr

    runs = np.arange(0, len(first), _ZONE)
    a, b = (np.add.reduceat(values**2, runs) + 1e-30 for values in (first, second))
    gains = np.log(b / a)
    error = gains.std(ddof=1) / np.sqrt(len(runs))
    return float(stdtr(len(runs) - 1, -gains.mean() / max(error, 1e-30)))


def _fall(
    steps: NDArray[np.float64], null_steps: NDArray[np.float64], scatter: float
) -> tuple[float, float, float]:
    """Return the greatest fall of steps that run out from phase 0, the null's, and a p-value."""
    from scipy.special import stdtr

    drops, null_drops = (values[:-_ZONE] - values[_ZONE:] for values in (steps, null_steps))
    excess = (drops - null_drops).max() / max(np.sqrt(2) * scatter, 1e-30)
    # A median of 31 overlapping differences is worth about 10 degrees of freedom. Bonferroni's
    # factor allows for having tried every place, on both sides.
    p_value = min(1, 2 * len(drops) * stdtr(10, -excess))
    return (
        float(drops.max() / np.abs(steps).max()),
        float(null_drops.max() / np.abs(null_steps).max()),
        float(p_value),
    )
