"""Decode JPEG strictly. libjpeg only warns of damage, and makes up the pixels that it lacks."""

import contextlib
import re
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd8-\xfe]")  # any but a restart, which is part of a scan
_BASELINE_FRAME, _SCAN, _FIRST_METADATA = 0xC0, 0xDA, 0xE0
_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}  # the others in that range are tables
_PADDING = re.compile(rb"\0(?<!\0\0)\0{2,}(?=\xff[\xd0-\xd7\xd9])")  # before a restart or the end
_STANDARD_TABLE = bytes.fromhex("017d010203000411")  # part of the Huffman table that cameras use
_DAMAGE = re.compile("Corrupt JPEG data|Premature end|Inconsistent progression")
# Encoders leave a few stray bytes after their last block. Damage leaves whole blocks unread.
_STRAY_BYTES = re.compile(r"\b\d extraneous bytes before marker 0xd9")


def decode_jpeg(data: bytes, grey: bool) -> NDArray[Any] | None:
    """Return the pixels, or None for a sound file whose quirks need a more lenient decoder.

    Raises ValueError if the file is damaged.
    """
    import simplejpeg

    header, scans = _without_quirks(data)
    # Under the standard table no picture is coded as a run of zeros, but a lost disk sector is.
    if _STANDARD_TABLE in header and (zeros := scans.find(bytes(64))) >= 0:
        first_scan_end = _MARKER.search(scans)
        if first_scan_end and zeros < first_scan_end.start():
            raise ValueError("a stretch of its JPEG data is all zeros")
    with contextlib.suppress(ValueError):
        return np.asarray(simplejpeg.decode_jpeg(data, "GRAY" if grey else "RGB"))
    # Decoding stops at the first warning, so a harmless one could hide damage further on.
    try:
        simplejpeg.decode_jpeg(header + scans, "GRAY" if grey else "RGB")
    except ValueError as error:
        if _DAMAGE.search(str(error)) and not _STRAY_BYTES.search(str(error)):
            raise
    return None


def split_size(data: bytes) -> tuple[bytes, int, int]:
    """Return the header as if the picture had one pixel, and its true height and width.

    Pillow will not read the metadata of a picture as large as a phone's 200 megapixels.
    """
    segments = list(_header_segments(data))
    for kind, start, _ in segments:
        if kind in _FRAMES:
            header = bytearray(data[: segments[-1][2]])
            struct.pack_into(">HH", header, start + 5, 1, 1)
            height, width = struct.unpack_from(">HH", data, start + 5)
            return bytes(header), height, width
    raise ValueError("its JPEG header gives no size")


def _header_segments(data: bytes) -> Iterator[tuple[int, int, int]]:
    """Yield the kind, start and end of each segment, up to the header of the first scan."""
    kind, end = 0, 2
    while kind != _SCAN and (marker := _MARKER.search(data, end)):
        start, kind = marker.start(), marker[0][1]
        end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        yield kind, start, end


def _without_quirks(data: bytes) -> tuple[bytes, bytes]:
    """Return the header without metadata or stray bytes, and the scans without padding."""
    header, kinds, end = data[:2], set(), 2
    for kind, start, end in _header_segments(data):
        kinds.add(kind)
        header += data[start:end] if kind < _FIRST_METADATA else b""
    if _BASELINE_FRAME in kinds:  # its scan has coefficients 0 to 63, which some phones do not say
        header = header[:-3] + bytes([0, 63, 0])
    return header, _PADDING.sub(b"\0\0", data[end:])
