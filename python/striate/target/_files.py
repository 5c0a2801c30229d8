"""Every measure of one target, from the files that describe it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from striate import io
from striate._arguments import checked
from striate._colour import linear_planes, to_lab, to_srgb
from striate._core import target as core
from striate._light import Encoding, Light
from striate.rgff import FEATURES
from striate.target._changes import required_target
from striate.target._defects import FILL_CODES, LOW_CODES, mended, stuck_points
from striate.target._edges import gabrat
from striate.target._measure import distinctness
from striate.target._model import PARTS, DistinctnessModel
from striate.target._pairs import Pair, as_grey, make_pair
from striate.target._retouch import empty_scene
from striate.target._viewing import Fixation, framing
from striate.target._vp import compare_viewed

MEASURES = ("distinctness", *PARTS, "gabrat", "vp", "rmse")
"""The numbers that `measure_files` gives."""

# Without a scale, a larger scene is reduced to this for VP_T, whose filters are fixed in pixels.
_LONGEST_FOR_VP = 1000
_VP_PIXELS_PER_DEGREE = 32


@checked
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


@checked
def picture_paths(stem: str) -> tuple[Path, Path]:
    """Return where `measure_files` draws the explanation, and the target detector of VP_T."""
    return Path(f"{stem}.png"), Path(f"{stem}_vp.png")


@checked
def measure_files(
    scene: Path,
    mask: Path | None = None,
    box: Sequence[int] | None = None,
    empty: Path | None = None,
    *,
    label: str | None = None,
    page: int | None = None,
    channel: int | None = None,
    pixels_per_degree: float | None = None,
    surround: Path | float | None = None,
    ignore: Path | None = None,
    standard: Path | None = None,
    encoding: Encoding | None = None,
    white: float | None = None,
    fixation: Fixation | None = None,
    model: DistinctnessModel | None = None,
    with_vp: bool = True,
    pictures: str | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """Return the `MEASURES` of a target given by a mask, a box or an empty scene.

    GabRat is the published one: four angles, in L*. Where it is undefined it is left out, and
    ``note`` says why. Scores are comparable if their ``framing`` is the same. `standard` marks a
    grey card, and `pictures` is the stem of the `picture_paths` to draw.
    """
    if mask and box:
        raise ValueError("both a mask and a box say where the target is; give one")
    if not (mask or box or empty):
        raise ValueError("nothing says where the target is: give a mask, a box or an empty scene")
    light = io.read_light(scene, encoding=encoding, white=white, page=page, channel=channel)
    image = _as_srgb(light, white)
    # Unlike a target, these may well cover most of the frame.
    region = partial(io.read_mask, shape=image.shape, picture=scene, if_inverted="keep")
    seen: dict[str, Any] = {
        "pixels_per_degree": pixels_per_degree,
        "surround": region(surround) if isinstance(surround, Path) else surround,
        "ignore": region(ignore, allow_empty=True) if ignore else None,
        "threads": threads,
    }
    card = _card(standard, image.shape, scene) if standard else None
    if card is not None:
        seen["ignore"] = card if seen["ignore"] is None else card | seen["ignore"]
    pair = None
    if empty and (with_vp or not (mask or box)):
        without = io.read_light(empty, encoding=encoding, white=white, channel=channel)
        pair = make_pair(image, _as_srgb(without, white), **seen)
    if mask:
        target = io.read_mask(mask, image.shape, label=label, picture=scene)
    elif box:
        target = _box_mask(box, image.shape)
    elif pair:
        target = required_target(pair, threads)

    scoring: dict[str, Any] = {"fixation": fixation, "standard": card, "model": model}
    result = distinctness(light.pixels, target, encoding=light.encoding, **scoring, **seen)
    values: dict[str, Any] = {"distinctness": result.score, **result.parts}
    values["framing"] = framing(image.shape, pixels_per_degree)
    if pictures:
        from striate.plot import write_figure

        write_figure(picture_paths(pictures)[0], result.plot)
    if box:
        values["note"] = "GabRat needs the target's outline, which a box does not give"
    else:
        try:
            values["gabrat"] = gabrat(_lightness(image, threads), target, angles=4, **seen)
        except ValueError as error:
            values["note"] = str(error)
    if with_vp:
        pair = pair or make_pair(image, empty_scene(image, target, **seen), **seen)
        values |= _differences(pair, pictures, threads)
    return values


def _as_srgb(light: Light, white: float | None) -> NDArray[Any]:
    """Return sRGB values, so that the measures of stored values do not depend on the encoding."""
    pixels = light.pixels
    if light.encoding == "srgb":
        return pixels
    full = white or (np.iinfo(pixels.dtype).max if pixels.dtype in ("u1", "u2") else 1)
    values = np.ma.getdata(pixels) / np.float32(full)
    # Negative values and fill codes stay as they are, to be recognised later.
    real = (values > 0) & (values < FILL_CODES)
    values[real] = to_srgb(values[real])
    return np.ma.MaskedArray(values, np.ma.getmask(pixels)) if np.ma.is_masked(pixels) else values


def _lightness(srgb: NDArray[Any], threads: int | None) -> NDArray[Any]:
    """Return L*, masked where a pixel is missing or holds no light's value."""
    values, missing = np.ma.getdata(srgb), np.ma.getmask(srgb)
    if values.dtype.kind == "f":
        missing = missing | ~((values > LOW_CODES) & (values < FILL_CODES))
    if missing.any():
        values = np.where(missing, 0, values)
        missing = np.asarray(np.atleast_3d(missing).any(axis=2))
    light = Light(mended(values, stuck_points(values, "scene")), "srgb")
    lightness = to_lab(linear_planes(light, threads=threads), threads)[0]
    return np.ma.MaskedArray(lightness, missing) if missing.any() else lightness


def _card(path: Path, shape: tuple[int, ...], picture: Path) -> NDArray[np.bool_]:
    """Read a grey card's mask, or the outlines that are named as one."""
    if path.suffix.lower() in io.OUTLINE_SUFFIXES:
        for outline in io.read_outlines(path, shape, picture=picture):
            if outline.role == "standard":
                return outline.mask()
    return io.read_mask(path, shape, picture=picture)


def _differences(pair: Pair, pictures: str | None, threads: int | None) -> dict[str, float]:
    """Return the measures that compare a scene with its empty scene."""
    viewing = pair.viewing
    if viewing.pixels_per_degree is None:
        side = max(pair.scene.shape[:2])
        scale = _VP_PIXELS_PER_DEGREE * max(side / _LONGEST_FOR_VP, 1)
        margin = viewing.surround_degrees  # keeps the size in pixels that `distinctness` gave it
        margin = margin and margin * side / core.DEFAULT_DEGREES / scale
        viewing = replace(viewing, pixels_per_degree=scale, surround_degrees=margin)
    viewed = pair._replace(viewing=viewing).viewed(threads)
    (comparison,) = compare_viewed(
        viewed, [FEATURES], "default", 0, threads, pictures=bool(pictures)
    )
    if pictures:
        from striate.plot import write_figure

        write_figure(picture_paths(pictures)[1], comparison.plot)
    scene, empty = map(as_grey, viewed[:2])
    return {"vp": comparison.score, "rmse": float(np.sqrt(np.mean((scene - empty) ** 2)))}
