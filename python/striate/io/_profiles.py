"""Colour profiles. Each way of declaring one becomes an ICC profile, which Little CMS applies."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from striate._light import Encoding

if TYPE_CHECKING:
    from PIL.Image import Exif

# The x and y of white, red, green and blue, by their code in ITU-T H.273.
_CHROMATICITIES = {
    1: (0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06),  # sRGB
    5: (0.3127, 0.329, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06),  # PAL
    6: (0.3127, 0.329, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07),  # NTSC
    9: (0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046),  # BT.2020
    11: (0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),  # cinema P3
    12: (0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),  # Display P3
}
# Transfer curves by their code: an exponent, or a named curve. HDR's curves are not among them.
_CURVES: dict[int, float | str] = {4: 2.2, 5: 2.8, 8: 1.0, 13: "srgb"}
_CURVES |= dict.fromkeys((1, 6, 14, 15), "video")
_UNSPECIFIED = 2


class Profile(NamedTuple):
    """What a file says its values mean as light."""

    encoding: Encoding | None  # of the values once converted; None if the profile is unusable
    icc: bytes = b""  # converts the values; empty if they are in that encoding already
    from_gamma: bool = False  # it was made from PNG's gAMA and cHRM chunks

    @property
    def is_for_inks(self) -> bool:
        return self.icc[16:20] == b"CMYK"

    def convert(self, pixels: NDArray[Any]) -> NDArray[Any]:
        """Convert grey, RGB or CMYK to sRGB's primaries and `encoding`, clipping to that gamut."""
        source = pixels if pixels.dtype in ("u1", "u2") else pixels.astype(np.float32)
        dtype = source.dtype if self.encoding == "srgb" else np.float32
        return _transform(source, self.icc, self.encoding, dtype).clip(min=0)


SRGB, LINEAR, UNUSABLE = Profile("srgb"), Profile("linear"), Profile(None)


@lru_cache(maxsize=16)
def from_icc(icc: bytes) -> Profile:
    """Tell, from what it makes of a few colours, whether a profile is sRGB, linear or neither."""
    levels = np.array([0.03, 0.2, 0.5, 1], np.float32)
    probe = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(8, 8, 3)
    try:
        if (profile := Profile("srgb", icc)).is_for_inks:
            profile.convert(np.zeros((1, 1, 4), np.uint8))  # fails now if it is damaged
            return profile
        greys = _transform(levels[None], icc, "linear", np.float32)
    except RuntimeError:
        return UNUSABLE
    encoding: Encoding = "linear" if np.allclose(greys, levels, atol=0.004) else "srgb"
    unchanged = np.allclose(_transform(probe, icc, encoding, np.float32), probe, atol=0.01)
    return Profile(encoding, b"" if unchanged else icc)


def from_code_points(primaries: int, transfer: int) -> Profile:
    """Return the profile of a PNG's cICP chunk, or of the nclx box of a HEIC or AVIF file."""
    chromaticities = _CHROMATICITIES.get(1 if primaries == _UNSPECIFIED else primaries)
    curve = _CURVES.get(13 if transfer == _UNSPECIFIED else transfer)
    return from_icc(_make_icc(chromaticities, curve)) if chromaticities and curve else UNUSABLE


def from_gamma(gamma: float | None, chromaticities: tuple[float, ...] | None) -> Profile:
    """Return the profile of a PNG's gAMA and cHRM chunks, in which 1 / 2.2 stands for sRGB."""
    curve = "srgb" if not gamma or abs(gamma - 1 / 2.2) < 0.005 else 1 / gamma
    try:
        icc = _make_icc(chromaticities or _CHROMATICITIES[1], curve)
    except (RuntimeError, ValueError):
        return UNUSABLE
    return from_icc(icc)._replace(from_gamma=True)


def from_exif(exif: Exif) -> Profile | None:
    """Return the colour space that a camera names in place of embedding a profile."""
    import imagecodecs
    from PIL.ExifTags import IFD, Base

    tags = exif.get_ifd(IFD.Exif)
    space = tags.get(Base.ColorSpace)
    if space == 1:
        return SRGB
    is_adobe = space == 2 or (IFD.Interop in tags and exif.get_ifd(IFD.Interop).get(1) == "R03")
    return Profile("srgb", imagecodecs.cms_profile("adobergb")) if is_adobe else None


@lru_cache(maxsize=16)
def _make_icc(chromaticities: tuple[float, ...], curve: float | str) -> bytes:
    import imagecodecs

    value = np.linspace(0, 1, 4096, dtype=np.float32)
    named = {
        "srgb": np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4),
        "video": np.where(value < 0.081, value / 4.5, ((value + 0.099) / 1.099) ** (1 / 0.45)),
    }
    tone: Any = {"transferfunction": named[curve]} if isinstance(curve, str) else {"gamma": curve}
    white, primaries = chromaticities[:2], chromaticities[2:]
    return imagecodecs.cms_profile("rgb", whitepoint=white, primaries=primaries, **tone)


def _transform(pixels: NDArray[Any], icc: bytes, to: Encoding | None, dtype: Any) -> NDArray[Any]:
    from imagecodecs import CMS, cms_profile, cms_transform

    # Programs leave RGB profiles on grey pictures, and grey ones on RGB.
    space = {b"GRAY": "gray", b"CMYK": "cmyk"}.get(icc[16:20], "rgb")
    source = pixels.reshape(len(pixels), -1) if space == "gray" else pixels
    if space == "rgb" and pixels.ndim == 2:
        source = np.dstack([pixels] * 3)
    rgb = cms_transform(
        source,
        icc,
        cms_profile("srgb") if to == "srgb" else _make_icc(_CHROMATICITIES[1], 1.0),
        colorspace=space,
        planar=False,
        outcolorspace="rgb",
        outdtype=dtype,
        intent=CMS.INTENT.PERCEPTUAL if space == "cmyk" else CMS.INTENT.RELATIVE_COLORIMETRIC,
        flags=0 if dtype == np.uint8 else CMS.FLAGS.NOOPTIMIZE,  # its shortcuts suit 8 bits only
    )
    return rgb[..., 1].reshape(pixels.shape) if space == "gray" or pixels.ndim == 2 else rgb
