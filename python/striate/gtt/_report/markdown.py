"""The Markdown and the sentences that the reports of both kinds of study use."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from striate.gtt._modes.resampling import FEW_IMAGES
from striate.gtt._modes.study import Study

_LEADERS_SHOWN = 3


def literal(text: str) -> str:
    """Return Markdown that shows users' text as it is, whatever it holds."""
    line = " ".join(text.encode(errors="replace").decode().split())
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def table(heading: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """Return a Markdown table."""
    cells = list(heading)
    return "\n".join(f"| {' | '.join(row)} |" for row in (cells, ["---"] * len(cells), *rows))


def number(value: float) -> str:
    """Return a figure to two places, or a dash if there is none."""
    return f"{value:.2f}" if np.isfinite(value) else "–"


def p_value(value: float) -> str:
    """Return a p-value as it is usually printed."""
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"


def picture(caption: str, stem: str) -> str:
    """Return a caption, a figure's PNG, and a link to its PDF."""
    return f"{caption} ([PDF]({stem}.pdf))\n\n![]({stem}.png)"


def page(title: str, sections: Mapping[str, list[str]]) -> str:
    """Return a page of paragraphs under headings, without the sections that are empty."""
    blocks = [f"# {title}"]
    for heading, paragraphs in sections.items():
        blocks += [f"## {heading}", *paragraphs] if paragraphs else []
    return "\n\n".join(blocks) + "\n"


def mode_cautions(study: Study) -> list[str]:
    """Say which modes rest on few images, or did not settle."""
    notes = []
    if study.images and study.fragile.any():
        leaders = Counter(study.leading_images[:, study.fragile].ravel().tolist())
        named = ", ".join(
            f"{literal(study.images[image])} ({times / leaders.total():.0%})"
            for image, times in leaders.most_common(_LEADERS_SHOWN)
        )
        notes.append(
            f"{study.fragile.sum()} of {study.fragile.size} modes rest on few images (under "
            f"{FEW_IMAGES} effective), so they may describe those images and not the collection. "
            f"They are most often led by {named}. More images help; a higher count does not."
        )
    if not study.converged.all():
        notes.append(f"{np.sum(~study.converged)} of {study.converged.size} climbs did not settle.")
    return notes


def skipped_images(study: Study) -> list[str]:
    """Say how many images were left out, and why each was."""
    reasons = "\n".join(f"- {literal(reason)}" for reason in study.skipped)
    return [f"Images skipped: {len(study.skipped)}.", reasons] if reasons else []
