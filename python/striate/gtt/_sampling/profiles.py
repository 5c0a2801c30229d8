"""Canonical profiles from one image, or from one batch of noise (sections 3.1.1 and 3.1.2)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from striate._core import profiles as _profiles
from striate.gtt._icons.profiles import Norm
from striate.gtt._sampling.estimator import LEVELS
from striate.gtt._sampling.imaging import Imaging, QuadTree
from striate.gtt._sampling.runner import Runner, seeds
from striate.gtt._sampling.settings import Settings, black_space
from striate.gtt._sampling.sources import Fault, Picture, Source, barren, report_faults
from striate.gtt.black import MEASURES
from striate.gtt.geometry import SAMPLES

NOISE_ICONS: dict[str, Norm] = {"gaussian": "variance", "brownian": "roughness"}
"""Each noise, and the norm whose icons are in theory its most likely profiles."""

# An image is judged flat or clipped throughout only on this many profiles.
_FEWEST_TO_JUDGE = 200
_NOISE_BATCH = 50_000

Origins = Sequence[Picture | str]


class Request(NamedTuple):
    """A request for profiles, from a picture or from the noise of that name."""

    origin: Picture | str
    size: int
    task: tuple[int, int]
    settings: Settings
    threads: int
    room: NDArray[np.float32] | None = None
    """Where the coordinates go, if not to a new array."""


@dataclass(frozen=True, eq=False)
class Draw:
    """Profiles in order of phase bin. The arrays are the core's `ProfileOutputs`."""

    coordinates: NDArray[np.float32]
    places: NDArray[np.float32]
    jets: NDArray[np.float32]
    starts: list[int]
    drawn: int
    clipped: int
    flat: int
    encoding: str

    def bin(self, k: int) -> NDArray[np.float32]:
        """Return the black coordinates of the profiles in bin k."""
        return self.coordinates[self.starts[k] : self.starts[k + 1]]

    def place(self, k: int, row: int) -> NDArray[np.float32]:
        """Return where one profile of bin k lies."""
        return np.array(self.places[self.starts[k] + row])

    def profiles(self, rows: slice | int, order: int) -> NDArray[np.float64]:
        """Return the profiles in some rows, in canonical form."""
        jets = self.jets[rows]
        canonical = np.insert(jets / np.linalg.norm(jets, axis=-1, keepdims=True), 0, 0, axis=-1)
        return black_space(order).restore(self.coordinates[rows], canonical[..., : order + 1])


def draw_profiles(request: Request) -> Draw | Fault:
    """Meet a request, or say why its picture cannot."""
    origin, count, task, settings, threads, room = request
    dither_seed, line_seed = seeds(settings.seed, *task)
    levels = LEVELS[settings.levels]
    tree: QuadTree | Fault
    if isinstance(origin, str):
        tree = QuadTree([_noise(origin, count << int(np.abs(settings.halves).sum()), line_seed)])
    else:
        smallest = ((SAMPLES - 1) << levels.start) + 1
        tree = settings.imaging.quad_tree(
            origin, dither_seed, smallest=smallest, levels=levels.stop, threads=threads
        )
    if isinstance(tree, Fault):
        return tree
    space = black_space(settings.order)
    coordinates = np.empty((count, len(space.basis)), np.float32) if room is None else room
    return Draw(
        coordinates,
        *_profiles.sample(
            tree.levels,
            isinstance(origin, str),
            coordinates,
            MEASURES[: settings.order + 1].astype(np.float32),
            space.projection.astype(np.float32),
            settings.bins,
            levels.start,
            *settings.halves,
            line_seed,
            threads,
        ),
        tree.encoding,
    )


def profile_origins(source: Source, settings: Settings) -> Origins:
    """Return the pictures of a source, or the name of its noise for each batch to be made."""
    if not (isinstance(source, str) and source in NOISE_ICONS):
        return settings.imaging.pictures(source)
    if settings.imaging != Imaging() or settings.levels == "coarser":
        raise ValueError(f"{source} noise is not an image: it has no levels, blur or encoding")
    return [source] * -(-settings.count // _NOISE_BATCH)


def sample_repeat(
    origins: Origins,
    repeat: int,
    settings: Settings,
    runner: Runner,
    room: NDArray[np.float32] | None,
) -> list[Draw | Fault]:
    """Share one repeat's profiles equally among the origins, and put them in `room` if given."""
    starts = np.arange(len(origins) + 1) * settings.count // len(origins)
    threads = runner.share(len(origins))
    requests = [
        Request(
            origin,
            end - start,
            (repeat, i),
            settings,
            threads,
            None if room is None else room[start:end],
        )
        for i, (origin, (start, end)) in enumerate(
            zip(origins, pairwise(starts.tolist()), strict=True)
        )
    ]
    return runner.map(draw_profiles, requests, "sampling")


def sample_usable(
    origins: Origins, sample: Callable[[Origins, int], list[Draw | Fault]], runner: Runner
) -> tuple[Origins, list[Draw], list[Fault]]:
    """Sample the first repeat. Unusable images are dropped, and the rest make up their share."""
    faults: list[Fault] = []
    given = len(origins)
    while origins and not any(fault.unreadable for fault in faults):
        draws = sample(origins, 0)
        verdicts = [_judge(origin, draw) for origin, draw in zip(origins, draws, strict=True)]
        if not any(verdicts):
            break
        faults += filter(None, verdicts)
        origins = [origin for origin, fault in zip(origins, verdicts, strict=True) if not fault]
        draws.clear()
        runner.add_stage()
    report_faults(faults, given)
    return origins, [draw for draw in draws if isinstance(draw, Draw)], faults


def _judge(origin: Picture | str, draw: Draw | Fault) -> Fault | None:
    """Return the reason to leave a picture out of the study, if its draw shows one."""
    if isinstance(draw, Fault):
        return draw
    if isinstance(origin, Picture) and draw.clipped + draw.flat == draw.drawn >= _FEWEST_TO_JUDGE:
        return barren(origin, draw.clipped, draw.flat)
    return None


def _noise(kind: str, count: int, seed: int) -> NDArray[np.float32]:
    steps = np.random.default_rng(seed).standard_normal((count, SAMPLES), np.float32)
    # The paper also draws a starting level, which the canonical form removes.
    return steps.cumsum(axis=1, out=steps) if kind == "brownian" else steps
