"""Write a study to a folder: its arrays, model, table, figures and report."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from striate import io
from striate.gtt.controls import Controls
from striate.gtt.model import TemplateModel
from striate.gtt.parameters import fit_templates
from striate.gtt.sampling import NOISE_ICONS
from striate.gtt.study import ProfileStudy
from striate.gtt.summary import report_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CAPTIONS = {
    3: "The filters and the aperture.",
    4: "The simplest profiles at each phase, under four norms.",
    5: "The profiles' jets.",
    6: "The most likely profiles of noise, over the icons that theory predicts.",
    7: "The most likely profiles. Red bars mark bins that rest on few images.",
    8: "The finest and the coarser levels of the quad tree.",
    9: "The model: edge centres in red, bar flanks in blue, and transitions dashed.",
    10: "The real profiles nearest to the modes, and where they lie.",
    11: "The model's parameters as the images are blurred.",
    12: "The most likely flattish profiles.",
    13: "The real flattish profiles nearest to those modes.",
}
_FIGURES = {number: f"figure-{number:02}.png" for number in _CAPTIONS}

FILES = ("study.npz", "report.md", "model.npz", "bins.csv", *_FIGURES.values())
"""Every name that `write_report` may write. The first is always written, and first."""


def write_report(
    study: ProfileStudy,
    folder: io.PathLike,
    controls: Controls | None = None,
    *,
    figures: bool = True,
) -> TemplateModel | None:
    """Fit a study, and write report.md, the paper's figures, study.npz, model.npz and bins.csv.

    Parameters
    ----------
    study : ProfileStudy
    folder : path
        Created if missing. An earlier report there is replaced, figures and all.
    controls : Controls, optional
        From `run_controls`. Figures 6, 8 and 11 to 13 need them.
    figures : bool
        Whether to draw the figures, which takes some seconds.

    Returns
    -------
    TemplateModel, or None for a first-order study
    """
    from striate.plot._figures import write_figure

    out = Path(folder)
    io.check_outputs([out / name for name in FILES], study.images)
    model = fit_templates(study) if study.settings.order == 2 else None
    study.save(out / "study.npz")
    for name in set(FILES) - {"study.npz"}:  # No figure of another study may stay beside this one.
        (out / name).unlink(missing_ok=True)
    if model:
        model.save(out / "model.npz")
    rows = list(_bins(study, model))
    io.write_table(out / "bins.csv", list(rows[0]), rows)

    captions = {}
    for number, draw in _figures(study, model, controls or Controls({}, {})) if figures else ():
        write_figure(out / _FIGURES[number], draw)
        captions[_FIGURES[number]] = f"Figure {number}. {_CAPTIONS[number]}"
    with io.atomic(out / "report.md") as temporary:
        temporary.write_text(report_text(study, model, controls, captions), encoding="utf-8")
    return model


def _bins(study: ProfileStudy, model: TemplateModel | None) -> Iterator[dict[str, Any]]:
    for k, phase in enumerate(study.phases):
        repeat = study.leading_shares[:, k].argmax()
        row = {
            "phase": phase,
            "profiles": study.counts[:, k].mean(),
            "effective_images": study.effective_images[:, k].mean(),
        }
        if study.images:
            row["leading_image"] = study.images[study.leading_images[repeat, k]]
            row["leading_share"] = study.leading_shares[repeat, k]
        if model:
            row.update(zip(("light_bar", "edge", "dark_bar"), model.weights[k], strict=True))
        yield row


def _figures(
    study: ProfileStudy, model: TemplateModel | None, controls: Controls
) -> Iterator[tuple[int, Callable[[], Figure]]]:
    from striate.plot import _profiles as profiles
    from striate.plot._examples import draw_examples
    from striate.plot._templates import draw_blur_series

    yield 3, profiles.draw_filters
    if model:
        yield 4, profiles.draw_icons
        yield 5, partial(profiles.draw_jets, study)
    if noises := controls.named(*NOISE_ICONS):
        yield 6, partial(profiles.draw_noise, noises)
    yield 7, study.plot
    if levels := controls.named("finest", "coarser"):
        yield 8, partial(profiles.draw_controls, study, levels)
    if model:
        yield 9, model.plot
    if study.examples:
        yield 10, partial(draw_examples, study)
    if model and (blurred := controls.named("blur").values()):
        series = {_spread(other): fit_templates(other) for other in blurred}
        yield 11, partial(draw_blur_series, {_spread(study): model, **series})
    if flattish := controls.studies.get("flattish"):
        yield 12, flattish.plot
        yield 13, partial(draw_examples, flattish)


def _spread(study: ProfileStudy) -> float:
    return float(np.hypot(study.settings.imaging.point_spread, study.settings.imaging.blur))
