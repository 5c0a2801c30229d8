"""What the studies and the model have in common as results."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from striate import io
from striate.gtt.support import FEW_IMAGES


@dataclass(frozen=True, eq=False, repr=False)
class Saved:
    """A result whose fields go to a file. Those that are not arrays or scalars are converted."""

    _FORMAT: ClassVar[tuple[str, int]]
    _TUPLES: ClassVar[tuple[str, ...]]

    def save(self, path: io.PathLike) -> None:
        """Write a versioned ``.npz`` file, which `load` reads."""
        io.save_arrays(path, *self._FORMAT, {**vars(self), **self._encoded()})

    @classmethod
    def load(cls, path: io.PathLike) -> Self:
        """Read what `save` wrote."""
        arrays = io.load_arrays(path, *cls._FORMAT)
        saved: dict[str, Any] = {name: a if a.ndim else a.item() for name, a in arrays.items()}
        try:
            saved.update({name: tuple(saved[name].tolist()) for name in cls._TUPLES})
            saved.update(cls._decoded(saved))
            return cls(*(saved[field.name] for field in fields(cls)))
        except KeyError as missing:
            raise ValueError(f"{path} is damaged: it has no {missing}") from None

    def _encoded(self) -> dict[str, Any]:
        return {}

    @classmethod
    def _decoded(cls, saved: dict[str, Any]) -> dict[str, Any]:
        return {}


@dataclass(frozen=True, eq=False, repr=False)
class Study(Saved):
    """Modes by repeat and by bin or cell. Each kind of study describes these fields."""

    effective_images: NDArray[np.float64]
    leading_images: NDArray[np.int64]
    counts: NDArray[np.int64]
    converged: NDArray[np.bool_]
    drawn: int
    images: tuple[str, ...]
    skipped: tuple[str, ...]

    @property
    def fragile(self) -> NDArray[np.bool_]:
        """The bins or cells whose modes rest on fewer than five effective images."""
        return np.asarray(self.effective_images.mean(axis=0) < FEW_IMAGES)

    @property
    def origin(self) -> str:
        """What was studied, in a word or two."""
        return f"{len(self.images)} image{'s' * (len(self.images) > 1)}" if self.images else "noise"


def rms_scatter(modes: NDArray[np.float64], distance: Callable[..., NDArray[np.float64]]) -> float:
    """Return the RMS distance between all pairs of repeats, or NaN if there is one repeat."""
    squares = [np.mean(distance(modes[i], modes[:i]) ** 2) * i for i in range(1, len(modes))]
    return float(np.sqrt(sum(squares) / sum(range(len(modes))))) if squares else np.nan
