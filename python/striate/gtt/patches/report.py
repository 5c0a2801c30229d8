"""The files that a study of patches leaves in a folder."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import numpy as np

from striate import io
from striate.bif import CLASSES
from striate.gtt.patches.study import PatchStudy
from striate.gtt.support import FEW_IMAGES

FILES = ("patches.npz", "atlas.png", "patches.md")
"""The names that `write_results` writes."""


def _overview(study: PatchStudy) -> list[str]:
    repeats, cells = study.counts.shape
    origin = f"{len(study.images)} images" if study.images else "white noise"
    lines = [
        f"- Order {study.order}, {repeats} x {study.drawn // repeats:,} patches from {origin}. "
        f"{study.drawn - study.counts.sum():,} were clipped or flat, and were dropped.",
        f"- Cells: {cells}, with {study.counts.min():,} to {study.counts.max():,} patches each.",
    ]
    if repeats > 1:
        lines.append(f"- The scatter between repeats, which share images, is {study.scatter:.2f}.")
    if not study.converged.all():
        lines.append(f"- {(~study.converged).sum()} searches for a mode did not come to rest.")
    if study.images and study.fragile.any():
        leader, led = Counter(study.leading_images[0, study.fragile].tolist()).most_common(1)[0]
        lines.append(
            f"- **{study.fragile.sum()} of {cells} modes rest on fewer than {FEW_IMAGES} "
            "effective images**, so they may describe those images and not the collection. They "
            f"have red labels in the atlas. `{study.images[leader]}` leads in {led} of them."
        )
    return lines + [f"- Skipped: `{reason}`" for reason in study.skipped]


def _by_feature(study: PatchStudy) -> list[str]:
    lines = [
        "| basic image feature | patches | cells | straightness | to variance icon | images |",
        "|---|---|---|---|---|---|",
    ]
    labels, shares = study.bif_labels, study.bif_shares.mean(axis=0)
    figures = (
        (study.straightness, 2),
        (study.distance(study.mean, study.variance_icons), 2),
        (study.effective_images.mean(axis=0), 1),
    )
    for label, name in list(enumerate(CLASSES))[1:]:
        own = labels == label
        medians = [f"{np.median(f[own]):.{digits}f}" if own.any() else "" for f, digits in figures]
        lines.append(f"| {name} | {shares[label]:.1%} | {own.sum()} | {' | '.join(medians)} |")
    return lines


def report(study: PatchStudy) -> str:
    """Return a short account of a study, as Markdown."""
    notes = (
        "A cell counts under the feature of its centre, and the last three columns are medians "
        "over those cells. Straightness is 1 for a patch that varies along one direction only. "
        "The variance icon is what white noise would give. Images are effective images."
    )
    parts = ["# The most likely patches", "\n".join(_overview(study)), f"![Atlas]({FILES[1]})"]
    return "\n\n".join([*parts, "\n".join(_by_feature(study)), notes]) + "\n"


def write_results(study: PatchStudy, folder: io.PathLike) -> None:
    """Write the study, its atlas and its report into a folder, as `FILES`."""
    import matplotlib.pyplot as plt

    saved, atlas, account = (Path(folder, name) for name in FILES)
    study.save(saved)
    figure = study.plot()
    with io.atomic(atlas) as temporary:
        figure.savefig(temporary, format="png")
    plt.close(figure)
    with io.atomic(account) as temporary:
        temporary.write_text(report(study), encoding="utf-8")
