"""Predict how easily people will find a target, and show why.

  striate distinctness SCENE MASK
  striate distinctness SCENE --box X Y WIDTH HEIGHT
  striate distinctness SCENE --empty EMPTY
  striate distinctness TARGETS.csv
  striate distinctness SCENE                       what stands out, with no mask
  striate distinctness SCENE --cutout CUTOUT       where a cut-out would hide best
  striate distinctness SCENE MASK --distances      the score against viewing distance

TARGETS.csv has a column `scene`, and `mask`, `box` or `empty`. With a column `time` of search
times, each measure's agreement with them is reported. An interrupted run continues where it
stopped. The columns `pixels_per_degree`, `surround`, `ignore`, `standard`, `encoding`, `white`,
`page`, `channel`, `fixation` and `mask_label` override the options.
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from striate.cli._batch import add_batch_arguments, batch_options, report
from striate.cli._places import survey
from striate.cli._targets import report_agreement, report_ranking

_MANIFESTS = (".csv", ".tsv", ".txt", ".xlsx")
_TABLES = (".csv", ".tsv", ".parquet", ".xlsx")
# For each form of the command: how to say it, and the options that not every form has.
_FORMS = {
    "table": ("a CSV file of targets", "label fixation standard"),
    "target": ("one target", "mask box empty label fixation standard"),
    "map": ("a scene with no mask", "size places"),
    "placement": ("--cutout", "cutout places turns scale fixation"),
    "distances": ("--distances", "mask label distances seen_from fixation"),
}


def _degrees_or_path(text: str) -> float | Path:
    try:
        return float(text)
    except ValueError:
        return Path(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    add = parser.add_argument
    add("scene", type=Path, help="a picture, or a CSV file that lists many")
    add("mask", type=Path, nargs="?", help="a picture of the target's shape, or its outline")
    add("--box", nargs="+", metavar="N", help="X Y WIDTH HEIGHT of the target, in pixels")
    add("--empty", type=Path, metavar="FILE", help="the scene without the target, or a second shot")
    add("--out", type=Path, help="a CSV file or a folder; default: NAME_distinctness.csv")
    add("--label", help="the target's value or #rrggbb colour, in a mask that has several")
    add("--page", type=int, metavar="N", help="the page of a scene that has several, from 0")
    add("--channel", type=int, metavar="N", help="use one channel of the scene, from 0")
    add("--no-vp", action="store_true", help="skip VP_T and RMSE, which take most of the time")

    add = parser.add_argument_group("viewing").add_argument
    add("--pixels-per-degree", type=float, metavar="N", help="default: the scene spans 31 degrees")
    add("--surround", type=_degrees_or_path, help="a mask, or a margin in degrees; default: all")
    add("--ignore", type=Path, metavar="MASK", help="rulers, grey cards and the like")
    add("--standard", type=Path, metavar="MASK", help="a grey card, to balance the light by")
    add("--fixation", nargs="+", metavar="AT", help="where the search starts: centre, or X Y")
    add("--encoding", choices=("srgb", "linear"), help="needed if the file does not say")
    add("--white", type=float, metavar="N", help="the value of white, such as 4095 for 12 bits")
    add("--model", type=Path, metavar="FILE", help="use weights that --fit saved")

    add = parser.add_argument_group("across places and distances").add_argument
    add("--size", type=float, nargs="+", metavar="PIXELS", help="the width of what a map seeks")
    add(
        "--places",
        type=int,
        metavar="N",
        help="how many a map lists (5), or a cut-out tries (1000)",
    )
    add("--cutout", type=Path, metavar="FILE", help="a target on a transparent or white ground")
    add("--scale", type=float, metavar="N", help="the scene's pixels to each of the cut-out's")
    add("--turns", type=int, metavar="N", help="how many angles of the cut-out to average (5)")
    add("--distances", type=float, nargs="*", metavar="D", help="default: 1 to 32 times as far")
    add("--seen-from", type=float, metavar="D", help="the distance that the scale holds for (1)")

    add = parser.add_argument_group("with a CSV file").add_argument
    add("--fit", type=Path, metavar="FILE", help="fit weights to the times, and save them (.npz)")
    add("--pictures", action="store_true", help="draw every row's pictures, in a folder")
    add_batch_arguments(parser)


def _form(args: argparse.Namespace) -> str:
    """Tell which of `_FORMS` is meant, and refuse the options of the others."""
    if args.scene.is_dir():
        raise ValueError(f"{args.scene} is a folder; `striate camouflage` ranks a folder's targets")
    if args.scene.suffix.lower() in _MANIFESTS:
        if args.mask or args.box or args.empty:
            raise ValueError("with a CSV file, the mask, box or empty scene goes in its columns")
        form = "table"
    elif args.fit or args.scheduler:
        raise ValueError("--fit and --scheduler need a CSV file of many targets")
    elif args.cutout:
        form = "placement"
    elif args.distances is not None:
        if not args.mask:
            raise ValueError("--distances needs the target's mask after the scene")
        form = "distances"
    else:
        form = "target" if args.mask or args.box or args.empty else "map"
    name, own = _FORMS[form]
    for option in " ".join(options for _, options in _FORMS.values()).split():
        value = getattr(args, option)
        if option not in own.split() and value is not None and value is not False:
            said = "a mask" if option == "mask" else f"--{option.replace('_', '-')}"
            raise ValueError(f"{said} does not go with {name}")
    return form


def run(args: argparse.Namespace) -> int:
    """Measure one target, a table of them, or a whole scene."""
    from striate.target import DistinctnessModel

    form = _form(args)
    args.fixation = args.fixation and " ".join(args.fixation)
    measures_targets = form in ("table", "target")
    name = f"{args.scene.stem}_distinctness{'' if measures_targets else f'_{form}'}.csv"
    out = args.out or Path(name)
    if out.suffix.lower() == ".png" and not measures_targets:
        out = out.with_suffix(".csv")
    if out.suffix.lower() not in _TABLES:
        if out.suffix[1:].isalpha() and not out.is_dir():
            raise ValueError(f"--out is {out}; give a folder, or a name that ends in .csv")
        out /= name
    if not measures_targets:
        return survey(args, form, out)
    names = (
        "label",
        "page",
        "channel",
        "pixels_per_degree",
        "surround",
        "ignore",
        "standard",
        "encoding",
        "white",
        "fixation",
    )
    options = {name: getattr(args, name) for name in names}
    options["with_vp"] = not args.no_vp
    options["model"] = DistinctnessModel.load(args.model) if args.model else None
    return (_many if form == "table" else _one)(args, out, options)


def _one(args: argparse.Namespace, out: Path, options: dict[str, Any]) -> int:
    from striate import io
    from striate.target import MEASURES, measure_files, parse_box, picture_paths

    stem = str(out.with_suffix(""))
    written = [out, *picture_paths(stem)[: 1 if args.no_vp else 2]]
    named = (
        args.scene,
        args.mask,
        args.empty,
        args.ignore,
        args.standard,
        args.surround,
        args.model,
    )
    box = parse_box(" ".join(args.box)) if args.box else None
    given = {"scene": args.scene, "mask": args.mask, "empty": args.empty}
    given["box"] = " ".join(map(str, box or ()))
    given = {name: value for name, value in given.items() if value}
    with io.Outputs(
        written,
        [path for path in named if isinstance(path, Path)],
        job=["distinctness", given, args.label, args.page, args.channel],
        overwrite=args.overwrite,
        stale=picture_paths(stem),
    ):
        values = measure_files(
            args.scene, args.mask, box, args.empty, pictures=stem, threads=args.threads, **options
        )
        io.write_table(out, [*given, *MEASURES, "framing", "note"], [given | values])
    for name, value in values.items():
        print(f"{name:<20}{value: .4g}" if name in MEASURES else f"{name:<21}{value}")
    print("wrote", ", ".join(map(str, written)))
    return 0


def _many(args: argparse.Namespace, out: Path, options: dict[str, Any]) -> int:
    from striate import io
    from striate.target import distinctness_table, fit_distinctness

    if args.fit and args.fit.suffix != ".npz":
        raise ValueError(f"--fit is {args.fit}; give the .npz file to save the weights in")
    agreement_path = out.with_name(f"{out.stem}_agreement.csv")
    rule: dict[str, Any] = {"inputs": [args.scene, args.model], "table": out}
    rule |= {"overwrite": args.overwrite, "restart": args.restart}
    agreement = io.Outputs([agreement_path], job="agreement", stale=[agreement_path], **rule)
    fitted = io.Outputs([args.fit], job="fit", **rule) if args.fit else None

    pictures = out.with_name(f"{out.stem}_pictures") if args.pictures else None
    with batch_options(args) as running:
        table = distinctness_table(
            args.scene, out, pictures=pictures, overwrite=args.overwrite, **options, **running
        )
    status = report(table.failures, len(table.rows), out)
    report_ranking(table)
    with agreement:
        report_agreement(table, agreement_path)
    if fitted:
        rows, times, backgrounds = table.timed("distinctness")
        shared = len(set(backgrounds)) < len(backgrounds)
        model = fit_distinctness(rows, times, backgrounds=backgrounds if shared else None)
        with fitted:
            model.save(args.fit)
        print(f"wrote {model} to {args.fit}")
    return status
