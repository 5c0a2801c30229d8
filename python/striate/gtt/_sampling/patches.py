"""Canonical patches from one image, or from one sheet of white noise."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from striate._core import patches as _patches
from striate.gtt._sampling.disk import RADIUS, basis
from striate.gtt._sampling.imaging import Imaging
from striate.gtt._sampling.jet_shapes import Cells
from striate.gtt._sampling.runner import seeds
from striate.gtt._sampling.sources import Fault, Picture, barren

_SMALLEST = 2 * RADIUS + 2
_NOISE_SIDE = 1024


class Request(NamedTuple):
    """A request for patches from a picture, or from white noise if that is None."""

    picture: Picture | None
    size: int
    order: int
    imaging: Imaging
    seed: int
    task: tuple[int, int]  # The stage of the study, and the picture's number.
    threads: int


def _levels(request: Request) -> list[NDArray[np.float32]] | Fault:
    seed = seeds(request.seed, *request.task)[0]
    if request.picture is None:  # Blurring would make it other than white, so it has one level.
        return [np.random.default_rng(seed).standard_normal((_NOISE_SIDE,) * 2, np.float32)]
    return request.imaging.quad_tree(
        request.picture, seed, smallest=_SMALLEST, threads=request.threads
    )


def draw_jets(request: Request) -> NDArray[np.float32] | Fault:
    """Return the jets of the usable patches, or why the picture has none."""
    levels = _levels(request)
    if isinstance(levels, Fault):
        return levels
    seed = seeds(request.seed, *request.task)[1]
    jets, clipped = _patches.sample_jets(
        levels, basis(request.order), request.size, seed, request.threads
    )
    if request.picture and not len(jets):
        return barren(request.picture, clipped, request.size - clipped)
    return jets


def draw_patches(cells: Cells | None, request: Request) -> list[NDArray[np.float32]]:
    """Return, for each cell, the black coordinates of its patches in canonical form."""
    levels = _levels(request)
    if isinstance(levels, Fault):
        raise ValueError(f"an image changed during the study: {levels.message}")
    seed = seeds(request.seed, *request.task)[1]
    coordinates, _, starts = _patches.sample(
        levels, basis(request.order), cells, request.size, seed, request.threads
    )
    return [coordinates[start:end] for start, end in pairwise(starts)]
