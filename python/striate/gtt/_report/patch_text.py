"""A study of patches in words: the text of its report, in Markdown."""

from __future__ import annotations

import numpy as np

from striate.bif import CLASSES
from striate.gtt._model.patch_evidence import PatchEvidence
from striate.gtt._model.patch_model import PatchModel
from striate.gtt._modes.patch_study import PatchStudy
from striate.gtt._report.markdown import (
    mode_cautions,
    number,
    p_value,
    page,
    picture,
    skipped_images,
    table,
)
from striate.gtt._sampling.disk import APERTURE, as_samples


def _data(study: PatchStudy) -> list[str]:
    repeats, cells = study.counts.shape
    lines = [
        f"Order {study.order}, {repeats} x {study.drawn // repeats:,} patches from {study.origin}. "
        f"{study.drawn - study.counts.sum():,} were clipped or flat, and were dropped. "
        f"Cells: {cells}, with {study.counts.min():,} to {study.counts.max():,} patches each."
    ]
    if repeats > 1:
        lines.append(f"The scatter between repeats, which share images, is {study.scatter:.2f}.")
    if np.isfinite(margins := as_samples(study.margin)).all():
        reach = np.sqrt((margins**2 @ APERTURE) / (as_samples(study.mean) ** 2 @ APERTURE))
        lines.append(
            f"The 95% intervals, from {len(study.resampled)} halves of the images, reach "
            f"{np.median(reach):.0%} of a mode's length at the median, and {reach.max():.0%} at "
            "most."
        )
    lines.append(f"The method is {study.method}, on {'log' if study.log else 'linear'} intensity.")
    return lines + skipped_images(study)


def _by_feature(study: PatchStudy) -> str:
    rows = []
    labels, shares = study.bif_labels, study.bif_shares.mean(axis=0)
    figures = (
        (study.straightness, 2),
        (study.distance(study.mean, study.variance_icons), 2),
        (study.effective_images.mean(axis=0), 1),
    )
    for label, name in list(enumerate(CLASSES))[1:]:
        own = labels == label
        medians = [f"{np.median(f[own]):.{digits}f}" if own.any() else "" for f, digits in figures]
        rows.append([name, f"{shares[label]:.1%}", str(own.sum()), *medians])
    heading = "basic image feature", "patches", "cells", "straightness", "to variance icon"
    return table([*heading, "images"], rows)


def _verdict(evidence: PatchEvidence) -> list[str]:
    rows = [
        ("distance to the Gaussian null", number(evidence.null_error), ""),
        ("the part that neighbours share", number(evidence.departure), p_value(evidence.p_value)),
        ("distance to halves of the images", number(evidence.sampling_error), ""),
        ("sharpness of borders", number(evidence.sharpness), p_value(evidence.border_p_value)),
    ]
    return [f"**{evidence.verdict}**", table(("test", "this study", "by chance"), rows)]


def _classes(model: PatchModel) -> list[str]:
    rows = [
        [name, *(f"{share:.1%}" for share in shares[1:])]
        for name, shares in zip(model.names[1:], model.bif_shares, strict=True)
    ]
    return [
        f"Agreement with basic image features is {number(model.bif_agreement)}, and with the "
        f"classes from halves of the images {number(model.stability)}. These are adjusted Rand "
        "indices: 1 for the same partition, and 0 for chance. The table has shares of all patches.",
        table(["", *CLASSES[1:]], rows),
    ]


def patch_report(
    study: PatchStudy, model: PatchModel | None, evidence: PatchEvidence | None, figures: bool
) -> str:
    """Return a short account of a study, with its figures if those were drawn."""

    def shown(caption: str, stem: str) -> list[str]:
        return [picture(caption, stem)] if figures else []

    notes = (
        "A cell counts under the feature of its centre, and the last three columns are medians "
        "over those cells. Straightness is 1 for a patch that varies along one direction only. "
        "The variance icon is what white noise would give. Images are effective images."
    )
    null = shown("The modes beside the null, and the changes between cells.", "patch-evidence")
    forms = shown("Each class's most typical mode, and its cells.", "patch-classes")
    sections = {
        "Verdict": _verdict(evidence) + null if evidence else [],
        "Cautions": mode_cautions(study),
        "Atlas": shown("Red numbers mark modes that rest on few images.", "atlas"),
        "Classes": _classes(model) + forms if model else [],
        "Basic image features": [_by_feature(study), notes],
        "Data": _data(study),
    }
    return page("The most likely patches", sections)
