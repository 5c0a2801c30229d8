"""From a study to its model's parameters, with intervals from halves of the images."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_numbers
from striate.gtt._model.mixtures import Fit, fit_profiles, fit_step
from striate.gtt._model.template_model import TemplateModel, named_intervals
from striate.gtt._modes.profile_study import ProfileStudy
from striate.gtt._modes.resampling import margin
from striate.gtt.black import apodized_distance
from striate.gtt.geometry import SAMPLES, bin_phases

_FEWEST_BINS = 3


@checked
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
    images, encoding, log = 0, "", False
    if isinstance(study, ProfileStudy):
        halves, images = study.resampled, len(study.images)
        encoding, log = study.encoding, study.settings.imaging.log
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
        intervals=named_intervals(np.clip([values - reach, values + reach], lowest, highest).T),
        central_blur=max(map(fit_step, scaled[len(mean) // 2 - 1 :][:3])),
        encoding=encoding,
        log=log,
    )


@checked
def step_blur(study: ProfileStudy) -> tuple[float, float]:
    """Return the blur of the edge template at phase 0, and the half-width of its 95% interval.

    Both are in units of σ. This is all that a first-order study has to fit. A blur over
    0.75 is that of a ramp, and not of an edge.
    """
    middle = len(study.phases) // 2
    blur = fit_step(study.mean[middle])
    others = [fit_step(half) for half in study.resampled[:, middle] if np.isfinite(half).all()]
    return blur, float(margin(blur, others, len(study.images)))


def _mean_profiles(profiles: ArrayLike) -> NDArray[np.float64]:
    values = as_numbers(profiles, "study").astype(np.float64)
    if values.ndim not in (2, 3) or values.shape[-1] != SAMPLES or values.size == 0:
        raise ValueError(
            f"study must be a ProfileStudy, or of shape (bins, 64) or (repeats, bins, 64), "
            f"not {values.shape}"
        )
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
    # With no edge bin the two coincide, and rounding could put them out of order.
    transitions = sorted((_crossing(fit.weights[:, 0]), -_crossing(fit.weights[:, 2])))
    return np.array([*transitions, edge[0], light[0], dark[0], light[1], dark[1]])


def _crossing(weights: NDArray[np.float64]) -> float:
    """Return the phase at which a bar's weights, put in falling order, pass one half."""
    falling = np.concatenate([[1], np.sort(weights)[::-1], [0]])
    last = np.count_nonzero(falling > 0.5) - 1
    bins = last - 0.5 + (falling[last] - 0.5) / (falling[last] - falling[last + 1])
    return float((np.clip(bins / len(weights), 0, 1) - 0.5) * np.pi)
