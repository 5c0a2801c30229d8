"""Find the most likely profiles in photographs, and the edge and bar classes that they induce.

Writes report.md, which opens with whether the classes can be told from noise; the figures of
Griffin's paper, as PNG and PDF; bins.csv; study.npz; and model.npz, which
striate.gtt.TemplateModel.load reads for striate.gtt.classify. With --patches it studies 2-D patches
instead, and writes patches.md, its figures, patches.npz and patch-model.npz.
"""

import argparse
import sys
import warnings
from functools import partial
from pathlib import Path
from typing import Any

from striate.cli._files import add_overwrite_argument, folder_outputs

# Passed on only when given, so that the defaults stay with the study.
_OPTIONS: dict[str, dict[str, Any]] = {
    "count": {"type": int, "metavar": "N", "help": "profiles in a repeat (default: 3300000)"},
    "repeats": {"type": int, "metavar": "N", "help": "default: 3"},
    "resamples": {"type": int, "metavar": "N", "help": "halves (default: 8; 4 for patches)"},
    "seed": {"type": int, "metavar": "N", "help": "default: 0"},
    "order": {"type": int, "choices": (1, 2), "help": "of the jet (default: 2)"},
    "method": {"choices": ("robust", "published"), "help": "the estimator (default: robust)"},
    "levels": {
        "choices": ("all", "finest", "coarser"),
        "help": "default: finest; all if published",
    },
    "subset": {"metavar": "NAME", "help": "light, dark, flattish, steep, or as in 'light steep'"},
    "blur": {"type": float, "metavar": "PIXELS", "help": "a Gaussian sigma to add"},
    "negate": {"action": "store_true", "help": "exchange light and dark"},
    "log": {"action": "store_true", "help": "study the log of the light"},
    "point_spread": {"type": float, "metavar": "PIXELS", "help": "the camera's (default: 0.8)"},
    "encoding": {"choices": ("srgb", "linear"), "help": "of files that do not say"},
    "white": {"type": float, "metavar": "VALUE", "help": "stored for full intensity, as 4095"},
    "page": {"type": int, "metavar": "N", "help": "of files with several, from 0"},
    "channel": {"type": int, "metavar": "N", "help": "use one channel, from 0"},
    "keep_clipped": {"action": "store_true", "help": "keep profiles with saturated pixels"},
    "pessimism": {"type": float, "metavar": "Z", "help": "default: 5 to 16, by the count"},
}
_PROFILES_ONLY = ("subset", "blur", "negate")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add = parser.add_argument
    add("images", type=Path, nargs="+", metavar="FOLDER", help="folders of images, or files")
    add("--out", type=Path, required=True, metavar="DIR", help="folder to write to")
    add("--patches", action="store_true", help="study 2-D patches (default count: 1000000)")
    add("--no-controls", action="store_true", help="skip the studies for figures 6, 8 and 11-13")
    add_overwrite_argument(parser)
    study = parser.add_argument_group("the study")
    for name, declaration in _OPTIONS.items():
        study.add_argument(f"--{name.replace('_', '-')}", default=None, **declaration)
    add = parser.add_argument_group("running").add_argument
    add("--threads", type=int, metavar="N", help="default: every CPU")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler")
    add("--quiet", action="store_true", help="show no progress bar")


def _images(args: argparse.Namespace) -> list[Path]:
    """List the images, without the figures of earlier runs."""
    from striate import io

    if args.out.resolve() in (path.resolve() for path in args.images):
        raise ValueError(f"{args.out} holds the images; give the results a folder of their own")
    images = []
    for path in args.images:
        images += (
            [p for p in io.list_images(path) if not _is_figure(p)] if path.is_dir() else [path]
        )
    return images


def _is_figure(image: Path) -> bool:
    """Whether a study wrote this picture, perhaps into a subfolder of its photographs."""
    from striate import gtt

    return any(
        image.name in files and image.with_name(files[0]).exists()
        for files in (gtt.report_files(), gtt.report_files(patches=True))
    )


def run(args: argparse.Namespace) -> int:
    """Run the study, and write its report."""
    from striate import batch, gtt

    options = {name: getattr(args, name) for name in _OPTIONS if getattr(args, name) is not None}
    if args.patches and (unsuited := [name for name in _PROFILES_ONLY if name in options]):
        raise ValueError(f"--{unsuited[0]} is for profiles, and does not go with --patches")
    images = _images(args)
    files = [args.out / name for name in gtt.report_files(args.patches)]
    with (
        folder_outputs(args, files, images),
        batch.connect(args.scheduler) as executor,
        warnings.catch_warnings(),
    ):
        warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
        running: dict[str, Any] = {"executor": executor, "threads": args.threads}
        running["progress"] = False if args.quiet else None
        study = (gtt.ml_patches if args.patches else gtt.ml_profiles)(images, **options, **running)
        # `folder_outputs` has already refused any file that is not this job's to replace.
        write = partial(gtt.write_report, study, args.out, overwrite=True)
        controls = None
        if isinstance(study, gtt.ProfileStudy) and args.order != 1 and not args.no_controls:
            write(figures=False)  # Kept if the controls are stopped.
            controls = gtt.run_controls(images, study, **running)
        model = write(controls)
    print(*gtt.findings(study, model), *filter(None, (study, model)), f"see {files[1]}", sep="\n")
    return 0
