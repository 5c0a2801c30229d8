"""The result of RGFF, and its file."""

from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from striate._arguments import checked
from striate.bank import LogGaborBank

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from striate.io import PathLike

_KIND, _VERSION = "decomposition", 1
_ARRAYS = ("patterns", "residual", "labels", "distances")


@checked
@dataclass(frozen=True, eq=False, repr=False)
class Decomposition:
    """An image's visual patterns. With the residual, they sum to the grey image.

    Attributes
    ----------
    patterns : (n, H, W) float32 ndarray
        In the image's units, the strongest first.
    residual : (H, W) float32 ndarray
        The mean, the coarsest shading, and whatever only inactive filters pass. NaN where the
        image was masked.
    labels : (scales, orientations) ndarray
        Each filter's pattern, or -1 if it is inactive.
    distances : (active, active) ndarray
        Between the active filters, in the order of ``labels[labels >= 0]``.
    bank : LogGaborBank
    features : tuple of str
    method : str
    """

    patterns: NDArray[np.float32]
    residual: NDArray[np.float32]
    labels: NDArray[np.int32]
    distances: NDArray[np.float64]
    bank: LogGaborBank
    features: tuple[str, ...]
    method: str

    def __repr__(self) -> str:
        count, rows, columns = self.patterns.shape
        return (
            f"Decomposition({count} pattern{'s' * (count != 1)} of {rows} x {columns}, "
            f"from {len(self.distances)} of {self.labels.size} filters)"
        )

    def plot(self) -> "Figure":
        """Draw the image, each cluster's filters on its spectrum, and each pattern."""
        from striate.plot._rgff import draw_decomposition

        return draw_decomposition(self.patterns, self.residual, self.labels, self.bank)

    def save(self, path: "PathLike") -> None:
        """Write every field to a ``.npz`` file, which `numpy.load` also opens."""
        from striate.io import save_arrays

        arrays = {name: getattr(self, name) for name in (*_ARRAYS, "features", "method")}
        bank = asdict(self.bank) | {"bandwidth_degrees": self.bank.degrees}
        save_arrays(path, _KIND, _VERSION, arrays | bank)

    @classmethod
    def load(cls, path: "PathLike") -> "Decomposition":
        """Read what `save` wrote."""
        from striate.io import load_arrays

        saved = load_arrays(path, _KIND, _VERSION)
        return cls(
            **{name: saved[name] for name in _ARRAYS},
            bank=LogGaborBank(**{f.name: saved[f.name].tolist() for f in fields(LogGaborBank)}),
            features=tuple(saved["features"].tolist()),
            method=str(saved["method"]),
        )
