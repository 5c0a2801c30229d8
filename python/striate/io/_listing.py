"""Find the pictures in a folder."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from striate._arguments import checked
from striate.io._saving import PathLike

_READ = (
    ".png .jpg .jpeg .jpe .jfif .mpo .tif .tiff .btf .tf2 .tf8 .lsm .stk .svs .ndpi .qptiff .heic "
    ".heif .hif .avif .bmp .gif .webp .pgm .ppm .pbm .pnm .npy .iml .imc"
)
_RAW = (
    ".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .fff .gpr .iiq .kdc .mef .mos .mrw .nef .nrw .orf "
    ".pef .raf .raw .rw2 .rwl .sr2 .srf .srw .x3f"
)
# These are listed so that a batch gives each one a reason.
_NOT_READ = (
    ".czi .zvi .nd2 .lif .lof .oib .oif .oir .vsi .ims .dv .mrxs .scn .dm3 .dm4 .mrc .dcm .dicom "
    ".nii .nii.gz .nrrd .mha .fits .fit .fts .jxl .jxr .jp2 .j2k .jpf .jpx .exr .hdr .pfm .psd "
    ".psb .xcf .tga .pcx .qoi .ecw .sid"
)
RAW_SUFFIXES = frozenset(_RAW.split())
_SUFFIXES = tuple(f"{_READ} {_RAW} {_NOT_READ}".split())

# Bins, thumbnails and snapshots that Windows, macOS, Linux and file servers keep, in lower case.
_SYSTEM_FOLDER = re.compile(
    r"\..*|\$recycle\.bin|recycler|system volume information|found\.\d{3}|lost\+found|__macosx"
    r"|network trash folder|temporary items|[#@~](recycle|(recently-)?snapshots?|sharesnap)"
    r"|@(eadir|tmp|__thumb|transcode)|.*\.lrdata"
)


@checked
def list_images(folder: PathLike) -> list[Path]:
    """List the images in a folder and its subfolders, sorted, by their suffix in any case.

    Instrument files are listed too, although they cannot be read. Hidden files, whose names
    start with a dot, and hidden and system folders are left out. Links are followed, and no folder
    is listed twice. A folder without images is an error.
    """
    if not (found := list_files(folder, _SUFFIXES)):
        raise ValueError(f"{folder} holds no images (looked for {_READ})")
    return found


@checked
def list_files(folder: PathLike, suffixes: Sequence[str]) -> list[Path]:
    """List the files that have one of these lower-case suffixes, as `list_images` does images."""

    def fail(error: OSError) -> None:
        raise error

    found: list[Path] = []
    visited: set[str] = set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not _SYSTEM_FOLDER.fullmatch(name.lower()))
        found += [
            Path(parent, name)
            for name in sorted(names)
            if name.lower().endswith(tuple(suffixes)) and not name.startswith(".")
        ]
    return found
