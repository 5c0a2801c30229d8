"""Results that go to a versioned file."""

from __future__ import annotations

from dataclasses import MISSING, dataclass, fields
from typing import Any, ClassVar, Self

from striate import io
from striate._arguments import checked


@checked
@dataclass(frozen=True, eq=False, repr=False)
class Saved:
    """A result whose fields go to a file. Those that are not arrays or scalars are converted."""

    _FORMAT: ClassVar[tuple[str, int]]
    _TUPLES: ClassVar[tuple[str, ...]]

    def save(self, path: io.PathLike) -> None:
        """Write a versioned ``.npz`` file, which `load` reads."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        io.save_arrays(path, *self._FORMAT, {**values, **self._encoded()})

    @classmethod
    def load(cls, path: io.PathLike) -> Self:
        """Read what `save` wrote."""
        arrays = io.load_arrays(path, *cls._FORMAT)
        saved: dict[str, Any] = {name: a if a.ndim else a.item() for name, a in arrays.items()}
        try:
            saved.update({name: tuple(saved[name].tolist()) for name in cls._TUPLES})
            saved.update(cls._decoded(saved))
            # Fields with a default came after version 1, and the default is what that meant.
            known = (f.name for f in fields(cls) if f.name in saved or f.default is MISSING)
            return cls(**{name: saved[name] for name in known})
        except KeyError as missing:
            raise ValueError(f"{path} is damaged: it has no {missing}") from None

    def _encoded(self) -> dict[str, Any]:
        return {}

    @classmethod
    def _decoded(cls, saved: dict[str, Any]) -> dict[str, Any]:
        return {}
