"""The measure of distinctness that agrees best with people."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_mask, thread_count
from striate._colour import balanced
from striate._core import target as core
from striate._light import Encoding, as_light
from striate.target._defects import stored_values
from striate.target._model import PARTS, DistinctnessModel, named
from striate.target._viewing import Fixation, box_around, prepare

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TARGET, SURROUND, IGNORED = 1, 2, 3
"""Values of `Maps.roles`."""

# Maps are thinned to this many pixels a side, so that a list of thousands of results stays small.
_LONGEST_KEPT = 256


@dataclass(frozen=True, eq=False, repr=False)
class Maps:
    """What the measure saw of one part of the scene.

    Attributes
    ----------
    light : ndarray, (h, w, 3)
        Linear red, green and blue, over the surround's mean luminance.
    rarity : ndarray, (h, w)
        Each pixel's colour rarity.
    roles : ndarray, (h, w)
        1 for target, 2 for surround, 3 for ignored and 0 for the rest.
    """

    light: NDArray[np.float32]
    rarity: NDArray[np.float32]
    roles: NDArray[np.uint8]

    def _kept(self, box: tuple[slice, slice]) -> Maps:
        step = -(-max(self.roles[box].shape) // _LONGEST_KEPT)
        thin = np.s_[::step, ::step]
        return Maps(
            self.light[box][thin].copy(),
            self.rarity[box][thin].copy(),
            self.roles[box][thin].copy(),
        )


@dataclass(frozen=True, eq=False)
class Distinctness:
    """How easily a target is found, and why.

    Attributes
    ----------
    score : float
        Higher is found sooner. 0 is as easy as the middle target of the model's study.
    parts : dict
        The value of each of the `PARTS`.
    contributions : dict
        What each part adds to the score, compared with a typical target of that study.
    overview, close_up : Maps
        The window that was analysed, and the target's neighbourhood, for display.
    """

    score: float
    parts: dict[str, float]
    contributions: dict[str, float]
    overview: Maps = field(repr=False)
    close_up: Maps = field(repr=False)

    def __repr__(self) -> str:
        parts = ", ".join(f"{part}={value:.2f}" for part, value in self.parts.items())
        return f"Distinctness(score={self.score:.2f}, {parts})"

    def plot(self) -> Figure:
        """Draw the scene, where its colours are rare, and what each part adds to the score."""
        from striate.plot import Panel, draw_distinctness

        whole, close = (
            Panel(maps.light, maps.rarity, *(maps.roles == r for r in (TARGET, SURROUND, IGNORED)))
            for maps in (self.overview, self.close_up)
        )
        return draw_distinctness(whole, close, self.score, self.contributions)


@checked
def distinctness(
    scene: ArrayLike,
    mask: ArrayLike,
    *,
    fixation: Fixation | None = None,
    standard: ArrayLike | None = None,
    encoding: Encoding | None = None,
    white: float | None = None,
    pixels_per_degree: float | None = None,
    surround: ArrayLike | None = None,
    ignore: ArrayLike | None = None,
    model: DistinctnessModel | None = None,
    threads: int | None = None,
) -> Distinctness:
    """Predict how easily people will find a target in a scene.

    The target is compared with its context: a band around it, and as much of the scene as is the
    same kind of ground. The score weighs the `PARTS` of that comparison. Exposure changes none of
    them. The default weights come from searches for butterflies and for triangles on natural
    backgrounds; `fit_distinctness` fits them to your own task.

    Parameters
    ----------
    scene : array_like, (H, W) or (H, W, 3)
    mask : array_like, (H, W)
        The target.
    fixation : "centre" or (x, y), optional
        Where the search starts, in the scene's pixels. Without it, no start is assumed.
    standard : array_like, (H, W), optional
        The mask of a grey card. The light is balanced to make it neutral, and it is ignored.
    encoding : {"srgb", "linear"}, optional
        sRGB, the default, runs from 0 to 1, or over the range of uint8 or uint16. Linear light has
        any unit.
    white : float, optional
        The value of full intensity in sRGB of another range, such as 4095 for 12 bits in 16.
    pixels_per_degree, surround, ignore
        See `striate.target`. Without a scale, the scene's longer side spans 31.25 degrees, as on a
        desktop screen. Give one to compare scenes that are framed differently.
    model : DistinctnessModel, optional
        Other weights.
    threads : int, optional
        Default: every CPU.

    Examples
    --------
    >>> grass = np.random.default_rng(0).uniform(0.5, 1, (200, 300, 1)) * [0.3, 0.6, 0.2]
    >>> mask = np.zeros((200, 300), bool)
    >>> mask[90:110, 140:160] = True
    >>> red, green = (np.where(mask[..., None], c, grass) for c in ([0.8, 0, 0], [0.2, 0.45, 0.15]))
    >>> distinctness(red, mask).score > distinctness(green, mask).score
    True
    """
    model = model or DistinctnessModel.default()
    shape = stored_values(scene, "scene").shape[:2]
    light = as_light(np.asanyarray(scene), encoding, white, name="scene")
    if standard is not None:
        card = as_mask(standard, shape, "standard")
        light = balanced(light, card, threads)
        ignore = card if ignore is None else card | as_mask(ignore, shape, "ignore")
    pixels, target, viewing = prepare(
        light.pixels, mask, pixels_per_degree, surround, ignore, threads, fixation
    )
    values, planes, rarity, roles = core.distinctness_parts(
        pixels, target, light.encoding == "linear", viewing, thread_count(threads)
    )
    parts = named(values)
    adds = {part: model.weights[part] * (parts[part] - model.typical[part]) for part in PARTS}
    maps = Maps(np.moveaxis(planes, 0, 2), rarity, roles)
    inside = roles == TARGET
    margin = 8 + (max(inside[box_around(inside)].shape) - 1) // 2
    overview, close_up = maps._kept(np.s_[:, :]), maps._kept(box_around(inside, margin))
    return Distinctness(model.score(parts), parts, adds, overview, close_up)
