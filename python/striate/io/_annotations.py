"""Outlines in JSON: LabelMe's file for one picture, and COCO's for many."""

from __future__ import annotations

import base64
import io
import json
import math
import unicodedata
from collections import defaultdict
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from striate._arguments import checked
from striate.io._pages import check_size
from striate.io._saving import PathLike
from striate.io._shapes import (
    Entry,
    Patch,
    Shape,
    ShapeError,
    Size,
    area,
    attempt,
    box,
    pixels,
    union,
)


class _Picture(NamedTuple):
    """One picture that a file annotates."""

    name: PurePosixPath
    size: Size | None
    drawn: list[tuple[str, list[Any]]]  # each outline's name, and the objects that it is made of


@checked
def annotated_pictures(path: PathLike) -> list[str]:
    """Name the pictures that a LabelMe or COCO file outlines. Other JSON has none."""
    return [str(picture.name) for picture in _pictures(Path(path)) if picture.drawn]


def read_annotations(path: Path, picture: Path | None) -> tuple[list[Entry], Size | None]:
    """Return the outlines of a picture, and the size that the file gives it."""
    found = _pictures(path)
    if not found:
        raise ValueError(f"{path} is neither LabelMe's JSON, with shapes, nor COCO's, with images")
    if len(found) > 1:
        if picture is None:
            raise ValueError(f"{path} outlines {len(found)} pictures; say which, with picture=")
        likeness = [_likeness(one.name, picture) for one in found]
        if (best := max(likeness)) == 0 or likeness.count(best) > 1:
            raise ValueError(f"{path} lists {picture.name} {'twice' if best else 'nowhere'}")
        found = [found[likeness.index(best)]]
    return [(name, attempt(_joined, parts)) for name, parts in found[0].drawn], found[0].size


def _likeness(listed: PurePosixPath, picture: Path) -> float:
    """Count the parts at the end of two paths that agree. Another suffix counts for a half."""
    parts = [
        unicodedata.normalize("NFC", path.with_suffix("").as_posix()).casefold().split("/")[::-1]
        for path in (listed, picture.absolute())
    ]
    same = [a == b for a, b in zip(*parts, strict=False)]
    shared = [*same, False].index(False)
    return shared and shared - (listed.suffix.lower() != picture.suffix.lower()) / 2


def _pictures(path: Path) -> list[_Picture]:
    status = path.stat()
    return _parsed(path.absolute(), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=2)  # one COCO file serves every photograph of a study
def _parsed(path: Path, *_state: int) -> list[_Picture]:
    try:
        content = json.loads(path.read_bytes())
        if not isinstance(content, dict):
            return []
        if "shapes" in content:
            return [_labelme_picture(content, path)]
        return _coco_pictures(content) if {"images", "annotations"} <= set(content) else []
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise ValueError(f"{path} is truncated or damaged ({error!r})") from error


def _picture(name: str, height: Any, width: Any, drawn: list[tuple[str, list[Any]]]) -> _Picture:
    size = (int(height), int(width)) if height and width else None
    return _Picture(PurePosixPath(name.replace("\\", "/")), size, drawn)


def _labelme_picture(content: dict[str, Any], path: Path) -> _Picture:
    groups = defaultdict(list)  # shapes with one label and one group are parts of one thing
    for index, shape in enumerate(content["shapes"]):
        group = shape.get("group_id")
        groups[str(shape.get("label")), index if group is None else f"group {group}"].append(shape)
    drawn = [(label, shapes) for (label, _), shapes in groups.items()]
    name = content.get("imagePath") or path.name
    return _picture(name, content.get("imageHeight"), content.get("imageWidth"), drawn)


def _coco_pictures(content: dict[str, Any]) -> list[_Picture]:
    names = {kind["id"]: str(kind["name"]) for kind in content.get("categories", ())}
    drawn = defaultdict(list)
    for one in content["annotations"]:
        kind = one.get("category_id")
        drawn[one["image_id"]].append((names.get(kind, str(kind)), [one]))
    return [
        _picture(image["file_name"], image.get("height"), image.get("width"), drawn[image["id"]])
        for image in content["images"]
    ]


def _joined(parts: list[Any]) -> Shape:
    return union([_coco_shape(one) if "image_id" in one else _labelme_shape(one) for one in parts])


def _labelme_shape(drawn: dict[str, Any]) -> Shape:
    kind, points = drawn.get("shape_type") or "polygon", np.array(drawn["points"], float)
    points = points.reshape(-1, 2)
    if kind in ("polygon", "oriented_rectangle", "rotation"):
        return area(points)
    if kind == "rectangle":
        return box(*points.min(axis=0), *np.ptp(points, axis=0))
    if kind == "circle":  # its centre, and a point on it
        (x, y), across = points[0], 2 * math.dist(*points)
        return box(x - across / 2, y - across / 2, across, across, (across, across))
    if kind in ("line", "linestrip"):
        return Shape(points)
    if kind == "mask":  # a PNG of the box between the points
        from PIL import Image

        inside = np.array(Image.open(io.BytesIO(base64.b64decode(drawn["mask"])), formats=["PNG"]))
        left, top = points.min(axis=0).astype(int).tolist()
        return pixels(Patch(max(top, 0), max(left, 0), inside[max(-top, 0) :, max(-left, 0) :] > 0))
    raise ShapeError(f"is of the kind {kind!r}, which encloses no area; draw around the target")


def _coco_shape(annotation: dict[str, Any]) -> Shape:
    outline = annotation.get("segmentation")
    if not outline or outline == [[]]:
        return box(*annotation["bbox"])
    if isinstance(outline, list):
        polygons = outline if isinstance(outline[0], list) else [outline]
        return union([area(np.array(one, float).reshape(-1, 2)) for one in polygons])
    # Runs of background and of target take turns, down each column in turn.
    (rows, columns), runs = outline["size"], outline["counts"]
    runs = _unpacked(runs) if isinstance(runs, str) else runs
    check_size(rows, columns)
    if sum(runs) != rows * columns:
        raise ValueError("its runs do not add up to its size")
    inside = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(columns, rows).T
    return pixels(Patch(0, 0, inside))


def _unpacked(text: str) -> list[int]:
    """Decode COCO's compressed runs.

    Each character, less 48, has five bits of a signed number, lowest first, and a sixth that says
    that more follow. From the fourth on, a number is the change from the run before last.
    """
    runs: list[int] = []
    value = bits = 0
    for code in (ord(character) - 48 for character in text):
        value, bits = value | (code & 31) << bits, bits + 5
        if not code & 32:
            value -= 1 << bits if code & 16 else 0
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = bits = 0
    return runs
