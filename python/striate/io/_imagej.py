"""ImageJ's regions of interest: a ``.roi`` file, or the ``.zip`` that its ROI Manager saves."""

from __future__ import annotations

import math
import re
import struct
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from striate.io._shapes import Entry, Points, Shape, ShapeError, area, attempt, box

_LARGEST_ROI = 2**26  # bytes
_MOVE, _CLOSE = 0, 4  # steps of a composite's path; 1 to 3 are curves of that degree
# A freehand line whose ends lie within this share of its length was meant as an outline.
_NEARLY_CLOSED = 0.05


def read_rois(path: Path, own_name: str) -> list[Entry]:
    """Return the file's outlines. A lone one that the user did not name takes `own_name`."""
    if path.suffix.lower() == ".roi":
        found = _entries(path.read_bytes(), own_name)
        return [(own_name if re.fullmatch(r"\d+(-\d+)+", name) else name, s) for name, s in found]
    try:
        with zipfile.ZipFile(path) as archive:
            members = [PurePosixPath(name) for name in archive.namelist()]
            return [
                entry
                for member, info in zip(members, archive.infolist(), strict=True)
                if member.suffix.lower() == ".roi" and not member.name.startswith(".")
                for entry in _entries(archive.open(info).read(_LARGEST_ROI), member.stem)
            ]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(f"{path} is truncated or damaged ({error})") from error


def _entries(data: bytes, fallback_name: str) -> list[Entry]:
    """Return the one outline in a ROI, or nothing for a caption or a pasted picture."""
    from roifile import ROI_SUBTYPE, ImagejRoi

    try:
        roi = ImagejRoi.frombytes(data)
    except (ValueError, TypeError, struct.error) as error:
        return [(fallback_name, ValueError(f"is damaged ({error})"))]
    if roi.subtype in (ROI_SUBTYPE.TEXT, ROI_SUBTYPE.IMAGE):
        return []
    return [(roi.name or fallback_name, attempt(_shape, roi))]


def _shape(roi: Any) -> Shape:
    from roifile import ROI_OPTIONS, ROI_SUBTYPE, ROI_TYPE

    kind = roi.roitype
    if roi.multi_coordinates is not None:
        return area(*_rings(roi.multi_coordinates.tolist()))
    if kind in (ROI_TYPE.RECT, ROI_TYPE.OVAL):  # ImageJ measures these within whole pixels
        bounds = roi.left, roi.top, roi.right - roi.left, roi.bottom - roi.top
        return box(
            *bounds, bounds[2:] if kind == ROI_TYPE.OVAL else [roi.rounded_rect_arc_size] * 2
        )
    if kind in (ROI_TYPE.POINT, ROI_TYPE.ANGLE):
        raise ShapeError("marks points, which enclose no area; draw around the target")
    points = np.asarray(roi.coordinates(), float)
    closed = kind in (ROI_TYPE.POLYGON, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED)
    if roi.options & ROI_OPTIONS.SPLINE_FIT and len(points) > 2:
        points = _spline(points, closed)
    width = 0 if roi.subtype == ROI_SUBTYPE.ARROW else roi.float_stroke_width or roi.stroke_width
    if kind == ROI_TYPE.FREELINE and width <= 1:
        course = np.hypot(*np.diff(points, axis=0).T).sum()
        closed = math.dist(points[0], points[-1]) < _NEARLY_CLOSED * course
    # ImageJ counts a line's coordinates from the centres of pixels.
    return area(points) if closed else Shape(points + 0.5, width=width)


def _spline(knots: Points, closed: bool) -> Points:
    """Return the curve of *Fit Spline*, which steps by the root of the distance between knots."""
    from scipy.interpolate import CubicSpline

    knots = np.concatenate([knots, knots[:1]]) if closed else knots
    steps = np.maximum(np.hypot(*np.diff(knots, axis=0).T) ** 0.5, 1e-3)
    places = np.concatenate([[0], np.cumsum(steps)])
    curve = CubicSpline(places, knots, bc_type="periodic" if closed else "natural")
    return np.asarray(curve(np.linspace(0, places[-1], 32 * len(knots))))


def _rings(path: list[float]) -> list[Points]:
    """Flatten a composite's path. roifile does so only if it has no curves, and an oval has."""
    rings: list[list[Any]] = []
    along, place = np.linspace(0, 1, 33)[1:, None], 0
    while place < len(path):
        step = int(path[place])
        count = 0 if step == _CLOSE else max(step, 1)
        points = np.reshape(path[place + 1 : place + 1 + 2 * count], (count, 2))
        place += 1 + 2 * count
        if step == _MOVE:
            rings.append([])
        if count > 1:  # a Bezier curve
            controls = enumerate([rings[-1][-1], *points])
            points = np.sum(
                [
                    math.comb(count, k) * along**k * (1 - along) ** (count - k) * p
                    for k, p in controls
                ],
                axis=0,
            )
        rings[-1].extend(points)
    return [np.array(ring) for ring in rings]
