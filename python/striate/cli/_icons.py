"""Redraw an image from its jets, with the simplest patch in each cell of a hexagonal grid.

Writes NORM.png for each norm, at the image's size, and icons.png, which sets them beside the
original as in figure 2 of Griffin's paper. Black and white are the original's extremes.
Pixels that the file declares missing are filled smoothly.
"""

import argparse
from pathlib import Path
from typing import Any

from striate.cli._files import add_image_arguments, add_overwrite_argument, folder_outputs

_NORMS = ("variance", "range", "total-variation", "roughness")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_image_arguments(parser)
    add = parser.add_argument
    add("--out", type=Path, metavar="DIR", help="default: the image's name, then -icons")
    add("--sigma", type=float, default=3, help="the jet's scale in pixels, 1 to 32 (default: 3)")
    add("--order", type=int, default=4, help="the jet's order, 0 to 4 (default: 4)")
    add("--norm", action="append", choices=_NORMS, help="may be repeated (default: all four)")
    add("--spacing", type=float, default=4, help="between cells, in sigmas (default: 4)")
    add_overwrite_argument(parser)
    add("--threads", type=int, help="default: every CPU")


def run(args: argparse.Namespace) -> int:
    from striate import gtt, io
    from striate._missing import fill_missing
    from striate.plot import draw_mosaics, write_figure

    folder = args.out or Path(f"{args.image.stem}-icons")
    paths: dict[Any, Path] = {norm: folder / f"{norm}.png" for norm in args.norm or _NORMS}
    overview = folder / "icons.png"
    outputs = folder_outputs(args, [overview, *paths.values()], [args.image])

    image, _ = fill_missing(io.imread(args.image, page=args.page, channel=args.channel))
    options = {"spacing": args.spacing, "threads": args.threads}
    mosaics = {norm: gtt.iconize(image, args.sigma, args.order, norm, **options) for norm in paths}
    black, white = (image.min(), image.max()) if image.min() < image.max() else (0, 1)
    pictures = {
        title: ((picture - black) / (white - black)).clip(0, 1)
        for title, picture in {"original": image, **mosaics}.items()
    }
    with outputs:
        for norm, path in paths.items():
            io.write_png(path, pictures[norm])
        write_figure(overview, lambda: draw_mosaics(pictures), dpi=120)
    print(f"wrote {overview}, and {', '.join(path.name for path in paths.values())} beside it")
    return 0
