"""Write one row of features per image, for files, folders or a manifest.

A manifest is a CSV file with a `path` column. It may also have `mask`, `mask_label`, `page`,
`channel` and `scale`; its other columns are carried along.

If the command is stopped, the same command continues. The exit status is 1 if some rows failed;
the table's `error` column says why.
"""

import argparse

from striate.cli._batch import add_batch_arguments, batch_options, report

_SETTINGS = ("sets", "wavelengths", "orientations", "sigmas", "normalise")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="an image, a folder or a manifest")
    add("--out", required=True, metavar="TABLE", help="a .csv, .tsv or .parquet file")

    add = parser.add_argument_group("features").add_argument
    add(
        "--sets",
        nargs="+",
        metavar="SET",
        help="any of log_gabor, bif, gtt, congruency and rgff (default: all but rgff)",
    )
    add("--wavelengths", nargs="+", type=float, metavar="W", help="default: 3 6 12 24 48")
    add("--orientations", type=int, metavar="N", help="default: 12")
    add("--sigmas", nargs="+", type=float, metavar="S", help="for bif and gtt (default: 1 2 4 8)")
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
    extractor = Extractor(**given)
    with batch_options(args) as options:
        summary = write_features(
            args.inputs,
            args.out,
            extractor,
            page=args.page,
            channel=args.channel,
            scale=args.scale,
            overwrite=args.overwrite,
            **options,
        )
    return report(summary.failures, summary.rows, args.out)
