"""Find the most likely profiles in photographs, and the edge and bar classes that they induce.

Writes report.md, the figures of Griffin's paper (figure-03.png to figure-13.png), bins.csv,
study.npz, and model.npz, which striate.gtt.TemplateModel.load reads for striate.gtt.classify.
With --patches it studies 2-D patches instead, and writes patches.md, atlas.png and patches.npz.
"""

import argparse
import sys
import warnings
from pathlib import Path
from typing import Any

from striate.cli._files import check_folder

# Passed on only when given, so that the defaults stay with the study.
_OPTIONS: dict[str, dict[str, Any]] = {
    "count": {"type": int, "metavar": "N", "help": "profiles in a repeat (default: 3300000)"},
    "repeats": {"type": int, "metavar": "N", "help": "default: 3"},
    "resamples": {"type": int, "metavar": "N", "help": "halves of the images (default: 8)"},
    "seed": {"type": int, "metavar": "N", "help": "default: 0"},
    "order": {"type": int, "choices": (1, 2), "help": "of the jet (default: 2)"},
    "levels": {"choices": ("all", "finest", "coarser"), "help": "of the quad tree"},
    "subset": {"metavar": "NAME", "help": "light, dark, flattish, steep, or as in 'light steep'"},
    "blur": {"type": float, "metavar": "PIXELS", "help": "a Gaussian sigma to add"},
    "negate": {"action": "store_true", "help": "exchange light and dark"},
    "point_spread": {"type": float, "metavar": "PIXELS", "help": "the camera's (default: 0.8)"},
    "encoding": {"choices": ("srgb", "linear"), "help": "default: srgb for 8-bit files only"},
    "keep_clipped": {"action": "store_true", "help": "keep profiles with saturated pixels"},
    "pessimism": {"type": float, "metavar": "Z", "help": "of the mode finder (default: 5)"},
}
_PROFILES_ONLY = ("resamples", "levels", "subset", "blur", "negate")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add = parser.add_argument
    add("images", type=Path, nargs="+", metavar="FOLDER", help="folders of images, or files")
    add("--out", type=Path, required=True, metavar="DIR", help="folder to write to")
    add("--patches", action="store_true", help="study 2-D patches (default count: 1000000)")
    add("--no-controls", action="store_true", help="skip the studies for figures 6, 8 and 11-13")
    add("--overwrite", action="store_true", help="replace an earlier study's files")
    study = parser.add_argument_group("the study")
    for name, declaration in _OPTIONS.items():
        study.add_argument(f"--{name.replace('_', '-')}", default=None, **declaration)
    add = parser.add_argument_group("running").add_argument
    add("--threads", type=int, metavar="N", help="default: every CPU")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler")
    add("--quiet", action="store_true", help="show no progress bar")


def _inputs(args: argparse.Namespace, written: tuple[str, ...]) -> list[Path]:
    """List the images, without the figures of earlier runs, and check where the results go."""
    from striate.gtt.sources import list_pictures

    out = args.out.resolve()
    if out in (path.resolve() for path in args.images):
        raise ValueError(f"{args.out} holds the images; give the results a folder of their own")
    images = [Path(picture.name) for picture in list_pictures(args.images)]
    images = [image for image in images if image in args.images or not _is_figure(image)]
    check_folder(args.out, [out / name for name in written], images, args.overwrite)
    out.mkdir(parents=True, exist_ok=True)  # Any refusal comes before the work.
    return images


def _is_figure(image: Path) -> bool:
    """Whether a study wrote this picture, perhaps into a subfolder of its photographs."""
    from striate.gtt import report
    from striate.gtt.patches import report as patch_report

    return any(
        image.name in files and image.with_name(files[0]).exists()
        for files in (report.FILES, patch_report.FILES)
    )


def _study_profiles(
    images: list[Path], args: argparse.Namespace, options: dict[str, Any], running: dict[str, Any]
) -> None:
    from striate import gtt
    from striate.gtt.summary import cautions

    study = gtt.ml_profiles(images, **options, **running)
    controls = None
    if study.settings.order == 2 and not args.no_controls:
        gtt.write_report(study, args.out, figures=False)  # Kept if the controls are stopped.
        controls = gtt.run_controls(images, study, **running)
    model = gtt.write_report(study, args.out, controls)
    print(*filter(None, (study, model)), *cautions(study, model), sep="\n")
    print(f"see {args.out / 'report.md'}")


def run(args: argparse.Namespace) -> int:
    """Run the study, and write its report."""
    from striate import batch, gtt
    from striate.gtt import report
    from striate.gtt.patches import report as patch_report
    from striate.gtt.wording import mode_cautions

    options = {name: getattr(args, name) for name in _OPTIONS if getattr(args, name) is not None}
    if args.patches and (unsuited := [name for name in _PROFILES_ONLY if name in options]):
        raise ValueError(f"--{unsuited[0]} is for profiles, and does not go with --patches")
    images = _inputs(args, patch_report.FILES if args.patches else report.FILES)
    with batch.connect(args.scheduler) as executor, warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
        progress = False if args.quiet else None
        running: dict[str, Any] = {
            "executor": executor,
            "threads": args.threads,
            "progress": progress,
        }
        if args.patches:
            study = gtt.ml_patches(images, **options, **running)
            patch_report.write_results(study, args.out)
            print(study, *mode_cautions(study), f"see {args.out / 'patches.md'}", sep="\n")
        else:
            _study_profiles(images, args, options, running)
    return 0
