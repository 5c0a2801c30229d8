"""Write a study to a folder: its arrays, model, table, figures and report."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from striate import io
from striate._arguments import checked
from striate.gtt._model.fitting import fit_templates
from striate.gtt._model.template_model import TemplateModel
from striate.gtt._modes.controls import Controls
from striate.gtt._modes.patch_study import PatchStudy
from striate.gtt._modes.profile_study import ProfileStudy
from striate.gtt._report.markdown import mode_cautions
from striate.gtt._report.patch_text import patch_report
from striate.gtt._report.profile_figures import CAPTIONS, profile_figures
from striate.gtt._report.profile_text import profile_cautions, profile_report

_FIGURES = {number: f"figure-{number:02}.png" for number in CAPTIONS}


@checked
def report_files(patches: bool = False) -> tuple[str, ...]:
    """Return every name that `write_report` may write, for a study of profiles or of patches.

    The first holds the study itself. It is always written, and before the others.
    """
    if patches:
        return "patches.npz", "patches.md", "atlas.png"
    return "study.npz", "report.md", "model.npz", "bins.csv", *_FIGURES.values()


@checked
def cautions(study: ProfileStudy | PatchStudy, model: TemplateModel | None = None) -> list[str]:
    """Return what a reader must know before trusting a study, as its report has it."""
    return mode_cautions(study) if isinstance(study, PatchStudy) else profile_cautions(study, model)


@checked
def write_report(
    study: ProfileStudy | PatchStudy,
    folder: io.PathLike,
    controls: Controls | None = None,
    *,
    figures: bool = True,
    overwrite: bool = False,
) -> TemplateModel | None:
    """Fit a study, and write it to a folder with its model, figures and report.

    Parameters
    ----------
    study : ProfileStudy or PatchStudy
    folder : path
        Created if missing. `report_files` lists the names. An earlier report of the same images and
        settings is replaced, figures and all.
    controls : Controls, optional
        From `run_controls`. Figures 6, 8 and 11 to 13 need them.
    figures : bool
        Whether to draw the figures, which takes some seconds.
    overwrite : bool
        Replace other files of those names too.

    Returns
    -------
    TemplateModel, or None for a first-order study or one of patches
    """
    out = Path(folder)
    patches = isinstance(study, PatchStudy)
    files = [out / name for name in report_files(patches)]
    job = (
        [study.order, study.grid, study.drawn]
        if isinstance(study, PatchStudy)
        else study.settings.to_json()
    )
    with io.Outputs(files, study.images, job=[job, study.images], stale=files, overwrite=overwrite):
        study.save(files[0])
        if isinstance(study, PatchStudy):
            model, text = None, _write_patches(study, out, figures)
        else:
            model = fit_templates(study) if study.settings.order == 2 else None
            text = _write_profiles(study, model, controls, out, figures)
        with io.atomic(files[1]) as temporary:
            temporary.write_text(text, encoding="utf-8")
    return model


def _write_patches(study: PatchStudy, out: Path, figures: bool) -> str:
    from striate.plot._figures import write_figure

    if figures:
        write_figure(out / "atlas.png", study.plot)
    return patch_report(study, "atlas.png" if figures else None)


def _write_profiles(
    study: ProfileStudy,
    model: TemplateModel | None,
    controls: Controls | None,
    out: Path,
    figures: bool,
) -> str:
    from striate.plot._figures import write_figure

    if model:
        model.save(out / "model.npz")
    rows = list(_bins(study, model))
    io.write_table(out / "bins.csv", list(rows[0]), rows)
    captions = {}
    for number, draw in (
        profile_figures(study, model, controls or Controls({}, {})) if figures else ()
    ):
        write_figure(out / _FIGURES[number], draw)
        captions[_FIGURES[number]] = f"Figure {number}. {CAPTIONS[number]}"
    return profile_report(study, model, controls, captions)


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
