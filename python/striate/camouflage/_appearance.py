"""What one region looks like: its colours, its distribution of lightness and its granularity."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from striate._arrays import thread_count
from striate._colour import Planes
from striate._core import appearance as core
from striate.camouflage._photograph import OVERVIEW_STEP, Photograph
from striate.camouflage._regions import Mask, Region
from striate.io import Patch

PATTERN_SIZES = tuple(2 * 2 ** (band / 2) for band in range(17))
"""The bands of a granularity spectrum, from 2 to 512 pixels, as micaToolbox names them.

A band answers most to stripes whose period is 2.4 times its size, so a size is about the width of
one marking.
"""

LIGHTNESS_BINS = 32
_SIGMA_PER_SIZE = math.sqrt(2) / math.pi

# A region is measured whole if its box, or else its own area, has no more working pixels than this.
_LARGEST_WHOLE_BOX = 2_500_000
_LARGEST_WHOLE_AREA = 1_000_000
# Of a larger one, the fine bands come from tiles, whose margins hide the seams between them.
_FINE_BANDS, _TILE, _TILE_MARGIN, _TILES = 5, 80, 10, 200
_COLOUR_TILE, _COLOUR_TILES = 2, 40_000


@dataclass(frozen=True)
class Appearance:
    """The statistics of one region.

    Attributes
    ----------
    means, deviations : list of float
        Of L*, a* and b*; of L* alone in a grey picture.
    histogram : list of float
        The share of its pixels in each of 32 bins of L* from 0 to 100.
    spectrum : list of float
        The pattern energy at each of the `PATTERN_SIZES`: the deviation of band-passed L*.
    """

    means: list[float]
    deviations: list[float]
    histogram: list[float]
    spectrum: list[float]


def appearance(photograph: Photograph, region: Region) -> Appearance | None:
    """Measure a region, or return None if it has no pixels."""
    box = region.box.snapped(photograph.step, photograph.frame)
    shape, threads = box.reduced(photograph.step), photograph.threads
    size = math.prod(shape)
    is_large = size > _LARGEST_WHOLE_BOX and min(shape) > 2 * _TILE
    if is_large and size * region.on(box, (100, 100)).mean() > _LARGEST_WHOLE_AREA:
        return _sampled(photograph, region)
    patch = Patch(0, 0, region.on(box, shape)).trimmed()  # it is mirrored at its own box
    if not patch.inside.size:
        return None
    lab = photograph.lab(box)[:, *patch.box]
    spectrum = _energies(lab[0], patch.inside, len(PATTERN_SIZES), threads)
    return _with_colours(lab, patch.inside, spectrum)


def _sampled(photograph: Photograph, region: Region) -> Appearance:
    """Measure a large region: its coarse bands on an overview, and the rest on samples."""
    lab, inside = photograph.mosaic(region, _TILE, _TILES)
    rows, columns = (
        (np.arange(side) + _TILE_MARGIN) % _TILE >= 2 * _TILE_MARGIN for side in inside.shape
    )
    counted = inside & rows[:, None] & columns
    fine = _energies(lab[0], inside, _FINE_BANDS, photograph.threads, counted=counted)

    overview = photograph.overview(region.box)
    coarse = _energies(
        overview,
        region.on(region.box, (overview.shape[0], overview.shape[1])),
        len(PATTERN_SIZES) - _FINE_BANDS,
        photograph.threads,
        first_size=PATTERN_SIZES[_FINE_BANDS] / OVERVIEW_STEP,
        blurred=(1 - OVERVIEW_STEP**-2) / 12,  # the variance of a mean of so many pixels
    )
    return _with_colours(*photograph.mosaic(region, _COLOUR_TILE, _COLOUR_TILES), fine + coarse)


def _energies(
    lightness: NDArray[np.float32],
    inside: Mask,
    bands: int,
    threads: int | None,
    *,
    first_size: float = PATTERN_SIZES[0],
    blurred: float = 0,
    counted: Mask | None = None,
) -> list[float]:
    marks = None if counted is None else counted.view(np.uint8)
    sigma = _SIGMA_PER_SIZE * first_size
    return core.granularity(
        lightness, inside.view(np.uint8), bands, sigma, blurred, marks, thread_count(threads)
    )


def _with_colours(lab: Planes, inside: Mask, spectrum: list[float]) -> Appearance:
    channels = [plane[inside] for plane in lab]
    bins = (channels[0] * np.float32(LIGHTNESS_BINS / 100)).clip(0, LIGHTNESS_BINS - 1)
    counts = np.bincount(bins.astype(np.intp), minlength=LIGHTNESS_BINS)
    return Appearance(
        [float(values.mean()) for values in channels],
        [float(values.std()) for values in channels],
        (counts / len(bins)).tolist(),
        spectrum,
    )
