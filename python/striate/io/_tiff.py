"""Decode TIFF files."""

from __future__ import annotations

import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from striate.io._pages import (
    EXIF_ORIENTATION,
    Page,
    RefusedError,
    check_size,
    choose_page,
    from_inks,
    upright,
    white,
)

_TIFF_PIXEL_TAGS = (258, 259, 262, 273, 279, 320, 324, 325, 338, 339, 347)


def decode_tiff(path: Path, page: int | None) -> Page:
    """Decode one page. Previews and masks do not count as pages."""
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        stored = _tiff_page(tiff, page)
        check_size(stored.imagelength, stored.imagewidth, stored.samplesperpixel)
        # Planar or interleaved, the five axes are (planes, depth, H, W, samples).
        planes = stored.asarray(maxworkers=1).reshape(stored.shaped)[:, 0]
        samples = np.moveaxis(planes, 0, -1).reshape(*planes.shape[1:3], -1)
        samples = upright(samples, stored.tags.valueof(EXIF_ORIENTATION))
        return _interpret_tiff(samples, stored)


def _tiff_page(tiff: Any, page: int | None) -> Any:
    every = [stored.aspage() for stored in tiff.pages]
    # tifffile only logs a broken chain of pages, and goes on with those before the break.
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    if not every or any(tiff.filehandle.read(tiff.tiff.offsetsize)):
        raise RefusedError("is truncated or damaged (its list of pages breaks off)")
    pages = [stored for stored in every if not (stored.is_reduced or stored.is_mask)]
    if not pages:
        raise RefusedError("holds only a preview; develop a camera's raw file to TIFF first")
    if pages[0].imagedepth > 1 or (tiff.imagej_metadata or {}).get("images", 1) > len(pages):
        raise RefusedError("is a stack stored as a single page; save it with one page per image")
    stored = pages[choose_page(page, len(pages))]
    if _lost_tags(tiff, stored):
        raise RefusedError("is truncated or damaged (part of its description is missing)")
    extents = zip(stored.dataoffsets, stored.databytecounts, strict=True)
    if max(offset + count for offset, count in extents) > tiff.filehandle.size:
        raise RefusedError("is truncated (its pixels run past the end of the file)")
    return stored


def _lost_tags(tiff: Any, stored: Any) -> bool:
    """Tell whether tifffile skipped a tag that describes the pixels, and used a default."""
    layout, file = tiff.tiff, tiff.filehandle
    file.seek(stored.offset)
    (count,) = struct.unpack(layout.tagnoformat, file.read(layout.tagnosize))
    entries = np.frombuffer(file.read(count * layout.tagsize), f"{layout.byteorder}u2")
    codes = entries[:: layout.tagsize // 2].tolist()
    return any(code in _TIFF_PIXEL_TAGS and code not in stored.tags for code in codes)


def _interpret_tiff(samples: NDArray[Any], stored: Any) -> Page:
    from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

    model = stored.photometric
    if model == PHOTOMETRIC.YCBCR and stored.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG):
        model = PHOTOMETRIC.RGB  # the JPEG codec has converted it
    channels = {
        PHOTOMETRIC.MINISBLACK: 1,
        PHOTOMETRIC.MINISWHITE: 1,
        PHOTOMETRIC.PALETTE: 1,
        PHOTOMETRIC.RGB: 3,
        PHOTOMETRIC.SEPARATED: 4,
    }.get(model)
    if channels is None or samples.dtype.kind not in "buif":
        raise RefusedError(
            f"holds {getattr(model, 'name', model)} samples of type {samples.dtype}; "
            "save it as grey or RGB"
        )
    packed = samples.dtype.kind == "u" and stored.bitspersample in range(2, 8 * samples.itemsize)
    if packed and model != PHOTOMETRIC.PALETTE:
        gain = white(samples) / (2**stored.bitspersample - 1)
        samples = np.rint(samples * np.float32(gain)).astype(samples.dtype)

    alpha, extra = None, tuple(stored.extrasamples)
    if extra in ((EXTRASAMPLE.ASSOCALPHA,), (EXTRASAMPLE.UNASSALPHA,)):
        samples, alpha = samples[..., :-1], samples[..., -1:]
    if samples.shape[2] != channels:
        return Page(samples, bands=True)
    if model == PHOTOMETRIC.PALETTE:
        table = stored.colormap.T  # 16 bits an entry, though some programs fill only the low 8
        return Page(samples, alpha, (table >> 8 if table.max() > 255 else table).astype(np.uint8))
    if model == PHOTOMETRIC.MINISWHITE:
        samples = white(samples) - samples if samples.dtype.kind == "f" else ~samples
    if model == PHOTOMETRIC.SEPARATED:
        samples = from_inks(samples, stored.tags.valueof("InterColorProfile"))
    return Page(samples, alpha, premultiplied=extra == (EXTRASAMPLE.ASSOCALPHA,))
