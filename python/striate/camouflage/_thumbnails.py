"""Small pictures of a target for the report, as the text of JPEG files in base 64."""

from __future__ import annotations

import base64
import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from striate._colour import USUAL_REFLECTANCE, Planes, to_srgb
from striate.camouflage._photograph import THUMBNAIL_SIDE, Photograph
from striate.camouflage._regions import Layout, Mask
from striate.target import Distinctness

_LINE = (0, 255, 255)
_RAMP = np.array([(0, 0, 8), (85, 15, 110), (190, 55, 80), (250, 140, 10), (252, 255, 165)])
RAREST_SHOWN = 5.0
"""The colour rarity that the maps show brightest."""


def place(picture: Photograph, layout: Layout) -> str:
    """The whole photograph, with a ring around the target's near surround."""
    image = Image.fromarray(_shown(picture, picture.thumbnail))
    y, x, radius = np.multiply(layout.near.disc or (), image.height / layout.frame.shape[0])
    radius = max(radius, 5)
    ImageDraw.Draw(image).ellipse((x - radius, y - radius, x + radius, y + radius), None, _LINE, 2)
    return _encoded(image)


def close_up(picture: Photograph, layout: Layout) -> str:
    """The target with its outline, by which a user can see that the outline fits."""
    box = layout.target.box.grown(max(layout.target.box.shape) / 4 + 2, layout.frame)
    shape = box.reduced(max(box.shape) / THUMBNAIL_SIDE)
    pixels = _shown(picture, picture.linear(box, shape))
    pixels[_rim(layout.target.on(box, shape))] = _LINE
    return _encoded(Image.fromarray(pixels))


def rarity_map(result: Distinctness) -> str:
    """How rare each colour about the target is in its background, on one scale for all targets."""
    maps = result.close_up
    level = np.nan_to_num(maps.rarity) * ((len(_RAMP) - 1) / RAREST_SHOWN)
    pixels = np.dstack([np.interp(level, range(len(_RAMP)), one) for one in _RAMP.T])
    pixels[~np.isin(maps.roles, (1, 2))] = 128  # neither target nor surround
    zoom = max(THUMBNAIL_SIDE // max(level.shape), 1)
    pixels = pixels.astype(np.uint8).repeat(zoom, 0).repeat(zoom, 1)
    pixels[_rim((maps.roles == 1).repeat(zoom, 0).repeat(zoom, 1))] = _LINE
    return _encoded(Image.fromarray(pixels))


def _shown(picture: Photograph, planes: Planes) -> NDArray[np.uint8]:
    """Return RGB to look at. A linear picture without a card may be far too dark as it is."""
    if picture.light.encoding == "linear" and np.ndim(picture.gains) == 0:
        planes = planes * np.float32(USUAL_REFLECTANCE / (picture.thumbnail.mean() or 1))
    levels = (255.5 * to_srgb(planes.clip(0, 1))).astype(np.uint8)
    return np.dstack(list(levels) * (3 // len(levels)))


def _rim(inside: Mask) -> NDArray[Any]:
    """Return the pixels just outside a mask, so that the line hides none of the target."""
    padded = np.pad(inside, 1)
    return np.asarray(
        ~inside & (padded[2:, 1:-1] | padded[:-2, 1:-1] | padded[1:-1, 2:] | padded[1:-1, :-2])
    )


def _encoded(image: Image.Image) -> str:
    image.save(file := io.BytesIO(), "JPEG", quality=80, subsampling=0)
    return base64.b64encode(file.getvalue()).decode()
