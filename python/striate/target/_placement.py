"""Where on a background a given target would be hidden, and where exposed."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_mask, thread_count
from striate._core import target as core
from striate._light import Encoding, as_light
from striate.target._defects import stored_values
from striate.target._model import DistinctnessModel, for_core
from striate.target._scenes import thumbnail, whole_scene
from striate.target._viewing import Fixation

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Placement:
    """The distinctness of one cut-out at many places of a background.

    Attributes
    ----------
    scores : ndarray, (rows, columns)
        The mean over turns at each place. NaN where the cut-out would lie on something ignored.
    x, y : ndarray, (columns,) and (rows,)
        Where the middle of the cut-out's bounding box lies, in the background's pixels.
    width : float
        Of the circle that the cut-out sweeps as it turns, in the same pixels.
    shape : tuple of int
        The background's height and width.
    picture : ndarray
        The background, reduced for display.
    """

    scores: NDArray[np.float32]
    x: NDArray[np.float64]
    y: NDArray[np.float64]
    width: float
    shape: tuple[int, int]
    picture: NDArray[np.float32]

    def __repr__(self) -> str:
        low, high = np.nanmin(self.scores), np.nanmax(self.scores)
        return f"Placement({self.scores.size} places, scores from {low:.2f} to {high:.2f})"

    @property
    def best_hiding_place(self) -> tuple[float, float]:
        """The x and y at which the score is lowest."""
        return self._place(np.nanargmin(self.scores))

    @property
    def worst_hiding_place(self) -> tuple[float, float]:
        """The x and y at which the score is highest."""
        return self._place(np.nanargmax(self.scores))

    def _place(self, index: np.intp) -> tuple[float, float]:
        row, column = divmod(index, len(self.x))
        return float(self.x[column]), float(self.y[row])

    def plot(self) -> Figure:
        """Draw the scores over the background, and mark the best and worst hiding places."""
        from striate.plot import draw_placement

        places = self.best_hiding_place, self.worst_hiding_place
        return draw_placement(self.picture, self.shape, self.scores, places, self.width)


@checked
def placement_map(
    background: ArrayLike,
    cutout: ArrayLike,
    mask: ArrayLike | None = None,
    *,
    places: int = 1000,
    turns: int = 5,
    scale: float = 1,
    fixation: Fixation | None = None,
    encoding: Encoding | None = None,
    white: float | None = None,
    pixels_per_degree: float | None = None,
    surround: ArrayLike | None = None,
    ignore: ArrayLike | None = None,
    model: DistinctnessModel | None = None,
    threads: int | None = None,
) -> Placement:
    """Score a cut-out at evenly spaced places of a background, averaged over its turns.

    The background is analysed once, so a place costs far less than a call of `distinctness`.

    Parameters
    ----------
    background : array_like, (H, W) or (H, W, 3)
    cutout : array_like, (h, w, 4) or (h, w, 2)
        RGBA, or grey and alpha. Alpha runs from 0 to 1, or over the range of uint8 or uint16. It
        shares the background's encoding, and its unit if that is linear.
    mask : array_like, (h, w), optional
        The target, in a `cutout` that has no alpha.
    places : int
        The grid has about this many places, and no fewer unless they would be under a pixel apart.
    turns : int
        How many evenly spaced angles to average. 1 leaves the cut-out upright.
    scale : float
        The background's pixels to each of the cut-out's.
    fixation, encoding, white, pixels_per_degree, ignore, model, threads
        As for `distinctness`.
    surround : array_like, optional
        A mask of the part of the background to use.

    Examples
    --------
    >>> ground = np.random.default_rng(0).uniform(0.8, 1, (200, 300, 1)) * [0.3, 0.6, 0.2]
    >>> ground[:, 150:] = ground[:, 150:, [1, 0, 2]]  # red on the right
    >>> leaf = np.full((16, 16, 4), [0.27, 0.54, 0.18, 1])
    >>> result = placement_map(ground, leaf, places=50)
    >>> result.best_hiding_place[0] < 150 < result.worst_hiding_place[0]
    True
    """
    if not 1 <= places <= core.MAX_PLACES // 2:
        raise ValueError(f"places must be from 1 to {core.MAX_PLACES // 2}, not {places}")
    viewing = pixels_per_degree, surround, ignore
    seen = whole_scene(background, encoding, white, *viewing, threads, fixation)
    colours, opacity = _layers(cutout, mask, "linear" if seen.linear else "srgb", white)
    types = {colours.dtype, seen.pixels.dtype}
    if seen.linear and len(types) > 1 and any(one.kind == "u" for one in types):
        raise ValueError(
            f"the cut-out is {colours.dtype} and the background {seen.pixels.dtype}, so their "
            "linear values may be in different units; give both one type"
        )
    shape = seen.pixels.shape[0], seen.pixels.shape[1]
    top, left, height, width = core.placement_region(*shape, opacity, scale)
    rows = min(max(round(math.sqrt(places * height / width)), 1), places, height)
    columns = min(math.ceil(places / rows), width)
    scores = core.placement_map(
        *seen, colours, opacity, scale, rows, columns, turns, for_core(model), thread_count(threads)
    )
    x = left + (np.arange(columns) + 0.5) * width / columns - 0.5
    y = top + (np.arange(rows) + 0.5) * height / rows - 0.5
    return Placement(scores, x, y, 2.0 * left, shape, thumbnail(seen))


def _layers(
    cutout: ArrayLike, mask: ArrayLike | None, encoding: Encoding, white: float | None
) -> tuple[NDArray[Any], NDArray[np.float32]]:
    """Return a cut-out's colours and its opacity, as the core takes them."""
    values = np.asarray(cutout)
    has_alpha = values.ndim == 3 and values.shape[2] in (2, 4)
    if has_alpha == (mask is not None):
        raise ValueError(
            f"the cut-out has shape {values.shape}; give one with alpha as its last channel, or "
            "one without alpha and a mask"
        )
    if mask is not None:
        opacity = as_mask(mask, values.shape[:2]).astype(np.float32)
    else:
        alpha = values[..., -1]
        full = np.iinfo(alpha.dtype).max if alpha.dtype.kind == "u" else 1
        values = values[..., :3] if values.shape[2] == 4 else values[..., 0]
        opacity = np.ascontiguousarray(alpha / full, np.float32)
    shown = opacity > 0
    values = np.where(shown if values.ndim == 2 else shown[..., None], values, values.dtype.type(0))
    light = as_light(values, encoding, white, name="the cut-out")
    return stored_values(light.pixels, "the cut-out"), opacity
