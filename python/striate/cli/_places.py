"""What `striate distinctness` does across the places of a scene, and across distances."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from striate.io import Light


class Finding(NamedTuple):
    """A table to write, its picture, and what to print."""

    rows: list[dict[str, Any]]
    draw: Callable[[], Figure]
    lines: list[str]


def survey(args: argparse.Namespace, kind: str, out: Path) -> int:
    """Write the "map", the "placement" or the "distances" of a scene to `out`, and its picture."""
    from striate import io
    from striate.plot import write_figure

    find = {"map": _map, "placement": _placement, "distances": _distances}[kind]
    picture = out.with_suffix(".png")
    named = (args.scene, args.mask, args.cutout, args.ignore, args.surround, args.model)
    with io.Outputs(
        [out, picture],
        [path for path in named if isinstance(path, Path)],
        job=[kind, args.scene, args.mask, args.cutout, args.label, args.page, args.channel],
        overwrite=args.overwrite,
    ):
        light = io.read_light(
            args.scene,
            encoding=args.encoding,
            white=args.white,
            page=args.page,
            channel=args.channel,
        )
        finding = find(args, light, _keywords(args, light))
        io.write_table(out, list(finding.rows[0]), finding.rows)
        write_figure(picture, finding.draw)
    print(*finding.lines, f"wrote {out}, {picture}", sep="\n")
    return 0


def _keywords(args: argparse.Namespace, light: Light) -> dict[str, Any]:
    from striate import io, target

    def region(given: Path | float | None, allow_empty: bool = False) -> Any:
        if not isinstance(given, Path):
            return given
        return io.read_mask(
            given,
            light.pixels.shape,
            allow_empty=allow_empty,
            if_inverted="keep",
            picture=args.scene,
        )

    return {
        "encoding": light.encoding,
        "pixels_per_degree": args.pixels_per_degree,
        "surround": region(args.surround),
        "ignore": region(args.ignore, allow_empty=True),
        "model": target.DistinctnessModel.load(args.model) if args.model else None,
        "threads": args.threads,
    }


def _given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def _map(args: argparse.Namespace, light: Light, keywords: dict[str, Any]) -> Finding:
    from striate import target

    count = 5 if args.places is None else args.places
    found = target.distinct_places(light.pixels, count, size=args.size, **keywords)
    rows = [
        {"rank": rank, "x": x, "y": y, "distinctness": score, "clutter": found.clutter}
        for rank, ((x, y), score) in enumerate(
            zip(found.places.tolist(), found.scores.tolist(), strict=True), 1
        )
    ]
    lines = [f"clutter {found.clutter:.2f} (a plain scene has 0, and undergrowth about 2)"]
    lines.append("strongest places:")
    lines += ["  {rank:>2}  {distinctness:+.2f}  x={x}, y={y}".format(**row) for row in rows]
    return Finding(rows, found.plot, lines)


def _placement(args: argparse.Namespace, light: Light, keywords: dict[str, Any]) -> Finding:
    import numpy as np

    from striate import target

    options = _given(args, "places", "turns", "scale", "fixation")
    colours, mask = _read_cutout(args, light)
    placed = target.placement_map(light.pixels, colours, mask, **options, **keywords)
    rows: list[dict[str, Any]] = [
        {"x": placed.x[column], "y": placed.y[row], "distinctness": float(score)}
        for (row, column), score in np.ndenumerate(placed.scores)
        if np.isfinite(score)
    ]
    rows.sort(key=lambda row: row["distinctness"])
    line = "{} hiding place: {distinctness:+.2f} at x={x:.0f}, y={y:.0f}"
    return Finding(
        rows, placed.plot, [line.format("best", **rows[0]), line.format("worst", **rows[-1])]
    )


def _read_cutout(args: argparse.Namespace, background: Light) -> tuple[Any, Any]:
    """Return the cut-out's colours and its mask."""
    import numpy as np
    from scipy import ndimage

    from striate import io

    colours, encoding = io.read_light(args.cutout, encoding=args.encoding, white=args.white)
    if encoding != background.encoding:
        raise ValueError(
            f"{args.cutout} is {encoding}, but {args.scene} is {background.encoding}; save alike"
        )
    mask = io.read_mask(args.cutout)
    # The rim is mixed with the file's own ground, so it takes the nearest colour within.
    if (within := ndimage.binary_erosion(mask)).any():
        nearest = ndimage.distance_transform_edt(~within, return_indices=True)[1]
        colours = np.asarray(colours)[*nearest]
    return colours, mask


def _distances(args: argparse.Namespace, light: Light, keywords: dict[str, Any]) -> Finding:
    from striate import io, target

    mask = io.read_mask(args.mask, light.pixels.shape, label=args.label, picture=args.scene)
    options = _given(args, "seen_from", "fixation")
    series = target.distance_series(
        light.pixels, mask, args.distances or None, **options, **keywords
    )
    lines = ["{distance:>8g}  {distinctness:+.2f}".format(**row) for row in series.rows]
    return Finding(series.rows, series.plot, ["distance  distinctness", *lines])
