"""A study of patches in words: the text of its report, in Markdown."""

from __future__ import annotations

import numpy as np

from striate.bif import CLASSES
from striate.gtt._modes.patch_study import PatchStudy
from striate.gtt._report.markdown import mode_cautions, page, skipped_images, table


def _data(study: PatchStudy) -> list[str]:
    repeats, cells = study.counts.shape
    lines = [
        f"Order {study.order}, {repeats} x {study.drawn // repeats:,} patches from {study.origin}. "
        f"{study.drawn - study.counts.sum():,} were clipped or flat, and were dropped. "
        f"Cells: {cells}, with {study.counts.min():,} to {study.counts.max():,} patches each."
    ]
    if repeats > 1:
        lines.append(f"The scatter between repeats, which share images, is {study.scatter:.2f}.")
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


def patch_report(study: PatchStudy, atlas: str | None) -> str:
    """Return a short account of a study, which shows the picture named `atlas`."""
    notes = (
        "A cell counts under the feature of its centre, and the last three columns are medians "
        "over those cells. Straightness is 1 for a patch that varies along one direction only. "
        "The variance icon is what white noise would give. Images are effective images."
    )
    sections = {
        "Cautions": mode_cautions(study),
        "Atlas": [f"Red numbers mark modes that rest on few images.\n\n![]({atlas})"]
        if atlas
        else [],
        "Basic image features": [_by_feature(study), notes],
        "Data": _data(study),
    }
    return page("The most likely patches", sections)
