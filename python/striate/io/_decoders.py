"""Turn one page of an image file into upright samples, with what is needed to interpret them."""

from __future__ import annotations

import io
import struct
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

MAX_PIXELS = 2**28
"""The most pixels in one page of a file: 268 million."""

_MAX_SAMPLES = 4 * MAX_PIXELS
_VAN_HATEREN_SHAPE = (1024, 1536)
_EXIF_ORIENTATION = 274
_TIFF_PIXEL_TAGS = (258, 259, 262, 273, 279, 320, 324, 325, 338, 339, 347)


class Page(NamedTuple):
    """Decoded samples, before a palette or transparency is applied."""

    samples: NDArray[Any]  # (H, W, channels)
    alpha: NDArray[Any] | None = None  # (H, W, 1)
    palette: NDArray[Any] | None = None  # (entries, 3), indexed by the samples
    premultiplied: bool = False
    bands: bool = False  # the channels are neither grey nor RGB
    lossy: bool = False

    def colours(self) -> NDArray[Any]:
        """Return the samples with the palette applied."""
        if self.palette is None:
            return self.samples
        return self.palette.take(self.samples[..., 0], axis=0, mode="clip")


class _RefusedError(ValueError):
    """Why a file is not read, as the rest of a sentence that starts with its name."""


def decode(path: Path, page: int | None) -> Page:
    """Decode a file by its contents; only van Hateren's headerless files go by their suffix."""
    with path.open("rb") as file:
        magic = file.read(8)
    try:
        if not magic:
            raise _RefusedError("is empty (0 bytes)")
        if path.suffix.lower() in (".iml", ".imc"):
            return _van_hateren(path, page)
        if magic.startswith(b"\x93NUMPY"):
            return _npy(path, page)
        if magic.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
            return _tiff(path, page)
        return _picture(path.read_bytes(), page)
    except _RefusedError as error:
        raise ValueError(f"{path} {error}") from None
    except (MemoryError, ImportError):
        raise
    except Exception as error:  # each codec has exception types of its own
        raise ValueError(f"{path} is truncated or damaged ({error})") from error


def _choose_page(page: int | None, count: int) -> int:
    if page is None and count > 1:
        raise _RefusedError(f"has {count} pages; choose one with page=0 to {count - 1}")
    if page is not None and not 0 <= page < count:
        raise _RefusedError(f"has no page {page}; its pages are 0 to {count - 1}")
    return page or 0


def _check_size(height: int, width: int, channels: int = 1) -> None:
    if height * width > MAX_PIXELS or height * width * channels > _MAX_SAMPLES:
        raise _RefusedError(
            f"is too large: it declares {width} x {height} pixels of {channels} channel(s), and "
            f"the limit is {MAX_PIXELS:,} pixels and {_MAX_SAMPLES:,} samples"
        )
    if height * width * channels == 0:
        raise _RefusedError("has no pixels")


def _upright(samples: NDArray[Any], orientation: object) -> NDArray[Any]:
    """Undo an EXIF or TIFF orientation, giving (H, W, channels)."""
    samples = np.atleast_3d(samples)
    if orientation in (5, 6, 7, 8):
        samples = samples.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        samples = samples[:, ::-1]
    if orientation in (3, 4, 7, 8):
        samples = samples[::-1]
    return samples


def _van_hateren(path: Path, page: int | None) -> Page:
    _choose_page(page, 1)
    size, expected = path.stat().st_size, 2 * _VAN_HATEREN_SHAPE[0] * _VAN_HATEREN_SHAPE[1]
    if size != expected:
        fault = "truncated" if size < expected else "too long"
        raise _RefusedError(f"is {fault}: {size:,} bytes, and a van Hateren image has {expected:,}")
    return Page(np.fromfile(path, ">u2").reshape(*_VAN_HATEREN_SHAPE, 1))


def _npy(path: Path, page: int | None) -> Page:
    array = np.load(path, mmap_mode="r", allow_pickle=False)
    if array.dtype.kind not in "buif" or array.ndim not in (2, 3, 4):
        raise _RefusedError(f"holds {array.dtype} of shape {array.shape}, which is not an image")
    # With three axes, page= says that the first counts pages; else the last counts channels.
    paged = array.ndim == 4 or (array.ndim == 3 and page is not None and array.shape[2] != 3)
    pages = array if paged else array[None]
    samples = np.atleast_3d(pages[_choose_page(page, len(pages))])
    _check_size(*samples.shape)
    return Page(np.array(samples), bands=samples.shape[2] not in (1, 3))


def _picture(data: bytes, page: int | None) -> Page:
    image = _open_picture(data)
    _check_size(image.height, image.width)
    # libjpeg invents missing blocks in silence, but a real block of 64 pixels takes a bit or more.
    if image.format == "JPEG" and image.height * image.width > 64 * 8 * len(data):
        raise _RefusedError(f"is truncated: too short for {image.width} x {image.height} pixels")
    if image.format == "PPM" and image.mode == "RGB":
        arguments = image.tile[0].args  # they end with the largest value, unless that is 255
        if isinstance(arguments, tuple) and arguments[-1] in range(256, 2**16):
            raise _RefusedError("is a colour PPM of more than 8 bits; save it as PNG or TIFF")
    frames = getattr(image, "n_frames", 1)
    if index := _choose_page(page, frames):
        image.seek(index)

    if image.format == "PNG" and frames == 1 and image.mode != "P":
        import imagecodecs

        samples = imagecodecs.png_decode(data)  # Pillow would cut 16-bit colour to 8
        # Looking for EXIF data makes Pillow decode the pixels too.
        orientation = image.getexif().get(_EXIF_ORIENTATION) if b"eXIf" in data else 1
    else:
        samples = np.asarray(image)
        orientation = image.getexif().get(_EXIF_ORIENTATION)
    samples = _upright(samples, orientation)

    if image.mode == "P":
        image.apply_transparency()
        table = np.array(image.getpalette("RGBA"), np.uint8).reshape(-1, 4)
        return Page(samples, table[:, 3].take(samples, mode="clip"), table[:, :3])
    if image.mode == "CMYK":
        return Page(_from_inks(samples, image.info.get("icc_profile")))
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
        raise _RefusedError(f"is too large ({error})") from None
    except UnidentifiedImageError:
        raise _RefusedError(
            "is not an image that Striate reads (PNG, JPEG, TIFF, BMP, GIF, WebP, PGM, PPM, .npy, "
            ".iml or .imc)"
        ) from None


def _tiff(path: Path, page: int | None) -> Page:
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        stored = _tiff_page(tiff, page)
        _check_size(stored.imagelength, stored.imagewidth, stored.samplesperpixel)
        # Planar or interleaved, the five axes are (planes, depth, H, W, samples).
        planes = stored.asarray(maxworkers=1).reshape(stored.shaped)[:, 0]
        samples = np.moveaxis(planes, 0, -1).reshape(*planes.shape[1:3], -1)
        samples = _upright(samples, stored.tags.valueof(_EXIF_ORIENTATION))
        return _interpret_tiff(samples, stored)


def _tiff_page(tiff: Any, page: int | None) -> Any:
    every = [stored.aspage() for stored in tiff.pages]
    # tifffile only logs a broken chain of pages, and goes on with those before the break.
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    if not every or any(tiff.filehandle.read(tiff.tiff.offsetsize)):
        raise _RefusedError("is truncated or damaged (its list of pages breaks off)")
    pages = [stored for stored in every if not (stored.is_reduced or stored.is_mask)]
    if not pages:
        raise _RefusedError("holds only a preview; develop a camera's raw file to TIFF first")
    if pages[0].imagedepth > 1 or (tiff.imagej_metadata or {}).get("images", 1) > len(pages):
        raise _RefusedError("is a stack stored as a single page; save it with one page per image")
    stored = pages[_choose_page(page, len(pages))]
    if _lost_tags(tiff, stored):
        raise _RefusedError("is truncated or damaged (part of its description is missing)")
    extents = zip(stored.dataoffsets, stored.databytecounts, strict=True)
    if max(offset + count for offset, count in extents) > tiff.filehandle.size:
        raise _RefusedError("is truncated (its pixels run past the end of the file)")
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
        raise _RefusedError(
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
        samples = _from_inks(samples, stored.tags.valueof("InterColorProfile"))
    return Page(samples, alpha, premultiplied=extra == (EXTRASAMPLE.ASSOCALPHA,))


def _from_inks(inks: NDArray[Any], profile: bytes | None) -> NDArray[Any]:
    """Convert CMYK to RGB, through the file's colour profile if it has one."""
    if profile:
        import imagecodecs

        srgb = imagecodecs.cms_profile("srgb")
        return imagecodecs.cms_transform(
            np.ascontiguousarray(inks), profile, srgb, colorspace="cmyk", outcolorspace="rgb"
        )
    paper = 1 - inks / np.float32(white(inks))
    return stored_like(paper[..., :3] * paper[..., 3:] * white(inks), inks)


def white(samples: NDArray[Any]) -> int:
    """Return the value of full intensity, or of full opacity, in the type of `samples`."""
    return int(np.iinfo(samples.dtype).max) if samples.dtype.kind in "ui" else 1


def stored_like(values: NDArray[Any], samples: NDArray[Any]) -> NDArray[Any]:
    """Round `values` to the type of `samples`."""
    if samples.dtype.kind != "f":
        values = np.rint(values).clip(max=white(samples))
    return values.astype(samples.dtype)
