"""The three templates of the paper's section 4, and their least-squares fit to profiles.

All lengths are in units of σ.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate.gtt.geometry import APERTURE, SCALED_POSITIONS

Array = NDArray[np.float64]

SHIFTS = np.linspace(-2.25, 2.25, 91)
"""Where a template may be centred, on a grid a third of a sample fine."""


def _step(x: Array, blur: float) -> Array:
    from scipy.special import ndtr

    return np.asarray(ndtr(x / blur))


def _edge(x: Array, shape: Array) -> Array:
    blur, scale, third, linear, cubic, quintic = shape
    u, v = x / scale, x / SCALED_POSITIONS[-1]
    roll_off = third * u * (3 - u * u) * np.exp(-0.5 * u * u)
    far = v * (linear + v * v * (cubic + v * v * quintic))
    return np.asarray(_step(x, blur) - 0.5 + roll_off + far)


def _light_bar(x: Array, shape: Array) -> Array:
    blur, half_width = shape
    return _step(x + half_width, blur) - _step(x - half_width, blur)


def _dark_bar(x: Array, shape: Array) -> Array:
    return -_light_bar(x, shape)


def relief(profiles: Array) -> Array:
    """Return profiles less their apodized mean, weighted so that the metric is Euclidean."""
    return np.asarray((profiles - (profiles @ APERTURE)[..., None]) * np.sqrt(APERTURE))


@dataclass(frozen=True, eq=False)
class Template:
    """A family of forms, with the first guess and the limits of its shape parameters.

    `stiffness` weighs each parameter's departure from its guess against the residuals.
    """

    form: Callable[[Array, Array], Array]
    guess: tuple[float, ...]
    lowest: tuple[float, ...]
    highest: tuple[float, ...]
    stiffness: tuple[float, ...]

    def at(self, shape: Array, shifts: ArrayLike) -> Array:
        """Return the form at each shift, along a new last axis."""
        return self.form(SCALED_POSITIONS - np.asarray(shifts)[..., None], shape)

    def place(self, shape: Array, targets: Array) -> tuple[Array, Array]:
        """Return the best of `SHIFTS` for each unit relief, and the squared error left."""
        forms = relief(self.at(shape, SHIFTS))
        match = targets @ forms.T / np.linalg.norm(forms, axis=1)
        return SHIFTS[match.argmax(axis=1)], 1 - match.max(axis=1).clip(0) ** 2

    def fit(self, shape: Array, targets: Array) -> tuple[Array, Array]:
        """Return the shape and shifts that fit unit reliefs best, starting from `shape`."""
        from scipy.optimize import least_squares

        size, count = len(shape), len(targets)

        def misfit(values: Array) -> Array:
            forms = relief(self.at(values[:size], values[size:]))
            gains = (forms * targets).sum(axis=1).clip(0) / (forms * forms).sum(axis=1)
            pull = np.multiply(self.stiffness, values[:size] - self.guess) * np.sqrt(count)
            return np.append(targets - gains[:, None] * forms, pull)

        def slopes(values: Array) -> Array:
            # A shift moves one profile only, so a single step of them all gives every column.
            steps = 1e-6 * np.eye(size + 1)[:, np.minimum(np.arange(size + count), size)]
            here = misfit(values)
            change = np.array([misfit(values + step) - here for step in steps]) / 1e-6
            owner = np.arange(len(here)) // len(SCALED_POSITIONS) == np.arange(count)[:, None]
            return np.vstack([change[:size], owner * change[size]]).T

        start = np.append(shape, self.place(shape, targets)[0])
        limits = (
            np.append(self.lowest, np.full(count, SHIFTS[0])),
            np.append(self.highest, np.full(count, SHIFTS[-1])),
        )
        best = least_squares(misfit, start, slopes, limits, ftol=1e-4, max_nfev=40).x
        return best[:size], best[size:]


# The edge's four corrections could mimic a blur, so they are held to what the data insist on.
EDGE = Template(
    _edge,
    guess=(0.2, 0.7, 0, 0, 0, 0),
    lowest=(0.02, 0.4, -1, -5, -5, -5),
    highest=(3, 1.5, 1, 5, 5, 5),
    stiffness=(0, 0.01, 0.3, 0.03, 0.03, 0.03),
)
LIGHT_BAR, DARK_BAR = (
    Template(form, guess=(0.35, 1), lowest=(0.02, 0.1), highest=(2, 2.5), stiffness=(0, 0))
    for form in (_light_bar, _dark_bar)
)

TEMPLATES = (LIGHT_BAR, EDGE, DARK_BAR)
"""In order of phase. The first shape parameter is the blur; a bar's second is its half-width."""
