"""Choose an image file's decoder, and read the formats that hold bare samples."""

from pathlib import Path

import numpy as np

from striate._optional import optional
from striate.io._listing import RAW_SUFFIXES
from striate.io._pages import Page, RefusedError, check_size, choose
from striate.io._pictures import decode_picture
from striate.io._profiles import LINEAR
from striate.io._tiff import decode_tiff

_VAN_HATEREN_SHAPE = (1024, 1536)


def decode(
    path: Path, page: int | None, channel: int | None = None, together: int | None = None
) -> Page:
    """Decode a file by its contents. Only raw files and van Hateren's go by their suffix.

    With `together`, channels that a TIFF stores as separate pictures come as the bands of one. It
    is their expected number, or 0 if unknown; a plain stack of that many grey pages counts too.
    """
    with path.open("rb") as file:
        magic = file.read(8)
    try:
        if not magic:
            raise RefusedError("is empty (0 bytes)")
        if path.suffix.lower() in RAW_SUFFIXES:  # many would pass for a TIFF of their thumbnail
            return _raw(path, page).band(channel)
        if path.suffix.lower() in (".iml", ".imc"):
            return _van_hateren(path, page).band(channel)
        if magic.startswith(b"\x93NUMPY"):
            return _npy(path, page).band(channel)
        if magic.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
            return decode_tiff(path, page, channel, together)
        return decode_picture(path, page).band(channel)
    except RefusedError as error:
        raise ValueError(f"{path} {error}") from None
    except (MemoryError, ImportError):
        raise
    except Exception as error:  # each codec has exception types of its own
        raise ValueError(f"{path} is truncated or damaged ({error})") from error


def _raw(path: Path, page: int | None) -> Page:
    """Develop a camera's raw file to linear light, at the camera's white balance and exposure."""
    try:
        rawpy = optional("rawpy", "raw")
    except ModuleNotFoundError as error:  # one file's fault, so that a batch goes on
        raise RefusedError(f"is a camera's raw file; {error}") from None
    choose("page", page, 1)
    try:
        with path.open("rb") as file, rawpy.imread(file) as raw:
            check_size(raw.sizes.height, raw.sizes.width)
            samples = raw.postprocess(
                gamma=(1, 1),
                no_auto_bright=True,
                adjust_maximum_thr=0,  # or the brightest pixel would set the scale
                use_camera_wb=True,
                output_bps=16,
            )
    except rawpy.LibRawError as error:
        raise RefusedError(
            f"is damaged, or an unknown kind of raw file; develop it to a 16-bit TIFF ({error})"
        ) from None
    return Page(np.atleast_3d(samples), profile=LINEAR)


def _van_hateren(path: Path, page: int | None) -> Page:
    choose("page", page, 1)
    size, expected = path.stat().st_size, 2 * _VAN_HATEREN_SHAPE[0] * _VAN_HATEREN_SHAPE[1]
    if size != expected:
        fault = "truncated" if size < expected else "too long"
        raise RefusedError(f"is {fault}: {size:,} bytes, and a van Hateren image has {expected:,}")
    return Page(np.fromfile(path, ">u2").reshape(*_VAN_HATEREN_SHAPE, 1), profile=LINEAR)


def _npy(path: Path, page: int | None) -> Page:
    array = np.load(path, mmap_mode="r", allow_pickle=False)
    if array.dtype.kind not in "buif" or array.ndim not in (2, 3, 4):
        raise RefusedError(f"holds {array.dtype} of shape {array.shape}, which is not an image")
    # With three axes, page= says that the first counts pages; else the last counts channels.
    paged = array.ndim == 4 or (array.ndim == 3 and page is not None and array.shape[2] != 3)
    pages = array if paged else array[None]
    samples = np.atleast_3d(pages[choose("page", page, len(pages))])
    check_size(*samples.shape)
    return Page(np.array(samples), "colour" if samples.shape[2] in (1, 3) else "bands")
