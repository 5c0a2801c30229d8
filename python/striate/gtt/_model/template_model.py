"""The edge and bar model of a study (the paper's section 4), with its uncertainty."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from striate.gtt._model.templates import TEMPLATES
from striate.gtt._saved import Saved
from striate.gtt.geometry import SCALED_POSITIONS

if TYPE_CHECKING:
    from matplotlib.figure import Figure


RAMP_BLUR = 0.75
"""A step with more blur than this, in σ, rises over the filters' whole width: it is a ramp."""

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
        It describes no edge if `is_ramp`.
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
    central_blur : float
        The greatest blur of the three modes about phase 0, each fitted as an edge on its own.
    encoding : str
        That of the study's images, which `classify` assumes of others. See `ProfileStudy`.
    log : bool
        Whether the study was of log intensity.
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
    central_blur: float = math.nan
    encoding: str = ""
    log: bool = False

    _FORMAT = ("texton model", 2)
    _TUPLES = ("transitions", "bar_blurs", "bar_half_widths")

    @property
    def parameters(self) -> dict[str, float]:
        """The transitions, blurs and half-widths, by name."""
        values = (*self.transitions, self.edge_blur, *self.bar_blurs, *self.bar_half_widths)
        return dict(zip(PARAMETERS, values, strict=True))

    @property
    def is_ramp(self) -> bool:
        """Whether the edge template, or a mode about phase 0, is too blurred to be an edge."""
        return self.edge_blur > RAMP_BLUR or self.central_blur > RAMP_BLUR

    def __repr__(self) -> str:
        light, dark = self.transitions
        edge = "a ramp for an edge" if self.is_ramp else f"edge_blur={self.edge_blur:.2f}"
        return (
            f"TemplateModel(transitions=({light:.2f}, {dark:.2f}), {edge}, error={self.error:.2f})"
        )

    def plot(self) -> Figure:
        """Draw the paper's figure 9."""
        from striate.plot import draw_template_model

        light, dark = np.transpose([self.bar_blurs, self.bar_half_widths])
        pairs = zip(TEMPLATES, (light, self.edge_shape, dark), strict=True)
        return draw_template_model(
            SCALED_POSITIONS,
            self.phases,
            profiles=self.profiles,
            templates=np.array([template.at(shape, 0) for template, shape in pairs]),
            weights=self.weights,
            shifts=self.shifts,
            half_widths=self.bar_half_widths,
            transitions=self.transitions,
            error=self.error,
        )

    def _encoded(self) -> dict[str, Any]:
        return {"intervals": [self.intervals[name] for name in PARAMETERS]}

    @classmethod
    def _decoded(cls, saved: dict[str, Any]) -> dict[str, Any]:
        return {"intervals": named_intervals(saved["intervals"])}


def named_intervals(intervals: NDArray[np.float64]) -> dict[str, tuple[float, float]]:
    """Return the rows of (low, high) by the name of their parameter."""
    return dict(zip(PARAMETERS, map(tuple, intervals.tolist()), strict=True))
