"""Decode TIFF files, among them microscopes' stacks and maps."""

from __future__ import annotations

import math
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from striate.io._jpeg import decode_jpeg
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
from striate.io._profiles import Profile, from_exif, from_icc

_ESSENTIAL_TAGS = ("BitsPerSample", "SampleFormat", "ColorMap", "InterColorProfile", "GDAL_NODATA")

# One stored picture: its directory of tags, and its offset in the file if it shares that directory.
_Plane = tuple[Any, int | None]


def decode_tiff(path: Path, page: int | None, channel: int | None, together: int | None) -> Page:
    """Decode one page, or one channel of it. Previews and masks do not count as pages."""
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        directories = _directories(tiff)
        if tiff.is_shaped and tiff.series[0].axes == "YXC" and len(tiff.series[0]) > 1:
            choose("page", page, 1)  # tifffile has stored each row of bands as a page
            check_size(*tiff.series[0].shape)
            return Page(tiff.series[0].asarray(), "bands").band(channel)
        pages = _pages(tiff, [one for one in directories if not (one.is_reduced or one.is_mask)])
        if page is None and together == len(pages) == sum(map(len, pages)):
            pages = [[channels[0] for channels in pages]]
        if (
            channel is None and together is None
        ):  # asked for first, since a user may take the channels for pages
            choose("channel", None, min(map(len, pages)))
        channels = pages[choose("page", page, len(pages))]
        if len(channels) > 1 and together is not None:
            return _stacked(tiff, channels)
        if len(channels) > 1:
            channels, channel = [channels[choose("channel", channel, len(channels))]], None
        stored, offset = channels[0]
        decoded = _interpret(_samples(tiff, stored, offset), stored.keyframe)
        masks = [one for one in directories if one.is_mask and not one.is_reduced]
        if len(pages) == len(masks) == 1:  # GDAL's mask of the pixels that are there
            decoded = decoded._replace(missing=_samples(tiff, masks[0], None) == 0)
        profile, bits = _profile(tiff, stored.keyframe), _declared_bits(stored.keyframe)
        return decoded._replace(profile=profile, bits_used=bits).band(channel)


def _stacked(tiff: Any, channels: list[_Plane]) -> Page:
    layout = channels[0][0].keyframe
    if any(stored.shape != (layout.imagelength, layout.imagewidth) for stored, _ in channels):
        raise RefusedError("has pages that are not grey and of one size; choose one with page=")
    check_size(layout.imagelength, layout.imagewidth, len(channels))
    samples = np.dstack([_samples(tiff, stored, offset) for stored, offset in channels])
    return _interpret(samples, layout)


def _directories(tiff: Any) -> list[Any]:
    """Return every directory of tags in the file's chain, unless it is damaged or raw."""
    from tifffile import PHOTOMETRIC, TiffTag

    found = {}
    tiff.pages.cache = True  # the series will want them again
    for stored in tiff.pages:
        if stored.offset in found:
            raise RefusedError("is damaged (its list of pages runs in a circle)")
        found[stored.offset] = last = stored.aspage()
    # tifffile only logs a broken chain, or a tag whose values are cut off, and goes on without.
    tiff.filehandle.seek(end := tiff.pages.next_page_offset or 0)
    if not found or any(tiff.filehandle.read(tiff.tiff.offsetsize)):
        raise RefusedError("is truncated or damaged (its list of pages breaks off)")
    entries = range(last.offset + tiff.tiff.tagnosize, end, tiff.tiff.tagsize)
    for skipped in set(entries) - {tag.offset for tag in last.tags}:
        if TiffTag.fromfile(tiff, offset=skipped, validate=False).name in _ESSENTIAL_TAGS:
            raise RefusedError("is truncated or damaged (part of its description is missing)")

    first = tiff.pages.first
    tiff.filehandle.seek(8)
    has_mosaic = any(one.photometric == PHOTOMETRIC.CFA for one in (first, *(first.pages or ())))
    if first.is_dng or has_mosaic or tiff.filehandle.read(3) == b"CR\2":  # the last is Canon's
        raise RefusedError("is a camera's raw file; develop it, or give it its own suffix again")
    return list(found.values())


def _pages(tiff: Any, pictures: list[Any]) -> list[list[_Plane]]:
    """Return the channels of each page, by the file's own axes if it has any."""
    if not pictures:
        raise RefusedError("holds only a preview; develop a camera's raw file to TIFF first")
    pages: list[list[_Plane]] = []
    # A lone OME picture is not worth opening all of its companion files for.
    for series in () if len(pictures) == 1 and tiff.is_ome else tiff.series:
        if series.kind in ("generic", "uniform") or series.keyframe.is_reduced:
            continue
        first = series.keyframe
        for row in _plane_numbers(series):
            if series.is_truncated:  # all planes follow the first, with no tags of their own
                pages.append([(first, series.dataoffset + i * first.nbytes) for i in row])
            else:
                planes = (series[i] for i in row)
                pages.append([(one, None) for one in planes if one and one.parent is tiff])
    pages = [channels for channels in pages if channels] or [[(one, None)] for one in pictures]
    if not tiff.is_ome and (tiff.imagej_metadata or {}).get("images", 1) > sum(map(len, pages)):
        raise RefusedError("is truncated (it has fewer images than it declares)")
    return pages


def _plane_numbers(series: Any) -> list[list[int]]:
    """Number a series' planes as they are stored, in a row for each page, by channel."""
    numbers: NDArray[Any] = np.arange(series.size // series.keyframe.size)
    channels = 1
    # A plane with several samples to a pixel holds its own channels.
    if "C" in series.axes[:-2] and series.keyframe.samplesperpixel == 1:
        axis = series.axes.index("C")
        channels = series.shape[axis]
        numbers = numbers.reshape(math.prod(series.shape[:axis]), channels, -1).swapaxes(1, 2)
    return list(numbers.reshape(-1, channels).tolist())


def _samples(tiff: Any, stored: Any, offset: int | None) -> NDArray[Any]:
    """Return the upright (H, W, samples) of one plane."""
    import imagecodecs
    from tifffile import COMPRESSION, PHOTOMETRIC

    layout, file = stored.keyframe, tiff.filehandle
    check_size(layout.imagelength, layout.imagewidth, layout.samplesperpixel)
    if layout.imagedepth > 1:
        raise RefusedError("is a stack stored as a single page; save it with one page per image")
    if len(stored.dataoffsets) < math.prod(layout.chunked):
        raise RefusedError("is truncated or damaged (some of its strips or tiles are missing)")
    extents = zip(stored.dataoffsets, stored.databytecounts, strict=True)
    if max(start + count for start, count in extents) > file.size:
        raise RefusedError("is truncated (its pixels run past the end of the file)")
    if layout.compression == COMPRESSION.JPEG:  # decoded twice, since tifffile's codec is lenient
        tables = (layout.jpegtables or b"\xff\xd8").removesuffix(b"\xff\xd9")
        for part, _ in file.read_segments(stored.dataoffsets, stored.databytecounts):
            if part:
                decode_jpeg(tables + part[2:], grey=True)

    orientation = layout.tags.valueof(EXIF_ORIENTATION)
    is_jpeg = layout.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG)
    if layout.photometric == PHOTOMETRIC.YCBCR and not is_jpeg:
        file.seek(0)
        rgba = imagecodecs.tiff_decode(file.read(), index=stored.index, asrgb=True)
        # libtiff undoes the orientation, except that it reads 5 to 8 as 1 to 4.
        return upright(upright(rgba[..., :3], (int(orientation or 1) - 1) % 4 + 1), orientation)
    if offset is None:
        values = stored.asarray(maxworkers=1)
    else:
        file.seek(offset)
        values = file.read_array(tiff.byteorder + layout.dtype.char, layout.size)
    # Planar or interleaved, the five axes are (planes, depth, H, W, samples).
    planes = values.reshape(layout.shaped)[:, 0]
    return upright(np.moveaxis(planes, 0, -1).reshape(*planes.shape[1:3], -1), orientation)


def _interpret(samples: NDArray[Any], layout: Any) -> Page:
    """Say what the samples are, leaving aside any rule that only serves to display them."""
    from tifffile import EXTRASAMPLE, PHOTOMETRIC

    tiff, photometric = layout.parent, layout.photometric
    channels = {
        PHOTOMETRIC.MINISBLACK: 1,
        PHOTOMETRIC.MINISWHITE: 1,
        PHOTOMETRIC.PALETTE: 1,
        PHOTOMETRIC.RGB: 3,
        PHOTOMETRIC.YCBCR: 3,  # its decoder has made it RGB
        PHOTOMETRIC.SEPARATED: 4,
    }.get(photometric)
    if channels is None or samples.dtype.kind not in "buif":
        name = getattr(photometric, "name", photometric)
        raise RefusedError(f"holds {name} samples of type {samples.dtype}; save it as grey or RGB")
    extra, alpha = tuple(layout.extrasamples), None
    premultiplied = extra == (EXTRASAMPLE.ASSOCALPHA,)
    if (premultiplied or extra == (EXTRASAMPLE.UNASSALPHA,)) and _is_opacity(samples[..., -1]):
        samples, alpha = samples[..., :-1], stretched(samples[..., -1:], layout.bitspersample)
    missing = _no_data(samples, layout)
    if alpha is not None and (layout.is_geotiff or "ModelPixelScaleTag" in layout.tags):
        missing = alpha == 0 if missing is None else missing | (alpha == 0)  # outside the survey
    if photometric != PHOTOMETRIC.PALETTE and isinstance(layout.bitspersample, int):
        samples = stretched(samples, layout.bitspersample)
    page = Page(samples, alpha=alpha, premultiplied=premultiplied, missing=missing)

    if samples.shape[2] != channels or (tiff.is_lsm and channels > 1):
        return page._replace(model="bands")
    is_measurement = tiff.is_imagej or tiff.is_ome or tiff.is_lsm or tiff.is_stk
    if photometric == PHOTOMETRIC.PALETTE and not is_measurement:
        table = layout.colormap.T  # 16 bits an entry, though some programs fill only the low 8
        palette = (table >> 8 if table.max() > 255 else table).astype(np.uint8)
        return page if is_lookup_table(palette) else page._replace(palette=palette)
    if photometric == PHOTOMETRIC.MINISWHITE and not is_measurement:
        return page._replace(model="negative")
    return page._replace(model="inks") if photometric == PHOTOMETRIC.SEPARATED else page


def _is_opacity(band: NDArray[Any]) -> bool:
    """Tell alpha, which is mostly clear or opaque, from a measured band that is only called so."""
    shown = np.count_nonzero(band)
    partly_shown = shown - np.count_nonzero(band == band.max())
    return bool(partly_shown <= max(0.8 * shown, 0.25 * band.size))


def _no_data(samples: NDArray[Any], layout: Any) -> NDArray[np.bool_] | None:
    """Return the samples that have the value of GDAL's no-data tag."""
    text = str(layout.tags.valueof("GDAL_NODATA", "")).lower()
    if not re.search(r"\d|nan|inf", text):
        return None
    value = math.nan if "nan" in text else float(text.replace(",", "."))
    if samples.dtype.kind == "f":  # the tag may have fewer digits than the samples, or more
        value = float(np.clip(value, np.finfo(samples.dtype).min, np.finfo(samples.dtype).max))
        fill = np.isclose(samples / 2, value / 2, rtol=1e-5 if abs(value) > 1e30 else 0, atol=0)
        return np.asarray(fill | ~np.isfinite(samples))
    missing = samples == value
    # In a photograph, one channel at 0 or 255 is only a strong colour.
    is_colour = layout.photometric.name in ("RGB", "YCBCR") and value in (0, 255)
    return np.asarray(missing[..., :3].all(axis=2, keepdims=True) if is_colour else missing)


def _declared_bits(layout: Any) -> int | None:
    """Return the bits in use, as OME-TIFF or TIFF itself declares them."""
    if found := re.search(r'SignificantBits="(\d+)"', layout.parent.ome_metadata or ""):
        return int(found[1]) if int(found[1]) < layout.bitspersample else None
    # Some programs put the picture's own maximum here, and others the type's.
    top = int(np.max(layout.tags.valueof("MaxSampleValue", 0)))
    return top.bit_length() if top in (2**bits - 1 for bits in range(8, 16)) else None


def _profile(tiff: Any, layout: Any) -> Profile | None:
    if icc := layout.tags.valueof("InterColorProfile"):
        return from_icc(bytes(icc))
    if "ExifTag" not in layout.tags:
        return None
    from PIL.Image import Exif

    exif = Exif()
    tiff.filehandle.seek(0)
    exif.load_from_fp(tiff.filehandle)
    return from_exif(exif)
