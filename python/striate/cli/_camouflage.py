"""Rank a folder of outlined targets, with the field's standard measures and a report.

  striate camouflage FOLDER
  striate camouflage FOLDER --distance 2 --out moths.xlsx

Outlines are ImageJ's .roi or .zip, LabelMe's or COCO's .json, or pictures of labels, named after
their photographs. Each is a target, unless its name is like "grey card 18%", "scale bar 10 mm",
"ignore" or "background". An interrupted run continues where it stopped.
"""

from __future__ import annotations

import argparse
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any

from striate.cli._batch import add_batch_arguments, batch_options, report

_RANKS_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="of photographs and their outlines")
    add(
        "--out",
        type=Path,
        help="a .csv, .xlsx or .parquet file, or a folder; default: FOLDER_camouflage.csv",
    )
    add("--table", type=Path, metavar="FILE", help="each photograph's distance, species and so on")
    add("--encoding", choices=("srgb", "linear"), help="needed if the files do not say")
    add("--white", type=float, metavar="N", help="the value of white, such as 4095 for 12 bits")

    add = parser.add_argument_group("outlines").add_argument
    add(
        "--outlines",
        type=Path,
        metavar="PATH",
        help="their folder or COCO file, if it is elsewhere",
    )
    for option, what in (
        ("standard", "grey card"),
        ("scale-bar", "scale bar"),
        ("ignore", "thing to ignore"),
    ):
        add(
            f"--{option}",
            action="append",
            default=[],
            metavar="NAME",
            help=f"your name or number for a {what}",
        )
    add(
        "--drawn-on",
        choices=("upright", "stored"),
        help="how a photograph with an EXIF turn was shown",
    )

    add = parser.add_argument_group("calibration").add_argument
    add("--distance", type=float, metavar="METRES", help="from the viewer to the target")
    add("--scale-length", type=float, metavar="MM", help="of a scale bar whose name does not say")
    add("--reflectance", type=float, metavar="PERCENT", help="of a card whose name does not say")
    add("--pixels-per-mm", type=float, metavar="N", help="in place of a scale bar")
    add("--pixels-per-degree", type=float, metavar="N", help="in place of a scale bar and distance")
    add(
        "--same-framing",
        action="store_true",
        help="rank resized photographs without a scale together",
    )

    add = parser.add_argument_group("measures").add_argument
    add(
        "--working-scale",
        type=float,
        metavar="N",
        help="pixels per mm; default: the coarsest photograph's",
    )
    add(
        "--largest-size",
        type=float,
        metavar="PIXELS",
        help="of pattern; default: the median target's width",
    )
    add("--gabrat-sigma", type=float, default=3.0, metavar="PIXELS", help="default: 3")
    add(
        "--model", type=Path, metavar="FILE", help="weights that `striate distinctness --fit` saved"
    )

    add = parser.add_argument_group(
        "another animal's eye, for pictures of its cone catches"
    ).add_argument
    add("--weber", type=float, nargs="+", metavar="W", help="each colour channel's Weber fraction")
    add("--luminance-weber", type=float, metavar="W", help="that of luminance")
    add("--luminance-channel", type=int, metavar="N", help="from 0; default: the channels' mean")
    add("--acuity", type=float, metavar="CPD", help="in cycles per degree; default: no blur")
    add_batch_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """Run the study, and show the top of its ranking."""
    from striate.camouflage import Eye, Settings, study
    from striate.target import DistinctnessModel

    name = f"{args.folder.resolve().name}_camouflage.csv"
    out = args.out or Path(name)
    if out.is_dir() or not out.suffix[1:].isalpha():
        out /= name
    viewer = (args.luminance_weber, args.luminance_channel, args.acuity)
    if not args.weber and viewer != (None,) * len(viewer):
        raise ValueError("another animal's eye needs --weber: a Weber fraction for each channel")
    given: dict[str, Any] = vars(args) | {
        "eye": Eye(args.weber, *viewer) if args.weber else None,
        "model": DistinctnessModel.load(args.model) if args.model else None,
    }
    settings = Settings(**{field.name: given[field.name] for field in fields(Settings)})
    with batch_options(args) as running:
        result = study(
            args.folder,
            out,
            settings,
            outlines=args.outlines,
            table=args.table,
            overwrite=args.overwrite,
            **running,
        )

    group = None
    for row in [row for row in result.rows if row.get("rank", _RANKS_SHOWN + 1) <= _RANKS_SHOWN]:
        if row["rank_group"] != group:
            print(f"rank  {result.ranked_by} ({(group := row['rank_group'])})")
        print(
            f"{row['rank']:4}  {row[result.ranked_by]:6.2f}  {row['photograph']}: {row['target']}"
        )
    if settings.eye:
        print("There is no distinctness score: it was fitted to people, not to other animals.")
    for warning in result.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    status = report(result.failures, len(result.rows), out)
    print(f"the report is {out.with_suffix('.html')}")
    return status
