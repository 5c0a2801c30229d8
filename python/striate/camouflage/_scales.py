"""Each photograph's scale, and the common one at which a study is measured."""

from __future__ import annotations

import math
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from striate import io
from striate.camouflage._settings import Settings, role

_NUMBER = r"(\d+(?:[.,]\d+)?)"
_MILLIMETRES = {"mm": 1, "cm": 10, "m": 1000, "in": 25.4}
_LENGTH = re.compile(rf"{_NUMBER}[\s_]*(mm|cm|m|in)(?![a-z])")
_TOOLBOX_BAR = re.compile(rf"scale bar:{_NUMBER}:{_NUMBER}")  # micaToolbox's: pixels, then mm

ASSUMED_DEGREES = 2
"""Without a viewing distance, the median target spans this, as in the studies behind the score."""

MOST_ENLARGED = 4
"""A photograph that is this much coarser than the median does not set the working scale."""


@dataclass(frozen=True)
class Scale:
    """What is known of one photograph's scale."""

    pixels_per_mm: float | None = None
    pixels_per_degree: float | None = None
    distance: float | None = None
    target_lengths: list[float] = field(default_factory=list)  # in pixels
    notes: list[str] = field(default_factory=list)

    def seen_from(self, distance: float | None) -> Scale:
        """Return it with the pixels per degree that a distance in metres gives, if it has none."""
        if self.pixels_per_degree or not (self.pixels_per_mm and distance):
            return self
        per_degree = self.pixels_per_mm * 1000 * distance * math.radians(1)
        return replace(self, pixels_per_degree=per_degree, distance=distance)


def find_scale(photograph: Path, files: Sequence[Path], settings: Settings) -> Scale:
    """Read a photograph's scale bars, without decoding it."""
    per_mm, notes = settings.pixels_per_mm, []
    outlines: list[io.Outline] = []
    # A picture of labels is slow to read, and of use only for a scale bar or its targets' sizes.
    wants_sizes = not (settings.distance or settings.pixels_per_degree)
    for file in sorted(files, key=lambda one: one.suffix.lower() not in io.OUTLINE_SUFFIXES):
        scaled = per_mm or any(role(one, settings) == "scale" for one in outlines)
        if (
            file.suffix.lower() in io.OUTLINE_SUFFIXES
            or settings.scale_bar
            or (scaled and wants_sizes)
        ):
            outlines += io.read_outlines(file, picture=photograph)

    bars = [one for one in outlines if role(one, settings) == "scale" and _length(one)]
    if bars and per_mm is None:
        scales = [scale for bar in bars if (scale := _pixels_per_mm(bar, settings.scale_length))]
        if not scales:
            notes = [
                "the scale bar has no length: name it 'scale bar 10 mm', or give --scale-length"
            ]
        elif max(scales) > 1.1 * min(scales):
            notes = [
                f"the scale bars disagree: {min(scales):.4g} and {max(scales):.4g} pixels per mm"
            ]
        else:
            per_mm = statistics.mean(scales)
    sized = [one for one in outlines if per_mm and wants_sizes and role(one, settings) == "target"]
    lengths = [length for one in sized if (length := _length(one))]
    found = Scale(per_mm, settings.pixels_per_degree, None, lengths, notes)
    return found.seen_from(settings.distance)


def _length(outline: io.Outline) -> float:
    try:
        return outline.length
    except ValueError:  # its own row will say why
        return 0


def _pixels_per_mm(bar: io.Outline, millimetres: float | None) -> float | None:
    name, pixels = bar.label.casefold(), bar.length
    if found := _TOOLBOX_BAR.fullmatch(name):
        pixels, millimetres = (float(number.replace(",", ".")) for number in found.groups())
    elif found := _LENGTH.search(name):
        millimetres = float(found[1].replace(",", ".")) * _MILLIMETRES[found[2]]
    return pixels / millimetres if pixels and millimetres else None


def assumed_distance(scales: Sequence[Scale]) -> float | None:
    """Return a distance for the photographs that have a scale bar and none of their own.

    It is the median of the others' distances, or else that at which the median target spans
    `ASSUMED_DEGREES`.
    """
    if not any(one.pixels_per_mm and not one.pixels_per_degree for one in scales):
        return None
    if known := [one.distance for one in scales if one.distance]:
        return statistics.median(known)
    sizes = [size / (one.pixels_per_mm or 1) for one in scales for size in one.target_lengths]
    metres = statistics.median(sizes) / 1000 / math.radians(ASSUMED_DEGREES) if sizes else 0
    return float(f"{metres:.2g}") or None


@dataclass(frozen=True)
class WorkingScale:
    """The pixels per mm or per degree to which photographs are brought, if any has a scale."""

    pixels: float | None
    unit: str

    @classmethod
    def of(cls, scales: Sequence[Scale], wanted: float | None) -> WorkingScale:
        unit = "mm" if any(one.pixels_per_mm for one in scales) else "degree"
        known = [own for one in scales if (own := getattr(one, f"pixels_per_{unit}"))]
        if not known:
            if wanted:
                raise ValueError("a working scale needs photographs that have a scale of their own")
            return cls(None, unit)
        usual = [own for own in known if own * MOST_ENLARGED >= statistics.median(known)]
        return cls(wanted or min(usual), unit)

    def step(self, scale: Scale) -> float | None:
        """Return a photograph's pixels to each working pixel, if it can be brought to scale."""
        own = getattr(scale, f"pixels_per_{self.unit}")
        step = own / self.pixels if own and self.pixels else 0
        return step if step * MOST_ENLARGED >= 1 else None
