"""The choices that a study's numbers depend on."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from striate._arguments import checked
from striate._light import Encoding
from striate.camouflage._eyes import Eye
from striate.io import Outline, Role
from striate.target import DistinctnessModel

PER_PHOTOGRAPH = ("distance", "pixels_per_degree", "pixels_per_mm", "scale_length", "reflectance")
"""The settings that a table may give for each photograph."""


@checked
@dataclass(frozen=True)
class Settings:
    """How a `study` reads and measures its photographs. Every one is optional.

    Attributes
    ----------
    distance : float
        From the viewer to the target, in metres. With a scale bar it gives pixels per degree.
    pixels_per_degree, pixels_per_mm : float
        Scales that you know, which overrule any scale bar.
    scale_length : float
        The millimetres of a scale bar whose name does not say.
    reflectance : float
        The per cent of a grey card whose name does not say.
    standard, scale_bar, ignore : sequence of str
        The names or numbers of outlines that have these roles, besides the usual names.
    drawn_on : {"upright", "stored"}
        See `striate.io.read_outlines`.
    encoding, white
        See `striate.io.read_light`.
    same_framing : bool
        Rank photographs without a scale together even if they differ in size, as resized ones do.
    working_scale : float
        The pixels per mm at which the standard measures are taken, or per degree if no photograph
        has a scale in mm. By default, those of the coarsest photograph.
    largest_size : float
        The coarsest band of pattern that counts, in working pixels. By default, the median target's
        width.
    gabrat_sigma : float
        The size of GabRat's filters, in working pixels.
    model : striate.target.DistinctnessModel
        Other weights for the score.
    eye : Eye
        Take the pictures as this viewer's cone catches. The score, being for people, is left out.
    """

    distance: float | None = None
    pixels_per_degree: float | None = None
    pixels_per_mm: float | None = None
    scale_length: float | None = None
    reflectance: float | None = None
    standard: Sequence[str] = ()
    scale_bar: Sequence[str] = ()
    ignore: Sequence[str] = ()
    drawn_on: Literal["upright", "stored"] | None = None
    encoding: Encoding | None = None
    white: float | None = None
    same_framing: bool = False
    working_scale: float | None = None
    largest_size: float | None = None
    gabrat_sigma: float = 3.0
    model: DistinctnessModel | None = None
    eye: Eye | None = None

    def __post_init__(self) -> None:
        for name in (*PER_PHOTOGRAPH, "white", "working_scale", "largest_size"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise ValueError(f"{name} must be a positive number, not {value}")
        if self.reflectance is not None and not 1 <= self.reflectance <= 100:
            raise ValueError(f"reflectance is in per cent, such as 18, not {self.reflectance:g}")
        if self.eye and len(self.eye.weber) == 1 and self.eye.luminance_weber is None:
            raise ValueError("an eye with one channel sees no colour; give its luminance_weber")
        if not 0.5 <= self.gabrat_sigma <= 1000:
            raise ValueError(f"gabrat_sigma must be from 0.5 to 1000, not {self.gabrat_sigma}")


def role(outline: Outline, settings: Settings) -> Role:
    """Return what the settings say that an outline is, or else what its name says."""
    named: dict[Role, Sequence[str]] = {
        "standard": settings.standard,
        "scale": settings.scale_bar,
        "ignore": settings.ignore,
    }
    own = {outline.label.casefold(), outline.name.casefold()}
    found = (key for key, names in named.items() if own & {str(one).casefold() for one in names})
    return next(found, outline.role)
