"""What the commands that read one image, or fill a folder, share."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from striate.io import Outputs

# Options that leave the results as they are, and the entries that `main` adds.
_HOW_TO_RUN = ("out", "overwrite", "threads", "scheduler", "quiet", "run")


def add_image_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the image, and how to pick it from its file."""
    parser.add_argument("image", type=Path, metavar="IMAGE")
    parser.add_argument("--page", type=int, help="of a file with several, from 0")
    parser.add_argument("--channel", type=int, help="use one channel, from 0")


def add_overwrite_argument(parser: argparse.ArgumentParser) -> None:
    """Declare the option that every command with outputs has."""
    parser.add_argument(
        "--overwrite", action="store_true", help="replace files that this job did not write"
    )


def folder_outputs(
    args: argparse.Namespace, files: Iterable[Path], inputs: Iterable[Path], **options: Any
) -> Outputs:
    """Return the `Outputs` of a command that fills a folder.

    A rerun is the same job only if all its options and inputs are unchanged.
    """
    from striate.io import Outputs

    inputs = list(inputs)
    job = {name: value for name, value in vars(args).items() if name not in _HOW_TO_RUN}
    job["inputs"] = [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, inputs)]
    return Outputs(files, inputs, job=job, overwrite=args.overwrite, **options)
