"""Redraw an image from its jets, with the simplest patch in each cell of a hexagonal grid.

Writes NORM.png for each norm, at the image's size, and icons.png, which sets them beside the
original as in figure 2 of Griffin's paper. Black and white are the original's extremes.
"""

import argparse
from pathlib import Path
from typing import Any

_NORMS = ("variance", "range", "total-variation", "roughness")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("image", type=Path, metavar="IMAGE")
    add("--out", type=Path, metavar="DIR", help="default: the image's name, then -icons")
    add("--sigma", type=float, default=3, help="the jet's scale in pixels, 1 to 32 (default: 3)")
    add("--order", type=int, default=4, help="the jet's order, 0 to 4 (default: 4)")
    add("--norm", action="append", choices=_NORMS, help="may be repeated (default: all four)")
    add("--spacing", type=float, default=4, help="between cells, in sigmas (default: 4)")
    add("--page", type=int, help="of a file with several, from 0")
    add("--channel", type=int, help="of a file with several, from 0")
    add("--overwrite", action="store_true", help="replace earlier pictures")
    add("--threads", type=int, help="default: all CPUs")


def run(args: argparse.Namespace) -> int:
    from striate import io
    from striate.gtt.mosaic import iconize
    from striate.plot.mosaic import panels

    folder = args.out or Path(f"{args.image.stem}-icons")
    if folder.is_file():
        raise ValueError(f"{folder} is a file; --out names a folder")
    paths: dict[Any, Path] = {norm: folder / f"{norm}.png" for norm in args.norm or _NORMS}
    overview = folder / "icons.png"
    io.check_outputs([overview, *paths.values()], [args.image])
    earlier = [path for path in (overview, *paths.values()) if path.exists()]
    if earlier and not args.overwrite:
        raise ValueError(f"{earlier[0]} exists; pass --overwrite, or choose another folder")

    image = io.imread(args.image, page=args.page, channel=args.channel)
    options = {"spacing": args.spacing, "threads": args.threads}
    mosaics = {norm: iconize(image, args.sigma, args.order, norm, **options) for norm in paths}
    black, white = (image.min(), image.max()) if image.min() < image.max() else (0, 1)
    pictures = {
        title: ((picture - black) / (white - black)).clip(0, 1)
        for title, picture in {"original": image, **mosaics}.items()
    }
    for norm, path in paths.items():
        io.write_png(path, pictures[norm])
    with io.atomic(overview) as temporary:
        panels(pictures).savefig(temporary, format="png", dpi=120)
    print(f"wrote {overview}, and {', '.join(path.name for path in paths.values())} beside it")
    return 0
