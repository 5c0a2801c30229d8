"""A study in words: the text of its report, in Markdown."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike

import striate
from striate.gtt._icons.profiles import icon
from striate.gtt._model.fitting import step_blur
from striate.gtt._model.profile_evidence import ClassEvidence
from striate.gtt._model.template_model import RAMP_BLUR, TemplateModel
from striate.gtt._modes.controls import Controls
from striate.gtt._modes.profile_study import ProfileStudy
from striate.gtt._modes.resampling import FEWEST_TO_RESAMPLE, root_mean_square
from striate.gtt._report.markdown import (
    literal,
    mode_cautions,
    number,
    p_value,
    page,
    picture,
    skipped_images,
    table,
)
from striate.gtt._sampling.profiles import NOISE_ICONS
from striate.gtt.black import apodized_distance

_PAPER = {"light_transition": "-0.97", "dark_transition": "0.85", "edge_blur": "0.19"}
_ENOUGH_PROFILES = {"published": 3_300_000, "robust": 330_000}  # The aperture widens below these.
_POOR_FIT = 0.2  # Twice the paper's model error.


def profile_cautions(study: ProfileStudy, model: TemplateModel | None) -> list[str]:
    """Return what a reader must know before trusting a study."""
    notes = mode_cautions(study)
    if model and model.error > _POOR_FIT:
        notes.append(
            f"Edges and bars explain these modes poorly: the model error is {model.error:.2f}, "
            "against the paper's 0.10. The fitted parameters are a rough summary at best."
        )
    if model and not model.weights[:, 1].any():
        notes.append("No mode is an edge, so `classify` with this model finds only bars.")
    if model and model.is_ramp:
        notes.append(
            "The mode about phase 0 is a ramp, and not an edge, so no blur is given for it."
        )
    if study.images and not np.isfinite(study.margin).all():
        notes.append(
            f"There are no intervals: they need at least {FEWEST_TO_RESAMPLE} images, 4 resamples, "
            "and enough profiles in each half of the images."
        )
    if study.settings.count < (enough := _ENOUGH_PROFILES[study.settings.method]):
        notes.append(f"Fewer than {enough:,} profiles give more blurred modes.")
    return notes


def _rms_distance(study: ProfileStudy, other: ArrayLike) -> str:
    return number(root_mean_square(apodized_distance(study.mean, other)))


def _verdict(evidence: ClassEvidence, figures: bool) -> Iterator[str]:
    yield f"**{evidence.verdict}**"
    distances = number(evidence.template_error), number(evidence.null_error)
    rows = [("distance to the modes", *distances, p_value(evidence.p_value))]
    falls = zip(evidence.falls, evidence.null_falls, evidence.fall_p_values, strict=True)
    for side, (fall, null, p) in zip(("light", "dark"), falls, strict=True):
        rows.append((f"fall toward {side} bars", f"{fall:.0%}", f"{null:.0%}", p_value(p)))
    yield table(("test", "classes", "Gaussian null", "by chance"), rows)
    yield (
        "The null is the nearest Gaussian process of any spectrum. A fall is the most of its peak "
        "that the step between a profile's ends loses within three bins; an abrupt one is half."
    )
    if np.isfinite(evidence.sampling_error):
        yield f"Halves of the images give modes {evidence.sampling_error:.2f} from these."
    if figures:
        yield picture("The modes beside the null, and the two tests.", "evidence")


def _results(study: ProfileStudy, model: TemplateModel | None) -> Iterator[str]:
    if model is None:
        blur, margin = step_blur(study)
        interval = f" ± {margin:.2f}" if np.isfinite(margin) else ""
        edge = f"As an edge, the first-order mode has blur {blur:.2f}{interval} σ (paper: 0.38)."
        yield "The first-order mode is a ramp, and not an edge." if blur > RAMP_BLUR else edge
        return
    rows = [
        (
            name.replace("_", " "),
            number(value),
            "{:.2f} to {:.2f}".format(*model.intervals[name]).replace("nan to nan", "–"),
            _PAPER.get(name, "–"),
        )
        for name, value in model.parameters.items()
        if not (name == "edge_blur" and model.is_ramp)
    ]
    rows.append(("model error", number(model.error), "–", "0.10"))
    rows.append(("scatter between repeats", number(study.scatter), "–", "0.15"))
    yield table(("quantity", "this study", "95% interval", "paper"), rows)
    light, edge, dark = np.bincount(model.weights.argmax(axis=1), minlength=3)
    yield (
        f"Light bars lead in {light} bins, edges in {edge} and dark bars in {dark}. Phases are in "
        "radians, and lengths in filter scales."
    )
    if halves := len(study.resampled):
        yield f"The intervals come from repeating the study on {halves} halves of the images."


def _data(study: ProfileStudy) -> Iterator[str]:
    low, median, high = np.percentile(study.effective_images, [0, 50, 100])
    yield (
        f"{study.drawn:,} profiles were drawn from {study.origin}. {study.clipped:,} were "
        f"dropped as clipped and {study.flat:,} as flat. A mode rests on {median:.1f} effective "
        f"images at the median, and on {low:.1f} to {high:.1f} in all."
    )
    yield from skipped_images(study)
    yield f"Striate {striate.__version__}, with {literal(study.settings.to_json())}"


def _controls(study: ProfileStudy, controls: Controls) -> Iterator[str]:
    rows = [
        (
            name,
            f"the {NOISE_ICONS[name]} icons",
            _rms_distance(control, icon(control.phases, NOISE_ICONS[name])),
        )
        if name in NOISE_ICONS
        else (name, "the main study", _rms_distance(control, study.mean))
        for name, control in controls.studies.items()
    ]
    yield "Each is one repeat, so its distance includes the scatter of a repeat."
    yield table(("control", "compared with", "RMS normalised distance"), rows)
    for name, reason in controls.failures.items():
        yield f"The {name} control could not be run: {literal(reason)}"


def profile_report(
    study: ProfileStudy,
    model: TemplateModel | None,
    evidence: ClassEvidence | None,
    controls: Controls | None,
    figures: Mapping[str, str],
) -> str:
    """Return the report. `figures` has each picture's caption by the stem of its files."""
    sections = {
        "Verdict": list(_verdict(evidence, bool(figures))) if evidence else [],
        "Cautions": profile_cautions(study, model),
        "Results": list(_results(study, model)),
        "Data": list(_data(study)),
        "Controls": list(_controls(study, controls)) if controls else [],
        "Figures": [picture(caption, name) for name, caption in figures.items()],
    }
    return page("The most likely profiles", sections)
