"""Find, read and write pictures."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate.io._decoders import Page, decode, stored_like, white
from striate.io._saving import PathLike, atomic

_READ = ".png .jpg .jpeg .jpe .jfif .tif .tiff .bmp .gif .webp .pgm .ppm .pbm .npy .iml .imc"
# Listed although they cannot be read, so that a batch reports them and does not pass them over.
_NOT_READ = ".heic .heif .avif .jxl .jp2 .exr"
_SUFFIXES = tuple(f"{_READ} {_NOT_READ}".split())


def imread(
    path: PathLike, *, page: int | None = None, channel: int | None = None
) -> NDArray[np.float32]:
    """Read a picture as a viewer shows it, at its full depth.

    The picture is turned upright, palettes and CMYK become RGB, and transparent parts are laid
    over white. Values are not linearised.

    Parameters
    ----------
    path : path
        PNG, JPEG, TIFF, BMP, GIF, WebP, PGM, PPM, ``.npy``, or van Hateren's ``.iml`` or ``.imc``.
    page : int, optional
        The page or frame, from 0. Required if there are several.
    channel : int, optional
        The one channel to read, from 0; alpha comes last. Required if the channels are neither
        grey nor RGB.

    Returns
    -------
    ndarray of float32, (H, W) or (H, W, 3)
        8- and 16-bit files are scaled to 0..1. Other types keep their values.

    Raises
    ------
    OSError
        If the file cannot be opened.
    ValueError
        If it is empty, damaged, not an image, larger than `MAX_PIXELS`, or ambiguous.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_png(f"{folder}/ramp.png", [[0, 0.2, 1]])
    ...     imread(f"{folder}/ramp.png")
    array([[0. , 0.2, 1. ]], dtype=float32)
    """
    pixels = read_pixels(path, page=page, channel=channel)
    if pixels.dtype in (np.uint8, np.uint16):
        pixels = np.divide(pixels, white(pixels), dtype=np.float32, order="C")
    return pixels.astype(np.float32, order="C", copy=False)


def read_pixels(
    path: PathLike, *, page: int | None = None, channel: int | None = None
) -> NDArray[Any]:
    """Read a picture as `imread` does, but keep the stored type, which tells its bit depth.

    Striate's functions take uint8 and uint16 directly, so this saves a pass and up to three
    quarters of the memory. The result may be read-only and strided.
    """
    decoded = decode(Path(path), page)
    pixels = _over_white(decoded)
    if channel is not None:
        planes = [*np.moveaxis(pixels, 2, 0)]
        if decoded.alpha is not None:
            planes.append(decoded.alpha[..., 0])
        if not 0 <= channel < len(planes):
            raise ValueError(f"{path} has no channel {channel}; it has 0 to {len(planes) - 1}")
        pixels = planes[channel]
    elif decoded.bands:
        count = pixels.shape[2]
        raise ValueError(
            f"{path} has {count} channels that are neither grey nor RGB; choose one with "
            f"channel=0 to {count - 1} (or, in a .npy stack, an image with page=)"
        )
    elif pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)


def _over_white(page: Page) -> NDArray[Any]:
    colours = page.colours()
    if page.alpha is None or page.alpha.min() == white(page.alpha):
        return colours
    opacity = page.alpha / np.float32(white(page.alpha))
    front = np.where(opacity > 0, colours, 0) * (1 if page.premultiplied else opacity)
    return stored_like(front + (1 - opacity) * white(colours), colours)


def list_images(folder: PathLike) -> list[Path]:
    """List the images in a folder and its subfolders, sorted, by their suffix in any case.

    Hidden files and folders, whose names start with a dot, are left out. Links are followed, and
    no folder is listed twice. A folder without images is an error.
    """

    def fail(error: OSError) -> None:
        raise error

    found: list[Path] = []
    visited: set[str] = set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += [
            Path(parent, name)
            for name in sorted(names)
            if name.lower().endswith(_SUFFIXES) and not name.startswith(".")
        ]
    if not found:
        raise ValueError(f"{folder} holds no images (looked for {_READ})")
    return found


def write_png(path: PathLike, image: ArrayLike, *, bits: int = 8) -> None:
    """Write a grey or RGB picture atomically.

    Parameters
    ----------
    path : path
        The file to write.
    image : array_like, (H, W) or (H, W, 3)
        uint8 and uint16 are written as they are. Other types are clipped to 0..1.
    bits : {8, 16}
        The depth for those other types.
    """
    import imagecodecs

    pixels = np.asarray(image)
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,)) or pixels.size == 0:
        raise ValueError(f"a picture has shape (H, W) or (H, W, 3), not {pixels.shape}")
    if bits not in (8, 16):
        raise ValueError(f"bits must be 8 or 16, not {bits}")
    if pixels.dtype.kind != "u" or pixels.itemsize > 2:
        if not np.isfinite(pixels).all():
            raise ValueError(f"the picture for {path} holds NaN or infinity")
        scaled = pixels.clip(0, 1).astype(np.float32) * (2**bits - 1)
        pixels = np.rint(scaled).astype(f"uint{bits}")
    pixels = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("="))
    with atomic(path) as temporary:
        temporary.write_bytes(imagecodecs.png_encode(pixels, level=1))
