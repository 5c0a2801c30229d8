"""Other animals' eyes: the receptor-noise model of Vorobyev and Osorio (1998), and acuity."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_numbers
from striate._colour import Planes
from striate.camouflage._photograph import without_missing
from striate.camouflage._regions import Layout, Region
from striate.jets import jet

# AcuityView passes exp(-3.56 (f / acuity)^2) of a grating of f cycles per degree. That is a
# Gaussian blur whose sigma, in degrees, is this over the acuity.
_SIGMA_AT_UNIT_ACUITY = math.sqrt(3.56 / 2) / math.pi
_LEAST_SIGMA = 0.5  # pixels; a photograph has no detail that a finer blur would remove


@checked
@dataclass(frozen=True)
class Eye:
    """A viewer's receptors. Their cone catches are a picture's channels, in this order.

    Attributes
    ----------
    weber : sequence of float
        The Weber fraction of each channel that serves colour vision, such as 0.05.
    luminance_weber : float, optional
        That of luminance. Without it, there is no luminance difference.
    luminance_channel : int, optional
        The channel that gives luminance, from 0: one of those, or one more after them, such as a
        bird's double cones. By default, the mean of them all.
    acuity : float, optional
        The finest grating that the viewer resolves, in cycles per degree. By default, no blur.
    """

    weber: Sequence[float]
    luminance_weber: float | None = None
    luminance_channel: int | None = None
    acuity: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "weber", tuple(map(float, self.weber)))
        fractions = [*self.weber, *[self.luminance_weber] * (self.luminance_weber is not None)]
        if not self.weber or not all(one is not None and 0 < one <= 1 for one in fractions):
            raise ValueError(f"Weber fractions lie between 0 and 1, such as 0.05, not {fractions}")
        if self.luminance_channel not in (None, *range(len(self.weber) + 1)):
            raise ValueError(f"luminance_channel must be from 0 to {len(self.weber)}")
        if self.acuity is not None and not 0 < self.acuity < math.inf:
            raise ValueError(f"acuity must be positive, in cycles per degree, not {self.acuity}")

    @property
    def channels(self) -> int:
        """How many channels its pictures have."""
        return len(self.weber) + (self.luminance_channel == len(self.weber))

    def colour_difference(self, first: ArrayLike, second: ArrayLike) -> float:
        """Return how far apart two sets of catches are in colour, in just-noticeable differences.

        Each receptor signals the log ratio of its catches, with its Weber fraction as noise. What
        they signal in common is brightness; the rest is measured in units of that noise. For two,
        three and four receptors this equals the formulas of Vorobyev and Osorio.

        Examples
        --------
        >>> round(Eye([0.05, 0.05]).colour_difference([0.2, 0.1], [0.1, 0.1]), 2)
        9.8
        """
        signals = np.log(self._catches(first) / self._catches(second))[: len(self.weber)]
        weights = np.power(self.weber, -2.0)
        return math.sqrt(weights @ (signals - np.average(signals, weights=weights)) ** 2)

    def luminance_difference(self, first: ArrayLike, second: ArrayLike) -> float:
        """Return the same for luminance: the size of the log ratio, over its Weber fraction."""
        if self.luminance_weber is None:
            raise ValueError("the eye has no luminance_weber")
        ratio = luminance(self, self._catches(first)) / luminance(self, self._catches(second))
        return abs(math.log(ratio)) / self.luminance_weber

    def _catches(self, values: ArrayLike) -> NDArray[np.float64]:
        catches = as_numbers(values, "catches").astype(np.float64)
        if catches.shape != (self.channels,) or not (catches > 0).all():
            raise ValueError(f"the model needs {self.channels} positive catches, not {catches}")
        return catches


def luminance(eye: Eye, catches: NDArray[Any]) -> NDArray[Any]:
    """Return the eye's luminance, from catches whose first axis is the channels."""
    channel = eye.luminance_channel
    return np.asarray(catches.mean(axis=0) if channel is None else catches[channel])


@checked
def receptor_contrasts(
    catches: ArrayLike,
    mask: ArrayLike,
    eye: Eye,
    *,
    pixels_per_degree: float | None = None,
    ignore: ArrayLike | None = None,
    threads: int | None = None,
) -> dict[str, float]:
    """Compare a target's mean cone catches with those of its near surround and its background.

    Parameters
    ----------
    catches : array_like, (H, W, channels)
        Proportional to the light that each receptor catches. A channel's unit does not matter,
        unless luminance is the mean of several.
    mask : array_like, (H, W)
        The target.
    eye : Eye
    pixels_per_degree : float, optional
        Of the viewer's visual angle. An eye with an acuity needs it.
    ignore : array_like, (H, W), optional
        Other targets, rulers and the like.
    threads : int, optional
        Default: every CPU.

    Returns
    -------
    dict
        ``near_colour_jnd`` and ``near_luminance_jnd``; the same for ``background``; and each
        region's mean catches, such as ``target_catch_0``.
    """
    shape = as_numbers(np.ma.getdata(catches), "catches").shape
    if len(shape) != 3 or shape[2] != eye.channels:
        raise ValueError(f"this eye needs catches of shape (H, W, {eye.channels}), not {shape}")
    values, missing = without_missing(np.asanyarray(catches))
    layout = Layout.of_masks(shape, mask, ignore, ignored=missing)
    return contrasts(eye, seen(eye, values, layout, pixels_per_degree, threads), layout)


def seen(
    eye: Eye,
    catches: NDArray[Any],
    layout: Layout,
    pixels_per_degree: float | None,
    threads: int | None,
) -> Planes:
    """Return (H, W, channels) catches as planes, blurred for the eye's acuity.

    The target and its background blur into each other, and nothing else does.
    """
    planes = np.moveaxis(catches, 2, 0).astype(np.float32, order="C")
    if eye.acuity is None:
        return planes
    if not pixels_per_degree or not pixels_per_degree > 0:
        raise ValueError(
            "an acuity needs a scale: pixels per degree, or a scale bar and a viewing distance"
        )
    if (sigma := _SIGMA_AT_UNIT_ACUITY * pixels_per_degree / eye.acuity) < _LEAST_SIGMA:
        return planes
    hidden = layout.hidden(layout.frame, layout.frame.shape)
    visible = np.ones(layout.frame.shape, bool) if hidden is None else ~hidden
    share = jet(visible, sigma, 0, threads=threads)[0].clip(min=1e-6)
    for plane in planes:
        plane[...] = jet(plane * visible, sigma, 0, threads=threads)[0] / share
    return planes


def contrasts(eye: Eye, planes: Planes, layout: Layout) -> dict[str, float]:
    """Return what `receptor_contrasts` does, from the planes that the eye has `seen`."""
    regions = (layout.target, layout.near, layout.background)
    means = {one.name: mean for one in regions if (mean := _mean(planes, one)) is not None}
    if not {"target", "background"} <= set(means):
        raise ValueError("nothing is left of the target, or of its background")
    found = {}
    for name in [name for name in means if name != "target"]:
        if len(eye.weber) > 1:
            found[f"{name}_colour_jnd"] = eye.colour_difference(means["target"], means[name])
        if eye.luminance_weber is not None:
            found[f"{name}_luminance_jnd"] = eye.luminance_difference(means["target"], means[name])
    for name, mean in means.items():
        found |= {f"{name}_catch_{channel}": value for channel, value in enumerate(mean)}
    return found


def _mean(planes: Planes, region: Region) -> list[float] | None:
    inside = region.on(region.box, region.box.shape)
    if not inside.any():
        return None
    return [float(plane[region.box.slices][inside].mean()) for plane in planes]
