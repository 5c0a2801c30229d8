"""Icons, and the studies of profiles and patches."""

from functools import partial

import numpy as np
from scipy.optimize import linprog

import texton_peers
from cases.registry import SHAPES, case, grey, size
from striate import gtt, jet
from striate.gtt.geometry import FILTERS, canonical_jet
from study_peer import numpy_repeat

SOLVERS = {"variance": "NumPy", "range": "SciPy's linprog", "total-variation": "NumPy"}


def scenes():
    return [np.uint16(4000 * gtt.dead_leaves((384, 512), seed=seed)) for seed in range(4)]


@case("gtt.icon", ("range", 1), ("total-variation", 1), ("total-variation", 33))
def icon(arguments):
    norm, count = arguments
    phases = np.linspace(-1, 1, count)
    yield f"{count} × {norm}", partial(gtt.icon, phases, norm)
    steps = -np.cumsum(FILTERS[1:], axis=1)[:, :-1]
    solve = partial(texton_peers.least_range, FILTERS[1:])
    if norm != "range":

        def solve(wanted):
            return linprog(np.ones(126), A_eq=np.c_[steps, -steps], b_eq=wanted)

    yield "SciPy's linprog", lambda: [solve(wanted) for wanted in canonical_jet(phases)[:, 1:]]


@case("gtt.patch_icons", *((norm, count) for norm in SOLVERS for count in (1, 100)))
def patch_icons(arguments):
    norm, count = arguments
    jets = jet(grey((100, 100)), 3, 4)[:, 50, :count].T.copy()
    yield f"{count} × {norm}", partial(gtt.patch_icons, jets, 3, norm)
    yield SOLVERS[norm], partial(texton_peers.icon_solver(3, norm), jets)


@case(
    "gtt.iconize",
    *(("variance", shape) for shape in SHAPES),
    *((norm, shape) for norm in ("range", "total-variation") for shape in (SHAPES[0], (150, 200))),
)
def iconize(arguments):
    norm, shape = arguments
    image = grey(shape)
    yield f"{size(shape)}, {norm}", partial(gtt.iconize, image, 3, norm=norm)
    yield SOLVERS[norm], partial(texton_peers.iconize(shape, 3, norm), image)


@case("gtt.dead_leaves")
def leaves(shape):
    yield size(shape), partial(gtt.dead_leaves, shape)
    yield "OpenCV, in 8 bits", partial(texton_peers.dead_leaves, shape)


@case("gtt.ml_profiles", 20_000, 400_000)
def profiles(count):
    images = scenes()
    yield f"{count:,} profiles", partial(gtt.ml_profiles, images, count, 1, resamples=0)
    yield "NumPy", partial(numpy_repeat, images, count, 0)


@case("gtt.run_controls", 20_000, 60_000)
def controls(count):
    images = scenes()
    study = gtt.ml_profiles(images, count, 1, resamples=0)
    yield f"9 × {count:,} profiles", partial(gtt.run_controls, images, study)
    yield "NumPy", lambda: [numpy_repeat(images, count, seed) for seed in range(9)]


@case("gtt.ml_patches", (4000, 2), (60_000, 10))
def patches(arguments):
    images, (count, cells) = scenes(), arguments
    yield f"{count:,} patches", partial(gtt.ml_patches, images, 2, count, 1, cells=(cells, 1, 1))
    yield "NumPy and OpenCV", partial(texton_peers.patch_modes, images, count, cells)
