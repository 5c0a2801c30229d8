"""The result of RGFF, and its file."""

from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from striate._arguments import checked
from striate._arrays import output
from striate._core import rgff as stages
from striate.bank import LogGaborBank

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from striate.io import PathLike

Arrangement = Literal["regions", "layers"]

_KIND, _VERSION = "decomposition", 2
_ARRAYS = ("patterns", "residual", "labels", "distances", "presence", "regions", "filter_shares")


def places_of_clusters(
    patterns: NDArray[np.float32], labels: NDArray[np.int32], workers: int
) -> dict[str, Any]:
    """The fields that patterns of whole filters do not come with, from their local power."""
    presence = output(None, patterns.shape, np.float32, patterns)
    stages.measure_presence(patterns, presence, workers)
    return {
        "presence": presence,
        "regions": stages.map_regions(presence, workers),
        "filter_shares": np.equal.outer(np.arange(len(patterns)), labels).astype(np.float32),
        "arrangement": "layers",
    }


@checked
@dataclass(frozen=True, eq=False, repr=False)
class Decomposition:
    """An image's visual patterns. With the residual, they sum to the grey image.

    Attributes
    ----------
    patterns : (n, H, W) float32 ndarray
        In the image's units, the strongest first.
    residual : (H, W) float32 ndarray
        The mean, and whatever the filters do not pass. NaN where the image was masked.
    presence : (n, H, W) float32 ndarray
        Each pattern's share of each place, from 0 to 1. The shares sum to 1.
    regions : (H, W) int32 ndarray
        The pattern that is most present at each pixel, or -1 if there are none.
    arrangement : {"regions", "layers"}
        Whether the patterns hide one another or add up.
    filter_shares : (n, scales, orientations) float32 ndarray
        The share of each filter's power that each pattern takes.
    labels : (scales, orientations) ndarray
        Each filter's main pattern, or -1 if it is inactive.
    distances : (active, active) ndarray
        Between the active filters, in the order of ``labels[labels >= 0]``. By default, 1 less the
        correlation of their local energies.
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
    presence: NDArray[np.float32]
    regions: NDArray[np.int32]
    filter_shares: NDArray[np.float32]
    arrangement: Arrangement

    def __repr__(self) -> str:
        count, rows, columns = self.patterns.shape
        return (
            f"Decomposition({count} pattern{'s' * (count != 1)} of {rows} x {columns}, "
            f"as {self.arrangement})"
        )

    def plot(self) -> "Figure":
        """Draw the image, and each pattern with its place and its filters."""
        from striate.plot import draw_decomposition

        return draw_decomposition(
            self.patterns, self.residual, self.presence, self.filter_shares, self.bank
        )

    def save(self, path: "PathLike") -> None:
        """Write every field to a ``.npz`` file, which `numpy.load` also opens."""
        from striate.io import save_arrays

        arrays = {
            name: getattr(self, name) for name in (*_ARRAYS, "features", "method", "arrangement")
        }
        bank = asdict(self.bank) | {"bandwidth_degrees": self.bank.degrees}
        save_arrays(path, _KIND, _VERSION, arrays | bank)

    @classmethod
    def load(cls, path: "PathLike") -> "Decomposition":
        """Read what `save` wrote."""
        from striate.io import load_arrays

        saved = load_arrays(path, _KIND, _VERSION)
        if saved["format_version"] < 2:  # whole filters, saved without their places
            saved |= places_of_clusters(saved["patterns"], saved["labels"], 0)
        return cls(
            **{name: saved[name] for name in _ARRAYS},
            bank=LogGaborBank(
                **{f.name: saved[f.name].tolist() for f in fields(LogGaborBank) if f.name in saved}
            ),
            features=tuple(saved["features"].tolist()),
            method=str(saved["method"]),
            arrangement="regions" if saved["arrangement"] == "regions" else "layers",
        )
