"""Canonical profiles from one image, or from one batch of noise (sections 3.1.1 and 3.1.2)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from striate._core import profiles as _profiles
from striate.gtt._icons.profiles import Norm
from striate.gtt._sampling.runner import seeds
from striate.gtt._sampling.settings import LEVELS, Settings, black_space
from striate.gtt._sampling.sources import Fault, Picture, barren
from striate.gtt.black import MEASURES
from striate.gtt.geometry import SAMPLES

NOISE_ICONS: dict[str, Norm] = {"gaussian": "variance", "brownian": "roughness"}
"""Each noise, and the norm whose icons are in theory its most likely profiles."""

# An image is judged flat or clipped throughout only on this many profiles.
_FEWEST_TO_JUDGE = 200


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
    """Profiles in order of phase bin. The fields are those of the core's `ProfileOutputs`."""

    coordinates: NDArray[np.float32]
    places: NDArray[np.float32]
    jets: NDArray[np.float32]
    starts: list[int]
    drawn: int
    clipped: int
    flat: int

    def bin(self, k: int) -> NDArray[np.float32]:
        """Return the black coordinates of the profiles in bin k."""
        return self.coordinates[self.starts[k] : self.starts[k + 1]]

    def place(self, k: int, row: int) -> NDArray[np.float32]:
        """Return where one profile of bin k lies."""
        return np.array(self.places[self.starts[k] + row])

    def profile(self, k: int, row: int, order: int) -> NDArray[np.float64]:
        """Return one profile of bin k, in canonical form."""
        jet = self.jets[self.starts[k] + row]
        canonical = np.append(0, jet / np.hypot(*jet))[: order + 1]
        return black_space(order).restore(self.bin(k)[row], canonical)


def draw_profiles(request: Request) -> Draw | Fault:
    """Meet a request, or say why its picture cannot."""
    origin, count, task, settings, threads, room = request
    dither_seed, line_seed = seeds(settings.seed, *task)
    levels = LEVELS[settings.levels]
    tree: list[NDArray[np.float32]] | Fault
    if isinstance(origin, str):
        tree = [_noise(origin, count << int(np.abs(settings.halves).sum()), line_seed)]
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
            tree,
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
    )


def judge(origin: Picture | str, draw: Draw | Fault) -> Fault | None:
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
