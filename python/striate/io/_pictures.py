"""Decode PNG, JPEG and the other formats that Pillow reads."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING

import numpy as np

from striate.io._pages import (
    EXIF_ORIENTATION,
    Page,
    RefusedError,
    check_size,
    choose_page,
    from_inks,
    upright,
)

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile


def decode_picture(data: bytes, page: int | None) -> Page:
    """Decode one page, from the whole file's bytes."""
    image = _open_picture(data)
    check_size(image.height, image.width)
    # libjpeg invents missing blocks in silence, but a real block of 64 pixels takes a bit or more.
    if image.format == "JPEG" and image.height * image.width > 64 * 8 * len(data):
        raise RefusedError(f"is truncated: too short for {image.width} x {image.height} pixels")
    if image.format == "PPM" and image.mode == "RGB":
        arguments = image.tile[0].args  # they end with the largest value, unless that is 255
        if isinstance(arguments, tuple) and arguments[-1] in range(256, 2**16):
            raise RefusedError("is a colour PPM of more than 8 bits; save it as PNG or TIFF")
    frames = getattr(image, "n_frames", 1)
    if index := choose_page(page, frames):
        image.seek(index)

    if image.format == "PNG" and frames == 1 and image.mode != "P":
        import imagecodecs

        samples = imagecodecs.png_decode(data)  # Pillow would cut 16-bit colour to 8
        # Looking for EXIF data makes Pillow decode the pixels too.
        orientation = image.getexif().get(EXIF_ORIENTATION) if b"eXIf" in data else 1
    else:
        samples = np.asarray(image)
        orientation = image.getexif().get(EXIF_ORIENTATION)
    samples = upright(samples, orientation)

    if image.mode == "P":
        image.apply_transparency()
        table = np.array(image.getpalette("RGBA"), np.uint8).reshape(-1, 4)
        return Page(samples, table[:, 3].take(samples, mode="clip"), table[:, :3])
    if image.mode == "CMYK":
        return Page(from_inks(samples, image.info.get("icc_profile")))
    if image.mode == "I":  # how Pillow holds a 16-bit PGM
        return Page(samples.astype(np.uint16))
    if samples.shape[2] in (2, 4):
        return Page(samples[..., :-1], samples[..., -1:])
    return Page(samples, lossy=image.format == "JPEG")


def _open_picture(data: bytes) -> ImageFile:
    from PIL import Image, JpegImagePlugin, PngImagePlugin, UnidentifiedImageError

    # Opened directly, these two answer to MAX_PIXELS and not to Pillow's lower, global limit, and
    # the previews and depth maps that cameras append to a JPEG do not count as pages.
    if data.startswith(b"\xff\xd8"):
        return JpegImagePlugin.JpegImageFile(io.BytesIO(data))
    if data.startswith(b"\x89PNG"):
        return PngImagePlugin.PngImageFile(io.BytesIO(data))
    try:
        return Image.open(io.BytesIO(data), formats=("BMP", "GIF", "PPM", "WEBP"))
    except Image.DecompressionBombError as error:
        raise RefusedError(f"is too large ({error})") from None
    except UnidentifiedImageError:
        raise RefusedError(
            "is not an image that Striate reads (PNG, JPEG, TIFF, BMP, GIF, WebP, PGM, PPM, .npy, "
            ".iml or .imc)"
        ) from None
