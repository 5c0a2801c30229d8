"""The paper's figures, by number, from a study of profiles and its controls."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np

from striate.gtt._icons.profiles import NORMS, icon
from striate.gtt._model.fitting import fit_templates
from striate.gtt._model.template_model import PARAMETERS, TemplateModel
from striate.gtt._modes.controls import Controls
from striate.gtt._modes.profile_study import ProfileStudy
from striate.gtt._sampling.profiles import NOISE_ICONS
from striate.gtt.black import MEASURES
from striate.gtt.geometry import APERTURE, POSITIONS, SCALED_POSITIONS, SIGMA, bin_phases

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CAPTIONS = {
    3: "The filters and the aperture.",
    4: "The simplest profiles at each phase, under four norms.",
    5: "The profiles' jets.",
    6: "The most likely profiles of noise, over the icons that theory predicts.",
    7: "The most likely profiles, and the null. Red bars mark bins that rest on few images.",
    8: "Other levels of the quad tree, log intensity, and the other estimator.",
    9: "The model: edge centres in red, bar flanks in blue, and transitions dashed.",
    10: "The real profiles nearest to the modes, and where they lie.",
    11: "The model's parameters as the images are blurred, with 95% intervals.",
    12: "The most likely flattish profiles.",
    13: "The real flattish profiles nearest to those modes.",
}


def profile_figures(
    study: ProfileStudy, model: TemplateModel | None, controls: Controls
) -> Iterator[tuple[int, Callable[[], Figure]]]:
    """Yield the number of each figure that there are data for, and a function that draws it."""
    from striate import plot

    x, phases = SCALED_POSITIONS, study.phases
    yield 3, partial(plot.draw_profile_filters, x, MEASURES * [[1], [SIGMA], [SIGMA]], APERTURE)
    if model:
        icons = {str(norm): icon(bin_phases(129), norm) for norm in NORMS}
        yield 4, partial(plot.draw_profile_icons, x, icons)
        yield 5, partial(plot.draw_profile_jets, study.jets, phases, study.counts.mean(axis=0))
    if noises := controls.named(*NOISE_ICONS):
        pairs = {
            f"{name.capitalize()} noise": (noise.mean, icon(phases, NOISE_ICONS[name]))
            for name, noise in noises.items()
        }
        yield 6, partial(plot.draw_noise_modes, x, phases, pairs)
    yield 7, study.plot
    if others := controls.named("finest", "coarser", "log", "published", "robust"):
        means = {name: each.mean for name, each in {"main study": study, **others}.items()}
        yield 8, partial(plot.draw_profile_controls, x, phases, means)
    if model:
        yield 9, model.plot
    if study.examples:
        yield 10, partial(_examples, study)
    if model and (blurred := list(controls.named("blur").values())):
        models = [model, *map(fit_templates, blurred)]
        yield 11, partial(_blur_series, [study, *blurred], models)
    if flattish := controls.studies.get("flattish"):
        yield 12, flattish.plot
        yield 13, partial(_examples, flattish)


def _examples(study: ProfileStudy) -> Figure:
    from striate.plot import ExampleColumn, draw_profile_examples

    columns = []
    for example in study.examples:
        centre, step = example.place[:2], example.place[2:]
        ends = np.outer(POSITIONS[[0, -1]], step)
        columns.append(
            ExampleColumn(
                phase=study.phases[example.bin],
                mode=study.profiles[0, example.bin],
                profile=example.profile,
                patch=example.patch,
                ends_in_patch=len(example.patch) // 2 + ends / np.hypot(*step),
                overview=example.overview,
                ends_in_overview=(centre + ends) / example.reduction,
                name=PurePath(study.images[example.image]).name,
            )
        )
    return draw_profile_examples(SCALED_POSITIONS, columns)


def _blur_series(studies: list[ProfileStudy], models: list[TemplateModel]) -> Figure:
    from striate.plot import draw_blur_series

    imagings = [study.settings.imaging for study in studies]
    spreads = np.array([np.hypot(each.point_spread, each.blur) for each in imagings]) / SIGMA
    series = {
        name: np.array([(model.parameters[name], *model.intervals[name]) for model in models])
        for name in PARAMETERS
    }
    series["edge_blur"][[model.is_ramp for model in models]] = np.nan
    return draw_blur_series(spreads, series)
