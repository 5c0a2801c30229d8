"""The standard measures of camouflage: how a target's appearance differs from its background's."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from striate._arguments import checked
from striate._arrays import as_image, as_mask
from striate._colour import USUAL_REFLECTANCE
from striate._light import Encoding, Light, as_light
from striate.camouflage._appearance import PATTERN_SIZES, Appearance, appearance
from striate.camouflage._photograph import Photograph, without_missing
from striate.camouflage._regions import Box, Layout, Region
from striate.io import Patch
from striate.target import gabrat

_CHANNELS = ("L", "a", "b")
_NO_PATTERN = 1e-3  # an energy in L* that rounding can give


@checked
@dataclass(frozen=True)
class StandardMeasures:
    """A target and its surroundings, as `standard_measures` found them.

    Attributes
    ----------
    target, background : Appearance
    near : Appearance or None
        None if all of the near surround is ignored.
    gabrat : list of float
        In L*, a* and b*. Empty if no stretch of the outline can be measured.
    width : float
        The diameter, in pixels, of a disc that has the target's area.
    """

    target: Appearance
    near: Appearance | None
    background: Appearance
    gabrat: list[float]
    width: float

    @property
    def regions(self) -> dict[str, Appearance]:
        """The appearances by name."""
        named = {"target": self.target, "near": self.near, "background": self.background}
        return {name: one for name, one in named.items() if one}

    def columns(self, largest_size: float | None = None) -> dict[str, float]:
        """Return the numbers that papers report, under the names that `study`'s table gives them.

        Parameters
        ----------
        largest_size : float, optional
            The coarsest band that counts, in pixels. By default, the target's own width. Give one
            size for all the targets that you compare.
        """
        bands = band_count(self.width if largest_size is None else largest_size)
        found = {f"gabrat_{c}": value for c, value in zip(_CHANNELS, self.gabrat, strict=False)}
        for name, region in self.regions.items():
            if name != "target":
                differences = _differences(self.target, region, bands)
                found |= {f"{name}_{key}": value for key, value in differences.items()}
        for name, region in self.regions.items():
            found |= {f"{name}_{key}": value for key, value in _summary(region, bands).items()}
        return found

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> StandardMeasures:
        """Undo `dataclasses.asdict`."""
        names = ("target", "near", "background")
        regions: dict[str, Any] = {key: saved[key] and Appearance(**saved[key]) for key in names}
        return cls(**saved | regions)


def band_count(largest_size: float) -> int:
    """Count the bands up to a size. The finest always counts."""
    return max(sum(size <= largest_size * 1.001 for size in PATTERN_SIZES), 1)


def _summary(region: Appearance, bands: int) -> dict[str, float]:
    found: dict[str, float] = {}
    for channel, mean, deviation in zip(_CHANNELS, region.means, region.deviations, strict=False):
        found |= {f"{channel}_mean": mean, f"{channel}_sd": deviation}
    spectrum = region.spectrum[:bands]
    peak, total = max(spectrum), sum(spectrum)
    plain = peak < _NO_PATTERN
    return found | {
        "peak_size": math.nan if plain else PATTERN_SIZES[spectrum.index(peak)],
        "peak_energy": peak,
        "peak_share": math.nan if plain else peak / total,
        "total_energy": total,
    }


def _differences(target: Appearance, ground: Appearance, bands: int) -> dict[str, float]:
    """The first three are those of Troscianko, Skelhorn and Stevens (2017), table 1."""
    offsets = np.subtract(target.means, ground.means).tolist()
    return {
        "pattern_energy_difference": _distance(target.spectrum[:bands], ground.spectrum[:bands]),
        "luminance_distribution_difference": _distance(target.histogram, ground.histogram),
        "contrast_difference": abs(target.deviations[0] - ground.deviations[0]),
        "delta_E": math.hypot(*offsets),
        **{f"delta_{c}": offset for c, offset in zip(_CHANNELS, offsets, strict=False)},
    }


def _distance(first: list[float], second: list[float]) -> float:
    return float(np.abs(np.subtract(first, second)).sum())


@checked
def standard_measures(
    scene: ArrayLike,
    mask: ArrayLike,
    *,
    encoding: Encoding | None = None,
    white: float | None = None,
    standard: ArrayLike | None = None,
    reflectance: float = 100 * USUAL_REFLECTANCE,
    ignore: ArrayLike | None = None,
    gabrat_sigma: float = 3.0,
    threads: int | None = None,
) -> StandardMeasures:
    """Measure granularity, lightness, colour and GabRat, in the scene's own pixels.

    Parameters
    ----------
    scene : array_like, (H, W) or (H, W, 3)
        Pixels that are masked or not finite are ignored.
    mask : array_like, (H, W)
        The target.
    encoding : {"srgb", "linear"}, optional
        The default is sRGB.
    white : float, optional
        The value of white, if it is neither 1 nor the top of the integers' range.
    standard : array_like, (H, W), optional
        A grey card, which sets the white balance and the exposure, and is no background.
    reflectance : float
        The card's, in per cent.
    ignore : array_like, (H, W), optional
        Other targets, rulers and the like.
    gabrat_sigma : float
        The size of GabRat's filters, in pixels.
    threads : int, optional
        Default: every CPU.

    Examples
    --------
    Stripes that are 10 pixels wide, on a plain ground:

    >>> y, x = np.mgrid[-100:100, -100:100]
    >>> mask = np.hypot(x, y) < 45
    >>> columns = standard_measures(0.5 + 0.2 * mask * np.sin(np.pi * x / 10), mask).columns()
    >>> columns["target_peak_size"], round(columns["near_total_energy"], 2)
    (8.0, 0.0)
    """
    shape = as_image(np.ma.getdata(scene), "scene").shape
    pixels, encoding = as_light(np.asanyarray(scene), encoding, white, name="scene")
    pixels, missing = without_missing(pixels)
    photograph = Photograph(Light(as_image(pixels), encoding), threads=threads)
    if standard is None:
        photograph.expose(white)
    else:
        card = Patch(0, 0, as_mask(standard, shape[:2], "standard")).trimmed()
        photograph.balance(Region("card", Box.around([card]), [card], missing), reflectance, white)
    layout = Layout.of_masks(shape, mask, ignore, standard, ignored=missing)
    return measure(photograph, layout, appearance(photograph, layout.background), gabrat_sigma)[0]


def measure(
    photograph: Photograph, layout: Layout, background: Appearance | None, gabrat_sigma: float
) -> tuple[StandardMeasures, list[str]]:
    """Measure a target against the background that it shares with others, and say what is amiss."""
    target = appearance(photograph, layout.target)
    if target is None:
        raise ValueError("the target is wholly ignored, or smaller than one working pixel")
    if background is None:
        raise ValueError("nothing is left as the target's background")
    near = appearance(photograph, layout.near)
    notes = [] if near else ["nothing is left as the near surround"]

    box = layout.target.box.grown((4 * gabrat_sigma + 2) * photograph.step, layout.frame)
    box = box.snapped(photograph.step, layout.frame)
    lab, shape = photograph.lab(box), box.reduced(photograph.step)
    inside = Region("outline", box, [layout.outline]).on(box, shape)
    seen: dict[str, Any] = {"surround": ~inside, "ignore": layout.hidden(box, shape)}
    try:
        ratios = [
            gabrat(plane, inside, sigma=gabrat_sigma, angles=4, threads=photograph.threads, **seen)
            for plane in lab
        ]
    except ValueError as error:
        ratios = []
        notes.append(str(error))
    width = 2 * math.sqrt(layout.area / math.pi) / photograph.step
    return StandardMeasures(target, near, background, ratios, width), notes
