"""Canonical patches from one image, or from one sheet of white noise."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from striate._core import patches as _patches
from striate.gtt._sampling.disk import RADIUS, basis
from striate.gtt._sampling.estimator import LEVELS
from striate.gtt._sampling.imaging import Imaging, QuadTree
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
    levels: str
    seed: int
    task: tuple[int, int]  # The stage of the study, and the picture's number.
    threads: int


class Pilot(NamedTuple):
    """The jets of a picture's usable patches, and its quad tree's encoding."""

    jets: NDArray[np.float32]
    encoding: str


def _tree(request: Request) -> QuadTree | Fault:
    seed = seeds(request.seed, *request.task)[0]
    if request.picture is None:  # Blurring would make it other than white, so it has one level.
        return QuadTree(
            [np.random.default_rng(seed).standard_normal((_NOISE_SIDE,) * 2, np.float32)]
        )
    used = LEVELS[request.levels]
    smallest = ((_SMALLEST - 1) << used.start) + 1
    tree = request.imaging.quad_tree(
        request.picture, seed, smallest=smallest, levels=used.stop, threads=request.threads
    )
    return tree if isinstance(tree, Fault) else tree._replace(levels=tree.levels[used.start :])


def draw_jets(request: Request) -> Pilot | Fault:
    """Return the jets of the usable patches, or why the picture has none."""
    tree = _tree(request)
    if isinstance(tree, Fault):
        return tree
    seed = seeds(request.seed, *request.task)[1]
    jets, clipped = _patches.sample_jets(
        tree.levels, basis(request.order), request.size, seed, request.threads
    )
    if request.picture and not len(jets):
        return barren(request.picture, clipped, request.size - clipped)
    return Pilot(jets, tree.encoding)


def draw_patches(
    cells: Cells | None, downward: bool, request: Request
) -> list[NDArray[np.float32]]:
    """Return, for each cell, the black coordinates of its patches in canonical form.

    With `downward`, each cell's patches are in order from the top of the image.
    """
    tree = _tree(request)
    if isinstance(tree, Fault):
        raise ValueError(f"an image changed during the study: {tree.message}")
    seed = seeds(request.seed, *request.task)[1]
    coordinates, frames, starts = _patches.sample(
        tree.levels, basis(request.order), cells, request.size, seed, request.threads
    )
    pieces = [coordinates[start:end] for start, end in pairwise(starts)]
    for piece, start in zip(pieces, starts, strict=False) if downward else ():
        piece[:] = piece[frames[start : start + len(piece), 1].argsort()]
    return pieces
