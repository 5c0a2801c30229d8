"""What the measures of local phase share: Kovesi's filters, and results made of several maps."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arrays import output
from striate._core.bank import Bank, Plan
from striate._core.congruency import bytes_needed, make_bank
from striate._memory import require_memory
from striate._plans import cached_plan, is_periodic

Map = NDArray[np.float32]


class PhaseFilters(NamedTuple):
    """The filter options of `phase_congruency`, with its defaults, or of `phase_symmetry`."""

    scales: int = 4
    orientations: int = 6
    min_wavelength: float = 3
    ratio: float = 2.1
    sigma_ratio: float = 0.55
    boundary: str = "reflect"
    spread: str = "raised_cosine"
    bandwidth_octaves: float | None = None
    bandwidth_degrees: float | None = None
    lowpass: float | None = 0.45
    symmetry: bool = False
    tolerance: float = 1e-4

    def native(self) -> Bank:
        """The core's bank. Making it checks the options."""
        if self.spread not in ("raised_cosine", "gaussian"):
            raise ValueError(f"spread is {self.spread!r}; it must be 'raised_cosine' or 'gaussian'")
        if self.lowpass is not None and not 0.001 <= self.lowpass <= 1:
            raise ValueError(f"lowpass is {self.lowpass}; it must be from 0.001 to 1, or None")
        return make_bank(
            self.symmetry,
            self.scales,
            self.orientations,
            self.min_wavelength,
            self.ratio,
            self.sigma_ratio,
            is_periodic(self.boundary),
            self.spread == "gaussian",
            self.bandwidth_octaves,
            self.bandwidth_degrees,
            self.lowpass,
            self.tolerance,
        )

    def bytes_needed(self, shape: Sequence[int], tile_above: int) -> int:
        """The memory that one image needs besides its maps."""
        rows, columns = shape
        return bytes_needed(self.native(), rows, columns, tile_above)

    def plan(self, shape: Sequence[int], threads: int) -> Plan:
        """The cached plan for images of this shape."""
        rows, columns = shape
        # A NumPy number with no axes is a valid option, but cannot be hashed.
        key = tuple(value.item() if isinstance(value, np.ndarray) else value for value in self)
        return cached_plan(
            (key, rows, columns), lambda: Plan(self.native(), rows, columns, threads)
        )


def fixed_thresholds(noise_threshold: float | Sequence[float] | None) -> list[float]:
    """The core's form of a `noise_threshold=` argument: empty if the noise is to be estimated."""
    if noise_threshold is None:
        return []
    values = np.asarray(noise_threshold, float)
    if values.ndim > 1 or values.size == 0:
        raise ValueError(
            f"noise_threshold has shape {values.shape}; give one number, or one per orientation"
        )
    return [float(value) for value in values.flat]


def result_maps(
    out: Any, shapes: dict[str, tuple[int, ...]], image: ArrayLike, scratch: int, advice: str
) -> list[Map]:
    """An array for each named map, once it is known that they and `scratch` bytes fit in memory.

    `out` is None, an earlier result with maps of these names, or an array of all the maps.
    """
    sizes = list(shapes.values())
    new = 4 * sum(map(math.prod, sizes)) if out is None else 0
    require_memory(scratch + new, f"measuring images of shape {sizes[0]}", advice)
    if out is None:
        return [np.empty(size, np.float32) for size in sizes]
    if isinstance(out, np.ndarray):
        if len(set(sizes)) > 1:
            raise ValueError("one array cannot hold these maps; pass an earlier result as out")
        return list(output(np.ma.getdata(out), (len(sizes), *sizes[0]), np.float32, image))
    if lacking := [name for name in shapes if getattr(out, name, None) is None]:
        raise ValueError(f"out has no {lacking[0]}; pass a result of the same call, or an array")
    return [
        output(np.ma.getdata(getattr(out, name)), size, np.float32, image)
        for name, size in shapes.items()
    ]
