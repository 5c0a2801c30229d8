"""The weights that turn the parts of distinctness into a score."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from striate._arguments import checked
from striate._core import target as core

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from striate.io import PathLike

PARTS = (
    "colour_rarity",
    "pattern_difference",
    "clutter",
    "outline_disruption",
    "size",
    "look_alikes",
    "busyness",
    "acuity",
    "eccentricity",
)
"""The parts of distinctness, in the core's order."""

# Version 1 has only the first five parts.
_FORMAT = ("distinctness model", 2)


@checked
@dataclass(frozen=True)
class DistinctnessModel:
    """``score = offset + sum(weights[part] * (value - typical[part]))``.

    The score is the log odds that a target is found sooner than one drawn from the study that the
    model was fitted to.

    Attributes
    ----------
    weights : dict
        Each part's weight. A part that is left out gets 0.
    typical : dict
        Each part's mean in that study.
    offset : float
        The score of a target whose parts are all typical.
    """

    weights: dict[str, float]
    typical: dict[str, float]
    offset: float

    def __post_init__(self) -> None:
        if unknown := {*self.weights, *self.typical} - {*PARTS}:
            raise ValueError(f"{min(unknown)!r} is no part of distinctness; they are {PARTS}")
        usual = named(core.default_model()[1])
        object.__setattr__(self, "weights", dict.fromkeys(PARTS, 0.0) | self.weights)
        object.__setattr__(self, "typical", usual | self.typical)

    def __repr__(self) -> str:
        weights = ", ".join(f"{part}={weight:.2f}" for part, weight in self.weights.items())
        return f"DistinctnessModel({weights})"

    @classmethod
    def default(cls) -> DistinctnessModel:
        """Return the model fitted to people's times to find butterflies and triangles."""
        weights, typical, offset = core.default_model()
        return cls(named(weights), named(typical), offset)

    def score(self, parts: Mapping[str, float]) -> float:
        """Return the score of a target with these parts. Any that is left out counts as typical."""
        if parts.keys().isdisjoint(PARTS):
            raise ValueError(f"parts has none of {PARTS}")
        return core.score(listed({**self.typical, **parts}), for_core(self))

    def save(self, path: PathLike) -> None:
        """Write the model as a ``.npz`` file."""
        from striate.io import save_arrays

        contents = {"weights": listed(self.weights), "typical": listed(self.typical)}
        save_arrays(path, *_FORMAT, {**contents, "parts": PARTS, "offset": self.offset})

    @classmethod
    def load(cls, path: PathLike) -> DistinctnessModel:
        """Read what `save` wrote. Parts that are newer than the file get a weight of 0."""
        from striate.io import load_arrays

        arrays = load_arrays(path, *_FORMAT)
        weights, typical = (
            dict(zip(arrays["parts"].tolist(), arrays[name].tolist(), strict=True))
            for name in ("weights", "typical")
        )
        return cls(weights, typical, float(arrays["offset"]))

    def plot(self) -> Figure:
        """Draw the weights."""
        from striate.plot import draw_part_weights

        return draw_part_weights(self.weights)


def named(values: ArrayLike) -> dict[str, float]:
    """Return one value per part, by name."""
    return dict(zip(PARTS, np.asarray(values, np.float64).tolist(), strict=True))


def listed(parts: Mapping[str, float]) -> list[float]:
    """Return one value per part, in order."""
    return [float(parts[part]) for part in PARTS]


def for_core(model: DistinctnessModel | None) -> tuple[list[float], list[float], float]:
    """Return a model, or the default one, as the core takes it."""
    if model is None:
        return core.default_model()
    return listed(model.weights), listed(model.typical), model.offset
