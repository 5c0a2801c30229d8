"""Decode the formats of cameras and the web. Pillow reads their headers, but for HEIC's."""

from __future__ import annotations

import io
import re
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from striate._optional import optional
from striate.io._jpeg import decode_jpeg, split_size
from striate.io._pages import (
    EXIF_ORIENTATION,
    Page,
    RefusedError,
    check_size,
    choose,
    is_lookup_table,
    stretched,
    upright,
)
from striate.io._profiles import SRGB, Profile, from_code_points, from_exif, from_gamma, from_icc

if TYPE_CHECKING:
    from PIL.Image import Exif
    from PIL.ImageFile import ImageFile

_SIGNATURE = re.compile(rb"\xff\xd8|\x89PNG|BM|GIF8|P[1-6f]\s|RIFF....WEBP|....ftyp", re.DOTALL)
_NOT_AN_IMAGE = "is not an image that Striate reads; export it as TIFF or PNG"
_HEIC = re.compile(rb"....ftyp(....){0,8}?he[iv][cxms]", re.DOTALL)  # one of its first brands


def decode_picture(path: Path, page: int | None) -> Page:
    """Decode one page."""
    import imagecodecs

    with path.open("rb") as file:
        start = file.read(64)
    if not _SIGNATURE.match(start):  # an instrument's file may be too large to load
        raise RefusedError(_NOT_AN_IMAGE)
    if _HEIC.match(start):
        return _decode_heic(path, page)
    data = path.read_bytes()
    header = data
    if data.startswith(b"\xff\xd8"):
        header, height, width = split_size(data)
        check_size(height, width)
    image = _open_picture(header)
    check_size(image.height, image.width)
    frames = getattr(image, "n_frames", 1)
    if index := choose("page", page, frames):
        image.seek(index)

    samples, profile, bits = None, None, None
    if image.format == "JPEG":
        samples = decode_jpeg(data, grey=image.mode == "L")
    elif image.format == "PNG" and frames == 1:  # Pillow composes animations, as it does GIFs
        samples = imagecodecs.png_decode(_with_index_palette(data) if image.mode == "P" else data)
        profile, bits = _png_profile(image, data), max(_png_chunk(data, b"sBIT")[:3], default=None)
    elif image.format == "AVIF":  # Pillow would cut it to 8 bits, and it hides these two boxes
        coding = re.search(rb"av1C..(.)", data, re.DOTALL)
        depth = 12 if coding and coding[1][0] & 0x20 else 10  # of samples that come as uint16
        samples = stretched(imagecodecs.avif_decode(data, index), depth)
        codes = re.search(rb"colrnclx\0(.)\0(.)", data, re.DOTALL)
        profile = from_code_points(codes[1][0], codes[2][0]) if codes else SRGB
    elif image.format == "PPM" and image.mode == "RGB":
        arguments = image.tile[0].args  # they end with the largest value, unless that is 255
        if isinstance(arguments, tuple) and arguments[-1] in range(256, 2**16):
            raise RefusedError("is a colour PPM of more than 8 bits; save it as PNG or TIFF")
    if samples is None or image.mode == "CMYK":
        samples = np.asarray(_open_picture(data) if image.format == "JPEG" else image)

    exif = _exif(image, data)
    if (icc := image.info.get("icc_profile")) and not (profile and image.format == "PNG"):
        profile = from_icc(icc)
    elif exif and not profile:
        profile = from_exif(exif)
    samples = upright(samples, exif and exif.get(EXIF_ORIENTATION))
    lossy = image.format in ("JPEG", "AVIF") or (image.format == "WEBP" and b"VP8L" not in data)
    return _as_page(samples, image)._replace(lossy=lossy, profile=profile, bits_used=bits)


def stored_orientation(path: Path) -> int:
    """Return the EXIF orientation of a JPEG, a PNG, a TIFF or a raw file that is built like one."""
    from PIL import Image

    exif = None
    with path.open("rb") as file:
        magic = file.read(4)
        file.seek(0)
        if magic in (b"II*\0", b"MM\0*"):
            (exif := Image.Exif()).load_from_fp(file)
        elif magic.startswith((b"\xff\xd8", b"\x89PNG")):
            data = file.read() if magic == b"\x89PNG" else split_size(file.read())[0]
            exif = _exif(_open_picture(data), data)
        found = exif.get(EXIF_ORIENTATION, 1) if exif else 1
    return int(found) if found in range(2, 9) else 1


def _exif(image: ImageFile, data: bytes) -> Exif | None:
    # Looking for EXIF data makes Pillow decode a PNG's pixels too.
    return image.getexif() if image.format != "PNG" or b"eXIf" in data else None


def _as_page(samples: NDArray[Any], image: ImageFile) -> Page:
    if image.mode == "P":
        image.apply_transparency()
        table = np.array(image.getpalette("RGBA"), np.uint8).reshape(-1, 4)
        indices, palette = samples[..., :1], table[:, :3]
        alpha = table[:, 3].take(indices, mode="clip")
        return Page(indices, alpha=alpha, palette=None if is_lookup_table(palette) else palette)
    if image.mode == "CMYK":
        return Page(samples, "inks")
    if image.mode == "I":  # how Pillow holds a 16-bit PGM
        return Page(samples.astype(np.uint16))
    return _split_alpha(samples)


def _split_alpha(samples: NDArray[Any]) -> Page:
    has_alpha = samples.shape[2] in (2, 4)
    return Page(samples[..., :-1], alpha=samples[..., -1:]) if has_alpha else Page(samples)


def _open_picture(data: bytes) -> ImageFile:
    from PIL import Image, JpegImagePlugin, PngImagePlugin, UnidentifiedImageError

    try:
        # Opened directly, a JPEG does not count the previews that cameras append as pages, and a
        # PNG answers to MAX_PIXELS and not to Pillow's lower limit.
        if data.startswith(b"\xff\xd8"):
            return JpegImagePlugin.JpegImageFile(io.BytesIO(data))
        if data.startswith(b"\x89PNG"):
            return PngImagePlugin.PngImageFile(io.BytesIO(data))
        return Image.open(io.BytesIO(data), formats=("BMP", "GIF", "PPM", "WEBP", "AVIF"))
    except Image.DecompressionBombError as error:
        raise RefusedError(f"is too large ({error})") from None
    except UnidentifiedImageError:
        raise RefusedError(_NOT_AN_IMAGE) from None


def _png_chunk(data: bytes, name: bytes) -> bytes:
    """Return the contents of a short chunk that Pillow does not report, or nothing."""
    found = re.search(rb"(?s)\0\0(..)" + name, data[: data.find(b"IDAT")])
    return data[found.end() : found.end() + int.from_bytes(found[1])] if found else b""


def _with_index_palette(data: bytes) -> bytes:
    """Make entry i of a PNG's palette the grey i, since libpng gives colours and not indices."""
    old = b"PLTE" + _png_chunk(data, b"PLTE")
    new = b"PLTE" + bytes(i // 3 for i in range(len(old) - 4))
    return data.replace(old + zlib.crc32(old).to_bytes(4), new + zlib.crc32(new).to_bytes(4), 1)


def _png_profile(image: ImageFile, data: bytes) -> Profile | None:
    """Return the first that a PNG has of cICP, iCCP, sRGB, and gAMA or cHRM."""
    if codes := _png_chunk(data, b"cICP"):
        return from_code_points(codes[0], codes[1])
    if icc := image.info.get("icc_profile"):
        return from_icc(icc)
    if "srgb" in image.info:
        return SRGB
    gamma, chromaticities = image.info.get("gamma"), image.info.get("chromaticity")
    return from_gamma(gamma, chromaticities) if gamma or chromaticities else None


def _decode_heic(path: Path, page: int | None) -> Page:
    try:
        images = optional("pillow_heif", "heic").open_heif(path, convert_hdr_to_8bit=False)
    except ModuleNotFoundError as error:  # one file's fault, so that a batch goes on
        raise RefusedError(f"is a HEIC file; {error}") from None
    image = images[choose("page", page, len(images))]
    check_size(*image.size[::-1])
    profile = SRGB
    if icc := image.info.get("icc_profile"):
        profile = from_icc(icc)
    elif codes := image.info.get("nclx_profile"):
        profile = from_code_points(codes["color_primaries"], codes["transfer_characteristics"])
    decoded = _split_alpha(np.atleast_3d(np.array(image)))  # libheif has turned it upright
    return decoded._replace(premultiplied=image.premultiplied_alpha, lossy=True, profile=profile)
