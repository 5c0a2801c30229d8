"""Read pictures: as a viewer shows them, as one stored band, or as light."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from striate._arguments import checked
from striate._light import Encoding, Origin, as_light, brightest, remember_origin
from striate._light import Light as Light
from striate.io._decoders import decode
from striate.io._pages import Page, full_scale, stored_like
from striate.io._profiles import SRGB, Profile
from striate.io._saving import PathLike


@checked
def imread(
    path: PathLike, *, page: int | None = None, channel: int | None = None
) -> NDArray[np.float32]:
    """Read a picture as a viewer shows it, at its full depth.

    The picture is turned upright, transparent parts are laid over white, and palettes, CMYK and
    colour spaces such as Display P3 become sRGB. Grey and linear pictures keep their values.

    Parameters
    ----------
    path : path
        PNG, JPEG, TIFF, HEIC, AVIF, BMP, GIF, WebP, PGM, PPM, ``.npy``, ``.iml`` or ``.imc``.
    page : int, optional
        The page, slice or frame, from 0. Required if there are several.
    channel : int, optional
        The one channel to read, as it is stored, from 0; alpha comes last. Required if the
        channels are neither grey nor RGB.

    Returns
    -------
    ndarray of float32, (H, W) or (H, W, 3)
        8- and 16-bit files are scaled to 0..1. Other types keep their values. If the file
        declares that some of its pixels are missing, this is a masked array.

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
    return _shown(decode(Path(path), page, channel), path, channel, as_floats=True)


@checked
def read_pixels(
    path: PathLike, *, page: int | None = None, channel: int | None = None
) -> NDArray[Any]:
    """Read a picture as `imread` does, but keep the stored type, which tells its bit depth.

    Striate's functions take uint8 and uint16 directly, so this saves a pass and up to three
    quarters of the memory. The result may be read-only and strided.
    """
    return _shown(decode(Path(path), page, channel), path, channel, as_floats=False)


@checked
def read_channels(
    path: PathLike, count: int | None = None, *, page: int | None = None
) -> NDArray[Any]:
    """Read all of a picture's channels, as (H, W, channels) in the stored type.

    Grey and colour pictures come as `read_pixels` shows them, and any other bands as stored. Each
    channel is masked where the file declares it missing.

    Parameters
    ----------
    path, page
        As for `imread`.
    count : int, optional
        The number of channels to expect; a file with another is refused. With 3, a grey picture
        gives three equal ones. With 2 or 4, alpha is the last band, as it is for `channel=`.
        Without `page`, a TIFF stack of this many grey pages has a channel on each.
    """
    decoded = decode(Path(path), page, together=count or 0)
    missing = decoded.missing
    if decoded.model != "bands" and count in (None, 1, 3):
        pixels = np.atleast_3d(_shown(decoded._replace(missing=None), path, None, as_floats=False))
        if count == 3:
            pixels = np.broadcast_to(pixels, (*pixels.shape[:2], 3))
    else:
        pixels = decoded.samples if decoded.palette is None else decoded.colours()
        if decoded.alpha is not None and count == pixels.shape[2] + 1:
            if missing is not None:  # alpha itself is never missing
                missing = np.pad(np.broadcast_to(missing, pixels.shape), ((0, 0), (0, 0), (0, 1)))
            pixels = np.dstack([pixels, decoded.alpha])
    if count not in (None, pixels.shape[2]):
        raise ValueError(f"{path} has {pixels.shape[2]} channel(s), and {count} were asked for")
    if missing is None or not missing.any():
        return pixels
    return np.ma.MaskedArray(pixels, np.broadcast_to(missing, pixels.shape).copy())


@checked
def read_light(
    path: PathLike,
    *,
    encoding: Encoding | None = None,
    white: float | None = None,
    page: int | None = None,
    channel: int | None = None,
) -> Light:
    """Read a picture for a model of light, as sRGB or as linear light with sRGB's primaries.

    Parameters
    ----------
    path, page, channel
        As for `imread`.
    encoding : {"srgb", "linear"}, optional
        Required if the file has more than 8 bits and does not say. It overrules a profile that
        contradicts it.
    white : float, optional
        The stored value of full intensity, such as 4095. Required if an sRGB picture may have
        fewer bits than its file, and the file does not say.
    """
    decoded = decode(Path(path), page, channel)
    stored, profile = _flattened(decoded, path), _profile(decoded)
    pixels = _masked(stored, decoded.missing)
    if profile and encoding not in (None, profile.encoding):
        profile = None
    if not (encoding := encoding or (profile.encoding if profile else None)):
        cause = "has a colour profile that is damaged or HDR" if profile else f"is {stored.dtype}"
        raise ValueError(
            f"{path} {cause} and does not say how its values stand for light; give the encoding "
            "(encoding= or --encoding): linear for a sensor's counts, srgb for an exported picture"
        )
    if white is None and encoding == "srgb" and stored.dtype == np.uint16:
        top, bits = brightest(pixels), decoded.bits_used
        if bits and top < 2**bits:
            white = 2**bits - 1
        elif profile and top >= 2**12:  # any darker, and no viewer would show a picture
            white = 2**16 - 1
    pixels, encoding = as_light(pixels, encoding, white, name=str(path))
    if encoding == "srgb" and pixels.dtype not in ("u1", "u2") and brightest(pixels) > 1.5:
        raise ValueError(f"{path} has values above 1; give the value of white (white= or --white)")
    if profile and profile.icc and channel is None:
        pixels = _masked(profile.convert(np.ma.filled(pixels, 0)), decoded.missing)
    remember_origin(pixels, Origin(str(path), encoding, white_is_known=True))
    return Light(pixels, encoding)


def _shown(decoded: Page, path: PathLike, channel: int | None, as_floats: bool) -> NDArray[Any]:
    pixels, profile = _flattened(decoded, path), _profile(decoded)
    encoding = profile.encoding if profile else None
    if profile and profile.icc and channel is None:
        # Grey and linear pictures are often measurements, and viewers disagree about PNG's gamma.
        is_photograph = pixels.ndim == 3 and pixels.dtype in ("u1", "u2") and encoding == "srgb"
        if is_photograph and not profile.from_gamma:
            pixels = profile.convert(pixels)
        else:
            encoding = None
    if as_floats:
        scale = full_scale(pixels) if pixels.dtype in ("u1", "u2") else 1
        with np.errstate(over="ignore"):  # a float64 file may mark missing pixels with -1e308
            pixels = np.divide(pixels, scale, dtype=np.float32, order="C")
    remember_origin(pixels, Origin(str(path), encoding))
    return _masked(pixels, decoded.missing)


def _profile(page: Page) -> Profile | None:
    """Return the profile of a page's colours. Eight bits or fewer are sRGB unless it says not."""
    if page.model == "inks" or (page.profile and page.profile.is_for_inks):
        return SRGB  # `Page.colours` has converted any inks
    return page.profile or (SRGB if page.samples.dtype in (bool, np.uint8) else None)


def _flattened(page: Page, path: PathLike) -> NDArray[Any]:
    """Return (H, W) or (H, W, 3) in native byte order, with transparent parts laid over white."""
    if page.model == "bands":
        count = page.samples.shape[2]
        raise ValueError(
            f"{path} has {count} channels that are neither grey nor RGB; choose one with "
            f"channel=0 to {count - 1} (or, in a .npy stack, an image with page=)"
        )
    colours = page.colours()
    if page.alpha is not None and page.alpha.min() < full_scale(page.alpha):
        opacity = page.alpha / np.float32(full_scale(page.alpha))
        front = np.where(opacity > 0, colours, 0) * (1 if page.premultiplied else opacity)
        colours = stored_like(front + (1 - opacity) * full_scale(colours), colours)
    colours = colours[..., 0] if colours.shape[2] == 1 else colours
    return colours.astype(colours.dtype.newbyteorder("="), copy=False)


def _masked(pixels: NDArray[Any], missing: NDArray[np.bool_] | None) -> NDArray[Any]:
    """Mask every channel of the pixels that lack any."""
    if missing is None or not missing.any():
        return pixels
    mask = np.empty(pixels.shape, bool)
    mask[...] = missing.any(axis=2, keepdims=pixels.ndim == 3)
    return np.ma.MaskedArray(pixels, mask)
