"""Measure every target of one photograph. This is the job that a study runs side by side."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from striate import io
from striate._colour import USUAL_REFLECTANCE, linear_planes
from striate._light import Encoding, Light
from striate.camouflage import _eyes
from striate.camouflage._appearance import appearance
from striate.camouflage._measures import measure
from striate.camouflage._photograph import Photograph, as_picture, without_missing
from striate.camouflage._regions import Box, Layout, Region
from striate.camouflage._settings import Settings, role
from striate.camouflage._thumbnails import close_up, place, rarity_map
from striate.target import Distinctness, DistinctnessModel, distinctness

# The score reduces its scene. Handing it a reduced one saves several passes over a large one.
# It keeps this many pixels along its side and in the target's radius, more than the score uses.
_SCORED_SIDE = 1000
_SCORED_RADIUS = 20

_WHITE_REFLECTANCE = 99.0
_PER_CENT = re.compile(r"(\d+(?:[.,]\d+)?)\s*%")

Record = dict[str, Any]
"""What is known of one outline, in a form that JSON can hold."""


def measure_photograph(
    photograph: Path,
    settings: Settings,
    step: float,
    pixels_per_degree: float | None,
    reflectance: float | None,
    threads: int | None,
    **files: Path,
) -> list[Record]:
    """Return a record of each target that the `files` outline, and of each outline that is bad."""
    pixels, encoding, white = _read(photograph, settings)
    pixels, missing = without_missing(pixels)
    drawn, faults = _outlines(files.values(), pixels.shape, photograph, settings)
    targets, cards, eye = drawn["target"], drawn["standard"], settings.eye
    if not (targets or faults):
        raise ValueError(f"{photograph} has outlines, but their names say that none is a target")

    light = Light(_eyes.luminance(eye, np.moveaxis(pixels, 2, 0)) if eye else pixels, encoding)
    picture = Photograph(light, step, threads)
    shared = _calibrate(picture, cards, missing, reflectance, white, faults)
    shared |= {"shape": pixels.shape[:2], "turned": any(one.turned for one in targets)}
    ignored = missing + [one.patch for one in drawn["ignore"]]
    grounds = [one.patch for one in drawn["background"]]

    records: list[Record] = []
    background = None
    for target in targets:
        others = [one.patch for one in (*targets, *cards, *drawn["scale"]) if one is not target]
        layout = Layout(picture.frame, target.patch, others, ignored, grounds)
        record: Record = shared | {"target": target.name, "area": layout.area}
        records.append(record)
        try:
            if eye:  # what blurs into the background differs from target to target
                planes = _eyes.seen(eye, pixels, layout, pixels_per_degree, threads)
                record["contrasts"] = _eyes.contrasts(eye, planes, layout)
                seen = Light(_eyes.luminance(eye, planes), "linear")
                picture, background = Photograph(seen, step, threads, picture.gains), None
            background = background or appearance(picture, layout.background)
            measures, notes = measure(picture, layout, background, settings.gabrat_sigma)
            record |= {"measures": asdict(measures), "notes": record["notes"] + notes}
            record |= {"place": place(picture, layout), "close_up": close_up(picture, layout)}
            if not eye:
                result = _score(picture, layout, pixels_per_degree, settings.model)
                record |= {"score": result.score, "parts": result.parts}
                record |= {"contributions": result.contributions, "map": rarity_map(result)}
        except ValueError as error:
            record["error"] = str(error)
    return records + faults


def _read(path: Path, settings: Settings) -> tuple[NDArray[Any], Encoding, float | None]:
    """Return a photograph, or (H, W, channels) cone catches; the encoding; and white's value."""
    if settings.eye is None:
        return *io.read_light(
            path, encoding=settings.encoding, white=settings.white
        ), settings.white
    catches = io.read_channels(path, settings.eye.channels)
    if catches.dtype == np.uint8 and settings.encoding is None:
        raise ValueError(
            f"{path} has 8 bits, so it is probably a photograph and not cone catches; if its "
            "channels are to stand for receptors, give --encoding srgb or linear"
        )
    full = settings.white or (np.iinfo(catches.dtype).max if catches.dtype in ("u1", "u2") else 1)
    catches = np.ma.filled(catches / np.float32(full), np.nan)
    if settings.encoding == "srgb":
        channels = [Light(one, "srgb") for one in np.moveaxis(catches, 2, 0)]
        catches = np.dstack([linear_planes(one, threads=1)[0] for one in channels])
    return catches, "linear", None


def _outlines(
    files: Iterable[Path], shape: tuple[int, ...], photograph: Path, settings: Settings
) -> tuple[dict[io.Role, list[io.Outline]], list[Record]]:
    """Return the sound outlines by their role, and a record of each of the rest."""
    drawn, faults = defaultdict(list), []
    for file in files:
        for one in io.read_outlines(file, shape, picture=photograph, drawn_on=settings.drawn_on):
            one = replace(one, role=role(one, settings))
            try:
                one.patch  # noqa: B018  (which raises its fault)
                drawn[one.role].append(one)
            except ValueError as error:
                faults.append({"target": one.name, "error": str(error)})
    return drawn, faults


def _calibrate(
    picture: Photograph,
    cards: list[io.Outline],
    missing: list[io.Patch],
    reflectance: float | None,
    white: float | None,
    faults: list[Record],
) -> Record:
    """Balance by the lightest card that is not clipped. If none will do, each adds to `faults`."""
    known = [(card, *_reflectance(card.label, reflectance)) for card in cards]
    failures = []
    for card, per_cent, is_given in sorted(known, key=lambda one: -one[1]):
        try:
            picture.balance(
                Region("card", Box.around([card.patch]), [card.patch], missing), per_cent, white
            )
        except ValueError as error:
            failures.append({"target": card.name, "error": str(error)})
            continue
        guess = (
            f"the card is taken to reflect {per_cent:g}%; say so in its name, or by --reflectance"
        )
        return {"reflectance": per_cent, "notes": [] if is_given else [guess]}
    faults += failures
    notes = ["not balanced, since its grey card cannot be used"] if cards else []
    if not picture.expose(white):
        notes.append("without a grey card or --white, its mean is taken as 18% grey")
    return {"notes": notes}


def _reflectance(label: str, given: float | None) -> tuple[float, bool]:
    """Return a card's reflectance in per cent, and whether anyone has said what it is."""
    if found := _PER_CENT.search(label):
        given = float(found[1].replace(",", "."))
    usual = _WHITE_REFLECTANCE if "white" in label.casefold() else 100 * USUAL_REFLECTANCE
    return given or usual, bool(given)


def _score(
    picture: Photograph,
    layout: Layout,
    pixels_per_degree: float | None,
    model: DistinctnessModel | None,
) -> Distinctness:
    frame, radius = layout.frame, math.sqrt(layout.area / math.pi)
    step = min(max(frame.shape) / _SCORED_SIDE, radius / _SCORED_RADIUS)
    shape = frame.reduced(step) if step >= 2 else frame.shape
    as_stored = shape == frame.shape and np.ndim(picture.gains) == 0
    light = picture.light if as_stored else as_picture(picture.linear(frame, shape))
    return distinctness(
        light.pixels,
        Region("outline", frame, [layout.outline]).on(frame, shape),
        encoding=light.encoding,
        pixels_per_degree=pixels_per_degree and pixels_per_degree * max(shape) / max(frame.shape),
        surround=layout.background.on(frame, shape) if layout.grounds else None,
        ignore=layout.hidden(frame, shape),
        model=model,
        threads=picture.threads,
    )
