"""Find the pictures in a folder."""

import os
from pathlib import Path

from striate.io._saving import PathLike

_READ = ".png .jpg .jpeg .jpe .jfif .tif .tiff .bmp .gif .webp .pgm .ppm .pbm .npy .iml .imc"
# Listed although they cannot be read, so that a batch reports them and does not pass them over.
_NOT_READ = ".heic .heif .avif .jxl .jp2 .exr"
_SUFFIXES = tuple(f"{_READ} {_NOT_READ}".split())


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
