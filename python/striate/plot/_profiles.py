"""Figures 3 to 8 of the GTT paper: filters, icons, and the most likely profiles."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from striate.gtt.black import MEASURES, apodized_distance
from striate.gtt.geometry import APERTURE, SIGMA
from striate.gtt.icons import NORMS, Norm, icon
from striate.gtt.sampling import NOISE_ICONS
from striate.gtt.settings import bin_phases
from striate.gtt.study import ProfileStudy
from striate.gtt.support import FEW_IMAGES
from striate.gtt.templates import X
from striate.plot._figures import new_figure
from striate.plot._panels import KEY_PHASES, PHASE_TICKS, curve_axes, density


def draw_filters() -> Figure:
    """Figure 3: the three filters and the aperture."""
    figure = new_figure(6, 3.5)
    axes = figure.subplots()
    for order, values in enumerate(MEASURES * [[1], [SIGMA], [SIGMA]]):
        axes.plot(X, values, label=f"order {order}")
    axes.plot(X, APERTURE, "k--", label="aperture")
    curve_axes(axes, "Filters, scaled by σ to their order").legend(frameon=False)
    return figure


def draw_icons() -> Figure:
    """Figure 4: the profile that minimises each norm, at every phase."""
    figure = new_figure(13, 6)
    grid = figure.subplots(2, len(NORMS))
    for norm, (above, below) in zip(NORMS, grid.T, strict=True):
        density(above, icon(bin_phases(129), norm), f"least {norm.replace('-', ' ')}")
        curve_axes(below).plot(X, icon(-np.pi / 2, norm), "k", label="phase −π/2")
        below.plot(X, icon(0, norm), color="0.6", label="phase 0")
    grid[1, 0].legend(frameon=False)
    return figure


def draw_jets(study: ProfileStudy) -> Figure:
    """Figure 5: where the profiles lie in jet space, and their radii and phases."""
    figure = new_figure(10, 5)
    axes = figure.subplot_mosaic("ab;ac")
    radii = np.hypot(*study.jets.T)
    reach = np.percentile(radii, 90)
    # A line is as likely to run one way as the other, so the flip to m1 ≥ 0 is undone by mirroring.
    first, second = np.concatenate([study.jets, study.jets * [-1, 1]]).T
    counts = np.histogram2d(second, first, 61, [(-reach, reach)] * 2)[0]
    white = np.sqrt(np.percentile(counts, 99.5)) or None  # The peak at zero would hide the rest.
    axes["a"].imshow(
        np.sqrt(counts), "gray", vmax=white, origin="lower", extent=(-reach, reach) * 2
    )
    axes["a"].set(xlabel="m1", ylabel="σ m2", title="Square root of the density of jets")
    axes["a"].locator_params(nbins=5)
    axes["b"].hist(radii, 60, range=(0, reach), color="0.4")
    axes["b"].set(xlabel="radius, with each image's range as 1", yticks=[])
    axes["b"].locator_params("x", nbins=4)
    width = np.pi / len(study.phases)
    axes["c"].bar(study.phases, study.counts.mean(axis=0), width, color="0.4")
    axes["c"].set(xlabel="phase", ylabel="profiles")
    axes["c"].set_xticks(*PHASE_TICKS)
    return figure


def draw_noise(studies: Mapping[str, ProfileStudy]) -> Figure:
    """Figure 6: the most likely profiles of each noise, beside the icons that theory predicts."""
    size = (10, 3 * len(studies))
    figure = new_figure(*size)
    grid = figure.subplots(len(studies), 3, squeeze=False)
    for (name, study), (whole, *keys) in zip(studies.items(), grid, strict=True):
        norm: Norm = NOISE_ICONS[name]
        density(whole, study.mean, f"{name.capitalize()} noise")
        for axes, k in zip(keys, (KEY_PHASES["edge"], KEY_PHASES["light bar"]), strict=True):
            predicted = icon(study.phases[k], norm)
            axes.plot(X, predicted, color="0.75", linewidth=4)
            distance = apodized_distance(study.mean[k], predicted)
            _mode_curve(curve_axes(axes, f"{distance:.2f} from the {norm} icon"), study, k)
    return figure


def _mode_curve(axes: Axes, study: ProfileStudy, k: int) -> None:
    mean, margin = study.mean[k], study.margin[k]
    if np.isfinite(margin).all():
        label = "95%, over images"
        axes.fill_between(X, mean - margin, mean + margin, color="#cfe0f2", label=label)
    if len(study.profiles) > 1:
        scatter = study.profiles[:, k].std(axis=0, ddof=1)
        axes.errorbar(X, mean, scatter, fmt="none", ecolor="0.4", lw=0.7, label="sd of repeats")
    axes.plot(X, mean, "k", label="mode")


def draw_study(study: ProfileStudy) -> Figure:
    """Figure 7: the most likely profiles, their scatter, and the images behind each bin."""
    if len(study.phases) == 1:
        figure = new_figure(6, 4)
        only = figure.subplots()
        _mode_curve(curve_axes(only, "The most likely first-order profile"), study, 0)
        only.legend(frameon=False)
        return figure

    repeats = len(study.profiles)
    layout = "aaabbbcccddd;eeeeffffgggg" if repeats > 1 else "bbd;efg"
    figure = new_figure(13, 7.5)
    axes = figure.subplot_mosaic(layout)
    density(axes["b"], study.mean, f"Mean of {repeats}" if repeats > 1 else "One repeat")
    if repeats > 1:
        density(axes["a"], study.profiles[0], "One repeat", like=study.mean)
        density(axes["c"], study.profiles.std(axis=0), "Scatter between repeats")
    colours = np.where(study.fragile, "#c44e52", "0.4")
    height = np.pi / len(study.phases)
    axes["d"].barh(study.phases, study.effective_images.mean(axis=0), height, color=colours)
    axes["d"].axvline(FEW_IMAGES, color="k", linestyle="--", linewidth=1)
    axes["d"].set(title="Effective images", xlim=(0, None), ylim=(-np.pi / 2, np.pi / 2))
    axes["d"].set_yticks(*PHASE_TICKS)
    for panel, k in zip("efg", KEY_PHASES.values(), strict=True):
        _mode_curve(curve_axes(axes[panel], f"Phase {study.phases[k]:.2f}"), study, k)
    axes["f"].legend(frameon=False)
    return figure


def draw_controls(study: ProfileStudy, controls: Mapping[str, ProfileStudy]) -> Figure:
    """Figure 8: a study beside controls, such as other levels or other images."""
    studies = {"main study": study, **controls}
    figure = new_figure(12, 7.5)
    halves = figure.add_gridspec(2, 1)
    above, below = (figure.add_subfigure(halves[row]) for row in (0, 1))
    wholes = above.subplots(1, len(studies), squeeze=False)[0]
    for axes, (name, shown) in zip(wholes, studies.items(), strict=True):
        density(axes, shown.mean, name, like=study.mean)
    for axes, k in zip(below.subplots(1, 3), KEY_PHASES.values(), strict=True):
        for name, control in controls.items():
            axes.plot(X, control.mean[k], label=name)
        curve_axes(axes, f"Phase {study.phases[k]:.2f}").plot(X, study.mean[k], "k", label="main")
    below.axes[1].legend(frameon=False)
    return figure
