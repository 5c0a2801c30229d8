"""Canonical patches from one image, or from one sheet of white noise."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from striate._core import patches as _patches
from striate.gtt.imaging import Imaging
from striate.gtt.patches.disk import RADIUS, basis
from striate.gtt.patches.shapes import Cells
from striate.gtt.runner import seeds
from striate.gtt.sources import Fault, Picture, barren

_SMALLEST = 2 * RADIUS + 2
_NOISE_SIDE = 1024


class Order(NamedTuple):
    """A request for patches from a picture, or from white noise if that is None."""

    picture: Picture | None
    size: int
    jet_order: int
    imaging: Imaging
    seed: int
    task: tuple[int, int]  # The stage of the study, and the picture's number.
    threads: int


def _levels(order: Order) -> list[NDArray[np.float32]] | Fault:
    seed = seeds(order.seed, *order.task)[0]
    if order.picture is None:  # Blurring would make it other than white, so it has one level.
        return [np.random.default_rng(seed).standard_normal((_NOISE_SIDE,) * 2, np.float32)]
    return order.imaging.quad_tree(order.picture, seed, smallest=_SMALLEST, threads=order.threads)


def draw_jets(order: Order) -> NDArray[np.float32] | Fault:
    """Return the jets of the usable patches, or why the picture has none."""
    levels = _levels(order)
    if isinstance(levels, Fault):
        return levels
    seed = seeds(order.seed, *order.task)[1]
    jets, clipped = _patches.sample_jets(
        levels, basis(order.jet_order), order.size, seed, order.threads
    )
    if order.picture and not len(jets):
        return barren(order.picture, clipped, order.size - clipped)
    return jets


def draw_patches(cells: Cells | None, order: Order) -> list[NDArray[np.float32]]:
    """Return, for each cell, the black coordinates of its patches in canonical form."""
    levels = _levels(order)
    if isinstance(levels, Fault):
        raise ValueError(f"an image changed during the study: {levels.message}")
    seed = seeds(order.seed, *order.task)[1]
    coordinates, _, starts = _patches.sample(
        levels, basis(order.jet_order), cells, order.size, seed, order.threads
    )
    return [coordinates[start:end] for start, end in pairwise(starts)]
