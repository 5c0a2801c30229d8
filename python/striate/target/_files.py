"""Every measure of one target, from the files that describe it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from striate import io
from striate.rgff import FEATURES
from striate.target._changes import changed_mask
from striate.target._edges import gabrat
from striate.target._measure import distinctness
from striate.target._model import PARTS, DistinctnessModel
from striate.target._retouch import empty_scene
from striate.target._viewing import viewed_pair
from striate.target._vp import compare_viewed

MEASURES = ("distinctness", *PARTS, "gabrat", "vp", "rmse")
"""The numbers that `measure_files` gives."""

# Without a scale, a larger scene is reduced to this for VP_T, whose filters are fixed in pixels.
_LONGEST_FOR_VP = 1000
_VP_PIXELS_PER_DEGREE = 32


def parse_box(text: str) -> list[int]:
    """Read ``X Y WIDTH HEIGHT``, with spaces, commas or semicolons between the numbers."""
    words = re.split(r"[\s,;]+", text.strip("()[] "))
    if len(words) != 4 or not all(re.fullmatch(r"-?\d+(\.0*)?", word) for word in words):
        raise ValueError(f"a box is four whole numbers, x y width height, not {text!r}")
    return [int(float(word)) for word in words]


def _box_mask(box: Sequence[int], shape: tuple[int, ...]) -> NDArray[np.bool_]:
    x, y, width, height = box
    if min(x, y) < 0 or min(width, height) < 1 or x + width > shape[1] or y + height > shape[0]:
        raise ValueError(
            f"the box x={x}, y={y}, width={width}, height={height} is empty or does not lie "
            f"within the scene, which is {shape[1]} x {shape[0]}"
        )
    mask = np.zeros(shape[:2], bool)
    mask[y : y + height, x : x + width] = True
    return mask


def picture_paths(stem: str) -> tuple[Path, Path]:
    """Return where `measure_files` draws the explanation, and the target detector of VP_T."""
    return Path(f"{stem}.png"), Path(f"{stem}_vp.png")


def measure_files(
    scene: Path,
    mask: Path | None = None,
    box: Sequence[int] | None = None,
    empty: Path | None = None,
    *,
    label: str | None = None,
    page: int | None = None,
    pixels_per_degree: float | None = None,
    surround: Path | float | None = None,
    ignore: Path | None = None,
    encoding: Literal["srgb", "linear"] = "srgb",
    model: DistinctnessModel | None = None,
    with_vp: bool = True,
    pictures: str | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """Return the `MEASURES` of a target given by a mask, a box or an empty scene.

    Where GabRat is undefined it is left out, and ``note`` says why. `pictures` is the stem of the
    `picture_paths` to draw.
    """
    if mask and box:
        raise ValueError("both a mask and a box say where the target is; give one")
    image = io.read_pixels(scene, page=page)
    without = io.read_pixels(empty) if empty else None
    hidden = io.read_mask(ignore, image.shape, allow_empty=True) if ignore else None
    if mask:
        target = io.read_mask(mask, image.shape, label=label)
    elif box:
        target = _box_mask(box, image.shape)
    elif without is not None:
        target = changed_mask(image, without, ignore=hidden, threads=threads)
    else:
        raise ValueError("nothing says where the target is: give a mask, a box or an empty scene")
    seen: dict[str, Any] = {
        "pixels_per_degree": pixels_per_degree,
        "surround": io.read_mask(surround, image.shape) if isinstance(surround, Path) else surround,
        "ignore": hidden,
        "threads": threads,
    }

    result = distinctness(image, target, encoding=encoding, model=model, **seen)
    values: dict[str, Any] = {"distinctness": result.score, **result.parts}
    if pictures:
        from striate.plot._figures import write_figure

        write_figure(picture_paths(pictures)[0], result.plot)
    if box:
        values["note"] = "GabRat needs the target's outline, which a box does not give"
    else:
        try:
            values["gabrat"] = gabrat(image, target, **seen)
        except ValueError as error:
            values["note"] = str(error)
    if with_vp:
        without = empty_scene(image, target, **seen) if without is None else without
        values |= _differences(image, without, seen, pictures)
    return values


def _differences(
    scene: NDArray[Any], empty: NDArray[Any], seen: dict[str, Any], pictures: str | None
) -> dict[str, float]:
    """Return the measures that compare a scene with its empty scene."""
    if seen["pixels_per_degree"] is None:
        reduction = max(max(scene.shape[:2]) / _LONGEST_FOR_VP, 1)
        if isinstance(seen["surround"], float | int):  # keep the margin's size in pixels
            margin = seen["surround"] * max(scene.shape[:2]) / _LONGEST_FOR_VP / reduction
            seen = {**seen, "surround": margin}
        seen = {**seen, "pixels_per_degree": _VP_PIXELS_PER_DEGREE * reduction}
    viewed = viewed_pair(scene, empty, **seen)
    (comparison,) = compare_viewed(
        viewed, [FEATURES], "default", 0, seen["threads"], pictures=bool(pictures)
    )
    if pictures:
        from striate.plot._figures import write_figure

        write_figure(picture_paths(pictures)[1], comparison.plot)
    scene, empty, _ = viewed
    return {"vp": comparison.score, "rmse": float(np.sqrt(np.mean((scene - empty) ** 2)))}
