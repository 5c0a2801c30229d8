"""Read pictures as a viewer shows them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from striate.io._decoders import decode
from striate.io._pages import Page, stored_like, white
from striate.io._saving import PathLike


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
    >>> from striate.io import write_png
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
