"""Split an image into its visual patterns.

For NAME.jpg it writes NAME-pattern-0.png and so on (zero is mid-grey, and each is stretched to
full contrast), NAME-patterns.npz (every array, in the image's units) and NAME-patterns.png (a
figure of the image, and each pattern with its place and its filters).
"""

import argparse
import glob
from pathlib import Path

from striate.cli._files import add_image_arguments, add_overwrite_argument, folder_outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add_image_arguments(parser)
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="folder to write to")
    add("--count", type=int, help="how many patterns; default: chosen from the image, up to 8")
    add("--arrangement", choices=("regions", "layers"), help="default: chosen from the image")
    add("--method", choices=("default", "published"), default="default")
    add(
        "--features",
        nargs="+",
        metavar="NAME",
        help="group whole filters by: phase energy std contrast entropy",
    )
    add(
        "--wavelengths",
        nargs="+",
        type=float,
        metavar="PIXELS",
        help="default: 3 6 12 24 48, and longer ones for a large image",
    )
    add("--seed", type=int, default=0, help="for the published method")
    add("--threads", type=int, help="default: every CPU")
    add_overwrite_argument(parser)


def run(args: argparse.Namespace) -> int:
    """Decompose the image, and write the results."""
    from striate import LogGaborBank, io, rgff
    from striate.plot import grey_pattern, write_figure

    name = args.image.stem
    arrays, figure = (args.out / f"{name}-patterns{suffix}" for suffix in (".npz", ".png"))
    numbered = args.out.glob(f"{glob.escape(name)}-pattern-*.png")
    earlier = [path for path in numbered if path.stem.removeprefix(f"{name}-pattern-").isdigit()]

    with folder_outputs(args, [figure, arrays, *earlier], [args.image], stale=earlier) as outputs:
        result = rgff.decompose(
            io.read_pixels(args.image, page=args.page, channel=args.channel),
            args.count,
            arrangement=args.arrangement,
            features=args.features,
            method=args.method,
            bank=LogGaborBank(args.wavelengths) if args.wavelengths else None,
            seed=args.seed,
            threads=args.threads,
        )
        pictures = [args.out / f"{name}-pattern-{k}.png" for k in range(len(result.patterns))]
        outputs.add(pictures)
        result.save(arrays)
        for path, pattern in zip(pictures, result.patterns, strict=True):
            io.write_png(path, grey_pattern(pattern))
        write_figure(figure, result.plot, dpi=130)
    print(f"{result}\nwrote {figure}, {arrays.name} and one PNG per pattern")
    return 0
