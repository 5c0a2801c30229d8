"""Fitting the weights of distinctness to search times."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate.target._model import PARTS, DistinctnessModel, listed, named

# More of these can only hinder a search, and more of any other part can only help.
_HINDERING = ("clutter", "outline_disruption", "look_alikes", "eccentricity")
_FEWEST_TARGETS = 10
# How much of the error that all targets on one background share is put down to that background.
_SHARED_ERROR = 0.6
# The ratio of the error's deviation (in rank) to a weight's expected departure from its prior.
_PRIOR_STRENGTH = 0.3


@checked
def fit_distinctness(
    parts: Iterable[Mapping[str, float]],
    times: ArrayLike,
    *,
    backgrounds: ArrayLike | None = None,
    studies: ArrayLike | None = None,
    fixed: Mapping[str, float] | None = None,
    from_default: bool = True,
) -> DistinctnessModel:
    """Fit the weights to your own observers.

    The logistic of the score is fitted to each target's rank in speed, so the times' unit does not
    matter and a few very slow targets do not dominate. No weight can take the wrong sign.

    Parameters
    ----------
    parts : iterable of mapping
        Each target's `Distinctness.parts`, or its row of a table; 10 or more. A part that none of
        them has counts as typical.
    times : array_like
        Each target's typical search time, or anything else that is lower for easier targets.
    backgrounds : array_like, optional
        A label per target. An error that a whole background shares then counts for less.
    studies : array_like, optional
        A label per target, if the times come from several studies. They share the weights and count
        equally, but each has a scale and an offset of its own. The first target's study sets those
        of the model.
    fixed : mapping, optional
        Weights to hold at given values.
    from_default : bool
        Weights that the data say little about stay near the default model's, or else near zero.
        Turn this off to cross-validate on the default model's own data.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> parts = [{part: rng.normal() for part in PARTS} for _ in range(200)]
    >>> model = fit_distinctness(parts, [np.exp(-part["size"]) for part in parts])
    >>> max(PARTS, key=model.weights.get)
    'size'
    """
    default = DistinctnessModel.default()
    values = _part_table(list(parts), default)
    count = len(values)
    seconds = np.asarray(times, np.float64)
    labels = [np.zeros(count) if one is None else np.asarray(one) for one in (studies, backgrounds)]
    if any(column.shape != (count,) for column in (seconds, *labels)):
        raise ValueError(f"times, backgrounds and studies must each have {count} values, as parts")
    if not (np.isfinite(values).all() and np.isfinite(seconds).all()):
        raise ValueError("parts and times must be finite; give a timed-out search the time limit")
    study, background = map(_numbered, labels)
    speed = _speeds(seconds, study)

    weights = np.array(listed(DistinctnessModel({**(fixed or {})}, {}, 0).weights))
    free = np.array([part not in (fixed or {}) for part in PARTS])
    signs = np.array([-1 if part in _HINDERING else 1 for part in PARTS])[free]
    typical = values[study == 0].mean(axis=0)
    sizes, offset = _fit(
        (values - typical)[:, free] * signs,
        (values - typical) @ weights,
        speed,
        study,
        None if backgrounds is None else _numbered(background * count + study),
        np.abs(listed(default.weights))[free] * from_default,
    )
    weights[free] = sizes * signs
    return DistinctnessModel(named(weights), named(typical), offset)


def _part_table(rows: list[Mapping[str, float]], default: DistinctnessModel) -> NDArray[np.float64]:
    """Return one row per target, and one column per part."""
    if len(rows) < _FEWEST_TARGETS:
        raise ValueError(
            f"fitting needs {_FEWEST_TARGETS} or more targets with times, not {len(rows)}"
        )
    given = {tuple(part for part in PARTS if part in row) for row in rows}
    if len(given) > 1 or given == {()}:
        raise ValueError(f"every target must have the same parts, out of {PARTS}")
    return np.array([listed({**default.typical, **row}) for row in rows])


def _numbered(labels: NDArray[np.generic]) -> NDArray[np.intp]:
    """Number the labels from 0, in the order in which they first appear."""
    _, firsts, numbers = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[numbers]


def _speeds(seconds: NDArray[np.float64], study: NDArray[np.intp]) -> NDArray[np.float64]:
    """Return the share of its own study that each target beats."""
    from scipy.stats import rankdata

    speed = np.empty(len(seconds))
    for own in (study == number for number in range(study.max() + 1)):
        if np.ptp(seconds[own]) == 0:
            raise ValueError("a study's times are all equal, so they say nothing about the weights")
        speed[own] = (rankdata(-seconds[own]) - 0.5) / own.sum()
    return speed


def _fit(
    helping: NDArray[np.float64],
    known: NDArray[np.float64],
    speed: NDArray[np.float64],
    study: NDArray[np.intp],
    group: NDArray[np.intp] | None,
    prior: NDArray[np.float64],
) -> tuple[NDArray[np.float64], float]:
    """Fit ``speed = expit(scale[study] * (helping @ sizes + known) + offset[study])``.

    Returns the sizes, which are never negative, and the offset of study 0, whose scale is 1.
    """
    from scipy.optimize import least_squares
    from scipy.special import expit

    targets = np.bincount(study)
    parts, studies = len(prior), len(targets)
    emphasis = np.sqrt(targets.mean() / targets)[study]

    def errors(unknowns: NDArray[np.float64]) -> NDArray[np.float64]:
        sizes, scales, offsets = np.split(unknowns, [parts, -studies])
        scores = np.append(1, scales)[study] * (helping @ sizes + known) + offsets[study]
        error = expit(scores) - speed
        if group is not None:
            error -= _SHARED_ERROR * (np.bincount(group, error) / np.bincount(group))[group]
        return np.concatenate([emphasis * error, _PRIOR_STRENGTH * (sizes - prior)])

    start = np.concatenate([prior + 0.1, np.ones(studies - 1), np.zeros(studies)])
    lowest = [0.0] * (parts + studies - 1) + [-np.inf] * studies
    best = least_squares(errors, start, bounds=(lowest, np.inf)).x
    return best[:parts], float(best[-studies])
