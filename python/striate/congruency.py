"""Phase congruency: edges, lines and corners, whatever their contrast."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import output, split_shape, thread_count
from striate._core.bank import Plan
from striate._core.congruency import make_bank, measure
from striate._memory import require_memory
from striate._missing import counted_parts, fill_missing, masked_like
from striate._plans import cached_plan, is_periodic

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Congruency:
    """Four float32 maps of the image's size.

    Attributes
    ----------
    edges, corners
        The largest and the smallest moment of congruency over orientations; 0 where flat.
    orientation
        The feature's normal in [0, π), from +x toward +y: 0 on a vertical line.
    phase
        π/2 on a light line, 0 on a step, −π/2 on a dark line.
    """

    edges: NDArray[np.float32]
    corners: NDArray[np.float32]
    orientation: NDArray[np.float32]
    phase: NDArray[np.float32]

    def __repr__(self) -> str:
        return f"Congruency(shape={self.edges.shape})"

    def plot(self) -> "Figure":
        """The four maps, with orientation and phase shown where there are edges."""
        from striate.plot._congruency import draw

        return draw(self.edges, self.corners, self.orientation, self.phase)


@checked
def phase_congruency(
    image: ArrayLike,
    *,
    scales: int = 4,
    orientations: int = 6,
    min_wavelength: float = 3,
    ratio: float = 2.1,
    sigma_ratio: float = 0.55,
    k: float = 2,
    cutoff: float = 0.5,
    gain: float = 10,
    boundary: Literal["reflect", "periodic"] = "reflect",
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    threads: int | None = None,
) -> Congruency:
    """Kovesi's phase congruency, with his noise compensation. It ignores gain and offset.

    Parameters
    ----------
    image
        (..., H, W) or (..., H, W, 3).
    scales, orientations, min_wavelength, ratio, sigma_ratio
        The log-Gabor filters: wavelengths rise from `min_wavelength` by `ratio`, and the standard
        deviation of their log frequency is ``-log(sigma_ratio)``.
    k
        Energy under the noise's mean plus `k` standard deviations is discounted.
    cutoff, gain
        A point whose spread over scales is under `cutoff` is penalised, as sharply as `gain` says.
    mask
        (H, W). The noise is estimated from its true pixels alone, and NaN or fill values outside it
        make no edges. Even without it, a background blanked to one value is left out of the
        estimate. The maps are masked wherever the image had no data.
    channel_axis
        Measure each channel alone; the channels become the first axis.

    References
    ----------
    P. Kovesi, "Phase congruency detects corners and edges", DICTA 2003.

    Examples
    --------
    >>> step = np.zeros((64, 64))
    >>> step[:, 32], step[:, 33:] = 0.5, 1
    >>> int(phase_congruency(step).edges[10].argmax())
    32
    """
    images, present = fill_missing(image, mask, channel_axis=channel_axis, threads=threads)
    count = thread_count(threads)
    batch, (rows, columns) = split_shape(images)
    filters = (scales, orientations, min_wavelength, ratio, sigma_ratio, is_periodic(boundary))
    bank = make_bank(*filters)
    require_memory((16 * scales + 72) * rows * columns, "phase congruency", "work in tiles")
    maps = output(None, (4, *batch, rows, columns), np.float32, images)
    plan = cached_plan((filters, rows, columns), lambda: Plan(bank, rows, columns, count))
    for index, counted in counted_parts(present, mask, (rows, columns)):
        part = np.ascontiguousarray(maps[:, *index])
        measure(plan, images[index], k, cutoff, gain, counted, part, count)
        maps[:, *index] = part  # nothing is copied if the part was the whole
    return Congruency(*(masked_like(each, present) for each in maps))
