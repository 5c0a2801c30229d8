"""Canonical patches from one image, or from one sheet of white noise."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from striate._core import patches as _patches
from striate.gtt.imaging import Imaging
from striate.gtt.patches.disk import FILTERS, OFFSETS, RADIUS, TERMS, black_space
from striate.gtt.patches.shapes import Cells, aligning_axes, shapes_of
from striate.gtt.runner import seeds
from striate.gtt.sources import Fault, Picture, barren

_MARGIN = RADIUS + 0.1
_SMALLEST = 2 * RADIUS + 2
_BLOCK = 2048  # Patches that stay in the cache together.
_PART = 50_000
_NOISE_SIDE = 1024
_FILTERS = FILTERS.T.astype(np.float32)

Level = NDArray[np.float32]


class Order(NamedTuple):
    """A request for patches from a picture, or from white noise if that is None."""

    picture: Picture | None
    size: int
    jet_order: int
    imaging: Imaging
    seed: int
    task: tuple[int, int]  # The stage of the study, and the picture's number.
    threads: int
    part: int = 0

    def parts(self) -> list[Order]:
        """Split the order into tasks that are soon done, and so soon interrupted."""
        starts = enumerate(range(0, self.size, _PART))
        return [self._replace(size=min(_PART, self.size - start), part=i) for i, start in starts]


class _Block(NamedTuple):
    """Upright patches of one level that can be used, and how many others were clipped."""

    level: Level
    places: NDArray[np.float64]
    jets: NDArray[np.float32]
    clipped: int


def _levels(order: Order) -> list[Level] | Fault:
    seed = seeds(order.seed, *order.task)[0]
    if order.picture is None:  # Blurring would make it other than white, so it has one level.
        return [np.random.default_rng(seed).standard_normal((_NOISE_SIDE,) * 2, np.float32)]
    return order.imaging.quad_tree(order.picture, seed, smallest=_SMALLEST, threads=order.threads)


def _strengths(jets: NDArray[np.float32], order: int) -> NDArray[np.float32]:
    return np.asarray(np.linalg.norm(jets[:, 1 : TERMS[order]], axis=1))


def _blocks(levels: list[Level], order: Order) -> Iterator[_Block]:
    """Draw places uniformly over all levels, and measure the jet at each."""
    rng = np.random.default_rng([seeds(order.seed, *order.task)[1], order.part])
    rooms = np.maximum(np.array([level.shape[::-1] for level in levels]) - 1 - 2 * _MARGIN, 0)
    counts = rng.multinomial(order.size, rooms.prod(axis=1) / rooms.prod(axis=1).sum())
    for level, room, count in zip(levels, rooms, counts, strict=True):
        for start in range(0, count, _BLOCK):
            places = _MARGIN + room * rng.random((min(_BLOCK, count - start), 2))
            frames = np.hstack([places, np.tile([1, 0, 0, 1], (len(places), 1))])
            jets = _patches.read(level, OFFSETS, frames, order.threads) @ _FILTERS
            usable = _strengths(jets, order.jet_order) > 0
            yield _Block(level, places[usable], jets[usable], int(np.isnan(jets[:, 0]).sum()))


def draw_jets(order: Order) -> NDArray[np.float32] | Fault:
    """Return the jets of the usable patches, or why the picture has none."""
    levels = _levels(order)
    if isinstance(levels, Fault):
        return levels
    blocks = list(_blocks(levels, order))
    jets = np.concatenate([block.jets for block in blocks])
    if order.picture and not len(jets):
        clipped = sum(block.clipped for block in blocks)
        return barren(order.picture, clipped, order.size - clipped)
    return jets


def draw_patches(cells: Cells, order: Order) -> list[NDArray[np.float32]]:
    """Return, for each cell, the black coordinates of its patches in canonical form.

    A patch is read again along the axes that bring it nearest to its cell's centre, and then
    scaled by the jet of what was read.
    """
    levels = _levels(order)
    if isinstance(levels, Fault):
        raise ValueError(f"an image changed during the study: {levels.message}")
    projection = black_space(order.jet_order).projection.astype(np.float32)
    coordinates = np.empty((order.size, projection.shape[1]), np.float32)
    homes, filled = np.full(order.size, -1), 0
    for level, places, jets, _ in _blocks(levels, order):
        home = cells.index(shapes_of(jets))
        frames = np.hstack([places, aligning_axes(jets, cells.centres[home])])
        patches = _patches.read(level, OFFSETS, frames, order.threads)
        jets = patches @ _FILTERS
        strengths = _strengths(jets, order.jet_order)
        usable = strengths > 0  # A turned patch may touch a clipped pixel.
        patches -= jets[:, :1]
        patches /= np.where(usable, strengths, 1)[:, None]
        rows = slice(filled, filled := filled + len(patches))
        np.matmul(patches, projection, out=coordinates[rows])
        homes[rows] = np.where(usable, home, -1)
    return [coordinates[homes == cell] for cell in range(len(cells.centres))]
