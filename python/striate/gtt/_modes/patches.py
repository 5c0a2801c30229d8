"""From images to the most likely patch in each cell of jet space."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial

import numpy as np

from striate._arguments import checked
from striate._core import mode as _mode
from striate._core import patches as _patches
from striate._core import profiles as _profiles
from striate._light import Encoding
from striate._memory import require_memory
from striate.bif import CLASSES
from striate.gtt._modes.patch_study import PatchStudy
from striate.gtt._modes.resampling import random_halves
from striate.gtt._modes.search import BinSearch, gather, gather_halves, support
from striate.gtt._sampling.disk import TERMS, as_squares, black_space
from striate.gtt._sampling.estimator import (
    Levels,
    Method,
    chosen_levels,
    chosen_pessimism,
    regions_per_image,
)
from striate.gtt._sampling.imaging import Imaging, common_encoding
from striate.gtt._sampling.jet_shapes import Cells, canonical_jets
from striate.gtt._sampling.patches import Pilot, Request, draw_jets, draw_patches
from striate.gtt._sampling.runner import MODES_IN_FLIGHT, Runner, stages
from striate.gtt._sampling.settings import check_shared
from striate.gtt._sampling.sources import Fault, Picture, Source, report_faults

_CELLS = (11, 5, 3)
_BYTES_PER_PATCH = 1000
_PATCHES_PER_NOISE_SHEET = 20_000
_PILOT_PER_CELL = 1000  # Leaves populations equal to within about 3%.
_PILOT_PER_IMAGE = 200  # An image is judged flat or clipped throughout only on this many.


@checked
def ml_patches(
    source: Source,
    order: int = 2,
    count: int = 1_000_000,
    repeats: int = 3,
    seed: int = 0,
    *,
    cells: tuple[int, int, int] = _CELLS,
    method: Method = "robust",
    levels: Levels | None = None,
    log: bool = False,
    point_spread: float = _profiles.POINT_SPREAD,
    encoding: Encoding | None = None,
    white: float | None = None,
    page: int | None = None,
    channel: int | None = None,
    keep_clipped: bool = False,
    resamples: int = 4,
    pessimism: float | None = None,
    shrinkage: float = _mode.SHRINKAGE,
    progress: bool | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
) -> PatchStudy:
    """Find the most likely 2-D patch for each shape of jet, in a collection of images.

    Round patches of 253 samples (σ = 3, radius 9) are read at random places. Their
    level, contrast, rotation and reflection are removed. At first order nothing is then left of
    the jet, and at second order three angles are, which are cut into cells of equal population.
    `striate.find_mode` finds each cell's mode, after black projection, under the apodized metric.

    Parameters
    ----------
    source : path, list of paths or arrays, or "gaussian" for white noise
        Images need 20 x 20 pixels. Smaller and flat ones are skipped with a warning, and an
        unreadable one is an error.
    order : {2, 1}
        Of the jet.
    count : int
        Patches drawn in each repeat, shared equally among the images. Clipped and flat ones are
        dropped. Each takes 1 kB, and at first order 2 kB.
    repeats : int
        Studies with fresh patches, in the same cells.
    cells : (int, int, int)
        At second order, the parts that polarity, bend and twist are cut into. See `PatchStudy`.
    seed, method, levels, log, point_spread, encoding, white, page, channel, keep_clipped
        As for `ml_profiles`.
    resamples, pessimism, shrinkage, progress, executor, threads
        As for `ml_profiles`.

    Examples
    --------
    >>> study = ml_patches("gaussian", count=8000, repeats=1, cells=(3, 2, 1))
    >>> study.patches.shape
    (1, 6, 19, 19)
    """
    imaging = Imaging(
        encoding,
        point_spread,
        keep_clipped=keep_clipped,
        white=white,
        log=log,
        page=page,
        channel=channel,
    )
    check_shared(repeats, resamples, seed, shrinkage)
    grid = _checked_grid(order, cells)
    chosen = chosen_levels(method, levels)
    # The one first-order cell holds every shape, and a wider aperture would blur shifted edges.
    pessimism = chosen_pessimism(
        method, pessimism, count / math.prod(grid if order == 2 else _CELLS)
    )
    needed = _mode.samples_needed(pessimism)
    _check_count(count, math.prod(grid), needed)
    pictures: Sequence[Picture | None]
    if isinstance(source, str) and source == "gaussian":
        pictures = [None] * math.ceil(count / _PATCHES_PER_NOISE_SHEET)
    else:
        pictures = imaging.pictures(source)
    template = Request(None, 0, order, imaging, chosen, seed, (0, 0), 1)

    with stages(1 + 2 * repeats, executor, threads, progress) as runner:
        pictures, pilots, faults = _pilot(pictures, math.prod(grid), template, runner)
        names = tuple(picture.name for picture in pictures if picture)
        halves = random_halves(len(names), resamples, seed)
        in_regions = regions_per_image(method, len(names)) > 1
        jets = np.concatenate([pilot.jets for pilot in pilots])
        _require_enough(len(jets) // math.prod(grid), 1, count)
        partition = Cells(*_patches.fit_cells(jets, grid, runner.threads)) if order == 2 else None
        counts, modes = [], []
        for repeat in range(repeats):
            requests = _requests(pictures, count, 1 + repeat, template, runner)
            draws = runner.map(partial(draw_patches, partition, in_regions), requests, "sampling")
            counts.append(np.sum([[len(piece) for piece in draw] for draw in draws], axis=0))
            _require_enough(counts[-1].min(), needed, count)
            share = runner.share(math.prod(grid))
            search = BinSearch(
                method, len(names), pessimism, shrinkage, share, halves[repeat::repeats]
            )
            by_cell = [*zip(*draws, strict=True)]
            modes.append(runner.map(search, by_cell, "finding modes", MODES_IN_FLIGHT))
            del draws, by_cell  # One repeat's patches are nearly all of the memory.

    shapes = np.array(partition.centres) if partition else np.zeros((1, 3))
    centres = canonical_jets(shapes)[:, : TERMS[order]]
    features = np.zeros((len(centres), len(CLASSES)))
    np.add.at(features, _patches.classify(jets, partition, runner.threads), 1)
    return PatchStudy(
        order=order,
        grid=grid,
        shapes=shapes,
        patches=as_squares(black_space(order).restore(gather(modes, "location"), centres)),
        resampled=as_squares(black_space(order).restore(gather_halves(modes), centres)),
        method=method,
        log=log,
        encoding=common_encoding(pilot.encoding for pilot in pilots),
        counts=np.array(counts),
        bif_shares=features / features.sum(axis=1, keepdims=True),
        drawn=count * repeats,
        skipped=tuple(fault.message for fault in faults),
        **support(modes, names),
    )


def _checked_grid(order: int, cells: tuple[int, ...]) -> tuple[int, ...]:
    if order not in TERMS:
        raise ValueError(f"order must be 1 or 2, not {order}")
    grid = tuple(map(operator.index, cells)) if order == 2 else (1, 1, 1)
    if len(grid) != 3 or min(grid) < 1 or math.prod(grid) > _patches.MAX_CELLS:
        raise ValueError(
            f"cells must be 3 positive counts with a product of at most {_patches.MAX_CELLS}"
        )
    return grid


def _check_count(count: int, cells: int, needed: int) -> None:
    """Refuse a count that cannot give each cell what it needs, or that will not fit in memory."""
    if operator.index(count) < (fewest := 2 * needed * cells):
        raise ValueError(f"too few patches: count is {count}, and at least {fewest} are needed")
    copies = 1 + 1 / cells  # The mode finder copies a cell.
    require_memory(int(copies * count * _BYTES_PER_PATCH), f"{count} patches", "lower the count")


def _requests(
    pictures: Sequence[Picture | None], count: int, stage: int, template: Request, runner: Runner
) -> list[Request]:
    each, extra = divmod(count, len(pictures))
    threads = runner.share(len(pictures))
    return [
        template._replace(picture=p, size=each + (i < extra), task=(stage, i), threads=threads)
        for i, p in enumerate(pictures)
    ]


def _pilot(
    pictures: Sequence[Picture | None], cells: int, template: Request, runner: Runner
) -> tuple[list[Picture | None], list[Pilot], list[Fault]]:
    """Return the usable pictures, a sample of their jets, and what is wrong with the others."""
    count = max(_PILOT_PER_CELL * cells, _PILOT_PER_IMAGE * len(pictures))
    draws = runner.map(draw_jets, _requests(pictures, count, 0, template, runner), "surveying")
    faults = [draw for draw in draws if isinstance(draw, Fault)]
    report_faults(faults, len(pictures))
    usable = [p for p, draw in zip(pictures, draws, strict=True) if not isinstance(draw, Fault)]
    return usable, [draw for draw in draws if isinstance(draw, Pilot)], faults


def _require_enough(fewest: int, needed: int, count: int) -> None:
    if fewest < needed:
        raise ValueError(
            f"too few patches: a cell has {fewest} that are neither flat nor clipped, and needs "
            f"{needed}. Raise the count above {count}, use fewer cells, or add more varied images"
        )
