"""A photograph as light with a known white, from which parts are read at any scale."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from striate._colour import USUAL_REFLECTANCE, Planes, card_gains, linear_planes, to_lab, white_gain
from striate._light import Light
from striate.camouflage._regions import Box, Mask, Region
from striate.io import Patch

OVERVIEW_STEP = 4
"""The working pixels along one side of each pixel of an overview."""

THUMBNAIL_SIDE = 240
_CARD_SAMPLES = 100  # along each side of a grey card


def without_missing(pixels: NDArray[Any]) -> tuple[NDArray[Any], list[Patch]]:
    """Return plain pixels with 0 for those that are masked or not finite, and a patch of those."""
    values, missing = np.ma.getdata(pixels), np.ma.getmask(pixels)
    if values.dtype.kind == "f":
        missing = missing | ~np.isfinite(values)
    if not missing.any():
        return values, []
    gaps = np.asarray(np.atleast_3d(missing).any(axis=2))
    return np.where(missing, 0, values), [Patch(0, 0, gaps).trimmed()]


@dataclass
class Photograph:
    """The standard measures see it in working pixels, each of which is `step` of its own wide."""

    light: Light
    step: float = 1
    threads: int | None = None
    gains: NDArray[np.float64] | float = 1  # bring linear light to a white of 1
    _overviews: dict[Box, Planes] = field(default_factory=dict)

    @property
    def frame(self) -> Box:
        return Box(0, 0, *self.light.pixels.shape[:2])

    def balance(self, card: Region, reflectance: float, white: float | None) -> None:
        """Set the gains by a card that reflects so many per cent. Linear light clips at `white`."""
        if not 0 < reflectance <= 100:
            raise ValueError(f"a reflectance is in per cent, such as 18, not {reflectance:g}")
        rows, columns = (
            np.arange(span.start, span.stop, 1 + side // _CARD_SAMPLES)
            for span, side in zip(card.box.slices, card.box.shape, strict=True)
        )
        pixels = self.light.pixels[rows[:, None], columns][card.at(rows, columns)]
        white = white if self.light.encoding == "linear" else None
        self.gains = card_gains(Light(pixels, self.light.encoding), reflectance / 100, white)

    def expose(self, white: float | None) -> bool:
        """Set the gains without a card. Return whether white is known, and not merely assumed."""
        pixels, encoding = self.light
        self.gains = white_gain(self.light, white)
        has_white = white or encoding == "srgb" or pixels.dtype in ("u1", "u2")
        if not has_white and (mean := float(pixels[::4, ::4].mean())) > 1:
            self.gains = USUAL_REFLECTANCE / mean
            return False
        return True

    def linear(self, box: Box, shape: tuple[int, int]) -> Planes:
        """Return a box's light at any shape. An overview that is fine enough saves a pass."""
        overview = self._overviews.get(box)
        if overview is None or overview.shape[1] < shape[0]:
            return self._linear(self.light.pixels[box.slices], shape)
        return linear_planes(as_picture(overview[:-1]), shape, threads=self.threads)

    @cached_property
    def thumbnail(self) -> Planes:
        """The light of the whole frame, small."""
        return self.linear(self.frame, self.frame.reduced(max(self.frame.shape) / THUMBNAIL_SIDE))

    def lab(self, box: Box) -> Planes:
        """Return a box's CIELAB in working pixels."""
        pixels = self.light.pixels[box.slices]
        return to_lab(self._linear(pixels, box.reduced(self.step)), self.threads)

    def overview(self, box: Box) -> NDArray[np.float32]:
        """Return the mean of L* in each square of `OVERVIEW_STEP` working pixels."""
        if box not in self._overviews:
            shape = box.reduced(OVERVIEW_STEP * self.step)
            self._overviews[box] = self._linear(self.light.pixels[box.slices], shape, True)
        return np.asarray(self._overviews[box][-1])

    def mosaic(self, region: Region, tile: int, count: int) -> tuple[Planes, Mask]:
        """Return CIELAB and the region's mask on about `count` square tiles, set side by side.

        Each tile is `tile` working pixels wide, and lies at a fixed random place in its cell of a
        grid: an even spacing could fall in step with a repeating pattern.
        """
        box, side = region.box, max(round(tile * self.step), 1)
        spacing = max(np.sqrt(np.prod(box.shape) / count), side)
        random, starts = np.random.default_rng(0), []
        for first, extent in zip(box[:2], box.shape, strict=True):
            cells = np.linspace(0, extent, max(int(extent / spacing), 1) + 1).astype(np.intp)
            starts.append(first + random.integers(cells[:-1], cells[1:] - side, endpoint=True))
        tops, lefts = starts
        pixels = np.atleast_3d(self.light.pixels)
        windows = np.lib.stride_tricks.sliding_window_view(pixels, (side, side, pixels.shape[2]))
        tiles = windows[tops[:, None], lefts, 0].swapaxes(1, 2)
        joined = tiles.reshape(len(tops) * side, len(lefts) * side, *self.light.pixels.shape[2:])
        lab = to_lab(self._linear(joined, (len(tops) * tile, len(lefts) * tile)), self.threads)
        within = ((np.arange(tile) + 0.5) * side / tile).astype(np.intp)
        return lab, region.at(*(np.add.outer(one, within).ravel() for one in starts))

    def _linear(
        self, pixels: NDArray[Any], shape: tuple[int, int], with_lightness: bool = False
    ) -> Planes:
        light = Light(pixels, self.light.encoding)
        return linear_planes(
            light, shape, self.gains, with_lightness=with_lightness, threads=self.threads
        )


def as_picture(planes: Planes) -> Light:
    """Return planes of linear light as a picture, without a copy."""
    return Light(np.moveaxis(planes, 0, 2) if len(planes) == 3 else planes[0], "linear")
