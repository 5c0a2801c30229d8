"""From one image to a quad tree of linear light (section 3.1.1)."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from striate import io
from striate._arrays import as_image, thread_count
from striate._core import profiles as _profiles
from striate._light import Encoding, Light, as_light
from striate.gtt._sampling.sources import Fault, Picture, Source, list_pictures


class QuadTree(NamedTuple):
    """An image's levels of light, finest first.

    `encoding` is how its values were taken, if that is more than deep values taken as linear.
    """

    levels: list[NDArray[np.float32]]
    encoding: str = ""


def common_encoding(encodings: Iterable[str]) -> str:
    """Return the encoding of some quad trees if they all have the same, and otherwise none."""
    distinct = set(encodings)
    return distinct.pop() if len(distinct) == 1 else ""


@dataclass(frozen=True)
class Imaging:
    """How images become light. The fields are those of `ml_profiles`."""

    encoding: Encoding | None = None
    point_spread: float = _profiles.POINT_SPREAD
    blur: float = 0.0
    negate: bool = False
    keep_clipped: bool = False
    white: float | None = None
    log: bool = False
    page: int | None = None
    channel: int | None = None

    def __post_init__(self) -> None:
        # Trying the options on one pixel refuses any that are out of range.
        self._tree(as_light(np.zeros((1, 1)), self.encoding, self.white), 1, 0, 1)

    def pictures(self, source: Source) -> list[Picture]:
        """List a source's images. Arrays whose meaning as light is in doubt are refused here."""
        pictures = list_pictures(source)
        for picture in pictures:
            if not isinstance(picture.content, Path):
                self._light(picture)
        return pictures

    def quad_tree(
        self,
        picture: Picture,
        seed: int,
        *,
        smallest: int = 1,
        levels: int = _profiles.LEVELS,
        threads: int | None = 1,
    ) -> QuadTree | Fault:
        """Return the dequantised, linear levels of an image, with NaN where clipped or missing.

        A fault is returned, not raised, so that a study can report all of them at once.
        """
        try:
            light = self._light(picture)
        except (OSError, ValueError) as error:
            return Fault(str(error), unreadable=True)
        if min(light.pixels.shape[:2]) < smallest:
            size = "{} x {}".format(*light.pixels.shape)
            needed = f"at least {smallest} x {smallest} pixels are needed"
            return Fault(f"{picture.name} is too small: it is {size}, and {needed}")
        try:
            notable = light.encoding == "srgb" or light.pixels.dtype == np.uint8
            return QuadTree(self._tree(light, levels, seed, threads), light.encoding * notable)
        except ValueError as error:
            return Fault(f"{picture.name}: {error}", unreadable=True)

    def _light(self, picture: Picture) -> Light:
        name, content = picture
        if isinstance(content, Path):
            return io.read_light(
                content,
                encoding=self.encoding,
                white=self.white,
                page=self.page,
                channel=self.channel,
            )
        return as_light(content, self.encoding, self.white, name=name, default="linear")

    def _tree(
        self, light: Light, levels: int, seed: int, threads: int | None
    ) -> list[NDArray[np.float32]]:
        options = (self.point_spread, self.blur, self.negate, self.keep_clipped, seed, self.log)
        srgb = light.encoding == "srgb"
        pixels, missing = _split_missing(light.pixels)
        return _profiles.quad_tree(pixels, missing, srgb, levels, *options, thread_count(threads))


def _split_missing(image: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.uint8] | None]:
    """Return plain pixels, with a typical one in place of each that is masked, and their map.

    A smooth fill would add values to a quantised image, and no sample that touches one is kept.
    """
    pixels = as_image(np.ma.getdata(image))
    if not np.ma.is_masked(image):
        return pixels, None
    missing = np.ma.getmaskarray(image).reshape(*pixels.shape[:2], -1).any(axis=-1)
    real, pixels = pixels[~missing], pixels.copy()
    some = np.sort(real[:: 1 + len(real) // 1000], axis=0)
    pixels[missing] = some[len(some) // 2] if len(some) else 0
    return pixels, np.ascontiguousarray(missing).view(np.uint8)
