"""Read masks and labels that are saved as pictures."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from striate._polarity import IfInverted, compact_region
from striate.io._decoders import decode
from striate.io._pages import Page, full_scale
from striate.io._shapes import Entry, Patch, Size, attempt, pixels

# In a lossless file, fewer values than this are labels, never the shades of a soft outline.
_FEW_VALUES = 8
# More colours than this on a transparent ground are a cut-out photograph, not labels.
_MANY_COLOURS = 64
_MOST_LABELS = 2000


def read_painted_mask(
    path: Path,
    shape: Sequence[int] | None,
    label: float | str | None,
    page: int | None,
    if_inverted: IfInverted,
) -> NDArray[np.bool_]:
    """Read the region that a picture shows; see `read_mask`."""
    decoded = _decoded(path, page)
    height, width = decoded.samples.shape[:2]
    if shape is not None and (height, width) != tuple(shape[:2]):
        turned = (width, height) == tuple(shape[:2])
        raise ValueError(
            f"the mask {path} is of another size than its picture: {width} x {height} against "
            f"{shape[1]} x {shape[0]}" + ("; draw it on the upright picture" if turned else "")
        )
    labels, marked, in_colour = _labels(decoded, label)
    if label is not None:
        return _select(decoded, labels, str(label).strip())
    present = np.unique(labels[marked])
    names = [_name(value, in_colour) for value in present[:12]]
    if len(present) > 1:
        raise ValueError(
            f"the mask {path} has {len(present)} labels ({', '.join(names)}"
            f"{', ...' if len(present) > len(names) else ''}); choose one with label="
        )
    rest = labels.flat[marked.argmin()]
    remedy = f"choose that with label={''.join(names)}, or the rest with label={rest:g}"
    return compact_region(marked, f"the mask {path}", remedy, if_inverted)


def read_labels(path: Path, own_name: str, if_inverted: IfInverted) -> tuple[list[Entry], Size]:
    """Return each label of a picture as an outline, and its size. A lone one takes `own_name`."""
    labels, marked, in_colour = _labels(_decoded(path, None), None)
    values = labels[marked]
    present, counts = np.unique(values, return_counts=True)
    if len(present) <= 1:
        remedy = "paint the target white on black"
        region = compact_region(marked, f"the mask {path}", remedy, if_inverted)
        return [(own_name, attempt(pixels, Patch(0, 0, region)))], labels.shape[:2]
    if len(present) > _MOST_LABELS or np.mean(values[1:] != values[:-1]) > 1 / 2:
        raise ValueError(f"{path} has {len(present)} scattered values: it is no picture of labels")
    places = np.argwhere(marked)[values.argsort(kind="stable")]
    entries = []
    for value, own in zip(present, np.split(places, counts.cumsum()[:-1]), strict=True):
        top, left = corner = own.min(axis=0).tolist()
        inside = np.zeros(np.ptp(own, axis=0) + 1, bool)
        inside[*(own - corner).T] = True
        if not (inside.shape == labels.shape and len(own) > labels.size / 2):  # else the ground
            entries.append((_name(value, in_colour), attempt(pixels, Patch(top, left, inside))))
    return entries, labels.shape[:2]


def _decoded(path: Path, page: int | None) -> Page:
    decoded = decode(path, page)
    if decoded.model == "bands":
        raise ValueError(f"the mask {path} has {decoded.samples.shape[2]} channels; it needs one")
    if decoded.missing is not None:  # a map's mask has no data outside its shape
        decoded = decoded._replace(samples=np.where(decoded.missing, 0, decoded.samples))
    if not np.isfinite(decoded.samples).all():
        raise ValueError(f"the mask {path} holds NaN or infinity")
    return decoded


def _name(label: Any, in_colour: bool) -> str:
    return f"#{label:06x}" if in_colour else f"{label:g}"


def _select(page: Page, labels: NDArray[Any], label: str) -> NDArray[np.bool_]:
    if re.fullmatch("#[0-9a-fA-F]{6}", label):
        return np.asarray(_colour_codes(page.colours()) == int(label[1:], 16))
    if re.fullmatch(r"-?\d+(\.\d+)?", label):
        return np.asarray(labels == float(label))
    raise ValueError(f"a label is a number or a colour such as #ff0000, not {label!r}")


def _labels(page: Page, label: float | str | None) -> tuple[NDArray[Any], NDArray[np.bool_], bool]:
    """Return each pixel's label, the region that is marked, and whether labels are colours."""
    colours = page.colours()
    brightness = _brightest_channel(colours)
    in_colour = page.palette is None and bool((colours != colours[..., :1]).any())
    labels = _colour_codes(colours) if in_colour else page.samples[..., 0]
    if page.model == "negative":
        labels = brightness

    if page.alpha is not None and page.alpha.min() < page.alpha.max():
        opaque = page.alpha[..., 0] > page.alpha.max() / 2
        painted = page.alpha[..., 0] > 0
        count = len(np.unique(labels[painted]))
        if count == 1:
            return np.where(opaque, labels[opaque].max() or 1, 0), opaque, in_colour
        if count > _MANY_COLOURS:
            return opaque * np.uint8(255), opaque, False
        return np.where(painted, labels, 0), painted & (brightness != 0), in_colour
    shape = _shape_on_white(colours, labels, page.lossy)
    if shape is not None and np.median(brightness[shape]) < brightness.max() / 4:
        # Black on white may mean either region, so white stays marked until that is judged.
        ends = labels.flat[brightness.argmin()], labels.flat[brightness.argmax()]
        black, white = (0, full_scale(colours)) if page.palette is None else ends
        if label is None or str(label).strip() in (str(black), str(white)):
            return np.where(shape, black, white), ~shape, False
    elif shape is not None and label is None:
        return shape * np.uint8(1), shape, False
    if _has_soft_outline(brightness, page.lossy):
        marked = brightness > brightness.max() / 2
        if not in_colour or _one_hue(colours[marked]):
            return np.where(marked, labels.flat[brightness.argmax()], 0), marked, in_colour
    return labels, brightness != 0, in_colour


def _shape_on_white(
    colours: NDArray[Any], labels: NDArray[Any], lossy: bool
) -> NDArray[np.bool_] | None:
    """Return the one shape or cut-out photograph on a white ground, if that is what this is."""
    white = full_scale(colours)
    border = np.concatenate([colours[0], colours[-1], colours[:, 0], colours[:, -1]])
    if white == 1 or (border.min(axis=1) >= 0.97 * white).mean() <= 2 / 3:
        return None
    ink = _brightest_channel(white - colours)
    if _has_soft_outline(ink, lossy):
        shape = ink > ink.max() / 2
        if _one_hue(white - colours[shape]):
            return np.asarray(shape)
    count = len(np.unique(labels[ink > 0]))
    if count <= _MANY_COLOURS:
        return np.asarray(ink > 0) if count == 1 else None
    return _cut_out(ink, noise=0.08 * white if lossy else 0)


def _cut_out(ink: NDArray[Any], noise: float) -> NDArray[np.bool_]:
    """Return the extent of a photograph, given how far each pixel is from the ground's colour."""
    from scipy import ndimage

    shape = ink > 0
    rim = shape & ~ndimage.binary_erosion(shape)
    dark = float(np.quantile(ink[ink > min(noise, ink.max() / 2)], 0.75))
    if noise or np.median(ink[rim]) < dark / 4:  # a soft outline, so cut it at half height
        nearby = ndimage.maximum_filter(ink, 9)
        shape = ink > np.maximum(np.minimum(nearby, dark) / 2, max(noise, dark / 8))
    return np.asarray(ndimage.binary_fill_holes(shape))  # it may have white spots of its own


def _brightest_channel(colours: NDArray[Any]) -> NDArray[Any]:
    """Return ``colours.max(axis=2)``, several times sooner."""
    return np.asarray(functools.reduce(np.maximum, np.moveaxis(colours, 2, 0)))


def _colour_codes(colours: NDArray[Any]) -> NDArray[np.int32]:
    """Pack colours as 0xrrggbb."""
    full = full_scale(colours) if colours.dtype in (np.uint8, np.uint16) else max(colours.max(), 1)
    levels = np.rint(colours * np.float32(255 / full)).astype(np.int32)
    return np.asarray((levels * np.array([65536, 256, 1], np.int32)).sum(axis=2, dtype=np.int32))


def _one_hue(colours: NDArray[Any]) -> bool:
    """Tell whether (n, 3) colours are shades of one, allowing for a few JPEG fringes."""
    hues = colours / colours.max(axis=1, keepdims=True)
    return bool((np.abs(hues - np.median(hues, axis=0)).max(axis=1) > 0.4).mean() < 0.02)


def _has_soft_outline(values: NDArray[Any], lossy: bool) -> bool:
    """Tell one bright shape with shaded edges from a map of labels or a photograph."""
    top = float(values.max())
    if values.dtype.kind == "u" and top < full_scale(values) / 4:
        return False
    if not lossy and len(np.unique(values[values != 0])) < _FEW_VALUES:
        return False
    between = (values > 0.1 * top) & (values < 0.8 * top)
    # Shades come from an edge only if none of them covers a patch of 3 x 3 pixels.
    level = between[:, 1:-1] & (values[:, :-2] == values[:, 1:-1])
    level &= values[:, 2:] == values[:, 1:-1]
    same_below = values[:-1, 1:-1] == values[1:, 1:-1]
    patches = level[:-2] & level[1:-1] & level[2:] & same_below[:-1] & same_below[1:]
    return bool(
        not patches.any() and between.sum() < min((values >= 0.8 * top).sum(), values.size / 4)
    )
