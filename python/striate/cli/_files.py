"""What the commands that read one image, or fill a folder, share."""

import argparse
from collections.abc import Iterable
from pathlib import Path


def add_image_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the image, and how to pick it from its file."""
    parser.add_argument("image", type=Path, metavar="IMAGE")
    parser.add_argument("--page", type=int, help="of a file with several, from 0")
    parser.add_argument("--channel", type=int, help="use one channel, from 0")


def check_folder(
    folder: Path, outputs: Iterable[Path], inputs: Iterable[Path], overwrite: bool
) -> None:
    """Refuse, before the work, to replace an input, or earlier results unless that is wanted."""
    from striate import io

    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file; --out takes a folder")
    earlier = [path for path in outputs if path.exists()]
    io.check_outputs(earlier, inputs)
    if earlier and not overwrite:
        raise ValueError(f"{earlier[0]} exists; pass --overwrite, or choose another folder")
