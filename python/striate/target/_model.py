"""The weights that turn the parts of distinctness into a score, and their fit to search times."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._core import target as core

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from striate.io import PathLike

PARTS = ("colour_rarity", "pattern_difference", "clutter", "outline_disruption", "size")
"""The parts of distinctness, in the core's order."""

# Whether more of a part can only help (+1) or only hinder (-1) the search.
_SIGNS = np.array([1, 1, -1, -1, 1])
_FEWEST_TARGETS = 10
# How much of the error that all targets on one background share is put down to that background.
_SHARED_ERROR = 0.6
# The ratio of the error's deviation (in rank) to a weight's expected departure from its prior.
_PRIOR_STRENGTH = 0.3
_FORMAT = ("distinctness model", 1)


@checked
@dataclass(frozen=True)
class DistinctnessModel:
    """``score = offset + sum(weights[part] * (value - typical[part]))``.

    The score is the log odds that a target is found sooner than one drawn from the study that the
    model was fitted to.

    Attributes
    ----------
    weights : dict
        Each part's weight.
    typical : dict
        Each part's mean in that study.
    offset : float
        The score of a target whose parts are all typical.
    """

    weights: dict[str, float]
    typical: dict[str, float]
    offset: float

    def __repr__(self) -> str:
        weights = ", ".join(f"{part}={weight:.2f}" for part, weight in self.weights.items())
        return f"DistinctnessModel({weights})"

    @classmethod
    def default(cls) -> DistinctnessModel:
        """Return the model fitted to people's times to find butterflies on natural backgrounds."""
        return cls._of(*core.default_model())

    @classmethod
    def _of(cls, weights: ArrayLike, typical: ArrayLike, offset: float) -> DistinctnessModel:
        return cls(named(weights), named(typical), float(offset))

    def score(self, parts: Mapping[str, float]) -> float:
        """Return the score of a target with these parts."""
        return core.score(listed(parts), listed(self.weights), listed(self.typical), self.offset)

    def save(self, path: PathLike) -> None:
        """Write the model as a ``.npz`` file."""
        from striate.io import save_arrays

        contents = {"weights": listed(self.weights), "typical": listed(self.typical)}
        save_arrays(path, *_FORMAT, {**contents, "parts": PARTS, "offset": self.offset})

    @classmethod
    def load(cls, path: PathLike) -> DistinctnessModel:
        """Read what `save` wrote."""
        from striate.io import load_arrays

        arrays = load_arrays(path, *_FORMAT)
        return cls._of(arrays["weights"], arrays["typical"], float(arrays["offset"]))

    def plot(self) -> Figure:
        """Draw the weights."""
        from striate.plot._distinctness import draw_part_weights

        return draw_part_weights(self.weights)


def named(values: ArrayLike) -> dict[str, float]:
    """Return one value per part, by name."""
    return dict(zip(PARTS, np.asarray(values, np.float64).tolist(), strict=True))


def listed(parts: Mapping[str, float]) -> list[float]:
    """Return one value per part, in order."""
    return [float(parts[part]) for part in PARTS]


@checked
def fit_distinctness(
    parts: Iterable[Mapping[str, float]],
    times: ArrayLike,
    *,
    backgrounds: ArrayLike | None = None,
    from_default: bool = True,
) -> DistinctnessModel:
    """Fit the weights to your own observers.

    The logistic of the score is fitted to each target's rank in speed, so the times' unit does not
    matter and a few very slow targets do not dominate. No weight can take the wrong sign.

    Parameters
    ----------
    parts : iterable of mapping
        Each target's `Distinctness.parts`, or its row of a table; 10 or more.
    times : array_like
        Each target's typical search time, or anything else that is lower for easier targets.
    backgrounds : array_like, optional
        A label per target. An error that a whole background shares then counts for less.
    from_default : bool
        Weights that the data say little about stay near the default model's, or else near zero.
        Turn this off to cross-validate on the default model's own data.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> parts = [dict(zip(PARTS, rng.normal(size=5))) for _ in range(200)]
    >>> model = fit_distinctness(parts, [np.exp(-part["size"]) for part in parts])
    >>> max(PARTS, key=model.weights.get)
    'size'
    """
    from scipy.optimize import least_squares
    from scipy.special import expit
    from scipy.stats import rankdata

    values = np.array([listed(one) for one in parts])
    seconds = np.asarray(times, np.float64)
    labels = None if backgrounds is None else np.asarray(backgrounds)
    count = len(values)
    if seconds.shape != (count,) or (labels is not None and labels.shape != (count,)):
        raise ValueError(f"times and backgrounds must give one value to each of {count} targets")
    if count < _FEWEST_TARGETS:
        raise ValueError(f"fitting needs {_FEWEST_TARGETS} or more targets with times, not {count}")
    if not (np.isfinite(values).all() and np.isfinite(seconds).all()):
        raise ValueError("parts and times must be finite; give a timed-out search the time limit")
    if np.ptp(seconds) == 0:
        raise ValueError("the times are all equal, so they say nothing about the weights")

    speed = (rankdata(-seconds) - 0.5) / count
    typical = values.mean(axis=0)
    helping = (values - typical) * _SIGNS
    prior = np.abs(listed(DistinctnessModel.default().weights)) * from_default
    groups = None if labels is None else np.unique(labels, return_inverse=True)[1]

    def errors(unknowns: NDArray[np.float64]) -> NDArray[np.float64]:
        error = expit(helping @ unknowns[:-1] + unknowns[-1]) - speed
        if groups is not None:
            error -= _SHARED_ERROR * (np.bincount(groups, error) / np.bincount(groups))[groups]
        return np.concatenate([error, _PRIOR_STRENGTH * (unknowns[:-1] - prior)])

    lowest = [0.0] * len(PARTS) + [-np.inf]
    best = least_squares(errors, [*(prior + 0.1), 0], bounds=(lowest, np.inf)).x
    return DistinctnessModel._of(best[:-1] * _SIGNS, typical, best[-1])
