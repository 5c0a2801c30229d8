"""The monogenic signal: local amplitude, phase and orientation from the Riesz transform."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import split_shape, thread_count
from striate._core import congruency as _phase
from striate._missing import fill_missing, masked_like
from striate._phase import Map, result_maps
from striate._plans import cached_plan, is_periodic

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SCRATCH_BYTES_PER_PIXEL = 20  # the spectrum and one inverse transform


@dataclass(frozen=True, eq=False, repr=False)
class Monogenic:
    """Three float32 maps of the image's size.

    Stripes ``a * cos(t)`` of the filter's wavelength, with t rising along `orientation`, have
    amplitude a and phase t.

    Attributes
    ----------
    amplitude
        In the image's units. ``amplitude * cos(phase)`` is the band-passed image.
    phase
        In [−π, π]: 0 on a light line, ±π on a dark one, and π/2 on a step down along `orientation`.
        Its sign turns where `orientation` wraps from π to 0; ``abs(phase)`` does not depend on it.
    orientation
        The direction of the Riesz transform, in [0, π) from +x toward +y: 0 on a vertical edge. It
        is undefined on the very crest of a line, where that transform is zero.
    """

    amplitude: Map
    phase: Map
    orientation: Map

    def __repr__(self) -> str:
        return f"Monogenic(shape={self.amplitude.shape})"

    def plot(self) -> "Figure":
        """The three maps, with phase and orientation shown where there is amplitude."""
        from striate.plot import draw_monogenic

        return draw_monogenic(self.amplitude, self.phase, self.orientation)


@checked
def monogenic(
    image: ArrayLike,
    wavelength: float,
    *,
    sigma_ratio: float = 0.55,
    boundary: Literal["reflect", "periodic"] = "reflect",
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    out: Monogenic | NDArray[np.float32] | None = None,
    threads: int | None = None,
) -> Monogenic:
    """Local amplitude, phase and orientation at one scale, with no bank of orientations.

    Parameters
    ----------
    image
        (..., H, W) or (..., H, W, 3).
    wavelength, sigma_ratio
        The isotropic log-Gabor filter has its peak gain of 1 at `wavelength`, 2 pixels or more.
        The standard deviation of its log frequency is ``-log(sigma_ratio)``.
    mask
        (H, W). NaN or fill values outside it make no edges. The maps are masked wherever the image
        had no data.
    channel_axis
        Measure each channel alone; the channels become the first axis.
    out
        An earlier result to overwrite, or a C-contiguous float32 array (3, ..., H, W).

    References
    ----------
    M. Felsberg and G. Sommer, "The monogenic signal", IEEE Trans. Signal Processing, 2001.

    Examples
    --------
    >>> stripes = np.tile(3 * np.cos(2 * np.pi * np.arange(64) / 8), (64, 1))
    >>> found = monogenic(stripes, 8, boundary="periodic")
    >>> [round(float(each[0, 2]), 3) for each in (found.amplitude, found.phase, found.orientation)]
    [3.0, 1.571, 0.0]
    """
    images, present = fill_missing(image, mask, channel_axis=channel_axis, threads=threads)
    batch, (rows, columns) = split_shape(images)
    shapes = dict.fromkeys(("amplitude", "phase", "orientation"), (*batch, rows, columns))
    scratch = _SCRATCH_BYTES_PER_PIXEL * rows * columns
    maps = result_maps(out, shapes, image, scratch, "pass fewer or smaller images")
    options = float(wavelength), float(sigma_ratio), is_periodic(boundary), rows, columns
    plan = cached_plan(("monogenic", *options), lambda: _phase.monogenic_plan(*options))
    _phase.measure_monogenic(plan, images, maps, thread_count(threads))
    return Monogenic(*(masked_like(each, present) for each in maps))
