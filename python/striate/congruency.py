"""Phase congruency: edges, lines and corners, whatever their contrast."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import split_shape, thread_count
from striate._core.congruency import TILE_ABOVE, measure_congruency
from striate._missing import counted_parts, fill_missing, masked_like
from striate._phase import Map, PhaseFilters, fixed_thresholds, result_maps

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Congruency:
    """Float32 maps of the image's size.

    Attributes
    ----------
    edges, corners
        The largest and the smallest moment of congruency over orientations; 0 where flat.
    orientation
        The feature's normal in [0, π), from +x toward +y: 0 on a vertical line.
    phase
        π/2 on a light line, 0 on a step, −π/2 on a dark line.
    by_orientation, amplitudes
        (..., orientations, H, W), if asked for: congruency at each orientation, from 0 to 1, and
        the sum of that orientation's amplitudes over scales, in the image's units.
    noise_threshold
        (..., orientations): the energy that was discounted as noise, in the image's units.
    """

    edges: Map
    corners: Map
    orientation: Map
    phase: Map
    by_orientation: Map | None = None
    amplitudes: Map | None = None
    noise_threshold: NDArray[np.float64] | None = None

    def __repr__(self) -> str:
        return f"Congruency(shape={self.edges.shape})"

    def plot(self) -> "Figure":
        """The four maps, with orientation and phase shown where there are edges."""
        from striate.plot import draw_congruency

        return draw_congruency(self.edges, self.corners, self.orientation, self.phase)


@checked
def phase_congruency(
    image: ArrayLike,
    *,
    scales: int = 4,
    orientations: int = 6,
    min_wavelength: float = 3,
    ratio: float = 2.1,
    sigma_ratio: float = 0.55,
    spread: Literal["raised_cosine", "gaussian"] = "raised_cosine",
    bandwidth_octaves: float | None = None,
    bandwidth_degrees: float | None = None,
    lowpass: float | None = 0.45,
    k: float = 2,
    noise_threshold: float | Sequence[float] | None = None,
    cutoff: float = 0.5,
    gain: float = 10,
    by_orientation: bool = False,
    boundary: Literal["reflect", "periodic"] = "reflect",
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    tile_above: int = TILE_ABOVE,
    out: Congruency | NDArray[np.float32] | None = None,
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
    spread
        How a filter's gain falls with the angle from its wave vector.
    bandwidth_octaves, bandwidth_degrees
        Full widths at half maximum. The first replaces `sigma_ratio`; the second is by default
        ``360 / orientations``.
    lowpass
        The frequency, in cycles per pixel, at which all filters are rolled off, or ``None``.
    k
        Energy under the noise's mean plus `k` standard deviations is discounted.
    noise_threshold
        The energy to discount in place of that estimate: one value, or one for each orientation.
        It is in the image's units, in which uint8 and uint16 run from 0 to 1.
    cutoff, gain
        A point whose spread over scales is under `cutoff` is penalised, as sharply as `gain` says.
    by_orientation
        Also keep each orientation's congruency and amplitudes.
    mask
        (H, W). The noise is estimated from its true pixels alone, and NaN or fill values outside it
        make no edges. Even without it, a background blanked to one value is left out of the
        estimate. The maps are masked wherever the image had no data.
    channel_axis
        Measure each channel alone; the channels become the first axis.
    tile_above
        An image with more pixels is measured in overlapping tiles that share one noise estimate.
        That takes a third of the memory, and moves `edges` by about 0.001.
    out
        An earlier result to overwrite, or a C-contiguous float32 array (4, ..., H, W).

    References
    ----------
    P. Kovesi, "Phase congruency detects corners and edges", DICTA 2003.

    Examples
    --------
    >>> step = np.zeros((64, 64))
    >>> step[:, 32], step[:, 33:] = 0.5, 1
    >>> int(phase_congruency(step).edges[10].argmax())
    32
    >>> int(phase_congruency(step.T, by_orientation=True).by_orientation[:, 32, 10].argmax())
    3
    """
    images, present = fill_missing(image, mask, channel_axis=channel_axis, threads=threads)
    count, fixed = thread_count(threads), fixed_thresholds(noise_threshold)
    batch, shape = split_shape(images)
    filters = PhaseFilters(
        *(scales, orientations, min_wavelength, ratio, sigma_ratio, boundary),
        *(spread, bandwidth_octaves, bandwidth_degrees, lowpass),
    )
    shapes = dict.fromkeys(("edges", "corners", "orientation", "phase"), (*batch, *shape))
    if by_orientation:
        shapes |= dict.fromkeys(("by_orientation", "amplitudes"), (*batch, orientations, *shape))
    scratch = filters.bytes_needed(shape, tile_above)
    maps = result_maps(out, shapes, image, scratch, "use striate.chunked.phase_congruency")
    plan = filters.plan(shape, count)
    used = np.empty((*batch, orientations))
    for index, counted in counted_parts(present, mask, shape):
        part = [each[index] for each in maps]
        settings = k, cutoff, gain, counted, fixed, tile_above
        measure_congruency(plan, images[index], *settings, part, used[index], count)
    named = {name: masked_like(each, present) for name, each in zip(shapes, maps, strict=True)}
    return Congruency(**named, noise_threshold=used)
