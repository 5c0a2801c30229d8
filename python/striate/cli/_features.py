"""Write one row of features per image, for files, folders or a manifest.

A manifest is a CSV file with a `path` column. It may also have `mask`, `mask_label`, `page`,
`channel` and `scale`; its other columns are carried along.

If the command is stopped, the same command continues. The exit status is 1 if some rows failed;
the table's `error` column says why.
"""

import argparse
from pathlib import Path
from typing import Any

from striate.cli._batch import add_batch_arguments, batch_options, report

_SETTINGS = ("sets", "wavelengths", "orientations", "sigmas", "normalise", "grid", "flatness")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="an image, a folder or a manifest")
    add("--out", required=True, metavar="TABLE", help="a .csv, .tsv or .parquet file")

    add = parser.add_argument_group("features").add_argument
    add(
        "--sets",
        nargs="+",
        metavar="SET",
        help="any of log_gabor, gabor, bif, bif_columns, gtt, congruency, rgff and kernels "
        "(default: log_gabor bif gtt congruency)",
    )
    add("--kernels", metavar="FILE", help="a .npy or .npz file of kernels, to add as a set")
    add("--wavelengths", nargs="+", type=float, metavar="W", help="default: 3 6 12 24 48")
    add("--orientations", type=int, metavar="N", help="default: 12")
    add("--sigmas", nargs="+", type=float, metavar="S", help="for bif and gtt (default: 1 2 4 8)")
    add(
        "--flatness",
        type=float,
        metavar="F",
        help="the structure that bif and gtt call flat, in standard deviations (default: 0.1)",
    )
    add("--grid", type=_grid, metavar="ROWSxCOLUMNS", help="cells to measure apart, such as 3x4")
    add(
        "--channels",
        nargs="+",
        metavar="NAME",
        help="measure each channel alone: their number, or their names, such as red green blue",
    )
    add(
        "--no-normalise",
        dest="normalise",
        action="store_false",
        help="leave energies in the image's units, so that they follow exposure",
    )

    add = parser.add_argument_group("for files that no manifest describes").add_argument
    add("--page", type=int, metavar="N", help="the page to read, from 0")
    add("--channel", type=int, metavar="N", help="the channel to read, from 0")
    add("--scale", type=float, default=1.0, help="pixels per unit of wavelengths and sigmas")
    add_batch_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from striate.features import Extractor, write_features

    given = {name: value for name in _SETTINGS if (value := getattr(args, name)) is not None}
    if args.kernels is not None or "kernels" in given.get("sets", ()):
        given["sets"] = _with_kernels(given.get("sets", Extractor.sets), args.kernels)
    extractor = Extractor(**given)
    channels = args.channels and [name for names in args.channels for name in names.split(",")]
    if channels and len(channels) == 1 and channels[0].isdecimal():
        channels = int(channels[0])
    with batch_options(args) as options:
        summary = write_features(
            args.inputs,
            args.out,
            extractor,
            page=args.page,
            channel=args.channel,
            scale=args.scale,
            channels=channels,
            overwrite=args.overwrite,
            **options,
        )
    return report(summary.failures, summary.rows, args.out)


def _grid(text: str) -> int | tuple[int, ...]:
    sides = text.lower().split("x")
    if len(sides) > 2 or not all(side.isdecimal() for side in sides):
        raise argparse.ArgumentTypeError(f"{text!r} is not a grid such as 3 or 3x4")
    return tuple(map(int, sides)) if len(sides) == 2 else int(text)


def _with_kernels(sets: list[str], path: str | None) -> list[Any]:
    """The sets, with the file's bank in place of the word "kernels", or else at the end."""
    import zipfile

    import numpy as np

    from striate import KernelBank

    if path is None:
        raise ValueError("the set of kernels needs their file: give --kernels FILE")
    with Path(path).open("rb") as file:
        try:
            stored = np.load(file, allow_pickle=False)
            arrays = [stored] if isinstance(stored, np.ndarray) else list(stored.values())
        except (ValueError, EOFError, zipfile.BadZipFile):
            raise ValueError(f"{path} is not a .npy or .npz file of numbers") from None
    bank = KernelBank([one for array in arrays for one in (array if array.ndim == 3 else [array])])
    names = [name for given in sets for name in given.split(",")]
    names += [] if "kernels" in names else ["kernels"]
    return [bank if name == "kernels" else name for name in names]
