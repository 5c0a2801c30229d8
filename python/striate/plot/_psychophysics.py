"""Pictures of search times and of agreement with them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from striate.plot._figures import new_figure

if TYPE_CHECKING:
    from striate.psychophysics import Agreement, DetectionCurve, SubsetSearch


def detection_curves(curves: Sequence[DetectionCurve], groups: Sequence[int]) -> Figure:
    """Draw observed curves as steps and fitted ones dashed, in one colour per group."""
    figure = new_figure()
    axes = figure.subplots()
    end = max(np.minimum(curve.times[-1], curve.timeout) for curve in curves)
    times = np.linspace(0, end, 400)
    for curve, group in zip(curves, groups, strict=True):
        observed = np.searchsorted(curve.times, times, "right") / len(curve.times)
        axes.step(times, observed, where="post", color=f"C{group}")
        axes.plot(times, curve(times), "--", color=f"C{group}", linewidth=0.8)
    axes.set(xlabel="search time", ylabel="share of trials with the target found", ylim=(0, 1.02))
    return figure


def scatter(result: Agreement) -> Figure:
    """Draw search time against score."""
    figure = new_figure()
    axes = figure.subplots()
    axes.plot(result.scores, result.times, ".", alpha=0.6)
    title = f"Spearman {result.spearman:.2f} ({result.low:.2f} to {result.high:.2f})"
    axes.set(xlabel="score", ylabel="search time", title=title)
    return figure


def subset_bars(search: SubsetSearch) -> Figure:
    """Draw each subset's P_cc, best at the top."""
    figure = new_figure(7, 1.5 + 0.2 * len(search.fractions))
    axes = figure.subplots()
    subsets = sorted(search.fractions, key=search.fractions.__getitem__)
    axes.barh([", ".join(subset) for subset in subsets], [search.fractions[s] for s in subsets])
    axes.axvline(search.cross_validated, color="C1", label="the choice, cross-validated")
    axes.set(xlabel="fraction correct, in sample", xlim=(0, 1))
    axes.legend(loc="lower right")
    return figure
