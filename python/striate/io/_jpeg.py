"""Decode JPEG strictly. libjpeg only warns of damage, and makes up the pixels that it lacks."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MARKER = re.compile(rb"\xff[\xc0-\xfe]")
_PADDING = re.compile(rb"\0(?<!\0\0)\0{2,}(?=\xff[\xd0-\xd7\xd9])")  # before a restart or the end
_DAMAGE = re.compile("Corrupt JPEG data|Premature end|Inconsistent progression")
# Encoders leave a few stray bytes after their last block. Damage leaves whole blocks unread.
_STRAY_BYTES = re.compile(r"\b\d extraneous bytes before marker 0xd9")


def decode_jpeg(data: bytes, grey: bool) -> NDArray[Any] | None:
    """Return the pixels, or None for a sound file whose quirks need a more lenient decoder.

    Raises ValueError, in libjpeg's words, if the file is damaged.
    """
    import simplejpeg

    try:
        return np.asarray(simplejpeg.decode_jpeg(data, "GRAY" if grey else "RGB"))
    except ValueError:
        pass
    # Decoding stops at the first warning, so a harmless one could hide damage further on.
    try:
        simplejpeg.decode_jpeg(_without_quirks(data), "GRAY" if grey else "RGB")
    except ValueError as error:
        if _DAMAGE.search(str(error)) and not _STRAY_BYTES.search(str(error)):
            raise
    return None


def _without_quirks(data: bytes) -> bytes:
    """Drop metadata and padding, and correct the scan header that some phones leave as zeros."""
    segments, end = {0xD8: data[:2]}, 2
    while 0xDA not in segments and (marker := _MARKER.search(data, end)):  # up to the first scan
        start, kind = marker.start(), marker[0][1]
        end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        if kind < 0xE0:
            segments[kind] = segments.get(kind, b"") + data[start:end]
    header = b"".join(segments.values())
    if 0xC0 in segments:  # a baseline scan holds coefficients 0 to 63, at full precision
        header = header[:-3] + bytes([0, 63, 0])
    return header + _PADDING.sub(b"\0\0", data[end:])
