"""Fit the model of the paper's section 4: which template, or mixture, explains each phase."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from striate.gtt._model.templates import EDGE, SHIFTS, TEMPLATES, Array, relief
from striate.gtt.black import MEASURES
from striate.gtt.geometry import APERTURE

_EDGE = 1
_ROUNDS = 6

# A mixture has two more parameters, and must cut the squared error by this factor to earn them.
_MIXTURE_GAIN = 2.0
# A squared normalised error below this needs no mixture.
_CLOSE_ENOUGH = 0.03**2
# Bins on either side of a change of template that may be mixtures.
_MIXTURE_REACH = 2


class Fit(NamedTuple):
    """The model's parameters. Columns, and shapes, are light bar, edge and dark bar."""

    shapes: list[Array]
    shifts: Array
    gains: Array
    weights: Array
    profiles: Array


def _unit_reliefs(profiles: Array) -> Array:
    reliefs = relief(profiles)
    return np.asarray(reliefs / np.linalg.norm(reliefs, axis=1, keepdims=True))


def _cuts(errors: Array) -> tuple[int, int]:
    """Return the bins at which edges and dark bars begin, for the least total error."""
    before = np.pad(errors.cumsum(axis=1), ((0, 0), (1, 0)))
    total = (before[0] - before[1])[:, None] + (before[1] - before[2])
    total[np.tril_indices(len(total), -1)] = np.inf
    first, second = np.unravel_index(total.argmin(), total.shape)
    return int(first), int(second)


def _mixture(bar: int, shapes: list[Array], target: Array) -> tuple[float, Array]:
    """Return the least squared error of a bar plus an edge, and their two shifts."""
    bars, edges = (_unit_reliefs(TEMPLATES[t].at(shapes[t], SHIFTS)) for t in (bar, _EDGE))
    overlap, on_bar, on_edge = bars @ edges.T, (bars @ target)[:, None], edges @ target
    bar_part = (on_bar - overlap * on_edge) / (1 - overlap**2)
    edge_part = on_edge - overlap * bar_part
    # An edge on the bar's falling side would cancel part of it: the same form, by other weights.
    rising_side = (SHIFTS - SHIFTS[:, None]) * (bar - _EDGE) >= 0
    allowed = (bar_part > 0) & (edge_part > 0) & rising_side
    errors = np.where(allowed, 1 - bar_part * on_bar - edge_part * on_edge, np.inf)
    return errors.min(), SHIFTS[np.array(np.unravel_index(errors.argmin(), errors.shape))]


def _placements(shapes: list[Array], targets: Array) -> Array:
    """Return each template's shift in each bin (NaN where it is not used)."""
    placed = np.array([t.place(s, targets) for t, s in zip(TEMPLATES, shapes, strict=True)])
    cuts = _cuts(placed[:, 1])
    labels = np.digitize(np.arange(len(targets)), cuts)
    shifts = np.where(labels[:, None] == np.arange(3), placed[:, 0].T, np.nan)
    middle = sum(cuts) // 2
    for bar, cut, (low, high) in ((0, cuts[0], (0, middle)), (2, cuts[1], (middle, len(targets)))):
        if cuts[0] == cuts[1] or bar not in labels:
            continue
        for side in (range(cut - 1, low - 1, -1), range(cut, high)):
            for k in side[:_MIXTURE_REACH]:
                error, pair = _mixture(bar, shapes, targets[k])
                if placed[labels[k], 1, k] < max(_MIXTURE_GAIN * error, _CLOSE_ENOUGH):
                    break
                shifts[k, [bar, _EDGE]] = pair
    return shifts


def fit_profiles(profiles: Array) -> Fit:
    """Fit the templates to one profile for each phase bin.

    Deciding which bins each template explains alternates with fitting it to those bins.
    """
    targets = _unit_reliefs(profiles)
    shapes = [np.array(template.guess, dtype=np.float64) for template in TEMPLATES]
    seen: list[bytes] = []
    for _ in range(_ROUNDS):
        placed = _placements(shapes, targets)
        used = np.isfinite(placed)
        if used.tobytes() in seen:
            break
        seen.append(used.tobytes())
        shifts = placed
        for t, template in enumerate(TEMPLATES):
            pure = used[:, t] & (used.sum(axis=1) == 1)
            if pure.any():
                shapes[t], shifts[pure, t] = template.fit(shapes[t], targets[pure])
    return _assemble(shapes, shifts, profiles)


def _assemble(shapes: list[Array], shifts: Array, profiles: Array) -> Fit:
    from scipy.optimize import nnls

    used = np.isfinite(shifts)
    forms = np.stack(
        [TEMPLATES[t].at(shapes[t], np.nan_to_num(shifts[:, t])) for t in range(3)], axis=1
    )
    forms *= used[..., None]
    pairs = zip(relief(forms), relief(profiles), strict=True)
    gains = np.array([nnls(parts.T, target)[0] for parts, target in pairs])
    model = np.einsum("kt,ktx->kx", gains, forms)
    model += ((profiles - model) @ APERTURE)[:, None]
    # A template's weight is its share of the measured jet. All repeats have the same jet, so where
    # some found a bar and the rest an edge, the bar's weight in their mean is their fraction.
    measured = profiles @ MEASURES[1:].T @ MEASURES[1:]
    shares = np.einsum("kt,ktx,kx->kt", gains, forms, measured).clip(0) + 1e-300 * used
    return Fit(shapes, shifts, gains, shares / shares.sum(axis=1, keepdims=True), model)


def fit_step(profile: Array) -> float:
    """Return the blur of the edge template that fits one profile, in units of σ."""
    return float(EDGE.fit(np.array(EDGE.guess), _unit_reliefs(profile[None]))[0][0])
