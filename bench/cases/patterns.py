"""RGFF and VP_T."""

from functools import partial

import pattern_peers
from cases.registry import SHAPES, case, grey, size
from striate import rgff, target

MODEST = (72, 96), (360, 480)


@case("rgff.decompose", *SHAPES, (256, 256))
def decompose(shape):
    image = grey(shape)
    yield size(shape), partial(rgff.decompose, image)
    yield "pyFFTW and OpenCV", partial(pattern_peers.decompose(shape), image)


@case("rgff.decompose", *MODEST)
def published(shape):
    image = grey(shape)
    yield f"{size(shape)}, as published", partial(rgff.decompose, image, method="published")
    yield "pyFFTW and OpenCV", partial(pattern_peers.published(shape), image)


def comparison(function, shape):
    """The peer gives only one score, with no pictures."""
    empty = grey(shape)
    scene = empty.copy()
    scene[30:50, 40:60] = empty[10:30, 10:30]
    yield size(shape), partial(function, scene, empty)
    yield "pyFFTW and OpenCV", partial(pattern_peers.vp(shape), scene, empty)


for each in target.vp, target.vp_comparison, target.vp_subsets:
    case(f"target.{each.__name__}", *MODEST)(partial(comparison, each))
