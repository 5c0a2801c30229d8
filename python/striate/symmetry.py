"""Phase symmetry: lines and blobs, whatever their contrast."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import split_shape, thread_count
from striate._core.congruency import TILE_ABOVE, measure_symmetry
from striate._missing import counted_parts, fill_missing, masked_like
from striate._phase import Map, PhaseFilters, fixed_thresholds, result_maps

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Symmetry:
    """Two float32 maps of the image's size.

    Attributes
    ----------
    symmetry
        From 0 to 1: high along the middle of a line or a blob, and 0 on a step and where flat.
    orientation
        The angle of the filters that add most to it, in [0, π) from +x toward +y. That is a line's
        normal, to the nearest π / orientations.
    noise_threshold
        (..., orientations): the energy that was discounted as noise, in the image's units.
    """

    symmetry: Map
    orientation: Map
    noise_threshold: NDArray[np.float64]

    def __repr__(self) -> str:
        return f"Symmetry(shape={self.symmetry.shape})"

    def plot(self) -> "Figure":
        """Both maps, with orientation shown where there is symmetry."""
        from striate.plot import draw_symmetry

        return draw_symmetry(self.symmetry, self.orientation)


@checked
def phase_symmetry(
    image: ArrayLike,
    *,
    scales: int = 5,
    orientations: int = 6,
    min_wavelength: float = 3,
    ratio: float = 2.1,
    sigma_ratio: float = 0.55,
    spread: Literal["raised_cosine", "gaussian"] = "raised_cosine",
    bandwidth_octaves: float | None = None,
    bandwidth_degrees: float | None = None,
    lowpass: float | None = 0.4,
    k: float = 2,
    noise_threshold: float | Sequence[float] | None = None,
    polarity: int = 0,
    boundary: Literal["reflect", "periodic"] = "reflect",
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    tile_above: int = TILE_ABOVE,
    out: Symmetry | NDArray[np.float32] | None = None,
    threads: int | None = None,
) -> Symmetry:
    """Kovesi's phase symmetry: how far the even responses outweigh the odd ones at every scale.

    It ignores gain and offset. The options that are not listed are those of `phase_congruency`.

    Parameters
    ----------
    polarity
        1 finds only light lines and blobs, -1 only dark ones, and 0 both.
    out
        An earlier result to overwrite, or a C-contiguous float32 array (2, ..., H, W).

    References
    ----------
    P. Kovesi, "Symmetry and asymmetry from local phase", AI 1997.

    Examples
    --------
    >>> lines = np.zeros((64, 64))
    >>> lines[:, 20], lines[:, 45] = 1, -1
    >>> [int(phase_symmetry(lines, polarity=sign).symmetry[10].argmax()) for sign in (1, -1)]
    [20, 45]
    """
    images, present = fill_missing(image, mask, channel_axis=channel_axis, threads=threads)
    count, fixed = thread_count(threads), fixed_thresholds(noise_threshold)
    batch, shape = split_shape(images)
    filters = PhaseFilters(
        *(scales, orientations, min_wavelength, ratio, sigma_ratio, boundary),
        *(spread, bandwidth_octaves, bandwidth_degrees, lowpass, True),
    )
    shapes = dict.fromkeys(("symmetry", "orientation"), (*batch, *shape))
    scratch = filters.bytes_needed(shape, tile_above)
    maps = result_maps(out, shapes, image, scratch, "lower tile_above, or pass fewer images")
    plan = filters.plan(shape, count)
    used = np.empty((*batch, orientations))
    for index, counted in counted_parts(present, mask, shape):
        part = [each[index] for each in maps]
        settings = k, polarity, counted, fixed, tile_above
        measure_symmetry(plan, images[index], *settings, part, used[index], count)
    strength, orientation = (masked_like(each, present) for each in maps)
    return Symmetry(strength, orientation, used)
