"""Write a study to a folder: its arrays, model, table, figures and report."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from striate import io
from striate._arguments import checked
from striate.gtt._model.evidence import class_evidence, has_classes_to_test
from striate.gtt._model.fitting import fit_templates
from striate.gtt._model.patch_model import PatchModel, fit_patch_classes
from striate.gtt._model.template_model import TemplateModel
from striate.gtt._modes.controls import Controls
from striate.gtt._modes.patch_study import PatchStudy
from striate.gtt._modes.profile_study import ProfileStudy
from striate.gtt._report.markdown import mode_cautions
from striate.gtt._report.patch_text import patch_report
from striate.gtt._report.profile_figures import CAPTIONS, profile_figures
from striate.gtt._report.profile_text import profile_cautions, profile_report

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NUMBERED = {number: f"figure-{number:02}" for number in CAPTIONS}


@checked
def report_files(patches: bool = False) -> tuple[str, ...]:
    """Return every name that `write_report` may write, for a study of profiles or of patches.

    The first holds the study itself, and the second is its report. Both are always written.
    """
    if patches:
        files = ["patches.npz", "patches.md", "patch-model.npz"]
        figures = ["patch-evidence", "atlas", "patch-classes"]
    else:
        files = ["study.npz", "report.md", "model.npz", "bins.csv"]
        figures = ["evidence", *_NUMBERED.values()]
    return *files, *(name + suffix for name in figures for suffix in (".png", ".pdf"))


@checked
def findings(
    study: ProfileStudy | PatchStudy, model: TemplateModel | PatchModel | None = None
) -> list[str]:
    """Return what a study's report opens with: the verdict on its classes, and any cautions."""
    verdict = [class_evidence(study).verdict] if has_classes_to_test(study) else []
    if isinstance(study, PatchStudy):
        return verdict + mode_cautions(study)
    return verdict + profile_cautions(study, model if isinstance(model, TemplateModel) else None)


@checked
def write_report(
    study: ProfileStudy | PatchStudy,
    folder: io.PathLike,
    controls: Controls | None = None,
    *,
    figures: bool = True,
    overwrite: bool = False,
) -> TemplateModel | PatchModel | None:
    """Fit and test a study, and write it to a folder with its model, figures and report.

    Parameters
    ----------
    study : ProfileStudy or PatchStudy
    folder : path
        Created if missing. `report_files` lists the names. An earlier report of the same images and
        settings is replaced, figures and all.
    controls : Controls, optional
        From `run_controls`. Figures 6, 8 and 11 to 13 need them.
    figures : bool
        Whether to draw the figures, as PNG and PDF, which takes some seconds.
    overwrite : bool
        Replace other files of those names too.

    Returns
    -------
    TemplateModel or PatchModel; None for a first-order study, or one of under 12 cells
    """
    out = Path(folder)
    files = [out / name for name in report_files(isinstance(study, PatchStudy))]
    if isinstance(study, PatchStudy):
        settings = str((study.order, study.grid, study.drawn, study.method, study.log))
    else:
        settings = study.settings.to_json()
    job = [settings, study.images]
    with io.Outputs(files, study.images, job=job, stale=files, overwrite=overwrite):
        study.save(files[0])
        model, text = (
            _write_patches(study, out, figures)
            if isinstance(study, PatchStudy)
            else _write_profiles(study, controls, out, figures)
        )
        if model:
            model.save(files[2])
        with io.atomic(files[1]) as temporary:
            temporary.write_text(text, encoding="utf-8")
    return model


def _write_patches(study: PatchStudy, out: Path, figures: bool) -> tuple[PatchModel | None, str]:
    """Write the figures, and return the model and the report."""
    drawings = {"atlas": study.plot}
    model = evidence = None
    if has_classes_to_test(study):
        model, evidence = fit_patch_classes(study), class_evidence(study)
        drawings |= {"patch-evidence": evidence.plot, "patch-classes": model.plot}
    for name, draw in drawings.items() if figures else ():
        _write_figure(out / name, draw)
    return model, patch_report(study, model, evidence, figures)


def _write_profiles(
    study: ProfileStudy, controls: Controls | None, out: Path, figures: bool
) -> tuple[TemplateModel | None, str]:
    """Write the table and the figures, and return the model and the report."""
    model = evidence = None
    if has_classes_to_test(study):
        model, evidence = fit_templates(study), class_evidence(study)
    rows = list(_bins(study, model))
    io.write_table(out / "bins.csv", list(rows[0]), rows)
    captions = {}
    if figures:
        if evidence:
            _write_figure(out / "evidence", evidence.plot)
        for number, draw in profile_figures(study, model, controls or Controls({}, {})):
            _write_figure(out / _NUMBERED[number], draw)
            captions[_NUMBERED[number]] = f"Figure {number}. {CAPTIONS[number]}"
    return model, profile_report(study, model, evidence, controls, captions)


def _write_figure(stem: Path, draw: Callable[[], Figure]) -> None:
    """Write one figure as PNG and as PDF."""
    import matplotlib

    from striate.plot import write_figure

    figure = cache(draw)
    write_figure(stem.with_suffix(".png"), figure)
    figure().set_layout_engine("none")  # It is laid out already.
    with matplotlib.rc_context({"pdf.fonttype": 42}):  # Many journals refuse Type 3 fonts.
        write_figure(stem.with_suffix(".pdf"), figure)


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
