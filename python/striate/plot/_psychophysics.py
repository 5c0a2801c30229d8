"""Pictures of search times and of agreement with them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from striate.plot._figures import new_figure

Values = NDArray[np.float64]


def draw_detection_curves(
    trials: Sequence[Values],
    fits: Sequence[Callable[[Values], Values]],
    groups: Sequence[int],
    timeout: float,
) -> Figure:
    """Draw each target's sorted trials as steps and its fit dashed, in one colour per group."""
    figure = new_figure()
    axes = figure.subplots()
    times = np.linspace(0, min(max(own[-1] for own in trials), timeout), 400, dtype=np.float64)
    for own, fit, group in zip(trials, fits, groups, strict=True):
        observed = np.searchsorted(own, times, "right") / len(own)
        axes.step(times, observed, where="post", color=f"C{group}")
        axes.plot(times, fit(times), "--", color=f"C{group}", linewidth=0.8)
    axes.set(xlabel="search time", ylabel="share of trials with the target found", ylim=(0, 1.02))
    return figure


def draw_times_by_score(scores: Values, times: Values, title: str) -> Figure:
    """Draw search time against score."""
    figure = new_figure()
    axes = figure.subplots()
    axes.plot(scores, times, ".", alpha=0.6)
    axes.set(xlabel="score", ylabel="search time", title=title)
    return figure


def draw_subset_bars(fractions: Mapping[tuple[str, ...], float], cross_validated: float) -> Figure:
    """Draw each subset's P_cc, best at the top."""
    figure = new_figure(7, 1.5 + 0.2 * len(fractions))
    axes = figure.subplots()
    subsets = sorted(fractions, key=fractions.__getitem__)
    axes.barh([", ".join(subset) for subset in subsets], [fractions[s] for s in subsets])
    axes.axvline(cross_validated, color="C1", label="the choice, cross-validated")
    axes.set(xlabel="fraction correct, in sample", xlim=(0, 1))
    axes.legend(loc="lower right")
    return figure
