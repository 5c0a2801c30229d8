"""The edge and bar model of a study (the paper's section 4), with its uncertainty."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arrays import as_numbers
from striate.gtt.black import apodized_distance
from striate.gtt.fitting import Fit, fit_profiles, fit_step
from striate.gtt.geometry import SAMPLES
from striate.gtt.results import Saved
from striate.gtt.settings import bin_phases
from striate.gtt.study import ProfileStudy
from striate.gtt.support import margin

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FEWEST_BINS = 3

PARAMETERS = (
    "light_transition",
    "dark_transition",
    "edge_blur",
    "light_bar_blur",
    "dark_bar_blur",
    "light_bar_half_width",
    "dark_bar_half_width",
)


@dataclass(frozen=True, eq=False, repr=False)
class TemplateModel(Saved):
    """The result of `fit_templates`. Lengths are in units of σ, and pairs are (light, dark).

    Attributes
    ----------
    transitions : (float, float)
        The phases at which an edge and a bar have equal weight. ∓π/2 where there is no such bar.
    edge_blur : float
    bar_blurs, bar_half_widths : (float, float)
        NaN for a template that no bin uses. A half-width below the blur is poorly determined.
    error : float
        The RMS normalised apodized distance between the model and the mean profiles.
    phases : ndarray, (bins,)
    weights : ndarray, (bins, 3)
        The shares of light bar, edge and dark bar in each bin's jet. Rows sum to 1.
    shifts, gains : ndarray, (bins, 3)
        Each template's centre (NaN where unused) and height.
    edge_shape : ndarray, (6,)
        Blur, the third-derivative term's scale and weight, and the linear, cubic and quintic terms.
    profiles : ndarray, (bins, 64)
        The model's profiles.
    intervals : dict
        A 95% interval for each of `parameters`, from resampling whole images. NaN if the study
        was not resampled.
    """

    transitions: tuple[float, float]
    edge_blur: float
    bar_blurs: tuple[float, float]
    bar_half_widths: tuple[float, float]
    error: float
    phases: NDArray[np.float64]
    weights: NDArray[np.float64]
    shifts: NDArray[np.float64]
    gains: NDArray[np.float64]
    edge_shape: NDArray[np.float64]
    profiles: NDArray[np.float64]
    intervals: dict[str, tuple[float, float]]

    _FORMAT = ("texton model", 1)
    _TUPLES = ("transitions", "bar_blurs", "bar_half_widths")

    @property
    def parameters(self) -> dict[str, float]:
        """The transitions, blurs and half-widths, by name."""
        values = (*self.transitions, self.edge_blur, *self.bar_blurs, *self.bar_half_widths)
        return dict(zip(PARAMETERS, values, strict=True))

    def __repr__(self) -> str:
        light, dark = self.transitions
        return (
            f"TemplateModel(transitions=({light:.2f}, {dark:.2f}), "
            f"edge_blur={self.edge_blur:.2f}, error={self.error:.2f})"
        )

    def plot(self) -> Figure:
        """Draw the paper's figure 9."""
        from striate.plot.templates import draw_model

        return draw_model(self)

    def _encoded(self) -> dict[str, Any]:
        return {"intervals": [self.intervals[name] for name in PARAMETERS]}

    @classmethod
    def _decoded(cls, saved: dict[str, Any]) -> dict[str, Any]:
        return {"intervals": _named(saved["intervals"])}


def fit_templates(study: ProfileStudy | ArrayLike) -> TemplateModel:
    """Explain a study's profiles by a light bar, an edge and a dark bar, shifted and scaled.

    The phases fall into three runs, one for each template. Up to two bins on either side of a
    change are mixtures, where that halves their squared error.

    Parameters
    ----------
    study : ProfileStudy, or array_like of shape (bins, 64) or (repeats, bins, 64)
        A second-order study, or profiles at equal steps of phase. Repeats are averaged.

    Examples
    --------
    >>> from striate import gtt
    >>> phases = (np.arange(33) - 16) * np.pi / 33
    >>> model = gtt.fit_templates(gtt.icon(phases, "total-variation"))
    >>> model.weights[[0, 16, 32]].round()
    array([[1., 0., 0.],
           [0., 1., 0.],
           [0., 0., 1.]])
    """
    mean = _mean_profiles(getattr(study, "profiles", study))  # type: ignore[arg-type]
    unit = float(np.abs(mean).max())
    scaled = mean / unit
    fit = fit_profiles(scaled)
    values = _parameters(fit)
    halves: NDArray[np.float64] = np.empty((0, *mean.shape))
    images = 0
    if isinstance(study, ProfileStudy):
        halves, images = study.resampled, len(study.images)
    others = [_parameters(fit_profiles(half)) for half in halves if np.isfinite(half).all()]
    reach = margin(values, np.reshape(others, (-1, len(values))), images)
    lowest, highest = [-np.pi / 2] * 2 + [0] * 5, [np.pi / 2] * 2 + [np.inf] * 5
    light, dark, edge_blur, light_blur, dark_blur, light_width, dark_width = values.tolist()
    return TemplateModel(
        transitions=(light, dark),
        edge_blur=edge_blur,
        bar_blurs=(light_blur, dark_blur),
        bar_half_widths=(light_width, dark_width),
        error=float(np.sqrt(np.mean(apodized_distance(fit.profiles, scaled) ** 2))),
        phases=bin_phases(len(mean)),
        weights=fit.weights,
        shifts=fit.shifts,
        gains=fit.gains * unit,
        edge_shape=fit.shapes[1],
        profiles=fit.profiles * unit,
        intervals=_named(np.clip([values - reach, values + reach], lowest, highest).T),
    )


def step_blur(study: ProfileStudy) -> tuple[float, float]:
    """Return the blur of the edge template at phase 0, and the half-width of its 95% interval.

    Both are in units of σ. This is all that a first-order study has to fit.
    """
    middle = len(study.phases) // 2
    blur = fit_step(study.mean[middle])
    others = [fit_step(half) for half in study.resampled[:, middle] if np.isfinite(half).all()]
    return blur, float(margin(blur, others, len(study.images)))


def _mean_profiles(profiles: ArrayLike) -> NDArray[np.float64]:
    values = as_numbers(profiles, "profiles").astype(np.float64)
    if values.ndim not in (2, 3) or values.shape[-1] != SAMPLES or values.size == 0:
        raise ValueError(f"profiles must be (bins, 64) or (repeats, bins, 64), not {values.shape}")
    mean = np.asarray(values.reshape(-1, *values.shape[-2:]).mean(axis=0))
    if len(mean) < _FEWEST_BINS:
        raise ValueError("the model needs at least 3 phases; for a first-order study use step_blur")
    if not np.isfinite(mean).all() or not np.ptp(mean, axis=1).all():
        raise ValueError("every profile must be finite, and none constant")
    return mean


def _parameters(fit: Fit) -> NDArray[np.float64]:
    light, edge, dark = (
        shape if fit.weights[:, t].any() else shape * np.nan for t, shape in enumerate(fit.shapes)
    )
    transitions = _crossing(fit.weights[:, 0]), -_crossing(fit.weights[:, 2])
    return np.array([*transitions, edge[0], light[0], dark[0], light[1], dark[1]])


def _crossing(weights: NDArray[np.float64]) -> float:
    """Return the phase at which a bar's weights, put in falling order, pass one half."""
    falling = np.concatenate([[1], np.sort(weights)[::-1], [0]])
    last = np.count_nonzero(falling > 0.5) - 1
    bins = last - 0.5 + (falling[last] - 0.5) / (falling[last] - falling[last + 1])
    return float((np.clip(bins / len(weights), 0, 1) - 0.5) * np.pi)


def _named(intervals: NDArray[np.float64]) -> dict[str, tuple[float, float]]:
    return dict(zip(PARAMETERS, map(tuple, intervals.tolist()), strict=True))
